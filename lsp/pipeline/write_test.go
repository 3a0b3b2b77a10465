package pipeline_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"emend/edits"
	"emend/lsp/command"
)

func TestAChangeReachesTheDiskWithoutTheTyping(t *testing.T) {
	w := newWorld(t, "f", "a b c", "closed", "x")
	w.typeIn("f", "typed a b c")
	result := w.call("multi_edit_files", args{"files": []args{batch("f", "c", "C"), batch("closed", "x", "X")}}).ok()
	w.wantBuffer("f", "typed a b C")
	w.wantDisk("f", "a b C")
	row := result.FileResults[0]
	w.equal("saved, on_disk and the message", []any{*row.Saved, *row.OnDisk, result.Message}, []any{false, true, ""})
	w.equal("the text that the next save may overwrite", *w.buffers[w.path("f")].Saved, lines("a b C"))

	w.call("undo", nil).ok()
	w.wantBuffer("f", "typed a b c")
	w.wantDisk("f", "a b c")
}

func TestAChangeOfTheTypingStaysInTheBuffer(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.typeIn("f", "typed b")
	result := w.edit("f", "typed", "fixed").ok()
	w.wantBuffer("f", "fixed b")
	w.wantDisk("f", "a b")
	w.equal("on_disk", *result.OnDisk, false)
	w.contains(result.Message+w.told[0], "Ask the user to save", "Agent changed f")
}

func TestSaveNeverLeavesTheDiskAlone(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.open("f")
	w.call("multi_edit", with(batch("f", "a", "A"), "save", "never")).ok()
	w.wantDisk("f", "a b c")
	w.equal("a buffer with only emend's edits is saved", *w.edit("f", "c", "C").ok().Saved, true)
	w.wantDisk("f", "A b C")
}

func TestAMovedBufferKeepsItsTypingUnsaved(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.typeIn("f", "typed a b c")
	w.answerWith(command.Verdict{Choice: command.Accept})
	w.move("f", "g", "-c", "+C").ok()
	w.wantBuffer("g", "typed a b C")
	w.wantDisk("g", "a b C")
	w.wantDisk("f", missing)
	w.call("undo", nil).ok()
	w.wantBuffer("f", "typed a b c")
	w.wantDisk("f", "a b c")
}

func TestAnOutsideWriteIsMergedIntoADirtyBuffer(t *testing.T) {
	w := newWorld(t, "f", "a b c d e")
	w.typeIn("f", "typed b c d e")
	w.write("f", "a b outside d e")
	w.equal("the read", *w.call("read_file", args{"file_path": "f"}).ok().Read.Content, lines("typed b outside d e"))

	w.write("f", "clash b outside d e")
	w.edit("f", "e\n", "E\n").refused(edits.Conflict, "neither was touched")
	w.contains(w.call("read_file", args{"file_path": "f"}).ok().Message, "changed on disk")
	w.wantBuffer("f", "typed b outside d e")
	w.wantDisk("f", "clash b outside d e")
	w.equal("warnings", len(w.told), 1)
}

func TestAPlanIsMovedOverTypingThatOvertakesIt(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.open("f")
	w.beforeApply = func() { w.typeIn("f", "typed a b c") }
	w.edit("f", "c", "C").ok()
	w.wantBuffer("f", "typed a b C")
	w.wantDisk("f", "a b C")

	w.beforeApply = func() { w.typeIn("f", "typed a b+more C") }
	w.edit("f", "b", "B").ok()
	w.wantBuffer("f", "typed a B+more C")
}

func TestAFailedWriteLeavesTheBufferAsItWas(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.typeIn("f", "typed a b c")
	w.beforeApply = func() { w.write("new", "theirs") }
	result := w.call("multi_edit_files",
		args{"files": []args{batch("f", "c", "C"), {"file_path": "new", "new_content": "x"}}})
	w.equal("rolled back", result.refused(edits.Conflict).Rollback.FilesRolledBack, 1)
	w.wantBuffer("f", "typed a b c")
	w.wantDisk("f", "a b c")
}

func TestNothingIsWrittenBehindAnotherEditor(t *testing.T) {
	w := newWorld(t, "f", "a")
	w.answer = func(*command.Review) command.Verdict {
		w.elsewhere = []string{w.path("f")}
		return command.Verdict{Choice: command.Accept}
	}
	w.call("multi_edit", with(batch("f", "a", "b"), "require_confirmation", true)).
		refused(edits.Conflict, "another editor")
	w.wantDisk("f", "a")
}

