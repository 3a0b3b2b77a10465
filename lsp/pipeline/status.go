package pipeline

import (
	"context"

	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/plan"
)

// The most that status gives of a selection and of one file's unsaved changes, in bytes.
const (
	longestSelection = 2000
	longestUnsaved   = 2000
)

// status waits for no other call, so that it never holds one up either.
func (c *call) status(ctx context.Context) (*command.Result, error) {
	c.queued()
	result := &command.Result{Status: command.StatusResult{Roots: c.caller.Roots}}
	if c.editor == nil {
		result.Message = "No editor runs emend for these roots, so files are read and written on disk."
		return result, nil
	}
	files, err := c.lookAtOpen(ctx, c.reachable(c.editor.OpenPaths()))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		row := command.OpenBuffer{FilePath: file.Name(), Dirty: file.Dirty}
		if file.Problem != nil {
			row.Problem = file.Problem.Error()
		} else if c.IncludeUnsaved && file.Dirty {
			row.Unsaved = unsavedChanges(file)
		}
		result.Status.Buffers = append(result.Status.Buffers, row)
	}
	result.Status.Editor, result.Status.Active = c.editor.Name(), c.active(ctx)
	return result, nil
}

func unsavedChanges(file *plan.File) string {
	saved, side := file.SavedText(), diff.Side{Path: file.Place.Relative}
	return shorten(diff.Unified(side, side, saved, diff.Rewrite(saved, file.Text)), longestUnsaved)
}

// active returns where the user is, unless that is in a file that the caller may not read.
func (c *call) active(ctx context.Context) *command.Active {
	if !c.can().Active {
		return nil
	}
	active := c.editor.Active(ctx)
	if active == nil || len(c.reachable([]string{active.FilePath})) == 0 {
		return nil
	}
	active.Selection = shorten(active.Selection, longestSelection)
	return active
}
