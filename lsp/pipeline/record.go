package pipeline

// This file takes in what an agent has written with its own tools.

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
)

// An outsideWrite is a write with the indexes of its places, which are the same unless it is a move.
type outsideWrite struct {
	command.OutsideWrite
	file, former int
}

// recordWrites brings the writes into the buffers, and records them as one transaction of the caller's.
func (c *call) recordWrites(ctx context.Context) (*command.Result, error) {
	list, writes := c.locateWrites()
	ticket := c.queue.Join(c.caller.ID, pathsOf(list.places))
	defer ticket.Leave()
	if err := c.wait(ctx, ticket); err != nil {
		return nil, err
	}
	c.committing.Add(1)
	defer c.committing.Add(-1)
	files, err := c.look(ctx, list.places, ofAll)
	if err != nil {
		return nil, err
	}
	result := new(command.Result)
	for i, file := range files {
		if file.problem != nil {
			continue
		}
		if files[i], err = c.mergeOutsideWrite(ctx, file); err != nil {
			result.Message = sentences(result.Message, err.Error()+". Ask the user to save or reload it.")
		}
	}
	var recorded []disk.Write
	var operations []FileChange
	for _, write := range writes {
		file, former := files[write.file], files[write.former]
		if file.problem != nil || former.problem != nil {
			continue
		}
		if operation, ok := outsideOperation(write, file, former); ok {
			operations = append(operations, operation)
		}
		recorded = c.appendWrite(recorded, write, file, former)
	}
	if len(operations) > 0 && c.can().Follow {
		if err := c.editor.Follow(ctx, operations); err != nil {
			slog.Warn("the editor did not follow a change on disk", "cause", err)
		}
	}
	if len(recorded) > 0 {
		result.TransactionID, err = c.disk.Record(c.entry(history.Entry{}, nil), recorded)
		return result, err
	}
	return result, nil
}

// locateWrites leaves out the files that the caller may not touch.
func (c *call) locateWrites() (list placeList, writes []outsideWrite) {
	scope := c.scope()
	for _, write := range c.Writes {
		place, err := c.locate(scope, write.FilePath)
		former, formerErr := c.locate(scope, cmp.Or(write.MovedFrom, write.FilePath))
		if err == nil && formerErr == nil && !slices.Contains(c.caller.Skip, place.Path) {
			writes = append(writes, outsideWrite{write, list.add(place), list.add(former)})
		}
	}
	return list, writes
}

// outsideOperation describes a creation, a deletion or a move for the editor to follow.
func outsideOperation(write outsideWrite, file, former *snapshot) (FileChange, bool) {
	// Without a Buffer, the editor keeps a dirty buffer open.
	change := FileChange{Path: former.place.Path}
	switch {
	case file != former && file.hasFile() && !former.hasFile():
		change.Kind, change.NewPath = command.Move, file.place.Path
		if former.dirty && former.buffer.Saved != nil && file.disk.Holds(*former.buffer.Saved) {
			change.Buffer = former.buffer
			change.Merge = &Merge{Buffer: former.buffer, Text: file.disk.Text, Digest: file.disk.Digest()}
		}
	case write.Created && file.hasFile():
		change.Kind = command.Create
	case write.Before != "" && !file.hasFile():
		change.Kind = command.Delete
	}
	return change, change.Kind != ""
}

// appendWrite adds what the history is to keep of a write, if it is to be recorded and changed anything.
func (c *call) appendWrite(recorded []disk.Write, write outsideWrite, file, former *snapshot) []disk.Write {
	before, after := &disk.File{Path: former.place.Path}, file.disk
	if !write.Created {
		text, err := c.history.Text(write.Before)
		if write.Before == "" || err != nil {
			return recorded
		}
		before = &disk.File{Path: before.Path, Text: text, Exists: true, Encoding: write.Encoding, Mode: write.Mode}
	}
	switch {
	case file != former && after.Exists:
		gone, free := &disk.File{Path: before.Path}, &disk.File{Path: after.Path}
		return append(recorded,
			disk.Write{Path: before.Path, Before: before, After: gone, MovedTo: len(recorded) + 2},
			disk.Write{Path: after.Path, Before: free, After: after})
	case file != former:
		after = &disk.File{Path: before.Path}
	case before.Exists == after.Exists && before.Text == after.Text && (!after.Exists || before.Mode == after.Mode):
		return recorded
	case file.dirty && before.Exists && file.hasPlainFile():
		// The changes follow the buffer, so they are told of the write as the buffer got it.
		if back, ok := diff.Merge3(after.Text, diff.Lines(after.Text, before.Text), file.text); ok && len(back) > 0 {
			before.Text = edits.Apply(file.text, back)
			after = &disk.File{Path: after.Path, Exists: true, Encoding: after.Encoding, Mode: after.Mode}
			after.Text = file.text
		}
	}
	return append(recorded, disk.Write{Path: before.Path, Before: before, After: after})
}

// saveAll saves the dirty buffers under the caller's roots.
func (c *call) saveAll(ctx context.Context) (*command.Result, error) {
	c.queued()
	if !c.can().Save {
		return nil, nil
	}
	open := slices.DeleteFunc(c.editor.OpenPaths(), isUntitled)
	files, err := c.lookAtOpen(ctx, c.reachable(open))
	var saving []*snapshot
	var buffers []*Buffer
	for _, file := range files {
		if file.dirty && file.problem == nil {
			file, _ = c.mergeOutsideWrite(ctx, file) // after a clash the editor does not save, and says why
			saving, buffers = append(saving, file), append(buffers, file.buffer)
		}
	}
	if err != nil || len(saving) == 0 {
		return nil, err
	}
	result := new(command.Result)
	for i, err := range c.editor.Save(ctx, buffers) {
		if err != nil {
			result.UnsavedFiles = append(result.UnsavedFiles, saving[i].name())
			result.Message = sentences(result.Message,
				fmt.Sprintf("%s was not saved: %v.", saving[i].place.Relative, err))
		}
	}
	return result, nil
}
