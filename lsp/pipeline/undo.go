package pipeline

// This file chooses the transaction to undo.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// errGone reports that something other than undo has taken a transaction back.
var errGone = errors.New("is gone already: the files no longer hold its changes")

// isUnderRoots reports whether any of a step's files is, or whether damage leaves that open.
func (c *call) isUnderRoots(scope policy.Scope, step history.Entry) bool {
	return step.Damage != nil || slices.ContainsFunc(changes.PathsOf(step), func(path string) bool {
		if !mayReach(c.caller, path) {
			return false
		}
		_, err := c.locateEntry(scope, path)
		return err == nil || edits.AsFailure(err, "").Code == edits.ProtectedPath
	})
}

// undoCandidates yields the transactions that the request may mean, the likeliest first. A damaged
// one is among them, so that undo never goes past it unasked.
func (c *call) undoCandidates(view *changes.View) iter.Seq2[history.Entry, error] {
	scope := c.scope()
	isCandidate := func(step history.Entry) bool {
		switch {
		case !changes.IsTransaction(step):
			return false
		case c.TransactionID != "":
			return step.ID == c.TransactionID
		case step.Undone || step.Undoes != "":
			return false
		case c.caller.Person:
			return c.isUnderRoots(scope, step)
		}
		return step.Caller == c.caller.ID || step.Damage != nil
	}
	return func(yield func(history.Entry, error) bool) {
		for step, err := range view.Steps() {
			if (err != nil || isCandidate(step)) && !yield(step, err) {
				return
			}
		}
	}
}

// undo takes back the transaction that was named or else the latest that still stands.
func (c *call) undo(ctx context.Context, view *changes.View) (*command.Result, error) {
	next, stop := iter.Pull2(c.undoCandidates(view))
	defer stop()
	var passedOver []string
	for {
		step, err, ok := next()
		if err != nil {
			return nil, err
		}
		if !ok {
			return &command.Result{PassedOver: passedOver}, c.nothingToUndo(passedOver)
		}
		result, err := c.undoStep(ctx, view, step)
		if errors.Is(err, errGone) && c.TransactionID == "" {
			passedOver = append(passedOver, step.ID)
			continue
		}
		result = cmp.Or(result, new(command.Result))
		result.PassedOver = passedOver
		if err == nil {
			result.Undone, result.Message = step.ID, sentences(describeGone(passedOver), result.Message)
		} else if c.TransactionID == "" {
			earlier, _, _ := next()
			c.nameWayPast(err, earlier.ID)
		}
		return result, err
	}
}

func (c *call) nothingToUndo(passedOver []string) error {
	if c.TransactionID != "" {
		return unknownTransaction(c.TransactionID)
	}
	return invalid("%s", sentences("there is nothing to undo", describeGone(passedOver))).
		Hint("To undo another caller's change, give its transaction_id.")
}

func unknownTransaction(id string) error {
	return invalid("the history has no transaction %.40q; it may have been pruned", id).
		Hint("`emend history` lists the transactions.")
}

func describeGone(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return fmt.Sprintf("Passed over as gone, since something else has taken it back already: %.200s.",
		strings.Join(ids, ", "))
}

// nameWayPast adds to a refusal how to undo the transaction before, so that undo is never stuck.
func (c *call) nameWayPast(err error, earlierID string) {
	failure, ok := errors.AsType[*edits.Failure](err)
	if !ok || earlierID == "" || failure.Code != edits.Conflict && failure.Code != edits.OutsideWorkspace {
		return
	}
	way := fmt.Sprintf("give transaction_id %q", earlierID)
	if c.caller.Terminal {
		way = "run `emend undo " + earlierID + "`"
	}
	_ = failure.Hint("To leave this transaction and undo the one before it, " + way + ".")
}

func (c *call) otherWayBack() string {
	if c.caller.Terminal {
		return "`emend show` has the change, so that you can take it back by editing the file."
	}
	return "Read the file and take the change back with multi_edit."
}

