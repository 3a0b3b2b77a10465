package harness

import (
	"slices"
	"strings"
)

// The choices of a review. Any other dismisses a plain client's message.
const (
	Accept  = "accept"
	Reject  = "reject"
	Correct = "correct"
	Cancel  = "cancel" // the editor reloads or quits
)

// A Review is what the user is shown: Message and Actions by a plain client, the rest by a plugin.
type Review struct {
	Message string `json:"message"`
	Actions []struct {
		Title string `json:"title"`
	} `json:"actions"`

	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Agent       string   `json:"agent"`
	Waiting     int      `json:"waiting"`
	Explanation string   `json:"explanation"`
	Warnings    []string `json:"warnings"`
	Files       []struct {
		URI      string `json:"uri"`
		Label    string `json:"label"`
		Kind     string `json:"kind"`
		NewLabel string `json:"newLabel"`
		Before   string `json:"before"`
		After    string `json:"after"`
	} `json:"files"`
}

// A Verdict is the user's answer. A plain client can give only the choice.
type Verdict struct {
	Choice   string       `json:"choice"`
	Feedback string       `json:"feedback,omitzero"`
	Files    []EditedFile `json:"files,omitempty"`
}

// An EditedFile is a proposal that the user changed or dropped.
type EditedFile struct {
	Index   int    `json:"index"`
	Text    string `json:"text"`
	Dropped bool   `json:"dropped,omitzero"`
}

// A ClosedReview is what emend/closeReview says.
type ClosedReview struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
	Message string `json:"message"`
}

// ClosedReviews returns the reviews that the server has closed so far.
func (e *Editor) ClosedReviews() []ClosedReview {
	messages := e.Received("emend/closeReview")
	closed := make([]ClosedReview, len(messages))
	for i, message := range messages {
		message.mustDecode(&closed[i])
	}
	return closed
}

// OnReview sets the user's part in reviews. It may block, and may type meanwhile.
func (e *Editor) OnReview(reviewer func(Review) Verdict) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reviewer = reviewer
}

// AnswerReviews gives every review from now on the same verdict.
func (e *Editor) AnswerReviews(verdict Verdict) { e.OnReview(func(Review) Verdict { return verdict }) }

// HoldReviews leaves each review from now on open until a verdict is sent on the channel.
func (e *Editor) HoldReviews() chan<- Verdict {
	verdicts := make(chan Verdict, 16)
	e.OnReview(func(Review) Verdict {
		select {
		case verdict := <-verdicts:
			return verdict
		case <-e.Done():
			return Verdict{Choice: Reject}
		}
	})
	return verdicts
}

// Reviews returns the reviews that have been opened so far.
func (e *Editor) Reviews() []Review {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.reviews)
}

func (e *Editor) review(review Review) Verdict {
	e.mu.Lock()
	e.reviews = append(e.reviews, review)
	reviewer := e.reviewer
	e.mu.Unlock()
	return reviewer(review)
}

func (e *Editor) showMessageRequest(request *Message) (any, error) {
	var review Review
	if err := request.Decode(&review); err != nil {
		return nil, err
	}
	choice := e.review(review).Choice
	for _, action := range review.Actions {
		if strings.EqualFold(action.Title, choice) {
			return action, nil
		}
	}
	return nil, nil
}
