//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const (
	// openPlainly keeps a link or a pipe that was put in a file's place from being followed or awaited.
	// It also spares each open the four calls with which package os tries the file on its poller.
	openPlainly      = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	foldersHaveModes = true
)

// replaceable reports whether a new file can stand in for this one, which has no other name.
func replaceable(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

func copyOwner(file *os.File, like fs.FileInfo) error {
	owner := like.Sys().(*syscall.Stat_t)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if has := info.Sys().(*syscall.Stat_t); has.Uid == owner.Uid && has.Gid == owner.Gid {
		return nil
	}
	return file.Chown(int(owner.Uid), int(owner.Gid))
}

// syncFolder makes the names in a folder durable, where its file system can.
func syncFolder(path string) error {
	folder, err := os.OpenFile(path, os.O_RDONLY|openPlainly, 0)
	if err != nil {
		return err
	}
	err = errors.Join(folder.Sync(), folder.Close())
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
