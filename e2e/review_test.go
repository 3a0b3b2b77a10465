package e2e_test

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func awaitReviews(t *testing.T, editor *Editor, count int) {
	t.Helper()
	Eventually(t, "a review", func() bool { return len(editor.Reviews()) == count })
}

func TestWhichCallsAreReviewed(t *testing.T) {
	type call struct {
		name      string
		arguments Args
		settings  any
		reviewed  bool
	}
	batch, whole := Batch("a", "1", "2"), Args{"file_path": "a", "new_content": "2\n"}
	waived := func(arguments Args) Args { return With(arguments, "require_confirmation", false) }
	deletion := Args{"patch": envelope("*** Delete File: a")["patch"]}
	each(t, map[string]call{
		"edit_file":          {"edit_file", waived(single("a", "1", "2")), nil, true},
		"a batch":            {"multi_edit", batch, nil, false},
		"a batch on request": {"multi_edit", With(batch, "require_confirmation", true), nil, true},
		"a batch by setting": {"multi_edit", waived(batch), Args{"review": "always"}, true},
		"a rewrite":          {"replace_file_contents", whole, nil, true},
		"a waived rewrite":   {"replace_file_contents", waived(whole), nil, false},
		"new_content":        {"multi_edit_files", files(whole), nil, true},
		"a deletion":         {"apply_patch", deletion, nil, true},
		"a waived deletion":  {"apply_patch", waived(deletion), nil, false},
		"a build file":       {"multi_edit", waived(Batch("go.mod", "1", "2")), nil, true},
		"an allowed one":     {"multi_edit", Batch("go.mod", "1", "2"), Args{"allow": []string{"go.mod"}}, false},
		"a placeholder": {"replace_file_contents", rewrite("long.js", "// ... rest of the code unchanged\n"), nil,
			true},
	}, func(t *testing.T, c call) {
		f := New(t, "a", "1\n", "go.mod", "1\n", "long.js", numbered(30))
		editor, before := f.Editor(EditorOptions{Settings: c.settings}), f.Tree()
		editor.AnswerReviews(Verdict{Choice: Reject})
		if result := editor.Call(c.name, c.arguments); !c.reviewed {
			Equal(t, "user_approved", result.OK(t).UserApproved, nil)
		} else {
			Equal(t, "user_approved", *result.Refused(t, "USER_REJECTED").UserApproved, false)
			Equal(t, "the files", f.Tree(), before)
		}
	})
}

func TestAPlainClientIsAskedInAMessage(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	editor, call := f.Editor(EditorOptions{}), With(single("a", "1", "2"), "explanation", "[go](command:quit) \x1b[2J")
	for choice, code := range map[string]string{Correct: "USER_CORRECTED", "dismissed": "USER_REJECTED"} {
		editor.AnswerReviews(Verdict{Choice: choice})
		editor.Call("edit_file", call).Refused(t, code)
	}
	Contains(t, "the message", editor.Reviews()[0].Message, "Edit a", "[go] (command:quit) ^[[2J", "-1\n+2")
	editor.AnswerReviews(Verdict{Choice: Accept})
	Equal(t, "user_approved", *editor.Call("edit_file", call).OK(t).UserApproved, true)

	editor.On("window/showMessageRequest", Answer(nil, ErrNoSuchMethod))
	editor.Call("edit_file", single("a", "2", "3")).Refused(t, "REVIEW_UNAVAILABLE")
	f.Want("a", "2\n")
}

func TestAChangeOfModeIsShown(t *testing.T) {
	t.Parallel()
	const patch = "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n"
	editor := New(t, "a", "1\n").Editor(EditorOptions{Plugin: true})
	Equal(t, "the preview", editor.Call("apply_patch", Args{"patch": patch, "dry_run": true}).OK(t).DiffPreview, patch)
	editor.Call("apply_patch", Args{"patch": patch, "require_confirmation": true}).OK(t)
	Equal(t, "the warnings", editor.Reviews()[0].Warnings, []string{"a becomes executable."})
}

func TestAPendingReviewBlocksNothingAndAppliesWhatWasSeen(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		editor := New(t, "a", "one\n\ntwo\n\nthree\n").Editor(options)
		buffer, verdicts := editor.Open("a"), editor.HoldReviews()
		first := editor.Begin("edit_file", single("a", "two", "2"))
		awaitReviews(t, editor, 1)
		editor.Call("multi_edit", Batch("a", "three", "3")).OK(t)
		buffer.Replace(0, 0, "two, typed\n")
		verdicts <- Verdict{Choice: Accept}
		first.Wait().OK(t)
		Equal(t, "the buffer", buffer.Text(), "two, typed\none\n\n2\n\n3\n")

		second := editor.Begin("edit_file", single("a", "one", "1"))
		awaitReviews(t, editor, 2)
		buffer.Retype("one", "one more")
		verdicts <- Verdict{Choice: Accept}
		second.Wait().Refused(t, "CONFLICT")

		third := editor.Begin("edit_file", single("a", "3", "4"))
		awaitReviews(t, editor, 3)
		third.Cancel()
		third.Wait().Refused(t, "CANCELLED")
		verdicts <- Verdict{Choice: Accept}
		Must(t, editor.Settle())
		Equal(t, "the buffer", buffer.Text(), "two, typed\none more\n\n2\n\n3\n")
	})
}

func TestWholeContentIsMergedWithLaterTyping(t *testing.T) {
	each(t, map[string]bool{"base_version": true, "the last read": false}, func(t *testing.T, explicit bool) {
		base := numbered(9)
		editor := New(t, "a", base).Editor(EditorOptions{})
		buffer := editor.Open("a")
		version := editor.Call("read_file", Args{"file_path": "a"}).OK(t).Version
		send := func(old, replacement string) *Result {
			arguments := rewrite("a", strings.Replace(base, old, replacement, 1))
			if explicit {
				return editor.CallAs("another", "replace_file_contents", With(arguments, "base_version", version))
			}
			return editor.Call("replace_file_contents", arguments)
		}
		buffer.Retype("line 2", "typed")
		send("line 2", "clash").Refused(t, "CONFLICT")
		merged := send("line 8", "agent").OK(t)
		Equal(t, "merged", merged.Merged && strings.Contains(merged.Message, "those changes were kept"), true)
		Equal(t, "the buffer", buffer.Text(), strings.NewReplacer("line 2", "typed", "line 8", "agent").Replace(base))
		editor.Call("replace_file_contents", With(rewrite("a", "x"), "base_version", "0123")).
			Refused(t, "CONFLICT", "no longer has")
		Equal(t, "reviews", len(editor.Reviews()), 0)
	})
}

func TestDiscardingUnsavedTypingIsAlwaysReviewed(t *testing.T) {
	each(t, map[string]Args{
		"replace_file_contents": rewrite("a", "new\n"),
		"apply_patch":           envelope("*** Delete File: a"),
		"apply_patch moving":    envelope("*** Update File: a", "*** Move to: b"),
	}, func(t *testing.T, arguments Args) {
		editor := New(t, "a", "old\n").Editor(EditorOptions{Plugin: true})
		editor.Open("a").Append("typed\n")
		editor.AnswerReviews(Verdict{Choice: Reject})
		editor.Call(strings.TrimSuffix(t.Name()[strings.Index(t.Name(), "/")+1:], "_moving"), arguments).
			Refused(t, "USER_REJECTED")
		Contains(t, "the warning", editor.Reviews()[0].Warnings[0], "unsaved changes")
	})
}
