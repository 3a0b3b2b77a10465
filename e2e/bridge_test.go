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
	Equal(t, "the texts", []string{clean.Text(), dirty.Text(), f.Read("a")}, []string{"1\n", "2\ntyped\n", "1\n"})

	clean.Append("also typed\n")
	Must(t, first.Settle())
	agent.Call("multi_edit", Batch("a", "typed", "x")).Refused(t, "CONFLICT", "two editors", "first", "second")
}

func TestSaveIfCleanIsTheBridgesDefault(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	_, buffer := editorWith(t, f, EditorOptions{Plugin: true, Format: strings.ToUpper}, "a")
	agent := f.Agent(AgentOptions{})
	saved := agent.Call("multi_edit", Batch("a", "1", "one")).OK(t)
	Equal(t, "the outcome", []any{saved.Saved, f.Read("a"), saved.Version}, []any{true, "ONE\n", agent.Call("read_file", Args{"file_path": "a"}).Version})

	Equal(t, "saved", agent.Call("multi_edit", With(Batch("a", "ONE", "two"), "save", "never")).OK(t).Saved, false)
	Equal(t, "saved, as all that is unsaved is emend's", agent.Call("multi_edit", Batch("a", "two", "three")).OK(t).Saved, true)
	buffer.Append("typed")
	Contains(t, "the message", agent.Call("multi_edit", Batch("a", "THREE", "4")).OK(t).Message, "the user's unsaved work")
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
	held.Wait().Refused(t, "EDITOR_REFUSED", "does not answer")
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
		Contains(t, "the warning", string(editor.Received("window/showMessage")[0].Params), "agents cannot reach this editor")
		f.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "PERMISSION_DENIED", "socket folder", strings.ReplaceAll(filepath.Base(t.Name()), "_", " "))
		editor.Call("multi_edit", Batch("a", "1", "2")).OK(t)
		f.Want("a", "1\n")
	})
}

func TestTheEditorIsFoundFromAnyEnvironment(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	f.Env = append(f.Env, "EMEND_HOME=", "HOME="+filepath.Join(f.Scratch, strings.Repeat("long/", 40)), "XDG_RUNTIME_DIR="+f.Scratch)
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
	f.Agent(AgentOptions{Elicit: Answer(Args{"action": "accept", "content": Args{"choice": "Accept"}}, nil)}).Call("edit_file", single("a", "1", "2")).OK(t)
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
	agent.Call("replace_file_contents", rewrite("a", "1\n")).Refused(t, "CONFLICT")
	f.Write("a", "1\ndebug\n")
	agent.Call("replace_file_contents", rewrite("a", "1\n")).OK(t)
	f.Want("a", "1\n")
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
	editorWith(t, f, EditorOptions{}, "a")
	close(opened)
	call.Wait().Refused(t, "CONFLICT", "during the review")
	f.Want("a", "1\n")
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
