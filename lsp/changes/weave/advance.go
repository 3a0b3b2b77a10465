package weave

// This file adds a revision: it decides which lines of the new text the weave has already, and places the others.

import (
	"maps"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
)

// A Writer says how a revision came about.
type Writer uint8

// The writers.
const (
	Agent         Writer = iota
	AgentDeleting        // the file
	User
	Git
	Restorer // emend, as it takes changes back for the user
)

func (by Writer) isAgent() bool { return by == Agent || by == AgentDeleting }

// A Revision is a new text, and how it came about.
type Revision struct {
	Number int // greater than any before
	Text   string
	By     Writer
	// Toggles, if set, are what Unwinding.Toggles gave for the text. They count only if they still lead to it.
	Toggles []Range
	// SameLayout, if set, tells the hunks that a formatter made from those that the user typed.
	SameLayout func(before, after string) bool
}

// A cell is a run on its way through a revision.
type cell struct {
	Run
	was, is bool // live before the revision, and after it
	offered bool // it is dead, and the new text seems to have it again
	hunk    int  // that removes or adds it, from 1
}

// Advance returns the weave with a new text.
func (w Weave) Advance(r Revision) Weave {
	present, wanted := w.join(w.liveness()), asLines(r.Text)
	if present == wanted {
		return w
	}
	hash := hashOf(wanted)
	cells, isKnown := w.toggle(r.Toggles, wanted)
	if !isKnown {
		cells, isKnown = w.recall(wanted, hash)
	}
	if !isKnown {
		// A conversion of all line endings is no edit of any line.
		if ending := convertedEnding(asText(present), r.Text); ending != "" && !r.By.isAgent() {
			w = w.withLineEnding(ending)
			present = w.join(w.liveness())
		}
		cells = w.align(present, wanted, r)
	}
	next := w.record(cells, r)
	next.Seen = append(slices.Clip(w.Seen), Seen{hash, r.Number})
	return next
}

// toggle makes the runs in some ranges of the weave's lines live if they are dead, and dead if they are live.
func (w Weave) toggle(ranges []Range, wanted string) ([]cell, bool) {
	if len(ranges) == 0 {
		return nil, false
	}
	live, line := w.liveness(), 0
	for i, run := range w.Runs {
		_, isToggled := leadingLines(ranges, line, run.Lines)
		live[i] = live[i] != isToggled
		line += run.Lines
	}
	return w.cellsFor(live, wanted)
}

// recall gives a text that was seen before the same lines as then.
func (w Weave) recall(wanted string, hash uint64) ([]cell, bool) {
	for _, seen := range slices.Backward(w.Seen) {
		if seen.Hash != hash {
			continue
		}
		live := make([]bool, len(w.Runs))
		for i, run := range w.Runs {
			live[i] = w.wasLive(run, seen.Revision)
		}
		return w.cellsFor(live, wanted) // its line endings may have been converted since
	}
	return nil, false
}

// cellsFor returns the cells that make some runs the live ones, if those are the wanted text.
func (w Weave) cellsFor(live []bool, wanted string) ([]cell, bool) {
	if w.join(live) != wanted {
		return nil, false
	}
	cells := make([]cell, len(w.Runs))
	for i, run := range w.Runs {
		cells[i] = cell{Run: run, was: run.isLive(), is: live[i]}
	}
	return cells, true
}

// convertedEnding returns the ending of every line of after, if every line of before had the other one.
func convertedEnding(before, after string) string {
	from, to := edits.LineEnding(before), edits.LineEnding(after)
	if from == to || from == "" || edits.WithLineEnding(before, from) != before {
		return ""
	}
	if edits.WithLineEnding(after, to) != after {
		return ""
	}
	return to
}

// align diffs the new text against the live lines together with the dead ones that seem to be back.
func (w Weave) align(present, wanted string, r Revision) []cell {
	hunks := diff.Lines(present, wanted)
	included := w.liveness()
	if offers := w.offers(hunks, r.By != User); len(offers) > 0 {
		generous := slices.Clone(included)
		for _, i := range offers {
			generous[i] = true
		}
		text := w.join(generous)
		if fewer := diff.Lines(text, wanted); addsLess(fewer, hunks) {
			included, present, hunks = generous, text, fewer
		}
	}
	hunks = diff.Slide(present, hunks, w.boundaries(included))
	if r.SameLayout != nil {
		hunks = diff.SplitByWords(present, hunks)
	}
	return keepWithReplaced(w.place(included, hunks))
}

