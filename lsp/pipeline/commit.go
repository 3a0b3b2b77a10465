package pipeline

import (
	"context"
	"emend/lsp/command"
	"errors"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// mostAttempts bounds how often a plan is moved over changes that keep coming.
const mostAttempts = 25

// commit carries out all of the plan or none: it stages the disk, applies the buffers, and only
// then renames.
func (c *call) commit() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	// From here on, stopping half way would be worse than finishing.
	c.ctx, c.committing = context.WithoutCancel(c.ctx), true
	c.openInEditor()
	for attempt := 1; ; attempt++ {
		err := c.attemptCommit()
		if err == nil {
			c.stage("commit", "transaction_id", c.result.TransactionID)
			return nil
		}
		touched := slices.ContainsFunc(c.files, func(f *file) bool { return f.change != nil && f.change.Outcome != NotApplied })
		if touched {
			return c.rollBack(err)
		}
		if attempt == mostAttempts || !errors.Is(err, disk.ErrChanged) {
			return err
		}
		if err := c.catchUp(c.files); err != nil {
			return err
		}
	}
}

// openInEditor moves a rewrite of a closed file into a buffer, where Ctrl+Z can reach it. A file
// that the editor might not save byte for byte stays on disk, as does one with a backup asked for.
func (c *call) openInEditor() {
	plugin := c.plugin()
	if !c.OpensFile || plugin == nil {
		return
	}
	f := c.files[0]
	if f.buffer != nil || f.kind() != command.Edit || !f.changed() || c.Backup != nil && *c.Backup {
		return
	}
	if f.disk.Encoding != disk.UTF8 || f.text != edits.WithLineEnding(f.text, edits.LineEnding(f.text)) {
		return
	}
	plugin.Load(c.ctx, f.place.Path)
	if c.readBuffers(c.files) != nil || f.buffer == nil {
		return
	}
	if f.buffer.Problem != nil || f.buffer.ReadOnly || f.buffer.Text != f.text {
		f.buffer = nil
	}
}

func (c *call) attemptCommit() error {
	var staged []*file
	var changes []disk.Change
	for _, f := range c.files {
		change, err := c.diskChange(f)
		if err != nil {
			return f.fault(err)
		}
		if change != nil {
			staged, changes = append(staged, f), append(changes, *change)
		}
	}
	if c.undoes == "" && !slices.ContainsFunc(c.files, (*file).changed) {
		return nil
	}
	transaction, err := c.store.Stage(history.Entry{Command: c.Command.Name, Caller: c.caller.ID, Undoes: c.undoes}, changes)
	if err != nil {
		return c.attribute(err)
	}
	c.staged = true
	defer func() {
		transaction.Abort()
		c.staged = false
	}()
	if err := c.applyBuffers(); err != nil {
		return err
	}
	var applied []disk.BufferChange
	for _, f := range c.files {
		if f.change != nil {
			applied = append(applied, disk.BufferChange{Path: f.place.Path, Before: f.text, Edits: f.change.Edits})
		} else if f.buffer != nil && !f.present && !f.disk.Exists {
			applied = append(applied, disk.BufferChange{Path: f.place.Path, Before: f.text, Deleted: true})
		}
	}
	if err := transaction.Commit(applied); err != nil {
		return c.attribute(err)
	}
	c.result.TransactionID = transaction.ID()
	for i, f := range staged {
		f.backupPath = transaction.BackupPath(i)
	}
	return nil
}

// attribute ties a failure of the disk to the step whose file it names.
func (c *call) attribute(err error) error {
	path := edits.AsFailure(err, edits.WriteFailed).Path
	if i := slices.IndexFunc(c.files, func(f *file) bool { return f.place.Path == path }); i >= 0 {
		return c.files[i].fault(err)
	}
	return err
}

// diskChange returns what the plan does to a file on disk, or nil.
func (c *call) diskChange(f *file) (*disk.Change, error) {
	if !f.changed() || f.inBuffer() && f.mode == 0 {
		return nil, nil
	}
	if err := c.readDisk(f); err != nil {
		return nil, err
	}
	change := &disk.Change{File: f.disk, Delete: !f.present, Mode: f.mode}
	if c.Backup != nil {
		change.Backup = map[bool]disk.Backup{true: disk.BackupBeside, false: disk.BackupNone}[*c.Backup]
	}
	switch {
	case f.buffer != nil && !f.disk.Exists:
		return nil, nil
	case f.buffer != nil && !f.present && f.disk.Encoding != disk.Legacy:
		change.Edits = diff.Rewrite(f.disk.Text, f.text)
	case f.buffer != nil || !f.present:
	case f.like != nil:
		change.From, change.Edits = f.like, diff.Lines(f.like.Text, f.proposed())
	case f.from != nil:
		if err := c.readDisk(f.from); err != nil {
			return nil, err
		}
		// The source may be a buffer. Going by the difference keeps the disk's own bytes wherever
		// the two agree, and refuses text that the file's encoding cannot hold.
		change.From, change.Edits = f.from.disk, f.hunks
		if f.from.buffer != nil {
			change.Edits = diff.Rewrite(change.From.Text, f.proposed())
		}
		if !change.From.Exists {
			change.From = nil
		}
	default:
		change.Edits = f.hunks
	}
	return change, nil
}

// applyBuffers sends the editor its part, and plans again for as long as the user outruns it.
func (c *call) applyBuffers() error {
	pending := slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return !f.inBuffer() })
	for attempt := 1; ; attempt++ {
		var changes []*BufferChange
		for _, f := range pending {
			if f.buffer == nil {
				return f.fault(edits.Fail(edits.Conflict, "%s was closed while it was being edited", f.place.Spelled).Hint("Call again."))
			}
			f.change, f.typedIn = c.bufferChange(f.buffer, f.hunks), c.holdsTyping(f)
			if f.change != nil {
				changes = append(changes, f.change)
			}
		}
		if len(changes) == 0 {
			return nil
		}
		err := c.editor.Apply(c.ctx, changes)
		c.stage("apply", "buffers", len(changes), "attempt", attempt)
		pending = slices.DeleteFunc(pending, func(f *file) bool { return f.change == nil || f.change.Outcome == Applied })
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, ErrStale):
			return pending[0].fault(err)
		case attempt == mostAttempts:
			return pending[0].fault(edits.Fail(edits.Conflict, "%s kept changing while the edit was on its way", pending[0].place.Spelled).
				Hint("Call again in a moment."))
		}
		if err := c.catchUp(pending); err != nil {
			return err
		}
	}
}

func (c *call) bufferChange(buffer *Buffer, hunks []edits.Edit) *BufferChange {
	fitted := c.editor.Fit(buffer, hunks)
	if len(fitted) == 0 {
		return nil
	}
	return &BufferChange{Buffer: buffer, Edits: fitted, After: edits.Apply(buffer.Text, fitted)}
}
