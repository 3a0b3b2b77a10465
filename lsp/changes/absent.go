package changes

// This file lets a change that has left its file come back, as after a redo or `git stash pop`. It
// also covers the moment in which an agent's own tool has moved a file, and the history does not know yet.

import (
	"slices"
	"time"
)

// absentFor is how long a change that has left its file is still looked for.
const absentFor = 24 * time.Hour

// An absence names the stored changes that a file was seen without. Each counts again only where it
// is back exactly. Anything else on its lines is the user's own.
type absence struct {
	Hunks     []string  `json:",omitempty"` // ids, in order
	Operation bool      `json:",omitzero"`
	Since     time.Time `json:",omitzero"`
}

// follow is File.followTo for a stored file with this absence.
func (a absence) follow(stored File, now Current) File {
	f := stored.followTo(now)
	others := slices.DeleteFunc(slices.Clone(f.Hunks), func(h Hunk) bool { return !a.has(h) || !f.IsEdited(h) })
	isOtherFile := a.Operation && f.Text != stored.Text && len(others) == len(f.Hunks)
	return f.Keep(others, isOtherFile)
}

func (a absence) has(h Hunk) bool {
	_, found := slices.BinarySearch(a.Hunks, h.ID)
	return found
}

// absenceOf returns what a stored file has, and lacks now.
func absenceOf(stored, now File) absence {
	present := map[string]bool{}
	for _, h := range now.Hunks {
		present[h.ID] = true
	}
	a := absence{Operation: stored.HasOperation() && !now.HasOperation(), Since: time.Now()}
	for _, h := range stored.Hunks {
		if !present[h.ID] {
			a.Hunks = append(a.Hunks, h.ID)
		}
	}
	slices.Sort(a.Hunks)
	return a
}

func (a absence) isEmpty() bool { return len(a.Hunks) == 0 && !a.Operation }

func (a absence) sameAs(other absence) bool {
	return a.Operation == other.Operation && slices.Equal(a.Hunks, other.Hunks)
}
