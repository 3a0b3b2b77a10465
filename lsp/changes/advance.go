package changes

// This file carries a file's hunks from one text to the next. The diff between the two texts gives
// edits. Hunks and edits that overlap form clusters, and each cluster is diffed anew against the base.

import (
	"fmt"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// Follow returns the file after the user has changed it to text. With saved, edits of a hunk's
// layout alone are taken for a formatter's, and not for the user's own.
func (f File) Follow(text string, saved bool) File {
	if text == f.Text {
		return f
	}
	if ending := ConvertedEnding(f.Text, text); ending != "" {
		f = f.withLineEnding(ending)
	}
	next := f.advance(text, nil)
	if !saved {
		return next
	}
	earlier := make(map[string]Hunk, len(f.Hunks))
	for _, h := range f.Hunks {
		earlier[h.ID] = h
	}
	for i, h := range next.Hunks {
		was, found := earlier[h.ID]
		isReformatted := found && next.IsEdited(h) && !f.IsEdited(was) &&
			diff.SameWords(f.New(was), next.New(h)) && diff.SameWords(string(was.Old), string(h.Old))
		if isReformatted {
			next.Hunks[i] = h.withVersion(next.version(h))
		}
	}
	return next
}

// withLineEnding returns the file after a conversion of its line endings, which is no edit of any hunk.
func (f File) withLineEnding(ending string) File {
	next := f
	next.Text, next.Hunks = edits.WithLineEnding(f.Text, ending), nil
	done, end := 0, 0 // of the hunk before, in each text
	for _, h := range f.Hunks {
		converted, text := h, edits.WithLineEnding(f.New(h), ending)
		converted.Start = end + len(edits.WithLineEnding(f.Text[done:h.Start], ending))
		converted.End, converted.Old = converted.Start+len(text), Text(edits.WithLineEnding(string(h.Old), ending))
		if done, end = h.End, converted.End; !f.IsEdited(h) {
			converted = converted.withVersion(next.version(converted))
		}
		if string(converted.Old) != text {
			next.Hunks = append(next.Hunks, converted)
		}
	}
	return next
}

// Write returns the file after an agent has changed it to text.
func (f File) Write(text string, by Author) File { return f.advance(text, &by) }

// accept returns the file after the user has accepted text in a review. That ends each hunk of which
// it leaves no line. A removal stays, since the review did not show it.
func (f File) accept(text string) File {
	var replaced []Hunk
	changes := diff.Lines(f.Text, text)
	for _, h := range f.Hunks {
		for len(changes) > 0 && changes[0].End < h.End {
			changes = changes[1:]
		}
		if len(changes) > 0 && changes[0].Start <= h.Start && h.Start < h.End {
			replaced = append(replaced, h)
		}
	}
	return f.Keep(replaced, false).Follow(text, true)
}

// A cluster is a stretch of the earlier text in which hunks and edits overlap one another.
type cluster struct {
	start, end int
	hunks      []Hunk
	edits      []edits.Edit
}

// advance takes the edits that lead to text as those of an agent or, if by is nil, of the user.
// The user's edits make no hunk of their own: they only move, change or end those that are there.
func (f File) advance(text string, by *Author) File {
	if text == f.Text {
		return f
	}
	next := f
	next.Text, next.Hunks = text, nil
	shift := 0
	changes := f.joinUndos(f.snapToHunks(diff.Lines(f.Text, text)))
	for _, c := range clusters(f.Hunks, changes, by != nil) {
		for _, h := range f.resolve(c, by) {
			h.Start, h.End = h.Start+shift, h.End+shift
			if h.ID == "" {
				h.ID = by.hunkID(len(next.Hunks))
			}
			next.Hunks = append(next.Hunks, h)
		}
		shift = edits.Size(shift, c.edits)
	}
	// A file that was created is a change for as long as a line that came with it is.
	next.Created = next.Created && (len(next.Hunks) > 0 || text == "")
	return next
}

// snapToHunks replaces each edit that has the effect of reverting a hunk beside it with that
// revert. Among repeated lines, a diff may put the user's undo elsewhere than the change was.
func (f File) snapToHunks(changes []edits.Edit) []edits.Edit {
	next := 0 // the first hunk that does not start before the edit
	for i, change := range changes {
		for next < len(f.Hunks) && f.Hunks[next].Start < change.Start {
			next++
		}
		for _, h := range f.Hunks[max(0, next-1):min(next+1, len(f.Hunks))] {
			start, end := min(h.Start, change.Start), max(h.End, change.End)
			isAlone := (i == 0 || changes[i-1].End < start) && (i == len(changes)-1 || end < changes[i+1].Start)
			effect := func(edit edits.Edit) string { return edits.ApplyWithin(f.Text, start, end, []edits.Edit{edit}) }
			if isAlone && h.inverse().Growth() == change.Growth() && effect(h.inverse()) == effect(change) {
				changes[i] = h.inverse()
				break
			}
		}
	}
	return changes
}

// joinUndos replaces the edits that bring a hunk back to an earlier revision with one edit of all of
// it. Lines that come back at its edge would otherwise be taken for new ones beside it.
func (f File) joinUndos(changes []edits.Edit) (joined []edits.Edit) {
	for _, h := range f.Hunks {
		for len(changes) > 0 && changes[0].Start < h.Start {
			joined, changes = append(joined, changes[0]), changes[1:]
		}
		within := 0
		for within < len(changes) && changes[within].End <= h.End {
			within++
		}
		isAlone := len(joined) == 0 || joined[len(joined)-1].End <= h.Start
		if within == 0 || !isAlone || within < len(changes) && changes[within].Start < h.End {
			continue
		}
		if text := edits.ApplyWithin(f.Text, h.Start, h.End, changes[:within]); h.onceHad(text) {
			joined, changes = append(joined, edits.Edit{Start: h.Start, End: h.End, New: text}), changes[within:]
		}
	}
	return append(joined, changes...)
}

// clusters groups hunks and edits of one text, in order. Those that only touch stay apart, so that
// an edit on the next line is a change of its own.
func clusters(hunks []Hunk, changes []edits.Edit, byAgent bool) []cluster {
	var all []cluster
	for len(hunks) > 0 || len(changes) > 0 {
		switch {
		case len(hunks) > 0 && len(changes) > 0 && overlap(hunks[0], changes[0], byAgent):
			c := firstCluster(hunks, changes, byAgent)
			all, hunks, changes = append(all, c), hunks[len(c.hunks):], changes[len(c.edits):]
		case len(changes) == 0 || len(hunks) > 0 && hunks[0].End <= changes[0].Start:
			all, hunks = append(all, cluster{hunks[0].Start, hunks[0].End, hunks[:1], nil}), hunks[1:]
		default:
			all, changes = append(all, cluster{changes[0].Start, changes[0].End, nil, changes[:1]}), changes[1:]
		}
	}
	return all
}

// firstCluster takes the first hunk and the first edit, which overlap, and all that overlaps them in turn.
func firstCluster(hunks []Hunk, changes []edits.Edit, byAgent bool) cluster {
	start, end := min(hunks[0].Start, changes[0].Start), max(hunks[0].End, changes[0].End)
	h, e := 1, 1 // how many hunks and edits are taken
	for {
		switch {
		case h < len(hunks) && (hunks[h].Start < end || overlap(hunks[h], changes[e-1], byAgent)):
			end, h = max(end, hunks[h].End), h+1
		case e < len(changes) && overlap(hunks[h-1], changes[e], byAgent):
			end, e = max(end, changes[e].End), e+1
		default:
			return cluster{start, end, hunks[:h], changes[:e]}
		}
	}
}

// overlap reports whether an edit changes a hunk's lines. A removal has none, so it is met by an
// edit at its place that brings any of its lines back, or that an agent inserts.
func overlap(h Hunk, change edits.Edit, byAgent bool) bool {
	if h.Start == h.End && (change.Start == h.Start || change.End == h.Start) {
		fillsPlace := byAgent && change.Start == change.End
		return fillsPlace || change.New != "" && h.isBroughtBackBy(change.New)
	}
	return h.Start < change.End && change.Start < h.End
}

// isBroughtBackBy reports whether a text has what a removal took, or a line of it that is not blank.
func (h Hunk) isBroughtBackBy(text string) bool {
	if h.onceHad(text) || strings.Contains("\n"+text, "\n"+string(h.Old)) {
		return true
	}
	removed := map[string]bool{}
	for line := range strings.Lines(string(h.Old)) {
		removed[line] = strings.TrimSpace(line) != ""
	}
	return slices.ContainsFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return removed[line] })
}

