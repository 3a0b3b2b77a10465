package bridge

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/lsp/command"
)

// The socket's methods. A connection carries one call or review at a time, so none of them needs
// to say which, and a caller that dies cancels its call just by doing so.
const (
	methodPing    = "ping"    // → null
	methodUnsaved = "unsaved" // paths → the dirty ones
	methodRun     = "run"     // runParams → command.Result
	methodCancel  = "cancel"  // notification

	// A server that runs a call sends its review to the router, which sends it on to the editor
	// that the user is in. After an Accept, that editor is told the outcome.
	methodReview  = "review"  // command.Review → reviewAnswer
	methodOutcome = "outcome" // outcomeParams → null
)

type runParams struct {
	Caller    command.Caller `json:"caller"`
	Command   string         `json:"command"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Turn      string         `json:"turn,omitzero"` // of changes, keep and revert, in place of the one in Arguments
}

type outcomeParams struct {
	Failure string `json:"failure"` // empty if the change was applied
}

// A reviewAnswer is the verdict, or why there is none. With neither, nobody can be asked.
type reviewAnswer struct {
	Verdict *command.Verdict `json:"verdict"`
	Failure *edits.Failure   `json:"failure"`
}

func answerOf(verdict command.Verdict, err error) reviewAnswer {
	switch {
	case errors.Is(err, command.ErrNoReviewer):
		return reviewAnswer{}
	case errors.Is(err, context.Canceled):
		verdict = command.Verdict{Choice: command.Cancel}
	case err != nil:
		return reviewAnswer{Failure: edits.AsFailure(err, edits.ReviewUnavailable)}
	}
	return reviewAnswer{Verdict: &verdict}
}

func (a reviewAnswer) verdict() (command.Verdict, error) {
	switch {
	case a.Verdict != nil:
		return *a.Verdict, nil
	case a.Failure != nil:
		return command.Verdict{}, a.Failure
	}
	return command.Verdict{}, command.ErrNoReviewer
}
