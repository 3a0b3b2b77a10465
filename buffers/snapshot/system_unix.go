//go:build unix

package snapshot

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// openPlainly keeps a file that has just become a link or a pipe from being followed or waited for.
const openPlainly = unix.O_NOFOLLOW | unix.O_NONBLOCK

// A folderHandle is an open folder. A stamp costs about a third less by a name in it than by a whole path.
type folderHandle struct{ descriptor int }

// openRoot follows links.
func openRoot(path string) (folderHandle, Stamp, error) { return openFolderAt(unix.AT_FDCWD, path, 0) }

// open opens a folder in this one. Its error isMissing if the name is that of a file or a link.
func (f folderHandle) open(name string) (folderHandle, Stamp, error) {
	return openFolderAt(f.descriptor, name, unix.O_NOFOLLOW)
}

func openFolderAt(parent int, path string, flags int) (folderHandle, Stamp, error) {
	descriptor, err := unix.Openat(parent, path, flags|openForLookups|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) {
		err = unix.ENOTDIR
	}
	if err != nil {
		return folderHandle{}, Stamp{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	folder := folderHandle{descriptor}
	var status unix.Stat_t
	if err := unix.Fstat(descriptor, &status); err != nil {
		folder.close()
		return folderHandle{}, Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return folder, newStamp(&status), nil
}

func (f folderHandle) close() { _ = unix.Close(f.descriptor) }

func (f folderHandle) stamp(name string) (Stamp, error) {
	return stampAt(f.descriptor, name, unix.AT_SYMLINK_NOFOLLOW)
}

func stampOf(path string, follow bool) (Stamp, error) {
	if follow {
		return stampAt(unix.AT_FDCWD, path, 0)
	}
	return stampAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW)
}

func stampAt(folder int, name string, flags int) (Stamp, error) {
	var status unix.Stat_t
	if err := unix.Fstatat(folder, name, &status, flags); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return newStamp(&status), nil
}

func newStamp(status *unix.Stat_t) Stamp {
	mode := fs.FileMode(status.Mode) & fs.ModePerm
	if status.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if status.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if status.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	switch status.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode = fs.ModeSymlink | fs.ModePerm
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{
		Size: status.Size, Modified: status.Mtim.Nano(), Changed: status.Ctim.Nano(), Inode: status.Ino, Mode: mode,
	}
}
