package lsp_test

import (
	"os"
	"strings"
	"testing"
	"time"

	. "emend/e2e/harness"
)

func didOpen(editor *Editor, uri, text string) {
	editor.Notify("textDocument/didOpen", Args{"textDocument": Args{"uri": uri, "version": 1, "text": text}})
}

// answerSync gives every sync the same state of a clean document, with some members added.
func answerSync(editor *Editor, uri, text string, more Args) {
	state := With(With(more, "uri", uri), "version", 1)
	editor.On("emend/sync", Answer(Args{"documents": []Args{With(state, "length", len(text))}}, nil))
}

func TestAWriteThatKeepsTheFilesSizeAndTimeIsSeen(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n")
	past := time.Now().Add(-time.Hour)
	Must(t, os.Chtimes(f.Path("a"), past, past))
	buffer := editor.Open("a")
	f.Write("a", "two\n") // before the server has ever looked, as while the editor loads the file
	Must(t, os.Chtimes(f.Path("a"), past, past))
	Equal(t, "the text", []string{read(t, editor, "a").Content, buffer.Text()}, []string{"two\n", "two\n"})
}

func TestAStaleBufferThatIsNotReloadedRefusesEdits(t *testing.T) {
	for name, can := range map[string][]string{"cannot reload": {}, "does not reload": {"reload"}} {
		t.Run(name, func(t *testing.T) {
			f, editor := start(t, declaring(Args{"can": can}), "a", "new\n")
			didOpen(editor, f.URI("a"), "old\n")
			answerSync(editor, f.URI("a"), "old\n", Args{})
			editor.Call("multi_edit", Batch("a", "old", "x")).Refused(t, "CONFLICT", "still shows its older text")
			f.Want("a", "new\n")
		})
	}
}

func TestATextThatTheEditorDecodesInItsOwnWayIsTrustedOnceReloaded(t *testing.T) {
	f, editor := start(t, withPlugin, "a.gz", "\x1f\x8b\x00")
	didOpen(editor, f.URI("a.gz"), "text\n")
	answerSync(editor, f.URI("a.gz"), "text\n", Args{})
	answer := editor.Handler("emend/sync")
	editor.On("emend/sync", func(request *Message) (any, error) {
		if strings.Contains(string(request.Params), `"reload":true`) {
			editor.Notify("textDocument/didSave", Args{"textDocument": Args{"uri": f.URI("a.gz")}})
		}
		return answer(request)
	})
	Equal(t, "the text", read(t, editor, "a.gz").Content, "text\n")
}

func TestACleanBufferOfARemovedFileCountsAsClosed(t *testing.T) {
	f, editor := start(t, withPlugin, "removed", "one\n", "emptied", "", "dirty", "one\n")
	removed := editor.Open("removed")
	editor.Open("emptied")
	editor.Open("dirty").Append("typed\n")
	editor.Open("new")
	Must(t, editor.Settle())
	for _, name := range []string{"removed", "emptied", "dirty"} {
		Must(t, os.Remove(f.Path(name)))
	}
	editor.Call("multi_edit", Batch("removed", "one", "two")).Refused(t, "FILE_NOT_FOUND")
	editor.Call("read_file", Args{"file_path": "emptied"}).Refused(t, "FILE_NOT_FOUND")
	Equal(t, "the dirty buffer", read(t, editor, "dirty").Content, "one\ntyped\n")
	for range 2 { // the first sync must not make it count as saved
		Equal(t, "the new buffer", read(t, editor, "new").Source, "buffer")
	}

	again := Args{"file_path": "removed", "new_content": "again\n", "require_confirmation": false}
	editor.Call("replace_file_contents", again).OK(t)
	Equal(t, "the texts", []string{f.Read("removed"), read(t, editor, "removed").Content, removed.Text()},
		[]string{"again\n", "again\n", "again\n"})
}

