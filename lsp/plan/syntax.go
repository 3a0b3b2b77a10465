package plan

// This file tells whether a proposal breaks a file that parsed.

import (
	"io/fs"
	"strings"

	"emend/edits"
	"emend/edits/notebook"
	"emend/edits/syntax"
)

// CheckNotebook refuses to leave a notebook that would not open. Other formats may be broken on the
// way to something better.
func (p *Proposal) CheckNotebook() error {
	name := p.File.Name()
	if !notebook.HasExtension(name) || !p.Present || len(p.Hunks) == 0 {
		return nil
	}
	const hint = "A notebook is JSON, in which quotes and line breaks are escaped. " +
		"To change one, edit the text of its cells as read_file shows it."
	if broken := p.SyntaxError(); broken != nil {
		return edits.Fail(edits.ValidationFailed, "the edit would break the notebook %s at line %d: %s",
			name, broken.Line, broken.Message).
			Hint(hint)
	}
	err := notebook.Check(strings.TrimPrefix(p.Text(), byteOrderMark))
	if err != nil && (p.Base() == "" || notebook.Check(p.Base()) == nil) {
		return edits.Fail(edits.ValidationFailed, "the edit would break the notebook %s: %.200s", name, err.Error()).
			Hint(hint)
	}
	return nil
}

// SyntaxError returns the first error that the proposal brings to a file that parsed before.
func (p *Proposal) SyntaxError() *syntax.Error {
	isLink := p.Like != nil && p.Like.Mode&fs.ModeSymlink != 0
	if !p.Present || len(p.Hunks) == 0 || isLink {
		return nil
	}
	return syntax.CheckEdits(p.File.Name(), p.Base(), p.Hunks)
}
