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
	"emend/lsp/command"
	"emend/lsp/policy"
)

// notifyEditor tells the editor what has happened to the files of its buffers.
func (c *call) notifyEditor(ctx context.Context, t transaction) transaction {
	var merges []Merge
	var operations []FileChange
	affectsBuffer := false
	for _, l := range t.files {
		switch {
		case !l.isShown() || !l.changes():
		case l.kind() != command.Edit:
			operations, affectsBuffer = append(operations, l.operation()), affectsBuffer || l.source().buffer != nil
		case l.besideTyping && l.disk != nil && l.holder != nil:
			merges = append(merges, l.merge())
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
func (l landing) merge() Merge {
	saved := cmp.Or(l.disk.From, l.disk.File).Text
	return Merge{Buffer: l.holder, Text: edits.Apply(saved, l.disk.Edits), Digest: l.disk.Digest()}
}

// operation describes a creation, a move or a deletion.
func (l landing) operation() FileChange {
	change := l.fileChange()
	change.Show = l.reviewed && change.Kind == command.Create
	if l.besideTyping {
		change.Merge = new(l.merge())
	}
	return change
}

// save has the editor save the buffers that hold no typing, as the user would, formatter included.
func (c *call) save(ctx context.Context, t transaction) transaction {
	t.files = slices.Clone(t.files)
	var saving []*landing
	var buffers []*Buffer
	for i := range t.files {
		switch l := &t.files[i]; {
		case l.buffer == nil || !l.isShown() || l.besideTyping:
		case l.change == nil && !l.file.dirty:
			l.notOnDisk = nil
		case l.notOnDisk != nil:
		case l.change == nil:
			saving, buffers = append(saving, l), append(buffers, l.file.buffer)
		case l.change.Version < 0: // typing came with the edit
			l.notOnDisk = errHoldsTyping
		default:
			edited := &Buffer{URI: l.file.buffer.URI, Version: l.change.Version}
			saving, buffers = append(saving, l), append(buffers, edited)
		}
	}
	if len(saving) > 0 {
		c.saveBuffers(ctx, saving, buffers)
		c.recordFormatting(t)
	}
	c.askForSave(t)
	return t
}

func (c *call) saveBuffers(ctx context.Context, saving []*landing, buffers []*Buffer) {
	places := make([]policy.Place, len(saving))
	for i, err := range c.editor.Save(ctx, buffers) {
		saving[i].notOnDisk, places[i] = err, saving[i].file.place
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
	for _, l := range t.files {
		if l.change != nil && l.waitsForUser() {
			names = append(names, l.file.place.Relative)
		}
	}
	if len(names) > 0 && !c.caller.Person {
		c.editor.Tell(fmt.Sprintf("%s changed %.300s among your unsaved changes. Save, so that it can build that.",
			c.agentName(), strings.Join(names, ", ")), true)
	}
}

func (l landing) waitsForUser() bool {
	return errors.Is(l.notOnDisk, errTouchesTyping) || errors.Is(l.notOnDisk, errHoldsTyping)
}

// formatting splits what a formatter did into the hunks at the call's own lines, and the others.
// Both refer to the text as the edit left it.
func (l landing) formatting() (own, others []edits.Edit) {
	if l.formatted == nil {
		return nil, nil
	}
	landed := l.landedText()
	var edited []span
	if l.change != nil {
		edited = spansOf(diff.Align(landed, edits.Invert(l.base(), l.change.Edits)))
	}
	for _, hunk := range diff.Lines(landed, *l.formatted) {
		if meetsAny(spanOf(hunk), edited) {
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
	for _, l := range t.files {
		if own, _ := l.formatting(); len(own) > 0 {
			hunks := diff.Lines(l.base(), edits.Apply(l.landedText(), own))
			amended = append(amended, disk.BufferChange{Path: l.file.place.Path, Before: l.base(), Edits: hunks})
		}
	}
	if len(amended) > 0 {
		if err := c.disk.Amend(t.id, amended); err != nil {
			slog.Warn("undo will not know of the formatter's changes", "cause", err)
		}
	}
}
