// Package lsp is the language server: its lifecycle, document sync, executeCommand, and
// everything that is said to the editor.
package lsp

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/lsp/bridge"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

// firstMessageLimit holds until initialize has brought the settings.
const firstMessageLimit = 16 << 20

// ErrNoShutdown reports an exit that no shutdown came before, for which the LSP wants status 1.
var ErrNoShutdown = errors.New("the editor sent exit without shutdown")

// A server talks to one editor. Messages are handled one at a time, in the order sent, until a
// call lets the next one start; fields without a lock are set before any call does.
type server struct {
	conn    *wire.Conn
	version string
	id      string // keeps this editor's callers apart from another's in the shared history
	exit    context.CancelCauseFunc
	alive   context.Context // ends at shutdown, or when the editor hangs up
	quit    context.CancelFunc

	shutDown bool
	editor   *editor // nil until initialize
	rules    *policy.Policy
	engine   *pipeline.Engine
	listener *bridge.Listener
	folders  atomic.Pointer[[]string] // replaced, never changed
	feed     feed

	running    sync.RWMutex // read-locked by each command
	background sync.WaitGroup
}

// Serve runs a language server on rwc until the editor leaves or ctx ends.
func Serve(ctx context.Context, rwc io.ReadWriteCloser, version string) error {
	s := &server{conn: wire.NewConn(rwc, firstMessageLimit), version: version, id: rand.Text()[:8]}
	ctx, s.exit = context.WithCancelCause(ctx)
	defer s.exit(nil)
	s.alive, s.quit = context.WithCancel(ctx)
	s.feed.update, s.feed.focused = newDebouncer(), make(chan struct{}, 1)
	s.conn.OnDropped(s.dropped)
	s.conn.Go(ctx, protocol.CancelHandler(s.handle))
	select {
	case <-ctx.Done():
	case <-s.conn.Ended():
	}
	s.quit()
	s.running.Lock() // a commit that has begun is finished or rolled back
	s.stopListening()
	s.background.Wait()
	s.conn.Flush()
	if cause := context.Cause(ctx); errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return nil
}

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	if !request.IsCall() {
		return nil, s.notify(request.Method(), request.Params())
	}
	// Every call releases the reader in the end: jsonrpc2 recycles the context of one that does
	// not, while CancelHandler's child of it is still alive.
	release := sync.OnceFunc(func() { jsonrpc2.Async(ctx) })
	defer release()
	switch method := request.Method(); {
	case method == protocol.MethodInitialize:
		return s.initialize(request.Params())
	case s.editor == nil:
		code := jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized)
		return nil, jsonrpc2.Errorf(code, "%s came before initialize", method)
	case s.shutDown:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "%s came after shutdown", method)
	case method == protocol.MethodShutdown:
		s.shutDown = true
		s.quit()
		return nil, nil
	case method == protocol.MethodWorkspaceExecuteCommand:
		return s.execute(ctx, request.Params(), release), nil
	case method == protocol.MethodTextDocumentCodeAction:
		return s.codeActions(ctx, request.Params(), release)
	case method == protocol.MethodTextDocumentCodeLens:
		return s.codeLenses(ctx, request.Params(), release)
	case method == protocol.MethodTextDocumentDiagnostic:
		return &protocol.FullDocumentDiagnosticReport{Kind: "full", Items: []protocol.Diagnostic{}}, nil
	case method == protocol.MethodWorkspaceDiagnostic:
		return &protocol.WorkspaceDiagnosticReport{Items: []protocol.WorkspaceDocumentDiagnosticReport{}}, nil
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, request)
}

func (s *server) notify(method string, params []byte) error {
	if method == protocol.MethodExit {
		if s.shutDown {
			s.exit(nil)
		}
		s.exit(ErrNoShutdown)
	}
	if s.editor == nil {
		return nil
	}
	switch method {
	case protocol.MethodTextDocumentDidOpen, protocol.MethodTextDocumentDidChange,
		protocol.MethodTextDocumentDidSave, protocol.MethodTextDocumentDidClose:
		return s.syncDocument(method, params)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return s.changeFolders(params)
	case protocol.MethodInitialized:
		s.startFeed()
	case "emend/didChangeDiagnostics":
		return s.editor.didChangeDiagnostics(params)
	case "emend/didFocus":
		s.editor.presence.didFocus()
		s.feed.didFocus()
	case "emend/didBlur":
		return s.editor.presence.didBlur(params)
	}
	return nil
}