func TestOnlyTheUserRejects(t *testing.T) {
	w := newWorld(t, "f", "a")
	call := args{"file_path": "f", "old_string": "a", "new_string": "b"}
	w.call("edit_file", call).refused(edits.ReviewUnavailable, "Use multi_edit")
	for choice, code := range map[command.Choice]edits.Code{
		command.Reject: edits.UserRejected, command.Correct: edits.UserCorrected,
		command.Cancel: edits.Cancelled, "": edits.Cancelled,
	} {
		w.answerWith(command.Verdict{Choice: choice})
		result := w.call("edit_file", call).refused(code)
		w.equal("retryable after "+string(choice), *result.Retryable, choice != command.Reject)
	}
	w.wantDisk("f", "a")
}

func TestTheUserMayEditAndDropProposals(t *testing.T) {
	w := newWorld(t, "f", "a", "g", "a", "h", "a")
	outcomes := []error{}
	w.answerWith(command.Verdict{
		Choice: command.Accept, Files: []command.EditedFile{{Index: 0, Text: "mine\n"}, {Index: 1, Dropped: true}},
		Done: func(err error) { outcomes = append(outcomes, err) },
	})
	patch := "*** Begin Patch\n*** Update File: f\n-a\n+b\n" +
		"*** Update File: g\n*** Move to: moved\n*** Delete File: h\n*** End Patch"
	result := w.call("apply_patch", args{"patch": patch}).ok()
	w.equal("the files", []string{w.bytes("f"), w.bytes("g"), w.bytes("moved"), w.bytes("h")},
		[]string{"mine\n", "a\n", missing, missing})
	w.contains(result.UserEdits+result.Message, "-b\n+mine", "left out the change to "+w.path("moved"))
	w.equal("what the reviewer heard", outcomes, []error{nil})
	w.equal("changes after a review", len(w.callAs(w.user, "changes", nil).ok().Changes.Files), 0)
}

func TestFilesOfDifferentRootsHaveDifferentLabels(t *testing.T) {
	w := newWorld(t, "x/f", "a", "y/f", "a")
	w.agent.Roots = []string{w.path("x"), w.path("y")}
	w.answerWith(command.Verdict{Choice: command.Accept})
	files := []args{batch(w.path("x/f"), "a", "b"), batch(w.path("y/f"), "a", "b")}
	w.call("multi_edit_files", args{"files": files, "require_confirmation": true}).ok()
	w.equal("the labels", w.reviews[0].Files[0].Label+" "+w.reviews[0].Files[1].Label, "x/f y/f")
}

func TestCreatingAnOrdinaryFileAsksNothing(t *testing.T) {
	w := newWorld(t)
	w.call("replace_file_contents", args{"file_path": "a", "new_content": "1"}).ok()
	w.call("multi_edit_files", args{"files": []args{{"file_path": "b", "new_content": "1"}}}).ok()
	w.call("replace_file_contents", args{"file_path": "a", "new_content": "2"}).refused(edits.ReviewUnavailable)
	w.rewrite("Makefile", "all:").refused(edits.ReviewUnavailable, "can run code")
}

func TestAFileNamedInManyEntriesIsOneBatch(t *testing.T) {
	w := newWorld(t, "f", "a b", "g", "a")
	entries := []args{batch("f", "a", "1"), batch("g", "a", "2"), batch("f", "1", "3", "nowhere", "4")}
	result := w.call("multi_edit_files", args{"files": entries}).refused(edits.MatchNotFound)
	w.equal("the place", []int{*result.FailedFileIndex, *result.EditIndex}, []int{2, 1})
	entries[2] = batch("f", "1", "3", "b", "4")
	w.call("multi_edit_files", args{"files": entries}).ok()
	w.wantDisk("f", "3 4")
}

func TestTheStepsOfAPatchBuildOnEachOther(t *testing.T) {
	w := newWorld(t, "a", "1 2", "x", "9")
	w.patch("*** Update File: a", "-1", "+one", "*** Update File: a", "*** Move to: b", "-2", "+two",
		"*** Update File: b", "*** Move to: c", "*** Update File: x", "*** Move to: y", "*** Delete File: y").ok()
	w.equal("the files", []string{w.bytes("a"), w.bytes("b"), w.bytes("c"), w.bytes("x"), w.bytes("y")},
		[]string{missing, missing, "one\ntwo\n", missing, missing})
	w.call("undo", nil).ok()
	w.equal("the files", []string{w.bytes("a"), w.bytes("c"), w.bytes("x")}, []string{"1\n2\n", missing, "9\n"})
}

