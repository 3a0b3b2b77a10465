package bridge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/wire"
)

// How long a server may take.
const (
	holderWait  = 5 * time.Second        // to answer the first ping of a call on a file that it has open
	probeWait   = 500 * time.Millisecond // the same, for a call that can do without it
	reprobeWait = 25 * time.Millisecond  // the same, when it did not answer the last time
	heartbeat   = time.Second            // between pings while a call runs
	silence     = 8 * time.Second        // to answer one of those
	cancelWait  = 500 * time.Millisecond // to end a call whose deadline has passed
	leavingWait = 100 * time.Millisecond // to close its socket once it has lost its editor
)

// anyReply is the size limit for what our own servers send, whose limits may differ from ours.
const anyReply = 1 << 40

var (
	errSilent = errors.New("it does not answer")
	errGone   = errors.New("its server is shutting down") // and has changed nothing
)

// A client is the caller's end of one connection to an editor's server.
type client struct {
	socket net.Conn
	conn   *wire.Conn
	to     *editor

	reviewer atomic.Pointer[command.Reviewer] // for the call that it carries
	reviewed atomic.Bool                      // that call has come as far as a review
	reusable bool                             // its last request ran to its end uncancelled
}

// connect returns a client of a server that has just answered. Until then nothing was sent that a
// frozen server could act on when it wakes, so a failure here leaves no doubt.
func (e *editor) connect(ctx context.Context, wait time.Duration) (*client, error) {
	c := e.idle.Swap(nil)
	if c == nil {
		socket, err := e.address.dial()
		switch {
		case err != nil && e.address.removeIfDead():
			return nil, errGone
		case errors.Is(err, fs.ErrPermission):
			return nil, fmt.Errorf("a sandbox keeps this process from reaching it: %w", err)
		case err != nil:
			return nil, fmt.Errorf("it cannot be reached: %w", err)
		}
		c = &client{socket: socket, conn: wire.NewPlainConn(socket, anyReply)}
		c.conn.Go(context.Background(), c.handle)
	}
	c.to, c.reusable = e, false
	if err := c.ping(ctx, wait); err != nil {
		c.close()
		return nil, e.explain(err)
	}
	return c, nil
}

// probe connects to a server that the call can do without, and so waits little.
func (e *editor) probe(ctx context.Context) (*client, error) {
	wait := probeWait
	if e.silent.Load() {
		wait = reprobeWait
	}
	c, err := e.connect(ctx, wait)
	e.silent.Store(errors.Is(err, errSilent))
	return c, err
}

// explain tells a server that is silent from one that has hung up.
func (e *editor) explain(err error) error {
	if errors.Is(err, errSilent) || errors.Is(err, context.Canceled) {
		return err
	}
	e.address.removeIfDead()
	return errGone
}

// unreachable is the refusal of a call that needs an editor which cannot be asked.
func (e *editor) unreachable(cause error) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	failure := edits.Fail(edits.EditorRefused, "%s has a file of this call open, but %w; nothing was changed", e, cause)
	if errors.Is(cause, fs.ErrPermission) {
		return failure.Hint("Use emend's MCP tools, or run this outside the sandbox. Do not write the file on disk.")
	}
	failure.Retryable = true
	return failure.Hint("Ask the user to resume or close that editor, then call again. Do not write the file on disk.")
}

// close keeps the connection for the next call, or ends it and returns once a review that it
// brought is off the screen.
func (c *client) close() {
	c.reviewer.Store(nil) // an idle connection must not keep the call's texts in memory
	if c.reusable && !c.reviewed.Load() && c.to.idle.CompareAndSwap(nil, c) {
		return
	}
	_ = c.socket.Close()
	<-c.conn.Done()
}

func (c *client) ping(ctx context.Context, wait time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_, err := c.conn.Call(ctx, methodPing, nil, nil)
	if errors.Is(err, context.DeadlineExceeded) {
		return errSilent
	}
	return err
}

// isLeaving reports whether the server is on its way out, as it is just after its editor's death.
func (c *client) isLeaving(ctx context.Context) bool {
	time.Sleep(leavingWait)
	err := c.ping(ctx, probeWait)
	return err != nil && !errors.Is(err, errSilent)
}

// await waits for the answer even after ctx is done, because only the server knows whether the
// cancellation came in time. It gives up on a server that has stopped answering, and shortly after
// any deadline of ctx.
func (c *client) await(ctx context.Context, method string, params, result any) error {
	alive, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	stopCancelling := context.AfterFunc(ctx, func() { _ = c.conn.Notify(alive, methodCancel, nil) })
	defer time.AfterFunc(heartbeat, func() { giveUp(c.watch(alive)) }).Stop()
	if deadline, ok := ctx.Deadline(); ok {
		defer time.AfterFunc(time.Until(deadline)+cancelWait, func() { giveUp(errSilent) }).Stop()
	}
	_, err := c.conn.Call(alive, method, params, result)
	c.reusable = stopCancelling() && err == nil
	if err != nil && alive.Err() != nil {
		return context.Cause(alive)
	}
	return err
}

// watch returns when the server falls silent or ctx is done.
func (c *client) watch(ctx context.Context) error {
	for !errors.Is(c.ping(ctx, silence), errSilent) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(heartbeat):
		}
	}
	return errSilent
}

func (c *client) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	reviewer := c.reviewer.Load()
	if request.Method() != methodReview || reviewer == nil {
		return jsonrpc2.MethodNotFoundHandler(ctx, request)
	}
	review, err := wire.Params[command.Review](request)
	if err != nil {
		return nil, err
	}
	c.reviewed.Store(true)
	jsonrpc2.Async(ctx)
	return answerOf((*reviewer).Review(ctx, &review)), nil
}
