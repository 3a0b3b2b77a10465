package disk

import (
	"io/fs"
	"os"
)

const (
	openPlainly      = 0
	foldersHaveModes = false
)

// replaceable is never so here, where a new file would lose the access list and the other streams.
func replaceable(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) error { return nil }

func syncFolder(string) error { return nil }
