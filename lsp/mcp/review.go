package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/display"
)

// progressInterval is well inside the timeouts that hosts reset on progress.
const progressInterval = 5 * time.Second

// mostElicitedBytes bounds the diff in a host's dialog. A longer one is refused rather than cut,
// since the user would accept lines that they were never shown.
const mostElicitedBytes = 1 << 20

// reviewForm is written out because hosts show the fields in their order here.
var reviewForm = jsontext.Value(`{"type": "object", "required": ["choice"], "properties": {
	"choice": {"type": "string", "title": "Your answer", "enum": ["Accept", "Reject", "Correct"]},
	"feedback": {"type": "string", "title": "With Correct: what should be different?"}}}`)

// Review asks the user through a form in the agent's host.
func (c *toolCall) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	if len(review.Diff) > mostElicitedBytes {
		return command.Verdict{}, command.ErrNoReviewer
	}
	var answer struct {
		Action  string `json:"action"`
		Content struct {
			Choice   string `json:"choice"`
			Feedback string `json:"feedback"`
		} `json:"content"`
	}
	form := object{"mode": "form", "message": question(review), "requestedSchema": reviewForm}
	if err := c.ask(ctx, methodElicit, form, &answer); err != nil {
		failure := edits.Fail(edits.ReviewUnavailable, "the agent's host could not ask the user: %.300v", err)
		return command.Verdict{}, cmp.Or(ctx.Err(), error(failure))
	}
	// A host that runs unattended cancels, declines or accepts every form unseen, and fills in nothing.
	choice := command.Choices[answer.Content.Choice]
	if answer.Action != "accept" || choice == "" {
		return command.Verdict{}, command.ErrNoReviewer
	}
	return command.Verdict{Choice: choice, Feedback: answer.Content.Feedback}, nil
}

// question spells a review for hosts that show Markdown as well as those that show plain text.
// All that an agent wrote, file names included, stands in one fence that it cannot close.
func question(review *command.Review) string {
	body := display.ReviewHeading(review) + "\n" + display.Escape(review.Diff)
	fence := "```"
	for strings.Contains(body, fence) {
		fence += fence
	}
	return fmt.Sprintf("Apply this change?\n\n%sdiff\n%s\n%[1]s", fence, strings.TrimSuffix(body, "\n"))
}

// reviewWaits tells the host where the call's review waits, now and then until the call ends.
func (c *toolCall) reviewWaits(ctx context.Context, editor string) {
	c.mu.Lock()
	isFirst := c.reviewsIn == ""
	c.reviewsIn = cmp.Or(editor, AgentName(c.client.Name))
	c.mu.Unlock()
	c.reportProgress()
	if isFirst {
		go c.attendReview(ctx)
	}
}

// attendReview ends the call as soon as the host hangs up, since nobody would hear the verdict.
func (c *toolCall) attendReview(ctx context.Context) {
	for {
		select {
		case <-time.After(progressInterval):
			c.reportProgress()
		case <-ctx.Done():
			return
		case <-c.session.input.Done():
			c.cancel()
			return
		}
	}
}

func (c *toolCall) reportProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress++; c.progressToken != nil {
		// If this cannot be sent, the session is over.
		_ = c.session.conn.Notify(c.session.life, methodProgress, object{
			"progressToken": c.progressToken, "progress": c.progress,
			"message": "Waiting for the user to review the change in " + display.EscapeLine(c.reviewsIn),
		})
	}
}

func (c *toolCall) setProgressToken(token jsontext.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progressToken = token
}
