package pipeline

// This file is the review stage: it asks the user, and takes their changes into the plan.

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

const reviewWait = 10 * time.Minute

// An approval is how the user answered a review.
type approval struct {
	command.Verdict
	userEdits string   // a diff from the proposals to what the user made of them
	dropped   []string // the files that they left out
}

func (c *call) needsReview(p plan.Plan) (needed bool, warnings []string) {
	ask := c.Command.Ask
	if c.Exact {
		ask = policy.ByDefault
	}
	var writes []policy.Write
	for _, file := range p {
		if !file.Changes() {
			continue
		}
		write := policy.Write{
			Place: file.File.Place, RemovesUnseen: file.RemovesUnseen,
			Deletes: !file.Present && !file.MovedAway, Moves: file.MovedAway,
			LosesTyping: file.File.Typed && (!file.Present || file.Blind && discardsTyping(file)),
		}
		isRestoring := len(c.Parts) == 0 // an undo or a revert, which brings back a text that was there
		if !isRestoring {
			write.Text, write.Hunks = file.Base(), file.Hunks
		}
		replacesFile := file.File.Exists && (!file.Present || file.Sent != nil || file.Blind)
		if replacesFile && !isRestoring || len(file.Cautions) > 0 {
			ask = max(ask, policy.ByDefault)
		}
		writes = append(writes, write)
	}
	if len(writes) == 0 {
		return false, nil
	}
	return c.rules.NeedsReview(ask, c.RequireConfirmation, writes)
}

// touchesTyping reports whether the proposal touches a line that differs from the saved text.
func touchesTyping(p *plan.Proposal) bool {
	untouched, ok := edits.Rebase(p.Hunks, diff.Rewrite(p.File.Text, p.File.SavedText()))
	return !ok || len(untouched) < len(p.Hunks)
}

func discardsTyping(p *plan.Proposal) bool {
	removesLines := func(hunk edits.Edit) bool { return hunk.Start < hunk.End }
	return slices.ContainsFunc(p.Hunks, removesLines) && touchesTyping(p)
}

// review returns the plan as the user has accepted it.
func (c *call) review(ctx context.Context, title string, p plan.Plan, warnings []string) (plan.Plan, approval, error) {
	p = p.Clone()
	files := p.ShownChanges()
	review := c.describeReview(files)
	review.Title, review.Warnings = title+review.Title, slices.Concat(warnings, review.Warnings)
	c.trace("review")
	verdict, err := c.ask(ctx, review)
	if errors.Is(err, command.ErrNoReviewer) {
		return nil, approval{}, c.reviewUnavailable(review.Warnings, len(warnings) == 0)
	}
	if err != nil {
		return nil, approval{}, err
	}
	answer := approval{Verdict: verdict}
	if err := refusalFor(verdict); err != nil {
		return nil, answer, err
	}
	for _, file := range p {
		file.Reviewed = true
	}
	for _, edited := range verdict.Files {
		if edited.Index < 0 || edited.Index >= len(files) {
			err := edits.Fail(edits.EditorRefused, "the review answered for file %d of %d", edited.Index, len(files))
			return nil, answer, err
		}
		if file := files[edited.Index]; edited.Dropped {
			answer.dropped = append(answer.dropped, file.File.Name())
			p.Drop(file)
		} else {
			answer.userEdits += file.Retype(edited.Text)
		}
	}
	if len(p.ShownChanges()) == 0 && len(answer.dropped) > 0 {
		answer.Choice = command.Reject
	}
	return p, answer, refusalFor(answer.Verdict)
}

func refusalFor(verdict command.Verdict) error {
	const corrected = "the user wants the change done differently%s; nothing was applied"
	switch verdict.Choice {
	case command.Accept:
		return nil
	case command.Reject:
		return edits.Fail(edits.UserRejected, "the user rejected the change; nothing was applied")
	case command.Correct:
		if strings.TrimSpace(verdict.Feedback) == "" {
			return edits.Fail(edits.UserCorrected, corrected, "").Hint("Ask the user what to change.")
		}
		return edits.Fail(edits.UserCorrected, corrected, ", as feedback says")
	default:
		return edits.Fail(edits.Cancelled, "the review was closed before the user answered; nothing was applied")
	}
}

// finish tells the reviewer how the call ended, and adds the user's answer to its result.
func (a approval) finish(result *command.Result, err error) *command.Result {
	if a.Done != nil {
		a.Done(err)
	}
	result = cmp.Or(result, new(command.Result))
	switch a.Choice {
	case command.Accept, command.Reject, command.Correct:
		result.UserApproved = new(a.Choice == command.Accept)
	default:
	}
	if a.Choice == command.Correct {
		result.Feedback = a.Feedback
	}
	if err == nil {
		result.UserEdits = a.userEdits
	}
	if err == nil && len(a.dropped) > 0 {
		result.Message = sentences(result.Message,
			"The user left out the change to "+strings.Join(a.dropped, ", "), "Do not make it another way.")
	}
	return result
}

// ask puts the review to the caller's reviewer or, if it brings none, to the editor.
func (c *call) ask(ctx context.Context, review *command.Review) (command.Verdict, error) {
	reviewer := c.caller.Reviewer
	if reviewer == nil && c.editor != nil {
		reviewer = c.editor
	}
	if reviewer == nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	bounded, cancel := context.WithTimeout(ctx, reviewWait)
	defer cancel()
	verdict, err := reviewer.Review(bounded, review)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case bounded.Err() != nil:
		err = edits.Fail(edits.Cancelled, "the user did not answer the review in ten minutes; nothing was applied")
	case err != nil && !errors.Is(err, command.ErrNoReviewer):
		err = edits.AsFailure(err, edits.ReviewUnavailable)
	}
	if err != nil && verdict.Done != nil {
		verdict.Done(err)
	}
	return verdict, err
}

func (c *call) reviewUnavailable(warnings []string, waivable bool) error {
	failure := edits.Fail(edits.ReviewUnavailable, "%s", sentences(
		"This change needs the user's review, and there is nowhere to show it.", strings.Join(warnings, " ")))
	switch {
	case c.caller.Terminal && waivable:
		return failure.Hint("To go ahead without a review, run it again with --yes.")
	case c.caller.Terminal:
		return failure.Hint("Run it in a terminal, or open the project in an editor that runs emend.")
	case !waivable:
	case c.Command.Ask == policy.Always:
		failure = failure.Hint("Use multi_edit, which needs no review.")
	default:
		failure = failure.Hint("If the user does not want to review it, call again with require_confirmation:false.")
	}
	return failure.Hint(
		"To review it, the user can open the project in an editor that runs emend, or run `emend call` in a terminal.")
}

func (c *call) agentName() string { return cmp.Or(c.caller.Agent, "An agent") }
