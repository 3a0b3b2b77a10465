package bridge

import (
	"cmp"
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"

	"emend/lsp/command"
)

// Review shows the call's review in the editor that the user is in, whichever one runs the call.
// If no editor can, it asks the caller's own reviewer.
func (r *routedCall) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	r.ticket.Release() // a review holds up no other call
	editors, err := r.router.directory.editors()
	if err != nil {
		return command.Verdict{}, err
	}
	for _, e := range reviewers(editors, r.Caller.Roots) {
		verdict, err := r.reviewIn(ctx, e, review)
		if ctx.Err() != nil || !errors.Is(err, command.ErrNoReviewer) {
			return verdict, cmp.Or(ctx.Err(), err)
		}
	}
	if r.Caller.Reviewer == nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	r.Waiting("")
	return r.Caller.Reviewer.Review(ctx, review)
}

func (r *routedCall) reviewIn(ctx context.Context, e *editor, review *command.Review) (command.Verdict, error) {
	c, err := e.connect(ctx, holderWait)
	if err != nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	r.Waiting(e.String())
	var answer reviewAnswer
	err = c.await(ctx, methodReview, review, &answer)
	if answer.Verdict != nil && answer.Verdict.Choice == command.Accept {
		r.acceptedBy = c
	} else {
		c.close()
	}
	// An editor that is silent, or refuses the message, leaves the review to the next. One that quit ends it.
	_, refused := errors.AsType[*jsonrpc2.Error](err)
	if err != nil && !refused && !errors.Is(err, errSilent) {
		return command.Verdict{Choice: command.Cancel}, nil
	}
	return answer.verdict()
}

// tellOutcome lets the editor in which the user accepted a review know what came of it.
func (r *routedCall) tellOutcome(result *command.Result) {
	c := r.acceptedBy
	if c == nil {
		return
	}
	r.acceptedBy = nil
	defer c.close()
	var params outcomeParams
	if !result.Success {
		params.Failure = result.Message
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeWait)
	defer cancel()
	_ = c.await(ctx, methodOutcome, params, nil) // without it, the editor says that it does not know
}
