package lsp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func lastEdit(t *testing.T, editor *Editor) WorkspaceEdit {
	t.Helper()
	requests := editor.Received("workspace/applyEdit")
	var params ApplyParams
	Must(t, requests[len(requests)-1].Decode(&params))
	return params.Edit
}

func TestDocumentChangesGoOnlyToAClientThatTakesThem(t *testing.T) {
	for name, takes := range map[string]bool{"another": false, "Neovim": true} {
		silent := func(params Args) { delete(capabilities(params, "workspace"), "workspaceEdit") }
		_, editor := start(t, EditorOptions{Name: name, Initialize: silent}, "a", "one\n")
		buffer := editor.Open("a")
		editor.Call("multi_edit", Batch("a", "one", "two")).OK(t)
		edit := lastEdit(t, editor)
		Equal(t, name+"'s edit", []any{buffer.Text(), edit.DocumentChanges != nil, edit.Changes != nil},
			[]any{"two\n", takes, !takes})
	}
}

func TestTheNearestEditsAreJoinedDownToTheDeclaredLimit(t *testing.T) {
	text := "x\nx\n" + strings.Repeat("far\n", 9) + "x\n"
	for limit, want := range map[int]int{0: 3, 2: 2, 1: 1} {
		_, editor := start(t, declaring(Args{"maxEdits": limit, "annotateEdits": true}), "a", text)
		buffer := editor.Open("a")
		all := Args{"old_string": "x", "new_string": "y", "replace_all": true}
		editor.Call("multi_edit", Args{"file_path": "a", "edits": []Args{all}}).OK(t)
		sent := lastEdit(t, editor).DocumentChanges[0].Edits
		Equal(t, fmt.Sprint("with a limit of ", limit), []any{len(sent), sent[0].AnnotationID, buffer.Text()},
			[]any{want, "Emend", strings.ReplaceAll(text, "x", "y")})
		if limit == 2 {
			Equal(t, "the joined edit", sent[0].NewText, "y\ny")
		}
	}
}

func TestAPlainNeovimIsNeverSentAnEditOfTheFinalNewline(t *testing.T) {
	_, editor := start(t, EditorOptions{Name: "Neovim"}, "a", "one\r\n")
	buffer := editor.Open("a")
	editor.Call("multi_edit", Batch("a", "one\n", "one\ntwo\n")).OK(t)
	sent := lastEdit(t, editor).DocumentChanges[0].Edits
	Equal(t, "the edit", []any{buffer.Text(), sent[0].Range.End.Line}, []any{"one\r\ntwo\r\n", 0})
}

func TestAnEditThatTypingOvertakesIsPlannedAgain(t *testing.T) {
	for _, options := range []EditorOptions{{}, withPlugin} {
		_, editor := start(t, options, "a", "one\n\nend\n")
		buffer, apply := editor.Open("a"), editor.Handler("workspace/applyEdit")
		editor.On("workspace/applyEdit", func(request *Message) (any, error) {
			editor.On("workspace/applyEdit", apply)
			buffer.Replace(0, 0, "typed\n\n")
			return apply(request)
		})
		editor.Call("multi_edit", Batch("a", "end", "END")).OK(t)
		Equal(t, "the buffer", buffer.Text(), "typed\n\none\n\nEND\n")
	}
}

func TestAnEditThatComesBackInPartsWithTypingBetweenThemCounts(t *testing.T) {
	_, editor := start(t, withPlugin, "a", "one\n\nmiddle\n\nend\n")
	buffer := editor.Open("a")
	editor.On("workspace/applyEdit", func(*Message) (any, error) {
		buffer.Retype("end", "END")
		buffer.Retype("middle", "typed")
		buffer.Retype("one", "ONE")
		return Applied{Applied: true}, nil
	})
	editor.Call("multi_edit", Batch("a", "one", "ONE", "end", "END")).OK(t)
}

func TestAnEditorAtAPromptIsWorthCallingAgain(t *testing.T) {
	_, editor := start(t, withPlugin, "a", "one\n")
	editor.Open("a")
	sync := editor.Handler("emend/sync")
	editor.On("emend/sync", Answer(nil, ErrSilence))
	result := editor.Call("multi_edit", Batch("a", "one", "two")).Refused(t, "EDITOR_REFUSED", "prompt")
	Equal(t, "retryable at a prompt", result.Retryable, true)

	editor.On("emend/sync", sync)
	editor.On("workspace/applyEdit", Answer(Applied{FailureReason: "never"}, nil))
	result = editor.Call("multi_edit", Batch("a", "one", "two")).Refused(t, "EDITOR_REFUSED", "never")
	Equal(t, "retryable after a refusal", result.Retryable, false)
}

func TestAnEditToADirtyBufferReachesItsFileAndTheNextSaveAsksNothing(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n\nend\n")
	buffer, agent := editor.Open("a"), newOutsider(t, f)
	buffer.Append("\ntyped\n")
	Must(t, editor.Settle())
	for _, pair := range [][2]string{{"one", "two"}, {"two", "three"}} {
		agent.Call("multi_edit", Batch("a", pair[0], pair[1])).OK(t)
		Equal(t, "the state", []any{f.Read("a"), buffer.Text(), buffer.SaveWouldAsk()},
			[]any{pair[1] + "\n\nend\n", pair[1] + "\n\nend\n\ntyped\n", false})
	}

	patch := "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch\n"
	agent.Call("apply_patch", Args{"patch": patch}).OK(t)
	agent.Call("multi_edit", Batch("b", "three", "four")).OK(t)
	Equal(t, "the state after a move", []any{f.Tree(), editor.Buffer("b").Text(), editor.Buffer("b").SaveWouldAsk()},
		[]any{map[string]string{"b": "four\n\nend\n"}, "four\n\nend\n\ntyped\n", false})
}

