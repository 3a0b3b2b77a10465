package pipeline

// This file refuses a plan that could not be carried out, before anyone is asked about it.

import (
	"os"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/plan"
)

func (c *call) check(p plan.Plan) error {
	var onDisk []disk.Change
	for _, file := range p {
		if !file.Changes() {
			continue
		}
		change := c.route(file).disk
		if err := c.checkFile(file, change); err != nil {
			return file.Blame(err)
		}
		if change != nil {
			onDisk = append(onDisk, *change)
		}
	}
	return blameFile(p, disk.Check(onDisk))
}

func (c *call) checkFile(p *plan.Proposal, change *disk.Change) error {
	name := p.File.Name()
	if size := edits.Size(len(p.Base()), p.Hunks); int64(size) > c.rules.Limits.FileBytes {
		return plan.TooLarge(p.File, size, c.rules.Limits)
	}
	if p.File.Buffer != nil && p.File.Buffer.ReadOnly {
		return edits.Fail(edits.PermissionDenied, "%s is read-only", name)
	}
	if !p.Present && len(c.Parts) > 0 {
		if link, err := os.Lstat(name); err == nil && link.Mode()&os.ModeSymlink != 0 {
			return invalid("%s is a symbolic link, which emend neither deletes nor moves", name).
				Hint("Name the file that it points to, or ask the user to remove the link.")
		}
	}
	if p.Moved && c.can().Merge && p.From.HasUnknownBase() {
		// Under its new name the editor would no longer ask before it overwrites what only the file holds.
		return edits.Fail(edits.Conflict, "%s has both unsaved changes and changes on disk", p.From.Name()).
			Hint("The user must first save or reload the file in the editor.")
	}
	if len(c.Parts) > 0 { // an undo may bring back any text
		if err := p.CheckNotebook(); err != nil {
			return err
		}
	}
	if change != nil && change.Backup == disk.BackupBeside && p.File.Exists {
		_, err := c.locate(c.scope(), p.File.Place.Path+".bak")
		if err != nil && edits.AsFailure(err, "").Code == edits.ProtectedPath {
			return err
		}
	}
	return nil
}
