package upgrade

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// tryLockAllBytes succeeds if no byte of the file is locked. Closing the file releases them.
func tryLockAllBytes(file *os.File) (locked bool, err error) {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	handle := windows.Handle(file.Fd())
	err = windows.LockFileEx(handle, flags, 0, math.MaxUint32, math.MaxInt32, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}
