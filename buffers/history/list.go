package history

import (
	"cmp"
	"iter"
	"slices"
)

// Entries yields the entries, the newest first. It reads each one only when it is asked for.
func (s *Store) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		undone := undoneSet{}
		var mended error
		for cursor, err := range s.backward(&mended) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			entry, found := s.load(cursor)
			entry.Undone = undone.add(entry)
			entry.Mended = cmp.Or(entry.Mended, mended)
			if found && !yield(entry, nil) {
				return
			}
		}
	}
}

// backward yields the cursors of all entries, the newest first. The catalogue, whose cost grows with the history, is
// read only once the index has no more to offer. Damage to the index is then put into mended.
func (s *Store) backward(mended *error) iter.Seq2[Cursor, error] {
	return func(yield func(Cursor, error) bool) {
		yielded := map[string]bool{}
		for cursor := range s.soundEnd {
			yielded[cursor.ID] = true
			if !yield(cursor, nil) {
				return
			}
		}
		all, damage, err := s.mendIndex()
		if err != nil {
			yield(Cursor{}, err)
			return
		}
		*mended = damage
		cursors := all.cursors()
		if len(yielded) > 0 { // what has landed meanwhile would be out of order
			for len(cursors) > 0 && !yielded[cursors[len(cursors)-1].ID] {
				cursors = cursors[:len(cursors)-1]
			}
		}
		for _, cursor := range slices.Backward(cursors) {
			if !yielded[cursor.ID] && !yield(cursor, nil) {
				return
			}
		}
	}
}

// soundEnd yields the lines of the index, the newest first, until they are damaged or old enough to be pruned.
func (s *Store) soundEnd(yield func(Cursor) bool) {
	const chunk = 64 * lineLength
	x, err := s.openIndex()
	if err != nil {
		return // reading the catalogue gives the cause
	}
	defer x.close()
	for end := x.size; end > 0; end -= chunk {
		cursors, err := x.cursors(max(end-chunk, 0), end)
		if err != nil {
			return
		}
		for _, cursor := range slices.Backward(cursors) {
			if isExpired(cursor.ID) || !yield(cursor) {
				return
			}
		}
	}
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
