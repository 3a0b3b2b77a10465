package command

import (
	"context"
	"errors"
)

// A Reviewer asks the user about a change. The review closes when ctx ends.
type Reviewer interface {
	Review(ctx context.Context, review *Review) (Verdict, error)
}

// ErrNoReviewer is a Reviewer's answer when it cannot ask anyone.
var ErrNoReviewer = errors.New("nobody can be asked")

// A Review is what the user is shown.
type Review struct {
	ID          string       `json:"id"`
	Title       string       `json:"title"`
	Agent       string       `json:"agent,omitzero"`
	Explanation string       `json:"explanation,omitzero"`
	Warnings    []string     `json:"warnings,omitempty"` // worded for the user
	Diff        string       `json:"diff,omitzero"`
	Files       []ReviewFile `json:"files"`
}

// A ReviewFile is one file of a review.
type ReviewFile struct {
	URI      string `json:"uri"`
	Label    string `json:"label"` // no two files of a review share one
	Kind     Kind   `json:"kind"`
	NewLabel string `json:"newLabel,omitzero"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

// A Kind says what happens to a file.
type Kind string

// The kinds.
const (
	Edit   Kind = "edit"
	Create Kind = "create"
	Delete Kind = "delete"
	Move   Kind = "move"
	Kept   Kind = "keep" // only in the history: a keep has decided about it
)

// A Choice is how a review ended.
type Choice string

// The choices. Any other value counts as Cancel, since only the user can reject.
const (
	Accept  Choice = "accept"
	Reject  Choice = "reject"
	Correct Choice = "correct"
	Cancel  Choice = "cancel" // a reload, a quit or a restart ended it
)

// Choices gives the choice for each label that a dialog shows.
var Choices = map[string]Choice{"Accept": Accept, "Reject": Reject, "Correct": Correct}

// A Verdict is the outcome of a review.
type Verdict struct {
	Choice   Choice       `json:"choice"`
	Feedback string       `json:"feedback,omitzero"`
	Files    []EditedFile `json:"files,omitempty"`

	// Done, if set, is called once after an Accept, with nil if the change was applied.
	Done func(err error) `json:"-"`
}

// An EditedFile is a proposal that the user changed, or dropped, before accepting the review.
type EditedFile struct {
	Index   int    `json:"index"`
	Text    string `json:"text"`
	Dropped bool   `json:"dropped,omitzero"`
}
