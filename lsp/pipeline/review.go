package pipeline

import (
	"context"
	"emend/lsp/command"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/policy"
)

const reviewWait = 10 * time.Minute

func (c *call) needsReview() (needed bool, warnings []string) {
	ask := c.Command.Ask
	var writes []policy.Write
	for _, f := range c.files {
		if !f.changed() {
			continue
		}
		write := policy.Write{
			Place: f.place, Text: f.base(), Hunks: f.hunks, Whole: f.whole, Blind: f.blind,
			Deletes: !f.present && !f.movedAway, Moves: f.movedAway,
		}
		if f.blind || !f.present {
			write.UnsavedWork = c.holdsTyping(f) && (!f.present || c.discardsTyping(f))
		}
		writes = append(writes, write)
	}
	for _, s := range c.Steps {
		if s.Deletes || s.Content != nil && !s.Creates {
			ask = max(ask, policy.ByDefault)
		}
	}
	if len(writes) == 0 {
		return false, nil
	}
	return c.rules.NeedsReview(ask, c.RequireConfirmation, writes)
}

// discardsTyping reports whether the plan touches a line that differs from the saved text.
func (c *call) discardsTyping(f *file) bool {
	untouched, ok := edits.Rebase(f.hunks, diff.Rewrite(f.text, c.savedText(f)))
	return !ok || len(untouched) < len(f.hunks)
}

// review asks the user, and takes any changes that they make into the plan.
func (c *call) review(warnings []string) error {
	files := c.changedFiles()
	review := &command.Review{ID: c.id, Title: title(files), Explanation: c.Explanation, Warnings: warnings, Diff: unified(files)}
	if c.undoes != "" {
		review.Title = "Undo: " + review.Title
	}
	for _, f := range files {
		review.Files = append(review.Files, reviewFile(f))
		if before, after := f.sides(); f.present && before.Executable != after.Executable {
			becomes := map[bool]string{true: " becomes executable.", false: " is no longer executable."}[after.Executable]
			review.Warnings = append(slices.Clip(review.Warnings), f.place.Relative+becomes) // which no editor's diff shows
		}
	}
	c.stage("review")
	verdict, err := c.ask(review)
	if errors.Is(err, command.ErrNoReviewer) {
		return c.reviewUnavailable(warnings)
	}
	if err != nil {
		return err
	}
	c.reviewed, c.result.UserApproved = true, new(verdict.Choice == command.Accept)
	switch {
	case verdict.Choice == command.Correct && strings.TrimSpace(verdict.Feedback) == "":
		return edits.Fail(edits.UserCorrected, "the user wants the change done differently; nothing was applied").
			Hint("Ask the user what to change.")
	case verdict.Choice == command.Correct:
		c.result.Feedback = verdict.Feedback
		return edits.Fail(edits.UserCorrected, "the user wants the change done differently, as feedback says; nothing was applied")
	case verdict.Choice != command.Accept:
		return edits.Fail(edits.UserRejected, "the user rejected the change; nothing was applied")
	}
	for _, edited := range verdict.Files {
		if edited.Index < 0 || edited.Index >= len(files) {
			return edits.Fail(edits.EditorRefused, "the review answered for file %d of %d", edited.Index, len(files))
		}
		f, proposed := files[edited.Index], review.Files[edited.Index].After
		if theirs := diff.Rewrite(proposed, edited.Text); f.present && len(theirs) > 0 {
			side := diff.Side{Path: f.place.Relative}
			c.result.UserEdits += diff.Unified(side, side, proposed, theirs)
			f.propose(edits.Apply(proposed, theirs))
		}
	}
	return nil
}

// ask puts the review to the first reviewer that can show it.
func (c *call) ask(review *command.Review) (command.Verdict, error) {
	ctx, cancel := context.WithTimeout(c.ctx, reviewWait)
	defer cancel()
	for _, reviewer := range []command.Reviewer{c.caller.Reviewer, c.editor} {
		if reviewer == nil {
			continue
		}
		verdict, err := reviewer.Review(ctx, review)
		switch {
		case c.ctx.Err() != nil:
			return command.Verdict{}, c.ctx.Err()
		case ctx.Err() != nil:
			return command.Verdict{}, edits.Fail(edits.Cancelled, "the user did not answer the review in ten minutes; nothing was applied")
		case err == nil:
			return verdict, nil
		case !errors.Is(err, command.ErrNoReviewer):
			return command.Verdict{}, edits.AsFailure(err, edits.ReviewUnavailable)
		}
	}
	return command.Verdict{}, command.ErrNoReviewer
}

func (c *call) reviewUnavailable(warnings []string) error {
	failure := edits.Fail(edits.ReviewUnavailable, "%s", strings.Join(
		append([]string{"This change needs the user's review, and there is nowhere to show it."}, warnings...), " "))
	if len(warnings) == 0 && c.rules.Review != "always" {
		if c.Command.Ask == policy.Always {
			failure = failure.Hint("Use multi_edit, which needs no review.")
		} else {
			failure = failure.Hint("If the user does not want to review it, call again with require_confirmation:false.")
		}
	}
	return failure.Hint("To review it, the user can open the project in an editor that runs emend, or run `emend call` in a terminal.")
}

func title(files []*file) string {
	if len(files) > 1 {
		return fmt.Sprintf("Change %d files", len(files))
	}
	f := files[0]
	if f.kind() == command.Move {
		return "Move " + f.from.place.Relative + " to " + f.place.Relative
	}
	return map[command.Kind]string{command.Edit: "Edit ", command.Create: "Create ", command.Delete: "Delete "}[f.kind()] + f.place.Relative
}

func reviewFile(f *file) command.ReviewFile {
	shown, named := command.ReviewFile{Kind: f.kind(), Before: f.text}, f
	if shown.Kind == command.Move {
		shown.Before, shown.NewLabel, named = f.base(), f.place.Relative, f.from
	}
	if f.present {
		shown.After = f.proposed()
	}
	shown.URI, shown.Label = string(uri.File(named.place.Path)), named.place.Relative
	if named.buffer != nil {
		shown.URI = named.buffer.URI
	}
	return shown
}
