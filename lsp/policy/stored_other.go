//go:build !linux

package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// storedFolders remembers the folders whose spelling is the disk's own, so that a file costs
// one listing and not one for each folder above it.
var storedFolders sync.Map

// asStored respells path as the disk does, all but its last missing names. The usual disks of
// macOS and Windows take many spellings for one name, and one file must have one path.
func asStored(path string, missing int) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return strings.ToUpper(path) // the drive
	}
	if _, known := storedFolders.Load(parent); !known {
		if parent = asStored(parent, max(missing-1, 0)); missing <= 1 {
			storedFolders.Store(parent, nil)
		}
	}
	if missing == 0 {
		name = storedName(parent, name)
	}
	return filepath.Join(parent, name)
}

// storedName returns the entry of folder that name opens, or name if it cannot tell.
func storedName(folder, name string) string {
	entries, _ := os.ReadDir(folder)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name }) {
		return name
	}
	wanted, err := os.Lstat(filepath.Join(folder, name))
	if err != nil {
		return name
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && os.SameFile(info, wanted) {
			return entry.Name()
		}
	}
	return name
}