func TestASaveInTheMiddleOfACommitLeavesTheEditInBothPlaces(t *testing.T) {
	for _, savesFirst := range []bool{true, false} {
		f, editor := start(t, withPlugin, "a", "one\n\nend\n")
		buffer, apply := editor.Open("a"), editor.Handler("workspace/applyEdit")
		buffer.Append("\ntyped\n")
		editor.On("workspace/applyEdit", func(request *Message) (any, error) {
			if savesFirst {
				err := buffer.Save()
				answer, _ := apply(request)
				return answer, err
			}
			answer, _ := apply(request)
			return answer, buffer.Save()
		})
		result := editor.Call("multi_edit", With(Batch("a", "one", "two"), "save", "if_clean")).OK(t)
		const want = "two\n\nend\n\ntyped\n"
		Equal(t, "the state", []any{result.OnDisk, f.Read("a"), buffer.Text(), buffer.SaveWouldAsk()},
			[]any{true, want, want, false})
		Equal(t, "the edits that were sent", len(editor.Received("workspace/applyEdit")), 1)
	}
}

func TestAFileThatTheEditorIsSavingIsNotTakenForAnOutsideWrite(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n")
	buffer, sync := editor.Open("a"), editor.Handler("emend/sync")
	buffer.Append("typed\n")
	f.Write("a", "") // as a save begins
	editor.On("emend/sync", func(request *Message) (any, error) {
		editor.On("emend/sync", func(request *Message) (any, error) {
			editor.On("emend/sync", sync)
			err := buffer.Save()
			answer, _ := sync(request)
			return answer, err
		})
		return sync(request)
	})
	Equal(t, "the text", read(t, editor, "a").Content, "one\ntyped\n")
	Equal(t, "edits and messages", len(editor.Received("workspace/applyEdit"))+len(editor.Messages()), 0)
}

func TestARollbackAfterTheUsersSaveDoesNotClaimThatNothingChanged(t *testing.T) {
	f, editor := start(t, withPlugin, "open", "one\n", "closed", "one\n")
	buffer, apply := editor.Open("open"), editor.Handler("workspace/applyEdit")
	editor.On("workspace/applyEdit", func(request *Message) (any, error) {
		editor.On("workspace/applyEdit", apply)
		answer, _ := apply(request)
		return answer, errors.Join(buffer.Save(), f.WriteFile("closed", "other\n"))
	})
	editor.Call("multi_edit_files", Args{"files": []Args{Batch("open", "one", "two"), Batch("closed", "one", "two")}}).
		Refused(t, "OUTCOME_UNKNOWN", "may stand in "+f.Path("open"))
}

func TestAMoveKeepsWhatWasWrittenBehindADirtyBuffer(t *testing.T) {
	move := Args{"patch": "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch\n"}
	f, editor := start(t, withPlugin, "a", "one\n\nend\n")
	editor.Open("a").Append("\ntyped\n")
	f.Write("a", "outside\n\nend\n")
	editor.Call("apply_patch", move).OK(t)
	Equal(t, "the texts", []string{f.Read("b"), editor.Buffer("b").Text()},
		[]string{"outside\n\nend\n", "outside\n\nend\n\ntyped\n"})

	f, editor = start(t, withPlugin, "a", "outside\n")
	editor.OpenText("a", "typed\n")
	editor.Notify("textDocument/didOpen", Args{
		"textDocument": Args{"uri": f.URI("a"), "version": 1, "text": "typed\n"},
		"emend":        Args{"dirty": true, "changedOnDisk": true},
	})
	editor.Call("apply_patch", move).Refused(t, "CONFLICT", "both unsaved changes and changes on disk")
}

func TestASaveThatFailsGivesTheEditorsReason(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n")
	uri := editor.Open("a").URI
	editor.On("emend/save", Answer(Args{"documents": []Args{{"uri": uri, "reason": "the formatter broke"}}}, nil))
	result := editor.Call("multi_edit", With(Batch("a", "one", "two"), "save", "if_clean")).OK(t)
	Contains(t, "the message", result.Message, "the formatter broke")
	Equal(t, "the save", []any{result.Saved, f.Read("a")}, []any{false, "one\n"})
}

func TestDiagnosticsTellNoneFromNotChecked(t *testing.T) {
	bad := Diagnostic{Line: 1, Severity: "error", Message: "bad"}
	options := EditorOptions{Plugin: true, Diagnose: func(text string) (found []Diagnostic) {
		if strings.Contains(text, "bad") {
			found = append(found, bad)
		}
		return found
	}}
	edit := func(editor *Editor, old, replacement string) *Result {
		return editor.Call("multi_edit", With(Batch("a", old, replacement), "include_diagnostics", true)).OK(t)
	}
	_, editor := start(t, options, "a", "one\n")
	editor.Open("a")
	Equal(t, "none", edit(editor, "one", "two").Field("diagnostics"), any([]any{}))
	Equal(t, "some", edit(editor, "two", "bad").Diagnostics, []Diagnostic{bad})

	_, editor = start(t, withPlugin, "a", "one\n")
	editor.Open("a")
	Equal(t, "not checked", edit(editor, "one", "two").Field("diagnostics"), nil)
}
