package weave

// This file notes what has been decided about an agent's lines.

import (
	"slices"

	"emend/edits"
)

// A Range is the lines from First up to End, counted from 0.
type Range struct{ First, End int }

// Lines names some of the events of one revision. The ranges are in order.
type Lines struct {
	Revision int
	Added    []Range // in the text after it
	Removed  []Range // in the text before it
}

// Marked returns the weave with the marks of some of the agents' events changed. The lines name each revision once.
func (w Weave) Marked(lines []Lines, change func(*Mark)) Weave {
	byRevision := map[int]Lines{}
	for _, named := range lines {
		byRevision[named.Revision] = named
	}
	runs := make([]Run, 0, len(w.Runs))
	for _, run := range w.Runs {
		for run.Lines > 0 {
			count, named := w.namedEvents(run, byRevision)
			head := run
			if count < run.Lines {
				head, run = run.cut(lineOffset(run.Text, count))
			} else {
				run = Run{}
			}
			head.Events = slices.Clone(head.Events)
			for _, index := range named {
				change(&head.Events[index].Mark)
			}
			runs = append(runs, head)
		}
	}
	w.Runs = runs
	return w
}

// namedEvents returns the events that are named for a run's first line, and for how many lines that holds.
func (w Weave) namedEvents(run Run, byRevision map[int]Lines) (count int, named []int) {
	count = run.Lines
	for index, event := range run.Events {
		piece := w.Pieces[event.Piece]
		ranges := byRevision[piece.Revision].Removed
		if adds(index) {
			ranges = byRevision[piece.Revision].Added
		}
		var isNamed bool
		count, isNamed = leadingLines(ranges, event.Line, count)
		if isNamed && piece.Kind == ByAgent {
			named = append(named, index)
		}
	}
	return count, named
}

// leadingLines returns how many of count lines, from first on, are all inside the ranges or all outside.
func leadingLines(ranges []Range, first, count int) (_ int, inside bool) {
	next, _ := slices.BinarySearchFunc(ranges, first+1, func(r Range, end int) int { return r.End - end })
	switch {
	case next == len(ranges):
		return count, false
	case ranges[next].First > first:
		return min(count, ranges[next].First-first), false
	}
	return min(count, ranges[next].End-first), true
}

func lineOffset(text string, line int) (offset int) {
	for range line {
		offset = edits.LineEnd(text, offset)
	}
	return offset
}

// LastUndecided returns the latest revision of which an agent's event has not been kept, or -1.
func (w Weave) LastUndecided() int {
	last := -1
	for _, run := range w.Runs {
		for _, event := range run.Events {
			if piece := w.Pieces[event.Piece]; piece.Kind == ByAgent && !event.Kept {
				last = max(last, piece.Revision)
			}
		}
	}
	return last
}
