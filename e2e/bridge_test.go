//go:build unix

package e2e_test

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "emend/e2e/harness"
)

func editorWith(t *testing.T, f *Fixture, options EditorOptions, name string) (*Editor, *Buffer) {
	editor := f.Editor(options)
	buffer := editor.Open(name)
	Must(t, editor.Settle())
	return editor, buffer
}

func sockets(f *Fixture) []string {
	found, _ := filepath.Glob(filepath.Join(f.Home, "editors", "*.sock"))
	return found
}

func TestTheEditorWithUnsavedChangesIsChosen(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	first, clean := editorWith(t, f, EditorOptions{Name: "first", Plugin: true}, "a")
	_, dirty := editorWith(t, f, EditorOptions{Name: "second", Plugin: true}, "a")
	dirty.Append("typed\n")
	agent := f.Agent(AgentOptions{})
	agent.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	Equal(t, "the texts", []string{clean.Text(), dirty.Text(), f.Read("a")}, []string{"1\n", "2\ntyped\n", "2\n"})

	clean.Append("also typed\n")
	Must(t, first.Settle())
	agent.Call("multi_edit", Batch("a", "typed", "x")).Refused(t, "CONFLICT", "two editors", "first", "second")
	Contains(t, "the history", f.Run("history").Stdout, "edited  a")
}

func TestSaveIfCleanIsTheBridgesDefault(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	_, buffer := editorWith(t, f, EditorOptions{Plugin: true, Format: strings.ToUpper}, "a")
	agent := f.Agent(AgentOptions{})
	saved := agent.Call("multi_edit", Batch("a", "1", "one")).OK(t)
	read := agent.Call("read_file", Args{"file_path": "a"})
	Equal(t, "the outcome", []any{saved.Saved, f.Read("a"), saved.Version}, []any{true, "ONE\n", read.Version})

	Equal(t, "saved", agent.Call("multi_edit", With(Batch("a", "ONE", "two"), "save", "never")).OK(t).Saved, false)
	saved = agent.Call("multi_edit", Batch("a", "two", "three")).OK(t)
	Equal(t, "saved, as all that is unsaved is emend's", saved.Saved, true)
	buffer.Append("typed")
	unsaved := agent.Call("multi_edit", Batch("a", "typed", "edited")).OK(t)
	Equal(t, "saved and on_disk", []any{unsaved.Saved, unsaved.Field("on_disk")}, []any{false, false})
	f.Want("a", "THREE\n")
}

func TestAFrozenEditorStopsItsOwnFilesOnly(t *testing.T) {
	t.Parallel()
	f := New(t, "open", "1\n", "closed", "1\n", "mine", "1\n")
	editor, buffer := editorWith(t, f, EditorOptions{Settings: Args{"protect": []string{"mine"}}}, "open")
	Must(t, editor.Signal(syscall.SIGSTOP))
	agent := f.Agent(AgentOptions{})
	held := agent.Begin("multi_edit", Batch("open", "1", "2"))
	agent.Call("multi_edit", Batch("closed", "1", "2")).OK(t)
	agent.Call("multi_edit", Batch("mine", "1", "2")).Refused(t, "PROTECTED_PATH")
	Equal(t, "retryable", held.Wait().Refused(t, "EDITOR_REFUSED", "does not answer").Retryable, true)
	Must(t, editor.Signal(syscall.SIGCONT))
	Must(t, editor.Settle())
	Equal(t, "the texts", []string{buffer.Text(), f.Read("open"), f.Read("closed")}, []string{"1\n", "1\n", "2\n"})
}

func TestAStaleSocketIsSweptAway(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	editor, _ := editorWith(t, f, EditorOptions{}, "a")
	editor.Kill()
	Equal(t, "sockets", len(sockets(f)), 1)
	Equal(t, "applied_to", f.Call("multi_edit", Batch("a", "1", "2")).OK(t).AppliedTo, "disk")
	left, err := os.ReadDir(filepath.Join(f.Home, "editors"))
	Equal(t, "what is left", []any{len(left), err}, []any{0, nil})
}

func TestAnEditorIsFoundAgainAfterItsHomeIsDeleted(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	editorWith(t, f, EditorOptions{}, "a")
	_ = os.RemoveAll(f.Home) // the server may be quicker, and leave it not empty
	Eventually(t, "the editor", func() bool { return f.Call("read_file", Args{"file_path": "a"}).Source == "buffer" })
}

func TestASocketFolderThatIsNotPrivateIsRefused(t *testing.T) {
	spoilers := map[string]func(folder string) error{
		"mode": func(folder string) error { return os.Chmod(folder, 0o755) },
		"link": func(folder string) error { _ = os.Rename(folder, folder+"2"); return os.Symlink(folder+"2", folder) },
	}
	if os.Geteuid() == 0 { // only root can give a folder away
		spoilers["another user"] = func(folder string) error { return os.Chown(folder, 1234, 1234) }
	}
	each(t, spoilers, func(t *testing.T, spoil func(string) error) {
		f := New(t, "a", "1\n")
		folder := filepath.Join(f.Home, "editors")
		Must(t, os.Mkdir(folder, 0o700))
		Must(t, spoil(folder))
		editor, _ := editorWith(t, f, EditorOptions{}, "a")
		warning := editor.Received("window/showMessage")[0]
		Contains(t, "the warning", string(warning.Params), "agents cannot reach this editor")
		cause := strings.ReplaceAll(filepath.Base(t.Name()), "_", " ")
		f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "PERMISSION_DENIED", "socket folder", cause)
		editor.Call("multi_edit", Batch("a", "1", "2")).OK(t)
		f.Want("a", "1\n")
	})
}

