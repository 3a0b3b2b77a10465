package diff

import (
	"slices"
	"strings"

	"emend/edits"
)

// A zone is the stretch of a text within which some hunks may really have happened. A diff cannot
// tell which of three equal lines was removed, or which of two similar functions is the new one.
type zone struct {
	start, end int
	hunks      []edits.Edit
}

// precedes reports whether z lies wholly before other. Two insertions at one place have no order.
func (z zone) precedes(other zone) bool { return z.end <= other.start && z.start < other.end }

// zones returns the zones of hunks, in order. A hunk that adds or removes lines reaches over all
// the neighbouring lines that it also holds, and takes in any hunk that it meets on the way.
func zones(text string, hunks []edits.Edit) []zone {
	starts, ends := make([]int, len(hunks)), make([]int, len(hunks))
	held := lineSet{}
	for i, hunk := range hunks {
		limit := len(text)
		if i+1 < len(hunks) {
			limit = hunks[i+1].Start
		}
		held.take(text, hunk)
		end := hunk.End
		for end < limit && len(held) > 0 && held.has(text[end:edits.LineEnd(text, end)]) {
			end = edits.LineEnd(text, end)
		}
		if ends[i] = end; len(held) > 0 && (end < limit || i+1 == len(hunks)) {
			held = lineSet{}
		}
	}
	for i, hunk := range slices.Backward(hunks) {
		limit := 0
		if i > 0 {
			limit = hunks[i-1].End
		}
		held.take(text, hunk)
		start := hunk.Start
		for start > limit && len(held) > 0 && held.has(text[edits.LineStart(text, start-1):start]) {
			start = edits.LineStart(text, start-1)
		}
		if starts[i] = start; len(held) > 0 && start > limit {
			held = lineSet{}
		}
	}

	var all []zone
	for first := 0; first < len(hunks); {
		next := first + 1
		for next < len(hunks) && (starts[next] < ends[next-1] || hunks[next].Start == ends[next-1] || starts[next] == hunks[next-1].End) {
			next++
		}
		all = append(all, zone{starts[first], ends[next-1], hunks[first:next]})
		first = next
	}
	return all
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

// take adds the lines of hunk if it shifts the lines after it, or if one that does has reached it.
func (s lineSet) take(text string, hunk edits.Edit) {
	if len(s) > 0 || linesGained(text, hunk) != 0 {
		s.add(text[hunk.Start:hunk.End])
		s.add(hunk.New)
	}
}
