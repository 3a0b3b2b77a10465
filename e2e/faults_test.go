package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "emend/e2e/harness"
)

// A mixed transaction edits two buffers and a closed file, and creates one in a new folder.
func mixed(t *testing.T, options EditorOptions) (f *Fixture, editor *Editor, call Args, untouched func()) {
	f = New(t, "first", "a\n", "second", "b\n", "closed", "c\n")
	editor = f.Editor(options)
	editor.Open("first").Append("typed\n")
	editor.Open("second")
	Must(t, editor.Settle())
	call = With(files(Batch("first", "a", "A"), Batch("second", "b", "B"), Batch("closed", "c", "C"),
		Args{"file_path": "new/file", "new_content": "D"}), "require_confirmation", false)
	before := f.Tree()
	return f, editor, call, func() {
		t.Helper()
		Equal(t, "the disk", f.Tree(), before)
		if _, err := os.Stat(f.Path("new")); err == nil {
			t.Fatal("the new folder stayed")
		}
	}
}

func texts(editor *Editor) string {
	return editor.Buffer("first").Text() + editor.Buffer("second").Text()
}

// onNth gives the nth request of a method to a faulty handler.
func onNth(editor *Editor, method string, n int32, faulty func(honest Handler, request *Message) (any, error)) {
	var count atomic.Int32
	honest := editor.Handler(method)
	editor.On(method, func(request *Message) (any, error) {
		if count.Add(1) == n {
			return faulty(honest, request)
		}
		return honest(request)
	})
}

func TestAFaultyEditorLosesNothing(t *testing.T) {
	type fault struct {
		plugin bool
		method string
		nth    int32
		answer any
		err    error
		code   string
	}
	const apply, sync = "workspace/applyEdit", "emend/sync"
	refusal, claim := Applied{FailureReason: "no"}, Applied{Applied: true}
	each(t, map[string]fault{
		"refuses the first":     {false, apply, 1, refusal, nil, "EDITOR_REFUSED"},
		"refuses the second":    {false, apply, 2, refusal, nil, "EDITOR_REFUSED"},
		"cannot edit":           {false, apply, 1, nil, ErrNoSuchMethod, "EDITOR_REFUSED"},
		"fails on the second":   {false, apply, 2, nil, &RPCError{Code: 1, Message: "broken"}, "OUTCOME_UNKNOWN"},
		"lies about the first":  {false, apply, 1, claim, nil, "OUTCOME_UNKNOWN"},
		"lies about the second": {false, apply, 2, claim, nil, "OUTCOME_UNKNOWN"},
		"stalls on the second":  {false, apply, 2, nil, ErrSilence, "OUTCOME_UNKNOWN"},
		"plugin refuses":        {true, apply, 1, refusal, nil, "EDITOR_REFUSED"},
		"plugin lies":           {true, apply, 1, claim, nil, "OUTCOME_UNKNOWN"},
		"plugin stalls":         {true, apply, 1, nil, ErrSilence, "OUTCOME_UNKNOWN"},
		"plugin stalls at once": {true, sync, 1, nil, ErrSilence, "EDITOR_REFUSED"},
		"plugin fails at once":  {true, sync, 1, nil, &RPCError{Code: 1, Message: "broken"}, "EDITOR_REFUSED"},
	}, func(t *testing.T, c fault) {
		f, editor, call, untouched := mixed(t, EditorOptions{Plugin: c.plugin})
		onNth(editor, c.method, c.nth, func(Handler, *Message) (any, error) { return c.answer, c.err })
		result := editor.Call("multi_edit_files", call).Refused(t, c.code)
		untouched()
		Equal(t, "the buffers", texts(editor), "a\ntyped\nb\n")
		if c.code == "OUTCOME_UNKNOWN" {
			Contains(t, "the result", result.String(), "may stand in "+f.Root,
				`"state":"unknown"`, `"state":"unchanged"`)
		}
		editor.Call("multi_edit_files", call).OK(t)
	})
}

func TestAnEditThatWasDeniedButMadeIsReportedAsMade(t *testing.T) {
	t.Parallel()
	f, editor, call, _ := mixed(t, EditorOptions{})
	onNth(editor, "workspace/applyEdit", 2, func(honest Handler, request *Message) (any, error) {
		_, err := honest(request)
		return Applied{}, err
	})
	editor.Call("multi_edit_files", call).OK(t)
	Equal(t, "the texts", texts(editor)+f.Read("closed"), "A\ntyped\nB\nC\n")
}

func TestAnEditThatThePluginTookBackIsReportedAsRefused(t *testing.T) {
	t.Parallel()
	_, editor, call, untouched := mixed(t, EditorOptions{Plugin: true})
	onNth(editor, "workspace/applyEdit", 1, func(honest Handler, request *Message) (any, error) {
		_, err := honest(request)
		editor.Buffer("first").Undo()
		editor.Buffer("second").Undo()
		return Applied{Code: "PERMISSION_DENIED"}, err
	})
	editor.Call("multi_edit_files", call).Refused(t, "PERMISSION_DENIED")
	untouched()
}

