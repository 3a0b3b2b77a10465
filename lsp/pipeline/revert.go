package pipeline

// This file takes chosen changes back, as one transaction.

import (
	"context"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/changes"
	"emend/lsp/command"
)

// A reversal is what reverting a pick does to its file.
type reversal struct {
	changes.Pick
	inverse []edits.Edit // of the pick's text
	deleted *disk.File   // the file as it was, if it is to come back and the history still has it

	file, former int // indexes of its place, and of the one that it goes back to; the same unless it moves
}

func (c *call) revert(ctx context.Context) (*command.Result, error) {
	j := job{ticket: c.queue.Barrier(c.caller.ID), title: "Revert: ", entry: history.Entry{Kept: true}}
	defer j.ticket.Leave()
	if err := c.wait(ctx, j.ticket); err != nil {
		return nil, err
	}
	list, err := c.pendingChanges(ctx)
	if err != nil {
		return nil, err
	}
	picks, err := c.picks(list)
	if err != nil || len(picks) == 0 {
		return &command.Result{Message: "There are no changes to revert.", Turn: list.turn}, err
	}
	var places placeList
	reversals := make([]reversal, len(picks))
	for i, pick := range picks {
		if reversals[i], err = c.reversal(pick, list, &places); err != nil {
			return nil, err
		}
		j.readsDisk = j.readsDisk || pick.Operation
	}
	j.places, j.plan = places.places, func(files []*snapshot) (plan, error) { return planRevert(reversals, files) }
	result, err := c.write(ctx, j)
	if err != nil {
		return result, err
	}
	if result.Hunks, result.Turn = countChanges(picks), list.turn; !c.DryRun {
		c.noteRevertedPicks(picks)
	}
	return result, nil
}

func (c *call) reversal(pick changes.Pick, list changeList, places *placeList) (r reversal, err error) {
	f, now := pick.File, list.snapshots[pick.File.Path]
	r = reversal{Pick: pick, inverse: changes.Inverse(pick.Hunks), file: places.add(now.place)}
	if r.former = r.file; pick.Operation && f.MovedFrom != "" {
		former, err := c.locate(c.scope(), f.MovedFrom)
		if err != nil {
			return r, err
		}
		r.former = places.addSuccessor(former)
	}
	if pick.Operation && f.Deleted {
		r.deleted, _, _ = c.textsOf(f.Operation, "") // without it, the text comes back as UTF-8
	}
	isShared := func(h changes.Hunk) bool { return !h.IsOnlyOf(list.turn) }
	if list.turn != "" && slices.ContainsFunc(pick.Hunks, isShared) {
		r.inverse, err = c.inverseOfTurn(pick, list.turn, *now)
	}
	return r, err
}

func (e *Engine) textsOf(by changes.Author, present string) (before *disk.File, after string, err error) {
	entry, err := e.history.Entry(by.Transaction)
	if err != nil {
		return nil, "", err
	}
	if entry.Damage != nil {
		return nil, "", damaged(entry)
	}
	if departure, moved := (pastEntry{Entry: entry}).departures()[by.Index]; moved {
		_, text, err := e.disk.Texts(entry, departure, present)
		if err != nil {
			return nil, "", err
		}
		_, after, err = e.disk.Texts(entry, by.Index, present)
		return &disk.File{Text: text}, after, err
	}
	before, after, err = e.disk.Texts(entry, by.Index, present)
	if err == nil && entry.Files[by.Index].Deleted {
		after = ""
	}
	return before, after, err
}

// inverseOfTurn takes a turn's transactions out of hunks in which earlier turns have a part too,
// and leaves that part.
func (e *Engine) inverseOfTurn(pick changes.Pick, turn string, now snapshot) ([]edits.Edit, error) {
	var authors []changes.Author
	for _, h := range pick.Hunks {
		for _, revision := range h.Revisions {
			if revision.Turn == turn && !slices.Contains(authors, revision.Author) {
				authors = append(authors, revision.Author)
			}
		}
	}
	slices.SortFunc(authors, func(a, b changes.Author) int { return b.Time.Compare(a.Time) })
	now.text = pick.File.Text
	for _, by := range authors {
		before, after, err := e.textsOf(by, now.text)
		if err != nil {
			return nil, err
		}
		hunks, ok := unwound(&now, after, before.Text)
		if !ok {
			return nil, conflict(&now, "has been changed since, on lines of that turn; nothing was reverted").
				Hint("Revert those changes one by one.")
		}
		now.text = edits.Apply(now.text, hunks)
	}
	picked := spansOf(changes.Inverse(pick.Hunks))
	return slices.DeleteFunc(diff.Lines(pick.File.Text, now.text), func(hunk edits.Edit) bool {
		return !meetsAny(spanOf(hunk), picked) // it has been kept
	}), nil
}

// planRevert does no I/O.
func planRevert(reversals []reversal, files []*snapshot) (plan, error) {
	p := unchanged(files)
	for _, r := range reversals {
		file, former := p[r.file], p[r.former]
		hunks, ok := diff.Move(r.File.Text, r.inverse, changes.TextOf(file.file.text))
		if !ok || file.file.exists == r.File.Deleted {
			return nil, file.blame(overlapped(file.file))
		}
		switch {
		case former != file && former.file.exists:
			return nil, former.blame(conflict(former.file, "has been created again; nothing was reverted").
				Hint("Move it away, or revert the hunks one by one."))
		case r.File.Deleted && r.deleted != nil && r.deleted.Encoding == disk.Binary:
			former.propose(r.deleted.Text)
		case r.File.Deleted:
			former.propose(edits.Apply("", hunks))
		case r.File.Created && r.Operation && edits.Size(len(r.File.Text), r.inverse) == 0:
			file.present = false
		case former != file:
			former.moveFrom(file)
			fallthrough
		default:
			former.hunks = hunks
		}
		former.like, former.count = r.deleted, max(1, len(r.Hunks))
		former.dropsTyping = slices.ContainsFunc(r.Hunks, r.File.IsEdited)
	}
	return p, nil
}
