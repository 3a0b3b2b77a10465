package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"emend/edits"
)

// parallelWrites lets one flush of the file system's own journal serve many fsyncs.
const parallelWrites = 16

// A staged change has its new bytes in a temporary file, and its older ones in the history.
type staged struct {
	Change
	record  EntryFile
	bytes   content
	inPlace bool
	beside  string
}

// Stage prepares the changes, whose files the caller has locked, and touches none of them yet.
// The transaction must end in Commit or Abort.
func (s *Store) Stage(entry Entry, changes []Change) (*Transaction, error) {
	entry.Time = time.Now()
	entry.ID = s.newID(entry.Time)
	t := &Transaction{journal: journal{store: s, Entry: entry}}
	if len(changes) == 0 {
		return t, s.prepare()
	}
	if err := t.describe(changes); err != nil {
		return nil, err
	}
	if err := t.stage(); err != nil {
		t.Abort()
		return nil, err
	}
	return t, nil
}

func (t *Transaction) describe(changes []Change) error {
	var held stripes
	var linked []*File
	named := map[string]bool{}
	for _, change := range changes {
		file := change.File
		if file.Exists && !change.Delete && !replaceable(file.info) {
			if i := slices.IndexFunc(linked, func(other *File) bool { return os.SameFile(other.info, file.info) }); i >= 0 {
				return edits.Fail(edits.ValidationFailed, "%s and %s are hard links to one file", linked[i].Path, file.Path).
					In(file.Path).Hint("Put all its edits under one of the names.")
			}
			linked = append(linked, file)
		}
		held, named[file.Path] = held|stripeOf(file.Path), true
		t.changes = append(t.changes, &staged{Change: change})
	}
	for _, c := range t.changes[:len(changes)] {
		if c.Backup == BackupBeside && c.File.Exists {
			c.beside = freeBackupName(c.File.Path, named)
			t.changes = append(t.changes, &staged{Change: Change{File: &File{Path: c.beside}, From: c.File}, record: EntryFile{Beside: true}})
		}
	}
	t.name = journalName(t.ID(), held)
	successors := map[*File]int{}
	for i, change := range changes {
		if change.From != nil && !change.File.Exists {
			successors[change.From] = i + 1
		}
	}
	checked := map[string]int{}
	for i, c := range t.changes {
		if err := c.describe(i, checked); err != nil {
			return failure(err, "write", c.File.Path)
		}
		if i := slices.IndexFunc(madeFolders(c.record), func(folder string) bool { return named[folder] }); i >= 0 {
			return edits.Fail(edits.ValidationFailed, "%s would be both a file and a folder", madeFolders(c.record)[i]).In(c.File.Path)
		}
		if c.Delete {
			c.record.MovedTo = successors[c.File]
		}
		t.Files = append(t.Files, c.record)
	}
	return nil
}

func freeBackupName(path string, named map[string]bool) string {
	name := path + ".bak"
	for n := 1; ; n++ {
		if !exists(name) && !named[name] {
			return name
		}
		name = fmt.Sprintf("%s.bak.%d", path, n)
	}
}

// describe fills in the record. checked holds, for each folder seen, how many of its levels are missing.
func (c *staged) describe(index int, checked map[string]int) error {
	r, file := &c.record, c.File
	r.index, r.Path, r.Created, r.Deleted, r.Mode = index, file.Path, !file.Exists, c.Delete, file.Mode
	if file.Exists {
		r.Before = hashOf(whole(file.raw))
	}
	if !c.Delete {
		c.bytes = c.source().edited(c.Edits)
		r.After, r.NewMode = hashOf(c.bytes), c.newMode()
		c.inPlace = file.Exists && c.From == nil && (!replaceable(file.info) || r.After == r.Before)
	}
	parent, seen := filepath.Dir(file.Path), false
	if r.Folders, seen = checked[parent]; seen {
		return nil
	}
	folder, _, missing, err := nearestFolder(file.Path)
	if err != nil {
		return err
	}
	// The path was judged before any review, which may have taken minutes.
	if resolved, err := filepath.EvalSymlinks(folder); err != nil || resolved != folder {
		return edits.Fail(edits.Conflict, "the folder %s was moved or replaced meanwhile; nothing was changed", folder)
	}
	r.Folders, checked[parent] = len(missing), len(missing)
	return nil
}

// pieces returns the change's part of the journal, which is all that undo needs besides the backup.
func (c *staged) pieces() []string {
	record, changes := c.record, c.Edits
	if c.From != nil && !record.Beside {
		changes = []edits.Edit{{End: len(c.File.Text), New: edits.Apply(c.From.Text, changes)}}
	}
	switch {
	case c.Backup != BackupNone || record.Created:
	case record.Deleted:
		changes = nil
	default:
		record.Reverse = hashOf((&File{Text: c.File.Text}).edited(changes))
		changes = edits.Invert(c.File.Text, changes)
	}
	return fileRecord(record, "", changes)
}

// stage writes the journal first, so that a crash leaves no file that it does not name.
func (t *Transaction) stage() (err error) {
	pieces := []string{line{Entry: &t.Entry}.String()}
	for _, c := range t.changes {
		pieces = append(pieces, c.pieces()...)
	}
	if err := t.append(t.store.path(journalFolder, t.name), pieces); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	group.Go(func() error { return t.store.fault(t.file.Sync()) })
	for _, c := range t.changes {
		group.Go(func() error {
			if err := t.stageFile(c); err != nil {
				return failure(err, "write", c.File.Path)
			}
			return nil
		})
	}
	return group.Wait()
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
	if c.record.Folders > 0 {
		if err := os.MkdirAll(filepath.Dir(c.File.Path), 0o777); err != nil {
			return err
		}
	}
	like := ""
	if c.source().Exists {
		like = cmp.Or(c.source().model, c.source().Path)
	}
	faithful, err := create(t.temporary(c.record), c.bytes, c.record.NewMode, like)
	if c.inPlace = c.inPlace || c.File.Exists && c.From == nil && !faithful; err != nil || !c.inPlace {
		return err
	}
	if !faithful && replaceable(c.File.info) {
		// The backup is the file itself, which is about to be overwritten.
		if err := errors.Join(os.Remove(t.backup(c.record)), t.copyToHistory(c)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(c.File.Path, os.O_WRONLY|openPlainly, 0) // to fail now rather than half way
	if err != nil {
		return err
	}
	return file.Close()
}

// backUp keeps the very file that is about to lose its name, which copies nothing.
func (t *Transaction) backUp(c *staged) error {
	if !c.inPlace && replaceable(c.File.info) {
		err := os.Link(c.File.Path, t.backup(c.record))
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
	_, err := create(t.backup(c.record), whole(c.File.raw), 0o600, c.File.Path)
	return t.store.fault(err)
}
