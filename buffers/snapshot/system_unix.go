//go:build unix

package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// retry repeats a call that a signal has interrupted. Go's runtime sends them, and FUSE and SMB do not restart.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openAt(folder int, path string, flags int) (descriptor int, err error) {
	err = retry(func() error {
		descriptor, err = unix.Openat(folder, path, flags|unix.O_CLOEXEC, 0)
		return err
	})
	return descriptor, err
}

// A plainFile is an open file. An os.File would cost more to set up than a small file does to read.
type plainFile int

// openFile neither follows nor waits for a file that has just become a link or a pipe.
func openFile(path string) (file plainFile, size int64, err error) {
	descriptor, err := openAt(unix.AT_FDCWD, path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK)
	if err != nil {
		return 0, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var status unix.Stat_t
	err = retry(func() error { return unix.Fstat(descriptor, &status) })
	if err == nil && status.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errNotAFile
	}
	if err != nil {
		return 0, 0, errors.Join(err, unix.Close(descriptor))
	}
	return plainFile(descriptor), status.Size, nil
}

func (f plainFile) Read(data []byte) (length int, err error) {
	err = retry(func() error {
		length, err = unix.Read(int(f), data)
		return err
	})
	if length == 0 && err == nil {
		return 0, io.EOF
	}
	return max(length, 0), err
}

func (f plainFile) Close() error { return unix.Close(int(f)) }

// A folderHandle is an open folder. A stamp costs about a third less by a name in it than by a whole path.
type folderHandle struct{ descriptor int }

func openRoot(path string) (folderHandle, Stamp, error) { return openFolderAt(unix.AT_FDCWD, path, 0) }

// open fails with an error that isMissing if the name is no folder, or is a link to one.
func (f folderHandle) open(name string) (folderHandle, Stamp, error) {
	return openFolderAt(f.descriptor, name, unix.O_NOFOLLOW)
}

func openFolderAt(parent int, path string, flags int) (folderHandle, Stamp, error) {
	descriptor, err := openAt(parent, path, flags|openForLookups|unix.O_DIRECTORY)
	if errors.Is(err, unix.ELOOP) {
		err = unix.ENOTDIR
	}
	if err != nil {
		return folderHandle{}, Stamp{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	folder := folderHandle{descriptor}
	var status unix.Stat_t
	if err := retry(func() error { return unix.Fstat(descriptor, &status) }); err != nil {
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
	if err := retry(func() error { return unix.Fstatat(folder, name, &status, flags) }); err != nil {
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

// mapFile returns a file's bytes without copying them, which would be a twentieth of a scan of 50,000 files. They are
// valid until release is called.
func mapFile(path string) (data []byte, release func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return nil, func() {}, err
	}
	data, err = unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	return data, func() { _ = unix.Munmap(data) }, os.NewSyscallError("mmap", err)
}