func TestTheEditorIsFoundFromAnyEnvironment(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	home := filepath.Join(f.Scratch, strings.Repeat("long/", 40))
	f.Env = append(f.Env, "EMEND_HOME=", "HOME="+home, "XDG_RUNTIME_DIR="+f.Scratch)
	_, buffer := editorWith(t, f, EditorOptions{}, "a")
	bare := f.Command("mcp")
	bare.Env = []string{f.Env[len(f.Env)-2], "PATH=/usr/bin"}
	f.Agent(AgentOptions{Command: bare}).Call("multi_edit", Batch("a", "1", "2")).OK(t)
	Equal(t, "the buffer", buffer.Text(), "2\n")
}

func TestAReviewThatTheEditorCannotShowGoesToTheAgentsHost(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	editor, buffer := editorWith(t, f, EditorOptions{}, "a")
	editor.On("window/showMessageRequest", Answer(nil, ErrNoSuchMethod))
	f.Agent(AgentOptions{}).Call("edit_file", single("a", "1", "2")).Refused(t, "REVIEW_UNAVAILABLE")
	accepts := Answer(Args{"action": "accept", "content": Args{"choice": "Accept"}}, nil)
	f.Agent(AgentOptions{Elicit: accepts}).Call("edit_file", single("a", "1", "2")).OK(t)
	Equal(t, "the buffer", buffer.Text(), "2\n")
}

func TestACallersBaseOutlivesTheEditor(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	agent := f.Agent(AgentOptions{})
	agent.Call("read_file", Args{"file_path": "a"}).OK(t)
	editor, _ := editorWith(t, f, EditorOptions{Plugin: true}, "a")
	agent.Call("replace_file_contents", rewrite("a", "1\ndebug\n")).OK(t)
	editor.Kill()
	f.Write("a", "by hand\n1\ndebug\n")
	agent.Call("replace_file_contents", rewrite("a", "1\n")).OK(t)
	f.Want("a", "by hand\n1\n")
}

func TestAFileOpenedDuringAReviewIsNotWrittenBehindItsEditor(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	asked, opened := make(chan struct{}), make(chan struct{})
	call := f.Agent(AgentOptions{Elicit: func(*Message) (any, error) {
		close(asked)
		<-opened
		return Args{"action": "accept", "content": Args{"choice": "Accept"}}, nil
	}}).Begin("edit_file", single("a", "1", "2"))
	<-asked
	_, buffer := editorWith(t, f, EditorOptions{Name: "late", Plugin: true}, "a")
	buffer.Append("typed\n")
	close(opened)
	call.Wait().Refused(t, "CONFLICT", "late", "unsaved changes")
	f.Want("a", "1\n")
}

func TestOneEditorDoesNotWriteBehindAnother(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	_, buffer := editorWith(t, f, EditorOptions{Name: "other", Plugin: true}, "a")
	editor := f.Editor(EditorOptions{Plugin: true})
	editor.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	buffer.Append("typed\n")
	editor.Call("multi_edit", Batch("a", "2", "3")).Refused(t, "CONFLICT", "other", "unsaved changes")
	f.Want("a", "2\n")
}

func TestAReviewFollowsTheUser(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	start := func(label string, declares Args) *Editor {
		editor := f.Editor(EditorOptions{Name: "Ed", Plugin: true, Declares: With(declares, "label", label)})
		editor.AnswerReviews(Verdict{Choice: Correct, Feedback: label})
		return editor
	}
	holder, other := start("holder", Args{"terminalId": "t1"}), start("other", Args{})
	buffer := holder.Open("a")
	Must(t, holder.Settle())
	start("git commit", Args{"transient": true})
	agent := f.Agent(AgentOptions{})
	reviewer := func(agent *Agent) string { return agent.Call("edit_file", single("a", "1", "2")).Feedback }
	Equal(t, "the reviewer at first", reviewer(agent), "other")
	Contains(t, "the progress", string(agent.Received("notifications/progress")[0].Params), "in Ed (other)")
	holder.Focus()
	Must(t, holder.Settle())
	Equal(t, "the reviewer with the focus", reviewer(agent), "holder")
	holder.Suspend()
	Must(t, holder.Settle())
	Equal(t, "the reviewer beside a suspended one", reviewer(agent), "other")
	holder.Focus()
	Must(t, holder.Settle())
	other.Focus()
	Must(t, other.Settle())
	inTerminal := f.Command("mcp")
	inTerminal.Env = append(inTerminal.Env, "EMEND_EDITOR=t1")
	Equal(t, "the reviewer whose terminal it is", reviewer(f.Agent(AgentOptions{Command: inTerminal})), "holder")

	other.AnswerReviews(Verdict{Choice: Accept})
	agent.Call("edit_file", single("a", "1", "2")).OK(t)
	Equal(t, "the holder's buffer", buffer.Text(), "2\n")
	Eventually(t, "the outcome", func() bool { return len(other.ClosedReviews()) > 0 })
	Equal(t, "the outcome", other.ClosedReviews()[0].Outcome, "applied")
}

