package pipeline

// This file chooses what revert and rewind take back.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
)

func (c *call) revert(ctx context.Context, view *changes.View) (*command.Result, error) {
	if c.Selection.Turn != "" {
		return c.revertTurn(ctx, view)
	}
	all, now, err := c.undecided(ctx, view)
	if err != nil {
		return nil, err
	}
	picks, err := c.decide(all, "")
	if err != nil || len(picks) == 0 {
		return &command.Result{Message: "There are no changes to revert."}, err
	}
	return c.takeBackForUser(ctx, takeBack{view: view, now: now, picks: picks, title: "Revert: "})
}

func (c *call) takeBackForUser(ctx context.Context, t takeBack) (*command.Result, error) {
	t.entry.Author = history.ByUser
	result, done, err := c.takeBack(ctx, t)
	if err != nil {
		return result, err
	}
	result.Hunks = countChanges(done)
	t.nameUnreached(result)
	if !c.DryRun && len(done) > 0 {
		c.noteRevertedPicks(result.TransactionID, done)
		result.Message = sentences(result.Message, c.describeGitsCopies(ctx, done))
	}
	return result, nil
}

// A chosenTurn is the turn that a request names, with what is still there of it.
type chosenTurn struct {
	changes.Turn
	now        today
	undecided  []changes.Change
	isKept     bool     // it is there, and nothing of it is undecided
	passedOver []string // later turns that wrote something, which something other than revert has taken away
}

// mostTurnsTried bounds the search for the last turn that is still there.
const mostTurnsTried = 200

// chooseTurn finds the turn that was named, or else the last that wrote something and has not been taken back.
func (c *call) chooseTurn(ctx context.Context, view *changes.View) (chosen chosenTurn, _ error) {
	if id := c.Selection.Turn; id != command.LastTurn {
		turns, err := view.TurnsFrom(c.caller.Roots, id)
		if err != nil {
			return chosen, err
		}
		return c.examineTurn(ctx, view, turns[len(turns)-1])
	}
	var passedOver []string
	tried := 0
	for turn, err := range view.Turns(c.caller.Roots) {
		if err != nil {
			return chosen, err
		}
		if turn.Damage != nil {
			return chosen, withHint(damaged(turn.Damage), "The last turn is not known. Name one of `emend turns`.")
		}
		if !turn.Wrote() {
			continue
		}
		if chosen, err = c.examineTurn(ctx, view, turn); err != nil || len(chosen.undecided) > 0 || chosen.isKept {
			chosen.passedOver = passedOver
			return chosen, err
		}
		if !turn.TakenBack {
			passedOver = append(passedOver, turn.ID)
		}
		tried++
		if tried == mostTurnsTried {
			break
		}
	}
	return chosenTurn{passedOver: passedOver}, nil
}

func (c *call) examineTurn(ctx context.Context, view *changes.View, turn changes.Turn) (chosenTurn, error) {
	written := view.Written(turn.Steps...)
	now, err := c.today(ctx, written.Paths())
	chosen := chosenTurn{Turn: turn, now: now}
	// What a turn removed of an earlier turn's is absent both before that one and after this one.
	isListed := func(change changes.Change) bool { return !change.PickTurn(turn.ID).IsEmpty() }
	if err != nil || turn.TakenBack && !slices.ContainsFunc(view.Changes(now.states), isListed) {
		return chosen, err
	}
	chosen.undecided = written.Changes(now.states, false)
	chosen.isKept = len(chosen.undecided) == 0 && len(written.Changes(now.states, true)) > 0
	return chosen, nil
}

