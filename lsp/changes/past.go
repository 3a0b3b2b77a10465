package changes

// This file gives the files as they were at a prompt, and what some steps did. It needs only the stored states.

import (
	"maps"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
)

// FilesAt returns each of the wanted files that has been written since a turn began, as it was then.
func (v *View) FilesAt(turn Turn, wanted func(path string) bool) ([]*disk.File, error) {
	type stepFile struct {
		step  history.Entry
		index int
	}
	first := map[string]stepFile{}
	preceding := map[[2]string]stepFile{} // by the step that it came before, and its path
	for entry, err := range v.Steps() {
		if err != nil {
			return nil, err
		}
		if entry.Damage != nil {
			return nil, edits.Fail(edits.Conflict, "the files at that prompt are not known: %w", entry.Damage).
				Hint("Rewind without exact, which takes back what is known.")
		}
		for i, written := range entry.Files {
			earlier, hasEarlier := preceding[[2]string{entry.ID, written.Path}]
			switch {
			case !wanted(written.Path):
			case entry.Precedes != "":
				preceding[[2]string{entry.Precedes, written.Path}] = stepFile{entry, i}
			case hasEarlier:
				first[written.Path] = earlier
			default:
				first[written.Path] = stepFile{entry, i}
			}
		}
		if entry.ID == turn.start {
			break
		}
	}
	var files []*disk.File
	for _, path := range slices.Sorted(maps.Keys(first)) {
		before, err := v.disk.SavedBefore(first[path].step, first[path].index) // typing may be later than the prompt
		if err != nil {
			return nil, edits.Fail(edits.Conflict, "%s is not known as it was at that prompt: %w", path, err).In(path).
				Hint("Rewind without exact, which takes back what is known.")
		}
		files = append(files, before)
	}
	return files, nil
}

// A Rewrite is a file before and after some steps that follow one another. If it was moved, their paths differ.
type Rewrite struct{ Before, After *disk.File }

// Rewrites returns what steps did, which come the oldest first. It joins those that nobody else's work lies between.
// current gives a file's text today, which a step without a backup needs.
func (t *Timeline) Rewrites(steps []history.Entry, current func(path string) string) (rewrites []Rewrite, _ error) {
	latest := map[string]int{} // the rewrite that left each path as it is
	for _, step := range steps {
		departures := Departures(step)
		for i, written := range step.Files {
			if written.MovedTo > 0 {
				continue
			}
			today := ""
			if written.Delta.Reverse != "" {
				today = current(written.Path)
			}
			before, after, err := t.disk.Contents(step, i, today)
			if departure, moved := departures[i]; moved && err == nil {
				before, _, err = t.disk.Contents(step, departure, today)
			}
			if err != nil {
				return nil, err
			}
			at, found := latest[before.Path]
			delete(latest, before.Path)
			if !found || !StateOf(rewrites[at].After).Equal(StateOf(before)) {
				at = len(rewrites)
				rewrites = append(rewrites, Rewrite{Before: before})
			}
			rewrites[at].After, latest[after.Path] = after, at
		}
	}
	return slices.DeleteFunc(rewrites, func(r Rewrite) bool { return StateOf(r.Before).Equal(StateOf(r.After)) }), nil
}

// Departures gives, for the index of each moved file's new name, that of its former one.
func Departures(entry history.Entry) map[int]int {
	departures := map[int]int{}
	for i, written := range entry.Files {
		if written.MovedTo > 0 {
			departures[written.MovedTo-1] = i
		}
	}
	return departures
}
