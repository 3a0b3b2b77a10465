package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "emend/e2e/harness"
	"emend/lsp/command"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
)

const poem = "one\n\ntwo\n\nthree\n"

// awaitChanges waits until the editor's list is these hunks, each as LABEL:LINE.
func awaitChanges(t *testing.T, editor *Editor, want ...string) {
	t.Helper()
	var got []string
	Until(func() bool {
		got = nil
		for _, file := range editor.Changes() {
			for _, hunk := range file.Hunks {
				got = append(got, fmt.Sprint(file.Label, ":", hunk.Line))
			}
		}
		return slices.Equal(got, want)
	})
	Equal(t, "the changes", got, want)
}

func git(t *testing.T, f *Fixture, script string) {
	t.Helper()
	const identity = `git() { command git -c user.name=test -c user.email=test@example.com "$@"; }; `
	if out := Run(f.Program("sh", "-ec", identity+script), ""); out.Code != 0 {
		t.Fatal(out)
	}
}

// runElsewhere runs a command in an engine of its own, of which the server hears nothing.
func runElsewhere(t *testing.T, f *Fixture, name, arguments string) {
	t.Helper()
	rules, err := policy.Load(f.Home, nil)
	Must(t, err)
	request, err := command.Parse(name, []byte(arguments), rules.Limits)
	Must(t, err)
	caller := command.Caller{ID: "other", Agent: "Codex", Roots: []string{f.Root}}
	ParseResult(pipeline.NewEngine(rules, nil, nil).Run(t.Context(), caller, request).JSON(), 0).OK(t)
}

func TestTheListFollowsCallsAndTyping(t *testing.T) {
	_, editor := start(t, withPlugin, "open", poem, "in/closed", poem)
	buffer := editor.Open("open")
	editor.CallAs("chat", "multi_edit_files", Args{
		"files": []Args{Batch("in/closed", "one", "1"), Batch("open", "three", "3")},
	}).OK(t)
	awaitChanges(t, editor, "in/closed:1", "open:5")
	buffer.Replace(0, 0, "typed\n")
	awaitChanges(t, editor, "in/closed:1", "open:6")
	open := editor.Changes()[1]
	Equal(t, "the open file", []any{open.URI, open.Version}, []any{buffer.URI, new(buffer.Version())})
	editor.CallAs("user", "keep", Args{"hunk_id": open.Hunks[0].ID}).OK(t)
	awaitChanges(t, editor, "in/closed:1")
}

func TestTheListNoticesOtherProcessesAndCommits(t *testing.T) {
	f, editor := start(t, withPlugin, "a", poem, "b", poem, "c", poem)
	git(t, f, "git init -q; git add .; git commit -qm first")
	for _, name := range []string{"a", "b", "c"} {
		runElsewhere(t, f, "multi_edit", `{"file_path":"`+name+`","edits":[{"old_string":"two","new_string":"2"}]}`)
	}
	awaitChanges(t, editor, "a:3", "b:3", "c:3")
	runElsewhere(t, f, "keep", `{"file_path":"a"}`)
	awaitChanges(t, editor, "b:3", "c:3")
	f.Write("b", poem)
	awaitChanges(t, editor, "c:3")
	git(t, f, "git commit -qam second")
	awaitChanges(t, editor)
}

type action struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments"`
}

// actionsAt returns the code actions for the lines from first to last, by their titles.
func actionsAt(t *testing.T, editor *Editor, buffer *Buffer, first, last int, context Args) map[string]action {
	t.Helper()
	var actions []action
	Must(t, editor.Request("textDocument/codeAction", Args{
		"textDocument": Args{"uri": buffer.URI}, "context": context,
		"range": Range{Start: Position{Line: first - 1}, End: Position{Line: last - 1, Character: 1}},
	}, &actions))
	byTitle := map[string]action{}
	for _, offered := range actions {
		byTitle[offered.Title] = offered
	}
	return byTitle
}

