package changes

// This file links the two halves of code that was moved, since reverting only the new one would lose it.

import (
	"slices"
	"strings"
)

const (
	// A passage counts as moved only from this size on. Shorter ones are alike by chance.
	leastMovedLines = 2
	leastMovedBytes = 24
	// mostCandidates bounds the work where a batch has made the same edit in thousands of places.
	mostCandidates = 8
)

// A half is the old or the new lines of a hunk, without indentation or blank lines.
type half struct {
	hunk    *Hunk
	place   *Place
	text    string
	longest string // of its lines
}

func newHalf(change Change, hunk *Hunk, lines string) (h half, isLarge bool) {
	var kept []string
	for line := range strings.Lines(lines) {
		if line = strings.TrimSpace(line); line != "" {
			kept = append(kept, line)
		}
		if len(line) > len(h.longest) {
			h.longest = line
		}
	}
	h.hunk, h.place = hunk, &Place{change.Path, hunk.Line, hunk.ID}
	h.text = "\n" + strings.Join(kept, "\n") + "\n"
	return h, len(kept) >= leastMovedLines && len(h.text) >= leastMovedBytes
}

// linkMoves links each hunk that only removes lines with one of the same turn that has them all, or with those that
// have nothing but some of them.
func linkMoves(changes []Change) {
	var removals, additions []half
	for i, change := range changes {
		changes[i].Hunks = slices.Clone(change.Hunks)
		for j := range change.Hunks {
			hunk := &changes[i].Hunks[j]
			if strings.TrimSpace(hunk.New) != "" {
				continue
			}
			if removal, isLarge := newHalf(change, hunk, hunk.Old); isLarge {
				removals = append(removals, removal)
			}
		}
	}
	if len(removals) == 0 {
		return
	}
	for _, change := range changes {
		for j, hunk := range change.Hunks {
			if addition, isLarge := newHalf(change, &change.Hunks[j], hunk.New); isLarge {
				additions = append(additions, addition)
			}
		}
	}
	for part, whole := range contained(removals, additions) {
		link(part, whole)
	}
	for part, whole := range contained(additions, removals) {
		link(whole, part)
	}
}

func link(removal, addition half) {
	if removal.hunk.MovedTo == nil {
		removal.hunk.MovedTo = addition.place
	}
	if addition.hunk.MovedFrom == nil {
		addition.hunk.MovedFrom = removal.place
	}
}

// contained yields each of the parts with the first of the wholes that holds it and shares a turn with it.
func contained(parts, wholes []half) func(yield func(part, whole half) bool) {
	candidates := map[string][]half{}
	for _, part := range parts {
		candidates[part.longest] = nil
	}
	for _, whole := range wholes {
		for line := range strings.SplitSeq(whole.text, "\n") {
			if found, isWanted := candidates[line]; isWanted && len(found) < mostCandidates {
				candidates[line] = append(found, whole)
			}
		}
	}
	return func(yield func(part, whole half) bool) {
		for _, part := range parts {
			i := slices.IndexFunc(candidates[part.longest], func(whole half) bool {
				isShared := func(turn string) bool { return slices.Contains(whole.hunk.Turns, turn) }
				return slices.ContainsFunc(part.hunk.Turns, isShared) && strings.Contains(whole.text, part.text)
			})
			if i >= 0 && !yield(part, candidates[part.longest][i]) {
				return
			}
		}
	}
}
