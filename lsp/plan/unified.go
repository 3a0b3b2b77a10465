package plan

// This file spells proposals as a diff.

import (
	"strings"

	"emend/buffers/disk"
	"emend/edits/diff"
	"emend/lsp/command"
)

// Sides returns the file's name and mode before and after, as a diff's header gives them.
func (p *Proposal) Sides() (before, after diff.Side) {
	before = diff.Side{Path: p.Source().Place.Relative}
	if source := p.Source().Disk; source != nil {
		before.Executable = source.Mode&0o100 != 0
	}
	after = diff.Side{Path: p.File.Place.Relative, Executable: before.Executable && p.Mode == 0 || p.Mode&0o100 != 0}
	switch p.Kind() {
	case command.Create:
		before = diff.Side{}
	case command.Delete:
		after = diff.Side{}
	case command.Edit, command.Move:
	}
	return before, after
}

// Unified returns the plan as a diff that git applies to the files on disk.
func Unified(files Plan) string {
	parts := make([]string, len(files))
	for i, p := range files {
		before, after := p.Sides()
		text, hunks := p.Difference()
		if source := p.Source().Disk; before.Path != "" && source != nil && source.Encoding == disk.UTF8BOM {
			marked := ""
			if p.Present {
				marked = byteOrderMark + p.Text()
			}
			text, hunks = byteOrderMark+text, diff.Lines(byteOrderMark+text, marked)
		}
		parts[i] = diff.Unified(before, after, text, hunks)
	}
	return strings.Join(parts, "")
}
