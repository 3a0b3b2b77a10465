package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/display"
)

// The most that a message shows of an explanation and of a diff, in characters.
const (
	longestExplanation = 500
	longestDiff        = 2000
)

func (e *editor) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	// A frozen editor shows nothing, but someone else may be able to.
	if e.hasPlugin {
		if _, err := e.askStates(ctx); err != nil {
			return command.Verdict{}, command.ErrNoReviewer
		}
		return e.reviewInDiff(ctx, *review)
	}
	if e.flushesOnRefresh && e.flushTyping(ctx) != nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	return e.reviewInMessage(ctx, review)
}

func (e *editor) reviewInDiff(ctx context.Context, review command.Review) (verdict command.Verdict, err error) {
	review.Diff = "" // the plugin shows the texts
	err = protocol.Call(ctx, e.conn, "emend/review", &review, &verdict)
	if ctx.Err() != nil {
		_ = e.conn.Notify(context.WithoutCancel(ctx), "emend/closeReview", map[string]string{"id": review.ID})
	}
	return verdict, e.reviewError(err)
}

func (e *editor) reviewInMessage(ctx context.Context, review *command.Review) (command.Verdict, error) {
	lines := append([]string{"emend: " + review.Title + "?"}, review.Warnings...)
	if review.Explanation != "" {
		lines = append(lines, "The agent says: "+shorten(strings.Join(strings.Fields(review.Explanation), " "), longestExplanation))
	}
	shown, remove := e.showDiff(ctx, review)
	defer remove()
	if !shown {
		lines = append(lines, shorten(review.Diff, longestDiff))
	}
	var chosen *protocol.MessageActionItem
	err := protocol.Call(ctx, e.conn, protocol.MethodWindowShowMessageRequest, &protocol.ShowMessageRequestParams{
		Type: protocol.MessageTypeInfo, Message: asText(strings.Join(lines, "\n")),
		Actions: []protocol.MessageActionItem{{Title: "Accept"}, {Title: "Reject"}, {Title: "Correct"}},
	}, &chosen)
	return command.Verdict{Choice: command.Choices[or(chosen).Title]}, e.reviewError(err)
}

// showDiff opens the diff beside the user's work, from a private file that remove deletes.
func (e *editor) showDiff(ctx context.Context, review *command.Review) (shown bool, remove func()) {
	path := filepath.Join(e.home, "review-"+review.ID+".diff")
	remove = func() { _ = os.Remove(path) }
	if !e.showsDocuments || os.WriteFile(path, []byte(review.Diff), 0o600) != nil {
		return false, remove
	}
	var result protocol.ShowDocumentResult
	err := e.ask(ctx, answerWait, protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(false)}, &result)
	return err == nil && result.Success, remove
}

func (e *editor) reviewError(err error) error {
	switch {
	case err == nil:
		return nil
	case unsupported(err):
		return command.ErrNoReviewer
	}
	return edits.Fail(edits.ReviewUnavailable, "%s did not finish the review: %w; nothing was applied", e.name, err)
}

func shorten(text string, longest int) string {
	short := fmt.Sprintf("%.*s", longest, text)
	if len(short) < len(text) {
		short += fmt.Sprintf("… (%d more bytes)", len(text)-len(short))
	}
	return short
}

// asText keeps a message from acting: editors obey control characters, and VS Code turns Markdown
// links into commands.
func asText(message string) string {
	return display.Escape(strings.NewReplacer("](", "] (", "\r\n", "\n").Replace(message))
}
