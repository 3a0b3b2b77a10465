package authors

// This file records what an edit tool writes. Such a tool names its files, so no other is looked at.

import (
	"cmp"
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
	"emend/edits/diff"
	"emend/lsp/policy"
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
	byAgent := author{history.ByAgent, tool}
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
	for _, entry := range recorded.entries {
		// A scan may have seen this very write, and could not know whose it was.
		if entry.Command != history.Scan || entry.Author == history.ByAgent {
			r.followRecorded(entry, trails, new(steps))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(trails)) {
		t := trails[path]
		t.moveTo(input.unexplained(t.state, t.found), author{history.Unsure, tool}, &found)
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
	return writes, r.NoteOmissions(tool.Session, omissions...)
}

// NoteSave keeps an editor's save of a file from being taken for the work of a tool. While none is open, it costs one
// look into a folder. before is the text of the last save or load, and after the one that was saved, if they are known.
func (r *Recorder) NoteSave(ctx context.Context, path string, before, after *string) error {
	tools := r.openTools()
	i := slices.IndexFunc(tools, func(open *Tool) bool { return open.mayWrite(path) })
	if i < 0 || before != nil && after != nil && *before == *after {
		return nil
	}
	project := tools[i].projectOf(path)
	onDisk, omitted, err := r.read(ctx, project, path)
	if omitted != "" || err != nil {
		return err
	}
	after = cmp.Or(after, &fileOf(path, onDisk).Text)
	// Without the older text, the whole file is the user's.
	saved := disk.BufferChange{Path: path}
	if before != nil {
		saved.Before = *before
	}
	saved.Edits = diff.Lines(saved.Before, *after)
	entry := history.Entry{Command: history.Save, Author: history.ByUser, Project: project}
	transaction, err := r.disk.Stage(entry, nil)
	if err != nil {
		return err
	}
	return transaction.Commit([]disk.BufferChange{saved})
}

func (t *Tool) projectOf(path string) string {
	if i := slices.IndexFunc(t.Roots, func(root string) bool { return policy.Within(path, root) }); i >= 0 {
		return t.Roots[i]
	}
	return t.Named[path].Project
}
