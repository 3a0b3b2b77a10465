package pipeline

// This file opens the timeline for a call, and tells it what the files are today.

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"emend/buffers/disk"
	"emend/lsp/changes"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// scanWait bounds a scan. One that it cuts short goes on the next time.
const scanWait = 8 * time.Second

// openTimeline records what has been written by other programs, and returns the timeline with all that.
func (c *call) openTimeline(ctx context.Context) (*changes.View, error) {
	var damage []error
	if !c.SkipsScan {
		damage = c.scan(ctx)
	}
	view, err := c.timeline.Open(ctx, c.caller.Roots)
	if err != nil {
		return nil, err
	}
	if missing := view.Missing(); len(missing) > 0 && c.findMoved(ctx, view, missing) {
		damage = append(damage, view.Damage...)
		if view, err = c.timeline.Open(ctx, c.caller.Roots); err != nil {
			return nil, err
		}
	}
	for _, found := range slices.Concat(c.Damage, damage) {
		view.Report(found)
	}
	if err := view.SettleCommits(ctx); err != nil {
		view.Report(fmt.Errorf("changes that you have committed may count as undecided, since %w", err))
	}
	return view, nil
}

// scan returns the damage that it meets. Without a scan, what is not recorded is the user's, which loses nothing.
func (c *call) scan(ctx context.Context) []error {
	if c.caller.ReadOnly != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, scanWait)
	defer cancel()
	report, err := c.recorder.Scan(ctx, c.caller.Roots)
	if err != nil {
		return append(report.Damage, fmt.Errorf("the latest writes are not recorded: %w", err))
	}
	return report.Damage
}

// findMoved looks for files with changes that are missing, and reports whether the timeline may have more steps now.
func (c *call) findMoved(ctx context.Context, view *changes.View, missing []string) (found bool) {
	byProject := map[string]map[*disk.File]time.Time{}
	for _, path := range missing {
		if c.recorder.Follows(path) {
			found = c.SkipsScan
			continue
		}
		if state, seen, ok := view.LastSeen(path); ok && mayReach(c.caller, path) {
			project := c.projectOf(path)
			if byProject[project] == nil {
				byProject[project] = map[*disk.File]time.Time{}
			}
			byProject[project][&disk.File{Path: path, Text: state.Text}] = seen
		}
	}
	if found {
		view.Damage = append(view.Damage, c.scan(ctx)...)
	}
	for project, files := range byProject {
		moved, err := c.recorder.FindMoved(ctx, project, files, view.Knows)
		if err != nil {
			slog.Warn("a missing file's changes may have moved with it", "cause", err)
		}
		found = found || moved
	}
	return found
}

// describeDamage words what a call has found wrong with the history.
func describeDamage(view *changes.View) string {
	const mostNamed = 3
	if view == nil || len(view.Damage) == 0 {
		return ""
	}
	message := ""
	for _, damage := range view.Damage[:min(len(view.Damage), mostNamed)] {
		message = sentences(message, fmt.Sprintf("Warning: %v.", damage))
	}
	return sentences(message, "`emend doctor` says more.")
}

// withTimeline makes a handler of a command that works on the timeline.
func withTimeline(run func(*call, context.Context, *changes.View) (*command.Result, error)) handler {
	return func(c *call, ctx context.Context) (*command.Result, error) {
		if c.Command.ReadOnly {
			c.queued()
		} else { // what it is about depends on the caller's earlier calls
			c.ticket = c.queue.Barrier(c.caller.ID)
			defer c.ticket.Leave()
			if err := c.wait(ctx, c.ticket); err != nil {
				return nil, err
			}
		}
		if c.Command.Name == command.Undo {
			if result, handled, err := c.undoUntouched(ctx); handled {
				return result, err
			}
		}
		view, err := c.openTimeline(ctx)
		if err != nil {
			return nil, err
		}
		result, err := run(c, ctx, view)
		damage := describeDamage(view)
		switch {
		case damage == "":
		case err != nil:
			err = withHint(err, damage)
		case result == nil:
			result = &command.Result{Message: damage}
		default:
			result.Message = sentences(result.Message, damage)
		}
		return result, err
	}
}

// A today is some files as they are now.
type today struct {
	states map[string]changes.Current // of those that can be read
	files  map[string]*plan.File
}

// today looks at those of the paths that the caller may touch.
func (c *call) today(ctx context.Context, paths []string) (today, error) {
	now := today{map[string]changes.Current{}, map[string]*plan.File{}}
	var list placeList
	scope := c.scope()
	for _, path := range paths {
		if !mayReach(c.caller, path) {
			continue
		}
		place, err := c.locateEntry(scope, path)
		if respelled, differs := place.AsSpelled(); differs {
			place = respelled // the disk has the name in other letters, which is another file's
		}
		if err == nil && place.Path == path {
			list.add(place)
		}
	}
	files, err := c.look(ctx, list.places, ofEntries)
	for _, file := range files {
		now.files[file.Place.Path] = file
		if file.Problem == nil {
			now.states[file.Place.Path] = currentOf(file)
		}
	}
	return now, err
}

func currentOf(file *plan.File) changes.Current {
	if file.Buffer == nil {
		return changes.Current{State: changes.StateOf(file.Disk)}
	}
	inBuffer := disk.File{Path: file.Place.Path, Exists: true, FromBuffer: true}
	if file.HasFile() && file.Disk.Encoding != disk.Binary {
		inBuffer.Mode, inBuffer.Encoding, inBuffer.FromBuffer = file.Disk.Mode, file.Disk.Encoding, false
	}
	inBuffer.Text = file.Text
	current := changes.Current{State: changes.StateOf(&inBuffer), Typed: file.Typed}
	if !file.Dirty && file.HasFile() && file.Disk.Text != file.Text {
		current.OnDisk = new(changes.StateOf(file.Disk).Text)
	}
	if file.IsBehindItsFile() {
		inBuffer.Text = *file.Buffer.Saved
		current.TypedOn = new(changes.StateOf(&inBuffer).Text)
	}
	return current
}

// mayReach is a quick first test, which leaves out other projects' files.
func mayReach(caller command.Caller, path string) bool {
	return len(caller.Roots) == 0 || changes.IsUntitled(path) || policy.Within(path, caller.Roots...)
}

// ChangesStamp differs whenever the caller's changes may, for any reason but typing. It asks no editor. With it comes
// what the user must be told of damage, since the next call would find that mended.
func (e *Engine) ChangesStamp(ctx context.Context, caller command.Caller) (stamp, damage string) {
	view, err := e.timeline.Open(ctx, caller.Roots)
	if err != nil {
		return err.Error(), "" // listing the changes reports it
	}
	return view.Stamp(), describeDamage(view)
}

// NoteSave keeps the user's save of a file from being taken for the work of an agent's tool.
func (e *Engine) NoteSave(ctx context.Context, path string, before, after *string) error {
	if !filepath.IsAbs(path) {
		return nil
	}
	_, hadClashed := e.warned.LoadAndDelete(path)
	return e.recorder.NoteSave(ctx, authors.Save{Path: path, Before: before, After: after, Overwrites: hadClashed})
}

// noteUnbacked folds a transaction without a backup at once. The history can tell what it did only until its files
// change again.
func (c *call) noteUnbacked(ctx context.Context, t transaction) {
	if t.id == "" || c.backup() != disk.BackupNone {
		return
	}
	if _, err := c.timeline.Open(ctx, c.caller.Roots); err != nil {
		slog.Warn("a change may not be listed", "transaction", t.id, "cause", err)
	}
}
