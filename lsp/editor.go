package lsp

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"golang.org/x/sync/semaphore"

	"emend/buffers"
	"emend/edits"
	"emend/lsp/display"
	"emend/lsp/pipeline"
	"emend/lsp/wire"
)

const (
	// answerWait is how long an editor may take over a request that needs no person.
	answerWait = 5 * time.Second
	// maxWait bounds the wait for the largest edit.
	maxWait = 45 * time.Second
)

// An editor is the pipeline's view of the client.
type editor struct {
	client
	conn  *wire.Conn
	alive context.Context // ends when the editor shuts the server down, or hangs up
	home  string

	store       *buffers.Store
	files       fileCache
	diagnostics *diagnosticsLog
	presence    *presence
	undos       undoDetector
	applying    atomic.Int32 // edits on their way

	reviewTurn    *semaphore.Weighted
	queuedReviews atomic.Int32
}

func newEditor(alive context.Context, conn *wire.Conn, c client, home string, presence *presence) *editor {
	store := buffers.NewStore(c.dialect)
	store.ImpliedFinalNewline = c.plainNeovim
	return &editor{
		client: c, conn: conn, alive: alive, home: home, store: store,
		diagnostics: newDiagnosticsLog(), presence: presence, reviewTurn: semaphore.NewWeighted(1),
	}
}

func (e *editor) Name() string { return e.name }

func (e *editor) Can() pipeline.Abilities {
	return pipeline.Abilities{
		Load: e.can(canLoad), Save: e.can(canSave), Merge: e.can(canMerge), Follow: e.can(canFollow),
		Diagnostics: e.can(canDiagnose), Active: e.can(canTellFocus), ChangesHint: e.ChangesHint,
		SwapFiles: e.swapFiles,
	}
}

func (e *editor) OpenPaths() []string { return e.store.Paths() }

func (e *editor) Tell(message string, warning bool) {
	params := &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: asText(message)}
	if warning {
		params.Type = protocol.MessageTypeWarning
	}
	if !e.hasPlugin { // a plugin says in its own way whose message it is
		params.Message = "emend: " + params.Message
	}
	e.notify(protocol.MethodWindowShowMessage, params)
}

// asText keeps a message from acting: editors obey control characters, and VS Code turns Markdown
// links into commands.
func asText(message string) string {
	return display.Escape(strings.NewReplacer("](", "] (", "\r\n", "\n").Replace(message))
}

// notify queues a notification. That fails only once the editor has gone.
func (e *editor) notify(method string, params any) {
	_ = e.conn.Notify(context.Background(), method, params)
}

// patience allows an editor a second more for each 4 MB of text.
func patience(bytes int) time.Duration {
	return min(answerWait+time.Duration(bytes)*time.Second/(4<<20), maxWait)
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
		return retryable(edits.Fail(edits.EditorRefused, "%s did not answer in %v: it is frozen, or waits at a prompt",
			e.name, wait.Round(time.Second)))
	case answered(err):
		return edits.Fail(edits.EditorRefused, "%s failed on %s: %w", e.name, method, err)
	}
	return edits.Fail(edits.EditorRefused, "%s gave no usable answer to %s: %w", e.name, method, err)
}

// retryable marks the refusal of an editor that was only busy.
func retryable(failure *edits.Failure) *edits.Failure {
	failure.Retryable = true
	return failure.Hint("Call again in a moment. If it fails again, ask the user to look at the editor. " +
		"Do not write the file on disk.")
}

// answered reports whether err is the editor's own error response.
func answered(err error) bool {
	_, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok
}

func hasCode(err error, code jsonrpc2.Code) bool {
	response, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && response.Code == code
}

func unsupported(err error) bool { return hasCode(err, jsonrpc2.MethodNotFound) }

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err()
}
