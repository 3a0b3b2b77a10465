package plan

// This file works out what a caller has seen of a file. The pipeline stores the result.

import (
	"cmp"
	"slices"

	"emend/edits"
	"emend/edits/diff"
)

// A View is a file as one caller knows it. Where the caller was never shown the lines, Text holds
// what the file had there at the time.
type View struct {
	Text string `json:"-"` // the history keeps it, under Version

	Version string // of Text
	Unseen  []Span `json:",omitempty"` // the parts of Text that it was never shown
	// Shown is the version of the file after a merge, which kept_changes showed as a diff from Text.
	// The caller may build on either of the two.
	Shown string `json:",omitzero"`
	// Refused is the version of whole content that got an OverwriteError. Sent again, it is written.
	Refused string `json:",omitzero"`
}

// Versions returns those of the texts that the history must keep for the view.
func (v View) Versions() []string {
	if v.Shown == "" {
		return []string{v.Version}
	}
	return []string{v.Version, v.Shown}
}

// BlindView is the view of a caller that has seen nothing of a text.
func BlindView(text string) View { return View{Text: text, Unseen: []Span{{0, len(text)}}} }

// Edited returns the view after hunks that the caller knows of, whose result is text.
func (v View) Edited(hunks []edits.Edit, text string) View {
	return View{Text: text, Unseen: remaining(v.Unseen, hunks)}
}

// Show returns the view after the caller is shown some spans of the file's present text. Others'
// changes that meet those spans enter the view, and those elsewhere stay out of it.
func (v View) Show(present string, shown []Span) View {
	differences := diff.Lines(v.Text, present)
	var entering []edits.Edit // of v.text
	var hiding []edits.Edit   // of present: each takes a change out again
	for i, inverse := range edits.Invert(v.Text, differences) {
		if MeetsAny(SpanOf(inverse), shown) {
			entering = append(entering, differences[i])
		} else {
			hiding = append(hiding, inverse)
		}
	}
	text := edits.Apply(present, hiding)
	// A change enters whole, but may have been shown in part. So it is unseen until the shown spans are cut out.
	unseen := slices.Concat(remaining(v.Unseen, entering), NewSpans(v.Text, entering))
	slices.SortFunc(unseen, func(a, b Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var cuts []edits.Edit // each replaces a shown span with itself, so that nothing shifts
	for _, s := range remaining(shown, hiding) {
		cuts = append(cuts, edits.Edit{Start: s.Start, End: s.End, New: text[s.Start:s.End]})
	}
	return View{Text: text, Unseen: remaining(unseen, cuts)}
}

// removesUnseen reports whether hunks of the view's text remove any that the caller was never shown.
func (v View) removesUnseen(hunks []edits.Edit) bool {
	return slices.ContainsFunc(hunks, func(hunk edits.Edit) bool {
		return hunk.Start < hunk.End && MeetsAny(SpanOf(hunk), v.Unseen)
	})
}
