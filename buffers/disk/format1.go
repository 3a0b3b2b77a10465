package disk

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"emend/buffers/history"
)

// awaitFormat1Owner waits until the process that wrote a journal of format 1 has ended it or has died. The journal's
// name ends in a set, in hex, of the 64 lock files that its owner holds.
func (s *Store) awaitFormat1Owner(ctx context.Context, lockSet string) error {
	held, _ := strconv.ParseUint(lockSet, 16, 64) // a journal of a later format has none
	for i := range 64 {
		if held&(1<<i) == 0 {
			continue
		}
		lock := flock.New(s.history.Path("locks", strconv.Itoa(i)))
		free, err := lock.TryLock()
		if !free && err == nil {
			patient, cancel := context.WithTimeout(ctx, lockWait)
			_, err = lock.TryLockContext(patient, 10*time.Millisecond)
			cancel()
		}
		_ = lock.Close()
		switch {
		case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
			return lockedTooLong()
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return nil
}

// checkFormat1 stands in for the checksum that format 1 lacks: in some encoding, the texts must give the hashes of the
// file's bytes. That also finds the encoding of a file that has no backup.
func checkFormat1(recorded history.File, before *File, after string) error {
	if recorded.Buffer || recorded.Deleted {
		return nil
	}
	text, hash := after, recorded.Disk.After
	if recorded.Delta.Reverse != "" {
		text, hash = before.Text, recorded.Disk.Before
	}
	for encoding := range Legacy {
		if history.VersionOfPieces((&File{Text: text, Encoding: encoding}).edited(nil)) != hash {
			continue
		}
		if recorded.Delta.Reverse != "" {
			before.Encoding = encoding
		}
		return nil
	}
	return errors.New("its entry in the history is damaged")
}
