package pipeline

// This file refuses a plan that could not be carried out, before anyone is asked about it.

import (
	"os"
	"path/filepath"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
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
			Hint("Ask the user to save or reload the file, and then move it.")
	}
	// Other formats may be broken on the way to something better. A notebook would no longer open.
	if strings.EqualFold(filepath.Ext(name), ".ipynb") {
		if broken := p.syntaxError(); broken != nil {
			return invalid("the edit would break the notebook %s at line %d: %s", name, broken.Line, broken.Message).
				Hint("Edit the text of its cells as read_file shows it. In JSON, escape quotes and line breaks.")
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

// syntaxError returns the first error that the proposal brings to a file that parsed before.
func (p *proposal) syntaxError() *syntax.Error {
	if !p.present || len(p.hunks) == 0 {
		return nil
	}
	return syntax.CheckEdits(p.file.name(), p.base(), p.hunks)
}
