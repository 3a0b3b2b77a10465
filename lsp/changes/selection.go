package changes

// This file picks the changes that a keep or a revert is about.

import (
	"maps"
	"slices"
	"strings"
	"time"

	"emend/edits"
)

// A Pick is the chosen changes of one file.
type Pick struct {
	File      File
	Hunks     []Hunk
	Operation bool // its creation, deletion or move is chosen too
}

// IsEmpty reports whether nothing of the file is chosen.
func (p Pick) IsEmpty() bool { return len(p.Hunks) == 0 && !p.Operation }

// PickAll chooses all of a file's changes.
func (f File) PickAll() Pick { return Pick{f, f.Hunks, f.HasOperation()} }

// pick chooses some hunks. A creation or deletion is nothing but its hunks, so it goes with the last of them.
func (f File) pick(chosen func(index int, h Hunk) bool) Pick {
	p := Pick{File: f}
	for i, h := range f.Hunks {
		if chosen(i, h) {
			p.Hunks = append(p.Hunks, h)
		}
	}
	p.Operation = (f.Created || f.Deleted) && len(p.Hunks) > 0 && len(p.Hunks) == len(f.Hunks)
	return p
}

// PickHunk chooses the hunk with an id.
func (f File) PickHunk(id string) Pick { return f.pick(func(_ int, h Hunk) bool { return h.ID == id }) }

// A Range is the lines from First to Last, counted from 1.
type Range struct{ First, Last int }

// PickLines chooses the hunks on any of the lines. A removal has no line, so it is on the one
// after it and, if that picks nothing else, on the one before.
func (f File) PickLines(ranges []Range) Pick {
	lines := f.Lines()
	chosen := make([]bool, len(lines))
	for _, r := range ranges {
		isOn := func(hunk Range) bool { return hunk.First <= r.Last && r.First <= max(hunk.First, hunk.Last) }
		if !slices.ContainsFunc(lines, isOn) {
			isOn = func(hunk Range) bool { return hunk.Last < hunk.First && hunk.Last == r.Last }
		}
		for i, hunk := range lines {
			chosen[i] = chosen[i] || isOn(hunk)
		}
	}
	return f.pick(func(i int, _ Hunk) bool { return chosen[i] })
}

// Lines returns those of each hunk. For a removal, First is the line after it and Last the one before.
func (f File) Lines() []Range {
	ranges := make([]Range, len(f.Hunks))
	line, counted := 1, 0
	for i, h := range f.Hunks {
		line, counted = line+strings.Count(f.Text[counted:h.Start], "\n"), h.Start
		ranges[i] = Range{line, line + edits.CountLines(f.New(h)) - 1}
	}
	return ranges
}

// PickTurn chooses the changes in which a turn has a part.
func (f File) PickTurn(turn string) Pick {
	p := f.pick(func(_ int, h Hunk) bool {
		return slices.ContainsFunc(h.Revisions, func(r Revision) bool { return r.Turn == turn })
	})
	p.Operation = f.HasOperation() && f.Operation.Turn == turn
	return p
}

// Authors returns those of a turn that have a part in the chosen hunks, the latest first.
func (p Pick) Authors(turn string) []Author {
	byID := map[string]Author{p.File.Recreation.Transaction: p.File.Recreation}
	for _, h := range p.Hunks {
		for _, revision := range h.Revisions {
			byID[revision.Transaction] = revision.Author
		}
	}
	maps.DeleteFunc(byID, func(_ string, by Author) bool { return by.Turn != turn })
	return slices.SortedFunc(maps.Values(byID), func(a, b Author) int { return b.Time.Compare(a.Time) })
}

// IsOnlyOf reports whether no other turn has a part in the hunk.
func (h Hunk) IsOnlyOf(turn string) bool {
	return !slices.ContainsFunc(h.Revisions, func(r Revision) bool { return r.Turn != turn })
}

// LastTurn returns the turn of the latest of the files' changes, or "".
func LastTurn(files []File) (turn string) {
	var latest time.Time
	note := func(by Author) {
		if by.Time.After(latest) {
			turn, latest = by.Turn, by.Time
		}
	}
	for _, f := range files {
		if f.HasOperation() {
			note(f.Operation)
		}
		for _, h := range f.Hunks {
			note(h.Latest().Author)
		}
	}
	return turn
}