func choose(t *testing.T, editor *Editor, actions map[string]action, title string) *Result {
	t.Helper()
	chosen, offered := actions[title]
	if !offered {
		t.Fatalf("%q is not among %v", title, actions)
	}
	return editor.Begin(strings.TrimPrefix(chosen.Command, "emend."), chosen.Arguments...).Wait()
}

func TestKeepAndRevertAreCodeActions(t *testing.T) {
	f, editor := start(t, EditorOptions{}, "a", poem)
	buffer := editor.Open("a")
	Must(t, editor.Settle())
	newOutsider(t, f).Call("multi_edit", Batch("a", "one", "1", "two", "2", "three", "3")).OK(t)
	at := func(first, last int) map[string]action { return actionsAt(t, editor, buffer, first, last, Args{}) }
	Equal(t, "actions between the changes", len(at(2, 2)), 0)
	Equal(t, "actions on save", len(actionsAt(t, editor, buffer, 1, 5, Args{"only": []string{"source.fixAll"}})), 0)

	first := at(1, 1)
	choose(t, editor, first, "Revert Codex's change").OK(t)
	choose(t, editor, at(1, 5), "Keep Codex's change at line 3").OK(t)
	choose(t, editor, first, "Keep Codex's change")
	Equal(t, "messages about the change that was gone", len(editor.Messages()), 1)

	buffer.Retype("3", "3 typed")
	choose(t, editor, at(5, 5), "Revert Codex's change, and your typing in it").OK(t)
	Equal(t, "the end", []any{buffer.Text(), len(at(1, 5)), len(editor.Reviews())}, []any{"one\n\n2\n\nthree\n", 0, 0})
}

func TestEachChangeHasLensesWhichAreRefreshed(t *testing.T) {
	refreshes := func(params Args) { capabilities(params, "workspace")["codeLens"] = Args{"refreshSupport": true} }
	_, editor := start(t, EditorOptions{Initialize: refreshes}, "a", poem)
	editor.On("workspace/codeLens/refresh", Answer(nil, nil))
	buffer := editor.Open("a")
	editor.Call("multi_edit", Batch("a", "two", "2")).OK(t)
	Eventually(t, "the refresh", func() bool { return len(editor.Received("workspace/codeLens/refresh")) > 0 })
	var lenses []struct {
		Range   Range  `json:"range"`
		Command action `json:"command"`
	}
	Must(t, editor.Request("textDocument/codeLens", Args{"textDocument": Args{"uri": buffer.URI}}, &lenses))
	Equal(t, "the lenses", []any{len(lenses), lenses[0].Range.Start.Line, lenses[0].Command.Title}, []any{2, 2, "Keep"})
	choose(t, editor, map[string]action{lenses[1].Command.Title: lenses[1].Command}, "Revert").OK(t)
	Equal(t, "the buffer", buffer.Text(), poem)
}

func TestTheUserIsToldWhenTheirUndoLeavesPartOfACall(t *testing.T) {
	f, editor := start(t, declaring(Args{"undoHint": ":Emend undo"}), "open", poem, "closed", poem)
	buffer := editor.Open("open")
	id := editor.Call("multi_edit_files", Args{
		"files": []Args{Batch("open", "one", "1"), Batch("closed", "one", "1")},
	}).OK(t).TransactionID
	editor.Call("multi_edit", Batch("open", "two", "2")).OK(t)
	buffer.Undo() // of a call that changed nothing else
	buffer.Undo()
	Eventually(t, "the message", func() bool { return len(editor.Messages()) > 0 })
	Equal(t, "the messages", editor.Messages(), []string{"You undid an edit in open, but the same call also changed " +
		"closed. To undo the rest, use :Emend undo or run `emend undo " + id + "`."})
	editor.CallAs("user", "undo", Args{"transaction_id": id}).OK(t)
	Equal(t, "the texts", []string{f.Read("closed"), buffer.Text()}, []string{poem, poem})
}
