package pipeline

import (
	"emend/lsp/command"
	"slices"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// undo turns an entry of the history into steps, and runs them like any other write.
func (c *call) undo() error {
	entry, err := c.entryToUndo(c.caller, c.TransactionID)
	if err != nil {
		return err
	}
	request := *c.Request
	c.Request, c.undoes = &request, entry.ID
	for i, recorded := range entry.Files {
		request.Steps = append(request.Steps, command.Step{Path: recorded.Path, Count: 1})
		c.reverts = append(c.reverts, func(f *file) error { return c.revert(entry, i, f) })
	}
	request.Several = len(request.Steps) > 1
	return c.write()
}

// Paths returns the files that the request would touch, if it is an undo.
func (e *Engine) Paths(caller command.Caller, request *command.Request) []string {
	if request.Command.Name != "undo" {
		return nil
	}
	entry, _ := e.entryToUndo(caller, request.TransactionID) // running it gives the refusal
	var paths []string
	for _, recorded := range entry.Files {
		paths = append(paths, recorded.Path)
	}
	return paths
}

func (e *Engine) entryToUndo(caller command.Caller, id string) (history.Entry, error) {
	if id != "" {
		entry, err := e.store.History().Entry(id)
		if err == nil && entry.Undone {
			return history.Entry{}, invalid("transaction %s is already undone", id).Hint("To bring the change back, undo the undo.")
		}
		return entry, err
	}
	c := &call{Engine: e, caller: caller}
	scope := e.scope(caller)
	outOfReach := func(recorded history.File) bool {
		_, err := c.place(scope, recorded.Path)
		return err != nil
	}
	for entry, err := range e.store.History().Entries() {
		if err != nil {
			return history.Entry{}, err
		}
		if entry.Damage != nil {
			return history.Entry{}, entry.Damage
		}
		if entry.Undone || entry.Undoes != "" || len(entry.Files) == 0 {
			continue
		}
		if entry.Caller == caller.ID && !caller.Person || caller.Person && !slices.ContainsFunc(entry.Files, outOfReach) {
			return entry, nil
		}
	}
	return history.Entry{}, invalid("there is nothing to undo").Hint("To undo another caller's change, give its transaction_id.")
}

// revert plans the inverse of an entry's change to a file, moved over all that came later.
func (c *call) revert(entry history.Entry, index int, f *file) error {
	recorded := entry.Files[index]
	switch {
	case recorded.Created && (!f.exists || slices.ContainsFunc(entry.Files, func(r history.File) bool { return r.MovedTo == index+1 })):
		return nil // it is gone already, or goes back to its former name
	case recorded.Deleted && f.buffer != nil && c.savedText(f) == "" && f.disk != nil && !f.disk.Exists:
		return edits.Fail(edits.Conflict, "%s is still open in the editor", f.place.Spelled).Hint("Ask the user to close it.")
	case recorded.Deleted && f.exists:
		return edits.Fail(edits.Conflict, "%s has been created again since it was deleted", f.place.Spelled)
	case !recorded.Deleted && !f.exists:
		return edits.Fail(edits.Conflict, "%s has been deleted since", f.place.Spelled)
	}
	before, after, err := c.store.Texts(entry, index, f.text)
	switch {
	case err != nil:
		return err
	case recorded.Created && len(diff.Rewrite(f.text, after)) > 0:
		return edits.Fail(edits.Conflict, "%s has been changed since it was created; nothing was undone", f.place.Spelled).
			Hint("If it is still to go, delete it with apply_patch.")
	case recorded.Created:
		f.present = false
	case recorded.MovedTo > 0 && c.targets[recorded.MovedTo-1].file.exists:
		return c.moveBack(entry, recorded, f, after)
	case recorded.Deleted:
		f.propose(after)
		f.like = before
	default:
		if recorded.Mode != recorded.NewMode {
			f.mode = recorded.Mode
		}
		return f.unwind(after, before.Text)
	}
	return nil
}

// moveBack returns a file to its former name f, where it held text.
func (c *call) moveBack(entry history.Entry, recorded history.File, f *file, text string) error {
	moved := c.targets[recorded.MovedTo-1].file
	_, arrived, err := c.store.Texts(entry, recorded.MovedTo-1, moved.text)
	if err != nil {
		return err
	}
	f.from, f.present, moved.present, moved.movedAway = moved, true, false, true
	if recorded.Mode != entry.Files[recorded.MovedTo-1].NewMode {
		f.mode = recorded.Mode
	}
	return f.unwind(arrived, text)
}

// unwind plans the way from after back to before, on the text as it is now.
func (f *file) unwind(after, before string) error {
	hunks, ok := diff.Move(after, diff.Lines(after, before), f.base())
	if f.hunks = hunks; ok {
		return nil
	}
	return edits.Fail(edits.Conflict, "%s has been changed since, on lines that the undo would change too; nothing was undone", f.origin().place.Spelled).
		Hint("Read the file and take the change back with multi_edit.")
}
