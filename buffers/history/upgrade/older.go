package upgrade

// This file keeps an older emend that is still running from writing.

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// olderWait is how long a transaction of an older emend is given to end.
const olderWait = 20 * time.Second

// shutOutOlder returns once no transaction of an older emend is under way, and none can start. Any journal that is
// left then has no owner.
func (c *converter) shutOutOlder(ctx context.Context) error {
	// Each reads the format before a transaction. Format 2 also does so when a record or a text finds no drafts.
	if err := c.SetStage(converting); err != nil {
		return err
	}
	if err := os.RemoveAll(c.Path("drafts")); err != nil {
		return err
	}
	const cause = "an older emend is still writing; end it, or resume it if it is suspended"
	// Format 1 had a file for each of its locks, and format 2 a byte of one file.
	names, err := c.names("locks")
	if err != nil {
		return err
	}
	for _, name := range names {
		lock := flock.New(c.Path("locks", name))
		if err := errors.Join(await(ctx, olderWait, cause, lock.TryLock), lock.Close()); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(c.Path("lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return await(ctx, olderWait, cause, func() (bool, error) { return tryLockAllBytes(file) })
}

// await tries to take a lock until it has it, or else fails with the cause.
func await(ctx context.Context, patience time.Duration, cause string, tryLock func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if locked, err := tryLock(); locked || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.New(cause)
		case <-time.After(5 * time.Millisecond):
		}
	}
}