func TestABinaryFileMovesButTakesNoEdit(t *testing.T) {
	const picture = "\x89PNG\r\n\x00\xff"
	w := newWorld(t)
	w.writeBytes("a", picture)
	w.edit("a", "PNG", "GIF").refused(edits.InvalidEncoding)
	w.move("a", "b").ok()
	w.patch("*** Delete File: b").ok()
	w.callAs(w.user, "revert", args{"all": true}).ok()
	w.equal("the bytes", w.bytes("a"), picture)
}

func TestAResultMentionsWhatTheCallerWouldNotExpect(t *testing.T) {
	w := newWorld(t, "f", "x=1 - old")
	w.writeBytes("a.json", `{"a": 1}`)
	w.equal("the line", w.edit("a.json", "1}", "1").ok().SyntaxError.Line, 1)

	w.open("f")
	w.format = strings.NewReplacer("=", ":=").Replace
	result := w.call("multi_edit", with(batch("f", "old", "new"), "include_diagnostics", true)).ok()
	w.contains(result.Message, "a formatter also changed it in 1 place", "Nothing checked f")

	w.format, w.diagnose = nil, func(text string) []command.Diagnostic {
		found := []command.Diagnostic{{Line: 1, Message: "known"}}
		if strings.Contains(text, "bad") {
			found = append(found, command.Diagnostic{Line: 3, Message: "bad"})
		}
		return found
	}
	w.contains(string(w.call("multi_edit", with(batch("f", "new", "good"), "include_diagnostics", true)).JSON()),
		`"diagnostics":[]`)
	result = w.call("multi_edit", with(batch("f", "good", "bad"), "include_diagnostics", true)).ok()
	w.equal("the new diagnostics", result.Diagnostics, []command.Diagnostic{{Line: 3, Message: "bad"}})
}

func TestAReadOnlyCallerWritesNothing(t *testing.T) {
	w := newWorld(t, "f", "a")
	w.agent.ReadOnly = "it is in plan mode"
	w.edit("f", "a", "b").refused(edits.PermissionDenied, "plan mode")
	w.contains(w.call("multi_edit", with(batch("f", "a", "b"), "dry_run", true)).ok().DiffPreview, "-a\n+b")
	w.wantDisk("f", "a")
}

func TestPagesFitAndAddUpToTheFile(t *testing.T) {
	w := newWorld(t)
	text := strings.Repeat("short line\n", 900) + strings.Repeat("é", 9000) + "\nlast"
	w.writeBytes("f", text)
	w.agent.PageBytes = 4000
	read := ""
	for offset, column := 1, 0; offset > 0; {
		page := w.call("read_file", args{"file_path": "f", "offset": offset, "column": column}).ok()
		if size := len(page.Read.Page()); size > 3200 {
			t.Fatalf("a page has %d bytes", size)
		}
		read, column = read+*page.Read.Content, page.Read.NextColumn
		if column == 0 {
			offset = page.Read.NextOffset
		}
	}
	w.equal("the text", read, text)
	w.rewrite("f", "all was seen").ok()
}

func TestAFolderIsListedWithoutItsSecrets(t *testing.T) {
	w := newWorld(t, "a", "", "sub/b", "", ".env", "")
	w.equal("the listing", *w.call("read_file", args{"file_path": "."}).ok().Read.Content, "a\nsub/\n")
}

func TestStatusKeepsProtectedFilesOut(t *testing.T) {
	w := newWorld(t, "f", "a", ".env", "a")
	w.typeIn("f", "typed")
	w.contains(string(w.call("status", args{"include_unsaved": true}).JSON()), `"selection":"typed\n"`, `-a\n+typed`)
	w.typeIn(".env", "secret")
	if status := string(w.call("status", args{"include_unsaved": true}).JSON()); strings.Contains(status, "secret") {
		t.Fatal(status)
	}
	unsaved, err := w.engine.Unsaved(t.Context(), []string{w.path("f"), w.path("closed")})
	w.equal("the unsaved files", fmt.Sprint(unsaved, err), fmt.Sprint([]string{w.path("f")}, nil))
}

func (w *world) mode(name string) os.FileMode {
	info, err := os.Stat(w.path(name))
	w.must(err)
	return info.Mode()
}
