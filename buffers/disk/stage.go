package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"emend/buffers/history"
	"emend/edits"
)

// A staged change has its new bytes in a temporary file, and its older ones in the history.
type staged struct {
	Change
	bytes             content
	temporary, backup string
	beside            string      // the name of its FILE.bak
	mode              fs.FileMode // afterwards; once it is staged, with any umask applied
	displaced         string      // the name that the folder in its way gets
	needsFolder       bool        // before it can be staged
	inPlace           bool
	keepsBackup       bool // after the commit
}

// Stage prepares the changes, whose files the caller has locked, and touches none of them yet. The transaction must
// end in Commit or Abort.
func (s *Store) Stage(entry history.Entry, changes []Change) (*Transaction, error) {
	s.history.Stamp(&entry)
	entry.Files = nil
	t := &Transaction{journal: journal{Journal: s.history.NewJournal(entry), store: s}}
	if len(changes) == 0 {
		return t, s.history.Prepare()
	}
	if err := t.plan(changes); err != nil {
		return nil, err
	}
	if err := t.stage(); err != nil {
		t.Abort()
		return nil, err
	}
	return t, nil
}

// plan lists the files in the journal, with all that is needed to clean up after them.
func (t *Transaction) plan(changes []Change) (err error) {
	if t.linkKeys, err = linkKeys(changes); err != nil {
		return err
	}
	named := map[string]bool{}
	for _, change := range changes {
		named[change.File.Path] = true
		t.changes = append(t.changes, &staged{Change: change})
	}
	for _, c := range t.changes[:len(changes)] {
		if c.Backup == BackupBeside && c.File.Exists {
			c.beside = freeBackupName(c.File.Path, named)
			t.changes = append(t.changes, &staged{Change: Change{File: &File{Path: c.beside}, From: c.File}})
		}
	}
	if err := checkNesting(t.changes); err != nil {
		return err
	}
	deleted, missing := deletedPaths(changes), map[string]int{}
	for i, c := range t.changes {
		if err := c.File.checkObstacle(deleted); err != nil {
			return err
		}
		file := history.File{Path: c.File.Path, Created: !c.File.Exists, Deleted: c.Delete, Mode: c.File.Mode}
		file.Disk = history.Disk{
			Written: true, Slot: i, Encoding: int(c.File.Encoding), Beside: i >= len(changes),
			Displaces: c.File.isFolder(), BelowFile: c.File.isBelowFile(),
		}
		if file.Disk.Folders, err = foldersToMake(c.File, missing); err != nil {
			return failure(err, "write", file.Path)
		}
		c.temporary, c.backup = t.temporary(file), t.backup(file)
		c.needsFolder = file.Disk.Folders > 0 && !file.Disk.BelowFile
		if file.Disk.Displaces {
			c.displaced = t.displaced(file)
		}
		c.keepsBackup = c.File.Exists && c.Backup != BackupNone
		if c.Delete {
			file.Disk.BackedUp = c.keepsBackup
		} else {
			c.bytes, c.mode = c.source().edited(c.Edits), c.newMode()
			c.inPlace = c.keepsIdentity() && (!replaceable(c.File.info) || c.keepsBytes())
			file.Disk.NewEncoding = new(int(c.source().Encoding))
		}
		t.Files = append(t.Files, file)
	}
	return nil
}

// linkKeys returns a key for each written file that has hard links, and refuses to write one under two names.
func linkKeys(changes []Change) (keys []string, _ error) {
	names := map[string]string{}
	for _, change := range changes {
		if !change.File.Exists || change.Delete || isLink(change.File.Mode) {
			continue
		}
		key, path := linkKey(change.File), change.File.Path
		if other, twice := names[key]; twice {
			return nil, edits.Fail(edits.ValidationFailed, "%s and %s are hard links to one file", other, path).
				In(path).Hint("Put all its edits under one of the names.")
		}
		if key != "" {
			names[key], keys = path, append(keys, key)
		}
	}
	return keys, nil
}

func freeBackupName(path string, named map[string]bool) string {
	name := path + ".bak"
	for n := 1; ; n++ {
		if !Exists(name) && !named[name] {
			return name
		}
		name = fmt.Sprintf("%s.bak.%d", path, n)
	}
}

// begin takes the transaction's lock and writes its journal.
func (t *Transaction) begin() (err error) {
	if t.unlock, err = t.store.acquire(context.Background(), t.ID()); err != nil {
		return err
	}
	return t.Write()
}

// stage writes the journal first, so that a crash leaves no file that it does not name.
func (t *Transaction) stage() error {
	if err := t.begin(); err != nil {
		return err
	}
	// The hashes and the edits for the history are worked out while the disk is busy.
	var describing sync.WaitGroup
	defer describing.Wait()
	describing.Go(func() { describe(t.Files, t.changes) })
	return inParallel(t.changes, func(c *staged) error {
		if err := t.stageFile(c); err != nil {
			return failure(err, "write", c.File.Path)
		}
		return nil
	})
}

func (t *Transaction) stageFile(c *staged) error {
	if c.File.Exists {
		if err := t.backUp(c); err != nil {
			return err
		}
	}
	if c.Delete {
		return nil
	}
	if c.needsFolder {
		if err := os.MkdirAll(filepath.Dir(c.File.Path), 0o777); err != nil {
			return err
		}
	}
	if c.obeysUmask() && !isLink(c.mode) {
		var err error
		c.mode, err = createFresh(c.temporary, c.bytes, c.mode)
		return err
	}
	keptMetadata, err := create(c.temporary, c.bytes, c.mode, c.model())
	if err != nil {
		return err
	}
	if !c.inPlace && !keptMetadata && c.keepsIdentity() {
		// The backup is the file itself, which must now be overwritten to keep its owner and attributes.
		c.inPlace = true
		if err := errors.Join(os.Remove(c.backup), t.copyToHistory(c)); err != nil {
			return err
		}
	}
	if !c.inPlace || readOnly(c.File.Mode) {
		return nil
	}
	file, err := os.OpenFile(c.File.Path, os.O_WRONLY|openPlainly, 0) // to fail now rather than half way
	if err != nil {
		return err
	}
	return file.Close()
}
