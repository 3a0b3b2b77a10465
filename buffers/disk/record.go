package disk

// This file adds to the history what other programs have written.

import (
	"cmp"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// A Write is what another program has done to one file. A side that is nil does not exist.
type Write struct {
	Path          string
	Before, After *File
	MovedTo       int  // of a deleted file: its new name's place among the writes, from 1
	MovedIn       bool // of a created one: it came from where emend does not look
}

// Record adds a step to the history, with any writes that have already happened. It touches none of their files.
func (s *Store) Record(entry history.Entry, writes []Write) (id string, err error) {
	t, err := s.Stage(entry, nil)
	if err != nil {
		return "", err
	}
	formerFiles := map[int]*File{}
	places := make([]int, len(writes))
	for i, write := range writes {
		formerFiles[write.MovedTo-1] = write.Before
		places[i] = i
	}
	t.Files = make([]history.File, len(writes))
	err = inParallel(places, func(i int) (err error) {
		t.Files[i], err = s.storeWrite(writes[i], formerFiles[i])
		return err
	})
	if err != nil {
		return "", err
	}
	if err := t.Commit(nil); err != nil {
		return "", err
	}
	return t.ID(), nil
}

// storeWrite puts the bytes of both sides into the history. former is the file under its older name, if it was moved.
func (s *Store) storeWrite(write Write, former *File) (file history.File, err error) {
	before, after := cmp.Or(write.Before, &File{}), cmp.Or(write.After, &File{})
	file = history.File{
		Path: write.Path, Stored: true, Created: !before.Exists, Deleted: !after.Exists,
		MovedTo: write.MovedTo, MovedIn: write.MovedIn, Mode: before.Mode, NewMode: after.Mode,
		Disk: history.Disk{Encoding: int(before.Encoding)},
	}
	if after.Exists {
		file.Disk.NewEncoding = new(int(after.Encoding))
	}
	switch {
	case before.Exists && after.Exists:
		file.Disk.Before, file.Disk.After, err = s.storeEdited(&file, before, after)
	case after.Exists && former != nil:
		_, file.Disk.After, err = s.storeEdited(&file, former, after)
	case after.Exists:
		file.Added = after.lines()
		file.Disk.After, err = s.history.PutText(after.Bytes())
	case before.Exists:
		if file.MovedTo == 0 {
			file.Removed = before.lines()
		}
		file.Disk.Before, err = s.history.PutText(before.Bytes())
	}
	return file, err
}

// storeEdited stores the later bytes as a change of the earlier ones, counts the lines, and returns both versions.
func (s *Store) storeEdited(file *history.File, before, after *File) (older, newer string, err error) {
	olderBytes, newerBytes := before.Bytes(), after.Bytes()
	older, err = s.history.PutText(olderBytes)
	if err != nil {
		return "", "", err
	}
	var changes []edits.Edit
	isText := before.Encoding != Binary && after.Encoding != Binary
	if isText {
		changes = diff.Lines(before.Text, after.Text)
		file.CountLines(before.Text, changes)
	}
	if !isText || before.hasMark() || after.hasMark() {
		changes = diff.Lines(olderBytes, newerBytes)
	}
	newer = history.VersionOf(newerBytes)
	return older, newer, s.history.PutEdited(newer, older, changes, newerBytes)
}
