package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "emend/e2e/harness"
)

func errorCode(err error) int {
	if coded, ok := errors.AsType[*RPCError](err); ok {
		return coded.Code
	}
	return 0
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	f := New(t)
	early, err := f.StartLSP("--stdio")
	Must(t, err)
	Equal(t, "before initialize", errorCode(early.Request("shutdown", nil, nil)), -32002)
	early.Notify("exit", nil)
	code, err := early.Wait()
	Equal(t, "exit without shutdown", []any{code, err}, []any{1, nil})

	editor := f.Editor(EditorOptions{})
	Contains(t, "the capabilities", fmt.Sprint(editor.Capabilities), "emend.multi_edit", "emend.undo", "utf-16")
	Equal(t, "an unknown request", errorCode(editor.Request("textDocument/hover", Args{}, nil)), -32601)
	editor.Call("nothing", Args{}).Refused(t, "VALIDATION_FAILED", "multi_edit")
	code, err = editor.Quit()
	Equal(t, "exit after shutdown", []any{code, err}, []any{0, nil})
}

func TestFoldersComeAndGo(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1", "../other/b", "2")
	editor := f.Editor(EditorOptions{})
	editor.Notify("workspace/didChangeWorkspaceFolders", Args{"event": Args{
		"added":   []Args{{"uri": f.URI("../other"), "name": "other"}},
		"removed": []Args{{"uri": f.URI("."), "name": "project"}},
	}})
	Equal(t, "b", editor.Call("read_file", Args{"file_path": "b"}).OK(t).Content, "2")
	editor.Call("read_file", Args{"file_path": f.Path("a")}).Refused(t, "OUTSIDE_WORKSPACE")

	bare := f.Editor(EditorOptions{Folders: []string{}})
	bare.Call("read_file", Args{"file_path": f.Path("a")}).Refused(t, "OUTSIDE_WORKSPACE")
	bare.Open("a")
	bare.Call("multi_edit", Batch(f.Path("a"), "1", "3")).OK(t)
}

func TestMessagesTakeEffectInOrder(t *testing.T) {
	t.Parallel()
	editor := New(t).Editor(EditorOptions{})
	uri, want := editor.OpenText("a", "").URI, ""
	for i := range 5000 {
		start := Args{"line": 0, "character": 0}
		editor.Notify("textDocument/didChange", Args{
			"textDocument":   Args{"uri": uri, "version": i + 2},
			"contentChanges": []Args{{"range": Args{"start": start, "end": start}, "text": fmt.Sprintln(i)}},
		})
		if want = fmt.Sprintln(i) + want; i%500 == 0 {
			Equal(t, "the text", editor.Call("read_file", Args{"file_path": "a"}).OK(t).Content, want)
		}
	}
}

func TestABadChangeLosesSyncUntilTheWholeTextComes(t *testing.T) {
	at := func(line, character int) Args { return Args{"line": line, "character": character} }
	each(t, map[string]any{
		"negative":  Args{"start": at(0, -1), "end": at(0, 1)},
		"backwards": Args{"start": at(0, 2), "end": at(0, 1)},
		"beyond":    Args{"start": at(70, 0), "end": at(71, 0)},
		"no range":  "here",
	}, func(t *testing.T, bad any) {
		f := New(t, "a", "one\n")
		editor := f.Editor(EditorOptions{})
		buffer := editor.Open("a")
		editor.Notify("$/unknown", nil)
		editor.Notify("textDocument/didOpen", Args{"textDocument": Args{"uri": "%%"}})
		editor.Notify("textDocument/didChange", Args{
			"textDocument":   Args{"uri": buffer.URI, "version": 1},
			"contentChanges": []Args{{"range": bad, "text": "x"}},
		})
		editor.Call("multi_edit", Batch("a", "one", "two")).Refused(t, "CONFLICT", "out of sync")
		f.Want("a", "one\n")
		buffer.Resend()
		editor.Call("multi_edit", Batch("a", "one", "two")).OK(t)
		Equal(t, "the buffer", buffer.Text(), "two\n")
	})
}

func TestMalformedFramesAreAnsweredAndSurvived(t *testing.T) {
	each(t, map[string]string{
		"not JSON":      Frame("{oops"),
		"not a message": Frame(`{"jsonrpc":"1.0"}`),
		"no header":     "hello\r\n\r\n",
		"bad length":    "Content-Length: many\r\n\r\n",
		"huge length":   "Content-Length: 99999999999\r\n\r\n",
		"deep":          Frame(strings.Repeat("[", 100_000)),
	}, func(t *testing.T, frame string) {
		editor := New(t, "a", "one\n").Editor(EditorOptions{})
		buffer := editor.Open("a")
		editor.SendRaw(frame)
		editor.Call("multi_edit", Batch("a", "one", "two")).OK(t)
		Equal(t, "the buffer", buffer.Text(), "two\n")
		if answers := editor.Received(""); len(answers) != 1 || answers[0].Error.Message == "" {
			t.Fatalf("answers: %+v", answers)
		}
	})
}

// It counts the bytes that the server reads, by Linux's /proc.
func TestTheSyncOfAnUnchangedFileDoesNotReadIt(t *testing.T) {
	t.Parallel()
	text := numbered(50_000)
	f := New(t, "a", text)
	past := time.Now().Add(-time.Hour)
	Must(t, os.Chtimes(f.Path("a"), past, past))
	editor := f.Editor(EditorOptions{Plugin: true})
	editor.Open("a")
	readAfter := func(syncs int) (bytes int) {
		for range syncs {
			Must(t, editor.Settle())
		}
		_, err := fmt.Sscanf(f.Read(fmt.Sprintf("/proc/%d/io", editor.Pid())), "rchar: %d", &bytes)
		Must(t, err)
		return bytes
	}
	if before := readAfter(3); readAfter(10)-before >= len(text) {
		t.Error("the file was read again")
	}

	changed := strings.Replace(text, "line", "LINE", 1)
	f.Write("a", changed)
	Must(t, os.Chtimes(f.Path("a"), past, past))
	Must(t, editor.Settle())
	Equal(t, "the buffer has a write of the same size and time", editor.Buffer("a").Text() == changed, true)
}
