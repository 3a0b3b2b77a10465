package lsp

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/pipeline"
	"emend/lsp/wire"
)

// answerWait is how long an editor may take over a request that needs no person.
const answerWait = 5 * time.Second

// longestWait bounds the wait for the largest edit.
const longestWait = 45 * time.Second

// An editor is the pipeline's view of the client.
type editor struct {
	traits
	conn  *wire.Conn
	store *buffers.Store
	home  string
}

func newEditor(conn *wire.Conn, t traits, home string) *editor {
	store := buffers.NewStore(t.dialect)
	store.ImpliedFinalNewline = t.plainNeovim
	return &editor{traits: t, conn: conn, store: store, home: home}
}

func (e *editor) Name() string { return e.name }

func (e *editor) OpenPaths() []string { return e.store.Paths() }

func (e *editor) Can() pipeline.Abilities {
	return pipeline.Abilities{Load: e.hasPlugin, Save: e.hasPlugin, Follow: e.hasPlugin, Diagnostics: e.hasPlugin}
}

func (e *editor) Tell(message string, warning bool) {
	params := &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: asText("emend: " + message)}
	if warning {
		params.Type = protocol.MessageTypeWarning
	}
	_ = e.conn.Notify(context.Background(), protocol.MethodWindowShowMessage, params)
}

func (e *editor) Merged(context.Context, []pipeline.Merge) error { return errors.ErrUnsupported }

func (e *editor) Active(context.Context) *command.Active { return nil }

// patience allows an editor more time for more text.
func patience(bytes int) time.Duration {
	return min(answerWait+time.Duration(bytes>>10)*time.Second/(4<<10), longestWait)
}

// ask sends a request. Unless ctx ends first, its error is an EDITOR_REFUSED that wraps the cause.
func (e *editor) ask(ctx context.Context, wait time.Duration, method string, params, result any) error {
	bounded, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err := protocol.Call(bounded, e.conn, method, params, result)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case bounded.Err() != nil:
		return edits.Fail(edits.EditorRefused, "%s did not answer in %v: it is frozen, or waits at a prompt", e.name, wait.Round(time.Second))
	case answered(err):
		return edits.Fail(edits.EditorRefused, "%s failed on %s: %w", e.name, method, err)
	}
	return edits.Fail(edits.EditorRefused, "%s gave no usable answer to %s: %w", e.name, method, err)
}

// answered reports whether err is the editor's own error response.
func answered(err error) bool {
	_, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok
}

func unsupported(err error) bool {
	response, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && response.Code == jsonrpc2.MethodNotFound
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err()
}
