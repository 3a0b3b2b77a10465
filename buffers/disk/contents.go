package disk

// This file turns what the history stores of a step back into files.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"emend/buffers/history"
	"emend/edits"
)

// ErrNoBackup reports that a step was asked to keep no backup, and that its older bytes cannot be had without one.
var ErrNoBackup = errors.New("no backup was kept")

// Contents returns one path of an entry as it was before and after the step, checked against its hashes. Where the
// step changed or deleted a buffer, the texts are the buffer's. current is the path's text now, which is all there is
// to go on where no backup was kept. Unless the system fails, an error is ErrNoBackup, history.ErrDamaged or
// history.ErrNotFound.
func (s *Store) Contents(entry history.Entry, index int, current string) (before, after *File, err error) {
	if entry.Damage != nil {
		return nil, nil, edits.Fail(edits.Conflict, "%w", entry.Damage)
	}
	before, after, err = s.contents(entry, index, current)
	if err != nil {
		path := entry.Files[index].Path
		return nil, nil, edits.Fail(edits.Conflict, "the change to %s cannot be read back: %w", path, err).In(path)
	}
	return before, after, nil
}

// SavedBefore returns a file as it was before a step, without unsaved typing.
func (s *Store) SavedBefore(entry history.Entry, index int) (*File, error) {
	before, _, err := s.Contents(entry, index, "")
	recorded := entry.Files[index]
	if saved := cmp.Or(recorded.Saved, recorded.OnDisk); err == nil && saved != "" {
		before.Text, err = s.history.Text(saved)
	}
	return before, err
}

func (s *Store) contents(entry history.Entry, index int, current string) (before, after *File, err error) {
	recorded := entry.Files[index]
	if recorded.Stored {
		return s.storedContents(recorded)
	}
	if recorded.MovedTo > 0 && recorded.Delta.Reverse != "" { // its edits lead back from the text of its new name
		_, arrived, err := s.contents(entry, recorded.MovedTo-1, "")
		if err != nil {
			return nil, nil, err
		}
		current = arrived.Text
	}
	base, err := s.baseOf(entry, recorded, current)
	if err != nil {
		return nil, nil, err
	}
	changes, err := recorded.Delta.Edits(len(base.Text))
	if err != nil {
		return nil, nil, err
	}
	older, newer := base.Text, edits.Apply(base.Text, changes)
	if recorded.Delta.Reverse != "" {
		older, newer = newer, older
	}

	switch {
	case recorded.Created:
		before = &File{Path: recorded.Path}
	case recorded.Buffer && recorded.Deleted && recorded.Disk.Written:
		before, err = s.deletedWithBuffer(entry.ID, recorded, older)
	case base.model != "":
		before = base // it is the backup
	default:
		before, err = side(recorded, older, Encoding(recorded.Disk.Encoding), recorded.Mode, recorded.Disk.Before)
	}
	if err != nil || recorded.Deleted {
		return before, &File{Path: recorded.Path}, err
	}
	after, err = side(recorded, newer, encodingAfter(entry, index), modeAfter(recorded), recorded.Disk.After)
	return before, after, err
}

func (s *Store) storedContents(recorded history.File) (before, after *File, err error) {
	load := func(exists bool, version string, mode fs.FileMode) (*File, error) {
		if !exists {
			return &File{Path: recorded.Path}, nil
		}
		raw, err := s.history.Text(version)
		return FromBytes(recorded.Path, raw, mode), err
	}
	before, err = load(!recorded.Created, recorded.Disk.Before, recorded.Mode)
	if err != nil {
		return nil, nil, err
	}
	after, err = load(!recorded.Deleted, recorded.Disk.After, recorded.NewMode)
	return before, after, err
}

// side returns the file that had a text. The hash of its bytes, if there is one, has the last word on the encoding,
// which older entries lack.
func side(recorded history.File, text string, encoding Encoding, mode fs.FileMode, hash string) (*File, error) {
	if recorded.Buffer { // the hash is of the file, which lacks the unsaved typing
		return &File{
			Path: recorded.Path, Text: text, Exists: true, Encoding: encoding, Mode: mode,
			FromBuffer: !recorded.Disk.Written,
		}, nil
	}
	for _, candidate := range []Encoding{encoding, UTF8, UTF8BOM, UTF16LE, UTF16BE} {
		file := FromText(recorded.Path, text, candidate, mode)
		if hash == "" || history.VersionOf(file.raw) == hash {
			return file, nil
		}
	}
	return nil, fmt.Errorf("its entry in the history %w", history.ErrDamaged)
}

// encodingAfter takes a file of an older entry to have kept the encoding that it had, under whichever name.
func encodingAfter(entry history.Entry, index int) Encoding {
	recorded := entry.Files[index]
	if recorded.Disk.NewEncoding != nil {
		return Encoding(*recorded.Disk.NewEncoding)
	}
	for _, former := range entry.Files {
		if former.MovedTo == index+1 {
			return Encoding(former.Disk.Encoding)
		}
	}
	return Encoding(recorded.Disk.Encoding)
}

// modeAfter applies the usual umask for an older entry, which has a new file's mode from before the umask. Otherwise
// bringing that file back would let everyone write it.
func modeAfter(recorded history.File) fs.FileMode {
	const usualUmask = 0o022
	isOlder := recorded.Disk.Written && recorded.Disk.NewEncoding == nil
	if isOlder && recorded.Created && recorded.NewMode&NewFileMode == NewFileMode && foldersHaveModes {
		return recorded.NewMode &^ usualUmask
	}
	return recorded.NewMode
}

// deletedWithBuffer returns a file that was deleted while its buffer had the given text.
func (s *Store) deletedWithBuffer(id string, recorded history.File, text string) (*File, error) {
	file, err := s.backedUp(id, recorded)
	if errors.Is(err, ErrNoBackup) && recorded.MovedTo > 0 {
		return side(recorded, text, Encoding(recorded.Disk.Encoding), recorded.Mode, "")
	}
	// Without unsaved typing the file is the better source, since it has the bytes that an editor changes as it loads.
	if err == nil && !file.Holds(text) {
		file.Text, file.raw = text, ""
	}
	return file, err
}

// baseOf returns the text that a file's edits refer to.
func (s *Store) baseOf(entry history.Entry, recorded history.File, current string) (*File, error) {
	delta := recorded.Delta
	switch {
	case delta.Base != "":
		text, err := s.history.Text(delta.Base)
		return &File{Text: text}, err
	case delta.From > 0:
		return s.backedUp(entry.ID, entry.Files[delta.From-1])
	case recorded.Created:
		return &File{}, nil
	case delta.Reverse == "":
		return s.backedUp(entry.ID, recorded)
	case delta.Reverse != history.VersionOf(current):
		return nil, fmt.Errorf("%w, and the file is no longer as the change left it", ErrNoBackup)
	}
	return &File{Text: current}, nil
}

// backedUp returns a file as its backup has it.
func (s *Store) backedUp(id string, recorded history.File) (*File, error) {
	path := s.history.BackupPath(id, recorded)
	raw, err := s.readBackup(id, recorded)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && recorded.Deleted && !recorded.Disk.BackedUp:
		return nil, ErrNoBackup
	case missing:
		return nil, fmt.Errorf("its backup %s %w", path, history.ErrNotFound)
	case err != nil:
		return nil, err
	}
	file := FromBytes(recorded.Path, raw, recorded.Mode)
	file.model = path
	return file, nil
}
