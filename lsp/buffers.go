package lsp

// This file finds out what the editor's buffers hold at this moment.

import (
	"context"
	"os"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/edits"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
)

// neovimDebounce is how long Neovim holds back a didChange, and a little more.
const neovimDebounce = 170 * time.Millisecond

func (e *editor) Buffers(ctx context.Context, places []policy.Place) ([]*pipeline.Buffer, error) {
	uris := make([][]string, len(places))
	for i, place := range places {
		uris[i] = e.store.URIs(place.Path)
	}
	found := make([]*pipeline.Buffer, len(places))
	all := slices.Concat(uris...)
	if len(all) == 0 {
		return found, nil // closed files do not wait for the editor
	}
	byURI, err := e.current(ctx, all)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		var candidates []*pipeline.Buffer
		for _, uri := range uris[i] {
			if byURI[uri] != nil {
				candidates = append(candidates, byURI[uri])
			}
		}
		found[i] = choose(place, candidates)
	}
	return found, nil
}

// current returns those of the documents that are still open, with all typing so far.
func (e *editor) current(ctx context.Context, uris []string) (map[string]*pipeline.Buffer, error) {
	if e.hasPlugin {
		return e.sync(ctx, uris)
	}
	if err := e.flushTyping(ctx); err != nil {
		return nil, err
	}
	byURI := make(map[string]*pipeline.Buffer, len(uris))
	for _, uri := range uris {
		if snapshot, open := e.store.Snapshot(uri); open {
			byURI[uri] = bufferOf(snapshot)
			info, err := os.Stat(snapshot.Path)
			byURI[uri].ReadOnly = err == nil && info.Mode()&0o222 == 0
		}
	}
	return byURI, nil
}

// flushTyping gets the changes that a plain Neovim holds back.
func (e *editor) flushTyping(ctx context.Context) error {
	switch {
	case e.flushesOnRefresh:
		return e.ask(ctx, answerWait, protocol.MethodWorkspaceDiagnosticRefresh, nil, nil)
	case e.plainNeovim:
		return pause(ctx, neovimDebounce)
	}
	return nil
}

func bufferOf(snapshot buffers.Snapshot) *pipeline.Buffer {
	buffer := &pipeline.Buffer{URI: snapshot.URI, Version: snapshot.Version, Text: snapshot.Text}
	if snapshot.Lost == nil {
		return buffer
	}
	buffer.Dirty = new(true) // for all we know
	if cause := edits.AsFailure(snapshot.Lost, edits.Conflict); cause.Code == edits.LimitExceeded {
		buffer.Problem = edits.Fail(cause.Code, "%s is open in the editor but too large to follow: %v",
			snapshot.Path, cause).Hint("Ask the user to make this change.")
	} else {
		buffer.Problem = edits.Fail(edits.Conflict, "%s is out of sync with the editor: %v", snapshot.Path, cause).
			Hint("Ask the user to save the file, or to close it and open it again.")
	}
	return buffer
}

// choose picks among the buffers of one file, as there are of a symlink and its target, the one
// with unsaved changes.
func choose(place policy.Place, candidates []*pipeline.Buffer) *pipeline.Buffer {
	switch len(candidates) {
	case 0:
		return nil
	case 1:
		return candidates[0]
	}
	saved, err := readFile(place.Path)
	dirty := slices.DeleteFunc(slices.Clone(candidates), func(buffer *pipeline.Buffer) bool {
		if buffer.Dirty != nil {
			return !*buffer.Dirty
		}
		return err == nil && buffer.Text == saved.Text
	})
	if len(dirty) > 1 {
		dirty[0].Problem = edits.Fail(edits.Conflict, "%s has unsaved changes in two buffers, under two of its names",
			place.Spelled).Hint("Ask the user to save or close one of them.")
	}
	return append(dirty, candidates...)[0]
}
