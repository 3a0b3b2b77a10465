package pipeline

// This file carries out what package changes takes back, as one transaction. Undo, revert and rewind all end here.

import (
	"context"
	"errors"
	"slices"
	"syscall"

	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
)

// A takeBack is the changes that a call is to take back, and what it knows of them.
type takeBack struct {
	view  *changes.View
	now   today
	picks []changes.Pick
	steps []history.Entry // that it takes back whole, if any
	entry history.Entry
	title string // leads the review's

	unreached []string // paths
}

// takeBack asks the user about changes that may hold work of their own. If nobody can be asked, it leaves those, and
// names them. It returns the picks that it has taken back.
func (c *call) takeBack(ctx context.Context, t takeBack) (*command.Result, []changes.Pick, error) {
	all := t.picks
	t.picks = changes.Without(all, func(flags changes.Flags) bool { return flags.Covered })
	result, err := c.restorePicks(ctx, t, all)
	certain := changes.Without(t.picks, changes.Flags.NeedsConsent)
	cannotAsk := err != nil && edits.AsFailure(err, "").Code == edits.ReviewUnavailable
	if cannotAsk && len(certain) > 0 && !samePicks(certain, t.picks) {
		c.ticket = c.queue.Barrier(c.id) // the review had given up the call's place
		defer c.ticket.Leave()
		if err := c.ticket.Wait(ctx); err != nil {
			return nil, nil, err
		}
		t.picks = certain
		result, err = c.restorePicks(ctx, t, all)
	}
	if err != nil {
		return result, nil, err
	}
	done := slices.DeleteFunc(t.picks, func(pick changes.Pick) bool { return !reports(result, pick.Change) })
	c.nameLeft(result, all, done)
	return result, done, nil
}

func samePicks(a, b []changes.Pick) bool {
	return slices.EqualFunc(a, b, func(a, b changes.Pick) bool {
		return len(a.Hunks) == len(b.Hunks) && a.Operation == b.Operation
	})
}

// reports is false for a file that the user has dropped from a review.
func reports(result *command.Result, change changes.Change) bool {
	return slices.ContainsFunc(result.EachFile(), func(row command.FileResult) bool {
		return row.FilePath == change.Path || row.FilePath == change.Operation.MovedFrom
	})
}

// restorePicks takes back the picks of t, which are some of those that were chosen.
func (c *call) restorePicks(ctx context.Context, t takeBack, chosen []changes.Pick) (*command.Result, error) {
	reversals, err := t.view.TakeBack(t.picks)
	if err != nil || len(reversals) == 0 {
		return new(command.Result), err
	}
	if !samePicks(t.picks, chosen) {
		t.entry.TakesBack = nil
	}
	for _, reversal := range reversals {
		t.entry.Reversals = append(t.entry.Reversals, reversal.Stored())
	}
	return c.restore(ctx, t, reversals)
}

// restore brings files into other states.
func (c *call) restore(ctx context.Context, t takeBack, reversals []changes.Reversal) (*command.Result, error) {
	j := job{ticket: c.ticket, entry: t.entry, title: t.title, restores: true, onDisk: map[string]bool{}}
	var places placeList
	var restorations []plan.Restoration
	var gone []string
	for _, reversal := range reversals {
		file := t.now.files[reversal.Now.Path]
		r := restorationOf(reversal, file)
		r.From = places.add(file.Place)
		r.To = r.From
		if reversal.Then.Exists && reversal.Then.Path != reversal.Now.Path {
			former, err := c.locateEntry(c.scope(), reversal.Then.Path)
			if err != nil {
				return nil, command.PartError{Err: err, Path: reversal.Then.Path}
			}
			r.To = places.addSuccessor(former)
		}
		if r.Exact != nil && r.Existed || r.Existed && r.Listed != file.Text {
			j.onDisk[file.Place.Path] = true
		}
		if r.Leaves() {
			gone = append(gone, file.Place.Path)
		}
		restorations = append(restorations, r)
	}
	j.places = places.places
	j.plan = func(files []*plan.File) (plan.Plan, error) { return plan.Restore(restorations, files) }
	result, err := c.write(ctx, j)
	if err == nil && !c.DryRun {
		for _, folder := range t.view.MadeFolders(gone, t.steps) {
			_ = syscall.Rmdir(folder) // one that is not empty stays
		}
	}
	return result, err
}

// withHint adds advice to a refusal.
func withHint(err error, hint string) error {
	failure, isCoded := errors.AsType[*edits.Failure](err)
	if !isCoded {
		return edits.AsFailure(err, edits.WriteFailed).Hint(hint)
	}
	_ = failure.Hint(hint)
	return err
}
