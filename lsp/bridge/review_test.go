package bridge

import (
	"context"
	"os"
	"testing"

	"emend/edits"
	"emend/lsp/command"
)

func TestAReviewGoesToTheEditorThatTheUserIsIn(t *testing.T) {
	t.Setenv(terminalVariable, "ours")
	f := newFixture(t)
	f.caller.Reviewer = reviewerFunc(func() command.Verdict { return command.Verdict{Feedback: "the host"} })
	holder, other := f.editor("holder", asksForReview, "a"), f.editor("other", nil)
	for _, step := range []struct {
		why      string
		editor   *fakeHost
		describe func(*Description)
		want     string
	}{
		{"it was focused last", other, func(d *Description) { d.Focused = d.Focused.AddDate(1, 0, 0) }, "other"},
		{"it runs this process", holder, func(d *Description) { d.PID = os.Getppid() }, "holder"},
		{"it has our terminal", other, func(d *Description) { d.TerminalID, d.Folders = "ours", nil }, "other"},
		{"the other is suspended", other, func(d *Description) { d.Suspended = true }, "holder"},
		{"git commit started it", holder, func(d *Description) { d.Transient = true }, "the host"},
		{"it was resumed", other, func(d *Description) { d.Suspended = false }, "other"},
		{"it shows none", other, func(d *Description) { d.NoReviews = true }, "the host"},
		{"it has another project", other, func(d *Description) { d.NoReviews, d.TerminalID = false, "" }, "the host"},
	} {
		step.editor.Describe(step.describe)
		equal(t, "the reviewer, as "+step.why, f.call("edit_file", reviewOfA).Feedback, step.want)
	}
	equal(t, "the reviewer that status names", f.router.Reviewer(f.caller.Roots), "")
	f.caller.Reviewer = nil
	refused(t, f.call("edit_file", reviewOfA), edits.ReviewUnavailable)
}

func TestAReviewMovesOnFromAnEditorThatCannotShowIt(t *testing.T) {
	f := newFixture(t)
	f.editor("holder", asksForReview, "a").focusAt(1)
	f.editor("disconnected", func(h *fakeHost) {
		h.review = func(context.Context) (command.Verdict, error) { return command.Verdict{}, command.ErrNoReviewer }
	}).focusAt(2)
	var places []string
	arguments := []byte(reviewOfA)
	result := f.router.Run(t.Context(), Call{
		Caller: f.caller, Request: must(command.Parse("edit_file", arguments, f.rules.Limits)), Arguments: arguments,
		Waiting: func(editor string) { places = append(places, editor) },
	})
	equal(t, "the reviewer", result.Feedback, "holder")
	equal(t, "the progress", places, []string{"disconnected in " + f.root, "holder in " + f.root})
}

func TestTheEditorThatAcceptedHearsTheOutcome(t *testing.T) {
	for _, want := range []string{"", "in conflict"} {
		f := newFixture(t)
		outcome := make(chan string, 1)
		f.editor("Ed", func(h *fakeHost) {
			h.run = func(ctx context.Context, caller command.Caller, _ *command.Request) *command.Result {
				_, _ = caller.Reviewer.Review(ctx, &command.Review{})
				return &command.Result{Success: want == "", Message: want}
			}
			h.review = func(context.Context) (command.Verdict, error) {
				return command.Verdict{Choice: command.Accept, Done: func(err error) {
					if err == nil {
						outcome <- ""
					} else {
						outcome <- err.Error()
					}
				}}, nil
			}
		})
		f.call("edit_file", reviewOfA)
		equal(t, "the outcome", <-outcome, want)
	}
}

func TestAReviewHoldsUpNoCallAndEndsWithItsEditor(t *testing.T) {
	f := newFixture(t)
	f.editor("holder", func(h *fakeHost) {
		plain := h.run
		asksForReview(h)
		reviewing := h.run
		h.run = func(ctx context.Context, caller command.Caller, request *command.Request) *command.Result {
			if request.Command.ReadOnly {
				return plain(ctx, caller, request)
			}
			return reviewing(ctx, caller, request)
		}
	}, "a").focusAt(1)
	shown, ended := make(chan struct{}), make(chan *command.Result)
	reviewer := f.editor("reviewer", func(h *fakeHost) {
		h.review = func(ctx context.Context) (command.Verdict, error) {
			close(shown)
			<-ctx.Done()
			return command.Verdict{}, ctx.Err()
		}
	})
	go func() { ended <- f.call("edit_file", reviewOfA) }()
	<-shown
	equal(t, "a read meanwhile", f.call("read_file", `{"file_path": "a"}`).Message, "holder")
	_ = reviewer.Close()
	equal(t, "the verdict", (<-ended).Message, string(command.Cancel))
}