func TestAReviewGoesToTheNeovimWhoseTerminalAsks(t *testing.T) {
	ways := map[string]string{"by its variable": "", "by its process": "unset EMEND_EDITOR;"}
	each(t, ways, func(t *testing.T, strip string) {
		f := New(t, "a", "1\n", "b", "1\n")
		ours := neovimOn(t, f, withPlugin, "b")
		holder, _ := editorWith(t, f, EditorOptions{Plugin: true}, "a")
		holder.Focus()
		Must(t, holder.Settle())
		const call = `emend call edit_file '{"file_path": "a", "old_string": "1", "new_string": "2"}' 2>../said; :`
		f.Write("../said", "")
		Must(t, ours.Lua(nil, "vim.fn.jobstart({'sh', '-c', ...}, {pty = true})", strip+call))
		Eventually(t, "the review", func() bool { return f.Read("../said") != "" })
		Contains(t, "the notice", f.Read("../said"), "Waiting for your review in Neovim")
	})
}

func TestChangesAreSeenAndRevertedInEveryEditor(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n\n", "b", "1\n\n", "closed", "1\n\n", "earlier", "1\n")
	agent := f.Agent(AgentOptions{})
	agent.Call("multi_edit", Batch("earlier", "1", "2")).OK(t)
	agent.Call("multi_edit_files", Args{"files": []Args{
		Batch("a", "1", "2"), Batch("b", "1", "2"), Batch("closed", "1", "2"),
	}}).OK(t)
	_, a := editorWith(t, f, EditorOptions{Plugin: true}, "a")
	_, b := editorWith(t, f, EditorOptions{Plugin: true}, "b")
	a.Append("typed in a\n")
	b.Append("typed in b\n")
	Contains(t, "the diff", f.Run("changes").Stdout, "-1\n+2\n \n typed in a\n", "-1\n+2\n \n typed in b\n")
	Contains(t, "the sum", f.Run("changes", "--stat").Stdout, "4 changes in 4 files")
	report := f.Run("revert", "--turn").Stdout
	Contains(t, "the report", report, "edited  a", "edited  b", "edited  closed", "of its own")
	Equal(t, "the buffers", []string{a.Text(), b.Text()}, []string{"1\n\ntyped in a\n", "1\n\ntyped in b\n"})
	Equal(t, "the files", f.Tree(), map[string]string{"a": "1\n\n", "b": "1\n\n", "closed": "1\n\n", "earlier": "2\n"})

	for _, name := range []string{"a", "b"} {
		agent.Call("multi_edit", With(Batch(name, "1", "3"), "save", "never")).OK(t)
	}
	Contains(t, "the report", f.Run("keep", "--all").Stdout, "Kept 3 changes")
	Equal(t, "what is left", f.Run("changes").Stdout, "")
}

func TestAnUndoSentWithAnEditTakesThatEdit(t *testing.T) {
	t.Parallel()
	f := New(t, "open", "1\n", "closed", "1\n")
	_, buffer := editorWith(t, f, EditorOptions{Plugin: true, Folders: []string{}}, "open")
	agent := f.Agent(AgentOptions{})
	agent.Call("multi_edit", Batch("closed", "1", "2")).OK(t)
	edit, undo := agent.Begin("multi_edit", Batch("open", "1", "2")), agent.Begin("undo", Args{})
	Equal(t, "what was undone", undo.Wait().OK(t).Field("undone"), any(edit.Wait().OK(t).TransactionID))
	Equal(t, "the texts", []string{buffer.Text(), f.Read("open"), f.Read("closed")}, []string{"1\n", "1\n", "2\n"})
}

func TestTheSocketAnswersBadFrames(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	_, buffer := editorWith(t, f, EditorOptions{Settings: Args{"limits": Args{"message_bytes": 5000}}}, "a")
	for frame, phrase := range map[string]string{
		Frame("{oops"):  "VALIDATION_FAILED",
		"hello\r\n\r\n": "Content-Length",
		Frame(`{"jsonrpc":"2.0","id":1,"method":"run","params":[1]}`): "the parameters of run",
	} {
		conn, err := net.Dial("unix", sockets(f)[0])
		Must(t, err)
		_, err = io.WriteString(conn, frame)
		Must(t, err)
		answer, err := bufio.NewReader(conn).ReadString('}')
		Contains(t, "the answer", answer, `"error"`, phrase)
		Must(t, err)
		Must(t, conn.Close())
	}
	f.Call("multi_edit", Batch("a", "1", strings.Repeat("x", 6000))).Refused(t, "LIMIT_EXCEEDED", "5000")
	f.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	Equal(t, "the buffer", buffer.Text(), "2\n")
}
