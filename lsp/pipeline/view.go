package pipeline

// This file works out what a caller has seen of a file. It does no I/O; seen.go stores the result.

import (
	"cmp"
	"slices"

	"emend/edits"
	"emend/edits/diff"
)

// A view is a file as one caller knows it. Where the caller was never shown the lines, text holds
// what the file had there at the time.
type view struct {
	text string

	Version string // of text
	Unseen  []span `json:",omitempty"` // the parts of text that it was never shown
	// Shown is the version of the file after a merge, which kept_changes showed as a diff from text.
	// The caller may build on either of the two.
	Shown string `json:",omitzero"`
	// Refused is the version of whole content that got an overwriteError. Sent again, it is written.
	Refused string `json:",omitzero"`
}

// versions returns those of the texts that the history must keep for the view.
func (v view) versions() []string {
	if v.Shown == "" {
		return []string{v.Version}
	}
	return []string{v.Version, v.Shown}
}

// A span is the bytes [Start, End) of a text. Lists of spans are in order and do not overlap.
type span struct{ Start, End int }

// blindView is the view of a caller that has seen nothing of a text.
func blindView(text string) view { return view{text: text, Unseen: []span{{0, len(text)}}} }

// meets reports whether two spans share a byte or, if one is empty, whether it lies at the other.
func (s span) meets(other span) bool {
	if s.Start == s.End || other.Start == other.End {
		return s.Start <= other.End && other.Start <= s.End
	}
	return s.Start < other.End && other.Start < s.End
}

func meetsAny(s span, spans []span) bool {
	first, _ := slices.BinarySearchFunc(spans, s.Start, func(other span, start int) int { return other.End - start })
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

func spanOf(hunk edits.Edit) span { return span{hunk.Start, hunk.End} }

func spansOf(hunks []edits.Edit) []span {
	spans := make([]span, len(hunks))
	for i, hunk := range hunks {
		spans[i] = spanOf(hunk)
	}
	return spans
}

// newSpans returns where the hunks' new text lies once they are applied to text.
func newSpans(text string, hunks []edits.Edit) []span { return spansOf(edits.Invert(text, hunks)) }

// remaining returns what the hunks leave of the spans, at its place in the edited text.
func remaining(spans []span, hunks []edits.Edit) []span {
	var left []span
	shift := 0
	for _, s := range spans {
		for len(hunks) > 0 && hunks[0].Start < s.End {
			hunk := hunks[0]
			if hunk.Start > s.Start {
				left = append(left, span{s.Start + shift, hunk.Start + shift})
			}
			if s.Start = max(s.Start, hunk.End); hunk.End > s.End {
				break // it may cover the next span too
			}
			shift, hunks = shift+hunk.Growth(), hunks[1:]
		}
		if s.Start < s.End {
			left = append(left, span{s.Start + shift, s.End + shift})
		}
	}
	return left
}

// edited returns the view after hunks that the caller knows of, whose result is text.
func (v view) edited(hunks []edits.Edit, text string) view {
	return view{text: text, Unseen: remaining(v.Unseen, hunks)}
}

// show returns the view after the caller is shown some spans of the file's present text. Others'
// changes that meet those spans enter the view, and those elsewhere stay out of it.
func (v view) show(present string, shown []span) view {
	differences := diff.Lines(v.text, present)
	var entering []edits.Edit // of v.text
	var hiding []edits.Edit   // of present: each takes a change out again
	for i, inverse := range edits.Invert(v.text, differences) {
		if meetsAny(spanOf(inverse), shown) {
			entering = append(entering, differences[i])
		} else {
			hiding = append(hiding, inverse)
		}
	}
	text := edits.Apply(present, hiding)
	// A change enters whole, but may have been shown in part. So it is unseen until the shown spans are cut out.
	unseen := slices.Concat(remaining(v.Unseen, entering), newSpans(v.text, entering))
	slices.SortFunc(unseen, func(a, b span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var cuts []edits.Edit // each replaces a shown span with itself, so that nothing shifts
	for _, s := range remaining(shown, hiding) {
		cuts = append(cuts, edits.Edit{Start: s.Start, End: s.End, New: text[s.Start:s.End]})
	}
	return view{text: text, Unseen: remaining(unseen, cuts)}
}

// removesUnseen reports whether hunks of the view's text remove any that the caller was never shown.
func (v view) removesUnseen(hunks []edits.Edit) bool {
	return slices.ContainsFunc(hunks, func(hunk edits.Edit) bool {
		return hunk.Start < hunk.End && meetsAny(spanOf(hunk), v.Unseen)
	})
}
