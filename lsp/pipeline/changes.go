package pipeline

// This file lists and keeps the agents' changes. Package changes has the logic; this gives it today's texts.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// A changeList is the changes that a request is about, and the files as they were listed.
type changeList struct {
	changes.List
	current map[string]*plan.File
	ranges  map[string][]changes.Range // the lines that it names of each file; nil for all of them
	turn    string                     // that it names
}

// pendingChanges lists the changes of the files that the request names or else of all under the roots.
func (c *call) pendingChanges(ctx context.Context) (changeList, error) {
	list := changeList{current: map[string]*plan.File{}}
	paths, err := c.changes.Paths(ctx)
	if err != nil {
		return list, err
	}
	if paths, list.ranges, err = c.namedChanges(paths); err != nil {
		return list, err
	}
	places := c.reachable(paths)
	list.List, err = c.changes.List(ctx, pathsOf(places), func() ([]changes.Current, error) {
		files, err := c.look(ctx, places, ofDirty)
		for _, file := range files {
			list.current[file.Place.Path] = file
		}
		return c.currents(files, c.openElsewhere(places)), err
	})
	if list.turn = c.Selection.Turn; list.turn == command.LastTurn {
		list.turn = changes.LastTurn(list.Files)
	}
	list.Files = slices.DeleteFunc(list.Files, func(f changes.File) bool {
		return slices.Contains(c.caller.Skip, f.Path) || list.current[f.Path].Problem != nil
	})
	return list, err
}

// noteUnbacked takes a transaction without a backup into the changes at once. The history can tell
// what it did only until its files change again.
func (c *call) noteUnbacked(ctx context.Context, t transaction) {
	if t.id == "" || c.backup() != disk.BackupNone {
		return
	}
	if err := c.changes.CatchUp(ctx); err != nil {
		slog.Warn("a change may not be listed", "transaction", t.id, "cause", err)
	}
}

// mayReach is a quick first test, which leaves out other projects' files.
func mayReach(caller command.Caller, path string) bool {
	return len(caller.Roots) == 0 || isUntitled(path) || policy.Within(path, caller.Roots...)
}

// ChangesStamp differs whenever the caller's changes may, for any reason but typing. It asks no editor.
func (e *Engine) ChangesStamp(caller command.Caller) string {
	return e.changes.Stamp(func(path string) bool { return mayReach(caller, path) })
}

// namedChanges returns those of the paths that the request names, by themselves or by a folder, and
// the lines that it names of them.
func (c *call) namedChanges(paths []string) ([]string, map[string][]changes.Range, error) {
	scope, ranges, whole := c.scope(), map[string][]changes.Range{}, map[string]bool{}
	for _, lines := range c.Selection.Files {
		place, err := c.locate(scope, lines.FilePath)
		if err != nil {
			return nil, nil, err
		}
		if whole[place.Path] = whole[place.Path] || lines.Line == 0; lines.Line > 0 {
			ranges[place.Path] = append(ranges[place.Path], changes.Range{First: lines.Line, Last: lines.EndLine})
		}
	}
	var named []string
	for _, path := range paths {
		for name := path; name != filepath.Dir(name) && !whole[path]; name = filepath.Dir(name) {
			whole[path] = whole[filepath.Dir(name)]
		}
		if whole[path] {
			delete(ranges, path)
		}
		if mayReach(c.caller, path) && (len(c.Selection.Files) == 0 || whole[path] || ranges[path] != nil) {
			named = append(named, path)
		}
	}
	return named, ranges, nil
}

func (c *call) currents(files []*plan.File, elsewhere map[string]bool) []changes.Current {
	isMidway := c.committing.Load() > 0 // a buffer may show an edit that the history does not have yet
	now := make([]changes.Current, len(files))
	for i, file := range files {
		exists := file.Exists && !isPlaceholder(file.Place, file.Buffer)
		now[i] = changes.Current{Text: changes.TextOf(file.Text), Exists: exists, Typed: file.Typed}
		now[i].Unsure = isMidway || file.Problem != nil || file.IsBehindItsFile() ||
			file.Buffer == nil && elsewhere[file.Place.Path]
	}
	return now
}

func (c *call) listChanges(ctx context.Context) (*command.Result, error) {
	c.queued()
	list, err := c.pendingChanges(ctx)
	result := &command.Result{Changes: command.ChangesResult{Files: []command.ChangedFile{}}}
	for _, f := range list.Files {
		result.Changes.Files = append(result.Changes.Files, c.describeChanges(f, list.current[f.Path]))
	}
	return result, err
}

