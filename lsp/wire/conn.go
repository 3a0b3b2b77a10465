// Package wire carries JSON-RPC for the editor's connection, the bridge's socket and MCP. It adds
// what jsonrpc2 leaves out: a bad message, a failed notification or a panic never ends the
// connection, and the end of input cancels handlers.
package wire

import (
	"context"
	"io"
	"log/slog"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
)

// A Conn is a jsonrpc2 connection. Handlers run in the order of their messages until they call
// jsonrpc2.Async.
type Conn struct {
	jsonrpc2.Conn
	inbox *inbox
	flush func()
	ended <-chan struct{}
}

// NewConn returns an LSP connection that refuses messages of more than messageLimit bytes.
func NewConn(rwc io.ReadWriteCloser, messageLimit int64) *Conn {
	return newHeaderConn(rwc, messageLimit, lspCodec{})
}

// NewPlainConn is NewConn for messages that hold none of the LSP's types.
func NewPlainConn(rwc io.ReadWriteCloser, messageLimit int64) *Conn {
	return newHeaderConn(rwc, messageLimit, plainCodec{})
}

func newHeaderConn(rwc io.ReadWriteCloser, messageLimit int64, codec jsonrpc2.Codec) *Conn {
	s := &headerStream{inbox: newInbox(rwc, messageLimit), outbox: &outbox{out: rwc}}
	return &Conn{Conn: jsonrpc2.NewConn(s, jsonrpc2.WithCodec(codec)), inbox: s.inbox, flush: s.flush}
}

// NewLineConn returns a connection with one message or batch on each line, as MCP has. At the end
// of the input it calls drain, and answers can still be sent until that returns.
func NewLineConn(in io.Reader, out io.Writer, messageLimit int64, drain func()) *Conn {
	s := &lineStream{inbox: newInbox(in, messageLimit), out: out, drain: drain}
	return &Conn{Conn: jsonrpc2.NewConn(s, jsonrpc2.WithCodec(plainCodec{})), inbox: s.inbox, flush: func() {}}
}

// SetLimit changes the largest message that is accepted.
func (c *Conn) SetLimit(messageLimit int64) { c.inbox.limit.Store(messageLimit) }

// OnDropped sets, before Go, a function that hears of each message that could not be read. If it
// returns a result, that answers the dropped call in place of a JSON-RPC error.
func (c *Conn) OnDropped(hear func(Dropped) jsonrpc2.RawMessage) { c.inbox.onDropped = hear }

// Flush waits, briefly, until the peer has been sent everything written so far.
func (c *Conn) Flush() { c.flush() }

// Go starts reading.
func (c *Conn) Go(ctx context.Context, handler jsonrpc2.Handler) {
	ctx, c.inbox.ended = context.WithCancel(ctx)
	c.ended = ctx.Done()
	c.Conn.Go(ctx, guard(handler))
}

// Ended is closed once the input or the context of Go has ended, even while handlers still run.
func (c *Conn) Ended() <-chan struct{} { return c.ended }

// guard keeps a handler's errors and panics from the connection, which jsonrpc2 would close.
func guard(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if value := recover(); value != nil {
				slog.Error("panic", "method", request.Method(), "value", value, "stack", string(debug.Stack()))
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v", value)
			}
			if err != nil && !request.IsCall() {
				slog.Warn("notification ignored", "method", request.Method(), "cause", err)
				err = nil
			}
		}()
		return handler(ctx, request)
	}
}
