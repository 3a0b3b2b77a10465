package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"emend/buffers/history"
	"emend/edits"
)

var errNoBackup = errors.New("no backup was kept")

// Texts returns one file of an entry as it was before the transaction, and its text afterwards. For a deleted file,
// after is the text that it had, in its buffer if it had one. current is its text now, which is all there is to go on
// where no backup was kept. Everything is checked against its hash.
func (s *Store) Texts(entry history.Entry, index int, current string) (before *File, after string, err error) {
	if entry.Damage != nil {
		return nil, "", edits.Fail(edits.Conflict, "%w", entry.Damage)
	}
	recorded := entry.Files[index]
	if before, after, err = s.texts(entry, recorded, current); err != nil {
		return nil, "", edits.Fail(edits.Conflict, "the change to %s cannot be undone: %w", recorded.Path, err).
			In(recorded.Path).Hint("Read the file and take the change back with multi_edit.")
	}
	return before, after, nil
}

func (s *Store) texts(entry history.Entry, recorded history.File, current string) (*File, string, error) {
	if recorded.MovedTo > 0 && recorded.Delta.Reverse != "" { // its edits lead back from the text of its new name
		_, arrived, err := s.texts(entry, entry.Files[recorded.MovedTo-1], "")
		if current = arrived; err != nil {
			return nil, "", err
		}
	}
	base, err := s.baseOf(entry, recorded, current)
	if err != nil {
		return nil, "", err
	}
	changes, err := recorded.Delta.Edits(len(base.Text))
	if err != nil {
		return nil, "", err
	}
	before, after := base, edits.Apply(base.Text, changes)
	switch {
	case recorded.Created:
		before = &File{}
	case recorded.Delta.Reverse != "" && recorded.Deleted:
		before.Text = after
	case recorded.Delta.Reverse != "":
		before.Text, after = after, base.Text
	case recorded.Deleted && recorded.Buffer && recorded.Disk.Written:
		if before, err = s.backedUp(entry.ID, recorded); errors.Is(err, errNoBackup) && recorded.MovedTo > 0 {
			before, err = base, nil // a move is undone from the buffer's text
		}
		if err != nil {
			return nil, "", err
		}
	}
	before.Path, before.Exists, before.Mode = recorded.Path, !recorded.Created, recorded.Mode
	if recorded.Delta.Unchecked {
		err = checkFormat1(recorded, before, after)
	}
	if recorded.Created && strings.HasPrefix(after, marks[UTF8BOM]) {
		after, _, _ = decode(after) // as the new file reads
	}
	return before, after, err
}

// baseOf returns the text that a file's edits refer to.
func (s *Store) baseOf(entry history.Entry, recorded history.File, current string) (*File, error) {
	delta, encoding := recorded.Delta, Encoding(recorded.Disk.Encoding)
	switch {
	case delta.Base != "":
		text, err := s.history.Base(delta)
		return &File{Text: text, Encoding: encoding}, err
	case delta.From > 0:
		return s.backedUp(entry.ID, entry.Files[delta.From-1])
	case recorded.Created:
		return &File{}, nil
	case delta.Reverse == "":
		return s.backedUp(entry.ID, recorded)
	case delta.Reverse != history.VersionOf(current):
		return nil, fmt.Errorf("%w, and the file is no longer as the change left it", errNoBackup)
	}
	return &File{Text: current, Encoding: encoding}, nil
}

// backedUp returns a file as its backup has it.
func (s *Store) backedUp(id string, recorded history.File) (*File, error) {
	raw, err := s.readBackup(id, recorded)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoBackup
	}
	file := FromBytes(recorded.Path, raw, recorded.Mode)
	file.model = s.history.BackupPath(id, recorded)
	return file, err
}
