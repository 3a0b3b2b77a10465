package pipeline

import (
	"emend/lsp/command"
	"errors"
	"strings"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// The states of a file after a commit that failed.
const (
	stateUnchanged  = "unchanged"
	stateRolledBack = "rolled_back"
	stateApplied    = "applied"
	stateUnknown    = "unknown"
)

// rollBack takes back the edits that reached buffers before cause stopped the call. Where one
// may still stand, the refusal becomes OUTCOME_UNKNOWN and gives the state of every file.
func (c *call) rollBack(cause error) error {
	rollback, answering := new(command.Rollback), true
	var standing []string
	var states []command.FileResult
	for _, f := range c.shown() {
		state := stateUnchanged
		switch {
		case f.change == nil || f.change.Outcome == NotApplied:
		case f.change.Outcome == Unknown:
			state = stateUnknown
		case answering:
			state = c.takeBack(f)
			answering = state != stateUnknown
		default:
			state = stateApplied
		}
		if state == stateRolledBack {
			rollback.FilesRolledBack++
		} else if state != stateUnchanged {
			rollback.FilesFailedRollback++
			standing = append(standing, f.place.Spelled)
		}
		states = append(states, command.FileResult{FilePath: f.place.Spelled, State: state})
	}
	c.stage("rollback", "rolled_back", rollback.FilesRolledBack, "standing", len(standing))
	if c.Several {
		c.result.Rollback = rollback
	}
	if len(standing) == 0 {
		return cause
	}
	c.result.FileResults = states
	failure := edits.Fail(edits.OutcomeUnknown, "%v; the edit may stand in %.2000s", cause, strings.Join(standing, ", "))
	if atStep, ok := errors.AsType[command.StepError](cause); ok {
		return command.StepError{Err: failure, Index: atStep.Index, Path: atStep.Path}
	}
	return failure
}

// takeBack applies the inverse of a file's edit, wherever typing has moved it to, and returns the
// file's state.
func (c *call) takeBack(f *file) string {
	after := f.change.After
	inverse := diff.Align(after, edits.Invert(f.change.Buffer.Text, f.change.Edits))
	for range mostAttempts {
		buffers, err := c.editor.Buffers(c.ctx, []policy.Place{f.place})
		if err != nil || buffers[0] == nil || buffers[0].Problem != nil {
			return stateUnknown
		}
		hunks, ok := diff.Move(after, inverse, buffers[0].Text)
		if !ok {
			break
		}
		change := c.bufferChange(buffers[0], hunks)
		if change == nil {
			return stateRolledBack
		}
		switch err := c.editor.Apply(c.ctx, []*BufferChange{change}); {
		case err == nil:
			if !f.typedIn && change.After == f.change.Buffer.Text {
				c.versions.note(noteKey{path: f.place.Path}, Base{Version: versionOf(change.After)})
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
