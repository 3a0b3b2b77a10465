package pipeline

// This file holds what the editor does after a commit: it follows the disk, and saves.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// notifyEditor tells the editor what has happened to the files of its buffers.
func (c *call) notifyEditor(ctx context.Context, t transaction) transaction {
	var merges []Merge
	var operations []FileChange
	affectsBuffer := false
	for _, o := range t.files {
		switch {
		case !o.IsShown() || !o.Changes():
		case o.Kind() != command.Edit:
			operations, affectsBuffer = append(operations, o.operation()), affectsBuffer || o.Source().Buffer != nil
		case o.besideTyping && o.disk != nil && o.holder != nil:
			merges = append(merges, o.merge())
		}
	}
	if len(merges) > 0 {
		if err := c.editor.Merged(ctx, merges); err != nil {
			slog.Warn("the user's next save may ask about the file", "cause", err)
		}
	}
	if len(operations) > 0 && c.can().Follow {
		if err := c.editor.Follow(ctx, operations); err != nil && affectsBuffer {
			t.warnings = append(t.warnings, fmt.Sprintf("The editor may still show a moved or deleted file: %v.", err))
		}
	}
	return t
}

// merge describes the file of a buffer that is besideTyping.
func (o fileOutcome) merge() Merge {
	saved := cmp.Or(o.disk.From, o.disk.File).Text
	return Merge{Buffer: o.holder, Text: edits.Apply(saved, o.disk.Edits), Digest: o.disk.Digest()}
}

// operation describes a creation, a move or a deletion.
func (o fileOutcome) operation() FileChange {
	change := fileChange(o.Proposal)
	change.Show = o.Reviewed && change.Kind == command.Create
	if o.besideTyping {
		change.Merge = new(o.merge())
	}
	return change
}

// save has the editor save the buffers that hold no typing, as the user would, formatter included.
func (c *call) save(ctx context.Context, t transaction) transaction {
	t.files = slices.Clone(t.files)
	var saving []*fileOutcome
	var buffers []*Buffer
	for i := range t.files {
		switch o := &t.files[i]; {
		case o.buffer == nil || !o.IsShown() || o.besideTyping:
		case o.change == nil && !o.File.Dirty:
			o.notOnDisk = nil
		case o.notOnDisk != nil:
		case o.change == nil:
			saving, buffers = append(saving, o), append(buffers, o.File.Buffer)
		case o.change.Version < 0: // typing came with the edit
			o.notOnDisk = errHoldsTyping
		default:
			edited := &Buffer{URI: o.File.Buffer.URI, Version: o.change.Version}
			saving, buffers = append(saving, o), append(buffers, edited)
		}
	}
	if len(saving) > 0 {
		c.saveBuffers(ctx, saving, buffers)
		c.recordFormatting(t)
	}
	c.askForSave(t)
	return t
}

func (c *call) saveBuffers(ctx context.Context, saving []*fileOutcome, buffers []*Buffer) {
	places := make([]policy.Place, len(saving))
	for i, err := range c.editor.Save(ctx, buffers) {
		saving[i].notOnDisk, places[i] = err, saving[i].File.Place
	}
	c.trace("save", "buffers", len(saving))
	// A formatter may have run. If the editor no longer answers, the text is as the edit left it.
	saved, _ := c.editor.Buffers(ctx, places)
	for i, buffer := range saved {
		isSaved := saving[i].notOnDisk == nil && buffer != nil && buffer.Problem == nil && !*buffer.Dirty
		if isSaved && buffer.Text != saving[i].landedText() {
			saving[i].formatted = &buffer.Text
		}
	}
}

// askForSave tells the user of changes that an agent cannot build until they save.
func (c *call) askForSave(t transaction) {
	var names []string
	for _, o := range t.files {
		if o.change != nil && o.waitsForUser() {
			names = append(names, o.File.Place.Relative)
		}
	}
	if len(names) > 0 && !c.caller.Person {
		c.editor.Tell(fmt.Sprintf("%s changed %.300s among your unsaved changes. Save, so that it can build that.",
			c.agentName(), strings.Join(names, ", ")), true)
	}
}

func (o fileOutcome) waitsForUser() bool {
	return errors.Is(o.notOnDisk, errTouchesTyping) || errors.Is(o.notOnDisk, errHoldsTyping)
}

// formatting splits what a formatter did into the hunks at the call's own lines, and the others.
// Both refer to the text as the edit left it.
func (o fileOutcome) formatting() (own, others []edits.Edit) {
	if o.formatted == nil {
		return nil, nil
	}
	landed := o.landedText()
	var edited []plan.Span
	if o.change != nil {
		edited = plan.SpansOf(diff.Align(landed, edits.Invert(o.Base(), o.change.Edits)))
	}
	for _, hunk := range diff.Lines(landed, *o.formatted) {
		if plan.MeetsAny(plan.SpanOf(hunk), edited) {
			own = append(own, hunk)
		} else {
			others = append(others, hunk)
		}
	}
	return own, others
}

// recordFormatting counts what a formatter did to the call's own lines as part of the call. Undo
// would otherwise take it for later work, and refuse.
func (c *call) recordFormatting(t transaction) {
	var amended []disk.BufferChange
	for _, o := range t.files {
		if own, _ := o.formatting(); len(own) > 0 {
			hunks := diff.Lines(o.Base(), edits.Apply(o.landedText(), own))
			amended = append(amended, disk.BufferChange{Path: o.File.Place.Path, Before: o.Base(), Edits: hunks})
		}
	}
	if len(amended) > 0 {
		if err := c.disk.Amend(t.id, amended); err != nil {
			slog.Warn("undo will not know of the formatter's changes", "cause", err)
		}
	}
}

// saveAll saves the dirty buffers under the caller's roots.
func (c *call) saveAll(ctx context.Context) (*command.Result, error) {
	c.queued()
	if !c.can().Save {
		return nil, nil
	}
	open := slices.DeleteFunc(c.editor.OpenPaths(), changes.IsUntitled)
	files, err := c.lookAtOpen(ctx, c.reachable(open))
	var saving []*plan.File
	var buffers []*Buffer
	for _, file := range files {
		if file.Dirty && file.Problem == nil {
			file, _ = c.mergeOutsideWrite(ctx, file) // after a clash the editor does not save, and says why
			saving, buffers = append(saving, file), append(buffers, file.Buffer)
		}
	}
	if err != nil || len(saving) == 0 {
		return nil, err
	}
	result := new(command.Result)
	for i, err := range c.editor.Save(ctx, buffers) {
		if err != nil {
			result.UnsavedFiles = append(result.UnsavedFiles, saving[i].Name())
			result.Message = sentences(result.Message,
				fmt.Sprintf("%s was not saved: %v.", saving[i].Place.Relative, err))
		}
	}
	return result, nil
}
