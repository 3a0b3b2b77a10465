// Package changes works out what the agents have changed, and how to take it back, from the timeline: the history's
// steps, which package authors and the pipeline append.
//
// A View folds the steps into one file for each of a project's files, which is a cache. A change is then the difference
// between today's text and the same without the agents' undecided steps. Looking at a text stores nothing, so no change
// ends because it was away at that moment.
package changes

import (
	"slices"
	"time"

	"emend/buffers/history"
	"emend/edits/match"
	"emend/lsp/changes/weave"
)

// undecidedFor is how long a change stays one.
const undecidedFor = 30 * 24 * time.Hour

// A file is the past of one file, under all its names. Its fields are exported only to be stored.
type file struct {
	ID        string
	Path      string // its latest name
	InBuffer  bool   // its latest text was a buffer's
	Revisions []revision
	Parts     [partCount]weave.Weave
	Binaries  map[string]side // where the history has the bytes for each line that stands for some
}

// An Origin says which step made a change.
type Origin struct {
	Step        string // "" for what happened between two steps
	Time        int64  // in microseconds
	Agent       string
	Explanation string
	Turn        string
	Unsure      bool
}

// A revision is what one step did to a file.
type revision struct {
	Origin
	Index int    // of the file among the step's
	Path  string // as the step names it
	Began int64  // in microseconds: the write was not before this

	MovedIn bool // it created the file, from where emend does not look
	Deletes bool
	Lost    bool // it deleted the file, and no backup was kept
}

// A side is a file of a step, before or after that.
type side struct {
	Step  string
	Index int
	After bool
}

// A write is how a file comes to a new state.
type write struct {
	revision
	by      weave.Writer
	typed   bool // so no formatter has run
	toggles []weave.Range
}

// advance adds a revision, unless the file is in that state already.
func (f *file) advance(to State, w write) {
	changed := false
	for part := range history.Part(partCount) {
		text, known := to.part(part)
		if !known {
			continue
		}
		next := weave.Revision{Number: len(f.Revisions), Text: text, By: f.writerOf(part, to, w.by)}
		if part == history.TextPart {
			next.Toggles = w.toggles
		}
		if part == history.TextPart && next.By == weave.User && !w.typed {
			next.SameLayout = func(before, after string) bool { return match.SameButForLayout(to.Path, before, after) }
		}
		advanced := f.Parts[part].Advance(next)
		changed = changed || len(advanced.Seen) > len(f.Parts[part].Seen)
		f.Parts[part] = advanced
	}
	if changed {
		f.Revisions = append(slices.Clip(f.Revisions), w.revision)
	}
	if to.Exists {
		f.Path = to.Path
	}
}

// writerOf says what a write means for one part.
func (f *file) writerOf(part history.Part, to State, by weave.Writer) weave.Writer {
	isAttribute := part == history.ModePart || part == history.EncodingPart
	switch {
	case by == weave.Agent && !to.Exists:
		return weave.AgentDeleting
	case by == weave.Agent && isAttribute && len(f.Parts[part].Runs) == 0:
		return weave.Git // a new file's mode is no change of its own
	case by == weave.Agent || by == weave.Restorer:
		return by
	case isAttribute || !to.Exists || len(f.Revisions) == 0:
		return weave.Git // it takes an agent's change away, and does not edit it
	case part == history.NamePart:
		return weave.User // whoever renames a file that an agent made, that is still the agent's file
	}
	return by
}

// at returns the file as if the user had brought it to a state.
func (f file) at(state State, typed bool) *file {
	f.advance(state, write{by: weave.User, typed: typed})
	return &f
}

// latest returns the state after the last revision.
func (f *file) latest() State {
	var parts [partCount]string
	for part := range parts {
		parts[part] = f.Parts[part].Text()
	}
	state := stateFrom(parts)
	state.Path = f.Path
	return state
}

// lastUndecided returns the time of the latest revision that has not been kept in full, or 0.
func (f *file) lastUndecided() (micros int64) {
	for _, part := range f.Parts {
		if last := part.LastUndecided(); last >= 0 {
			micros = max(micros, f.Revisions[last].Time)
		}
	}
	return micros
}

// A marking changes what is noted of an agent's line.
type marking func(*weave.Mark)

func kept(is bool) marking { return func(mark *weave.Mark) { mark.Kept = is } }

func committed(is bool) marking { return func(mark *weave.Mark) { mark.Committed = is } }

// mark applies a marking to some lines of the file's steps.
func (f *file) mark(lines []history.Lines, mark marking) {
	numbers := map[[2]string]int{}
	for number, r := range f.Revisions {
		numbers[[2]string{r.Step, r.Path}] = number
	}
	var byPart [partCount][]weave.Lines
	for _, named := range lines {
		number, found := numbers[[2]string{named.Step, named.Path}]
		if found && 0 <= named.Part && named.Part < partCount {
			byPart[named.Part] = append(byPart[named.Part],
				weave.Lines{Revision: number, Added: weaveRanges(named.Added), Removed: weaveRanges(named.Removed)})
		}
	}
	for part, named := range byPart {
		if len(named) > 0 {
			f.Parts[part] = f.Parts[part].Marked(named, mark)
		}
	}
}

// allOf names every line of a step's file.
func allOf(step, path string) (lines []history.Lines) {
	all := []history.Range{{0, 1<<31 - 1}}
	for part := range history.Part(partCount) {
		lines = append(lines, history.Lines{Step: step, Path: path, Part: part, Added: all, Removed: all})
	}
	return lines
}

func weaveRanges(stored []history.Range) (ranges []weave.Range) {
	for _, r := range stored {
		ranges = append(ranges, weave.Range{First: r[0], End: r[1]})
	}
	return ranges
}

func storedRanges(ranges []weave.Range) (stored []history.Range) {
	for _, r := range ranges {
		stored = append(stored, history.Range{r.First, r.End})
	}
	return stored
}
