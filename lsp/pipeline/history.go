package pipeline

// This file holds the commands that show the past: history, turns and show.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits/diff"
	"emend/lsp/changes"
	"emend/lsp/command"
)

// recentTransactions returns the latest under the caller's roots, and the damaged ones that may be.
func (c *call) recentTransactions(view *changes.View) (recent []history.Entry, _ error) {
	scope := c.scope()
	for step, err := range view.Steps() {
		if err != nil {
			return nil, err
		}
		if changes.IsTransaction(step) && c.isUnderRoots(scope, step) {
			recent = append(recent, step)
		}
		if len(recent) == c.Limit {
			break
		}
	}
	return recent, nil
}

func (c *call) listTransactions(ctx context.Context, view *changes.View) (*command.Result, error) {
	recent, err := c.recentTransactions(view)
	if err != nil {
		return nil, err
	}
	rows, err := c.describeTransactions(ctx, view, recent)
	return &command.Result{History: command.HistoryResult{Transactions: rows}}, err
}

func (c *call) describeTransactions(
	ctx context.Context, view *changes.View, steps []history.Entry,
) ([]command.Transaction, error) {
	paths := view.Written(steps...).Paths()
	elsewhere := c.openElsewhere(paths) // what stands in another editor's buffers cannot be told here
	now, err := c.today(ctx, slices.DeleteFunc(paths, func(path string) bool { return elsewhere[path] }))
	rows := make([]command.Transaction, len(steps))
	for i, step := range steps {
		rows[i] = describeTransaction(step, goneFiles(view.Written(step), step, now))
	}
	return rows, err
}

// goneFiles returns those of a transaction's files that are known to have nothing of it.
func goneFiles(written changes.Written, step history.Entry, now today) map[string]bool {
	isUnknown := func(path string) bool {
		_, isKnown := now.states[path]
		return !isKnown
	}
	if step.Undone || slices.ContainsFunc(written.Paths(), isUnknown) {
		return nil
	}
	gone := map[string]bool{}
	for _, file := range step.Files {
		gone[file.Path] = written.Has(file.Path)
	}
	for _, change := range written.Changes(now.states, true) {
		for _, name := range change.Names() {
			delete(gone, name)
		}
	}
	return gone
}

func describeTransaction(step history.Entry, gone map[string]bool) command.Transaction {
	row := command.Transaction{
		ID: step.ID, Time: step.Time, Command: step.Command, Agent: step.Agent, Explanation: step.Explanation,
		Turn: step.Turn, Undoes: step.Undoes, Unsure: step.Author == history.Unsure, Files: describeFiles(step),
	}
	for i, file := range row.Files {
		row.Files[i].Gone = gone[file.FilePath]
	}
	switch {
	case step.Damage != nil:
		row.State = command.Damaged
	case step.Undone:
		row.State = command.Undone
	case !slices.ContainsFunc(row.Files, func(file command.TransactionFile) bool { return !file.Gone }):
		row.State = command.Gone
	}
	return row
}

func describeFiles(step history.Entry) (rows []command.TransactionFile) {
	if len(step.Files) == 0 {
		for _, path := range changes.PathsOf(step) {
			rows = append(rows, command.TransactionFile{FilePath: path, Kind: command.Kept})
		}
	}
	departures := changes.Departures(step)
	for i, file := range step.Files {
		row := command.TransactionFile{
			FilePath: file.Path, Kind: command.Edit, LinesAdded: file.Added, LinesRemoved: file.Removed,
		}
		switch departure, moved := departures[i]; {
		case file.MovedTo > 0:
			continue
		case moved:
			row.Kind, row.MovedFrom = command.Move, step.Files[departure].Path
		case file.Created:
			row.Kind = command.Create
		case file.Deleted:
			row.Kind = command.Delete
		}
		rows = append(rows, row)
	}
	return rows
}

func (c *call) listTurns(_ context.Context, view *changes.View) (*command.Result, error) {
	result := &command.Result{Turns: command.TurnsResult{Turns: []command.Turn{}}}
	for turn, err := range view.Turns(c.caller.Roots) {
		if err != nil {
			return nil, err
		}
		result.Turns.Turns = append(result.Turns.Turns, c.describeTurn(turn))
		view.Report(turn.Damage)
		if len(result.Turns.Turns) == c.Limit {
			break
		}
	}
	return result, nil
}

