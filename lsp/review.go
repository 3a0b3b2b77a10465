package lsp

// This file shows reviews, one at a time, and makes sure that only the user's own answer counts as one.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/command"
)

const (
	// The most that a message shows of an explanation and of a diff, in characters.
	maxExplanation = 500
	maxDiff        = 2000

	// While a review is open, the editor is probed at this interval. It may take long to answer,
	// since its user may be at a prompt.
	probeInterval = 5 * time.Second
	probeWait     = 30 * time.Second

	// quitWait lets shutdown arrive from an editor that dismisses its dialogs as it quits.
	quitWait = 200 * time.Millisecond
)

// Review shows a review once those before it have ended. It gives ErrNoReviewer, at the start or
// later, if the user cannot see this editor, so that another can be asked.
func (e *editor) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	if !e.showsReviews() || e.presence.isSuspended() {
		return command.Verdict{}, command.ErrNoReviewer
	}
	shown, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	defer context.AfterFunc(e.presence.awake(), func() { withdraw(command.ErrNoReviewer) })()
	defer context.AfterFunc(e.alive, func() { withdraw(nil) })()

	verdict, err := e.reviewInTurn(shown, review, withdraw)
	switch {
	case err == nil:
		return verdict, nil
	case ctx.Err() != nil:
		return command.Verdict{}, ctx.Err()
	case errors.Is(err, command.ErrNoReviewer) && e.alive.Err() == nil:
		return command.Verdict{}, err
	case e.quits(ctx), hasCode(err, jsonrpc2.Code(protocol.LSPErrorCodesRequestCancelled)):
		return command.Verdict{Choice: command.Cancel}, nil
	case unsupported(err):
		e.presence.refuseReviews()
		return command.Verdict{}, command.ErrNoReviewer
	case errors.Is(context.Cause(shown), command.ErrNoReviewer):
		return command.Verdict{}, command.ErrNoReviewer
	}
	return command.Verdict{}, edits.Fail(edits.ReviewUnavailable,
		"%s did not finish the review: %w; nothing was applied", e.name, err)
}

func (e *editor) showsReviews() bool {
	return (e.can(canReview) || e.showsButtons) && !e.presence.refusesReviews()
}

// quits reports whether the editor has quit, or does so in a moment.
func (e *editor) quits(ctx context.Context) bool {
	select {
	case <-e.alive.Done():
	case <-ctx.Done():
	case <-time.After(quitWait):
	}
	return e.alive.Err() != nil
}

func (e *editor) reviewInTurn(
	ctx context.Context, review *command.Review, withdraw context.CancelCauseFunc,
) (command.Verdict, error) {
	e.queuedReviews.Add(1)
	err := e.reviewTurn.Acquire(ctx, 1)
	waiting := e.queuedReviews.Add(-1)
	if err != nil {
		return command.Verdict{}, err
	}
	defer e.reviewTurn.Release(1)

	if e.probe(ctx, answerWait) != nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	if !e.can(canReview) {
		return e.reviewInMessage(ctx, review)
	}
	go func() {
		for pause(ctx, probeInterval) == nil {
			if e.probe(ctx, probeWait) != nil {
				withdraw(command.ErrNoReviewer)
			}
		}
	}()
	return e.reviewInDiff(ctx, review, int(waiting))
}

// probe fails if the editor is frozen, as far as there is a way to ask it.
func (e *editor) probe(ctx context.Context, wait time.Duration) error {
	switch {
	case e.hasPlugin:
		return e.ask(ctx, wait, "emend/sync", documents[syncRequest]{}, nil)
	case e.flushesOnRefresh:
		return e.flushTyping(ctx)
	}
	return nil
}

func (e *editor) reviewInDiff(ctx context.Context, review *command.Review, waiting int) (command.Verdict, error) {
	params := struct {
		command.Review
		Waiting int `json:"waiting"`
	}{*review, waiting}
	params.Diff = "" // the plugin shows the texts
	var verdict command.Verdict
	if err := protocol.Call(ctx, e.conn, "emend/review", &params, &verdict); err != nil {
		e.closeReview(review.ID, "withdrawn", withdrawal(ctx))
		return verdict, err
	}
	if verdict.Choice == "unavailable" {
		return verdict, command.ErrNoReviewer
	}
	verdict.Done = func(err error) {
		if err == nil {
			e.closeReview(review.ID, "applied", "")
		} else {
			e.closeReview(review.ID, "failed", "The change that you accepted failed: "+err.Error())
		}
	}
	return verdict, nil
}

// withdrawal tells the user why a review ended without their answer.
func withdrawal(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		return "The review waited too long for an answer, so nothing was applied."
	case errors.Is(cause, command.ErrNoReviewer):
		return "The review was taken from this editor, which was suspended or did not respond."
	}
	return "The review was withdrawn, so nothing was applied."
}

func (e *editor) closeReview(id, outcome, message string) {
	e.notify("emend/closeReview", map[string]string{"id": id, "outcome": outcome, "message": asText(message)})
}

func (e *editor) reviewInMessage(ctx context.Context, review *command.Review) (command.Verdict, error) {
	lines := append([]string{"emend: " + review.Title + "?"}, review.Warnings...)
	if explanation := strings.Join(strings.Fields(review.Explanation), " "); explanation != "" {
		lines = append(lines, "The agent says: "+shorten(explanation, maxExplanation))
	}
	shown, remove := e.showDiff(ctx, review)
	defer remove()
	if !shown {
		lines = append(lines, shorten(review.Diff, maxDiff))
	}
	var chosen *protocol.MessageActionItem
	err := protocol.Call(ctx, e.conn, protocol.MethodWindowShowMessageRequest, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: asText(strings.Join(lines, "\n")),
		Actions: []protocol.MessageActionItem{{Title: "Accept"}, {Title: "Reject"}, {Title: "Correct"}},
	}, &chosen)
	verdict := command.Verdict{Choice: command.Choices[or(chosen).Title], Done: func(err error) {
		if err != nil {
			e.Tell("The change that you accepted failed: "+err.Error(), true)
		}
	}}
	switch {
	case err != nil || chosen != nil:
	case e.quits(ctx):
		verdict.Choice = command.Cancel
	case e.declaresButtons:
		verdict.Choice = command.Reject // the user has closed the dialog
	default:
		err = command.ErrNoReviewer // nothing says that there was a dialog
	}
	return verdict, err
}

// showDiff opens the diff beside the user's work, from a private file that remove deletes.
func (e *editor) showDiff(ctx context.Context, review *command.Review) (shown bool, remove func()) {
	path := filepath.Join(e.home, "review-"+review.ID+".diff")
	remove = func() { _ = os.Remove(path) }
	if !e.showsDocuments || os.WriteFile(path, []byte(review.Diff), 0o600) != nil {
		return false, remove
	}
	var result protocol.ShowDocumentResult
	params := &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(false)}
	return e.ask(ctx, answerWait, protocol.MethodWindowShowDocument, params, &result) == nil && result.Success, remove
}

func shorten(text string, limit int) string {
	short := fmt.Sprintf("%.*s", limit, text)
	if len(short) < len(text) {
		short += fmt.Sprintf("… (%d more bytes)", len(text)-len(short))
	}
	return short
}
