package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// uncache frees the memory in which the system caches a backup, which is seldom read again. Otherwise each edit of a
// large file needs memory that was never used, and in a virtual machine that triples the speed row "1 edit, 10 MB".
func uncache(path string) {
	file, err := os.OpenFile(path, os.O_RDONLY|openPlainly, 0)
	if err != nil {
		return
	}
	// Pages that wait to be written cannot be dropped. Both calls are only advice.
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
	_ = file.Close()
}

// hasWriters reports whether any process is known to have a file open for writing, which is when the system refuses a
// lease on it. A lease holds up whoever opens the file to write, so this is only for files that have left the project.
func hasWriters(path string) bool {
	descriptor, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|openPlainly, 0)
	if err != nil {
		return false
	}
	_, err = unix.FcntlInt(uintptr(descriptor), unix.F_SETLEASE, unix.F_RDLCK)
	_ = unix.Close(descriptor) // which ends the lease
	return errors.Is(err, unix.EAGAIN)
}

// exchange swaps two names in one step, where the file system can. In this order of the arguments, the last that a
// watcher hears of path is that a file arrived, not that one left.
func exchange(path, temporary string) error {
	return unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, temporary, unix.RENAME_EXCHANGE)
}
