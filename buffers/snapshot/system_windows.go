package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

func openFile(path string) (file *os.File, size int64, err error) {
	file, err = os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = errNotAFile
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// A folderHandle is only a path here, where a stamp is no cheaper by a name in an open folder.
type folderHandle struct{ path string }

func openRoot(path string) (folderHandle, Stamp, error) { return openFolder(path, true) }

// open fails with an error that isMissing if the name is no folder, or is a link to one.
func (f folderHandle) open(name string) (folderHandle, Stamp, error) {
	return openFolder(filepath.Join(f.path, name), false)
}

func openFolder(path string, follow bool) (folderHandle, Stamp, error) {
	stamp, err := stampOf(path, follow)
	if err == nil && !stamp.Mode.IsDir() {
		err = &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return folderHandle{path}, stamp, err
}

func (f folderHandle) close() {}

func (f folderHandle) stamp(name string) (Stamp, error) {
	return stampOf(filepath.Join(f.path, name), false)
}

// basicInfo is FILE_BASIC_INFO, which has the change time that Go's FileInfo lacks.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	_                                   uint64 // the attributes, and padding
}

func stampOf(path string, follow bool) (Stamp, error) {
	file, err := openMetadata(path, follow)
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Stamp{}, err
	}
	var identity windows.ByHandleFileInformation
	var times basicInfo
	handle := windows.Handle(file.Fd())
	err = windows.GetFileInformationByHandle(handle, &identity)
	if err == nil {
		buffer := (*byte)(unsafe.Pointer(&times))
		err = windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, buffer, uint32(unsafe.Sizeof(times)))
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	mode := info.Mode() &^ fs.ModeIrregular // which Go gives to OneDrive's placeholders
	isJunction := identity.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0 && !mode.IsDir()
	if isJunction || mode&fs.ModeSymlink != 0 {
		mode = fs.ModeSymlink | fs.ModePerm
	}
	return Stamp{
		Size: info.Size(), Modified: times.written.Nanoseconds(), Changed: times.changed.Nanoseconds(),
		Inode: uint64(identity.FileIndexHigh)<<32 | uint64(identity.FileIndexLow), Mode: mode,
	}, nil
}

// openMetadata asks for no access, so that it neither meets nor causes a sharing violation.
func openMetadata(path string, follow bool) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	flags := uint32(windows.FILE_FLAG_BACKUP_SEMANTICS)
	if !follow {
		flags |= windows.FILE_FLAG_OPEN_REPARSE_POINT
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, 0, shareAll, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// mapFile reads a file, since one that is mapped cannot be replaced here.
func mapFile(path string) (data []byte, release func(), err error) {
	data, err = os.ReadFile(path)
	return data, func() {}, err
}
