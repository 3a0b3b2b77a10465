package pipeline

// This file brings what an agent has written with its own tools into the editor.

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"emend/lsp/command"
	"emend/lsp/plan"
)

// An outsideWrite is a write with the indexes of its places, which are the same unless it is a move.
type outsideWrite struct {
	command.OutsideWrite
	file, former int
}

// followWrites merges the writes into the buffers, and has the editor follow creations, deletions and moves.
func (c *call) followWrites(ctx context.Context) (*command.Result, error) {
	list, writes := c.locateWrites()
	ticket := c.queue.Join(c.caller.ID, pathsOf(list.places))
	defer ticket.Leave()
	if err := c.wait(ctx, ticket); err != nil {
		return nil, err
	}
	files, err := c.look(ctx, list.places, ofAll)
	if err != nil {
		return nil, err
	}
	result := new(command.Result)
	for i, file := range files {
		if file.Problem != nil {
			continue
		}
		if files[i], err = c.mergeOutsideWrite(ctx, file); err != nil {
			result.Message = sentences(result.Message, err.Error()+". Ask the user to save or reload it.")
		}
	}
	var operations []FileChange
	for _, write := range writes {
		file, former := files[write.file], files[write.former]
		if file.Problem != nil || former.Problem != nil {
			continue
		}
		if operation, ok := outsideOperation(write, file, former); ok {
			operations = append(operations, operation)
		}
	}
	if len(operations) > 0 && c.can().Follow {
		if err := c.editor.Follow(ctx, operations); err != nil {
			slog.Warn("the editor did not follow a change on disk", "cause", err)
		}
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
func outsideOperation(write outsideWrite, file, former *plan.File) (FileChange, bool) {
	// Without a Buffer, the editor keeps a dirty buffer open.
	change := FileChange{Path: former.Place.Path}
	switch {
	case file != former && file.HasFile() && !former.HasFile():
		change.Kind, change.NewPath = command.Move, file.Place.Path
		if former.Dirty && former.Buffer.Saved != nil && file.Disk.Holds(*former.Buffer.Saved) {
			change.Buffer = former.Buffer
			change.Merge = &Merge{Buffer: former.Buffer, Text: file.Disk.Text, Digest: file.Disk.Digest()}
		}
	case write.Created && file.HasFile():
		change.Kind = command.Create
	case write.Deleted && !file.HasFile():
		change.Kind = command.Delete
	}
	return change, change.Kind != ""
}
