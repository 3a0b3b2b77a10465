package pipeline

// This file plans the inverse of a past transaction, moved over all that came later. It does no I/O.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/changes"
	"emend/lsp/plan"
)

func planInverse(records []record, files []*plan.File) (plan.Plan, error) {
	p := plan.Unchanged(files)
	arrivals := map[int]bool{} // the records of moved files' new names, which go back with their former ones
	for _, r := range records {
		arrivals[r.MovedTo-1] = true
	}
	for i, r := range records {
		file := p[r.index]
		if r.gone || arrivals[i] {
			continue
		}
		var err error
		switch file.Count = 1; {
		case r.Deleted && file.File.Exists:
			err = inTheWay(file.File)
		case r.MovedTo > 0 && p[records[r.MovedTo-1].index].File.Exists:
			arrival := records[r.MovedTo-1]
			err = planMoveBack(r, arrival, file, p[arrival.index])
		case r.Deleted:
			file.Propose(r.after)
			file.Like = r.before
		case !file.File.Exists:
			err = conflictSince(file.File, "has been deleted since").
				Hint("If it was renamed, take the change back by editing it under its new name.")
		case r.Created && !sameText(file.File.Text, r.after) && !isReformatted(file.File, r.after):
			err = conflictSince(file.File, "has been changed since it was created").
				Hint("If it is still to go, delete it with apply_patch.")
		case r.Created:
			file.Present = false
		default:
			err = planEditBack(r, file)
		}
		if err != nil {
			return nil, file.Blame(err)
		}
	}
	return p, nil
}

func conflictSince(file *plan.File, what string) *edits.Failure {
	return plan.Conflict(file, what+"; nothing was undone")
}

func inTheWay(file *plan.File) error {
	if file.Buffer != nil && !file.HasFile() {
		return conflictSince(file, "is still open in the editor").Hint("Ask the user to close it.")
	}
	return conflictSince(file, "has been created again since").Hint("Move that file away first.")
}

// restoresMode is false if the mode has been set again since, which is later work too.
func (r record) restoresMode(now *plan.File) bool {
	return r.Mode != r.NewMode && now.HasFile() && now.Disk.Mode == r.NewMode
}

// restoresEncoding reports whether a file in another encoding was moved over this one.
func (r record) restoresEncoding(now *plan.File) bool {
	return !r.Buffer && now.Buffer == nil && now.Text == r.after && now.Disk.Encoding != r.before.Encoding
}

func planEditBack(r record, file *plan.Proposal) error {
	if r.restoresEncoding(file.File) {
		file.Like = r.before
	}
	if r.restoresMode(file.File) {
		file.Mode = r.Mode
	}
	return unwind(file, r.after, r.before.Text)
}

// planMoveBack returns a file from its new name to its former one.
func planMoveBack(departure, arrival record, former, moved *plan.Proposal) error {
	if !isRelated(arrival.after, moved.File.Text) {
		return conflictSince(moved.File, "is no longer the file that was moved there")
	}
	former.MoveFrom(moved)
	if arrival.Mode = departure.Mode; arrival.restoresMode(moved.File) {
		former.Mode = departure.Mode
	}
	return unwind(former, arrival.after, departure.after)
}

// isRelated reports whether now still holds half of a text, as git asks of a rename.
func isRelated(text, now string) bool {
	removed := 0
	for _, hunk := range diff.Words(text, diff.Rewrite(text, now)) {
		removed += hunk.End - hunk.Start
	}
	return 2*removed <= len(text)
}

// unwind plans the way from after back to before, on the text as it is now.
func unwind(p *plan.Proposal, after, before string) error {
	hunks, ok := unwound(p.Source(), after, before)
	if !ok {
		return conflictSince(p.Source(), "has been changed since, on lines that the undo would change too").
			Hint("Read the file and take the change back with multi_edit.")
	}
	p.Hunks = hunks
	return nil
}

// unwound returns the hunks that take a change out of a file's present text.
func unwound(now *plan.File, after, before string) ([]edits.Edit, bool) {
	if ending := changes.ConvertedEnding(after, now.Text); ending != "" {
		after, before = edits.WithLineEnding(after, ending), edits.WithLineEnding(before, ending)
	}
	inverse := diff.Lines(after, before)
	hunks, ok := diff.Merge3(after, inverse, now.Text)
	if ok || now.Typed {
		return hunks, ok
	}
	// A formatter may have run after the save. What it made of the change's own lines goes with them.
	edited := plan.SpansOf(inverse)
	formatting := slices.DeleteFunc(byLine(after, diff.Lines(after, now.Text)), func(hunk edits.Edit) bool {
		return !plan.MeetsAny(plan.SpanOf(hunk), edited) || !diff.SameWords(after[hunk.Start:hunk.End], hunk.New)
	})
	after = edits.Apply(after, formatting)
	return diff.Merge3(after, diff.Lines(after, before), now.Text)
}

// byLine splits each hunk that keeps its lines' words where they are into one hunk for each line.
func byLine(text string, hunks []edits.Edit) (split []edits.Edit) {
	for _, hunk := range hunks {
		old, lines := slices.Collect(strings.Lines(text[hunk.Start:hunk.End])), slices.Collect(strings.Lines(hunk.New))
		if !slices.EqualFunc(old, lines, diff.SameWords) {
			split = append(split, hunk)
			continue
		}
		start := hunk.Start
		for i, line := range lines {
			split = append(split, edits.Edit{Start: start, End: start + len(old[i]), New: line})
			start += len(old[i])
		}
	}
	return split
}

// isReformatted reports whether the file is a text as a formatter may have left it.
func isReformatted(s *plan.File, text string) bool { return !s.Typed && diff.SameWords(text, s.Text) }
