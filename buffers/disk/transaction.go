package disk

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"emend/edits"
)

// ErrChanged reports that a file is no longer what was read, so that planning again may succeed.
var ErrChanged = errors.New("was changed by another program meanwhile")

func changed(path string) error {
	return edits.Fail(edits.Conflict, "%s %w; nothing was applied", path, ErrChanged).In(path)
}

// A Transaction makes all of its changes or none.
type Transaction struct {
	journal
	changes []*staged
	file    *os.File // of the journal
	cost    int64    // the bytes that it adds to the history
	ended   bool
}

// ID names the transaction in the history.
func (t *Transaction) ID() string { return t.Entry.ID }

// BackupPath returns where the older bytes of a change's file are, or "".
func (t *Transaction) BackupPath(index int) string {
	c := t.changes[index]
	if c.beside != "" || !c.File.Exists || c.Backup == BackupNone {
		return c.beside
	}
	return t.backup(c.record)
}

// append adds to the journal, which it creates at path if it is not yet open.
func (t *Transaction) append(path string, pieces []string) (err error) {
	if t.file == nil {
		if t.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openPlainly, 0o600); err != nil {
			return t.store.fault(err)
		}
	}
	t.cost += sizeOf(slices.Values(pieces))
	return t.store.fault(writeContent(t.file, slices.Values(pieces)))
}

// Commit puts the staged files in their places, and records them and the buffers as one entry.
// After an error the disk is as it was, unless the code is OUTCOME_UNKNOWN.
func (t *Transaction) Commit(buffers []BufferChange) error {
	var err error
	if len(t.changes) == 0 {
		err = t.recordBuffers(bufferRecords(buffers))
	} else {
		err = t.commitFiles(bufferRecords(buffers))
	}
	if err == nil {
		t.store.account(t.cost)
	}
	return err
}

// recordBuffers needs no journal and no fsync: the edits themselves are only in an editor's memory.
func (t *Transaction) recordBuffers(pieces []string) error {
	t.ended = true
	path := t.store.path(entriesFolder, t.ID())
	err := t.append(path, append([]string{line{Entry: &t.Entry}.String()}, pieces...))
	if t.file != nil {
		if err = errors.Join(err, t.store.fault(t.file.Close())); err != nil {
			_ = os.Remove(path)
		}
	}
	return err
}

func (t *Transaction) commitFiles(pieces []string) error {
	for i, c := range t.changes {
		if c.inPlace {
			t.inPlace = append(t.inPlace, i)
		}
		t.cost += int64(len(c.File.raw))
	}
	err := t.append("", append(pieces, line{Commit: &commit{t.inPlace}}.String()))
	// One rename is atomic by itself. Anything more must find its way back after a power cut.
	if err == nil && len(t.changes)+len(t.inPlace) > 1 {
		err = t.store.fault(errors.Join(t.file.Sync(), syncFolder(t.store.path(journalFolder)), syncFolder(t.store.path(backupsFolder))))
	}
	if err != nil {
		return err
	}
	t.ended = true
	_ = t.file.Close() // what had to be durable has been synced
	if touched, err := t.place(); err != nil {
		if stuck := t.rollBack(t.Files[:touched]); stuck != nil {
			return edits.Fail(edits.OutcomeUnknown, "%v; and %v", err, stuck)
		}
		return err
	}
	if err := t.finish(); err != nil {
		slog.Warn("the change was made, and enters the history at the next start", "cause", err)
	}
	for _, c := range t.changes {
		if c.Backup == BackupNone {
			_ = os.Remove(t.backup(c.record)) // a new file has none
		}
	}
	t.store.removeFoldersOf(t.Undoes)
	return nil
}

// place returns how many of the files it may have touched.
func (t *Transaction) place() (touched int, err error) {
	if len(t.inPlace) > 0 {
		// The locks go by name, and such a file may have others.
		lock, err := t.store.await(context.Background(), "in-place")
		if err != nil {
			return 0, err
		}
		defer func() { _ = lock.Close() }()
	}
	for i, c := range t.changes {
		if !c.File.unchanged() {
			return i, changed(c.File.Path)
		}
		if err := t.placeFile(c); errors.Is(err, fs.ErrExist) {
			return i, changed(c.File.Path)
		} else if err != nil {
			return i + 1, failure(err, "write", c.File.Path)
		}
	}
	return len(t.changes), syncFolders(t.Files)
}

func (t *Transaction) placeFile(c *staged) error {
	r := c.record
	switch {
	case r.Deleted:
		return os.Remove(r.Path)
	case r.Created:
		return renameToFree(t.temporary(r), r.Path)
	case c.inPlace && r.Before == r.After:
		return overwrite(r.Path, nil, r.NewMode)
	case c.inPlace:
		return overwrite(r.Path, c.bytes, r.NewMode)
	}
	return os.Rename(t.temporary(r), r.Path)
}

// Abort discards what was staged. It does nothing once Commit has touched a file.
func (t *Transaction) Abort() {
	if t.ended || t.file == nil {
		return
	}
	t.ended = true
	_ = t.file.Close()
	if err := t.discard(); err != nil {
		slog.Warn("temporary files stay until the next start", "cause", err)
	}
}
