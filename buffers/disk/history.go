package disk

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"emend/edits"
)

// History yields the entries, the newest first.
func (s *Store) History() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		err := s.checkFormat()
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		var ids []string
		if err == nil {
			ids, err = s.names(entriesFolder)
		}
		if err != nil {
			yield(Entry{}, s.fault(err))
			return
		}
		slices.Sort(ids)
		undone := map[string]bool{}
		for _, id := range slices.Backward(ids) {
			entry, _, err := readJournal(s.path(entriesFolder, id))
			if err != nil || entry.ID != id {
				continue // it was just pruned, or is still being written
			}
			latest := map[string]int{}
			for _, r := range entry.Files {
				if r.Buffer {
					latest[r.Path] = r.index
				}
			}
			entry.Files = slices.DeleteFunc(entry.Files, func(r EntryFile) bool { return r.Beside || r.Buffer && r.index < latest[r.Path] })
			if entry.Undone = undone[id]; !entry.Undone {
				undone[entry.Undoes] = true
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// Entry returns one entry of the history.
func (s *Store) Entry(id string) (Entry, error) {
	for entry, err := range s.History() {
		if err != nil || entry.ID == id {
			return entry, err
		}
		if entry.ID < id {
			break
		}
	}
	return Entry{}, edits.Fail(edits.ValidationFailed, "the history has no transaction %.40q; it may have been pruned", id).
		Hint("`emend history` lists the transactions.")
}

// Amend replaces what an entry says of some of its buffers.
func (s *Store) Amend(id string, buffers []BufferChange) error {
	file, err := os.OpenFile(s.path(entriesFolder, id), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return s.fault(err)
	}
	pieces := slices.Values(bufferRecords(buffers))
	defer s.account(sizeOf(pieces))
	return s.fault(errors.Join(writeContent(file, pieces), file.Close()))
}

// Texts returns one file of an entry as it was before the transaction, and its text afterwards
// or, if it was deleted, the text that its buffer had.
// current is its text now, which is all there is to go on where no backup was kept.
func (s *Store) Texts(entry Entry, index int, current string) (before *File, after string, err error) {
	r := entry.Files[index]
	before, after, err = (&journal{Entry: entry, store: s}).texts(r, current)
	if err != nil {
		return nil, "", edits.Fail(edits.Conflict, "the change to %s cannot be undone: %w", r.Path, err).
			In(r.Path).Hint("Read the file and take the change back with multi_edit.")
	}
	return before, after, nil
}

func (j *journal) texts(r EntryFile, current string) (before *File, after string, err error) {
	before = &File{Path: r.Path, Exists: !r.Created, Mode: r.Mode}
	text, spelled, err := readRecord(j.store.path(entriesFolder, j.ID), r)
	switch {
	case err != nil || r.Buffer || r.Created:
	case r.Reverse == hashOf(whole(current)):
		text = current
	case r.Reverse != "" || !exists(j.backup(r)):
		err = errors.New("no backup was kept, and the file is no longer as the change left it")
		if r.Deleted {
			err = errors.New("no backup was kept")
		}
	default:
		if before.raw, err = j.older(r); err == nil {
			text, before.Encoding, err = decode(before.raw)
			before.model = j.backup(r)
		}
	}
	if err != nil {
		return nil, "", err
	}
	changes, err := parseEdits(spelled, len(text))
	before.Text, after = text, edits.Apply(text, changes)
	switch {
	case r.Reverse != "":
		before.Text, after = after, before.Text
	case r.Created:
		after = strings.TrimPrefix(after, marks[UTF8BOM])
	}
	return before, after, err
}

// removeFoldersOf removes the empty folders of a transaction that has been undone.
func (s *Store) removeFoldersOf(id string) {
	if id != "" {
		entry, _, _ := readJournal(s.path(entriesFolder, id))
		removeFolders(entry.Files)
	}
}
