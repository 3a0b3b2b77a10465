package changes

// This file takes changes back, for undo, revert and rewind alike, and names them for a keep. It does no I/O.

import (
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes/weave"
)

// A Reversal says what one file is to become.
type Reversal struct {
	Now, Then State
	// Original has what Then cannot say: a binary file's bytes, or the owner of a file that comes back. It may be nil.
	Original *disk.File
	// Count is how many changes it takes back.
	Count int
	Flags Flags
	// Toggles go into the step that carries it out.
	Toggles []history.Range
}

// Stored returns what the history keeps of it.
func (r Reversal) Stored() history.Reversal {
	stored := history.Reversal{Toggles: r.Toggles}
	if r.Now.Exists {
		stored.From = r.Now.Path
	}
	if r.Then.Exists {
		stored.To = r.Then.Path
	}
	return stored
}

// chosen returns the hunks of each part that a pick stands for.
func (d *difference) chosen(pick Pick) (hunks [partCount][]weave.Hunk) {
	if pick.Operation {
		hunks = d.all()
	}
	ids := map[string]bool{}
	for _, hunk := range pick.Hunks {
		ids[hunk.ID] = true
	}
	hunks[history.TextPart] = slices.DeleteFunc(slices.Clone(d.hunks(history.TextPart)), func(hunk weave.Hunk) bool {
		return !ids[hunkID(d.Revisions[hunk.Revisions[0]], hunk.Origin)]
	})
	return hunks
}

// takeBack returns the file without the chosen changes.
func (d *difference) takeBack(pick Pick) Reversal {
	hunks := d.chosen(pick)
	toggles := d.parts[history.TextPart].Toggles(hunks[history.TextPart])
	return Reversal{
		Now: d.now, Then: d.without(hunks), Count: pick.Count(), Flags: pick.Flags(), Toggles: storedRanges(toggles),
	}
}

// lines names the chosen changes by their steps, which is how the history holds a keep.
func (d *difference) lines(pick Pick) (lines []history.Lines) {
	hunks := d.chosen(pick)
	isAll := len(pick.Hunks) == len(pick.Change.Hunks) && (pick.Operation || pick.Change.Operation.IsEmpty())
	if isAll {
		hunks = d.all()
	} else if pick.Change.Operation.Kind == Created { // once a line of it is kept, the file stays
		hunks[history.NamePart] = d.hunks(history.NamePart)
	}
	for part := range history.Part(partCount) {
		if len(hunks[part]) == 0 && !isAll {
			continue
		}
		for _, named := range d.parts[part].Lines(hunks[part]) {
			r := d.Revisions[named.Revision]
			lines = append(lines, history.Lines{
				Step: r.Step, Path: r.Path, Part: part,
				Added: storedRanges(named.Added), Removed: storedRanges(named.Removed),
			})
		}
	}
	return lines
}

// Untouched returns the reversal of an edit of a file's text, if the file is now just as that left it.
func Untouched(now State, before, after *disk.File) (_ Reversal, ok bool) {
	older, newer := StateOf(before), StateOf(after)
	if !now.Equal(newer) || !older.SameKind(newer) || older.Mode != newer.Mode || older.Text == newer.Text {
		return Reversal{}, false
	}
	then := now
	then.Text = older.Text
	return Reversal{Now: now, Then: then}, true
}
