package disk

// Every lock is one byte of one empty file, at the hash of its key. So one descriptor holds any number of locks, no
// lock file has to be deleted, and the system frees the locks of a process that dies.

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"emend/edits"
)

// lockWait is longer than any transaction, which at worst waits for an editor that is silent.
const lockWait = time.Minute

// Lock keeps every other caller, in any process, from writing the files until unlock is called. What a crash left
// half done to them is ended first.
func (s *Store) Lock(ctx context.Context, paths []string) (unlock func(), err error) {
	if err := s.history.Prepare(); err != nil {
		return nil, err
	}
	if unlock, err = s.acquire(ctx, paths...); err != nil {
		return nil, err
	}
	if err := s.recoverFiles(ctx, paths); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// acquire takes the locks of all keys or of none. It holds nothing while it waits, so there is no deadlock, and one
// busy file never delays another. With a ctx that is done it takes them only if they are free.
func (s *Store) acquire(ctx context.Context, keys ...string) (unlock func(), err error) {
	offsets := make([]int64, len(keys))
	for i, key := range keys {
		offsets[i] = int64(xxh3.HashString(key) >> 2)
	}
	slices.Sort(offsets)
	offsets = slices.Compact(offsets)
	deadline := time.Now().Add(lockWait)
	file, err := s.openLocks()
	for awaited := int64(-1); err == nil; {
		var busy int64
		if busy, err = lockFree(file, offsets, awaited); err == nil && busy < 0 {
			return func() { _ = file.Close() }, nil
		}
		_ = file.Close()
		if err != nil {
			return nil, s.history.Failure(err)
		}
		file, err = s.await(ctx, busy, deadline)
		awaited = busy
	}
	return nil, err
}

func (s *Store) openLocks() (*os.File, error) {
	file, err := os.OpenFile(s.history.Path("lock"), os.O_RDWR|os.O_CREATE|openPlainly, 0o600)
	return file, s.history.Failure(err)
}

// lockFree locks the offsets but for one that is held already. It returns the first that is busy, or -1.
func lockFree(file *os.File, offsets []int64, held int64) (busy int64, err error) {
	for _, offset := range offsets {
		if offset == held {
			continue
		}
		if locked, err := lockByte(file, offset, false); !locked {
			return offset, err
		}
	}
	return -1, nil
}

// await returns a descriptor that holds one lock. It blocks in the system, since polling can starve a caller.
func (s *Store) await(ctx context.Context, offset int64, deadline time.Time) (*os.File, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	file, err := s.openLocks()
	if err != nil {
		return nil, err
	}
	taken, gaveUp := make(chan error), make(chan struct{})
	defer close(gaveUp)
	go func() {
		_, err := lockByte(file, offset, true)
		select {
		case taken <- err:
		case <-gaveUp:
			_ = file.Close()
		}
	}()
	select {
	case err := <-taken:
		if err != nil {
			_ = file.Close()
			return nil, s.history.Failure(err)
		}
		return file, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Until(deadline)):
		return nil, lockedTooLong()
	}
}

func lockedTooLong() error {
	return edits.Fail(edits.Conflict,
		"another emend call has been writing this file for a minute; nothing was changed").
		Hint("Ask the user to resume or end the emend process that is suspended.")
}
