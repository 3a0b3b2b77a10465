package bridge

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

// A handler is the server's end of one connection.
type handler struct {
	conn   *wire.Conn
	host   Host
	limits policy.Limits

	cancelled context.Context // done once the caller cancels or the server stops
	cancel    context.CancelFunc
	busy      atomic.Bool                 // a caller has had its ping answered, and not yet its call
	accepted  atomic.Pointer[func(error)] // the Done of a review that waits for its outcome
}

// serve answers one connection until it ends or ctx is done.
func serve(ctx context.Context, socket net.Conn, host Host, limits policy.Limits) {
	// A review holds two texts and the diff of a change that was itself within the limit.
	const reviewFactor = 4
	h := &handler{conn: wire.NewPlainConn(socket, reviewFactor*limits.MessageBytes), host: host, limits: limits}
	h.cancelled, h.cancel = context.WithCancel(ctx)
	defer h.cancel()
	defer h.tellOutcome(errors.New("the agent went away, and the change may or may not have been made"))
	h.conn.OnDropped(func(dropped wire.Dropped) jsonrpc2.RawMessage {
		if dropped.Method != methodRun {
			return nil
		}
		return command.Refusal(dropped.Cause).JSON()
	})
	h.conn.Go(context.WithoutCancel(ctx), h.handle)
	select {
	case <-h.conn.Done():
	case <-ctx.Done():
		// A cancelled call ends promptly, and its caller hangs up once it has the result.
		deadline := time.Now()
		if h.busy.Load() {
			deadline = deadline.Add(time.Second)
		}
		_ = socket.SetReadDeadline(deadline)
		<-h.conn.Done()
	}
}

func (h *handler) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch request.Method() {
	case methodPing:
		h.busy.Store(true)
		return nil, h.cancelled.Err()
	case methodCancel:
		h.cancel()
		return nil, nil
	case methodUnsaved:
		return answer(ctx, h, request, h.host.Unsaved)
	case methodRun:
		return answer(ctx, h, request, h.run)
	case methodReview:
		return answer(ctx, h, request, h.showReview)
	case methodOutcome:
		return answer(ctx, h, request, h.outcome)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, request)
}

// answer runs a method that takes time, while the connection goes on reading.
func answer[P, R any](
	ctx context.Context, h *handler, request *jsonrpc2.Request, method func(context.Context, P) (R, error),
) (any, error) {
	params, err := wire.Params[P](request)
	if err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	work, cancel := context.WithCancel(h.cancelled)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	result, err := method(work, params)
	h.busy.Store(h.cancelled.Err() != nil)
	return result, err
}

func (h *handler) run(ctx context.Context, params runParams) (*command.Result, error) {
	if int64(len(params.Arguments)) > h.limits.MessageBytes {
		return command.Refusal(TooLarge("the call", h.limits.MessageBytes)), nil
	}
	request, err := command.Parse(params.Command, params.Arguments, h.limits)
	if err != nil {
		return command.Refusal(err), nil
	}
	params.Caller.Reviewer, request.Selection.Turn = h, params.Turn
	return h.host.Run(ctx, params.Caller, request), nil
}

// Review hands the review of a call that runs here to the router.
func (h *handler) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	var answer reviewAnswer
	if _, err := h.conn.Call(ctx, methodReview, review, &answer); err != nil {
		return command.Verdict{}, err
	}
	return answer.verdict()
}

func (h *handler) showReview(ctx context.Context, review command.Review) (reviewAnswer, error) {
	verdict, err := h.host.Review(ctx, &review)
	if err == nil && verdict.Choice == command.Accept && verdict.Done != nil {
		h.accepted.Store(&verdict.Done)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return answerOf(verdict, err), nil
}

func (h *handler) outcome(_ context.Context, params outcomeParams) (any, error) {
	var err error
	if params.Failure != "" {
		err = errors.New(params.Failure)
	}
	h.tellOutcome(err)
	return nil, nil
}

func (h *handler) tellOutcome(err error) {
	if done := h.accepted.Swap(nil); done != nil {
		(*done)(err)
	}
}
