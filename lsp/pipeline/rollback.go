package pipeline

// This file takes back the edits that reached buffers before their commit failed.

import (
	"context"
	"errors"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// The states of a file after a commit that failed.
const (
	stateUnchanged  = "unchanged"
	stateRolledBack = "rolled_back"
	stateApplied    = "applied"
	stateUnknown    = "unknown"
)

func (o fileOutcome) mayStand() bool { return o.state == stateApplied || o.state == stateUnknown }

// rollBack sets each file's state. Where an edit may still stand, the cause becomes OUTCOME_UNKNOWN.
func (c *call) rollBack(ctx context.Context, t transaction, cause error) (transaction, error) {
	answering := true
	var standing []string
	for i := range t.files {
		o := &t.files[i]
		switch {
		case o.change == nil || o.change.Outcome == NotApplied:
			o.state = stateUnchanged
		case o.change.Outcome == Unknown:
			o.state = stateUnknown
		case answering:
			o.state = c.rollBackBuffer(ctx, o.buffer, o.change)
			answering = o.state != stateUnknown
			if o.state == stateRolledBack && c.wasSavedSince(ctx, o.buffer) {
				o.state = stateUnknown // the file may have the edit
			}
		default:
			o.state = stateApplied
		}
		if o.mayStand() {
			standing = append(standing, o.buffer.Name())
		}
	}
	c.trace("rollback", "standing", len(standing))
	if len(standing) == 0 {
		return t, cause
	}
	failure := edits.Fail(edits.OutcomeUnknown, "%v; the edit may stand in %.2000s",
		cause, strings.Join(standing, ", "))
	if atPart, ok := errors.AsType[command.PartError](cause); ok {
		atPart.Err = failure
		return t, atPart
	}
	return t, failure
}

// rollBackBuffer applies the inverse of a change, wherever typing has moved it to, and returns the file's state.
func (c *call) rollBackBuffer(ctx context.Context, file *plan.File, applied *BufferChange) string {
	inverse := diff.Align(applied.After, edits.Invert(file.Text, applied.Edits))
	for range mostAttempts {
		buffers, err := c.editor.Buffers(ctx, []policy.Place{file.Place})
		if err != nil || buffers[0] == nil || buffers[0].Problem != nil {
			return stateUnknown
		}
		hunks, ok := diff.Merge3(applied.After, inverse, buffers[0].Text)
		if !ok {
			break
		}
		change := c.bufferChange(buffers[0], hunks)
		if change == nil {
			return stateRolledBack
		}
		switch err := c.editor.Apply(ctx, []*BufferChange{change}); {
		case err == nil:
			if !file.Typed { // the buffer is dirty now, but with nothing of the user's
				c.noUserEdits.Store(file.Place.Path, history.VersionOf(file.Text))
			}
			return stateRolledBack
		case change.Outcome == Unknown:
			return stateUnknown
		case !errors.Is(err, ErrStale):
			return stateApplied
		}
	}
	return stateApplied
}

// wasSavedSince reports whether a buffer has been saved as another text than the one that was read.
func (c *call) wasSavedSince(ctx context.Context, file *plan.File) bool {
	if file.Buffer.Saved == nil {
		return false
	}
	buffers, err := c.editor.Buffers(ctx, []policy.Place{file.Place})
	if err != nil || buffers[0] == nil || buffers[0].Saved == nil {
		return false
	}
	saved := *buffers[0].Saved
	return saved != *file.Buffer.Saved && saved != file.Text
}

// describeRollback returns the details of the refusal of a commit that failed.
func (c *call) describeRollback(t transaction) *command.Result {
	result, rollback := new(command.Result), new(command.Rollback)
	var states []command.FileResult
	for _, o := range t.files {
		if o.state == stateRolledBack {
			rollback.FilesRolledBack++
		} else if o.mayStand() {
			rollback.FilesFailedRollback++
		}
		if o.IsShown() {
			states = append(states, command.FileResult{FilePath: o.File.Name(), State: o.state})
		}
	}
	if rollback.FilesFailedRollback > 0 {
		result.FileResults = states
	}
	if c.Several {
		result.Rollback = rollback
	}
	return result
}
