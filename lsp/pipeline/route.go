package pipeline

// This file decides where each proposal is written: to a buffer, to the disk, or to both. The aim
// is that the disk holds the buffer without the user's unsaved typing.

import (
	"errors"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
)

// A route is where one proposal is written.
type route struct {
	buffer *snapshot    // the file whose buffer gets the hunks, or nil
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

func (c *call) route(p *proposal) route {
	var r route
	switch {
	case p.inBuffer():
		r = c.routeBuffer(p)
	case !p.changes():
	case !p.present:
		r.disk = deletion(p.file)
	case p.moved && c.can().Follow && c.canWriteBesideTyping(p.from):
		r = route{buffer: p.from, besideTyping: true, holder: p.from.buffer}
		r.disk = &disk.Change{File: p.file.disk, From: p.from.disk}
		r.disk.Edits, r.notOnDisk = besideTyping(p, p.from.disk)
	default:
		r.disk = closedChange(p)
	}
	if r.disk != nil {
		r.disk.Mode, r.disk.Backup = p.mode, c.backup()
	}
	return r
}

func (c *call) routeBuffer(p *proposal) route {
	r := route{buffer: p.file}
	switch {
	case !c.wantsDisk():
		r.notOnDisk = errSaveNotAsked
	case !c.can().Save:
		r.notOnDisk = errCannotSave
	case !p.file.typed:
	case !c.canWriteBesideTyping(p.file) || len(p.hunks) == 0:
		r.notOnDisk = errHoldsTyping
	default:
		r = routeBesideTyping(p, p.file)
	}
	if p.mode != 0 && r.disk == nil && p.file.hasFile() {
		r.disk = &disk.Change{File: p.file.disk}
	}
	return r
}

// routeBesideTyping sends an edit to its buffer, and to its file as that is in a snapshot.
func routeBesideTyping(p *proposal, now *snapshot) route {
	hunks, err := besideTyping(p, now.disk)
	r := route{buffer: p.file, besideTyping: err == nil, notOnDisk: err}
	if len(hunks) > 0 {
		r.disk = &disk.Change{File: now.disk, Edits: hunks}
	}
	if now.buffer.Saved != nil && !now.isBehindItsFile() {
		r.holder = now.buffer
	}
	return r
}

func (c *call) canWriteBesideTyping(file *snapshot) bool {
	return c.can().Merge && file.typed && file.hasPlainFile() && !file.isBehindItsFile()
}

// besideTyping moves a proposal's hunks from the buffer's text to its file's.
func besideTyping(p *proposal, file *disk.File) ([]edits.Edit, error) {
	hunks, ok := diff.Merge3(p.base(), p.hunks, file.Text)
	if !ok {
		return nil, errTouchesTyping
	}
	return hunks, nil
}

func deletion(file *snapshot) *disk.Change {
	if !file.hasFile() {
		return nil // it was never saved
	}
	return &disk.Change{File: file.disk, Delete: true}
}

func closedChange(p *proposal) *disk.Change {
	change := &disk.Change{File: p.file.disk, Edits: p.hunks}
	switch {
	case p.like != nil:
		change.From, change.Edits = p.like, diff.Lines(p.like.Text, p.text())
	case p.from == nil:
	case !p.from.hasFile():
		change.Edits = diff.Lines("", p.text())
	case p.from.buffer != nil:
		// Going by the difference keeps the disk's own bytes wherever the two agree, and refuses
		// text that the file's encoding cannot hold.
		change.From, change.Edits = p.from.disk, diff.Rewrite(p.from.disk.Text, p.text())
	default:
		change.From = p.from.disk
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
