package changes

// This file picks the changes that a keep or a revert is about. It does no I/O.

import (
	"slices"

	"emend/edits"
)

// A Pick is the chosen changes of one file.
type Pick struct {
	Change    Change
	Hunks     []Hunk
	Operation bool // that is chosen too
}

// IsEmpty reports whether nothing of the file is chosen.
func (p Pick) IsEmpty() bool { return len(p.Hunks) == 0 && !p.Operation }

// Count counts an operation without hunks, such as a plain move, as one change.
func (p Pick) Count() int { return max(1, len(p.Hunks)) }

// PickAll chooses all of a file's changes.
func (c Change) PickAll() Pick { return Pick{c, c.Hunks, !c.Operation.IsEmpty()} }

// isWhole reports whether the operation makes no sense without all the hunks, nor they without it.
func (o Operation) isWhole() bool {
	changesType := State{Mode: o.Mode}.IsLink() != State{Mode: o.OldMode}.IsLink()
	return o.Kind == Deleted || o.Reencoded || changesType
}

// pick chooses some hunks. A creation is nothing but its hunks, so it goes with the last of them.
func (c Change) pick(chosen func(Hunk) bool, operation bool) Pick {
	hunks := slices.DeleteFunc(slices.Clone(c.Hunks), func(hunk Hunk) bool { return !chosen(hunk) })
	switch {
	case c.Operation.isWhole() && (operation || len(hunks) > 0):
		return c.PickAll()
	case c.Operation.Kind == Created && len(c.Hunks) > 0:
		operation = len(hunks) == len(c.Hunks)
	}
	return Pick{c, hunks, operation}
}

// PickHunk chooses the hunk with an id.
func (c Change) PickHunk(id string) Pick {
	return c.pick(func(hunk Hunk) bool { return hunk.ID == id }, false)
}

// A Range is the lines from First to Last, counted from 1.
type Range struct{ First, Last int }

// lines returns those of a hunk. For a removal, First is the line after it and Last the one before.
func (h Hunk) lines() Range { return Range{h.Line, h.Line + edits.CountLines(h.New) - 1} }

// PickLines chooses the hunks on any of the lines. A removal has no line, so it is on the one
// after it and, if that picks nothing else, on the one before.
func (c Change) PickLines(ranges []Range) Pick {
	chosen := map[string]bool{}
	for _, r := range ranges {
		isOn := func(hunk Hunk) bool { return hunk.Line <= r.Last && r.First <= max(hunk.Line, hunk.lines().Last) }
		if !slices.ContainsFunc(c.Hunks, isOn) {
			isOn = func(hunk Hunk) bool { return hunk.New == "" && hunk.lines().Last == r.Last }
		}
		for _, hunk := range c.Hunks {
			chosen[hunk.ID] = chosen[hunk.ID] || isOn(hunk)
		}
	}
	return c.pick(func(hunk Hunk) bool { return chosen[hunk.ID] }, false)
}

// PickTurn chooses the changes in which a turn has a part.
func (c Change) PickTurn(turn string) Pick {
	hasPart := func(hunk Hunk) bool { return slices.Contains(hunk.Turns, turn) }
	return c.pick(hasPart, slices.Contains(c.Operation.Turns, turn))
}

// AsChange returns the change as if the file had only what is chosen.
func (p Pick) AsChange() Change {
	change := p.Change
	change.Hunks = p.Hunks
	if !p.Operation {
		change.Operation = Operation{}
	}
	return change
}

// WithPartners adds to the picks, of which there is one for each change, the other halves of the code that was moved.
func WithPartners(picks []Pick) []Pick {
	chosen := map[string]bool{}
	for _, pick := range picks {
		for _, hunk := range pick.Hunks {
			chosen[hunk.ID] = true
		}
	}
	spreadToPartners(picks, chosen)
	completed := make([]Pick, len(picks))
	for i, pick := range picks {
		completed[i] = pick.Change.pick(func(hunk Hunk) bool { return chosen[hunk.ID] }, pick.Operation)
	}
	return completed
}

// spreadToPartners adds to a set of hunks all that are linked with one, in either direction.
func spreadToPartners(picks []Pick, ids map[string]bool) {
	for grew := true; grew; {
		grew = false
		for _, pick := range picks {
			for _, hunk := range pick.Change.Hunks {
				for _, partner := range []*Place{hunk.MovedTo, hunk.MovedFrom} {
					if partner != nil && ids[hunk.ID] != ids[partner.ID] {
						ids[hunk.ID], ids[partner.ID], grew = true, true, true
					}
				}
			}
		}
	}
}

// Without returns the picks less the changes whose flags are unwanted, and less all that can only go with those.
func Without(picks []Pick, unwanted func(Flags) bool) (rest []Pick) {
	left := map[string]bool{}
	for _, pick := range picks {
		leavesOperation := pick.Operation && unwanted(pick.Change.Operation.Flags)
		leavesHunk := slices.ContainsFunc(pick.Hunks, func(hunk Hunk) bool { return unwanted(hunk.Flags) })
		leavesAll := pick.Change.Operation.isWhole() && (leavesOperation || leavesHunk)
		for _, hunk := range pick.Hunks {
			left[hunk.ID] = leavesAll || unwanted(hunk.Flags)
		}
	}
	spreadToPartners(picks, left)
	for _, pick := range picks {
		hunks := slices.DeleteFunc(slices.Clone(pick.Hunks), func(hunk Hunk) bool { return left[hunk.ID] })
		operation := pick.Change.Operation
		if operation.isWhole() && (len(hunks) < len(pick.Hunks) || unwanted(operation.Flags)) {
			continue
		}
		pick.Hunks, pick.Operation = hunks, pick.Operation && !unwanted(operation.Flags)
		if !pick.IsEmpty() {
			rest = append(rest, pick)
		}
	}
	return rest
}

// Flags returns all that any of the chosen changes has.
func (p Pick) Flags() (flags Flags) {
	if p.Operation {
		flags = p.Change.Operation.Flags
	}
	for _, hunk := range p.Hunks {
		flags.Edited = flags.Edited || hunk.Edited
		flags.Doubtful = flags.Doubtful || hunk.Doubtful
		flags.MovedIn = flags.MovedIn || hunk.MovedIn
		flags.Covered = flags.Covered || hunk.Covered
		flags.Committed = flags.Committed || hunk.Committed
	}
	return flags
}

// NeedsConsent reports whether taking a change back may cost the user work of their own.
func (f Flags) NeedsConsent() bool { return f.Edited || f.Doubtful || f.MovedIn }
