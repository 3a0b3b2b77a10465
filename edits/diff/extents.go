package diff

import (
	"slices"
	"strings"

	"emend/edits"
)

// An extent is the stretch of a text within which some hunks may really have happened. A diff cannot
// tell which of three equal lines was removed, or which of two similar functions is the new one.
type extent struct {
	start, end int
	hunks      []edits.Edit
}

// precedes reports whether e lies wholly before other. Two insertions at one place have no order.
func (e extent) precedes(other extent) bool { return e.end <= other.start && e.start < other.end }

// extents returns the extents of hunks, in order. A hunk that changes the number of lines could as
// well lie over any neighbouring lines that repeat its own, so its extent covers those. Hunks that
// meet in this way share one extent.
func extents(text string, hunks []edits.Edit) []extent {
	starts, ends := extentStarts(text, hunks), extentEnds(text, hunks)
	var all []extent
	for first := 0; first < len(hunks); {
		next := first + 1
		for ; next < len(hunks); next++ {
			overlaps := starts[next] < ends[next-1]
			if !overlaps && hunks[next].Start != ends[next-1] && starts[next] != hunks[next-1].End {
				break
			}
		}
		all = append(all, extent{starts[first], ends[next-1], hunks[first:next]})
		first = next
	}
	return all
}

// extentEnds returns how far down each hunk could lie, at most up to the next hunk.
func extentEnds(text string, hunks []edits.Edit) []int {
	ends := make([]int, len(hunks))
	sliding := lineSet{}
	for i, hunk := range hunks {
		limit := len(text)
		if i+1 < len(hunks) {
			limit = hunks[i+1].Start
		}
		sliding.addIfSliding(text, hunk)
		end := hunk.End
		for end < limit && len(sliding) > 0 && sliding.has(text[end:edits.LineEnd(text, end)]) {
			end = edits.LineEnd(text, end)
		}
		if ends[i] = end; len(sliding) > 0 && end < limit {
			sliding = lineSet{}
		}
	}
	return ends
}

// extentStarts returns how far up each hunk could lie, at most up to the hunk before.
func extentStarts(text string, hunks []edits.Edit) []int {
	starts := make([]int, len(hunks))
	sliding := lineSet{}
	for i, hunk := range slices.Backward(hunks) {
		limit := 0
		if i > 0 {
			limit = hunks[i-1].End
		}
		sliding.addIfSliding(text, hunk)
		start := hunk.Start
		for start > limit && len(sliding) > 0 && sliding.has(text[edits.LineStart(text, start-1):start]) {
			start = edits.LineStart(text, start-1)
		}
		if starts[i] = start; len(sliding) > 0 && start > limit {
			sliding = lineSet{}
		}
	}
	return starts
}

func linesGained(text string, hunk edits.Edit) int {
	return edits.CountLines(hunk.New) - edits.CountLines(text[hunk.Start:hunk.End])
}

// A lineSet holds lines without their final LF, which the last line of a text may lack.
type lineSet map[string]struct{}

func (s lineSet) add(text string) {
	for line := range strings.Lines(text) {
		s[strings.TrimSuffix(line, "\n")] = struct{}{}
	}
}

func (s lineSet) has(line string) bool {
	_, found := s[strings.TrimSuffix(line, "\n")]
	return found
}

// addIfSliding adds the old and new lines of a hunk whose place is uncertain. That is a hunk that
// changes the number of lines, or any hunk that such a one has reached, which left s not empty.
func (s lineSet) addIfSliding(text string, hunk edits.Edit) {
	if len(s) > 0 || linesGained(text, hunk) != 0 {
		s.add(text[hunk.Start:hunk.End])
		s.add(hunk.New)
	}
}
