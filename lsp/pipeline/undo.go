package pipeline

// This file picks the transaction to undo, and fetches what its inverse needs from the history.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
	"emend/lsp/queue"
)

// errGone reports that something other than undo has taken a transaction back.
var errGone = errors.New("is gone already: the files no longer hold its changes")

// A pastEntry is an entry of the history, with the names that its files have today.
type pastEntry struct {
	history.Entry
	paths []string // one for each of Files
}

// pastEntries yields the entries, the newest first, following emend's later moves of their files.
func (e *Engine) pastEntries() iter.Seq2[pastEntry, error] {
	return func(yield func(pastEntry, error) bool) {
		today := map[string]string{} // a name as of the entry at hand → its name today
		for entry, err := range e.history.Entries() {
			past := pastEntry{Entry: entry}
			for _, file := range entry.Files {
				path := file.Path
				if moved, ok := today[path]; ok && !file.Deleted && disk.Exists(moved) {
					path = moved
				}
				past.paths = append(past.paths, path)
			}
			if !yield(past, err) {
				return
			}
			for _, file := range entry.Files {
				if file.Created {
					delete(today, file.Path)
				}
			}
			for _, file := range entry.Files {
				if file.MovedTo > 0 {
					today[file.Path] = past.paths[file.MovedTo-1]
				}
			}
		}
	}
}

// inRoots reports whether any of an entry's files lies under the caller's roots.
func (c *call) inRoots(scope policy.Scope, entry pastEntry) bool {
	return slices.ContainsFunc(entry.paths, func(path string) bool {
		_, err := c.locate(scope, path)
		return err == nil || edits.AsFailure(err, "").Code == edits.ProtectedPath
	})
}

// undoCandidates yields the transactions that the request may mean, the likeliest first. A damaged
// entry is among them unless it is known to be another's, so that undo never goes past it unasked.
func (c *call) undoCandidates() iter.Seq2[pastEntry, error] {
	scope := c.scope()
	isCandidate := func(entry pastEntry) bool {
		switch {
		case c.TransactionID != "":
			return entry.ID == c.TransactionID
		case entry.Undone || entry.Undoes != "":
			return false
		case c.caller.Person:
			return c.inRoots(scope, entry) || entry.Damage != nil && len(entry.Files) == 0
		}
		return entry.Caller == c.caller.ID || entry.Damage != nil && entry.Caller == ""
	}
	return func(yield func(pastEntry, error) bool) {
		for entry, err := range c.pastEntries() {
			if (err != nil || isCandidate(entry)) && !yield(entry, err) {
				return
			}
		}
	}
}

// undo takes back the transaction that was named or else the latest that still stands. It picks
// that only after the caller's earlier calls have ended.
func (c *call) undo(ctx context.Context) (*command.Result, error) {
	ticket := c.queue.Barrier(c.caller.ID)
	defer ticket.Leave()
	if err := c.wait(ctx, ticket); err != nil {
		return nil, err
	}
	next, stop := iter.Pull2(c.undoCandidates())
	defer stop()
	past := c.newEntryCache()
	defer past.close()
	var passedOver []string
	for {
		entry, err, ok := next()
		if err != nil {
			return nil, err
		}
		if !ok {
			return &command.Result{PassedOver: passedOver}, c.nothingToUndo(passedOver)
		}
		result, err := c.undoEntry(ctx, past, entry, ticket)
		if errors.Is(err, errGone) && c.TransactionID == "" {
			passedOver = append(passedOver, entry.ID)
			continue
		}
		result = cmp.Or(result, new(command.Result))
		if result.PassedOver = passedOver; err == nil {
			result.Undone, result.Message = entry.ID, sentences(describeGone(passedOver), result.Message)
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

func (c *call) undoEntry(
	ctx context.Context, past *entryCache, entry pastEntry, ticket *queue.Ticket,
) (*command.Result, error) {
	switch {
	case entry.Damage != nil:
		return nil, damaged(entry.Entry)
	case entry.Undone:
		return nil, invalid("transaction %s is already undone", entry.ID).
			Hint("To bring the change back, undo the undo.")
	}
	list, indexes, err := c.locateEntry(entry)
	if err != nil {
		return nil, err
	}
	if c.peers != nil { // the edit may stand unsaved in another window, and only seem gone here
		if err := c.peers.Check(ctx, entry.paths); err != nil {
			return nil, err
		}
	}
	// When a person undoes an undo or a revert, the agent's changes come back as changes.
	bringsBack := entry.Undoes != "" || entry.Command == command.Revert
	j := job{places: list.places, ticket: ticket, title: "Undo: "}
	j.readsDisk = slices.ContainsFunc(entry.Files, needsFile)
	j.entry = history.Entry{Undoes: entry.ID, Kept: c.caller.Person && !bringsBack}
	j.plan = func(files []*plan.File) (plan.Plan, error) {
		records, err := c.records(past, entry, indexes, files)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(records, func(r record) bool { return !r.gone }) {
			return nil, invalid("transaction %s %w", entry.ID, errGone)
		}
		return planInverse(records, files)
	}
	request := *c.Request
	request.Several = len(entry.Files) > 1
	result, err := c.newCall(c.caller, &request).write(ctx, j)
	switch {
	case err != nil || !c.caller.Person || c.DryRun:
	case bringsBack:
		c.forgetReverted(entry.ID)
	default:
		for _, path := range entry.paths {
			c.noteReverted(result.TransactionID, entry.Agent, path, entry.Explanation)
		}
	}
	return result, err
}

func needsFile(file history.File) bool {
	return file.Created || file.Deleted || file.Mode != file.NewMode
}

func damaged(entry history.Entry) error {
	return edits.Fail(edits.Conflict, "the history of transaction %s is damaged, so it is not trusted: %v",
		entry.ID, entry.Damage).Hint("Take the change back by editing the files.")
}

// locateEntry returns the places of an entry's files, and the index of each file among them.
func (c *call) locateEntry(entry pastEntry) (list placeList, indexes []int, err error) {
	scope := c.scope()
	for _, path := range entry.paths {
		place, err := c.locate(scope, path)
		if err != nil {
			return list, nil, command.StepError{Err: err, Path: path}
		}
		if place.Path != path && slices.Contains(entry.paths, place.Path) {
			place, _ = place.AsSpelled() // the entry changed only the case of the name
		}
		indexes = append(indexes, list.add(place))
	}
	return list, indexes, nil
}
