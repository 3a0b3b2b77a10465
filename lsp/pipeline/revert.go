package pipeline

// This file chooses what a revert takes back.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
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
	isUnknown  bool     // none of it is undecided, but it wrote files that are not recorded or cannot be read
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
		if !turn.Wrote() && !turn.Omitted() {
			continue
		}
		chosen, err = c.examineTurn(ctx, view, turn)
		if err != nil || len(chosen.undecided) > 0 || chosen.isKept || chosen.isUnknown {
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
	isUnreadable := func(path string) bool { return now.files[path] != nil && now.files[path].Problem != nil }
	chosen.isUnknown = len(chosen.undecided) == 0 && !turn.TakenBack &&
		(turn.Omitted() || slices.ContainsFunc(written.Paths(), isUnreadable))
	return chosen, nil
}

func (c *call) revertTurn(ctx context.Context, view *changes.View) (*command.Result, error) {
	turn, err := c.chooseTurn(ctx, view)
	passed := describePassedOver(turn.passedOver)
	switch {
	case err != nil:
		return nil, err
	case turn.isKept && len(c.caller.Skip) == 0:
		return &command.Result{Turn: turn.ID}, invalid("%s has been kept or committed by you, so nothing was reverted",
			describeTurn(turn.Turn)).Hint("`emend rewind "+turn.ID+"` takes it back all the same.", earlierTurnHint)
	case turn.isUnknown && len(c.caller.Skip) == 0:
		return &command.Result{Turn: turn.ID}, invalid("%s changed files that are not recorded or cannot be read, "+
			"so nothing was reverted", describeTurn(turn.Turn)).Hint(earlierTurnHint)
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

const earlierTurnHint = "To revert an earlier turn, name it; `emend turns` lists them."

func describePassedOver(turns []string) string {
	if len(turns) == 0 {
		return ""
	}
	return fmt.Sprintf("Passed over, since the files or their open buffers lack what they wrote: turn %.200s.",
		strings.Join(turns, ", "))
}

func describeTurn(turn changes.Turn) string {
	if turn.Prompt == "" {
		return "turn " + turn.ID
	}
	return fmt.Sprintf("turn %s (%.60q)", turn.ID, turn.Prompt)
}
