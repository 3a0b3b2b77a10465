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
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// A reversal is what reverting a pick does to its file.
type reversal struct {
	changes.Pick
	inverse  []edits.Edit // of the pick's text
	removes  bool         // the file goes
	original *disk.File   // the deleted or replaced file that comes back, if the history still has it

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
	past := c.newEntryCache()
	defer past.close()
	var places placeList
	reversals := make([]reversal, len(picks))
	for i, pick := range picks {
		if reversals[i], err = c.reversal(past, pick, list, &places); err != nil {
			return nil, err
		}
		j.readsDisk = j.readsDisk || pick.Operation || reversals[i].removes
	}
	j.places = places.places
	j.plan = func(files []*plan.File) (plan.Plan, error) { return planRevert(reversals, files) }
	result, err := c.write(ctx, j)
	if err != nil {
		return result, err
	}
	picks = revertedPicks(reversals, j.places, result)
	if result.Hunks, result.Turn = countChanges(picks), list.turn; !c.DryRun {
		c.noteRevertedPicks(result.TransactionID, picks)
		c.removeFolders(picks)
	}
	return result, nil
}

// removeFolders removes those that were made for reverted creations and moves, if they are empty again.
func (e *Engine) removeFolders(picks []changes.Pick) {
	var ids []string
	for _, pick := range picks {
		if pick.Operation {
			ids = append(ids, pick.File.Operation.Transaction)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Backward(slices.Compact(ids)) { // a later one may have made a folder in an earlier one's
		disk.RemoveMadeFolders(e.history.Files(id))
	}
}

// revertedPicks leaves out those of the files that the user dropped from a review.
func revertedPicks(reversals []reversal, places []policy.Place, result *command.Result) (picks []changes.Pick) {
	reported := map[string]bool{result.FilePath: true}
	for _, row := range result.FileResults {
		reported[row.FilePath] = true
	}
	for _, r := range reversals {
		if reported[places[r.file].Spelled] || reported[places[r.former].Spelled] {
			picks = append(picks, r.Pick)
		}
	}
	return picks
}

func (c *call) reversal(past *entryCache, pick changes.Pick, list changeList, places *placeList) (reversal, error) {
	f, now := pick.File, list.current[pick.File.Path]
	r := reversal{Pick: pick, inverse: changes.Inverse(pick.Hunks), file: places.add(now.Place)}
	if r.former = r.file; pick.Operation && f.MovedFrom != "" {
		former, err := c.locate(c.scope(), f.MovedFrom)
		if err != nil {
			return r, err
		}
		r.former = places.addSuccessor(former)
	}
	var err error
	// The turn has put a file where an earlier one had deleted another.
	recreated := list.turn != "" && f.Recreation.Turn == list.turn && f.Operation.Turn != list.turn
	isShared := func(h changes.Hunk) bool { return !h.IsOnlyOf(list.turn) }
	if recreated || list.turn != "" && slices.ContainsFunc(pick.Hunks, isShared) {
		if r.inverse, err = c.inverseOfTurn(past, pick, list.turn, *now); err != nil {
			return r, err
		}
	}
	text := edits.Apply(f.Text, r.inverse)
	if r.removes = text == "" && (recreated || f.Created && pick.Operation); !r.removes {
		r.original, err = c.original(past, pick, text, now)
	}
	return r, err
}

// original returns the file whose encoding, mode and owner are to come back with a text, if that is
// not today's file. It is an error if nothing else has its content, and the history no longer does.
func (e *Engine) original(past *entryCache, pick changes.Pick, text string, now *plan.File) (*disk.File, error) {
	f, isBinary := pick.File, changes.IsBinary(text)
	var authors []changes.Author
	if f.Deleted || f.IsRecreated() && len(pick.Hunks) == len(f.Hunks) && now.Buffer == nil {
		authors = append(authors, f.Operation)
	}
	if len(pick.Hunks) > 0 && (isBinary || now.IsBinary()) {
		for _, revision := range pick.Hunks[0].Revisions {
			authors = append(authors, revision.Author)
		}
	}
	var cause error
	for _, by := range authors {
		before, _, err := e.textsOf(past, by, now.Text)
		if err != nil {
			cause = err
		} else if isBinary && changes.TextOf(before.Text) == text || !isBinary && before.Encoding != disk.Binary {
			return before, nil
		}
	}
	switch needsBytes := isBinary && len(pick.Hunks) > 0; {
	case needsBytes && now.Buffer != nil:
		return nil, plan.Conflict(now, "was a binary file, and is open in the editor").Hint("Close it first.")
	case needsBytes || f.Deleted && len(f.Hunks) == 0 && cause != nil:
		return nil, plan.Conflict(now, "cannot be brought back, since no backup was kept or it has been pruned").
			Hint("Keep that change to take it off the list, and then revert the others.")
	}
	return nil, nil
}

// textsOf returns a file as it was before an author's transaction, under any name, and its text afterwards.
func (e *Engine) textsOf(past *entryCache, by changes.Author, present string) (*disk.File, string, error) {
	entry, err := past.entry(by.Transaction)
	if err != nil {
		return nil, "", err
	}
	before, after, err := e.disk.Texts(entry.Entry, by.Index, present)
	if departure, moved := entry.departures[by.Index]; moved && err == nil {
		before, _, err = e.disk.Texts(entry.Entry, departure, present)
	}
	if entry.Files[by.Index].Deleted {
		after = ""
	}
	return before, after, err
}

// inverseOfTurn takes a turn's transactions out of hunks in which earlier turns have a part too,
// and leaves that part.
func (e *Engine) inverseOfTurn(past *entryCache, pick changes.Pick, turn string, now plan.File) ([]edits.Edit, error) {
	now.Text = pick.File.Text
	for _, by := range pick.Authors(turn) {
		before, after, err := e.textsOf(past, by, now.Text)
		if err != nil {
			return nil, err
		}
		from, to := changes.TextOf(after), changes.TextOf(before.Text)
		// A move may be listed as a deletion and a creation, of which this file has one.
		switch f := pick.File; {
		case f.Deleted && by.Transaction == f.Operation.Transaction:
			from = ""
		case f.Created && by.Transaction == f.Operation.Transaction || by.Transaction == f.Recreation.Transaction:
			to = ""
		}
		hunks, ok := unwound(&now, from, to)
		if !ok {
			return nil, plan.Conflict(&now, "has been changed since, on lines of that turn; nothing was reverted").
				Hint("Revert those changes one by one.")
		}
		now.Text = edits.Apply(now.Text, hunks)
	}
	if now.Text == "" && pick.File.IsRecreated() {
		return diff.Lines(pick.File.Text, ""), nil
	}
	picked := plan.SpansOf(changes.Inverse(pick.Hunks))
	return slices.DeleteFunc(diff.Lines(pick.File.Text, now.Text), func(hunk edits.Edit) bool {
		return !plan.MeetsAny(plan.SpanOf(hunk), picked) // it has been kept
	}), nil
}

// planRevert does no I/O.
func planRevert(reversals []reversal, files []*plan.File) (plan.Plan, error) {
	p := plan.Unchanged(files)
	for _, r := range reversals {
		file, former := p[r.file], p[r.former]
		present := changes.TextOf(file.File.Text)
		hunks, ok := diff.Merge3(r.File.Text, r.inverse, present)
		if !ok || file.File.Exists == r.File.Deleted || r.removes && present != r.File.Text {
			return nil, file.Blame(plan.Overlapped(file.File))
		}
		if former != file && former.File.Exists {
			if changes.TextOf(former.File.Text) == edits.Apply(present, hunks) {
				file.Present, file.Count = false, 1 // `git checkout` has brought the former name back
				file.DropsTyping = slices.ContainsFunc(r.Hunks, r.File.IsEdited)
				continue
			}
			return nil, former.Blame(plan.Conflict(former.File, "has been created again; nothing was reverted").
				Hint("Move it away, or revert the hunks one by one."))
		}
		if former != file && !r.File.Deleted {
			former.MoveFrom(file)
		}
		switch {
		case r.removes:
			file.Present = false
		case r.original != nil && r.original.Encoding == disk.Binary:
			former.Propose(r.original.Text)
		case r.File.Deleted || len(hunks) > 0 && file.File.IsBinary():
			former.Propose(edits.Apply(present, hunks))
		default:
			former.Hunks = hunks
		}
		former.Like, former.Count = r.original, max(1, len(r.Hunks))
		former.DropsTyping = slices.ContainsFunc(r.Hunks, r.File.IsEdited)
	}
	return p, nil
}
