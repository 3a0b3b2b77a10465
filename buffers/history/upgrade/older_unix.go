//go:build linux || darwin

package upgrade

import (
	"errors"
	"os"
	"syscall"
)

// tryLockAllBytes succeeds if no byte of the file is locked. Closing the file releases them.
func tryLockAllBytes(file *os.File) (locked bool, err error) {
	err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK})
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return false, nil
	}
	return err == nil, err
}
