package pipeline

// This file refuses a plan that could not be carried out, before anyone is asked about it.

import (
	"os"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/notebook"
	"emend/edits/syntax"
)

func (c *call) check(p plan) error {
	for _, file := range p {
		if !file.changes() {
			continue
		}
		if err := c.checkFile(file); err != nil {
			return file.blame(err)
		}
	}
	return nil
}

func (c *call) checkFile(p *proposal) error {
	name := p.file.name()
	if size := edits.Size(len(p.base()), p.hunks); int64(size) > c.rules.Limits.FileBytes {
		return tooLarge(p.file, size, c.rules.Limits)
	}
	if p.file.buffer != nil && p.file.buffer.ReadOnly {
		return edits.Fail(edits.PermissionDenied, "%s is read-only", name)
	}
	if !p.present {
		if link, err := os.Lstat(name); err == nil && link.Mode()&os.ModeSymlink != 0 {
			return invalid("%s is a symbolic link, which emend neither deletes nor moves", name).
				Hint("Name the file that it points to, or ask the user to remove the link.")
		}
	}
	if p.moved && c.can().Merge && p.from.hasUnknownBase() {
		// Under its new name the editor would no longer ask before it overwrites what only the file holds.
		return edits.Fail(edits.Conflict, "%s has both unsaved changes and changes on disk", p.from.name()).
			Hint("The user must first save or reload the file in the editor.")
	}
	if len(c.Steps) > 0 { // an undo may bring back any text
		if err := p.checkNotebook(); err != nil {
			return err
		}
	}
	change := c.route(p).disk
	if change == nil {
		return nil
	}
	if change.Backup == disk.BackupBeside && p.file.exists {
		_, err := c.locate(c.scope(), p.file.place.Path+".bak")
		if err != nil && edits.AsFailure(err, "").Code == edits.ProtectedPath {
			return err
		}
	}
	return change.Check()
}

// checkNotebook refuses to leave a notebook that would not open. Other formats may be broken on the
// way to something better.
func (p *proposal) checkNotebook() error {
	name := p.file.name()
	if !notebook.HasExtension(name) || !p.present || len(p.hunks) == 0 {
		return nil
	}
	const hint = "A notebook is JSON, in which quotes and line breaks are escaped. " +
		"To change one, edit the text of its cells as read_file shows it."
	if broken := p.syntaxError(); broken != nil {
		return invalid("the edit would break the notebook %s at line %d: %s", name, broken.Line, broken.Message).
			Hint(hint)
	}
	err := notebook.Check(strings.TrimPrefix(p.text(), byteOrderMark))
	if err != nil && (p.base() == "" || notebook.Check(p.base()) == nil) {
		return invalid("the edit would break the notebook %s: %.200s", name, err.Error()).Hint(hint)
	}
	return nil
}

// syntaxError returns the first error that the proposal brings to a file that parsed before.
func (p *proposal) syntaxError() *syntax.Error {
	if !p.present || len(p.hunks) == 0 {
		return nil
	}
	return syntax.CheckEdits(p.file.name(), p.base(), p.hunks)
}
