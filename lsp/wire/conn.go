// Package wire carries JSON-RPC for the editor's connection and the bridge's socket. It adds
// what jsonrpc2 leaves out: a bad frame, a failed notification or a panic never ends the
// connection, a peer that stops reading blocks nobody, and the end of input cancels handlers.
package wire

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// A Conn is a jsonrpc2 connection with Content-Length frames. Handlers run in the order of their
// messages until they call jsonrpc2.Async.
type Conn struct {
	jsonrpc2.Conn
	stream *stream
	ended  <-chan struct{}
}

// NewConn returns a connection that refuses messages of more than messageLimit bytes.
func NewConn(rwc io.ReadWriteCloser, messageLimit int64) *Conn {
	s := &stream{in: bufio.NewReaderSize(rwc, 16<<10), outbox: newOutbox(rwc)}
	s.limit.Store(messageLimit)
	return &Conn{Conn: jsonrpc2.NewConn(s, jsonrpc2.WithCodec(codec{})), stream: s}
}

// SetLimit changes the largest message that is accepted.
func (c *Conn) SetLimit(messageLimit int64) { c.stream.limit.Store(messageLimit) }

// OnDropped sets, before Go, a function that hears of each message that could not be read. If it
// returns a result, that answers the dropped call in place of a JSON-RPC error.
func (c *Conn) OnDropped(hear func(Dropped) jsonrpc2.RawMessage) { c.stream.onDropped = hear }

// Flush waits, briefly, until the peer has been sent everything written so far.
func (c *Conn) Flush() { c.stream.flush() }

// Go starts reading.
func (c *Conn) Go(ctx context.Context, handler jsonrpc2.Handler) {
	ctx, c.stream.ended = context.WithCancel(ctx)
	c.ended = ctx.Done()
	c.Conn.Go(ctx, guard(handler))
}

// Ended is closed once the input or the context of Go has ended, even while handlers still run.
func (c *Conn) Ended() <-chan struct{} { return c.ended }

// guard keeps a handler's faults from the connection, which jsonrpc2 would close.
func guard(handler jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				slog.Error("panic", "method", request.Method(), "fault", fault, "stack", string(debug.Stack()))
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "internal error: %v", fault)
			}
			if err != nil && !request.IsCall() {
				slog.Warn("notification ignored", "method", request.Method(), "cause", err)
				err = nil
			}
		}()
		return handler(ctx, request)
	}
}

// codec knows the LSP's union types, and passes raw JSON through untouched.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

func (codec) Unmarshal(data []byte, value any) error {
	if raw, ok := value.(*jsonrpc2.RawMessage); ok {
		*raw = data
		return nil
	}
	return protocol.Unmarshal(data, value)
}
