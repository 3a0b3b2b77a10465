package lsp

// This file holds the requests that only emend's own plugins answer; docs/protocol.md has them.

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/pipeline"
)

const (
	mostSyncs       = 25
	saveWait        = 30 * time.Second // formatters run within it
	diagnosticsWait = 4 * time.Second
)

// documents is the shape of most of the requests and answers.
type documents[T any] struct {
	Documents []T `json:"documents"`
}

type syncRequest struct {
	URI    string `json:"uri"`
	Load   bool   `json:"load,omitzero"`
	Resend bool   `json:"resend,omitzero"`
}

type documentState struct {
	URI      string `json:"uri"`
	Version  int32  `json:"version"`
	Hash     string `json:"hash"`
	Dirty    bool   `json:"dirty"`
	ReadOnly bool   `json:"readOnly"`
	Refusal  *struct {
		Code    edits.Code `json:"code"`
		Message string     `json:"message"`
	} `json:"refusal"`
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

// sync returns the buffers as the plugin has just confirmed them. No other state of the mirror is
// used, so a plugin may send a text only when it is asked.
func (e *editor) sync(ctx context.Context, uris []string) (map[string]*pipeline.Buffer, error) {
	byURI := make(map[string]*pipeline.Buffer, len(uris))
	requests := make([]syncRequest, len(uris))
	for i, uri := range uris {
		requests[i].URI = uri
	}
	resent := map[string]bool{}
	for attempt := 1; len(requests) > 0; attempt++ {
		states, err := e.askStates(ctx, requests...)
		if err != nil {
			return nil, err
		}
		requests = requests[:0]
		for _, state := range states {
			snapshot, open := e.store.Snapshot(state.URI)
			if !open {
				continue
			}
			overtaken := snapshot.Version > state.Version
			confirmed := snapshot.Lost == nil && snapshot.Version == state.Version && hashOf(snapshot.Text) == state.Hash
			if !confirmed && state.Refusal == nil {
				if attempt < mostSyncs && (overtaken || !resent[state.URI]) {
					resent[state.URI] = !overtaken
					requests = append(requests, syncRequest{URI: state.URI, Resend: !overtaken})
					continue
				}
				snapshot.Lost = cmp.Or(snapshot.Lost, errors.New("the editor holds other text than it sent"))
			}
			buffer := bufferOf(snapshot)
			buffer.Dirty, buffer.ReadOnly = &state.Dirty, state.ReadOnly
			if refusal := state.Refusal; refusal != nil {
				buffer.Problem = edits.Fail(cmp.Or(refusal.Code, edits.EditorRefused), "%s: %s", snapshot.Path, refusal.Message)
			}
			byURI[state.URI] = buffer
		}
	}
	return byURI, nil
}

func hashOf(text string) string {
	hash := sha256.New()
	// In pieces, since the whole text would be copied to become bytes.
	_, _ = io.CopyBuffer(hash, io.LimitReader(strings.NewReader(text), int64(len(text))), make([]byte, 8<<10))
	return hex.EncodeToString(hash.Sum(nil))
}

func (e *editor) Load(ctx context.Context, path string) {
	_, _ = e.askStates(ctx, syncRequest{URI: string(uri.File(path)), Load: true}) // else the file stays closed
}

func (e *editor) Save(ctx context.Context, buffers []*pipeline.Buffer) []error {
	type request struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
	}
	var params documents[request]
	for _, buffer := range buffers {
		params.Documents = append(params.Documents, request{buffer.URI, buffer.Version})
	}
	var answer documents[struct {
		URI    string `json:"uri"`
		Saved  bool   `json:"saved"`
		Reason string `json:"reason"`
	}]
	err := cmp.Or(e.ask(ctx, saveWait, "emend/save", params, &answer), errors.New("the editor did not save it"))
	reasons := map[string]error{}
	for _, document := range answer.Documents {
		if reasons[document.URI] = nil; !document.Saved {
			reasons[document.URI] = errors.New(cmp.Or(document.Reason, err.Error()))
		}
	}
	results := make([]error, len(buffers))
	for i, buffer := range buffers {
		reason, told := reasons[buffer.URI]
		if results[i] = reason; !told {
			results[i] = err
		}
	}
	return results
}

func (e *editor) Diagnostics(ctx context.Context, buffers []*pipeline.Buffer, settled bool) ([][]command.Diagnostic, error) {
	var params struct {
		URIs   []string `json:"uris"`
		WaitMs int64    `json:"waitMs"`
	}
	for _, buffer := range buffers {
		params.URIs = append(params.URIs, buffer.URI)
	}
	if settled {
		params.WaitMs = diagnosticsWait.Milliseconds()
	}
	var answer documents[struct {
		URI         string               `json:"uri"`
		Diagnostics []command.Diagnostic `json:"diagnostics"`
	}]
	if err := e.ask(ctx, diagnosticsWait+answerWait, "emend/diagnostics", &params, &answer); err != nil {
		return nil, err
	}
	byURI := map[string][]command.Diagnostic{}
	for _, document := range answer.Documents {
		byURI[document.URI] = document.Diagnostics
	}
	lists := make([][]command.Diagnostic, len(buffers))
	for i, buffer := range buffers {
		lists[i] = byURI[buffer.URI]
	}
	return lists, nil
}

func (e *editor) Follow(ctx context.Context, changes []pipeline.FileChange) error {
	type change struct {
		Kind    command.Kind `json:"kind"`
		URI     string       `json:"uri"`
		NewURI  string       `json:"newUri,omitzero"`
		Version *int32       `json:"version,omitzero"`
	}
	var params struct {
		Changes []change `json:"changes"`
	}
	wait := followWait
	for _, c := range changes {
		told := change{Kind: c.Kind, URI: uriOf(c)}
		if c.Kind == command.Move {
			told.NewURI = string(uri.File(c.NewPath))
		}
		if c.Buffer != nil {
			told.Version, wait = &c.Buffer.Version, answerWait
		}
		params.Changes = append(params.Changes, told)
	}
	return e.ask(ctx, wait, "emend/follow", &params, nil)
}

// followWait is short, since closed files do not wait for a frozen editor.
const followWait = 250 * time.Millisecond
