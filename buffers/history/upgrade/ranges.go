package upgrade

// This file follows ranges of lines from one text to another. An empty range is a place between two lines.

import (
	"math"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// A lineHunk is a hunk as the lines that it replaces, and those that it leaves in the new text.
type lineHunk struct{ from, to history.Range }

func lineHunks(text string, hunks []edits.Edit) []lineHunk {
	lines := make([]lineHunk, len(hunks))
	done, line, shift := 0, 0, 0
	for i, h := range hunks {
		line += strings.Count(text[done:h.Start], "\n")
		done = h.Start
		removed, added := edits.CountLines(text[h.Start:h.End]), edits.CountLines(h.New)
		lines[i] = lineHunk{history.Range{line, line + removed}, history.Range{line + shift, line + shift + added}}
		shift += added - removed
	}
	return lines
}

func length(r history.Range) int { return r[1] - r[0] }

// meets reports whether two ranges share a line, or one is a place in the other or at its edge.
func meets(a, b history.Range) bool {
	if length(a) == 0 || length(b) == 0 {
		return a[0] <= b[1] && b[0] <= a[1]
	}
	return a[0] < b[1] && b[0] < a[1]
}

// carry returns where ranges of one text are in another. One that meets a difference takes in all of it.
func carry(ranges []history.Range, from, to string) (carried []history.Range) {
	from, to = edits.WithLineEnding(from, "\n"), edits.WithLineEnding(to, "\n")
	differences := lineHunks(from, diff.Lines(from, to))
	for _, r := range ranges {
		moved := r
		for _, d := range differences {
			shift := d.to[1] - d.from[1]
			switch {
			case meets(d.from, r):
				if d.from[0] <= r[0] {
					moved[0] = min(moved[0], d.to[0])
				}
				moved[1] = max(r[1], d.from[1]) + shift
			case d.from[1] <= r[0]:
				moved = history.Range{r[0] + shift, r[1] + shift}
			}
		}
		carried = append(carried, moved)
	}
	return carried
}

// keptRanges returns the lines of a step that are not undecided, in its text afterwards and in its text before.
func keptRanges(
	before, after string, undecidedAdded, undecidedRemoved []history.Range,
) (added, removed []history.Range) {
	var addedLines, removedLines []changedLine
	for _, h := range lineHunks(before, diff.Lines(before, after)) {
		addedLines = appendLines(addedLines, h.to, undecidedAdded)
		removedLines = appendLines(removedLines, h.from, undecidedRemoved)
	}
	return rangesOfKept(addedLines), rangesOfKept(removedLines)
}

type changedLine struct {
	number int
	isKept bool
}

// appendLines appends one side of a step's hunk. Among repeated lines two diffs may put one hunk in different places,
// so all of it is undecided if the ranges that meet it have as many lines.
func appendLines(lines []changedLine, side history.Range, undecided []history.Range) []changedLine {
	isUndecided, count := make([]bool, length(side)), 0
	for _, r := range undecided {
		if !meets(r, side) {
			continue
		}
		count += length(r)
		for line := max(r[0], side[0]); line < min(r[1], side[1]); line++ {
			isUndecided[line-side[0]] = true
		}
	}
	for i := range isUndecided {
		lines = append(lines, changedLine{side[0] + i, !isUndecided[i] && count < length(side)})
	}
	return lines
}

// rangesOfKept gives each unchanged line to the nearest changed one. That leaves room for a reader whose diff puts a
// hunk a little higher or lower.
func rangesOfKept(lines []changedLine) (kept []history.Range) {
	start := 0
	for i, line := range lines {
		end := math.MaxInt32
		if i+1 < len(lines) {
			if lines[i+1].isKept == line.isKept {
				continue
			}
			end = (line.number + lines[i+1].number + 1) / 2
		}
		if line.isKept {
			kept = append(kept, history.Range{start, end})
		}
		start = end
	}
	return kept
}