// resolve returns the hunks that a cluster leaves, as if no text before it had changed. One that is
// new has no ID yet.
func (f File) resolve(c cluster, by *Author) []Hunk {
	if len(c.edits) == 0 || len(c.hunks) == 0 && by == nil {
		return c.hunks
	}
	old := edits.ApplyWithin(f.Text, c.start, c.end, Inverse(c.hunks))
	text := edits.ApplyWithin(f.Text, c.start, c.end, c.edits)
	parts := diff.Lines(old, text)
	var share func(version string) ancestry
	if len(parts) > len(c.hunks) {
		share = f.ancestryOf(c.hunks).split()
	}
	var hunks []Hunk
	taken := map[string]bool{}
	for i, back := range edits.Invert(old, parts) {
		earlier := c.hunksAt(parts[i])
		if len(earlier) == 0 && by == nil {
			continue // the user's edit, beside a change, goes into the base
		}
		h := Hunk{Start: c.start + back.Start, End: c.start + back.End, Old: Text(back.New)}
		version := versionOf(h.Old, parts[i].New)
		var inherited ancestry
		if len(earlier) > 0 && share != nil {
			inherited = share(version)
		} else {
			inherited = f.ancestryOf(earlier)
		}
		if h.Revisions = inherited.revise(version, by); len(earlier) > 0 {
			h.ID = earlier[0].ID
		}
		if h.ID != "" && taken[h.ID] {
			h.ID += "." + history.VersionOf(fmt.Sprint(i, parts[i]))[:10] // the edit has split a hunk
		}
		hunks, taken[h.ID] = append(hunks, h), true
	}
	return hunks
}

// hunksAt returns the cluster's earlier hunks that lie where one of its new ones does, and whose id and
// authors that one inherits. part is the new hunk as an edit of the cluster's stretch of the base.
func (c cluster) hunksAt(part edits.Edit) []Hunk {
	var found []Hunk
	shift := -c.start
	for _, h := range c.hunks {
		start := h.Start + shift
		end := start + len(h.Old)
		sharesLines := start < part.End && part.Start < end
		touches := start <= part.End && part.Start <= end
		addsLines := part.Start == part.End || h.Old == "" && part.New != ""
		if sharesLines || touches && addsLines {
			found = append(found, h)
		}
		shift += h.inverse().Growth()
	}
	return found
}