// describeTurn adds up what the turn's steps did to each file.
func (c *call) describeTurn(turn changes.Turn) command.Turn {
	row := command.Turn{ID: turn.ID, Time: turn.Time, Agent: turn.Agent, Prompt: turn.Prompt, TakenBack: turn.TakenBack}
	byPath := map[string]command.TransactionFile{}
	for _, step := range turn.Steps {
		row.Unsure = row.Unsure || step.Author == history.Unsure && len(step.Files) > 0
		for _, later := range describeFiles(step) {
			formerName := cmp.Or(later.MovedFrom, later.FilePath)
			if earlier, found := byPath[formerName]; found {
				later = combineFiles(earlier, later)
			}
			delete(byPath, formerName)
			byPath[later.FilePath] = later
		}
	}
	row.Files = []command.TransactionFile{}
	for path, file := range byPath {
		if file.Kind != "" && mayReach(c.caller, path) {
			row.Files = append(row.Files, file)
		}
	}
	slices.SortFunc(row.Files, func(a, b command.TransactionFile) int { return cmp.Compare(a.FilePath, b.FilePath) })
	return row
}

// combineFiles returns what two steps in a row did to one file. Its kind is "" if it was created and deleted again.
func combineFiles(earlier, later command.TransactionFile) command.TransactionFile {
	later.LinesAdded += earlier.LinesAdded
	later.LinesRemoved += earlier.LinesRemoved
	later.MovedFrom = cmp.Or(earlier.MovedFrom, later.MovedFrom)
	switch {
	case earlier.Kind == command.Create && later.Kind == command.Delete:
		return command.TransactionFile{FilePath: later.FilePath}
	case earlier.Kind == command.Create:
		later.Kind, later.MovedFrom = command.Create, ""
	case later.Kind == command.Delete:
		later.MovedFrom = ""
	case later.MovedFrom != "":
		later.Kind = command.Move
	case earlier.Kind == command.Delete:
		later.Kind = command.Edit
	}
	return later
}

// show takes an id for a transaction's, and else for a turn's.
func (c *call) show(ctx context.Context, view *changes.View) (*command.Result, error) {
	if c.TransactionID != "" {
		for step, err := range c.undoCandidates(view) {
			if err != nil {
				return nil, err
			}
			return c.showTransaction(ctx, view, step)
		}
	}
	turns, err := view.TurnsFrom(c.caller.Roots, cmp.Or(c.Selection.Turn, c.TransactionID))
	if err != nil && c.TransactionID != "" {
		return nil, unknownTransaction(c.TransactionID)
	}
	if err != nil {
		return nil, err
	}
	turn := turns[len(turns)-1]
	view.Report(turn.Damage)
	patch, err := c.patchOf(turn.Steps...)
	result := &command.Result{DiffPreview: patch}
	result.Turns.Turns = []command.Turn{c.describeTurn(turn)}
	return result, err
}

func (c *call) showTransaction(ctx context.Context, view *changes.View, step history.Entry) (*command.Result, error) {
	if step.Damage != nil {
		return nil, damaged(step.Damage)
	}
	scope := c.scope()
	for _, file := range step.Files {
		if _, err := c.locateEntry(scope, file.Path); err != nil {
			return nil, command.PartError{Err: err, Path: file.Path}
		}
	}
	patch, err := c.patchOf(step)
	if err != nil {
		return nil, err
	}
	rows, err := c.describeTransactions(ctx, view, []history.Entry{step})
	return &command.Result{DiffPreview: patch, History: command.HistoryResult{Transactions: rows}}, err
}

// patchOf returns what some steps did to the files that the caller may read, as a unified diff.
func (c *call) patchOf(steps ...history.Entry) (string, error) {
	rewrites, err := c.timeline.Rewrites(steps, func(path string) string {
		file, err := disk.ReadAny(path, c.rules.Limits.FileBytes)
		if err != nil {
			return ""
		}
		return file.Text
	})
	scope := c.scope()
	isReachable := true
	side := func(file *disk.File) (diff.Side, string) {
		if !file.Exists {
			return diff.Side{}, ""
		}
		place, err := c.locateEntry(scope, file.Path)
		isReachable = isReachable && err == nil
		return diff.Side{Path: place.Relative, Executable: file.Mode&0o100 != 0}, changes.StateOf(file).Text
	}
	var patch strings.Builder
	for _, rewrite := range rewrites {
		isReachable = true
		from, before := side(rewrite.Before)
		to, after := side(rewrite.After)
		if isReachable {
			patch.WriteString(diff.Unified(from, to, before, diff.Lines(before, after)))
		}
	}
	return patch.String(), err
}
