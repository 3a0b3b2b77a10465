package policy

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// asStored returns an existing path in the disk's own letter case and normal form.
func asStored(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return path // opening a device or a pipe has effects
	}
	file, err := os.OpenFile(path, unix.O_EVTONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return path
	}
	defer file.Close()
	name := new([unix.PathMax]byte)
	var pinner runtime.Pinner
	pinner.Pin(name)
	defer pinner.Unpin()
	if _, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(name)))); err != nil {
		return path
	}
	// For a file with hard links the kernel may answer with any of its names.
	if stored := unix.ByteSliceToString(name[:]); fold(stored) == fold(path) {
		return stored
	}
	return path
}
