package e2e_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func TestUndoSparesLaterWork(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		f := New(t, "open", numbered(9), "closed", numbered(9))
		editor := f.Editor(options)
		buffer := editor.Open("open")
		id := editor.Call("multi_edit_files",
			files(Batch("open", "line 5", "agent"), Batch("closed", "line 5", "agent"))).OK(t).TransactionID
		buffer.Retype("line 1", "typed\nover")
		f.Write("closed", "by hand\n"+f.Read("closed"))
		undo := editor.Call("undo", Args{}).OK(t)
		Equal(t, "the buffer", buffer.Text(), strings.Replace(numbered(9), "line 1", "typed\nover", 1))
		f.Want("closed", "by hand\n"+numbered(9))
		editor.Call("undo", Args{"transaction_id": id}).Refused(t, "VALIDATION_FAILED", "already undone")
		editor.Call("undo", Args{}).Refused(t, "VALIDATION_FAILED", "nothing to undo")

		editor.Call("undo", Args{"transaction_id": undo.TransactionID}).OK(t)
		buffer.Retype("agent", "agent and user")
		editor.Call("undo", Args{}).Refused(t, "CONFLICT", "nothing was undone")
		Contains(t, "the texts", buffer.Text()+f.Read("closed"), "agent and user", "agent of")
	})
}

func TestUndoTakesBackWhatAFormatterMadeOfTheEdit(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "x=1\n\nkept\n\nold\n")
	editor := f.Editor(EditorOptions{Plugin: true, Format: strings.NewReplacer("=", " = ").Replace})
	buffer := editor.Open("a")
	editor.Call("multi_edit", With(Batch("a", "old", "y=2"), "save", "if_clean")).OK(t)
	f.Want("a", "x = 1\n\nkept\n\ny = 2\n")
	editor.Call("undo", Args{}).OK(t)
	Equal(t, "the buffer", buffer.Text(), "x = 1\n\nkept\n\nold\n")
}

func TestUndoTakesEachCallersOwn(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "b", "1\n", "../other/c", "1\n")
	first, second := f.Agent(AgentOptions{}), f.Agent(AgentOptions{})
	first.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	second.Call("multi_edit", Batch("b", "1", "2")).OK(t)
	elsewhere := f.Agent(AgentOptions{Command: f.Command("mcp", "--root", "../other")}).
		Call("multi_edit", Batch("c", "1", "2")).OK(t)
	first.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "1\n", "b": "2\n"})
	first.Call("undo", Args{"transaction_id": elsewhere.TransactionID}).Refused(t, "OUTSIDE_WORKSPACE")
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the texts", f.Read("b")+f.Read("../other/c"), "1\n2\n")
}

func TestUndoReversesFileOperations(t *testing.T) {
	t.Parallel()
	f := New(t, "moved", "1\n", "gone", "2\n", "run", "3\n")
	before := f.Tree()
	f.Call("apply_patch", envelope("*** Update File: moved", "*** Move to: deep/er/name", "-1", "+one",
		"*** Delete File: gone", "*** Add File: added", "+4")).OK(t)
	f.Call("apply_patch", Args{"patch": "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"}).OK(t)
	mode := func() os.FileMode {
		info, err := os.Stat(f.Path("run"))
		Must(t, err)
		return info.Mode()
	}
	if runtime.GOOS != "windows" {
		Equal(t, "the mode", mode(), 0o755)
		f.Call("undo", Args{}).OK(t)
		Equal(t, "the mode", mode(), 0o644)
	}

	f.Write("added", "4\nlater work\n")
	f.Call("undo", Args{}).Refused(t, "CONFLICT")
	f.Write("added", "4\n")
	f.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), before)
	if _, err := os.Stat(f.Path("deep")); err == nil {
		t.Fatal("the new folder stayed")
	}
}

func TestUndoOfAMoveKeepsLaterWork(t *testing.T) {
	t.Parallel()
	f := New(t, "a", numbered(9))
	f.Call("apply_patch", envelope("*** Update File: a", "*** Move to: b", "-line 1 of the file", "+first")).OK(t)
	f.Write("b", f.Read("b")+"later\n")
	Equal(t, "moved_from", f.Call("undo", Args{}).OK(t).Field("file_results").([]any)[0].(Args)["moved_from"],
		any(f.Path("b")))
	Equal(t, "the files", f.Tree(), map[string]string{"a": numbered(9) + "later\n"})
}

func TestUndoBringsBackUnsavedTyping(t *testing.T) {
	each(t, map[string][]string{
		"deleted": {"*** Delete File: a"}, "never saved": {"*** Delete File: a"},
	}, func(t *testing.T, operation []string) {
		f := New(t)
		if !strings.Contains(t.Name(), "never") {
			f.Write("a", "saved\n")
		}
		editor := f.Editor(EditorOptions{Plugin: true})
		editor.OpenText("a", "saved\ntyped\n")
		editor.Call("apply_patch", envelope(operation...)).OK(t)
		editor.Call("undo", Args{}).OK(t)
		Equal(t, "the files", f.Tree(), map[string]string{"a": "saved\ntyped\n"})
	})
}

func TestAHistoryOfAnotherFormatIsLeftAlone(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1")
	f.Write(filepath.Join(f.Home, "history", "format"), "4\n")
	f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "WRITE_FAILED", "format")
	agent := f.Agent(AgentOptions{})
	for _, pair := range [][]string{{"1", "2"}, {"2", "3"}} {
		Must(t, os.RemoveAll(f.Home))
		agent.Call("multi_edit", Batch("a", pair...)).OK(t)
	}
}
