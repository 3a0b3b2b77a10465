package pipeline

// This file decides where each proposal is written: to a buffer, to the disk, or to both. The aim
// is that the disk holds the buffer without the user's unsaved typing.

import (
	"errors"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/plan"
)

// A route is where one proposal is written.
type route struct {
	buffer *plan.File   // the file whose buffer gets the hunks, or nil
	disk   *disk.Change // or nil
	// besideTyping: the buffer keeps the user's typing unsaved, and disk is the file without it.
	besideTyping bool
	// holder is the buffer version that includes everything on disk; nil if the disk is ahead.
	holder *Buffer
	// notOnDisk says why the file does not get the change. Where it is nil and the buffer is not
	// besideTyping, the editor is asked to save.
	notOnDisk error
}

// Why a change stays in its buffer.
var (
	errSaveNotAsked  = errors.New("it was not to be saved")
	errCannotSave    = errors.New("this editor cannot be asked to save")
	errHoldsTyping   = errors.New("it holds the user's unsaved work")
	errTouchesTyping = errors.New("the change touches the user's unsaved work")
)

func (c *call) route(p *plan.Proposal) route {
	var r route
	switch {
	case p.InBuffer():
		r = c.routeBuffer(p)
	case !p.Changes():
	case !p.Present:
		r.disk = deletion(p.File)
		if r.disk != nil && len(c.Parts) == 0 && p.File.Disk.Mode&0o222 == 0 {
			r.disk.From = p.File.Disk // a read-only file that an agent made can be taken back too
		}
	case p.Moved && c.can().Follow && c.canWriteBesideTyping(p.From):
		r = route{buffer: p.From, besideTyping: true, holder: p.From.Buffer}
		r.disk = &disk.Change{File: p.File.Disk, From: p.From.Disk}
		r.disk.Edits, r.notOnDisk = besideTyping(p, p.From.Disk)
	default:
		r.disk = closedChange(p)
	}
	if r.disk != nil {
		r.disk.Mode, r.disk.Backup = p.Mode, c.backup()
	}
	return r
}

func (c *call) routeBuffer(p *plan.Proposal) route {
	r := route{buffer: p.File}
	switch {
	case !c.wantsDisk():
		r.notOnDisk = errSaveNotAsked
	case !c.can().Save:
		r.notOnDisk = errCannotSave
	case !p.File.Typed:
	case !c.canWriteBesideTyping(p.File) || len(p.Hunks) == 0:
		r.notOnDisk = errHoldsTyping
	default:
		r = routeBesideTyping(p, p.File)
	}
	if p.Mode != 0 && r.disk == nil && p.File.HasFile() {
		r.disk = &disk.Change{File: p.File.Disk}
	}
	return r
}

// routeBesideTyping sends an edit to its buffer, and to its file as that was read.
func routeBesideTyping(p *plan.Proposal, now *plan.File) route {
	hunks, err := besideTyping(p, now.Disk)
	r := route{buffer: p.File, besideTyping: err == nil, notOnDisk: err}
	if len(hunks) > 0 {
		r.disk = &disk.Change{File: now.Disk, Edits: hunks}
	}
	if now.Buffer.Saved != nil && !now.IsBehindItsFile() {
		r.holder = now.Buffer
	}
	return r
}

func (c *call) canWriteBesideTyping(file *plan.File) bool {
	return c.can().Merge && file.Typed && file.HasPlainFile() && !file.IsBehindItsFile()
}

// besideTyping moves a proposal's hunks from the buffer's text to its file's.
func besideTyping(p *plan.Proposal, file *disk.File) ([]edits.Edit, error) {
	hunks, ok := diff.Merge3(p.Base(), p.Hunks, file.Text)
	if !ok {
		return nil, errTouchesTyping
	}
	return hunks, nil
}

func deletion(file *plan.File) *disk.Change {
	if !file.HasFile() {
		return nil // it was never saved
	}
	return &disk.Change{File: file.Disk, Delete: true}
}

func closedChange(p *plan.Proposal) *disk.Change {
	change := &disk.Change{File: p.File.Disk, Edits: p.Hunks}
	switch {
	case p.Like != nil:
		change.From, change.Edits = p.Like, diff.Lines(p.Like.Text, p.Text())
	case p.From == nil:
	case !p.From.HasFile():
		change.Edits = diff.Lines("", p.Text())
	case p.From.Buffer != nil:
		// Going by the difference keeps the disk's own bytes wherever the two agree, and refuses
		// text that the file's encoding cannot hold.
		change.From, change.Edits = p.From.Disk, diff.Rewrite(p.From.Disk.Text, p.Text())
	default:
		change.From = p.From.Disk
	}
	return change
}

func (c *call) backup() disk.Backup {
	switch {
	case c.Backup == nil:
		return disk.BackupPrivate
	case *c.Backup:
		return disk.BackupBeside
	}
	return disk.BackupNone
}
