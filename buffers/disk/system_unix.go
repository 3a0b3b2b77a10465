//go:build linux || darwin

package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// openPlainly keeps a link or a pipe that was put in a file's place from being followed or awaited.
	// It also spares each open the four calls with which package os tries the file on its poller.
	openPlainly      = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	foldersHaveModes = true
)

// replaceable reports whether a new file can stand in for this one, which has no other name.
func replaceable(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// linkKey returns what all the names of a file with hard links have in common, or "" if it has one name.
func linkKey(file *File) string {
	if replaceable(file.info) {
		return ""
	}
	stat := file.info.Sys().(*syscall.Stat_t)
	return fmt.Sprint("inode ", stat.Dev, " ", stat.Ino)
}

// hardLink links a symbolic link itself, where os.Link on macOS would link its target.
func hardLink(from, to string) error { return unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0) }

// lockByte locks one byte of a file, until the file is closed. The lock belongs to the open file and not to the
// process, so it holds between goroutines too.
func lockByte(file *os.File, offset int64, wait bool) (locked bool, err error) {
	command := 37 // F_OFD_SETLK, which package syscall lacks
	if runtime.GOOS == "darwin" {
		command = 90
	}
	if wait {
		command++ // F_OFD_SETLKW
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.FcntlFlock(file.Fd(), command, &syscall.Flock_t{Type: syscall.F_WRLCK, Start: offset, Len: 1})
	}
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return false, nil
	}
	return err == nil, err
}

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
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|openPlainly, 0)
	if err != nil {
		return err
	}
	err = errors.Join(folder.Sync(), folder.Close())
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
