package lsp_test

import (
	"fmt"
	"testing"

	. "emend/e2e/harness"
)

// propose sends an edit that is always reviewed.
func propose(editor *Editor, name string) Running {
	return editor.Begin("edit_file", Args{"file_path": name, "old_string": "one", "new_string": "two"})
}

func awaitReviews(t *testing.T, editor *Editor, count int) {
	t.Helper()
	Eventually(t, fmt.Sprint(count, " reviews"), func() bool { return len(editor.Reviews()) >= count })
}

func outcomes(editor *Editor) (all []string) {
	for _, closed := range editor.ClosedReviews() {
		all = append(all, closed.Outcome)
	}
	return all
}

func TestOnlyTheUsersOwnAnswerRejects(t *testing.T) {
	const diff, dialog = "emend/review", "window/showMessageRequest"
	undeclared := EditorOptions{Initialize: func(params Args) { delete(capabilities(params, "window"), "showMessage") }}
	for name, c := range map[string]struct {
		options EditorOptions
		method  string
		answer  Handler
		code    string
	}{
		"Reject":                {withPlugin, diff, Answer(Verdict{Choice: Reject}, nil), "USER_REJECTED"},
		"a reload":              {withPlugin, diff, Answer(Verdict{Choice: Cancel}, nil), "CANCELLED"},
		"an empty answer":       {withPlugin, diff, Answer(nil, nil), "CANCELLED"},
		"a disconnected window": {withPlugin, diff, Answer(Args{"choice": "unavailable"}, nil), "REVIEW_UNAVAILABLE"},
		"a failure":             {withPlugin, diff, Answer(nil, &RPCError{Code: 1}), "REVIEW_UNAVAILABLE"},
		"a closed dialog":       {EditorOptions{}, dialog, Answer(nil, nil), "USER_REJECTED"},
		"a cancelled dialog":    {EditorOptions{}, dialog, Answer(nil, &RPCError{Code: -32800}), "CANCELLED"},
		"no such dialog":        {EditorOptions{}, dialog, Answer(nil, ErrNoSuchMethod), "REVIEW_UNAVAILABLE"},
		"an undeclared dialog":  {undeclared, dialog, Answer(nil, nil), "REVIEW_UNAVAILABLE"},
		"Helix":                 {EditorOptions{Name: "helix"}, dialog, Answer(nil, nil), "REVIEW_UNAVAILABLE"},
	} {
		t.Run(name, func(t *testing.T) {
			f, editor := start(t, c.options, "a", "one\n")
			editor.On(c.method, c.answer)
			propose(editor, "a").Wait().Refused(t, c.code)
			f.Want("a", "one\n")
		})
	}
}

func TestAQuitCancelsTheReviewAndThoseBehindIt(t *testing.T) {
	for _, options := range []EditorOptions{{}, withPlugin} {
		_, editor := start(t, options, "a", "one\n", "b", "one\n")
		editor.HoldReviews()
		first, second := propose(editor, "a"), propose(editor, "b")
		awaitReviews(t, editor, 1)
		Must(t, editor.Request("shutdown", nil, nil))
		Equal(t, "retryable", first.Wait().Refused(t, "CANCELLED").Retryable, true)
		second.Wait().Refused(t, "CANCELLED")
	}
}

func TestReviewsAreShownOneAtATimeAndEachIsClosed(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n", "b", "one\n", "c", "one\n")
	verdicts := editor.HoldReviews()
	applied := propose(editor, "a")
	awaitReviews(t, editor, 1)
	failed := propose(editor, "b")
	read(t, editor, "b") // which follows the planning of that call
	Equal(t, "the open reviews", len(editor.Reviews()), 1)
	verdicts <- Verdict{Choice: Accept}
	applied.Wait().OK(t)

	awaitReviews(t, editor, 2)
	f.Write("b", "changed\n")
	verdicts <- Verdict{Choice: Accept}
	failed.Wait().Refused(t, "CONFLICT")

	withdrawn := propose(editor, "c")
	awaitReviews(t, editor, 3)
	withdrawn.Cancel()
	withdrawn.Wait().Refused(t, "CANCELLED")
	Equal(t, "the outcomes", outcomes(editor), []string{"applied", "failed", "withdrawn"})
	Contains(t, "the message", editor.ClosedReviews()[1].Message, "that you accepted failed")
}

func TestASuspendedEditorGivesUpItsReviewUntilItIsResumed(t *testing.T) {
	_, editor := start(t, withPlugin, "a", "one\n")
	editor.HoldReviews()
	open := propose(editor, "a")
	awaitReviews(t, editor, 1)
	editor.Suspend()
	open.Wait().Refused(t, "REVIEW_UNAVAILABLE")
	Equal(t, "the outcomes", outcomes(editor), []string{"withdrawn"})
	propose(editor, "a").Wait().Refused(t, "REVIEW_UNAVAILABLE")
	Equal(t, "the reviews", len(editor.Reviews()), 1)

	editor.AnswerReviews(Verdict{Choice: Accept})
	editor.Focus()
	propose(editor, "a").Wait().OK(t)
}

func TestAPlainClientIsShownTheDiffAsADocument(t *testing.T) {
	shows := func(params Args) { capabilities(params, "window")["showDocument"] = Args{"support": true} }
	f, editor := start(t, EditorOptions{Initialize: shows}, "a", "one\n")
	var shown string
	editor.On("window/showDocument", func(request *Message) (any, error) {
		var params Document
		err := request.Decode(&params)
		shown, _ = f.ReadFile(params.URI[len("file://"):])
		return Args{"success": true}, err
	})
	editor.Call("edit_file", Args{
		"file_path": "a", "old_string": "one", "new_string": "two", "explanation": "[x](command:y)\x1b",
	}).OK(t)
	Contains(t, "the document", shown, "-one\n+two\n")
	Contains(t, "the dialog", editor.Reviews()[0].Message, "The agent says: [x] (command:y)")
}
