package authors

// This file tells when each of a scan's files was written, and where a new one may have come from.

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/history"
	"emend/buffers/snapshot"
)

func (s *scan) beginTrails(differences []snapshot.Difference) {
	changed := map[string]time.Time{}
	formerBytes, goneNames := map[string]bool{}, map[string]bool{}
	for _, difference := range differences {
		changed[difference.Path] = difference.Changed
		formerBytes[difference.Before.Bytes] = true
		if !difference.After.Exists {
			for name := range strings.SplitSeq(difference.Path[len(s.project):], string(filepath.Separator)) {
				goneNames[name] = true
			}
		}
	}
	for _, difference := range differences {
		t := &trail{
			path: difference.Path, state: difference.Before, found: difference.After,
			changed: difference.Changed, formerName: difference.SameFileAs,
		}
		isNew := !t.state.Exists && t.found.Exists && t.formerName == ""
		if isNew {
			t.changed = s.arrival(t.path, t.changed)
		} else if t.formerName != "" {
			t.changed = changed[t.formerName]
		}
		t.author = s.authorOf(t.path, t.changed)
		if isNew && s.precedesLastScan(t.changed) {
			t.author = author{Author: history.ByUser} // it has only come into view, as when a disk is mounted
		}
		// An edit resets the modification time, and then only the command's text can tell that the file was moved.
		isOld := s.precedesLastScan(difference.Modified) || t.author.tool.mayHaveMovedIn(t.path, goneNames)
		t.movedIn = isNew && isOld && !formerBytes[t.found.Bytes]
		s.trails[t.path] = t
	}
}

// arrival returns when a new file got its path. It keeps its own times when its folder is moved.
func (s *scan) arrival(path string, changed time.Time) time.Time {
	for s.precedesLastScan(changed) && len(filepath.Dir(path)) > len(s.project) {
		path = filepath.Dir(path)
		stamp, _ := snapshot.StampOf(path) // one that is gone again is old
		changed = time.Unix(0, stamp.Changed)
	}
	return changed
}

func (s *scan) precedesLastScan(fileTime time.Time) bool {
	return fileTime.Add(snapshot.Tick(fileTime)).Before(s.since)
}

// mayHaveMovedIn reports whether the command gives a file's name to mv, with none that has gone from the project.
func (t *Tool) mayHaveMovedIn(path string, goneNames map[string]bool) bool {
	return t != nil && slices.ContainsFunc(t.MovedNames, func(names []string) bool {
		isRename := slices.ContainsFunc(names, func(name string) bool { return goneNames[name] })
		return slices.Contains(names, filepath.Base(path)) && !isRename
	})
}
