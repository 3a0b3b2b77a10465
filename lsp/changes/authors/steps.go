package authors

// This file gathers writes into steps, and appends those to the history.

import (
	"slices"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/snapshot"
)

// An author is whose a write is, with the tool that made it or may have.
type author struct {
	history.Author
	tool      *Tool // nil for the user and for git
	mayBeGits bool  // so it stays unsure after the tool's end
}

// A step is the writes of one author, on their way into the history.
type step struct {
	author
	precedes string
	writes   []write
	folders  []string
	commits  []string
	earliest time.Time // of the files' change times
}

type write struct {
	*trail
	before, after snapshot.State
}

// steps are in the order in which they happened. They come in rounds, in each of which an author has one.
type steps struct {
	all   []*step
	round int // where the present one starts
}

func (s *steps) next() { s.round = len(s.all) }

func (s *steps) of(by author) *step {
	if i := slices.IndexFunc(s.all[s.round:], func(known *step) bool { return known.author == by }); i >= 0 {
		return s.all[s.round+i]
	}
	s.all = append(s.all, &step{author: by})
	return s.all[len(s.all)-1]
}

// append records a step, unless it is empty. since is when its files were last seen as they had been.
func (r *Recorder) append(s *step, project string, since time.Time) (id string, writes []Write, err error) {
	if len(s.writes)+len(s.folders)+len(s.commits) == 0 {
		return "", nil, nil
	}
	entry := history.Entry{Command: history.Scan, Project: project}
	if s.tool != nil {
		entry = s.tool.entry(project, s.tool.Explanation)
	}
	entry.Author, entry.Since, entry.Precedes = s.Author, since, s.precedes
	entry.Folders, entry.Commits = s.folders, s.commits
	files := make([]disk.Write, len(s.writes))
	for i, w := range s.writes {
		files[i] = disk.Write{Path: w.path, Before: fileOf(w.path, w.before), After: fileOf(w.path, w.after)}
		files[i].MovedIn = w.movedIn && !w.before.Exists
	}
	formerNames := map[int]string{}
	for departure, arrival := range pairMoves(s.writes) {
		files[departure].MovedTo, files[arrival].MovedIn = arrival+1, false
		formerNames[arrival] = files[departure].Path
	}
	for i, w := range s.writes {
		if files[i].MovedTo == 0 && s.precedes == "" {
			writes = append(writes, Write{w.path, formerNames[i], !w.before.Exists, !w.after.Exists})
		}
	}
	id, err = r.disk.Record(entry, files)
	return id, writes, err
}

func fileOf(path string, state snapshot.State) *disk.File {
	if !state.Exists {
		return &disk.File{Path: path}
	}
	return disk.FromBytes(path, state.Bytes, state.Mode)
}

func stateOf(file *disk.File) snapshot.State {
	if !file.Exists {
		return snapshot.State{}
	}
	return snapshot.State{Exists: true, Bytes: file.Bytes(), Mode: file.Mode}
}
