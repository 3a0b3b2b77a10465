package pipeline

import (
	"context"
	"slices"

	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
)

// This file chooses what a rewind takes back.

func (c *call) rewind(ctx context.Context, view *changes.View) (*command.Result, error) {
	turns, err := view.TurnsFrom(c.caller.Roots, c.Selection.Turn)
	if err != nil {
		return nil, err
	}
	first := turns[len(turns)-1]
	entry := history.Entry{Author: history.ByUser, Explanation: first.Prompt}
	t := takeBack{view: view, title: "Rewind: ", entry: entry}
	for _, turn := range turns {
		t.steps, t.entry.TakesBack = append(t.steps, turn.Steps...), append(t.entry.TakesBack, turn.ID)
	}
	var result *command.Result
	if c.Exact {
		result, err = c.rewindExactly(ctx, t, first)
	} else {
		result, err = c.rewindTurns(ctx, t, turns)
	}
	if err != nil {
		return result, err
	}
	view.Report(first.Damage)
	if len(result.EachFile()) == 0 {
		result.Message = sentences("The files have nothing to take back since "+describeTurn(first)+".", result.Message)
	}
	result.Turn = first.ID
	return result, nil
}

func (c *call) rewindTurns(ctx context.Context, t takeBack, turns []changes.Turn) (_ *command.Result, err error) {
	written := t.view.Written(t.steps...)
	if t.now, err = c.today(ctx, written.Paths()); err != nil {
		return nil, err
	}
	t.picks = c.pickWhole(written.Changes(t.now.states, true))
	var passedOver []string
	for _, turn := range turns {
		isThere := func(pick changes.Pick) bool { return !pick.Change.PickTurn(turn.ID).IsEmpty() }
		if turn.Wrote() && !turn.TakenBack && !slices.ContainsFunc(t.picks, isThere) && len(c.caller.Skip) == 0 {
			passedOver = append(passedOver, turn.ID)
		}
	}
	t.entry.TakesBack = slices.DeleteFunc(t.entry.TakesBack, func(id string) bool {
		return slices.Contains(passedOver, id)
	})
	t.expect(written.Paths())
	result, err := c.takeBackForUser(ctx, t)
	if err == nil {
		result.PassedOver = passedOver
		result.Message = sentences(result.Message, describePassedOver(passedOver))
	}
	return result, err
}

// rewindExactly needs no weave: each file gets the state that it had at the prompt.
func (c *call) rewindExactly(ctx context.Context, t takeBack, first changes.Turn) (*command.Result, error) {
	then, err := t.view.FilesAt(first, t.view.InProjects)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(then))
	for i, file := range then {
		paths[i] = file.Path
	}
	if t.now, err = c.today(ctx, paths); err != nil {
		return nil, err
	}
	t.expect(paths)
	var reversals []changes.Reversal
	for _, file := range then {
		now, isKnown := t.now.states[file.Path]
		reversal := changes.Reversal{
			Now: now.SeenAs(file.FromBuffer), Then: changes.StateOf(file), Original: file, Count: 1,
		}
		if !isKnown || reversal.Now.Equal(reversal.Then) || slices.Contains(c.caller.Skip, file.Path) {
			continue
		}
		if now.Typed { // no step has the typing, so it is not known how much of it was there at the prompt
			return nil, plan.Conflict(t.now.files[file.Path], "has unsaved changes; nothing was rewound").
				Hint("Save or discard them first. Without exact, a rewind leaves them alone.")
		}
		reversals = append(reversals, reversal)
	}
	result := new(command.Result)
	if len(reversals) > 0 {
		if result, err = c.restore(ctx, t, reversals); err != nil {
			return result, err
		}
	}
	if !c.DryRun {
		for _, row := range result.EachFile() {
			c.noteReverted(result.TransactionID, first.Agent, row.FilePath)
		}
	}
	t.nameUnreached(result)
	return result, nil
}
