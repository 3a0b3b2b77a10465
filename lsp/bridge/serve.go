package bridge

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

// A visit is the server's end of one connection.
type visit struct {
	conn   *wire.Conn
	host   Host
	limits policy.Limits

	cancelled context.Context // done once the caller cancels or the server stops
	cancel    context.CancelFunc
	busy      atomic.Bool // a caller has been greeted, and has not had its answer
}

// serve answers one connection until it ends or ctx is done.
func serve(ctx context.Context, socket net.Conn, host Host, limits policy.Limits) {
	v := &visit{conn: wire.NewConn(socket, limits.MessageBytes), host: host, limits: limits}
	v.cancelled, v.cancel = context.WithCancel(ctx)
	defer v.cancel()
	v.conn.OnDropped(func(dropped wire.Dropped) jsonrpc2.RawMessage {
		if dropped.Method != methodRun {
			return nil
		}
		encoded, _ := encode(Refusal(dropped.Cause)) // without it, the answer is a JSON-RPC error
		return encoded
	})
	v.conn.Go(context.WithoutCancel(ctx), v.handle)
	select {
	case <-v.conn.Done():
	case <-ctx.Done():
		// A cancelled call ends promptly, and its caller hangs up once it has the result.
		deadline := time.Now()
		if v.busy.Load() {
			deadline = deadline.Add(time.Second)
		}
		_ = socket.SetReadDeadline(deadline)
		<-v.conn.Done()
	}
}

func (v *visit) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch request.Method() {
	case methodPing:
		v.busy.Store(true)
		return nil, v.cancelled.Err()
	case methodCancel:
		v.cancel()
		return nil, nil
	case methodUnsaved:
		return answer(ctx, v, request, v.host.Unsaved)
	case methodRun:
		return answer(ctx, v, request, v.run)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, request)
}

// answer runs a method that takes time, while the connection goes on reading.
func answer[P, R any](ctx context.Context, v *visit, request *jsonrpc2.Request, method func(context.Context, P) (R, error)) (any, error) {
	var params P
	if err := decodeParams(request, &params); err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	work, cancel := context.WithCancel(v.cancelled)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	result, err := method(work, params)
	v.busy.Store(v.cancelled.Err() != nil)
	if err != nil {
		return nil, err
	}
	return encode(result)
}

func (v *visit) run(ctx context.Context, params runParams) (Reply, error) {
	request, err := command.Parse(params.Command, params.Arguments, v.limits)
	if err != nil {
		return Refusal(err), nil
	}
	caller := params.Caller
	caller.Reviewer = v
	// If these cannot be sent the caller is gone, and ctx says so.
	caller.Queued = func() { _ = v.conn.Notify(ctx, methodQueued, nil) }
	caller.Waiting = func() { _ = v.conn.Notify(ctx, methodWaiting, nil) }
	return replyOf(v.host.Run(ctx, caller, request)), nil
}

// Review hands a review that the editor cannot show to the caller's own reviewer.
func (v *visit) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	var answer *reviewAnswer
	params := reviewParams{review.Title, review.Explanation, review.Warnings, review.Diff}
	if err := call(ctx, v.conn, methodReview, params, &answer); err != nil {
		return command.Verdict{}, err
	}
	switch {
	case answer == nil:
		return command.Verdict{}, command.ErrNoReviewer
	case answer.Code != "":
		return command.Verdict{}, edits.Fail(answer.Code, "%s", answer.Message)
	}
	return answer.Verdict, nil
}
