package pipeline

// This file carries out what package changes takes back, as one transaction. Undo, revert and rewind all end here.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"emend/buffers/disk"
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

// nameLeft adds to a result the changes that were chosen and are still there.
func (c *call) nameLeft(result *command.Result, chosen, done []changes.Pick) {
	doneOf := map[string]changes.Pick{}
	for _, pick := range done {
		doneOf[pick.Change.TodaysPath()] = pick
	}
	byReason := map[string][]string{}
	var reasons []string
	for _, pick := range chosen {
		taken := doneOf[pick.Change.TodaysPath()]
		if samePicks([]changes.Pick{pick}, []changes.Pick{taken}) && !pick.Change.Covered {
			continue
		}
		reason := whyLeft(pick)
		if byReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		byReason[reason] = append(byReason[reason], c.relative(pick.Change.Path))
		result.Left = append(result.Left, pick.Change.Path)
	}
	for _, reason := range reasons {
		result.Message = sentences(result.Message, fmt.Sprintf("Left in %s: %s.", someOf(byReason[reason]), reason))
	}
	mayBeAsked := func(pick changes.Pick) bool { return pick.Flags().NeedsConsent() }
	leftUnasked := len(result.Left) > 0 && result.UserApproved == nil
	if leftUnasked && slices.ContainsFunc(chosen, mayBeAsked) && !c.waivesReview() {
		way := "require_confirmation:false"
		if c.caller.Terminal {
			way = "--yes"
		}
		result.Message = sentences(result.Message, "To take those back too, give "+way+".")
	}
}

func (c *call) waivesReview() bool { return c.RequireConfirmation != nil && !*c.RequireConfirmation }

func whyLeft(pick changes.Pick) string {
	switch flags := pick.Flags(); {
	case flags.Covered || pick.Change.Covered:
		return "lines that a later turn has rewritten"
	case flags.Doubtful:
		return "changes that may be your own"
	case flags.Edited:
		return "changes that you have edited"
	case flags.MovedIn:
		return "a file that seems to have been moved in, and may be the only copy"
	}
	return "changes that go with others that were left"
}

func (c *call) relative(path string) string {
	if place, err := c.locateEntry(c.scope(), path); err == nil {
		return c.label(place)
	}
	return path
}

func someOf(names []string) string {
	const mostNamed = 8
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], counted(len(names)-mostNamed, "more file"))
	}
	return strings.Join(names, ", ")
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
		r := c.restoration(reversal, file)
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
		if r.Existed && (!r.Exists || r.From != r.To) {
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

func (c *call) restoration(reversal changes.Reversal, file *plan.File) plan.Restoration {
	now, then := reversal.Now, reversal.Then
	r := plan.Restoration{
		Existed: now.Exists, Listed: now.Text, Exists: then.Exists, Text: then.Text, Mode: then.Mode,
		Count: reversal.Count, Cautions: cautionsOf(reversal),
	}
	if now.IsBinary() && file.HasFile() {
		r.Listed = file.Disk.Text
	}
	isText := now.SameKind(then) && utf8.ValidString(now.Text) && utf8.ValidString(then.Text)
	isReadOnly := now.Mode&0o222 == 0 && now.Mode != 0 && then.Mode&0o222 != 0
	switch {
	case !then.Exists:
	case now.Exists && now.IsBinary() && then.Text == now.Text:
		r.Text = r.Listed
	case !now.Exists || !isText || isReadOnly:
		r.Exact = exactFile(reversal)
		r.Text = r.Exact.Text
	}
	return r
}

// exactFile returns the very bytes and the mode that a file is to have.
func exactFile(reversal changes.Reversal) *disk.File {
	then, original := reversal.Then, reversal.Original
	encoding, mode := disk.UTF8, then.Mode
	if then.Mark != nil {
		encoding = *then.Mark
	}
	if mode == 0 {
		mode = 0o644 // only a buffer of it was ever seen
	}
	bytes := disk.FromText(then.Path, then.Text, encoding, mode).Bytes()
	if then.IsBinary() && original != nil {
		bytes = original.Bytes()
	}
	if original != nil && original.Mode == mode && original.Bytes() == bytes {
		return original // with its owner and attributes
	}
	return disk.FromBytes(then.Path, bytes, mode)
}

func cautionsOf(reversal changes.Reversal) (cautions []string) {
	if reversal.Flags.Edited {
		cautions = append(cautions, "You have edited a change in %s, and reverting it takes your edits too.")
	}
	if reversal.Flags.Doubtful {
		cautions = append(cautions,
			"A change in %s may be your own: it was made while a command was denied, interrupted or in the background.")
	}
	if reversal.Flags.MovedIn {
		cautions = append(cautions, "%s seems to have been moved in, and this may delete its only copy.")
	}
	return cautions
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
