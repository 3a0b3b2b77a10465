package pipeline

// This file undoes an edit whose files are still as it left them. Their older texts are then the answer, and no step
// needs folding ("undo, 5000 edits" in the benchmark).

import (
	"context"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
)

// plainEditToUndo returns the transaction that an undo is about, if that is an agent's, and has only changed the text
// of files that still have their names.
func (c *call) plainEditToUndo() (step history.Entry, found bool) {
	view := c.timeline.Unfolded()
	for candidate, err := range c.undoCandidates(view) {
		step, found = candidate, err == nil
		break
	}
	c.Damage = append(c.Damage, view.Damage...)
	isOther := func(file history.File) bool { return file.Created || file.Deleted || !disk.Exists(file.Path) }
	isAgents := step.Damage == nil && step.Author == history.ByAgent && step.Undoes == "" && !step.Undone
	isPlain := len(step.Files) > 0 && len(step.Folders) == 0 && !slices.ContainsFunc(step.Files, isOther)
	return step, found && isAgents && isPlain && len(c.Damage) == 0
}

// undoUntouched reports whether the undo was one for it. If not, it has done nothing, and undo finds any refusal.
func (c *call) undoUntouched(ctx context.Context) (_ *command.Result, handled bool, _ error) {
	step, found := c.plainEditToUndo()
	paths := changes.PathsOf(step)
	if !found || c.peers != nil && c.peers.Check(ctx, paths) != nil {
		return nil, false, nil //nolint:nilerr // undo reports it
	}
	now, err := c.today(ctx, paths)
	if err != nil {
		return nil, true, err
	}
	var reversals []changes.Reversal
	for i, file := range step.Files {
		current, isKnown := now.states[file.Path]
		before, after, unreadable := c.disk.Contents(step, i, current.Text)
		if !isKnown || unreadable != nil || current.TypedOn != nil {
			return nil, false, nil //nolint:nilerr // undo reports it
		}
		reversal, isUntouched := changes.Untouched(current.SeenAs(file.Buffer), before, after)
		if !isUntouched {
			return nil, false, nil
		}
		reversals = append(reversals, reversal)
	}
	result, err := c.restore(ctx, c.undoOf(step, c.timeline.Unfolded(), now), reversals)
	if err != nil {
		return result, true, err
	}
	result.Undone = step.ID
	if c.caller.Person && !c.DryRun {
		for _, row := range result.EachFile() {
			c.noteReverted(result.TransactionID, step.Agent, row.FilePath, step.Explanation)
		}
	}
	return result, true, nil
}
