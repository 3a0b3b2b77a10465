// Package edits is the vocabulary that the rest of emend shares: an Edit in byte offsets, and
// the coded Failure that explains why one was refused.
package edits

import (
	"iter"
	"strings"
)

// An Edit replaces the bytes [Start, End) of a text with New.
//
// A list of edits always refers to one text, is ordered by Start, and has no overlaps.
type Edit struct {
	Start, End int
	New        string
}

// Growth is the number of bytes by which the edit lengthens the text.
func (e Edit) Growth() int { return len(e.New) - (e.End - e.Start) }

// Size returns the length that a text of the given length has after the changes.
func Size(length int, changes []Edit) int {
	for _, change := range changes {
		length += change.Growth()
	}
	return length
}

// Apply returns text with the changes made.
func Apply(text string, changes []Edit) string {
	if len(changes) == 0 {
		return text
	}
	return ApplyWithin(text, 0, len(text), changes)
}

// ApplyWithin returns text[start:end] with the changes made, all of which lie within it.
func ApplyWithin(text string, start, end int, changes []Edit) string {
	var result strings.Builder
	result.Grow(Size(end-start, changes))
	WriteWithin(&result, text, start, end, changes)
	return result.String()
}

// WriteWithin writes what ApplyWithin returns, so that many results can share one allocation.
func WriteWithin(out *strings.Builder, text string, start, end int, changes []Edit) {
	for _, change := range changes {
		out.WriteString(text[start:change.Start])
		out.WriteString(change.New)
		start = change.End
	}
	out.WriteString(text[start:end])
}

// Pieces yields the text that Apply returns, in parts, so that a large one need not be built.
func Pieces(text string, changes []Edit) iter.Seq[string] {
	return func(yield func(string) bool) {
		done := 0
		for _, change := range changes {
			if !yield(text[done:change.Start]) || !yield(change.New) {
				return
			}
			done = change.End
		}
		yield(text[done:])
	}
}

// Invert returns the edits that turn Apply(text, changes) back into text.
func Invert(text string, changes []Edit) []Edit {
	inverse := make([]Edit, len(changes))
	shift := 0
	for i, change := range changes {
		start := change.Start + shift
		inverse[i] = Edit{start, start + len(change.New), text[change.Start:change.End]}
		shift += change.Growth()
	}
	return inverse
}

// Rebase moves ours onto the text that theirs produced; both refer to the same text. An edit
// that both sides made is dropped. It reports false if the two sides replace a common byte, or
// insert different text at one place, where no order is the right one.
func Rebase(ours, theirs []Edit) ([]Edit, bool) {
	moved := make([]Edit, 0, len(ours))
	shift := 0
	for _, our := range ours {
		for len(theirs) > 0 && precedes(theirs[0], our) {
			shift += theirs[0].Growth()
			theirs = theirs[1:]
		}
		switch {
		case len(theirs) == 0 || precedes(our, theirs[0]):
			moved = append(moved, Edit{our.Start + shift, our.End + shift, our.New})
		case our != theirs[0]:
			return nil, false
		}
	}
	return moved, true
}

// precedes reports whether a lies wholly before b.
func precedes(a, b Edit) bool { return a.End <= b.Start && a.Start < b.End }
