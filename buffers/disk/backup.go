package disk

// A backup is mostly the very file that lost its name, which copies nothing. A program that has that file open for
// appending goes on writing to it.

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"emend/buffers/history"
)

// largeBackup is the size from which a backup is dropped from the system's cache.
const largeBackup = 512 << 10

// backUp puts a file's older bytes, or a link's target, into the history.
func (t *Transaction) backUp(c *staged) error {
	if !c.inPlace && !isLink(c.File.Mode) && replaceable(c.File.info) {
		err := os.Link(c.File.Path, c.backup)
		if err == nil {
			return nil
		}
		if errors.Is(err, fs.ErrNotExist) && !c.File.unchanged() {
			return changed(c.File.Path)
		}
	}
	return t.copyToHistory(c)
}

func (t *Transaction) copyToHistory(c *staged) error {
	_, err := create(c.backup, whole(c.File.raw), 0o600, c.File.Path)
	return t.store.history.Failure(err)
}

// shelveBackup puts away the backup of a transaction that has landed.
func (t *Transaction) shelveBackup(c *staged, hash string) {
	isGrowing := keepIfGrowing(c.backup, c.File.Path, len(c.File.raw))
	if !c.keepsBackup {
		_ = os.Remove(c.backup) // pruning removes it otherwise
		return
	}
	if isGrowing && replaceWithCopy(c.backup, c.File.raw) != nil {
		return // readBackup still finds the older bytes in it
	}
	if !c.File.hasMark() {
		t.store.history.ShareBackup(c.backup, hash, c.File.Text)
	}
	if len(c.File.raw) >= largeBackup {
		go uncache(c.backup)
	}
}

// keepIfGrowing reports whether a program still has a backup open for writing, or has added to it. The backup then
// gets a second name, so that what the program writes lasts until the transaction is pruned.
func keepIfGrowing(backup, path string, size int) bool {
	// In this order, a program that appends and closes meanwhile is not missed.
	if !hasWriters(backup) {
		info, err := os.Lstat(backup)
		if err != nil || info.Size() == int64(size) {
			return false
		}
	}
	kept := backup + ".open"
	if os.Link(backup, kept) == nil {
		slog.Warn("another program had a file open, and writes to its older copy", "file", path, "older_copy", kept)
	}
	return true
}

func replaceWithCopy(backup, raw string) error {
	draft := backup + ".new" // pruning removes it after a failure
	if _, err := create(draft, whole(raw), 0o600, backup); err != nil {
		return err
	}
	return os.Rename(draft, backup)
}

// readBackup returns a file's older bytes, without any that a program has appended.
func (s *Store) readBackup(id string, file history.File) (string, error) {
	path := s.history.BackupPath(id, file)
	data, _, err := readRegular(path, anySize)
	if err != nil {
		return "", err
	}
	raw, found := history.TrimAppended(data, file.Disk.Before)
	if !found {
		return "", fmt.Errorf("its backup %s %w", path, history.ErrDamaged)
	}
	return raw, nil
}