func (c *call) revertTurn(ctx context.Context, view *changes.View) (*command.Result, error) {
	turn, err := c.chooseTurn(ctx, view)
	passed := ""
	if len(turn.passedOver) > 0 {
		passed = fmt.Sprintf("Passed over, since the files no longer have what they wrote: %.200s.",
			"turn "+strings.Join(turn.passedOver, ", "))
	}
	switch {
	case err != nil:
		return nil, err
	case turn.isKept && len(c.caller.Skip) == 0:
		return &command.Result{Turn: turn.ID}, invalid("%s has been kept or committed by you, so nothing was reverted",
			describeTurn(turn.Turn)).Hint("`emend rewind "+turn.ID+"` takes it back all the same.",
			"To revert an earlier turn, name it; `emend turns` lists them.")
	case len(turn.undecided) == 0 && c.Selection.Turn != command.LastTurn && len(c.caller.Skip) == 0:
		return nil, invalid("turn %.60q has no changes", turn.ID).Hint("`emend changes` lists them.")
	case len(turn.undecided) == 0:
		return &command.Result{Message: sentences("There are no changes to revert.", passed)}, nil
	}
	t := takeBack{view: view, now: turn.now, picks: c.pickWhole(turn.undecided), steps: turn.Steps, title: "Revert: "}
	t.entry = history.Entry{TakesBack: []string{turn.ID}, Explanation: turn.Prompt}
	t.expect(view.Written(turn.Steps...).Paths())
	result, err := c.takeBackForUser(ctx, t)
	if result != nil {
		result.Turn, result.PassedOver = turn.ID, turn.passedOver
	}
	if err != nil {
		return result, withHint(err, "That is "+describeTurn(turn.Turn)+".")
	}
	result.Message = sentences("That is "+describeTurn(turn.Turn)+".", passed, result.Message)
	return result, nil
}

// pickWhole chooses all the changes of the files that are not another editor's.
func (c *call) pickWhole(all []changes.Change) (picks []changes.Pick) {
	for _, change := range all {
		if !slices.Contains(c.caller.Skip, change.TodaysPath()) {
			picks = append(picks, change.PickAll())
		}
	}
	return picks
}

func describeTurn(turn changes.Turn) string {
	if turn.Prompt == "" {
		return "turn " + turn.ID
	}
	return fmt.Sprintf("turn %s (%.60q)", turn.ID, turn.Prompt)
}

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
		result, err = c.rewindTurns(ctx, t)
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

func (c *call) rewindTurns(ctx context.Context, t takeBack) (_ *command.Result, err error) {
	written := t.view.Written(t.steps...)
	if t.now, err = c.today(ctx, written.Paths()); err != nil {
		return nil, err
	}
	t.picks = c.pickWhole(written.Changes(t.now.states, true))
	t.expect(written.Paths())
	return c.takeBackForUser(ctx, t)
}

// expect notes which of the files to take back cannot be looked at. They stay as they are, and so does their turn.
func (t *takeBack) expect(paths []string) {
	for _, path := range paths {
		if _, isKnown := t.now.states[path]; !isKnown {
			t.unreached = append(t.unreached, path)
			t.entry.TakesBack = nil
		}
	}
}

func (t *takeBack) nameUnreached(result *command.Result) {
	if len(t.unreached) > 0 {
		result.Left = append(result.Left, t.unreached...)
		result.Message = sentences(result.Message,
			"Left, since they are outside the roots, protected or unreadable: "+someOf(t.unreached)+".")
	}
}

// rewindExactly needs no weave: each file gets the state that it had at the prompt.
func (c *call) rewindExactly(ctx context.Context, t takeBack, first changes.Turn) (*command.Result, error) {
	then, err := t.view.FilesAt(first, t.view.Covers)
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

// rewoundPaths returns the files that a rewind may write.
func (c *call) rewoundPaths(view *changes.View) (paths []string) {
	turns, err := view.TurnsFrom(c.caller.Roots, c.Selection.Turn)
	if err != nil {
		return nil // running it gives the refusal
	}
	var steps []history.Entry
	for _, turn := range turns {
		steps = append(steps, turn.Steps...)
	}
	paths = view.Written(steps...).Paths()
	if c.Exact {
		_, _ = view.FilesAt(turns[len(turns)-1], func(path string) bool {
			paths = append(paths, path)
			return false // its bytes are not needed
		})
	}
	return paths
}
