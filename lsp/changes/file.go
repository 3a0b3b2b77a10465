// Package changes keeps the agents' changes that nobody has kept or reverted.
//
// A file's base is its text without those changes. The user's own edits go into the base, unless
// they touch a change, which then includes them. Nothing here runs while an agent writes: the
// history has every transaction, and a Store catches up with it when it is asked.
package changes

import (
	"fmt"
	"slices"
	"time"

	"emend/edits"
)

// A File is the changes of one file, as of one text. Its methods return a new File, and do no I/O.
type File struct {
	Path  string `json:"-"`
	Text  string `json:"-"` // as TextOf gives it; "" for a deleted file
	Hunks []Hunk

	Created   bool   `json:",omitzero"`
	Deleted   bool   `json:",omitzero"`
	MovedFrom string `json:",omitzero"`
	Operation Author `json:",omitzero"` // of the creation, deletion or move

	Last       *lastState `json:",omitzero"` // of a deleted or recreated file that had hunks
	Recreation Author     `json:",omitzero"` // who put a file there again after Operation had deleted it
}

// A Hunk is one change: whole lines of the file's text, and the lines that the base has for them.
type Hunk struct {
	ID         string
	Start, End int
	Old        Text
	Revisions  []Revision // the oldest first; there is at least one
}

// An Author names the transaction that made a change.
type Author struct {
	Transaction string
	Index       int // of the file among the transaction's
	Time        time.Time
	Agent       string
	Explanation string `json:",omitzero"`
	Turn        string
}

func (a Author) hunkID(number int) string {
	return fmt.Sprintf("%s-%d-%d", a.Transaction, a.Index, number)
}

// IsEmpty reports whether the file has no change left.
func (f File) IsEmpty() bool { return len(f.Hunks) == 0 && !f.HasOperation() }

// HasOperation reports whether the file was created, deleted or moved.
func (f File) HasOperation() bool { return f.Created || f.Deleted || f.MovedFrom != "" }

// IsRecreated reports whether the file has taken the place of a deleted one, which is its base.
func (f File) IsRecreated() bool { return f.Recreation.Transaction != "" }

// New returns a hunk's present text.
func (f File) New(h Hunk) string { return f.Text[h.Start:h.End] }

// IsEdited reports whether a hunk includes edits of the user's own.
func (f File) IsEdited(h Hunk) bool {
	return h.Latest().Edited || h.Latest().Version != f.version(h)
}

func (f File) version(h Hunk) string { return versionOf(h.Old, f.New(h)) }

// CountLines returns how many lines some hunks add, and how many they remove.
func (f File) CountLines(hunks []Hunk) (added, removed int) {
	for _, h := range hunks {
		added, removed = added+edits.CountLines(f.New(h)), removed+edits.CountLines(string(h.Old))
	}
	return added, removed
}

// Base returns the text without its changes.
func (f File) Base() string { return edits.Apply(f.Text, Inverse(f.Hunks)) }

// Latest returns the revision that made the hunk what it is.
func (h Hunk) Latest() Revision { return h.Revisions[len(h.Revisions)-1] }

func (h Hunk) inverse() edits.Edit { return edits.Edit{Start: h.Start, End: h.End, New: string(h.Old)} }

// Inverse returns the edits that revert some hunks.
func Inverse(hunks []Hunk) []edits.Edit {
	inverse := make([]edits.Edit, len(hunks))
	for i, h := range hunks {
		inverse[i] = h.inverse()
	}
	return inverse
}

// Keep returns the file without some of its hunks and, with operation, without its operation.
func (f File) Keep(hunks []Hunk, operation bool) File {
	kept := map[string]bool{}
	for _, h := range hunks {
		kept[h.ID] = true
	}
	f.Hunks = slices.DeleteFunc(slices.Clone(f.Hunks), func(h Hunk) bool { return kept[h.ID] })
	// Once a line of it is kept, the base has the file.
	f.Created = f.Created && !operation && len(hunks) == 0
	if len(hunks) > 0 {
		f.Recreation = Author{}
	}
	if operation {
		f.Deleted, f.MovedFrom, f.Last = false, "", nil
	}
	return f
}
