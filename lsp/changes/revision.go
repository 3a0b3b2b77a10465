package changes

// This file says which transactions have a part in a hunk, as hunks merge, split and are undone.

import (
	"slices"
	"strings"

	"emend/buffers/history"
)

// mostInherited bounds the revisions that each part of a split hunk takes from the whole.
const mostInherited = 8

// A Revision is one transaction's part in a hunk.
type Revision struct {
	Author
	Version string // of the hunk's old and new lines, as the transaction left it
	Edited  bool   `json:",omitzero"` // the user had edited the hunk before that
}

// versionOf covers the old lines too, since all removals have the same new ones.
func versionOf(old Text, text string) string {
	return history.VersionOf(string(old)) + ":" + history.VersionOf(text)
}

func oldPart(version string) string {
	old, _, _ := strings.Cut(version, ":")
	return old
}

// onceHad reports whether one of the hunk's revisions had a text.
func (h Hunk) onceHad(text string) bool {
	version := versionOf(h.Old, text)
	return slices.ContainsFunc(h.Revisions, func(r Revision) bool { return r.Version == version })
}

// withVersion returns the hunk as if its latest revision had left it at a version.
func (h Hunk) withVersion(version string) Hunk {
	h.Revisions = slices.Clone(h.Revisions)
	h.Revisions[len(h.Revisions)-1].Version = version
	return h
}

// An ancestry is what a new hunk inherits from earlier ones.
type ancestry struct {
	revisions []Revision // the oldest first
	edited    bool       // by the user
}

func (f File) ancestryOf(hunks []Hunk) (a ancestry) {
	for _, h := range hunks {
		a.revisions, a.edited = append(a.revisions, h.Revisions...), a.edited || f.IsEdited(h)
	}
	slices.SortStableFunc(a.revisions, func(a, b Revision) int { return a.Time.Compare(b.Time) })
	return a
}

// revise returns the revisions of a descendant that has a version now, which by or else the user gave it.
func (a ancestry) revise(version string, by *Author) []Revision {
	for i, revision := range slices.Backward(a.revisions) {
		if revision.Version == version { // the later ones have been undone
			return a.revisions[:i+1]
		}
	}
	if by == nil {
		return a.revisions
	}
	return append(slices.Clip(a.revisions), Revision{Author: *by, Version: version, Edited: a.edited})
}

// split returns a function that gives each part of a split hunk its share: the revisions that had
// the part's old lines, and the latest of the whole. An undone rewrite may split into thousands.
func (a ancestry) split() func(version string) ancestry {
	cut := max(0, len(a.revisions)-mostInherited)
	byOld := map[string][]Revision{}
	for _, revision := range a.revisions {
		old := oldPart(revision.Version)
		byOld[old] = append(byOld[old], revision)
	}
	return func(version string) ancestry {
		own := byOld[oldPart(version)]
		if slices.ContainsFunc(own, func(r Revision) bool { return r.Version == version }) {
			return ancestry{own, a.edited}
		}
		return ancestry{a.revisions[cut:], a.edited}
	}
}
