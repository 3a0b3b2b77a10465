package upgrade

// In format 2 a keep left no trace: what was not listed as a change any more was kept. This file says so in entries.

import (
	"context"
	"math"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// everything covers a whole part.
var everything = []history.Range{{0, math.MaxInt32}}

// keeps returns, for each project, one keep of all that its agents did and that is no longer undecided.
func (c *converter) keeps(ctx context.Context, steps []*step) ([]history.Entry, error) {
	folded, remainders := c.findUndecided(steps)
	var keeps []history.Entry
	for _, s := range folded {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.Author != history.ByAgent || s.Kept {
			continue
		}
		var lines []history.Lines
		for i, file := range s.Files {
			if file.MovedTo == 0 {
				lines = append(lines, c.keptOf(s, i, remainders[origin{s.ID, i}])...)
			}
		}
		if len(lines) == 0 {
			continue
		}
		i := slices.IndexFunc(keeps, func(keep history.Entry) bool { return keep.Project == s.Project })
		if i < 0 {
			i = len(keeps)
			keeps = append(keeps, history.Entry{
				Command: "keep", Author: history.ByUser, Caller: "upgrade", Agent: "upgrade", Project: s.Project,
				Explanation: "What was decided before the history was converted",
			})
		}
		keep := &keeps[i]
		keep.Keeps = append(keep.Keeps, lines...)
		// It expires just after the newest step that it names.
		keep.ID = max(keep.ID, history.KeepIDAfter(s.ID))
		keep.Time = history.TimeOf(keep.ID)
	}
	return keeps, nil
}

// keptOf returns what is kept of one file of a step. left is nil if that is everything.
func (c *converter) keptOf(s *step, index int, left *remainder) (kept []history.Lines) {
	file := s.Files[index]
	keep := func(part history.Part, added, removed []history.Range) {
		if len(added)+len(removed) > 0 {
			kept = append(kept, history.Lines{Step: s.ID, Path: file.Path, Part: part, Added: added, Removed: removed})
		}
	}
	added, removed := c.keptText(s, index, left)
	keep(history.TextPart, added, removed)

	oneLine := []history.Range{{0, 1}}
	hasOperation := file.Created || file.Deleted
	if left != nil && (left.operation || !hasOperation) {
		return kept
	}
	if hasOperation {
		keep(history.NamePart, oneLine, oneLine)
	}
	if hasOperation || file.Mode != file.NewMode {
		keep(history.ModePart, oneLine, oneLine)
	}
	keep(history.EncodingPart, oneLine, oneLine)
	return kept
}

func (c *converter) keptText(s *step, index int, left *remainder) (added, removed []history.Range) {
	switch {
	case left != nil && left.isWhole:
		return nil, nil
	case left == nil || len(left.hunks) == 0:
		return everything, everything
	}
	before, after, err := c.texts(s, index, left.hunks[0].text)
	if err != nil {
		return everything, everything
	}
	var undecidedAdded, undecidedRemoved []history.Range
	for _, set := range left.hunks {
		undecidedAdded = append(undecidedAdded, carry(set.added, set.text, after)...)
		undecidedRemoved = append(undecidedRemoved, carry(set.removed, set.base, before)...)
	}
	return keptRanges(before, after, undecidedAdded, undecidedRemoved)
}

// texts returns a file before and after a step as format 2's changes had it. A move has the same under either name.
func (c *converter) texts(s *step, index int, now string) (before, after string, err error) {
	departure, arrival := index, index
	if former := formerName(s.Files, index); former >= 0 {
		departure = former
	}
	if s.Files[index].MovedTo > 0 {
		arrival = s.Files[index].MovedTo - 1
	}
	older, newer, err := c.contents(s, arrival, now)
	if err == nil && departure != arrival {
		older, _, err = c.contents(s, departure, now)
	}
	if err != nil {
		return "", "", err
	}
	return textOf(older), textOf(newer), nil
}

// textOf takes a binary file as one line.
func textOf(file *disk.File) string {
	if strings.IndexByte(file.Text, 0) >= 0 {
		return "(binary file " + history.VersionOf(file.Text) + ")\n"
	}
	return file.Text
}
