package history

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"
)

// tombstone takes the place of an entry that was pruned before its time, so that it is not taken for a lost one.
const tombstone = "pruned\n"

var (
	errPruned  = errors.New("it has been pruned")
	errMissing = errors.New("its file is missing")
)

// isExpired reports whether an entry is old enough to have been pruned without a tombstone.
func isExpired(id string) bool { return time.Since(TimeOf(id)) > keptFor }

// load reads the entry at a cursor, unless it has been pruned.
func (s *Store) load(at Cursor) (entry Entry, found bool) {
	entry, err := s.read(at.ID)
	if errors.Is(err, errPruned) {
		return Entry{}, false
	}
	if err != nil {
		entry = Entry{ID: at.ID, Time: TimeOf(at.ID), Damage: damage(at.ID, err)}
	}
	entry.Seq = at.Seq
	entry.Files = slices.DeleteFunc(entry.Files, func(file File) bool { return file.Disk.Beside })
	return entry, true
}

func damage(id string, cause error) error {
	return fmt.Errorf("the history's entry %s %w: %w", id, ErrDamaged, cause)
}

// read returns the stored form of an entry, which is still among the journals for a moment after it is listed.
func (s *Store) read(id string) (entry Entry, err error) {
	for _, folder := range []string{entriesFolder, journalFolder, entriesFolder} {
		entry, err = s.readFrom(folder, id)
		if folder == journalFolder && err == nil {
			return entry, nil // a keep has no copy yet
		}
		if !errors.Is(err, errMissing) {
			break
		}
	}
	if errors.Is(err, errMissing) && isExpired(id) {
		return Entry{}, errPruned
	}
	if !IsKeep(id) {
		return entry, err
	}
	twin, twinErr := s.readFrom(keepsFolder, id)
	switch {
	case err != nil && twinErr == nil:
		twin.Mended = damagedKeep(s.Path(entriesFolder, id), err, s.Path(keepsFolder, id))
		return twin, nil
	case err == nil && twinErr != nil && !isExpired(id):
		entry.Mended = damagedKeep(s.Path(keepsFolder, id), twinErr, s.Path(entriesFolder, id))
	}
	return entry, err
}

func damagedKeep(path string, cause error, twin string) error {
	return fmt.Errorf("the keep %s %w: %w; nothing is lost, since %s is a copy of it", path, ErrDamaged, cause, twin)
}

func (s *Store) readFrom(folder, id string) (Entry, error) {
	data, err := readFile(s.Path(folder, id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Entry{}, errMissing
	case err != nil:
		return Entry{}, err
	case data == tombstone:
		return Entry{}, errPruned
	}
	entry, committed, err := decodeEntry(data)
	switch {
	case err != nil:
		return Entry{}, err
	case !committed:
		return Entry{}, ErrCut
	case entry.ID != id:
		return Entry{}, errors.New("it holds another transaction")
	}
	return entry, nil
}