func TestAMirrorThatHasDriftedIsSentAgain(t *testing.T) {
	for _, encoding := range []Encoding{UTF8, UTF16, UTF32} {
		_, editor := start(t, EditorOptions{Plugin: true, Encoding: encoding}, "a", "é😀\n")
		buffer := editor.Open("a")
		editor.Notify("textDocument/didChange", Args{
			"textDocument": Args{"uri": buffer.URI, "version": 1}, "contentChanges": []Args{{"text": "😀\n"}},
		})
		Equal(t, "the text", read(t, editor, "a").Content, "é😀\n")
	}
}

func TestASyncThatDoesNotConfirmTheTextRefusesIt(t *testing.T) {
	const hashOfOne = "2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806"
	f, editor := start(t, withPlugin, "a", "one\n")
	call := Args{"file_path": "a"}
	editor.Open("a")
	answerSync(editor, f.URI("a"), "one\n", Args{"hash": hashOfOne})
	editor.Call("read_file", call).OK(t)
	answerSync(editor, f.URI("a"), "one\n", Args{"hash": strings.Repeat("0", len(hashOfOne))})
	editor.Call("read_file", call).Refused(t, "CONFLICT", "out of sync")
	answerSync(editor, f.URI("a"), "", Args{"refusal": Args{"code": "INVALID_ENCODING", "message": "it is Latin-1"}})
	editor.Call("read_file", call).Refused(t, "INVALID_ENCODING", "it is Latin-1")
}

func TestARefusalToLoadKeepsTheFileFromBeingWritten(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\n")
	read(t, editor, "a")
	answerSync(editor, f.URI("a"), "", Args{"refusal": Args{"code": "CONFLICT", "message": "it has a swap file"}})
	editor.Call("replace_file_contents", Args{"file_path": "a", "new_content": "two\n", "require_confirmation": false}).
		Refused(t, "CONFLICT", "swap file")
	f.Want("a", "one\n")
}

func TestTheBufferWithUnsavedChangesStandsForAFileOfTwoNames(t *testing.T) {
	for _, options := range []EditorOptions{{}, withPlugin} {
		f, editor := start(t, options, "a", "one\n")
		Must(t, os.Symlink("a", f.Path("link")))
		target, link := editor.Open("a"), editor.Open("link")
		link.Append("typed\n")
		Equal(t, "the text", read(t, editor, "a").Content, "one\ntyped\n")
		target.Append("other\n")
		editor.Call("multi_edit", Batch("a", "one", "two")).Refused(t, "CONFLICT", "two buffers")
	}
}

func TestADidOpenThatCannotBeFollowedIsReported(t *testing.T) {
	f, editor := start(t, EditorOptions{}, "a", "one\n")
	didOpen(editor, "git:/a?HEAD", "") // which is no file, so nothing can be written behind it
	didOpen(editor, "file:///%zz", "")
	editor.Notify("textDocument/didOpen", Args{"textDocument": Args{"text": 7}})
	editor.Notify("textDocument/didOpen", Args{"textDocument": Args{"uri": f.URI("a"), "text": 7}})
	editor.Call("multi_edit", Batch("a", "one", "two")).Refused(t, "CONFLICT", "didOpen could not be read")
	messages := editor.Messages()
	Equal(t, "the number of messages", len(messages), 2)
	Contains(t, "the message", messages[0], "emend: Agents cannot see", "file:///%zz")

	editor.Notify("textDocument/didSave", Args{"textDocument": Args{"uri": f.URI("a")}, "text": "one\n"})
	Equal(t, "the text after a save", read(t, editor, "a").Content, "one\n")
}

func TestAChangeTooLargeToReadLosesOnlyItsDocument(t *testing.T) {
	settings := Args{"limits": Args{"message_bytes": 100_000}}
	_, editor := start(t, EditorOptions{Settings: settings}, "a", "1\n", "b", "2\n")
	editor.Open("b")
	editor.Open("a").Append(strings.Repeat("x", 200_000))
	editor.Call("read_file", Args{"file_path": "a"}).Refused(t, "LIMIT_EXCEEDED", "too large to follow")
	read(t, editor, "b")
}
