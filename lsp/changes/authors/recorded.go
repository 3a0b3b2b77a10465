package authors

// This file takes out of a difference what the history has already: emend's own writes, an edit tool's, and saves.

import (
	"slices"

	"emend/buffers/history"
	"emend/lsp/policy"
)

// recordedSteps are those that wrote in a project since a cursor.
type recordedSteps struct {
	cursor  history.Cursor
	own     []string // steps to pass over
	entries []history.Entry
}

func (r *recordedSteps) skipToEnd(store *history.Store) {
	r.cursor, _ = store.End() // if it cannot be read, neither can a step be appended
}

// read adds the steps that have landed since it last ran.
func (r *recordedSteps) read(store *history.Store, project string) {
	isInside := func(file history.File) bool { return policy.Within(file.Path, project) }
	for entry, err := range store.After(r.cursor) {
		if err != nil {
			// Listing the changes reports the damage. The scan may then record some of those writes again.
			r.skipToEnd(store)
			return
		}
		if entry.ID != "" {
			r.cursor = entry.Cursor()
		}
		if entry.Precedes == "" && !slices.Contains(r.own, entry.ID) && slices.ContainsFunc(entry.Files, isInside) {
			r.entries = append(r.entries, entry)
		}
	}
}

func (r *recordedSteps) paths() (paths []string) {
	for _, entry := range r.entries {
		for _, file := range entry.Files {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// followRecorded moves the trails over a step without making another of it.
func (r *Recorder) followRecorded(entry history.Entry, trails map[string]*trail, into *steps) {
	var gap steps
	for i, file := range entry.Files {
		t := trails[file.Path]
		if t == nil {
			continue
		}
		before, after, err := r.disk.Contents(entry, i, fileOf(t.path, t.found).Text)
		if err != nil {
			// It is not known which lines the step wrote, so none are given to a tool.
			t.author = author{Author: history.ByUser}
			continue
		}
		o := offer{stateOf(before), stateOf(after)}
		isOnDisk := !file.Buffer || entry.Command == history.Save || sameText(t.found, o.after)
		switch merged := t.accept(o, false); {
		case t.state == o.after:
		case !isOnDisk || t.author.tool != nil && merged != t.state && !t.holds(o.before):
			t.state = merged // it may be only in a buffer, or lie among a command's writes
		default:
			// What the file had become before the step is the user's, and no scan has seen it.
			if !t.holds(o.before) {
				t.moveTo(t.like(o.before), author{Author: history.ByUser}, &gap)
			}
			t.state = o.after
			if file.Buffer {
				t.state = t.like(o.after)
			}
		}
		t.movedIn = false
	}
	for _, s := range gap.all {
		s.precedes = entry.ID
		into.all = append(into.all, s)
	}
	into.next()
}
