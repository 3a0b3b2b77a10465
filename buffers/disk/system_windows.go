package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const (
	openPlainly      = 0
	foldersHaveModes = false
)

// replaceable is never so here, where a new file would lose the access list and the other streams.
func replaceable(fs.FileInfo) bool { return false }

// linkKey returns what all the names of a file with hard links have in common, or "" if it has one name.
func linkKey(file *File) string {
	open, err := os.Open(file.Path)
	if err != nil {
		return "" // the comparison before the write fails too
	}
	defer func() { _ = open.Close() }()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(open.Fd()), &info) != nil || info.NumberOfLinks < 2 {
		return ""
	}
	return fmt.Sprint("inode ", info.VolumeSerialNumber, " ", info.FileIndexHigh, " ", info.FileIndexLow)
}

func hardLink(from, to string) error { return os.Link(from, to) }

// lockByte locks one byte of a file, until the file is closed.
func lockByte(file *os.File, offset int64, wait bool) (locked bool, err error) {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	at := &windows.Overlapped{Offset: uint32(offset), OffsetHigh: uint32(offset >> 32)}
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, at)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func copyOwner(*os.File, fs.FileInfo) error { return nil }

func syncFolder(string) error { return nil }
