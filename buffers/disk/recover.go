package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
)

// Recover ends the transactions of processes that have died. It waits for nobody: whoever holds the lock of such a
// transaction is ending it.
func (s *Store) Recover() error {
	names, err := s.history.Journals()
	if len(names) == 0 {
		return err
	}
	if err := s.history.Prepare(); err != nil {
		return err
	}
	impatient, cancel := context.WithCancel(context.Background())
	cancel()
	for _, name := range names {
		if stuck := s.recover(impatient, name); !errors.Is(stuck, context.Canceled) {
			err = errors.Join(err, stuck)
		}
	}
	return err
}

// recoverFiles ends the transactions that write any of the paths, whose locks the caller holds. Since every writer
// does so first, recovery needs no lock on a transaction's other files.
func (s *Store) recoverFiles(ctx context.Context, paths []string) error {
	names, err := s.history.Journals()
	if len(names) == 0 {
		return err
	}
	sorted := slices.Sorted(slices.Values(paths))
	isWanted := func(file history.File) bool {
		_, found := slices.BinarySearch(sorted, file.Path)
		return found && file.Disk.Written
	}
	for _, name := range names {
		found, err := s.history.ReadJournal(name)
		if err != nil || !slices.ContainsFunc(found.Files, isWanted) {
			continue // it has just ended, or is about other files
		}
		err = s.recover(ctx, name)
		if err != nil && ctx.Err() == nil {
			err = edits.Fail(edits.WriteFailed, "an earlier change to these files was interrupted, and %w", err).Hint(
				"Ask the user to remove the cause or, to keep the files as they are, to delete " + found.Path() + ".")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recover ends a transaction, once its owner is gone.
func (s *Store) recover(ctx context.Context, id string) error {
	unlock, err := s.acquire(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	found, err := s.history.ReadJournal(id)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // its owner ended it after all
	}
	if err != nil {
		return err
	}
	j := &journal{Journal: found, store: s}
	switch {
	case j.Damage != nil:
		slog.Warn("an interrupted change cannot be recovered, and its files are left as they are",
			"cause", j.Damage, "older_texts", s.history.Path("backups", j.ID+"-*"))
		for _, file := range j.written() {
			err = errors.Join(err, remove(j.temporary(file)))
		}
		return errors.Join(err, j.Publish(0))
	case !j.Committed:
		j.spareLastCopies()
		return j.discard()
	case !slices.ContainsFunc(j.written(), j.isUnfinished):
		return j.finish(0)
	}
	slog.Warn("rolling back a change that was interrupted", "transaction_id", j.ID)
	return j.rollBack(j.written())
}

func (j *journal) isUnfinished(file history.File) bool {
	return Exists(j.temporary(file)) || Exists(j.rollbackTemporary(file)) || j.state(file) == untouched
}

// spareLastCopies keeps the backups whose bytes their files no longer have. A journal that is not committed should
// have touched no file, but it may have lost its end since.
func (j *journal) spareLastCopies() {
	for _, file := range j.written() {
		older, _, err := readRegular(j.backup(file), anySize)
		if err != nil {
			continue
		}
		if now, err := ReadEntry(file.Path, anySize); err != nil || !strings.HasPrefix(now.raw, older) {
			j.spare(file)
		}
	}
}

func (j *journal) spare(file history.File) {
	j.spared = append(j.spared, file.Disk.Slot)
	slog.Warn("a file has been changed since, and is left as it is", "file", file.Path, "older_text", j.backup(file))
}

// A state is what has become of one file of a transaction.
type state int

const (
	untouched state = iota
	written         // wholly or, in place, partly
	foreign         // someone else has changed it since
)

func (j *journal) state(file history.File) state {
	now, err := ReadEntry(file.Path, anySize)
	switch {
	case err != nil:
		return foreign
	case !now.Exists && file.Created:
		return untouched
	case !now.Exists && file.Deleted && now.obstacle == "":
		return written
	case !now.Exists:
		return foreign
	}
	hash, disk := history.VersionOf(now.raw), file.Disk
	hasOlderBytes := hash == disk.Before && now.Mode.Type() == file.Mode.Type()
	hasNewerBytes := hash == disk.After && now.Mode.Type() == file.NewMode.Type()
	switch {
	case hasOlderBytes && disk.InPlace && readOnly(file.Mode) && !readOnly(now.Mode):
		return written // an overwrite has got as far as unlocking it
	case hasOlderBytes && (!hasNewerBytes || now.Mode == file.Mode):
		return untouched
	case !disk.InPlace && j.isStillStaged(file, now.info):
		return foreign // whatever it holds, it is not ours
	case hasNewerBytes || disk.InPlace && !isLink(now.Mode) && j.torn(file, now.raw):
		return written
	}
	return foreign
}

// isStillStaged reports whether a file's new bytes are still waiting, and are not the file that has its name. Just
// after an exchange, the temporary name is the older file's.
func (j *journal) isStillStaged(file history.File, named fs.FileInfo) bool {
	waiting, err := ReadEntry(j.temporary(file), anySize)
	return err == nil && waiting.Exists && !os.SameFile(waiting.info, named) &&
		history.VersionOf(waiting.raw) == file.Disk.After && waiting.Mode.Type() == file.NewMode.Type()
}

// torn reports whether a file is what an interrupted overwrite leaves, in either direction: its every byte is the
// older or the newer one for that place.
func (j *journal) torn(file history.File, raw string) bool {
	older, _, noOlder := readRegular(j.backup(file), anySize)
	newer, _, noNewer := readRegular(j.temporary(file), anySize)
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

// rollBack restores those of the files that hold what the transaction wrote, and then discards it. It can be
// interrupted and run again. After a failure the journal stays, for the next start.
func (j *journal) rollBack(files []history.File) error {
	// The deleted files come first in the list and last here, since a new file or folder may have their names.
	deletions := 0
	for deletions < len(files) && files[deletions].Deleted {
		deletions++
	}
	err := j.restoreFiles(files[deletions:])
	err = errors.Join(err, j.restoreFolders())
	err = errors.Join(err, j.restoreFiles(files[:deletions]))
	err = errors.Join(err, syncFolders(j.written()))
	if err != nil {
		return err
	}
	if err := j.discard(); err != nil {
		slog.Warn("temporary files stay until the next start", "cause", err)
	}
	return nil
}

func (j *journal) restoreFiles(files []history.File) (err error) {
	for _, file := range slices.Backward(files) {
		state := j.state(file)
		if state == foreign && Exists(j.backup(file)) {
			j.spare(file) // after a move, it may be the last copy
		}
		if state != written {
			continue
		}
		if stuck := j.restore(file); stuck != nil {
			err = errors.Join(err, fmt.Errorf("%s could not be restored: %w", file.Path, stuck))
		}
	}
	return err
}

func (j *journal) restore(file history.File) error {
	if file.Created {
		return os.Remove(file.Path)
	}
	raw, err := j.store.readBackup(j.ID, file)
	if err != nil {
		return err
	}
	if file.Disk.InPlace {
		return overwrite(file.Path, whole(raw), file.Mode)
	}
	keepIfGrowing(j.backup(file), file.Path, len(raw))
	like, rename := file.Path, os.Rename
	if file.Deleted || isLink(file.NewMode) {
		like = j.backup(file)
	}
	if file.Deleted {
		rename = renameToFree
	}
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	if err := remove(j.rollbackTemporary(file)); err != nil {
		return err
	}
	if _, err := create(j.rollbackTemporary(file), whole(raw), file.Mode, like); err != nil {
		return err
	}
	return rename(j.rollbackTemporary(file), file.Path)
}
