package pipeline

// This file keeps a dirty buffer and its file from forking when another program writes the file.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// errClash reports that a file was written on lines that have unsaved changes in its buffer.
var errClash = errors.New("has been changed on disk, on lines that have unsaved changes in the editor")

func isClash(err error) bool { return errors.Is(err, errClash) }

// hasPlainFile reports whether the buffer's text and its file's can be compared line by line.
func (s *snapshot) hasPlainFile() bool {
	return s.hasFile() && s.disk.Encoding != disk.Legacy && s.disk.Encoding != disk.Binary
}

// isBehindItsFile reports whether the file holds a write that the dirty buffer lacks.
func (s *snapshot) isBehindItsFile() bool {
	return s.dirty && s.hasPlainFile() && s.buffer.Saved != nil && !s.disk.Holds(*s.buffer.Saved)
}

// hasUnknownBase reports whether the file may hold such a write, and there is no text to merge it from.
func (s *snapshot) hasUnknownBase() bool {
	return s.dirty && s.hasPlainFile() && s.buffer.Saved == nil && !s.disk.Holds(s.text)
}

// mergeOutsideWrite brings such a write into the buffer, as one undo step, and returns the file as
// it is then. After an error it returns the file as it was.
func (e *Engine) mergeOutsideWrite(ctx context.Context, file *snapshot) (*snapshot, error) {
	earlier := file
	for attempt := 1; e.can().Merge && file.isBehindItsFile() && !file.buffer.ReadOnly; attempt++ {
		// A file that is being written, by the editor's own save too, is not merged until it reads
		// the same on both sides of an answer from the editor.
		switch isSteady := attempt > 1 && file.disk.Text == earlier.disk.Text; {
		case attempt > mostAttempts:
			return file, e.clash(file)
		case isSteady:
			if err := e.merge(ctx, file); err != nil && !errors.Is(err, ErrStale) {
				return file, err
			}
		case strings.HasPrefix(file.text, file.disk.Text):
			time.Sleep(cutFileWait)
		}
		now, err := e.look(ctx, []policy.Place{file.place}, ofAll)
		if err != nil {
			return file, err
		}
		if earlier, file = file, now[0]; file.problem != nil {
			return file, file.problem
		}
	}
	return file, nil
}

// cutFileWait is for a file that holds only the start of its buffer. An editor that saves in the
// background answers even while its file is cut.
const cutFileWait = 100 * time.Millisecond

func (e *Engine) merge(ctx context.Context, file *snapshot) error {
	saved := *file.buffer.Saved
	hunks, ok := diff.Merge3(saved, diff.Rewrite(saved, file.disk.Text), file.text)
	if !ok {
		return e.clash(file)
	}
	change := e.bufferChange(file.buffer, hunks)
	if change != nil {
		if err := e.editor.Apply(ctx, []*BufferChange{change}); err != nil {
			return err
		}
	}
	e.noteUntyped(file, change)
	return e.editor.Merged(ctx, []Merge{{Buffer: file.buffer, Text: file.disk.Text, Digest: file.disk.Digest()}})
}

// clash tells the user, once for each such write, and returns what the agent is told.
func (e *Engine) clash(file *snapshot) error {
	version := history.VersionOf(file.disk.Text)
	if told, _ := e.warned.Swap(file.place.Path, version); told != version {
		e.editor.Tell(fmt.Sprintf("%s was changed on disk, on lines where you have unsaved changes. "+
			"Neither has been touched. Save or reload the file to choose.", file.place.Relative), true)
	}
	return edits.Fail(edits.Conflict, "%s %w; neither was touched", file.name(), errClash).
		Hint("The user must first save or reload the file in the editor.")
}

// noteUntyped remembers that a buffer which held no typing holds none after emend's change either.
func (e *Engine) noteUntyped(file *snapshot, change *BufferChange) {
	if change != nil && !file.typed {
		e.noUserEdits.Store(file.place.Path, history.VersionOf(change.After))
	}
}

// bufferChange returns nil if the hunks leave the editor nothing to do.
func (e *Engine) bufferChange(buffer *Buffer, hunks []edits.Edit) *BufferChange {
	fitted := e.editor.Fit(buffer, hunks)
	if len(fitted) == 0 {
		return nil
	}
	return &BufferChange{Buffer: buffer, Edits: fitted, After: edits.Apply(buffer.Text, fitted)}
}
