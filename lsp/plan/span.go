package plan

// This file works with ranges of a text.

import (
	"slices"

	"emend/edits"
)

// A Span is the bytes [Start, End) of a text. Lists of spans are in order and do not overlap.
type Span struct{ Start, End int }

// meets reports whether two spans share a byte or, if one is empty, whether it lies at the other.
func (s Span) meets(other Span) bool {
	if s.Start == s.End || other.Start == other.End {
		return s.Start <= other.End && other.Start <= s.End
	}
	return s.Start < other.End && other.Start < s.End
}

// MeetsAny reports whether a span meets one of a list.
func MeetsAny(s Span, spans []Span) bool {
	first, _ := slices.BinarySearchFunc(spans, s.Start, func(other Span, start int) int { return other.End - start })
	for _, other := range spans[first:] {
		if other.Start > s.End {
			break
		}
		if s.meets(other) {
			return true
		}
	}
	return false
}

// SpanOf returns the bytes that a hunk replaces.
func SpanOf(hunk edits.Edit) Span { return Span{hunk.Start, hunk.End} }

// SpansOf returns the bytes that each hunk replaces.
func SpansOf(hunks []edits.Edit) []Span {
	spans := make([]Span, len(hunks))
	for i, hunk := range hunks {
		spans[i] = SpanOf(hunk)
	}
	return spans
}

// NewSpans returns where the hunks' new text lies once they are applied to text.
func NewSpans(text string, hunks []edits.Edit) []Span { return SpansOf(edits.Invert(text, hunks)) }

// remaining returns what the hunks leave of the spans, at its place in the edited text.
func remaining(spans []Span, hunks []edits.Edit) []Span {
	var left []Span
	shift := 0
	for _, s := range spans {
		for len(hunks) > 0 && hunks[0].Start < s.End {
			hunk := hunks[0]
			if hunk.Start > s.Start {
				left = append(left, Span{s.Start + shift, hunk.Start + shift})
			}
			if s.Start = max(s.Start, hunk.End); hunk.End > s.End {
				break // it may cover the next span too
			}
			shift, hunks = shift+hunk.Growth(), hunks[1:]
		}
		if s.Start < s.End {
			left = append(left, Span{s.Start + shift, s.End + shift})
		}
	}
	return left
}
