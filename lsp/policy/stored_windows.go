package policy

import "path/filepath"

// asStored returns an existing path in the disk's own letter case, with short names written out.
func asStored(path string) string {
	if stored, err := filepath.EvalSymlinks(path); err == nil {
		return stored
	}
	return path
}
