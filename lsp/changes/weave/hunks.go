package weave

// This file turns the pieces that were undone into hunks.

import (
	"cmp"
	"slices"
)

// An Unwinding is the difference that some pieces make to the present text.
type Unwinding struct {
	Hunks []Hunk
	// Covered says that an agent's later piece, which stays, has rewritten some of their lines.
	Covered bool

	weave   Weave
	base    []bool // which runs are live without the pieces
	touches []touch
}

// A Hunk is one place where the present text differs.
type Hunk struct {
	Line     int // from 1, in the present text; of a removal, the line after it
	Old, New string
	// Revisions have a part in it, the oldest first. There is at least one.
	Revisions []int
	// Origin is a line of the oldest one, and tells the hunk from that revision's others for as long as it lasts. It
	// counts from 1, and is negative for a line that was removed.
	Origin    int
	Edited    bool // lines of the user's go with it
	Covered   bool // as in Unwinding
	Committed bool // all of it has that mark

	first, last int // runs
	touches     []touch
}

// A cluster is pieces whose runs overlap, so that none can be undone without the others.
type cluster struct {
	first, last     int
	edited, covered bool
	touches         []touch // the chosen events that were undone, in the order of the runs
}

func (u *unwinder) clusters() (clusters []cluster) {
	slices.SortFunc(u.undone, func(a, b undonePiece) int { return a.first - b.first })
	for _, undone := range u.undone {
		if len(clusters) == 0 || clusters[len(clusters)-1].last < undone.first {
			clusters = append(clusters, cluster{first: undone.first})
		}
		c := &clusters[len(clusters)-1]
		c.last = max(c.last, undone.last)
		switch u.roles[undone.piece] {
		case taken:
			c.touches = append(c.touches, undone.touches...)
		case attached:
			c.edited = c.edited || u.Pieces[undone.piece].Kind == Typed
		default:
			c.covered = true
		}
	}
	for _, c := range clusters {
		slices.SortFunc(c.touches, func(a, b touch) int { return cmp.Or(a.run-b.run, a.event-b.event) })
	}
	return clusters
}

func (u *unwinder) result() *Unwinding {
	result := &Unwinding{weave: u.Weave, base: u.live}
	present := u.liveness()
	line, counted := 1, 0
	for _, c := range u.clusters() {
		result.Covered = result.Covered || c.covered
		if len(c.touches) == 0 {
			continue
		}
		result.touches = append(result.touches, c.touches...)
		for _, hunk := range u.split(c, present) {
			for ; counted < hunk.first; counted++ {
				if present[counted] {
					line += u.Runs[counted].Lines
				}
			}
			hunk.Line = line
			result.Hunks = append(result.Hunks, hunk)
		}
	}
	return result
}

// split cuts a cluster at the runs that are live with it and without it.
func (u *unwinder) split(c cluster, present []bool) (hunks []Hunk) {
	rest := c.touches
	for first := c.first; first <= c.last; {
		end := first
		for end <= c.last && (!present[end] || !u.live[end]) {
			end++
		}
		for len(rest) > 0 && rest[0].run < first {
			rest = rest[1:]
		}
		count := 0
		for count < len(rest) && rest[count].run < end {
			count++
		}
		runs := u.Runs[first:end]
		hunk := Hunk{
			Old: asText(joinRuns(runs, u.live[first:end])), New: asText(joinRuns(runs, present[first:end])),
			Edited: c.edited, Covered: c.covered, first: first, last: end - 1, touches: rest[:count],
		}
		if hunk.Old != hunk.New && count > 0 {
			u.describe(&hunk)
			hunks = append(hunks, hunk)
		}
		first = end + 1
	}
	return hunks
}

// describe says who made a hunk.
func (u *unwinder) describe(hunk *Hunk) {
	hunk.Committed = true
	oldest := hunk.touches[0]
	for _, t := range hunk.touches {
		event := u.event(t)
		hunk.Revisions = append(hunk.Revisions, u.Pieces[event.Piece].Revision)
		hunk.Committed = hunk.Committed && event.Committed
		if event.Piece < u.event(oldest).Piece {
			oldest = t
		}
	}
	slices.Sort(hunk.Revisions)
	hunk.Revisions = slices.Compact(hunk.Revisions)
	hunk.Origin = u.event(oldest).Line + 1
	if !adds(oldest.event) {
		hunk.Origin = -hunk.Origin
	}
}

// Stands reports whether any of the pieces is in the text, even if others cancel it.
func (u *Unwinding) Stands() bool { return len(u.touches) > 0 }

// Without returns the text with some of the hunks undone.
func (u *Unwinding) Without(hunks []Hunk) string { return asText(u.weave.join(u.liveWithout(hunks))) }

func (u *Unwinding) liveWithout(hunks []Hunk) []bool {
	live := u.weave.liveness()
	for _, hunk := range hunks {
		copy(live[hunk.first:hunk.last+1], u.base[hunk.first:hunk.last+1])
	}
	return live
}

// Toggles returns the lines of the weave, dead ones counted, that Without takes out or brings back. Among lines that
// are alike, no diff could tell later which those were.
func (u *Unwinding) Toggles(hunks []Hunk) (ranges []Range) {
	live, line := u.liveWithout(hunks), 0
	for i, run := range u.weave.Runs {
		if live[i] != run.isLive() {
			ranges = appendRange(ranges, Range{line, line + run.Lines})
		}
		line += run.Lines
	}
	return ranges
}

// Lines names the events of some of the hunks. With all of them go those that cancel each other.
func (u *Unwinding) Lines(hunks []Hunk) (lines []Lines) {
	touches := u.touches
	if len(hunks) < len(u.Hunks) {
		touches = nil
		for _, hunk := range hunks {
			touches = append(touches, hunk.touches...)
		}
	}
	places := map[int]int{} // of each revision among the lines
	for _, t := range touches {
		run := u.weave.Runs[t.run]
		event := run.Events[t.event]
		revision := u.weave.Pieces[event.Piece].Revision
		if _, known := places[revision]; !known {
			places[revision] = len(lines)
			lines = append(lines, Lines{Revision: revision})
		}
		ranges := &lines[places[revision]].Removed
		if adds(t.event) {
			ranges = &lines[places[revision]].Added
		}
		*ranges = appendRange(*ranges, Range{event.Line, event.Line + run.Lines})
	}
	return lines
}

func appendRange(ranges []Range, next Range) []Range {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End == next.First {
		ranges[last].End = next.End
		return ranges
	}
	return append(ranges, next)
}
