package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"emend/edits"
)

// lockWait is longer than any transaction, which at worst waits for an editor that is silent.
const lockWait = time.Minute

// stripes is a set of the 64 locks that all paths share. A fixed set of lock files is never
// deleted, so no two processes can hold one name, and the system frees a dead process's locks.
type stripes uint64

func stripeOf(path string) stripes { return 1 << (xxh3.HashString(strings.ToLower(path)) % 64) }

// Lock keeps every other emend from writing the files until unlock is called. What a crash left
// half done to them is rolled back first.
func (s *Store) Lock(ctx context.Context, paths []string) (unlock func(), err error) {
	if err := s.prepare(); err != nil {
		return nil, err
	}
	var wanted stripes
	for _, path := range paths {
		wanted |= stripeOf(path)
	}
	for {
		if unlock, err = s.acquire(ctx, wanted); err != nil {
			return nil, err
		}
		// The owner of a journal holds its stripes, so one that shares any with us has none.
		abandoned, needed, err := s.journalsOn(wanted)
		if err == nil && needed&^wanted != 0 {
			unlock()
			wanted |= needed
			continue
		}
		for _, name := range abandoned {
			err = errors.Join(err, s.recoverFor(name, paths))
		}
		if err != nil {
			unlock()
			return nil, err
		}
		return unlock, nil
	}
}

// acquire takes the stripes in ascending order, so that no two processes wait for each other.
// With a ctx that is done it takes them only if they are free.
func (s *Store) acquire(ctx context.Context, wanted stripes) (unlock func(), err error) {
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			_ = lock.Close()
		}
	}
	for i := range 64 {
		if wanted&(1<<i) == 0 {
			continue
		}
		lock, err := s.await(ctx, strconv.Itoa(i))
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, lock)
	}
	return unlock, nil
}

func (s *Store) await(ctx context.Context, name string) (*flock.Flock, error) {
	lock := flock.New(s.path(locksFolder, name), flock.SetFlag(os.O_RDWR|os.O_CREATE|openPlainly))
	if free, err := lock.TryLock(); free || err != nil {
		return lock, s.fault(err)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// Blocking in the system is fair to all who wait, whereas polling can starve one.
	taken, gaveUp := make(chan error), make(chan struct{})
	defer close(gaveUp)
	go func() {
		err := lock.Lock()
		select {
		case taken <- err:
		case <-gaveUp:
			_ = lock.Close()
		}
	}()
	select {
	case err := <-taken:
		return lock, s.fault(err)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(lockWait):
		return nil, edits.Fail(edits.Conflict, "another emend process has been writing for a minute; nothing was changed").
			Hint("Ask the user to resume or end the emend process that is suspended.")
	}
}

// A journal is named after its transaction and the stripes that its owner holds.
func journalName(id string, held stripes) string { return fmt.Sprintf("%s.%x", id, uint64(held)) }

func journalStripes(name string) stripes {
	_, digits, _ := strings.Cut(name, ".")
	held, _ := strconv.ParseUint(digits, 16, 64) // a stray file has none
	return stripes(held)
}

// journalsOn returns the journals that need any of some stripes, and all that they need.
func (s *Store) journalsOn(some stripes) (journals []string, needed stripes, err error) {
	names, err := s.names(journalFolder)
	for _, name := range names {
		if held := journalStripes(name); held&some != 0 {
			journals, needed = append(journals, name), needed|held
		}
	}
	return journals, needed, err
}
