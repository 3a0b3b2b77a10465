package snapshot

import (
	"errors"
	"io/fs"
	"syscall"
	"time"
)

// A Stamp is all that the system tells of a file without reading it. Stamps are compared with ==.
type Stamp struct {
	Size     int64
	Modified int64 // in nanoseconds since 1970; a program can set it
	Changed  int64 // likewise, but only the system sets it, at any change to the file or its metadata
	Inode    uint64
	Mode     fs.FileMode
}

// StampOf returns the stamp of a file, a folder, or a link itself.
func StampOf(path string) (Stamp, error) { return stampOf(path, false) }

// StampOfTarget is StampOf, but follows links.
func StampOfTarget(path string) (Stamp, error) { return stampOf(path, true) }

// Trusted reports whether any write after the given time must change the stamp, so that what was read after
// that time holds while the stamp does. Two writes within one tick of the file system's clock share their times.
func (s Stamp) Trusted(at time.Time) bool {
	return !withinTick(s.Modified, at) && !withinTick(s.Changed, at)
}

func withinTick(nanoseconds int64, at time.Time) bool {
	fileTime := time.Unix(0, nanoseconds)
	return at.Sub(fileTime).Abs() <= Tick(fileTime)
}

// Tick returns how far a file's time may lag behind its write.
func Tick(fileTime time.Time) time.Duration {
	tick := 20 * time.Millisecond
	if fileTime.Nanosecond() == 0 { // a clock without fractions ticks in seconds, and FAT's in two
		tick += 2 * time.Second
	}
	return tick
}

func (s Stamp) isLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// isFile reports whether it is of a file or a link, and not of a folder, socket, pipe or device.
func (s Stamp) isFile() bool { return s.Mode.IsRegular() || s.isLink() }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
