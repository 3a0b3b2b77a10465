package authors

import (
	"context"
	"maps"
	"slices"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/snapshot"
)

// This file looks for missing files in a project that no hook follows.

// mostCandidates bounds how many files are read to find where a missing one went.
const mostCandidates = 2000

// writeLag is how long after a step its file may have been written, by an editor that was asked to save it.
const writeLag = 2 * time.Second

// FindMoved is for a project that no hook follows, where it is not known which files are new. It looks for some missing
// files, given as they were at a time, among those that have only been renamed since. It records each that it finds as
// moved by the user, and reports whether there was one.
func (r *Recorder) FindMoved(
	ctx context.Context, project string, missing map[*disk.File]time.Time, isKnown func(path string) bool,
) (bool, error) {
	options, err := r.options(project)
	if err != nil {
		return false, err
	}
	earliest := slices.MinFunc(slices.Collect(maps.Values(missing)), time.Time.Compare)
	recent, err := snapshot.Recent(ctx, options, earliest.Add(-writeLag))
	if err != nil || len(recent) > mostCandidates {
		return false, err
	}
	moved := &step{author: author{Author: history.ByUser}}
	for _, path := range recent {
		stamp, _ := snapshot.StampOf(path) // one that is gone again matches nothing
		for file, seen := range missing {
			wasWrittenThen := time.Unix(0, stamp.Modified).Sub(seen).Abs() < writeLag &&
				time.Unix(0, stamp.Changed).After(seen)
			if !wasWrittenThen || isKnown(path) {
				continue
			}
			now, err := disk.ReadEntry(path, options.FileBytes)
			if err != nil || !now.Exists || file.Text == "" || !now.Holds(file.Text) {
				continue
			}
			moved.writes = append(moved.writes,
				write{trail: &trail{path: file.Path}, before: stateOf(now)},
				write{trail: &trail{path: path, formerName: file.Path}, after: stateOf(now)})
			delete(missing, file)
			break
		}
	}
	id, _, err := r.append(moved, project, earliest)
	return id != "", err
}
