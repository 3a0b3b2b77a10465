package authors

// This file keeps track of the tools that have begun and not ended.

import (
	"context"
	"errors"
	"slices"
	"time"

	"emend/buffers/git"
	"emend/buffers/history"
	"emend/buffers/snapshot"
	"emend/lsp/policy"
)

// The kinds of record.
const (
	toolKind       = "tool"       // by session and call
	unrecordedKind = "unrecorded" // by session and time
)

// openFor is how long a tool may take. After that its agent is taken to have died.
const openFor = time.Hour

// A Tool is one call of an agent's own tool.
type Tool struct {
	Agent
	Call        string // pairs its two events
	Explanation string
	Roots       []string // the projects that a command may write anywhere in; none for an edit tool
	UsesStash   bool     // a command's text mentions git's
	PopsStash   bool
	MovedNames  [][]string // for each mv in a command's text, the last parts of its paths

	// The rest is the recorder's.
	Began    time.Time
	Blind    bool                 // the scan before it ran out of time
	ReflogAt map[string]string    // of a command: the end of each repository's reflog as it began
	Cursor   history.Cursor       // of an edit tool: the end of the history as it began
	Named    map[string]namedFile // of an edit tool
	Unsure   []unsureStep         // of a command: the steps that its end would confirm
}

// An unsureStep is one that a scan found while a command was open.
type unsureStep struct {
	ID       string
	Earliest time.Time // of its files' change times
}

func (t *Tool) key() string { return t.Session + " " + t.Call }

func (t *Tool) isEdit() bool { return len(t.Roots) == 0 }

func (t *Tool) mayWrite(path string) bool {
	_, isNamed := t.Named[path]
	return isNamed || policy.Within(path, t.Roots...)
}

// openTools returns those of all conversations, the latest first.
func openTools(store *history.Store) (tools []*Tool) {
	for record, err := range store.List(toolKind, "") {
		open := new(Tool)
		switch {
		case err != nil || record.Decode(open) != nil: // what it writes is then the user's, which loses nothing
		case time.Since(open.Began) > openFor:
			_ = store.Delete(toolKind, record.Key) // pruning removes it otherwise
		default:
			tools = append(tools, open)
		}
	}
	slices.SortFunc(tools, func(a, b *Tool) int { return b.Began.Compare(a.Began) })
	return tools
}

func (r *Recorder) openTools() []*Tool { return openTools(r.history) }

func (r *Recorder) putTool(tool *Tool) error {
	var versions []string
	for _, named := range tool.Named {
		versions = append(versions, named.Version)
	}
	return r.history.Put(toolKind, tool.key(), tool, versions...)
}

// MovesDuringCommands returns those of a repository's HEAD since the earliest command began that may still be at work.
func MovesDuringCommands(ctx context.Context, store *history.Store, repository *git.Repository) ([]git.Move, error) {
	for _, open := range slices.Backward(openTools(store)) {
		if policy.Within(repository.Root, open.Roots...) {
			moves, _, err := repository.Reflog(ctx, open.ReflogAt[repository.Root])
			return moves, err
		}
	}
	return nil, nil
}

// TurnAtWork returns the turn of the latest command that is open in a project, or "".
func (r *Recorder) TurnAtWork(project string) string {
	for _, open := range r.openTools() {
		if policy.Within(project, open.Roots...) {
			return open.Turn
		}
	}
	return ""
}

// BeginCommand records all that has been written so far, so that it is not taken for the command's.
func (r *Recorder) BeginCommand(ctx context.Context, tool Tool) (Report, error) {
	report, err := r.scanAll(ctx, tool.Roots, nil)
	if err != nil {
		return report, err // the command's writes could not be told from earlier ones
	}
	tool.Began = time.Now()
	tool.Blind = report.unfinished
	tool.ReflogAt = report.reflogAt
	return report, r.putTool(&tool)
}

// An Ending is what a host says as a tool ends.
type Ending struct {
	Session, Call string
	Duration      time.Duration // without the wait for the user's permission; 0 if it is not known
	Background    bool          // a command goes on running
	Input         Input         // of an edit tool
	Roots         []string      // the conversation's projects
}

// End records what a tool has written, as its agent's.
func (r *Recorder) End(ctx context.Context, end Ending) (Report, error) {
	tool := &Tool{Agent: Agent{Session: end.Session}, Call: end.Call}
	if found, err := r.history.Get(toolKind, tool.key(), tool); !found || time.Since(tool.Began) > openFor {
		return Report{}, err
	}
	if tool.isEdit() {
		return r.endEdit(ctx, tool, end)
	}
	ended := &endedTool{Tool: tool}
	if end.Duration > 0 {
		ended.notBefore = time.Now().Add(-end.Duration - spanTolerance)
	}
	if began := tool.Began.Add(-snapshot.Tick(tool.Began)); tool.Blind && began.After(ended.notBefore) {
		ended.notBefore = began
	}
	report, err := r.scanAll(ctx, tool.Roots, ended)
	if err != nil {
		return report, err // it stays open, so that the next scan finds its writes unsure
	}
	unlock, err := r.lock(ctx, tool.Roots...)
	if err != nil {
		return report, err
	}
	defer unlock()
	// Scans in other processes may have added to its record meanwhile.
	_, _ = r.history.Get(toolKind, tool.key(), tool)
	err = r.confirm(ended)
	if end.Background || report.unfinished {
		tool.Unsure = nil
		return report, errors.Join(err, r.putTool(tool))
	}
	return report, errors.Join(err, r.history.Delete(toolKind, tool.key()))
}

// spanTolerance allows for the time between a command's end and its hook.
const spanTolerance = time.Second

// An endedTool is one that has just reported its end.
type endedTool struct {
	*Tool
	notBefore time.Time // what was written earlier is not its work
	input     *Input    // of an edit tool that wrote elsewhere than it said: only what this explains is its work
}

// confirm makes the steps that were found while a command ran its agent's, and no other command's.
func (r *Recorder) confirm(ended *endedTool) error {
	entry := ended.entry(ended.Roots[0], ended.Explanation)
	for _, step := range ended.Unsure {
		if !step.Earliest.Before(ended.notBefore) {
			entry.Confirms = append(entry.Confirms, step.ID)
		}
	}
	if len(entry.Confirms) == 0 {
		return nil
	}
	_, err := r.disk.Record(entry, nil)
	for _, other := range r.openTools() {
		count := len(other.Unsure)
		other.Unsure = slices.DeleteFunc(other.Unsure, func(step unsureStep) bool {
			return slices.Contains(entry.Confirms, step.ID)
		})
		if len(other.Unsure) < count {
			err = errors.Join(err, r.putTool(other))
		}
	}
	return err
}
