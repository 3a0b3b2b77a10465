package bridge

import (
	"context"
	"crypto/rand"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"emend/edits"
)

// From roundTripVersion on a server cannot ask its client anything. It answers the call with its
// question, and the client calls again with the answer.
const (
	roundTripVersion = "2026-07-28"
	reviewInput      = "review"
)

func usesRoundTrips(request *mcp.CallToolRequest) bool {
	return request.ProtocolVersion() >= roundTripVersion
}

// A toolCall runs across round trips. It pauses in its review rather than start again, so what
// is applied is the very plan that the user saw.
type toolCall struct {
	name      string
	arguments jsontext.Value
	cancel    context.CancelFunc
	question  chan *mcp.ElicitParams
	answer    chan *mcp.ElicitResult
	reply     chan Reply
}

func (s *MCPServer) callInRounds(ctx context.Context, request *mcp.CallToolRequest, exchange *exchange) *mcp.CallToolResult {
	state := request.Params.RequestState
	var call *toolCall
	if state == "" {
		state = rand.Text()
		call = s.start(ctx, state, request, exchange)
	} else {
		exchange.queued()
		var err error
		if call, err = s.resume(state, request.Params, exchange.arguments); err != nil {
			return exchange.finish(Refusal(err))
		}
	}
	defer context.AfterFunc(ctx, call.cancel)()
	select {
	case reply := <-call.reply:
		return exchange.finish(reply)
	case question := <-call.question:
		return &mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{reviewInput: question}}
	}
}

func (s *MCPServer) start(ctx context.Context, state string, request *mcp.CallToolRequest, exchange *exchange) *toolCall {
	call := &toolCall{
		name: request.Params.Name, arguments: exchange.arguments,
		question: make(chan *mcp.ElicitParams, 1), answer: make(chan *mcp.ElicitResult, 1), reply: make(chan Reply, 1),
	}
	ctx, call.cancel = context.WithCancel(context.WithoutCancel(ctx))
	ask := func(ctx context.Context, question *mcp.ElicitParams) (*mcp.ElicitResult, error) {
		s.paused.Store(state, call)
		defer s.paused.Delete(state)
		call.question <- question
		select {
		case answer := <-call.answer:
			return answer, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	go func() {
		defer call.cancel()
		call.reply <- s.run(ctx, request, exchange, elicitor(ask))
	}()
	return call
}

// resume hands the user's answer to a paused call. A state serves once, and for one call only.
func (s *MCPServer) resume(state string, params *mcp.CallToolParamsRaw, arguments jsontext.Value) (*toolCall, error) {
	paused, ok := s.paused.LoadAndDelete(state)
	if !ok {
		return nil, edits.Fail(edits.Cancelled, "the review that this call answers is over; this call changed nothing")
	}
	call := paused.(*toolCall)
	answer, ok := params.InputResponses[reviewInput].(*mcp.ElicitResult)
	if !ok || answer == nil || params.Name != call.name || !sameJSON(arguments, call.arguments) {
		call.cancel()
		return nil, edits.Fail(edits.ValidationFailed, "a call with requestState must repeat the reviewed call and answer %q; nothing was applied", reviewInput)
	}
	call.answer <- answer
	return call, nil
}

func sameJSON(a, b jsontext.Value) bool {
	if string(a) == string(b) {
		return true
	}
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && string(a) == string(b)
}
