package history

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// A catalogue names all entries. It goes by both the folders and the index, so that damage to one hides no entry.
type catalogue struct {
	ids            []string // what the index should list
	stored         map[string]bool
	indexIsDamaged bool
}

func (s *Store) readCatalogue() (*catalogue, error) {
	// An entry is in the index before it is in a folder, so the folders are read first.
	stored, err := s.storedIDs()
	if err != nil {
		return nil, err
	}
	x, err := s.openIndex()
	if err != nil {
		return nil, err
	}
	defer x.close()
	lines, err := x.read(0, x.size)
	if err != nil {
		return nil, s.Failure(err)
	}
	var listed, unlisted []string
	isListed := make(map[string]bool, len(stored))
	for _, id := range soundLines(lines) {
		if !isListed[id] {
			isListed[id] = true
			listed = append(listed, id)
		}
	}
	for id := range stored {
		if !isListed[id] {
			unlisted = append(unlisted, id)
		}
	}
	return &catalogue{
		ids:            InsertByTime(listed, unlisted),
		stored:         stored,
		indexIsDamaged: x.isCut || len(unlisted) > 0 || int64(len(listed))*lineLength != x.size,
	}, nil
}

func (s *Store) storedIDs() (map[string]bool, error) {
	stored := map[string]bool{}
	for _, folder := range []string{entriesFolder, keepsFolder} {
		names, err := s.names(folder)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if IsID(name) {
				stored[name] = true
			}
		}
	}
	return stored, nil
}

// InsertByTime puts each unlisted id before the first listed one that is later.
func InsertByTime(listed, unlisted []string) []string {
	slices.Sort(unlisted)
	ids := make([]string, 0, len(listed)+len(unlisted))
	for _, id := range listed {
		for len(unlisted) > 0 && unlisted[0] < id {
			ids = append(ids, unlisted[0])
			unlisted = unlisted[1:]
		}
		ids = append(ids, id)
	}
	return append(ids, unlisted...)
}

// cursors returns the places in a sound index of the entries that have not been pruned for their age.
func (c *catalogue) cursors() []Cursor {
	cursors := make([]Cursor, 0, len(c.stored))
	for i, id := range c.ids {
		if c.stored[id] || !isExpired(id) {
			cursors = append(cursors, Cursor{Seq: tickOf(c.ids[0]) + int64(i+1)*lineLength, ID: id})
		}
	}
	return cursors
}

// mendIndex returns the catalogue, and rewrites the index if it differs from that. damage says that it did.
func (s *Store) mendIndex() (found *catalogue, damage, err error) {
	found, err = s.readCatalogue()
	if err != nil || !found.indexIsDamaged {
		return found, nil, err
	}
	unlock, err := s.lockIndex((*flock.Flock).TryLockContext)
	if err != nil {
		return found, s.damagedIndex(err), nil
	}
	defer unlock()
	// What looked like damage may have been an append under way, or have been mended since.
	found, err = s.readCatalogue()
	if err != nil || !found.indexIsDamaged {
		return found, nil, err
	}
	return found, s.damagedIndex(s.writeIndex(found.ids)), nil
}

func (s *Store) damagedIndex(whyNotMended error) error {
	if whyNotMended != nil {
		return fmt.Errorf("the history's index %s %w, and cannot be rebuilt: %w",
			s.Path(indexFile), ErrDamaged, whyNotMended)
	}
	return fmt.Errorf("the history's index %s %w, and has been rebuilt from the entries", s.Path(indexFile), ErrDamaged)
}

// writeIndex is for a caller that holds the index's lock alone.
func (s *Store) writeIndex(ids []string) error {
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(indexLine(id))
	}
	// The count is never too high for the index that a reader finds.
	if err := removeFile(s.Path(countFile)); err != nil {
		return err
	}
	if err := s.replace(s.Path(indexFile), lines.String()); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(s.Path(countFile), make([]byte, len(ids)), 0o600), syncFile(s.Path(indexFile)))
}
