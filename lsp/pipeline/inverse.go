package pipeline

// This file plans the inverse of a past transaction, moved over all that came later. It does no I/O.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/changes"
)

func planInverse(records []record, files []*snapshot) (plan, error) {
	p := unchanged(files)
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
		switch file.count = 1; {
		case r.Deleted && file.file.exists:
			err = inTheWay(file.file)
		case r.MovedTo > 0 && p[records[r.MovedTo-1].index].file.exists:
			arrival := records[r.MovedTo-1]
			err = planMoveBack(r, arrival, file, p[arrival.index])
		case r.Deleted:
			file.propose(r.after)
			file.like = r.before
		case !file.file.exists:
			err = conflictSince(file.file, "has been deleted since").
				Hint("If it was renamed, take the change back by editing it under its new name.")
		case r.Created && !sameText(file.file.text, r.after) && !file.file.isReformatted(r.after):
			err = conflictSince(file.file, "has been changed since it was created").
				Hint("If it is still to go, delete it with apply_patch.")
		case r.Created:
			file.present = false
		default:
			err = planEditBack(r, file)
		}
		if err != nil {
			return nil, file.blame(err)
		}
	}
	return p, nil
}

func conflictSince(file *snapshot, what string) *edits.Failure {
	return conflict(file, what+"; nothing was undone")
}

func inTheWay(file *snapshot) error {
	if file.buffer != nil && !file.hasFile() {
		return conflictSince(file, "is still open in the editor").Hint("Ask the user to close it.")
	}
	return conflictSince(file, "has been created again since").Hint("Move that file away first.")
}

// restoresMode is false if the mode has been set again since, which is later work too.
func (r record) restoresMode(now *snapshot) bool {
	return r.Mode != r.NewMode && now.hasFile() && now.disk.Mode == r.NewMode
}

// restoresEncoding reports whether a file in another encoding was moved over this one.
func (r record) restoresEncoding(now *snapshot) bool {
	return !r.Buffer && now.buffer == nil && now.text == r.after && now.disk.Encoding != r.before.Encoding
}

func planEditBack(r record, file *proposal) error {
	if r.restoresEncoding(file.file) {
		file.like = r.before
	}
	if r.restoresMode(file.file) {
		file.mode = r.Mode
	}
	return file.unwind(r.after, r.before.Text)
}

// planMoveBack returns a file from its new name to its former one.
func planMoveBack(departure, arrival record, former, moved *proposal) error {
	if !isRelated(arrival.after, moved.file.text) {
		return conflictSince(moved.file, "is no longer the file that was moved there")
	}
	former.moveFrom(moved)
	if arrival.Mode = departure.Mode; arrival.restoresMode(moved.file) {
		former.mode = departure.Mode
	}
	return former.unwind(arrival.after, departure.after)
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
func (p *proposal) unwind(after, before string) error {
	hunks, ok := unwound(p.source(), after, before)
	if !ok {
		return conflictSince(p.source(), "has been changed since, on lines that the undo would change too").
			Hint("Read the file and take the change back with multi_edit.")
	}
	p.hunks = hunks
	return nil
}

// unwound returns the hunks that take a change out of a file's present text.
func unwound(now *snapshot, after, before string) ([]edits.Edit, bool) {
	if ending := changes.ConvertedEnding(after, now.text); ending != "" {
		after, before = edits.WithLineEnding(after, ending), edits.WithLineEnding(before, ending)
	}
	inverse := diff.Lines(after, before)
	hunks, ok := diff.Merge3(after, inverse, now.text)
	if ok || now.typed {
		return hunks, ok
	}
	// A formatter may have run after the save. What it made of the change's own lines goes with them.
	edited := spansOf(inverse)
	formatting := slices.DeleteFunc(byLine(after, diff.Lines(after, now.text)), func(hunk edits.Edit) bool {
		return !meetsAny(spanOf(hunk), edited) || !diff.SameWords(after[hunk.Start:hunk.End], hunk.New)
	})
	after = edits.Apply(after, formatting)
	return diff.Merge3(after, diff.Lines(after, before), now.text)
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
func (s *snapshot) isReformatted(text string) bool { return !s.typed && diff.SameWords(text, s.text) }
