package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"emend/edits"
)

// Entries yields the entries, the newest first. It reads each one only when it is asked for.
func (s *Store) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		listings, err := s.list()
		if err != nil {
			yield(Entry{}, err)
			return
		}
		undone := undoneSet{}
		for _, listed := range listings {
			entry, found := s.load(listed)
			if entry.Undone = undone.add(entry); found && !yield(entry, nil) {
				return
			}
		}
	}
}

// Since yields the entries whose Seq is above seq, the oldest first.
func (s *Store) Since(seq int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		tail, err := s.readIndex(seq)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		// The entries are read twice, so that their edits are never all in memory.
		var listings []listing
		undone := undoneSet{}
		for listed := range tail.backward {
			if entry, found := s.load(listed); found {
				undone.add(entry)
				listings = append(listings, listed)
			}
		}
		for _, listed := range slices.Backward(listings) {
			entry, found := s.load(listed)
			if entry.Undone = undone[entry.ID]; found && !yield(entry, nil) {
				return
			}
		}
	}
}

// Entry returns one entry. It reads the newer ones too, which tell whether it is undone.
func (s *Store) Entry(id string) (Entry, error) {
	for entry, err := range s.Entries() {
		if err != nil || entry.ID == id {
			return entry, err
		}
	}
	return Entry{}, edits.Fail(edits.ValidationFailed,
		"the history has no transaction %.40q; it may have been pruned", id).
		Hint("`emend history` lists the transactions.")
}

// An undoneSet holds the ids of the entries that have been undone, by an undo that still stands.
type undoneSet map[string]bool

// add takes the next older entry, and reports whether it is undone.
func (u undoneSet) add(entry Entry) bool {
	if !u[entry.ID] && entry.Undoes != "" {
		u[entry.Undoes] = true
	}
	return u[entry.ID]
}

// A catalogue names the entries, the newest first, as of one state of the index and the folder.
type catalogue struct {
	listings []listing
	latest   int64
	changed  time.Time
}

// list reads a full history's catalogue only when it has changed, since that takes milliseconds and one undo may ask
// for it many times.
func (s *Store) list() ([]listing, error) {
	if _, err := s.readFormat(); err != nil {
		return nil, err
	}
	var now catalogue
	folder, err := os.Stat(s.Path(entriesFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		now.changed = folder.ModTime()
		now.latest, err = s.Latest()
	}
	if err != nil {
		return nil, s.Failure(err)
	}
	if last := s.catalogue.Load(); last != nil && last.latest == now.latest && last.changed.Equal(now.changed) {
		return last.listings, nil
	}
	if now.listings, err = s.readListings(); len(now.listings) > 0 {
		s.catalogue.Store(&now)
	}
	return now.listings, err
}

// readListings goes by both the folder and the index, so that damage to one of them hides no entry.
func (s *Store) readListings() ([]listing, error) {
	// An entry is in the index before it is in the folder, so the folder is read first.
	ids, err := s.entryIDs()
	tail, indexErr := s.readIndex(0)
	if err = cmp.Or(err, indexErr); err != nil || len(ids) == 0 {
		return nil, err
	}
	unlisted := make(map[string]bool, len(ids))
	for _, id := range ids {
		unlisted[id] = true
	}
	var listings []listing
	oldest := slices.Min(ids)
	for listed := range tail.backward {
		if listed.id >= oldest {
			listings = append(listings, listed)
			delete(unlisted, listed.id)
		}
		if len(unlisted) == 0 {
			return listings, nil
		}
	}
	for id := range unlisted {
		listings = append(listings, listing{id: id})
	}
	slices.SortFunc(listings, func(a, b listing) int { return cmp.Compare(b.id, a.id) })
	return listings, nil
}

func (s *Store) entryIDs() ([]string, error) {
	names, err := s.names(entriesFolder)
	return slices.DeleteFunc(names, func(name string) bool { return !isID(name) }), err
}

// load reads the entry of a listing, unless it has been pruned.
func (s *Store) load(listed listing) (entry Entry, found bool) {
	if listed.id == "" {
		return Entry{Seq: listed.seq, Damage: fmt.Errorf("a line of %s %w", s.Path(indexFile), ErrDamaged)}, true
	}
	entry, err := s.read(listed.id)
	if errors.Is(err, fs.ErrNotExist) {
		if s.isPruned(listed.id) {
			return Entry{}, false
		}
		err = errors.New("its file is missing")
	}
	if err != nil {
		entry = Entry{ID: listed.id, Time: time.UnixMicro(tickOf(listed.id)), Damage: damage(listed.id, err)}
	}
	entry.Seq = listed.seq
	entry.Files = slices.DeleteFunc(entry.Files, func(file File) bool { return file.Disk.Beside })
	return entry, true
}

func damage(id string, cause error) error {
	return fmt.Errorf("the history's entry %s %w: %w", id, ErrDamaged, cause)
}

// isPruned tells pruning, which takes the oldest entries first, from the loss of an entry.
func (s *Store) isPruned(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id < s.oldestID {
		return true
	}
	ids, err := s.entryIDs()
	if len(ids) > 0 {
		s.oldestID = slices.Min(ids)
	}
	return err == nil && (len(ids) == 0 || id < s.oldestID)
}

// read returns the stored form of an entry, which is still among the journals for a moment after it is listed.
func (s *Store) read(id string) (Entry, error) {
	var data string
	err := fs.ErrNotExist
	for _, folder := range []string{entriesFolder, journalFolder, entriesFolder} {
		if errors.Is(err, fs.ErrNotExist) {
			data, err = readFile(s.Path(folder, id))
		}
	}
	if err != nil {
		return Entry{}, err
	}
	entry, committed, err := decodeEntry(data)
	switch {
	case err != nil:
		return Entry{}, err
	case !committed:
		return Entry{}, errCut
	case entry.ID != id:
		return Entry{}, errors.New("it holds another transaction")
	case isFormat1(data):
		s.countFormat1Lines(entry)
	}
	return entry, nil
}
