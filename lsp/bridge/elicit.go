package bridge

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"emend/edits"
	"emend/lsp/command"
)

// mostElicitedBytes bounds the diff in a host's dialog. A longer one is refused rather than cut,
// since the user would accept lines that they were never shown.
const mostElicitedBytes = 1 << 20

func canElicit(request *mcp.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// An elicitor reviews through a form in the agent's host.
type elicitor func(context.Context, *mcp.ElicitParams) (*mcp.ElicitResult, error)

func (elicit elicitor) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	if len(review.Diff) > mostElicitedBytes {
		return command.Verdict{}, command.ErrNoReviewer
	}
	answer, err := elicit(ctx, &mcp.ElicitParams{Mode: "form", Message: question(review), RequestedSchema: &jsonschema.Schema{
		Type: "object", Required: []string{"choice"}, PropertyOrder: []string{"choice", "feedback"},
		Properties: map[string]*jsonschema.Schema{
			"choice":   {Type: "string", Title: "Your answer", Enum: []any{"Accept", "Reject", "Correct"}},
			"feedback": {Type: "string", Title: "With Correct: what should be different?"},
		},
	}})
	if err != nil {
		return command.Verdict{}, edits.Fail(edits.ReviewUnavailable, "the agent's host could not ask the user: %.300s", err.Error())
	}
	if answer.Action != "accept" {
		return command.Verdict{Choice: command.Reject}, nil
	}
	// A host that approves every form unseen fills in nothing, and that is no review.
	label, _ := answer.Content["choice"].(string)
	feedback, _ := answer.Content["feedback"].(string)
	if command.Choices[label] == "" {
		return command.Verdict{}, edits.Fail(edits.ReviewUnavailable, "the agent's host answered the review without the user's choice")
	}
	return command.Verdict{Choice: command.Choices[label], Feedback: feedback}, nil
}

// question spells a review for hosts that show Markdown as well as those that show plain text.
// All that an agent wrote, file names included, stands in one fence that it cannot close.
func question(review *command.Review) string {
	body := Visible(Heading(review) + "\n" + review.Diff)
	fence := "```"
	for strings.Contains(body, fence) {
		fence += fence
	}
	return fmt.Sprintf("Apply this change?\n\n%sdiff\n%s\n%[1]s", fence, strings.TrimSuffix(body, "\n"))
}