// keepWithReplaced moves new lines out from between a run that comes back and the ones that it had replaced. So those
// return in its very place, as inside the markers of a conflict.
func keepWithReplaced(cells []cell) []cell {
	for i := range cells {
		if len(cells[i].Events) > 0 {
			continue
		}
		next := slices.IndexFunc(cells[i+1:], func(c cell) bool { return c.is })
		if next < 0 || !cells[i+1+next].offered {
			continue
		}
		birth := cells[i+1+next].Events[0].Piece
		isByBirth := func(event Event) bool { return event.Piece == birth }
		for j := i; j > 0 && !cells[j-1].is && slices.ContainsFunc(cells[j-1].Events, isByBirth); j-- {
			cells[j-1], cells[j] = cells[j], cells[j-1]
		}
	}
	return cells
}

// addsLess reports whether some hunks add fewer lines than others, and none that those do not. A diff may otherwise
// have given up a live line to match a dead one.
func addsLess(hunks, others []edits.Edit) bool {
	left := countLines(others)
	for line, count := range countLines(hunks) {
		if count > left[line] {
			return false
		}
		left[line] -= count
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(left)), func(count int) bool { return count > 0 })
}

// boundaries returns the offsets at which the included runs meet, in their text.
func (w Weave) boundaries(included []bool) []int {
	offsets := []int{0}
	for i, run := range w.Runs {
		if included[i] {
			offsets = append(offsets, offsets[len(offsets)-1]+len(run.Text))
		}
	}
	return offsets
}

// replaced tells the runs that were left out and that the next included one has taken the place of, in any number of
// steps.
func (w Weave) replaced(included []bool) []bool {
	replaced := make([]bool, len(w.Runs))
	for i := len(w.Runs) - 2; i >= 0; i-- {
		if !included[i] && (included[i+1] || replaced[i+1]) {
			isRemover := func(event Event) bool { return event.Piece == w.Runs[i].lastPiece() }
			replaced[i] = slices.ContainsFunc(w.Runs[i+1].Events, isRemover)
		}
	}
	return replaced
}

// place cuts the included runs where the hunks of their text start and end, and adds a run for each hunk's new lines.
func (w Weave) place(included []bool, hunks []edits.Edit) []cell {
	cells := make([]cell, 0, len(w.Runs)+3*len(hunks))
	offset, next := 0, 0 // in the text of the included runs, and among the hunks
	finishHunks := func() {
		for ; next < len(hunks) && hunks[next].End == offset; next++ {
			if text := hunks[next].New; text != "" {
				run := Run{Text: strings.Clone(text), Lines: strings.Count(text, "\n")}
				cells = append(cells, cell{Run: run, is: true, hunk: next + 1})
			}
		}
	}
	isReplaced := w.replaced(included)
	for i, run := range w.Runs {
		if isReplaced[i] {
			finishHunks() // an insertion must not part a line from the ones that it replaced
		}
		if !included[i] {
			cells = append(cells, cell{Run: run})
			continue
		}
		for run.Text != "" {
			finishHunks()
			c := cell{was: run.isLive(), is: true, offered: !run.isLive()}
			length := len(run.Text)
			switch {
			case next == len(hunks):
			case hunks[next].Start > offset:
				length = min(length, hunks[next].Start-offset)
			default:
				length = min(length, hunks[next].End-offset)
				c.is, c.hunk = false, next+1
			}
			if length < len(run.Text) {
				c.Run, run = run.cut(length)
			} else {
				c.Run, run = run, Run{}
			}
			cells = append(cells, c)
			offset += length
			if c.hunk > 0 {
				finishHunks() // a replacement comes right after the lines that it replaces
			}
		}
	}
	finishHunks()
	return cells
}
