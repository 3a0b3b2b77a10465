package pipeline

// This file is the read stage: it takes each file's text from its buffer, or else from the disk.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// read returns the file at each of the job's places, and keeps other processes from the files
// that it may write until unlock is called. unlock is never nil, and may be called again.
func (c *call) read(ctx context.Context, j job) (files []*plan.File, unlock func(), err error) {
	unlock = func() {}
	buffers, err := c.buffers(ctx, j.places)
	if err != nil {
		return nil, unlock, err
	}
	need := ofDirty
	switch {
	case j.restores:
		need = ofEntries
	case j.readsDisk:
		need = ofAll
	case !c.wantsDisk() && !c.Command.ReadOnly:
		need = ofClosed
	}
	var onDisk []string
	for i, place := range j.places {
		if need.holdsFor(place, buffers[i]) {
			onDisk = append(onDisk, place.Path)
		}
	}
	if c.writes() && len(onDisk) > 0 {
		release, err := c.disk.Lock(ctx, onDisk)
		if err != nil {
			return nil, unlock, err
		}
		unlock = sync.OnceFunc(release)
	}
	files = c.readEach(j.places, buffers, need)
	for i, file := range files {
		if file.Problem == nil && need != ofClosed {
			if files[i], err = c.mergeOutsideWrite(ctx, file); c.Command.ReadOnly && isClash(err) {
				err = nil // the caller can still read the buffer, and is told
			}
		}
		if j.onDisk[file.Place.Path] && err == nil {
			files[i], err = asClosed(files[i])
		}
		if err = cmp.Or(file.Problem, err); err != nil {
			return nil, unlock, c.atFile(file, err)
		}
	}
	c.trace("read", "files", len(files))
	return files, unlock, c.checkNames(files)
}

// asClosed lets a file be written behind its clean buffer, which the editor then loads again.
func asClosed(file *plan.File) (*plan.File, error) {
	switch {
	case file.Buffer == nil:
		return file, nil
	case file.Dirty || file.Disk == nil:
		return file, plan.Conflict(file, "has unsaved changes, and is to get bytes that its buffer cannot hold").
			Hint("Save or close it first.")
	}
	return &plan.File{Place: file.Place, Disk: file.Disk, Exists: file.Disk.Exists, Text: file.Disk.Text}, nil
}

// look returns files without taking a lock or changing a buffer. Each may have a problem.
func (e *Engine) look(ctx context.Context, places []policy.Place, need diskNeed) ([]*plan.File, error) {
	buffers, err := e.buffers(ctx, places)
	if err != nil {
		return nil, err
	}
	return e.readEach(places, buffers, need), nil
}

func (e *Engine) buffers(ctx context.Context, places []policy.Place) ([]*Buffer, error) {
	if e.editor == nil {
		return make([]*Buffer, len(places)), nil
	}
	return e.editor.Buffers(ctx, places)
}

// openElsewhere returns those of the paths that another editor has open.
func (e *Engine) openElsewhere(paths []string) map[string]bool {
	open := map[string]bool{}
	if e.peers != nil {
		for _, path := range e.peers.Open(paths) {
			open[path] = true
		}
	}
	return open
}

// A diskNeed says of which files the disk is read.
type diskNeed int

const (
	ofClosed  diskNeed = iota // for edits that stay in their buffers
	ofDirty                   // too; a clean buffer stands for its file
	ofAll                     // for a call that may delete, move or chmod
	ofEntries                 // and a link is a file of its own, and a folder is none
)

func (need diskNeed) holdsFor(place policy.Place, buffer *Buffer) bool {
	switch {
	case changes.IsUntitled(place.Path):
		return false
	case need >= ofAll || buffer == nil || buffer.Dirty == nil:
		return true
	}
	return *buffer.Dirty && (need == ofDirty || buffer.Saved == nil)
}

// isPlaceholder reports whether the buffer is only what an editor shows for a name that has no file,
// as after a jump to a deleted file.
func isPlaceholder(place policy.Place, buffer *Buffer) bool {
	if buffer == nil || buffer.Text != "" || ofDirty.holdsFor(place, buffer) || changes.IsUntitled(place.Path) {
		return false
	}
	_, err := os.Lstat(place.Path)
	return errors.Is(err, fs.ErrNotExist)
}

func (e *Engine) readEach(places []policy.Place, buffers []*Buffer, need diskNeed) []*plan.File {
	files := make([]*plan.File, len(places))
	for i, place := range places {
		files[i] = e.readOne(place, buffers[i], need)
	}
	return files
}

func (e *Engine) readOne(place policy.Place, buffer *Buffer, need diskNeed) *plan.File {
	if place.IsShadowed() {
		return &plan.File{Place: place, Disk: &disk.File{Path: place.Path}}
	}
	if need >= ofAll && isPlaceholder(place, buffer) {
		buffer = nil
	}
	s := &plan.File{Place: place, Buffer: buffer}
	var unreadable error
	read := disk.ReadAny
	if need == ofEntries {
		read = disk.ReadEntry
	}
	if need.holdsFor(place, buffer) {
		s.Disk, unreadable = read(place.Path, e.rules.Limits.FileBytes)
	}
	if buffer == nil {
		if s.Problem = unreadable; s.Disk == nil {
			s.Disk = &disk.File{Path: place.Path}
		}
		s.Exists, s.Text = s.Disk.Exists, s.Disk.Text
		return s
	}
	s.Exists, s.Text, s.Problem = true, buffer.Text, buffer.Problem
	if need >= ofAll {
		s.Problem = cmp.Or(s.Problem, unreadable)
	}
	if int64(len(s.Text)) > e.rules.Limits.FileBytes {
		s.Problem = cmp.Or(s.Problem, plan.TooLarge(s, len(s.Text), e.rules.Limits))
	}
	if buffer.Dirty != nil {
		s.Dirty = *buffer.Dirty
	} else { // a client without a plugin does not tell
		s.Dirty = !cmp.Or(s.Disk, new(disk.File)).Holds(s.Text)
	}
	if s.Dirty {
		version, known := e.noUserEdits.Load(place.Path)
		s.Typed = !known || version != history.VersionOf(s.Text)
	}
	return s
}

// atFile ties a failure to the first part that names the file, if the call has parts.
func (c *call) atFile(file *plan.File, err error) error {
	scope := c.scope()
	index := slices.IndexFunc(c.Parts, func(part command.Part) bool {
		return slices.ContainsFunc([]string{part.Path, part.Source}, func(name string) bool {
			place, err := c.locate(scope, name)
			return err == nil && place.Path == file.Place.Path
		})
	})
	return command.PartError{Err: err, Index: max(0, index), Path: file.Name()}
}

// Unsaved returns those of the open files that have unsaved changes. It waits for no other call.
func (e *Engine) Unsaved(ctx context.Context, paths []string) ([]string, error) {
	places := make([]policy.Place, len(paths))
	for i, path := range paths {
		places[i] = policy.Place{Path: path, Spelled: path}
	}
	files, err := e.lookAtOpen(ctx, places)
	var unsaved []string
	for _, file := range files {
		if file.Dirty {
			unsaved = append(unsaved, file.Place.Path)
		}
	}
	return unsaved, err
}

// lookAtOpen is look for those of the places that are open.
func (e *Engine) lookAtOpen(ctx context.Context, places []policy.Place) ([]*plan.File, error) {
	buffers, err := e.buffers(ctx, places)
	var files []*plan.File
	for i, buffer := range buffers {
		if buffer != nil {
			files = append(files, e.readOne(places[i], buffer, ofDirty))
		}
	}
	return files, err
}
