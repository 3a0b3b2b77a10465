package history

import (
	"errors"
	"iter"
)

// ErrCursorLost reports that the index no longer agrees with a cursor. Reading from the zero Cursor mends it.
var ErrCursorLost = errors.New("the history's index has changed")

// A Cursor is the place just after an entry. The zero Cursor is the start of the history.
type Cursor struct {
	Seq int64
	ID  string
}

// Cursor returns the place just after the entry.
func (e Entry) Cursor() Cursor { return Cursor{Seq: e.Seq, ID: e.ID} }

// End returns the cursor of the newest entry. If the end of the index is damaged, it is no entry's and not zero.
func (s *Store) End() (Cursor, error) {
	x, err := s.openIndex()
	if err != nil {
		return Cursor{}, err
	}
	defer x.close()
	last, err := x.cursors(max(x.size-lineLength, 0), x.size)
	if errors.Is(err, ErrCursorLost) {
		return Cursor{Seq: -1}, nil
	}
	if len(last) == 0 {
		return Cursor{}, s.Failure(err)
	}
	return last[0], nil
}

// After yields the entries after a cursor, the oldest first, without Undone. Its cost depends only on their number.
// If the index does not agree with the cursor, or is damaged after it, After yields ErrCursorLost and nothing else.
//
// From the zero Cursor, damage to the index is mended, and yielded first as an entry with Damage and no ID.
func (s *Store) After(c Cursor) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		cursors, damage, err := s.cursorsAfter(c)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		if damage != nil && !yield(Entry{Damage: damage}, nil) {
			return
		}
		for _, cursor := range cursors {
			entry, found := s.load(cursor)
			if found && !yield(entry, nil) {
				return
			}
		}
	}
}

func (s *Store) cursorsAfter(c Cursor) (cursors []Cursor, damage, err error) {
	if c == (Cursor{}) {
		all, damage, err := s.mendIndex()
		if err != nil {
			return nil, nil, err
		}
		return all.cursors(), damage, nil
	}
	x, err := s.openIndex()
	if err != nil {
		return nil, nil, err
	}
	defer x.close()
	cursors, err = x.cursors(c.Seq-x.origin-lineLength, x.size)
	switch {
	case err != nil && !errors.Is(err, ErrCursorLost):
		return nil, nil, s.Failure(err)
	case len(cursors) == 0 || cursors[0] != c:
		return nil, nil, ErrCursorLost
	}
	return cursors[1:], nil, nil
}
