package authors

// This file records what an edit tool writes. Such a tool names its files, so no other is looked at.

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/snapshot"
)

// A namedFile is a file as it was before an edit tool.
type namedFile struct {
	Project string
	Version string // of its bytes; "" if it did not exist
	Mode    fs.FileMode

	Folders []string // above it, that did not exist

	Omitted string // why it is not recorded, if it is not
	Stamp   snapshot.Stamp
}

// NoticeRenames scans if one of the files, each of which is given with its project, is new since the last scan. After
// an edit of it, nobody could tell that it is a file which the user had renamed, and that file's changes would be lost.
func (r *Recorder) NoticeRenames(ctx context.Context, projects map[string]string) (Report, error) {
	var due []string
	for path, project := range projects {
		options, err := r.options(project)
		if err != nil {
			return Report{}, err
		}
		isDue := !slices.Contains(due, project) && disk.Exists(path) && snapshot.IsNew(options, path)
		if isDue && snapshot.Covers(ctx, options, path) {
			due = append(due, project)
		}
	}
	return r.scanAll(ctx, due, nil)
}

// BeginEdit notes the files that a tool names, each of which is given with its project.
func (r *Recorder) BeginEdit(ctx context.Context, tool Tool, projects map[string]string) (err error) {
	if tool.Cursor, err = r.history.End(); err != nil {
		return err
	}
	tool.Began, tool.Named = time.Now(), map[string]namedFile{}
	for path, project := range projects {
		named := namedFile{Project: project}
		named.Stamp, _ = snapshot.StampOf(path) // a missing file's is zero
		for folder := filepath.Dir(path); !disk.Exists(folder) && folder != project; folder = filepath.Dir(folder) {
			named.Folders = append(named.Folders, folder)
		}
		var state snapshot.State
		if state, named.Omitted, err = r.read(ctx, project, path); err != nil {
			return err
		}
		named.Mode = state.Mode
		if state.Exists {
			if named.Version, err = r.history.PutText(state.Bytes); err != nil {
				return err
			}
		}
		tool.Named[path] = named
	}
	return r.putTool(&tool)
}

// read returns a file's state, or why it is not recorded.
func (r *Recorder) read(ctx context.Context, project, path string) (_ snapshot.State, omitted string, _ error) {
	options, err := r.options(project)
	if err != nil {
		return snapshot.State{}, "", err
	}
	if !snapshot.Covers(ctx, options, path) {
		return snapshot.State{}, "secret, or ignored by git", nil
	}
	file, unreadable := disk.ReadEntry(path, options.FileBytes)
	if unreadable != nil {
		return snapshot.State{}, "too large, or unreadable", nil //nolint:nilerr // the user is told as the turn ends
	}
	return stateOf(file), "", nil
}

func (r *Recorder) endEdit(ctx context.Context, tool *Tool, end Ending) (report Report, err error) {
	byProject := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(tool.Named)) {
		project := tool.Named[path].Project
		byProject[project] = append(byProject[project], path)
	}
	for project, paths := range byProject {
		writes, recordErr := r.recordEdit(ctx, tool, end.Input, project, paths)
		report.Writes, err = append(report.Writes, writes...), errors.Join(err, recordErr)
	}
	if err != nil {
		return report, err // it stays open, so that the next scan finds its writes unsure
	}
	if len(report.Writes) == 0 && len(tool.Named) > 0 && end.Input.MayStray {
		// The host has corrected the path, or the tool has failed.
		ended := &endedTool{Tool: tool, notBefore: tool.Began.Add(-spanTolerance), input: &end.Input}
		report, err = r.scanAll(ctx, end.Roots, ended)
	}
	return report, errors.Join(err, r.history.Delete(toolKind, tool.key()))
}

func (r *Recorder) recordEdit(
	ctx context.Context, tool *Tool, input Input, project string, paths []string,
) (writes []Write, _ error) {
	unlock, err := r.lock(ctx, project)
	if err != nil {
		return nil, err
	}
	defer unlock()
	byAgent := author{Author: history.ByAgent, tool: tool}
	trails := map[string]*trail{}
	var omissions []Omission
	for _, path := range paths {
		named := tool.Named[path]
		t := &trail{path: path, author: byAgent, formerName: input.Moves[path]}
		if named.Omitted == "" {
			if t.found, named.Omitted, err = r.read(ctx, project, path); err != nil {
				return nil, err
			}
		}
		if named.Omitted != "" {
			if stamp, _ := snapshot.StampOf(path); stamp != named.Stamp {
				omissions = append(omissions, Omission{Path: path, Reason: named.Omitted})
				writes = append(writes, Write{Path: path})
			}
			continue
		}
		if named.Version != "" {
			t.state = snapshot.State{Exists: true, Mode: named.Mode}
			if t.state.Bytes, err = r.history.Text(named.Version); err != nil {
				return nil, err
			}
		}
		trails[path] = t
	}

	var found steps
	recorded := &recordedSteps{cursor: tool.Cursor}
	recorded.read(r.history, project)
	confirmation := tool.entry(project, tool.Explanation)
	for _, entry := range recorded.entries {
		// A scan may have seen this very write, and could not know whose it was.
		isSeen := entry.Author == history.Unsure && r.isWholeEdit(entry, trails, input)
		if isSeen {
			confirmation.Confirms = append(confirmation.Confirms, entry.ID)
		}
		if entry.Command != history.Scan || entry.Author == history.ByAgent || isSeen {
			r.followRecorded(entry, trails, new(steps))
		}
	}
	if len(confirmation.Confirms) > 0 {
		if _, err := r.disk.Record(confirmation, nil); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		t := trails[path]
		t.moveTo(input.unexplained(t.state, t.found), author{Author: history.Unsure, tool: tool}, &found)
	}
	found.next()
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		t := trails[path]
		t.moveTo(t.found, byAgent, &found)
		if t.found.Exists {
			found.of(byAgent).folders = append(found.of(byAgent).folders, tool.Named[path].Folders...)
		}
	}
	for _, s := range found.all {
		_, written, err := r.append(s, project, tool.Began)
		if err != nil {
			return nil, err
		}
		writes = append(writes, written...)
	}
	return writes, r.NoteOmissions(tool.Agent, project, omissions...)
}

// isWholeEdit reports whether a step is, in each of its files, all that an edit tool was asked to write there.
func (r *Recorder) isWholeEdit(step history.Entry, trails map[string]*trail, input Input) bool {
	for i, file := range step.Files {
		t := trails[file.Path]
		before, after, err := r.disk.Contents(step, i, "")
		if t == nil || err != nil || stateOf(before) != t.state || stateOf(after) != t.found {
			return false
		}
		if input.unexplained(t.state, t.found) != t.state {
			return false
		}
	}
	return true
}
