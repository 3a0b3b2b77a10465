package diff

import (
	"slices"
	"strings"

	"emend/edits"
)

// Merge3 takes hunks that were planned on base and returns hunks that make the same change to
// current. What current already has of that change is left out. It reports false if the hunks
// overlap what happened in between, if either side adds to a block that the other removed, or if a
// repetitive text leaves that in doubt.
func Merge3(base string, hunks []edits.Edit, current string) ([]edits.Edit, bool) {
	if len(hunks) == 0 || base == current {
		return hunks, true
	}
	planned := edits.Apply(base, hunks)
	if planned == current {
		return nil, true
	}
	theirs := Lines(base, current)
	ours, ok := withoutShared(base, hunks, theirs)
	if !ok || repeatsNeighbour(base, ours, theirs) || orphansInsertion(base, ours, theirs) {
		return nil, false
	}
	moved, ok := edits.Rebase(ours, theirs)
	if !ok || joinsLines(current, moved) || !allStillDiffer(current, moved, planned) {
		return nil, false
	}
	return moved, true
}

// withoutShared returns ours less the changes that theirs made too, wherever in a run of similar
// lines each side put them. It reports false if the sides may have changed one place differently.
func withoutShared(base string, ours, theirs []edits.Edit) ([]edits.Edit, bool) {
	var kept []edits.Edit
	others := extents(base, theirs)
	for _, our := range extents(base, ours) {
		for len(others) > 0 && others[0].precedes(our) {
			others = others[1:]
		}
		if len(others) == 0 || our.precedes(others[0]) {
			kept = append(kept, our.hunks...)
			continue
		}
		their := others[0]
		start, end := min(our.start, their.start), max(our.end, their.end)
		if edits.ApplyWithin(base, start, end, our.hunks) != edits.ApplyWithin(base, start, end, their.hunks) {
			return nil, false
		}
		others = others[1:]
		if len(others) > 0 && !our.precedes(others[0]) {
			return nil, false
		}
	}
	return kept, true
}

// repeatsNeighbour reports whether two hunks that touch add the same line. One side may then have
// made the other's insertion as part of a larger change, and merging would write the line twice.
func repeatsNeighbour(base string, ours, theirs []edits.Edit) bool {
	for _, our := range ours {
		for len(theirs) > 0 && theirs[0].End < our.Start {
			theirs = theirs[1:]
		}
		for _, their := range theirs {
			if their.Start > our.End {
				break
			}
			if linesGained(base, our) > 0 || linesGained(base, their) > 0 {
				added := lineSet{}
				added.add(our.New)
				for line := range strings.Lines(their.New) {
					if added.has(line) {
						return true
					}
				}
			}
		}
	}
	return false
}

// joinsLines reports whether one side dropped the final newline where the other added lines.
func joinsLines(current string, moved []edits.Edit) bool {
	return slices.ContainsFunc(moved, func(hunk edits.Edit) bool {
		return !edits.StartsLine(current, hunk.Start) || hunk.End < len(current) &&
			!edits.StartsLine(hunk.New, len(hunk.New))
	})
}

// allStillDiffer reports whether current differs from the planned text at each moved hunk. Where
// it does not, both sides made one change that their diffs tell in different ways.
func allStillDiffer(current string, moved []edits.Edit, planned string) bool {
	differences := extents(current, Lines(current, planned))
	for _, our := range extents(current, moved) {
		for len(differences) > 0 && differences[0].end < our.start {
			differences = differences[1:]
		}
		if len(differences) == 0 || differences[0].start > our.end {
			return false
		}
	}
	return true
}
