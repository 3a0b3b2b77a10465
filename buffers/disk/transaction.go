package disk

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"

	"emend/buffers/history"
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
	changes  []*staged // in the order of the journal's first files
	linkKeys []string
	unlock   func() // nil unless the journal is begun and not ended
}

// ID names the transaction in the history.
func (t *Transaction) ID() string { return t.Entry.ID }

// BackupPath returns where the older bytes of a change's file are after the commit, or "".
func (t *Transaction) BackupPath(index int) string {
	c := t.changes[index]
	if c.beside != "" || !c.keepsBackup {
		return c.beside
	}
	return c.backup
}

// Commit puts the staged files in their places, and records them and the buffers as one entry. A path may be among
// both; the entry then has the buffer's texts for it. After an error the disk is as it was, unless the code is
// OUTCOME_UNKNOWN.
func (t *Transaction) Commit(buffers []BufferChange) error {
	defer t.Abort()
	bufferFiles, err := t.store.describeBuffers(buffers)
	if err != nil {
		return err
	}
	t.Overlay(bufferFiles)
	t.Committed = true
	if len(t.changes) > 0 {
		return t.commitFiles()
	}
	// No fsync is due, since the edits themselves are only in an editor's memory.
	if err := t.begin(); err != nil {
		return err
	}
	if err := t.Publish(0); err != nil {
		return err
	}
	t.end()
	return nil
}

func (t *Transaction) commitFiles() error {
	if err := t.writeCommit(); err != nil {
		return err
	}
	defer t.end()
	if touched, err := t.place(); err != nil {
		if stuck := t.rollBack(touched); stuck != nil {
			return edits.Fail(edits.OutcomeUnknown, "%v; and %v", err, stuck)
		}
		return err
	}
	if err := t.finish(t.chooseBackups()); err != nil {
		slog.Warn("the change was made, and enters the history at the next start", "cause", err)
	}
	for i, c := range t.changes {
		if c.File.Exists {
			t.shelveBackup(c, t.Files[i].Disk.Before)
		}
	}
	return nil
}

// writeCommit says in the journal that the files are about to be touched.
func (t *Transaction) writeCommit() error {
	for i, c := range t.changes {
		t.Files[i].Disk.InPlace = c.inPlace
		t.Files[i].NewMode = c.mode
	}
	if err := t.Write(); err != nil {
		return err
	}
	// One rename is atomic by itself. Anything more must find its way back after a power cut.
	if len(t.changes) == 1 && !t.changes[0].inPlace && !t.Files[0].Disk.Displaces {
		return nil
	}
	folders := []string{filepath.Dir(t.Path()), filepath.Dir(t.changes[0].backup)}
	return t.store.history.Failure(errors.Join(t.Sync(), syncFolder(folders[0]), syncFolder(folders[1])))
}

// chooseBackups gives up the backups that only a rollback needed, and returns the size of the others. Where the
// history has a buffer's texts, a copy of its file for each edit would make it grow with the file and not the change.
func (t *Transaction) chooseBackups() (size int64) {
	isSource := map[int]bool{}
	for _, file := range t.Files {
		isSource[file.Delta.From-1] = true
	}
	for i, c := range t.changes {
		if t.Files[i].Buffer && !c.Delete && !isSource[i] {
			c.keepsBackup = false
		}
		if c.keepsBackup {
			size += int64(len(c.File.raw))
		}
	}
	return size
}

// place returns the files that it may have touched.
func (t *Transaction) place() (touched []history.File, err error) {
	if len(t.linkKeys) > 0 {
		// The caller's locks go by name, and these files have other names too.
		unlock, err := t.store.acquire(context.Background(), t.linkKeys...)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	files := t.written()
	for i, file := range files {
		if err := t.changes[file.Disk.Slot].place(); errors.Is(err, ErrChanged) || errors.Is(err, fs.ErrExist) {
			return files[:i], changed(file.Path)
		} else if err != nil {
			return files[:i+1], failure(err, "write", file.Path)
		}
	}
	return files, syncFolders(files)
}

// Abort discards what was staged. It does nothing after Commit.
func (t *Transaction) Abort() {
	if t.unlock == nil {
		return
	}
	defer t.end()
	if err := t.discard(); err != nil {
		slog.Warn("temporary files stay until the next start", "cause", err)
	}
}

// end leaves the journal, if it is still there, to recovery.
func (t *Transaction) end() {
	_ = t.Close() // what had to be durable has been synced
	t.unlock()
	t.unlock = nil
}
