package mcp

// In the stateless protocol a server cannot ask its client anything. It answers the call with its
// question, and the client calls again with the answer. Our call pauses meanwhile rather than start
// again, so it keeps its place in line, and what is applied is the very plan that the user saw.

import (
	"context"
	"crypto/rand"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
)

// rounds connects a call that runs on its own to the requests that it spans.
type rounds struct {
	results chan *toolResult // its questions, and then its result
	answers chan map[string]jsontext.Value
}

func newRounds() *rounds {
	// There is room for a question and for the result, since a host need not come back for either.
	return &rounds{make(chan *toolResult, 2), make(chan map[string]jsontext.Value, 1)}
}

func (r *rounds) next() *toolResult { return <-r.results }

func (c *toolCall) askInRound(ctx context.Context, method string, params object, answer any) error {
	if given, ok := c.params.InputResponses[method]; ok && method == methodListRoots {
		return json.Unmarshal(given, answer)
	}
	state := rand.Text()
	c.session.paused.Store(state, c)
	defer c.session.paused.Delete(state)
	c.rounds.results <- &toolResult{
		ResultType: "input_required", RequestState: state,
		InputRequests: object{method: object{"method": method, "params": params}},
	}
	select {
	case answers := <-c.rounds.answers:
		return json.Unmarshal(answers[method], answer)
	case <-ctx.Done():
		c.cancel() // nobody awaits its result, so it must change nothing
		return ctx.Err()
	}
}

// resume hands a request's answers to the call that is paused for them, and returns that call.
// It returns nil for a request that starts a call. A state serves once, and for one call only.
func (s *session) resume(p *params) (*toolCall, error) {
	paused, isPaused := s.paused.LoadAndDelete(p.RequestState)
	if !isPaused {
		// A call that gave up waiting for the roots had done nothing, so it can start again with them.
		if p.RequestState == "" || p.InputResponses[methodListRoots] != nil {
			return nil, nil
		}
		return nil, edits.Fail(edits.Cancelled, "the review that this call answers is over; this call changed nothing")
	}
	call := paused.(*toolCall)
	if p.Name != call.params.Name || !sameJSON(p.Arguments, call.params.Arguments) {
		call.cancel()
		return nil, edits.Fail(edits.ValidationFailed,
			"a call with requestState must repeat the call that it answers; nothing was applied")
	}
	call.rounds.answers <- p.InputResponses
	return call, nil
}

func sameJSON(a, b jsontext.Value) bool {
	if string(a) == string(b) {
		return true
	}
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && string(a) == string(b)
}
