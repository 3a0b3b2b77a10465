package pipeline

// This file spells proposals as changes for an editor.

import (
	"emend/edits/diff"
	"emend/lsp/plan"
)

// fileChange names what happens to a file, without its edits.
func fileChange(p *plan.Proposal) FileChange {
	change := FileChange{Kind: p.Kind(), Path: p.File.Place.Path, Buffer: p.File.Buffer}
	if p.Moved {
		change.Path, change.NewPath, change.Buffer = p.From.Place.Path, p.File.Place.Path, p.From.Buffer
	}
	return change
}

// workspaceChange is one file's part of a WorkspaceEdit.
func (c *call) workspaceChange(o fileOutcome) FileChange {
	change := fileChange(o.Proposal)
	text, hunks := o.Difference()
	switch {
	case o.change != nil:
		change.Text, change.Edits = text, o.change.Edits
	case o.InBuffer():
		change.Text, change.Edits = text, c.editor.Fit(o.File.Buffer, hunks)
	case o.Present:
		change.Text, change.Edits = text, diff.Words(text, hunks)
	}
	return change
}
