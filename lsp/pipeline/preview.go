package pipeline

// This file spells proposals as a diff, and as changes for an editor.

import (
	"strings"

	"emend/buffers/disk"
	"emend/edits/diff"
	"emend/lsp/command"
)

func (p *proposal) sides() (before, after diff.Side) {
	before = diff.Side{Path: p.source().place.Relative}
	if source := p.source().disk; source != nil {
		before.Executable = source.Mode&0o100 != 0
	}
	after = diff.Side{Path: p.file.place.Relative, Executable: before.Executable && p.mode == 0 || p.mode&0o100 != 0}
	switch p.kind() {
	case command.Create:
		before = diff.Side{}
	case command.Delete:
		after = diff.Side{}
	case command.Edit, command.Move:
	}
	return before, after
}

// unified returns the plan as a diff that git applies to the files on disk.
func unified(files plan) string {
	parts := make([]string, len(files))
	for i, p := range files {
		before, after := p.sides()
		text, hunks := p.difference()
		if source := p.source().disk; before.Path != "" && source != nil && source.Encoding == disk.UTF8BOM {
			marked := ""
			if p.present {
				marked = byteOrderMark + p.text()
			}
			text, hunks = byteOrderMark+text, diff.Lines(byteOrderMark+text, marked)
		}
		parts[i] = diff.Unified(before, after, text, hunks)
	}
	return strings.Join(parts, "")
}

// fileChange names what happens to a file, without its edits.
func (p *proposal) fileChange() FileChange {
	change := FileChange{Kind: p.kind(), Path: p.file.place.Path, Buffer: p.file.buffer}
	if p.moved {
		change.Path, change.NewPath, change.Buffer = p.from.place.Path, p.file.place.Path, p.from.buffer
	}
	return change
}

// workspaceChange is one file's part of a WorkspaceEdit.
func (c *call) workspaceChange(o fileOutcome) FileChange {
	change := o.fileChange()
	text, hunks := o.difference()
	switch {
	case o.change != nil:
		change.Text, change.Edits = text, o.change.Edits
	case o.inBuffer():
		change.Text, change.Edits = text, c.editor.Fit(o.file.buffer, hunks)
	case o.present:
		change.Text, change.Edits = text, diff.Words(text, hunks)
	}
	return change
}
