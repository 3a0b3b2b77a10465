//go:build !darwin && !windows

package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// asStored returns an existing path in the disk's own letter case. A few mounts ignore case, such as /mnt/c under
// WSL. Only a folder that answers to a name in another case is listed.
func asStored(path string) string {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if folder == path {
		return path
	}
	folder = asStored(folder)
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if _, err := os.Lstat(filepath.Join(folder, other)); err == nil && other != name {
		names := namesIn(folder)
		i := slices.IndexFunc(names, func(stored string) bool { return fold(stored) == fold(name) })
		if i >= 0 && !slices.Contains(names, name) {
			name = names[i]
		}
	}
	return filepath.Join(folder, name)
}
