package authors

// This file turns one scan of a project into steps.

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"emend/buffers/history"
	"emend/buffers/snapshot"
	"emend/lsp/policy"
)

// recordingTime is what a scan leaves of its deadline for recording what it has found.
const recordingTime = 2500 * time.Millisecond

// A bookmark is how far the last scan had got. It is saved with the snapshot.
type bookmark struct {
	Cursor       history.Cursor
	Own          []string            // its steps, which lie after the cursor
	Repositories map[string]gitState // by root
}

// A scan is one comparison of a project with its snapshot.
type scan struct {
	*Recorder
	project string
	since   time.Time  // when the one before began
	ended   *endedTool // or nil
	open    []*Tool    // the others, the latest first
	trails  map[string]*trail
	steps   steps
}

func (r *Recorder) scanAll(ctx context.Context, projects []string, ended *endedTool) (report Report, err error) {
	for _, project := range projects {
		part, scanErr := r.scan(ctx, project, ended)
		report.add(part)
		err = errors.Join(err, scanErr)
	}
	return report, err
}

func (r *Recorder) scan(ctx context.Context, project string, ended *endedTool) (report Report, err error) {
	unlock, err := r.lock(ctx, project)
	if err != nil {
		return report, err
	}
	defer unlock()
	if err := r.disk.Recover(); err != nil { // or else half of a killed transaction would be taken for the user's work
		report.Damage = append(report.Damage, err)
	}
	files, err := r.openSnapshot(project)
	if err != nil {
		return report, err
	}
	defer files.Close()
	if files.Damage != nil {
		report.Damage = append(report.Damage, files.Damage)
	}
	var last bookmark
	_ = json.Unmarshal(files.Note, &last) // the first scan has none
	s := &scan{Recorder: r, project: project, since: files.Scanned(), ended: ended, trails: map[string]*trail{}}
	s.open = slices.DeleteFunc(r.openTools(), func(open *Tool) bool {
		return ended != nil && open.key() == ended.key()
	})

	recorded := &recordedSteps{cursor: last.Cursor, own: last.Own}
	if s.since.IsZero() {
		recorded.skipToEnd(r.history)
	}
	recorded.read(r.history, project)
	activities := s.readGit(ctx, last.Repositories)
	walk, cancel := leaveTime(ctx)
	defer cancel()
	found, err := files.Scan(walk, slices.Concat(recorded.paths(), activities.putAwayPaths()))
	if err != nil {
		return report, err
	}
	recorded.read(r.history, project) // those that landed during the walk
	activities = append(activities, s.readClones(ctx, found.Repositories, last.Repositories)...)

	s.explain(ctx, found, recorded.entries, activities)
	if err := ctx.Err(); err != nil {
		return report, err // git may not have answered, and its work would be taken for someone else's
	}
	next := bookmark{Cursor: recorded.cursor, Repositories: gitStates(ctx, found.Repositories, activities)}
	if next.Own, report.Writes, err = s.record(); err != nil {
		return report, err
	}
	if files.Note, err = json.Marshal(next, json.Deterministic(true)); err != nil {
		return report, err
	}
	report.reflogAt = map[string]string{}
	for root, state := range next.Repositories {
		report.reflogAt[root] = state.Mark
	}
	report.Partial = found.Partial
	report.unfinished = found.Unfinished
	return report, errors.Join(files.Save(), s.noteOmissions(found))
}

func (r *Recorder) openSnapshot(project string) (*snapshot.Snapshot, error) {
	options, err := r.options(project)
	if err == nil {
		err = r.history.AddProject(project)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.Open(options)
}

func leaveTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, found := ctx.Deadline(); found {
		return context.WithDeadline(ctx, deadline.Add(-recordingTime))
	}
	return context.WithCancel(ctx)
}

// explain leads each file from the snapshot's state to today's, and gives each stretch of that way its author.
func (s *scan) explain(ctx context.Context, found snapshot.Result, recorded []history.Entry, activities gitActivities) {
	s.beginTrails(found.Differences)
	aimMoves(s.trails)
	s.doubtUnread(activities)
	made := map[string]bool{}
	for _, entry := range recorded {
		s.followRecorded(entry, s.trails, &s.steps)
		for _, folder := range entry.MadeFolders() {
			made[folder] = true
		}
	}
	for _, activity := range activities {
		s.followGit(ctx, activity)
	}
	s.steps.next()
	for _, path := range slices.Sorted(maps.Keys(s.trails)) {
		t := s.trails[path]
		if s.ended != nil && s.ended.input != nil && t.author.Author == history.ByAgent {
			t.moveTo(s.ended.input.unexplainedAnywhere(t.state, t.found), s.authorWithout(t.path), &s.steps)
		}
	}
	s.steps.next()
	for _, path := range slices.Sorted(maps.Keys(s.trails)) {
		t := s.trails[path]
		t.moveTo(t.found, t.author, &s.steps)
	}
	for _, folder := range slices.DeleteFunc(found.NewFolders, func(folder string) bool { return made[folder] }) {
		stamp, _ := snapshot.StampOf(folder) // one that is gone again is nobody's
		by := s.authorOf(folder, time.Unix(0, stamp.Changed))
		s.steps.of(by).folders = append(s.steps.of(by).folders, folder)
	}
	for _, activity := range activities {
		if by := s.authorOf(activity.repository.Root, time.Now()); by.tool != nil {
			s.steps.of(by).commits = append(s.steps.of(by).commits, s.commitsOfCommands(activity)...)
		}
	}
}

// tools returns all that may have been at work since the last scan.
func (s *scan) tools() []*Tool {
	if s.ended == nil {
		return s.open
	}
	return append(slices.Clip(s.open), s.ended.Tool)
}

// authorOf says who wrote a file at a time. Of overlapping commands, the first to end gets it.
func (s *scan) authorOf(path string, changed time.Time) author {
	// Another agent's edit tool says which files it writes, and a command does not.
	isOthersEdit := func(open *Tool) bool {
		return open.isEdit() && open.mayWrite(path) && open.Session != s.ended.Session
	}
	if s.ended == nil || changed.Before(s.ended.notBefore) || slices.ContainsFunc(s.open, isOthersEdit) {
		return s.authorWithout(path)
	}
	return author{Author: history.ByAgent, tool: s.ended.Tool}
}

// authorWithout is authorOf for a write that is not that of the tool which has ended.
func (s *scan) authorWithout(path string) author {
	if i := slices.IndexFunc(s.open, func(open *Tool) bool { return open.mayWrite(path) }); i >= 0 {
		return author{Author: history.Unsure, tool: s.open[i]}
	}
	return author{Author: history.ByUser}
}

// record appends the steps, and offers the unsure ones to the commands that may yet end.
func (s *scan) record() (ids []string, writes []Write, err error) {
	for _, step := range s.steps.all {
		id, written, err := s.append(step, s.project, s.since)
		if err != nil {
			return nil, nil, err
		}
		ids, writes = append(ids, id), append(writes, written...)
		for _, open := range s.open {
			mayBeIts := !open.isEdit() && (step.tool == open || policy.Within(s.project, open.Roots...))
			if step.Author != history.Unsure || step.mayBeGits || step.tool.isEdit() || !mayBeIts {
				continue
			}
			open.Unsure = append(open.Unsure, unsureStep{id, step.earliest})
			if err := s.putTool(open); err != nil {
				return nil, nil, err
			}
		}
	}
	return ids, writes, nil
}