func damaged(cause error) error {
	return edits.Fail(edits.Conflict, "the history is damaged, so it is not trusted: %v", cause).
		Hint("Take the change back by editing the files.")
}

func (c *call) undoStep(ctx context.Context, view *changes.View, step history.Entry) (*command.Result, error) {
	switch {
	case step.Damage != nil:
		return nil, damaged(step.Damage)
	case step.Undone:
		return nil, invalid("transaction %s is already undone", step.ID).
			Hint("To bring the change back, undo the undo.")
	case len(step.Files) == 0:
		return c.undoKeep(step)
	}
	now, all, err := c.standing(ctx, view, step)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, invalid("transaction %s %w", step.ID, errGone)
	}
	t := c.undoOf(step, view, now)
	for _, change := range all {
		pick := change.PickAll()
		if change.Covered || change.Outgrown || pick.Flags().Edited {
			failure := edits.Fail(edits.Conflict,
				"%s has been changed since, on lines that the undo would change too; "+
					"nothing was undone", change.Path).Hint(c.otherWayBack())
			return nil, command.PartError{Err: failure, Path: change.Path}
		}
		t.picks = append(t.picks, pick)
	}
	result, err := c.restorePicks(ctx, t, t.picks)
	switch {
	case err != nil || !c.caller.Person || c.DryRun:
	case step.Author == history.ByUser: // the agent's changes are back
		c.forgetReverted(step.ID)
	default:
		c.noteRevertedPicks(result.TransactionID, t.picks)
	}
	return result, err
}

func (c *call) undoOf(step history.Entry, view *changes.View, now today) takeBack {
	t := takeBack{view: view, now: now, steps: []history.Entry{step}, title: "Undo: "}
	t.entry.Undoes = step.ID
	if c.caller.Person {
		t.entry.Author = history.ByUser
	}
	c.Several = len(step.Files) > 1
	return t
}

// standing returns what is still there of a transaction. It refuses unless that is known of every file.
func (c *call) standing(ctx context.Context, view *changes.View, step history.Entry) (today, []changes.Change, error) {
	written, scope := view.Written(step), c.scope()
	paths := written.Paths()
	for i, file := range step.Files {
		if written.Has(file.Path) {
			continue
		}
		_, err := c.locateEntry(scope, file.Path)
		if err == nil {
			_, _, err = c.disk.Contents(step, i, "")
			err = withHint(cmp.Or(err, damaged(errors.New("its cache lacks "+file.Path))), c.otherWayBack())
		}
		return today{}, nil, command.PartError{Err: err, Path: file.Path}
	}
	if c.peers != nil { // the edit may stand unsaved in another window, and only seem gone here
		if err := c.peers.Check(ctx, paths); err != nil {
			return today{}, nil, err
		}
	}
	now, err := c.today(ctx, paths)
	if err != nil {
		return now, nil, err
	}
	for _, path := range paths {
		_, err := c.locateEntry(scope, path)
		if file := now.files[path]; file != nil {
			err = file.Problem
		}
		if err != nil && !changes.IsUntitled(path) {
			return now, nil, command.PartError{Err: err, Path: path}
		}
	}
	return now, written.Changes(now.states, true), nil
}

// undoKeep makes what was kept a change again, or the reverse.
func (c *call) undoKeep(step history.Entry) (*command.Result, error) {
	if !c.caller.Person {
		return nil, invalid("transaction %s is the user's decision to keep changes, which only they can undo", step.ID)
	}
	files := counted(len(changes.PathsOf(step)), "file")
	result := &command.Result{Message: "The keep in " + files + " is undone.", DryRun: &c.DryRun}
	if len(step.Keeps) == 0 {
		result.Message = "The changes in " + files + " are kept again."
	}
	if c.DryRun {
		result.Message = "That would undo a keep in " + files + ". No file would change."
		return result, nil
	}
	entry := history.Entry{
		Author: history.ByUser, Project: step.Project, Undoes: step.ID, Keeps: step.Releases, Releases: step.Keeps,
	}
	var err error
	result.TransactionID, err = c.disk.Record(c.entry(entry, nil), nil)
	return result, err
}
