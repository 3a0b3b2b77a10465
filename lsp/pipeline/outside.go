package pipeline

// This file keeps a dirty buffer and its file from forking when another program writes the file.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// errClash reports that a file was written on lines that have unsaved changes in its buffer.
var errClash = errors.New("has been changed on disk, on lines that have unsaved changes in the editor")

func isClash(err error) bool { return errors.Is(err, errClash) }

// mergeOutsideWrite brings such a write into the buffer, as one undo step, and returns the file as
// it is then. After an error it returns the file as it was.
func (e *Engine) mergeOutsideWrite(ctx context.Context, file *plan.File) (*plan.File, error) {
	earlier := file
	for attempt := 1; e.can().Merge && file.IsBehindItsFile() && !file.Buffer.ReadOnly; attempt++ {
		// A file that is being written, by the editor's own save too, is not merged until it reads
		// the same on both sides of an answer from the editor.
		switch isSteady := attempt > 1 && file.Disk.Text == earlier.Disk.Text; {
		case attempt > mostAttempts:
			return file, e.clash(file)
		case isSteady:
			if err := e.merge(ctx, file); err != nil && !errors.Is(err, ErrStale) {
				return file, err
			}
		case strings.HasPrefix(file.Text, file.Disk.Text):
			time.Sleep(cutFileWait)
		}
		now, err := e.look(ctx, []policy.Place{file.Place}, ofAll)
		if err != nil {
			return file, err
		}
		if earlier, file = file, now[0]; file.Problem != nil {
			return file, file.Problem
		}
	}
	return file, nil
}

// cutFileWait is for a file that holds only the start of its buffer. An editor that saves in the
// background answers even while its file is cut.
const cutFileWait = 100 * time.Millisecond

func (e *Engine) merge(ctx context.Context, file *plan.File) error {
	saved := *file.Buffer.Saved
	hunks, ok := diff.Merge3(saved, diff.Rewrite(saved, file.Disk.Text), file.Text)
	if !ok {
		return e.clash(file)
	}
	change := e.bufferChange(file.Buffer, hunks)
	if change != nil {
		if err := e.editor.Apply(ctx, []*BufferChange{change}); err != nil {
			return err
		}
	}
	e.noteUntyped(file, change)
	return e.editor.Merged(ctx, []Merge{{Buffer: file.Buffer, Text: file.Disk.Text, Digest: file.Disk.Digest()}})
}

// clash tells the user, once for each such write, and returns what the agent is told.
func (e *Engine) clash(file *plan.File) error {
	version := history.VersionOf(file.Disk.Text)
	if told, _ := e.warned.Swap(file.Place.Path, version); told != version {
		e.editor.Tell(fmt.Sprintf("%s was changed on disk, on lines where you have unsaved changes. "+
			"Neither has been touched. Save or reload the file to choose.", file.Place.Relative), true)
	}
	return edits.Fail(edits.Conflict, "%s %w; neither was touched", file.Name(), errClash).
		Hint("The user must first save or reload the file in the editor.")
}

// noteUntyped remembers that a buffer which held no typing holds none after emend's change either.
func (e *Engine) noteUntyped(file *plan.File, change *BufferChange) {
	if change != nil && !file.Typed {
		e.noUserEdits.Store(file.Place.Path, history.VersionOf(change.After))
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
