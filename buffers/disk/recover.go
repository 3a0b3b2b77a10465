package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"emend/edits"
)

// Recover ends the transactions of processes that have died. It waits for nobody: whoever holds
// the locks of such a transaction's files is ending it.
func (s *Store) Recover() error {
	journals, _, err := s.journalsOn(^stripes(0))
	if len(journals) == 0 {
		return err
	}
	if err := s.prepare(); err != nil {
		return err
	}
	impatient, cancel := context.WithCancel(context.Background())
	cancel()
	for _, name := range journals {
		if unlock, busy := s.acquire(impatient, journalStripes(name)); busy == nil {
			_, stuck := s.recover(name)
			err = errors.Join(err, stuck)
			unlock()
		}
	}
	return err
}

// recoverFor recovers a journal. If that fails, it stands in the way of its own files only.
func (s *Store) recoverFor(name string, paths []string) error {
	files, err := s.recover(name)
	if err == nil || !slices.ContainsFunc(files, func(r EntryFile) bool { return slices.Contains(paths, r.Path) }) {
		return nil
	}
	return edits.Fail(edits.WriteFailed, "an earlier change to these files was interrupted, and %w", err).
		Hint("Ask the user to remove the cause or, to keep the files as they are, to delete " + s.path(journalFolder, name) + ".")
}

func (s *Store) recover(name string) ([]EntryFile, error) {
	entry, committed, err := readJournal(s.path(journalFolder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // its owner ended it after all
	}
	if err != nil {
		return nil, err
	}
	j := &journal{Entry: entry, store: s, name: name}
	j.Files = slices.DeleteFunc(j.Files, func(r EntryFile) bool { return r.Buffer })
	if committed == nil {
		return j.Files, j.discard()
	}
	j.inPlace = slices.DeleteFunc(committed.InPlace, func(i int) bool { return i < 0 || i >= len(j.Files) })
	unfinished := slices.ContainsFunc(j.Files, func(r EntryFile) bool {
		return exists(j.temporary(r)) || exists(j.returning(r)) || j.state(r) == untouched
	})
	if !unfinished {
		return j.Files, j.finish()
	}
	slog.Warn("rolling back a change that was interrupted", "transaction_id", j.ID)
	return j.Files, j.rollBack(j.Files)
}

// A state is what has become of one file of a transaction.
type state int

const (
	untouched state = iota
	written         // wholly or, in place, partly
	foreign         // someone else has changed it since
)

func (j *journal) state(r EntryFile) state {
	inPlace := slices.Contains(j.inPlace, r.index)
	raw, info, err := readRegular(r.Path, anySize)
	if err != nil {
		switch gone := errors.Is(err, fs.ErrNotExist); {
		case gone && r.Created:
			return untouched
		case gone && r.Deleted:
			return written
		}
		return foreign
	}
	hash := hashOf(whole(raw))
	if hash == r.Before && (r.Before != r.After || info.Mode() == r.Mode) {
		return untouched
	}
	if waiting, err := os.Lstat(j.temporary(r)); err == nil && !inPlace && !os.SameFile(waiting, info) {
		return foreign // whatever it holds, it is not ours
	}
	if hash == r.After || inPlace && j.torn(r, raw) {
		return written
	}
	return foreign
}

// torn reports whether a file is what an interrupted overwrite leaves, in either direction: its
// every byte is the older or the newer one for that place.
func (j *journal) torn(r EntryFile, raw string) bool {
	older, _, noOlder := readRegular(j.backup(r), anySize)
	newer, _, noNewer := readRegular(j.temporary(r), anySize)
	if noOlder != nil || noNewer != nil || len(raw) < min(len(older), len(newer)) {
		return false
	}
	for i := range len(raw) {
		if (i >= len(older) || raw[i] != older[i]) && (i >= len(newer) || raw[i] != newer[i]) {
			return false
		}
	}
	return true
}

// rollBack restores those of the files that hold what the transaction wrote, and then discards
// it. It can be interrupted and run again. After a failure the journal stays, for the next start.
func (j *journal) rollBack(files []EntryFile) (err error) {
	for _, r := range slices.Backward(files) {
		state := j.state(r)
		if state == foreign && exists(j.backup(r)) {
			j.spared = append(j.spared, r.index) // after a move, it may be the last copy
			slog.Warn("a file has been changed since, and is left as it is", "file", r.Path, "older_text", j.backup(r))
		}
		if state != written {
			continue
		}
		if stuck := j.restore(r); stuck != nil {
			err = errors.Join(err, fmt.Errorf("%s could not be restored: %w", r.Path, stuck))
		}
	}
	if err = errors.Join(err, syncFolders(files)); err != nil {
		return err
	}
	if err := j.discard(); err != nil {
		slog.Warn("temporary files stay until the next start", "cause", err)
	}
	return nil
}

func (j *journal) restore(r EntryFile) error {
	if r.Created {
		return os.Remove(r.Path)
	}
	raw, err := j.older(r)
	if err != nil {
		return err
	}
	if slices.Contains(j.inPlace, r.index) {
		return overwrite(r.Path, whole(raw), r.Mode)
	}
	like, rename := r.Path, os.Rename
	if r.Deleted {
		like, rename = j.backup(r), renameToFree
	}
	if err := remove(j.returning(r)); err != nil {
		return err
	}
	if _, err := create(j.returning(r), whole(raw), r.Mode, like); err != nil {
		return err
	}
	return rename(j.returning(r), r.Path)
}

// older returns the bytes in a backup. A program that held the file open may have changed them.
func (j *journal) older(r EntryFile) (string, error) {
	raw, _, err := readRegular(j.backup(r), anySize)
	if err == nil && hashOf(whole(raw)) != r.Before {
		err = fmt.Errorf("its backup %s has been changed", j.backup(r))
	}
	return raw, err
}
