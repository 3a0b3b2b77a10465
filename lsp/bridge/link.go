package bridge

import (
	"context"
	"errors"
	"fmt"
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
	holderWait    = 5 * time.Second        // to greet a call on a file that its editor has open
	bystanderWait = 500 * time.Millisecond // to greet a call that can do without it
	sleeperWait   = 25 * time.Millisecond  // the same, when it did not greet the last one
	heartbeat     = time.Second            // between pings while a call runs
	silence       = 8 * time.Second        // to answer one of those, or what it must ask its editor
	leavingWait   = 100 * time.Millisecond // to close its socket once it has lost its editor
)

// anyReply is the size limit for what our own servers send, whose limits may differ from ours.
const anyReply = 1 << 40

var errSilent = errors.New("it does not answer")

type dialError struct{ error }

// A link is the caller's end of one connection.
type link struct {
	socket net.Conn
	conn   *wire.Conn
	to     *editor
	caller atomic.Pointer[command.Caller]

	reviewed atomic.Bool // the call has come as far as a review
	finished bool        // it ran to its end uncancelled, so the link can serve another
}

// connect returns a link to a server that has just answered. Until then nothing was sent that a
// frozen server could act on when it wakes, so a failure here leaves no doubt.
func (e *editor) connect(ctx context.Context, caller command.Caller, wait time.Duration) (*link, error) {
	l := e.spare.Swap(nil)
	if l == nil {
		socket, err := e.address.dial()
		if err != nil {
			return nil, dialError{fmt.Errorf("it cannot be reached: %w", err)}
		}
		l = &link{socket: socket, conn: wire.NewConn(socket, anyReply), to: e}
		l.conn.Go(context.WithoutCancel(ctx), l.handle)
	}
	l.caller.Store(&caller)
	l.finished = false
	if err := l.ping(ctx, wait); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// close keeps the connection for the next call, or ends it and returns once a review that it
// brought is off the screen.
func (l *link) close() {
	if l.finished && !l.reviewed.Load() && l.to.spare.CompareAndSwap(nil, l) {
		return
	}
	_ = l.socket.Close()
	<-l.conn.Done()
}

func (l *link) ask(ctx context.Context, wait time.Duration, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err := call(ctx, l.conn, method, params, result)
	if errors.Is(err, context.DeadlineExceeded) {
		return errSilent
	}
	return err
}

func (l *link) ping(ctx context.Context, wait time.Duration) error {
	return l.ask(ctx, wait, methodPing, struct{}{}, new(any))
}

// leaving reports whether the server is on its way out, as it is just after its editor's death.
func (l *link) leaving(ctx context.Context) bool {
	time.Sleep(leavingWait)
	err := l.ping(ctx, bystanderWait)
	return err != nil && !errors.Is(err, errSilent)
}

// run waits for the result even after ctx is done, because only the server knows whether the
// cancellation came in time. It gives up only on a server that has stopped answering.
func (l *link) run(ctx context.Context, name string, arguments []byte) (Reply, error) {
	alive, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	stopCancelling := context.AfterFunc(ctx, func() { _ = l.conn.Notify(alive, methodCancel, nil) })
	defer time.AfterFunc(heartbeat, func() { giveUp(l.watch(alive)) }).Stop()

	var reply Reply
	err := call(alive, l.conn, methodRun, runParams{*l.caller.Load(), name, arguments}, &reply)
	l.finished = stopCancelling() && err == nil
	if err != nil && alive.Err() != nil {
		err = context.Cause(alive)
	}
	return reply, err
}

// watch returns when the server falls silent or ctx is done.
func (l *link) watch(ctx context.Context) error {
	for {
		if err := l.ping(ctx, silence); errors.Is(err, errSilent) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(heartbeat):
		}
	}
}

func (l *link) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	caller := l.caller.Load()
	switch method := request.Method(); {
	case method == methodQueued && caller.Queued != nil:
		caller.Queued()
	case method == methodWaiting:
		l.reviewed.Store(true)
		if caller.Waiting != nil {
			caller.Waiting()
		}
	case method == methodReview && caller.Reviewer != nil:
		return l.review(ctx, request)
	}
	return nil, nil
}

func (l *link) review(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	var params reviewParams
	if err := decodeParams(request, &params); err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	review := &command.Review{Title: params.Title, Explanation: params.Explanation, Warnings: params.Warnings, Diff: params.Diff}
	verdict, err := l.caller.Load().Reviewer.Review(ctx, review)
	switch {
	case errors.Is(err, command.ErrNoReviewer):
		return nil, nil
	case err != nil:
		failure := edits.AsFailure(err, edits.ReviewUnavailable)
		return encode(reviewAnswer{Code: failure.Code, Message: failure.Message})
	}
	return encode(reviewAnswer{Verdict: verdict})
}
