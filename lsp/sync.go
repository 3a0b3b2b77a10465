package lsp

// This file has a plugin confirm the mirror, and reload the clean buffers that are older than their files.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"emend/buffers"
	"emend/edits"
	"emend/lsp/pipeline"
)

// maxSyncs bounds the rounds of one sync, which typing can keep overtaking.
const maxSyncs = 25

type syncRequest struct {
	URI    string `json:"uri"`
	Load   bool   `json:"load,omitzero"`
	Reload bool   `json:"reload,omitzero"`
	Resend bool   `json:"resend,omitzero"`
}

// A documentState is a plugin's answer to a syncRequest.
type documentState struct {
	URI      string `json:"uri"`
	Version  int32  `json:"version"`
	Length   int    `json:"length"`
	Hash     string `json:"hash"`
	Dirty    bool   `json:"dirty"`
	ReadOnly bool   `json:"readOnly"`
	MaxEdits int    `json:"maxEdits"`
	Refusal  *struct {
		Code    edits.Code `json:"code"`
		Message string     `json:"message"`
	} `json:"refusal"`
}

func (state documentState) refusal(path string) error {
	if state.Refusal == nil {
		return nil
	}
	return edits.Fail(cmp.Or(state.Refusal.Code, edits.EditorRefused), "%s: %s", path, state.Refusal.Message)
}

// confirms reports whether the editor holds what the mirror does.
func (state documentState) confirms(snapshot buffers.Snapshot) bool {
	if snapshot.Lost != nil || snapshot.Version != state.Version || snapshot.Length != state.Length {
		return false
	}
	if state.Hash == "" {
		return true
	}
	hash := sha256.Sum256([]byte(snapshot.Text))
	return hex.EncodeToString(hash[:]) == state.Hash
}

// A syncProgress is what one sync has already tried for a document.
type syncProgress struct {
	resent bool
	reload *reload
}

func (e *editor) askStates(ctx context.Context, requests ...syncRequest) ([]documentState, error) {
	size := 0
	for _, request := range requests {
		size += e.store.Size(request.URI)
	}
	var answer documents[documentState]
	err := e.ask(ctx, patience(size), "emend/sync", documents[syncRequest]{requests}, &answer)
	return answer.Documents, err
}

// sync returns the buffers as the plugin has just confirmed them, less those that count as closed.
func (e *editor) sync(ctx context.Context, uris []string) (map[string]*pipeline.Buffer, error) {
	byURI := make(map[string]*pipeline.Buffer, len(uris))
	tried := make(map[string]*syncProgress, len(uris))
	var requests []syncRequest
	for _, uri := range uris {
		requests, tried[uri] = append(requests, syncRequest{URI: uri}), new(syncProgress)
	}
	for round := 1; len(requests) > 0; round++ {
		states, err := e.askStates(ctx, requests...)
		if err != nil {
			return nil, err
		}
		requests = nil
		for _, state := range states {
			snapshot, open := e.store.Snapshot(state.URI)
			if !open || tried[state.URI] == nil {
				continue
			}
			buffer, again := e.examine(snapshot, state, tried[state.URI])
			if again != nil && round < maxSyncs {
				requests = append(requests, *again)
			} else if buffer != nil {
				byURI[state.URI] = buffer
			}
		}
	}
	return byURI, nil
}

// examine returns a document's buffer, or nil if it counts as closed. If the buffer has a problem
// that another round may clear, it also returns what to ask then.
func (e *editor) examine(
	snapshot buffers.Snapshot, state documentState, tried *syncProgress,
) (buffer *pipeline.Buffer, again *syncRequest) {
	if state.Refusal == nil && !state.confirms(snapshot) {
		snapshot.Lost = cmp.Or(snapshot.Lost, errors.New("the editor holds other text than it sent"))
		if overtaken := snapshot.Version > state.Version; overtaken {
			again = &syncRequest{URI: state.URI}
		} else if !tried.resent {
			again, tried.resent = &syncRequest{URI: state.URI, Resend: true}, true
		}
	}
	buffer = bufferOf(snapshot)
	buffer.Dirty, buffer.Saved = &state.Dirty, snapshot.Saved
	buffer.ReadOnly, buffer.MaxEdits = state.ReadOnly, state.MaxEdits
	buffer.Problem = cmp.Or(state.refusal(snapshot.Path), buffer.Problem)
	if buffer.Problem != nil || state.Dirty || isUntitled(state.URI) {
		return buffer, again
	}

	switch standing, stamp := e.files.compare(snapshot, tried.reload); standing {
	case fileGone:
		return nil, nil
	case fileNewer:
		buffer.Problem = edits.Fail(edits.Conflict, "%s has changed on disk, and %s still shows its older text",
			snapshot.Path, e.name).Hint("Call again, or ask the user to reload the file.")
		if e.can(canReload) && tried.reload.mayHelp(stamp) {
			again, tried.reload = &syncRequest{URI: state.URI, Reload: true}, &reload{stamp, snapshot.Saved}
		}
	case fileSame:
		buffer.Saved = &buffer.Text
		if !snapshot.New { // which would make it count as deleted at the next sync
			e.store.SetSaved(state.URI, state.Version, buffer.Text)
		}
	}
	return buffer, again
}
