package lsp

// This file holds the simple requests that only a plugin answers; docs/protocol.md has them.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.lsp.dev/uri"

	"emend/lsp/command"
	"emend/lsp/pipeline"
)

const (
	saveWait = 30 * time.Second // formatters run within it
	// closedFollowWait is short, since closed files do not wait for a frozen editor.
	closedFollowWait = 250 * time.Millisecond
)

// documents is the shape of most of the requests and answers.
type documents[T any] struct {
	Documents []T `json:"documents"`
}

func (e *editor) Load(ctx context.Context, path string) error {
	// If the editor does not answer, the file stays closed.
	states, _ := e.askStates(ctx, syncRequest{URI: string(uri.File(path)), Load: true})
	if len(states) > 0 && len(e.store.URIs(path)) == 0 {
		return states[0].refusal(path)
	}
	return nil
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

func (e *editor) Merged(ctx context.Context, merges []pipeline.Merge) error {
	type request struct {
		URI  string `json:"uri"`
		Hash string `json:"hash"`
	}
	var params documents[request]
	for _, merge := range merges {
		e.store.SetSaved(merge.Buffer.URI, merge.Buffer.Version, merge.Text)
		params.Documents = append(params.Documents, request{merge.Buffer.URI, merge.Digest})
	}
	return e.ask(ctx, answerWait, "emend/merged", params, nil)
}

func (e *editor) Follow(ctx context.Context, changes []pipeline.FileChange) error {
	type request struct {
		Kind    command.Kind `json:"kind"`
		URI     string       `json:"uri"`
		NewURI  string       `json:"newUri,omitzero"`
		Version *int32       `json:"version,omitzero"`
		Hash    string       `json:"hash,omitzero"`
		Open    bool         `json:"open,omitzero"`
	}
	var params struct {
		Changes []request `json:"changes"`
	}
	for _, change := range changes {
		told := request{Kind: change.Kind, URI: uriOf(change), Hash: or(change.Merge).Digest, Open: change.Show}
		if change.Kind == command.Move {
			told.NewURI = string(uri.File(change.NewPath))
		}
		if change.Buffer != nil {
			told.Version = &change.Buffer.Version
		}
		params.Changes = append(params.Changes, told)
	}
	if slices.ContainsFunc(changes, func(change pipeline.FileChange) bool { return change.Buffer != nil }) {
		return e.ask(ctx, answerWait, "emend/follow", &params, nil)
	}
	// No buffer is left behind if the editor only gets to these later.
	if err := e.ask(ctx, closedFollowWait, "emend/follow", &params, nil); answered(err) {
		return err
	}
	return nil
}

func (e *editor) Active(ctx context.Context) *command.Active {
	var answer *struct {
		URI       string `json:"uri"`
		Line      int    `json:"line"`
		EndLine   int    `json:"endLine"`
		Selection string `json:"selection"`
	}
	if e.ask(ctx, answerWait, "emend/active", struct{}{}, &answer) != nil || answer == nil {
		return nil
	}
	path, err := pathOf(answer.URI)
	if err != nil {
		return nil
	}
	return &command.Active{FilePath: path, Line: answer.Line, EndLine: answer.EndLine, Selection: answer.Selection}
}
