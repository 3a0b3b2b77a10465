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
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// A snapshot is one file at one moment.
type snapshot struct {
	place  policy.Place
	buffer *Buffer    // nil if the file is closed
	disk   *disk.File // nil for a buffer whose file is not needed or cannot be read
	exists bool
	text   string

	dirty   bool  // the buffer differs from its file
	typed   bool  // and not only by emend's own edits
	problem error // why the file can be neither read nor written
}

func (s *snapshot) name() string { return s.place.Spelled }

func (s *snapshot) isBinary() bool { return s.buffer == nil && s.disk.Encoding == disk.Binary }

func (s *snapshot) hasFile() bool { return s.disk != nil && s.disk.Exists }

// savedText returns the text that a buffer's unsaved changes started from, as far as that is known.
func (s *snapshot) savedText() string {
	switch {
	case s.buffer.Saved != nil && s.buffer.Dirty != nil:
		return *s.buffer.Saved
	case s.disk != nil:
		return s.disk.Text
	}
	return ""
}

// requireText refuses a file that has no text to read or edit.
func (s *snapshot) requireText() error {
	if s.exists && s.isBinary() {
		return edits.Fail(edits.InvalidEncoding,
			"%s holds NUL bytes or is not valid UTF-16: it is binary, UTF-32, or UTF-16 without a byte order mark",
			s.name())
	}
	return nil
}

func notFound(s *snapshot) error {
	return edits.Fail(edits.FileNotFound, "%s does not exist", s.name())
}

func tooLarge(s *snapshot, size int, limits policy.Limits) error {
	return edits.Fail(edits.LimitExceeded, "%s would hold %d bytes; the limit is %d", s.name(), size, limits.FileBytes)
}

// read returns a snapshot of each of the job's places, and keeps other processes from the files
// that it may write until unlock is called. unlock is never nil, and may be called again.
func (c *call) read(ctx context.Context, j job) (files []*snapshot, unlock func(), err error) {
	unlock = func() {}
	buffers, err := c.buffers(ctx, j.places)
	if err != nil {
		return nil, unlock, err
	}
	need := ofDirty
	if j.readsDisk {
		need = ofAll
	} else if !c.wantsDisk() && !c.Command.ReadOnly {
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
	files = c.snapshots(j.places, buffers, need)
	for i, file := range files {
		if file.problem == nil && need != ofClosed {
			if files[i], err = c.mergeOutsideWrite(ctx, file); c.Command.ReadOnly && isClash(err) {
				err = nil // the caller can still read the buffer, and is told
			}
		}
		if err = cmp.Or(file.problem, err); err != nil {
			return nil, unlock, c.atFile(file, err)
		}
	}
	c.trace("read", "files", len(files))
	return files, unlock, c.checkNames(files)
}

// look returns snapshots without taking a lock or changing a buffer. Each may have a problem.
func (e *Engine) look(ctx context.Context, places []policy.Place, need diskNeed) ([]*snapshot, error) {
	buffers, err := e.buffers(ctx, places)
	if err != nil {
		return nil, err
	}
	return e.snapshots(places, buffers, need), nil
}

func (e *Engine) buffers(ctx context.Context, places []policy.Place) ([]*Buffer, error) {
	if e.editor == nil {
		return make([]*Buffer, len(places)), nil
	}
	return e.editor.Buffers(ctx, places)
}

// openElsewhere returns the paths of those places that another editor has open.
func (e *Engine) openElsewhere(places []policy.Place) map[string]bool {
	open := map[string]bool{}
	if e.peers != nil {
		for _, path := range e.peers.Open(pathsOf(places)) {
			open[path] = true
		}
	}
	return open
}

// A diskNeed says of which files the disk is read.
type diskNeed int

const (
	ofClosed diskNeed = iota // for edits that stay in their buffers
	ofDirty                  // too; a clean buffer stands for its file
	ofAll                    // for a call that may delete, move or chmod
)

func (need diskNeed) holdsFor(place policy.Place, buffer *Buffer) bool {
	switch {
	case isUntitled(place.Path):
		return false
	case need == ofAll || buffer == nil || buffer.Dirty == nil:
		return true
	}
	return *buffer.Dirty && (need == ofDirty || buffer.Saved == nil)
}

// isPlaceholder reports whether the buffer is only what an editor shows for a name that has no file,
// as after a jump to a deleted file.
func isPlaceholder(place policy.Place, buffer *Buffer) bool {
	if buffer == nil || buffer.Text != "" || ofDirty.holdsFor(place, buffer) || isUntitled(place.Path) {
		return false
	}
	_, err := os.Lstat(place.Path)
	return errors.Is(err, fs.ErrNotExist)
}

func (e *Engine) snapshots(places []policy.Place, buffers []*Buffer, need diskNeed) []*snapshot {
	files := make([]*snapshot, len(places))
	for i, place := range places {
		files[i] = e.snapshot(place, buffers[i], need)
	}
	return files
}

func (e *Engine) snapshot(place policy.Place, buffer *Buffer, need diskNeed) *snapshot {
	if place.IsShadowed() {
		return &snapshot{place: place, disk: &disk.File{Path: place.Path}}
	}
	if need == ofAll && isPlaceholder(place, buffer) {
		buffer = nil
	}
	s := &snapshot{place: place, buffer: buffer}
	var unreadable error
	if need.holdsFor(place, buffer) {
		s.disk, unreadable = disk.ReadAny(place.Path, e.rules.Limits.FileBytes)
	}
	if buffer == nil {
		if s.problem = unreadable; s.disk == nil {
			s.disk = &disk.File{Path: place.Path}
		}
		s.exists, s.text = s.disk.Exists, s.disk.Text
		return s
	}
	s.exists, s.text, s.problem = true, buffer.Text, buffer.Problem
	if need == ofAll {
		s.problem = cmp.Or(s.problem, unreadable)
	}
	if int64(len(s.text)) > e.rules.Limits.FileBytes {
		s.problem = cmp.Or(s.problem, tooLarge(s, len(s.text), e.rules.Limits))
	}
	if buffer.Dirty != nil {
		s.dirty = *buffer.Dirty
	} else { // a client without a plugin does not tell
		s.dirty = !cmp.Or(s.disk, new(disk.File)).Holds(s.text)
	}
	if s.dirty {
		version, known := e.noUserEdits.Load(place.Path)
		s.typed = !known || version != history.VersionOf(s.text)
	}
	return s
}

// atFile ties a failure to the first step that names the file, if the call has steps.
func (c *call) atFile(file *snapshot, err error) error {
	scope := c.scope()
	index := slices.IndexFunc(c.Steps, func(step command.Step) bool {
		return slices.ContainsFunc([]string{step.Path, step.Source}, func(name string) bool {
			place, err := c.locate(scope, name)
			return err == nil && place.Path == file.place.Path
		})
	})
	return command.StepError{Err: err, Index: max(0, index), Path: file.name()}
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
		if file.dirty {
			unsaved = append(unsaved, file.place.Path)
		}
	}
	return unsaved, err
}

// lookAtOpen is look for those of the places that are open.
func (e *Engine) lookAtOpen(ctx context.Context, places []policy.Place) ([]*snapshot, error) {
	buffers, err := e.buffers(ctx, places)
	var files []*snapshot
	for i, buffer := range buffers {
		if buffer != nil {
			files = append(files, e.snapshot(places[i], buffer, ofDirty))
		}
	}
	return files, err
}
