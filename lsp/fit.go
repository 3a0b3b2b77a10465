package lsp

// This file shapes a plan into edits that one editor applies exactly.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/pipeline"
)

func (e *editor) Fit(buffer *pipeline.Buffer, hunks []edits.Edit) []edits.Edit {
	text := buffer.Text
	if len(hunks) == 0 {
		return nil
	}
	if e.plainNeovim {
		text, hunks = sparingFinalNewline(text, hunks)
	}
	fitted := diff.Words(text, hunks)
	keepsCR := true
	if e.plainNeovim || e.NormalizesLineEndings && slices.ContainsFunc(fitted, addsLineEnding) {
		ending := editorEnding(buffer.Text)
		fitted, keepsCR = withEnding(text, fitted, ending), ending == "\r\n"
	}
	if len(fitted) > 1 {
		fitted = joinNearest(text, fitted, e.maxEdits(buffer), keepsCR)
	}
	return fitted
}

// sparingFinalNewline returns the text up to its final newline, and hunks of that. To Neovim the
// final newline is an option and not text: an edit that touches it adds or loses a line.
func sparingFinalNewline(text string, hunks []edits.Edit) (string, []edits.Edit) {
	ending := editorEnding(text)
	body := strings.TrimSuffix(text, ending)
	if hunks[len(hunks)-1].End <= edits.LineStart(body, len(body)) {
		return body, hunks
	}
	after := edits.Apply(text, hunks)
	if !strings.HasSuffix(after, ending) {
		ending = "\n"
	}
	return body, diff.Lines(body, strings.TrimSuffix(after, ending))
}

// editorEnding returns the one line ending that an editor keeps for a text.
func editorEnding(text string) string {
	if pairs := strings.Count(text, "\r\n"); pairs > 0 && pairs == strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

func addsLineEnding(edit edits.Edit) bool { return strings.ContainsAny(edit.New, "\r\n") }

// withEnding does to new text what the editor is going to do, so that its didChange is recognised.
func withEnding(text string, changes []edits.Edit, ending string) []edits.Edit {
	normalize := strings.NewReplacer("\r\n", ending, "\r", ending, "\n", ending)
	var kept []edits.Edit
	for _, change := range changes {
		if change.New = normalize.Replace(change.New); change.New != text[change.Start:change.End] {
			kept = append(kept, change)
		}
	}
	return kept
}

// joinNearest joins the edits with the least text between them until at most limit are left. Text
// with a CR in it is resent only to an editor that keeps it.
func joinNearest(text string, changes []edits.Edit, limit int, keepsCR bool) []edits.Edit {
	if len(changes) <= limit {
		return changes
	}
	gap := func(i int) string { return text[changes[i-1].End:changes[i].Start] }
	var nearest []int
	for i := 1; i < len(changes); i++ {
		if keepsCR || !strings.Contains(gap(i), "\r") {
			nearest = append(nearest, i)
		}
	}
	slices.SortFunc(nearest, func(a, b int) int { return cmp.Or(len(gap(a))-len(gap(b)), a-b) })
	joins := make([]bool, len(changes)+1)
	for _, i := range nearest[:min(len(nearest), len(changes)-limit)] {
		joins[i] = true
	}
	var joined []edits.Edit
	for i := 0; i < len(changes); i++ {
		start := changes[i].Start
		var replacement strings.Builder
		for replacement.WriteString(changes[i].New); joins[i+1]; i++ {
			replacement.WriteString(gap(i + 1))
			replacement.WriteString(changes[i+1].New)
		}
		joined = append(joined, edits.Edit{Start: start, End: changes[i].End, New: replacement.String()})
	}
	return joined
}
