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
	"emend/lsp/policy"
)

// The states of a file after a commit that failed.
const (
	stateUnchanged  = "unchanged"
	stateRolledBack = "rolled_back"
	stateApplied    = "applied"
	stateUnknown    = "unknown"
)

func (l landing) mayStand() bool { return l.state == stateApplied || l.state == stateUnknown }

// rollBack sets each file's state. Where an edit may still stand, the cause becomes OUTCOME_UNKNOWN.
func (c *call) rollBack(ctx context.Context, t transaction, cause error) (transaction, error) {
	answering := true
	var standing []string
	for i := range t.files {
		l := &t.files[i]
		switch {
		case l.change == nil || l.change.Outcome == NotApplied:
			l.state = stateUnchanged
		case l.change.Outcome == Unknown:
			l.state = stateUnknown
		case answering:
			l.state = c.takeBack(ctx, l.buffer, l.change)
			answering = l.state != stateUnknown
			if l.state == stateRolledBack && c.wasSavedSince(ctx, l.buffer) {
				l.state = stateUnknown // the file may have the edit
			}
		default:
			l.state = stateApplied
		}
		if l.mayStand() {
			standing = append(standing, l.buffer.name())
		}
	}
	c.trace("rollback", "standing", len(standing))
	if len(standing) == 0 {
		return t, cause
	}
	failure := edits.Fail(edits.OutcomeUnknown, "%v; the edit may stand in %.2000s",
		cause, strings.Join(standing, ", "))
	if atStep, ok := errors.AsType[command.StepError](cause); ok {
		atStep.Err = failure
		return t, atStep
	}
	return t, failure
}

// takeBack applies the inverse of a change, wherever typing has moved it to, and returns the file's state.
func (c *call) takeBack(ctx context.Context, file *snapshot, applied *BufferChange) string {
	inverse := diff.Align(applied.After, edits.Invert(file.text, applied.Edits))
	for range mostAttempts {
		buffers, err := c.editor.Buffers(ctx, []policy.Place{file.place})
		if err != nil || buffers[0] == nil || buffers[0].Problem != nil {
			return stateUnknown
		}
		hunks, ok := diff.Move(applied.After, inverse, buffers[0].Text)
		if !ok {
			break
		}
		change := c.bufferChange(buffers[0], hunks)
		if change == nil {
			return stateRolledBack
		}
		switch err := c.editor.Apply(ctx, []*BufferChange{change}); {
		case err == nil:
			if !file.typed { // the buffer is dirty now, but with nothing of the user's
				c.untyped.Store(file.place.Path, history.VersionOf(file.text))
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

// wasSavedSince reports whether a buffer has been saved as another text than that of its snapshot.
func (c *call) wasSavedSince(ctx context.Context, file *snapshot) bool {
	if file.buffer.Saved == nil {
		return false
	}
	buffers, err := c.editor.Buffers(ctx, []policy.Place{file.place})
	if err != nil || buffers[0] == nil || buffers[0].Saved == nil {
		return false
	}
	saved := *buffers[0].Saved
	return saved != *file.buffer.Saved && saved != file.text
}

// describeRollback returns the details of the refusal of a commit that failed.
func (c *call) describeRollback(t transaction) *command.Result {
	result, rollback := new(command.Result), new(command.Rollback)
	var states []command.FileResult
	for _, l := range t.files {
		if l.state == stateRolledBack {
			rollback.FilesRolledBack++
		} else if l.mayStand() {
			rollback.FilesFailedRollback++
		}
		if l.isShown() {
			states = append(states, command.FileResult{FilePath: l.file.name(), State: l.state})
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