func (c *call) describeChanges(f changes.File, now *plan.File) command.ChangedFile {
	row := command.ChangedFile{FilePath: f.Path, Created: f.Created, Deleted: f.Deleted, MovedFrom: f.MovedFrom}
	if row.Hunks = make([]command.Hunk, len(f.Hunks)); now.Buffer != nil {
		row.BufferVersion = &now.Buffer.Version
	}
	if c.IncludeBase {
		row.Base = new(f.Base())
	}
	for i, lines := range f.Lines() {
		h, by := f.Hunks[i], f.Hunks[i].Latest()
		row.Hunks[i] = command.Hunk{
			ID: h.ID, Line: lines.First, Old: string(h.Old), New: f.New(h),
			Caller: by.Agent, Explanation: by.Explanation, Turn: by.Turn, Edited: f.IsEdited(h),
		}
	}
	row.LinesAdded, row.LinesRemoved = f.CountLines(f.Hunks)
	return row
}

// picks returns the changes that the request chooses. A choice that names something must find it.
func (c *call) picks(list changeList) ([]changes.Pick, error) {
	var picks []changes.Pick
	for _, f := range list.Files {
		pick := f.PickAll()
		switch {
		case c.Selection.HunkID != "":
			pick = f.PickHunk(c.Selection.HunkID)
		case c.Selection.Turn != "":
			pick = f.PickTurn(list.turn)
		case list.ranges[f.Path] != nil:
			pick = f.PickLines(list.ranges[f.Path])
		}
		if !pick.IsEmpty() {
			picks = append(picks, pick)
		}
	}
	const listHint = "`emend changes` lists them."
	switch {
	case len(picks) > 0 || len(c.caller.Skip) > 0: // another editor may have them
	case c.Selection.HunkID != "":
		return nil, invalid("there is no change %.60q; it may have been kept or reverted", c.Selection.HunkID).
			Hint(listHint)
	case len(c.Selection.Files) > 0:
		return nil, invalid("there is no change in %s", describeLines(c.Selection.Files[0])).Hint(listHint)
	case c.Selection.Turn != "" && c.Selection.Turn != command.LastTurn:
		return nil, invalid("turn %.60q has no changes", c.Selection.Turn).Hint(listHint)
	}
	return picks, nil
}

func describeLines(lines command.Lines) string {
	if lines.Line == 0 {
		return lines.FilePath
	}
	return fmt.Sprintf("%s at line %d", lines.FilePath, lines.Line)
}

// countChanges counts an operation without hunks, such as a plain move, as one change.
func countChanges(picks []changes.Pick) (count int) {
	for _, pick := range picks {
		count += max(1, len(pick.Hunks))
	}
	return count
}

func (c *call) keep(ctx context.Context) (*command.Result, error) {
	ticket := c.queue.Barrier(c.caller.ID)
	defer ticket.Leave()
	if err := c.wait(ctx, ticket); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		list, err := c.pendingChanges(ctx)
		if err != nil {
			return nil, err
		}
		picks, err := c.picks(list)
		if err != nil {
			return nil, err
		}
		kept := make([]changes.File, len(picks))
		for i, pick := range picks {
			kept[i] = pick.File.Keep(pick.Hunks, pick.Operation)
		}
		switch err := c.changes.Replace(ctx, list.List, kept); {
		case err == nil:
			result := &command.Result{Hunks: countChanges(picks), Turn: list.turn}
			if len(picks) == 0 {
				result.Message = "There are no changes to keep."
			}
			return result, nil
		case !errors.Is(err, changes.ErrOutdated):
			return nil, err
		case attempt == mostAttempts:
			return nil, edits.Fail(edits.Conflict, "%w; nothing was kept", err).
				Hint("Try again once the agent has stopped.")
		}
	}
}

// endTurn tells the user how much the caller's turn has changed, and how to look.
func (c *call) endTurn(ctx context.Context) (*command.Result, error) {
	c.queued()
	list, err := c.pendingChanges(ctx)
	var files, added, removed int
	for _, f := range list.Files {
		pick := f.PickTurn(c.caller.Turn)
		if !pick.IsEmpty() {
			files++
		}
		plus, minus := f.CountLines(pick.Hunks)
		added, removed = added+plus, removed+minus
	}
	if err != nil || files == 0 {
		return nil, err
	}
	hint := cmp.Or(c.can().ChangesHint, "`emend changes`")
	message := fmt.Sprintf("%s changed %s (+%d -%d). To look: %s",
		c.agentName(), counted(files, "file"), added, removed, hint)
	if c.editor != nil {
		c.editor.Tell(message, false)
	}
	return &command.Result{Message: message}, nil
}