func TestTypingDuringACommitHarmsNoClosedFile(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		f := New(t, "open", "a\n", "moved", "b\n", "edited", "c\n", "gone", "d\n")
		editor, before := f.Editor(options), f.Tree()
		buffer := editor.Open("open")
		onNth(editor, "workspace/applyEdit", 1, func(honest Handler, request *Message) (any, error) {
			buffer.Append("typed\n")
			return honest(request)
		})
		editor.Call("apply_patch", envelope("*** Update File: open", "-a", "+A",
			"*** Update File: moved", "*** Move to: there",
			"*** Update File: edited", "-c", "+C", "*** Delete File: gone")).OK(t)
		Equal(t, "the state", []any{buffer.Text(), f.Tree()},
			[]any{"A\ntyped\n", map[string]string{"open": "a\n", "there": "b\n", "edited": "C\n"}})
		editor.Call("undo", Args{}).OK(t)
		Equal(t, "the state", []any{buffer.Text(), f.Tree()}, []any{"a\ntyped\n", before})
	})
}

func TestARollbackThatIsRefusedSaysWhatStands(t *testing.T) {
	t.Parallel()
	f, editor, call, untouched := mixed(t, EditorOptions{})
	onNth(editor, "workspace/applyEdit", 1, func(honest Handler, request *Message) (any, error) {
		editor.On("workspace/applyEdit", Answer(Applied{}, nil))
		return honest(request)
	})
	result := editor.Call("multi_edit_files", call).Refused(t, "OUTCOME_UNKNOWN", "may stand in "+f.Path("first"))
	Equal(t, "rollback", result.Field("rollback", "files_failed_rollback"), any(1.0))
	Equal(t, "the buffers", texts(editor), "A\ntyped\nb\n")
	untouched()
}

func TestAnEditorThatDiesLeavesTheDiskAlone(t *testing.T) {
	deaths := map[string]func(*Editor){"hangs up": (*Editor).CloseInput, "takes the server along": (*Editor).Kill}
	each(t, deaths, func(t *testing.T, die func(*Editor)) {
		f, editor, call, untouched := mixed(t, EditorOptions{})
		onNth(editor, "workspace/applyEdit", 2, func(Handler, *Message) (any, error) {
			die(editor)
			return nil, ErrSilence
		})
		f.Agent(AgentOptions{}).Call("multi_edit_files", call).Refused(t, "OUTCOME_UNKNOWN")
		_, err := editor.Wait()
		Must(t, err)
		f.Call("status", Args{}).OK(t)
		untouched()
	})
}

func TestAFileThatChangesBeforeTheRenameIsKept(t *testing.T) {
	t.Parallel()
	f, editor, call, _ := mixed(t, EditorOptions{Plugin: true})
	onNth(editor, "workspace/applyEdit", 1, func(honest Handler, request *Message) (any, error) {
		f.Write("new/file", "someone else's")
		return honest(request)
	})
	result := editor.Call("multi_edit_files", call).Refused(t, "CONFLICT")
	Equal(t, "rollback", result.Field("rollback", "files_rolled_back"), any(2.0))
	Equal(t, "the disk", f.Tree(),
		map[string]string{"first": "a\n", "second": "b\n", "closed": "c\n", "new/file": "someone else's"})
	Equal(t, "the buffers", texts(editor), "a\ntyped\nb\n")
}

// A limit on the size of files stands in for a full disk, and rises so that each write fails in turn.
func TestAFullDiskChangesNothing(t *testing.T) {
	t.Parallel()
	f := New(t, "small", "a\n", "large", "b\n"+numbered(2000), "linked", "c\n"+numbered(4000))
	Must(t, os.Link(f.Path("linked"), f.Path("twin")))
	before, failures := f.Tree(), 0
	call := fmt.Sprintf(`{"files": [%s]}`, strings.Join([]string{
		`{"file_path": "small", "edits": [{"old_string": "a", "new_string": "A"}]}`,
		`{"file_path": "large", "edits": [{"old_string": "b", "new_string": "B"}]}`,
		`{"file_path": "linked", "edits": [{"old_string": "c", "new_string": "C"}]}`,
	}, ","))
	for blocks := 0; ; blocks = 2*blocks + 1 {
		out := Run(f.Program("sh", "-c", fmt.Sprintf("ulimit -f %d; exec emend call multi_edit_files -", blocks)), call)
		if out.Code == 0 {
			break
		}
		ParseResult([]byte(out.Stdout), 0).Refused(t, "WRITE_FAILED", "too large")
		Equal(t, "the disk", f.Tree(), before)
		failures++
	}
	Equal(t, "the outcome", []any{failures > 5, f.Read("twin")[:2]}, []any{true, "C\n"})
}

func TestReadOnlyIsRefusedEvenForRoot(t *testing.T) {
	each(t, map[string]string{"file": "dir/b", "folder": "dir"}, func(t *testing.T, locked string) {
		f := New(t, "a", "1", "dir/b", "2")
		before := f.Tree()
		Must(t, os.Chmod(f.Path(locked), 0o555))
		defer func() { Must(t, os.Chmod(f.Path(locked), 0o755)) }()
		f.Call("multi_edit_files", files(Batch("a", "1", "3"), Batch("dir/b", "2", "4"))).
			Refused(t, "PERMISSION_DENIED", "read-only")
		f.Call("apply_patch", envelope("*** Delete File: dir/b")).Refused(t, "PERMISSION_DENIED")
		Equal(t, "the disk", f.Tree(), before)
	})
}
