package e2e_test

import (
	"os"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// sendEvent runs Claude Code's hook, and returns its answer. The hook must succeed, with nothing to complain of.
func sendEvent(t *testing.T, f *Fixture, name, tool string, input Args) string {
	t.Helper()
	return hook(t, f, name, Args{"tool_name": tool, "tool_input": input, "tool_use_id": "1"})
}

// hook is sendEvent for an event with any fields.
func hook(t *testing.T, f *Fixture, name string, fields Args) string {
	t.Helper()
	answer, err := f.Event(name, fields)
	Must(t, err)
	return answer
}

// shellTurn is a whole turn of one shell command, and returns the turn's id.
func shellTurn(t *testing.T, f *Fixture, prompt, line string) string {
	t.Helper()
	call := f.ToolCall("Bash", Args{"command": line})
	hook(t, f, "UserPromptSubmit", Args{"prompt": prompt})
	hook(t, f, "PreToolUse", call)
	shell(t, f, line)
	hook(t, f, "PostToolUse", call)
	hook(t, f, "Stop", nil)
	return f.Turns()[0].ID
}

func shell(t *testing.T, f *Fixture, line string) string {
	t.Helper()
	out := Run(f.Program("sh", "-c", line), "")
	if out.Code != 0 {
		t.Fatalf("%s: %s", line, out)
	}
	return out.Stdout
}

// commitAll makes the project a repository with everything committed.
func commitAll(t *testing.T, f *Fixture) {
	t.Helper()
	shell(t, f, "git init -q && git config user.name test && git config user.email test@example.invalid && "+
		"git add -A && git commit -qm first")
}

// ownEdit is an agent's own tool writing a file, and returns the answer of the hook after it.
func ownEdit(t *testing.T, f *Fixture, name, text string) string {
	t.Helper()
	input := Args{"file_path": f.Path(name), "content": text}
	sendEvent(t, f, "PreToolUse", "Write", input)
	f.Write(name, text)
	return sendEvent(t, f, "PostToolUse", "Write", input)
}

// typingInA starts a Neovim in which the first line of the file "a" reads "typed", unsaved.
func typingInA(t *testing.T, f *Fixture) *Neovim {
	t.Helper()
	n := f.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a"))
	Must(t, n.Lua(nil, "vim.fn.setline(1, 'typed')"))
	return n
}

func TestAHookSucceedsWhateverItIsGiven(t *testing.T) {
	t.Parallel()
	f := NewPlain(t)
	quiet := func(out Output) {
		t.Helper()
		if out.Code != 0 || out.Stdout != "" {
			t.Fatal(out)
		}
	}
	for _, input := range []string{
		"", "\x00\xff", `{"hook_event_name": "Later"}`, `{"hook_event_name": "Stop", "cwd": 4}`,
	} {
		quiet(Run(f.Command("hook", "claude", "--later"), input))
	}
	quiet(f.Run("hook", "later"))

	input, neverClosed, err := os.Pipe()
	Must(t, err)
	defer neverClosed.Close()
	stuck := f.Command("hook", "codex")
	stuck.Stdin = input
	Must(t, stuck.Run())

	f.Write(f.Home+"/config.json", "{ broken")
	quiet(Run(f.Command("hook", "claude"), `{"hook_event_name": "UserPromptSubmit"}`))
}

func TestTheModelIsToldOfAnOverlapAndOfAReversion(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n", "b", "1\n")
	n := typingInA(t, f)
	sendEvent(t, f, "UserPromptSubmit", "", nil)
	Equal(t, "the answer to a plain edit", ownEdit(t, f, "b", "2\n"), "")
	Contains(t, "the answer", ownEdit(t, f, "a", "agent\n"), "additionalContext", "unsaved")
	n.WantText(t, "a", "typed\n")
	f.Want("a", "agent\n")

	Equal(t, "the exit code", f.Run("revert", "b").Code, 0)
	Contains(t, "the next prompt", sendEvent(t, f, "UserPromptSubmit", "", nil), "reverted")
	Equal(t, "told again", strings.Contains(sendEvent(t, f, "UserPromptSubmit", "", nil), "reverted"), false)
}

func TestAReloadDuringACommandIsNotTheUsersSave(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n2\n3\n4\n")
	n := f.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a"))
	sendEvent(t, f, "PreToolUse", "Bash", Args{"command": "make"})
	f.Write("a", "1\n2\n3\nagent\n")
	Must(t, n.Lua(nil, "vim.cmd.checktime() vim.fn.setline(1, 'saved') vim.cmd.write()"))
	n.Call("status", Args{}).OK(t)
	sendEvent(t, f, "PostToolUse", "Bash", nil)
	Equal(t, "the exit code", f.Run("revert", "--turn").Code, 0)
	f.Want("a", "saved\n2\n3\n4\n")
}

func TestWhatNeovimWritesUnderAnotherNameIsTheUsers(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n2\n", "log", "0\n")
	n := f.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a"))
	sendEvent(t, f, "PreToolUse", "Bash", Args{"command": "make"})
	Must(t, n.Lua(nil, "vim.cmd('write copy | 1write part | write >> log | saveas other')"))
	n.Call("status", Args{}).OK(t)
	f.Write("copy", "1\n2\nagent\n")
	sendEvent(t, f, "PostToolUse", "Bash", nil)
	Equal(t, "the exit code", f.Run("revert", "--turn").Code, 0)
	for name, text := range map[string]string{"copy": "1\n2\n", "part": "1\n", "log": "0\n1\n2\n", "other": "1\n2\n"} {
		f.Want(name, text)
	}
}

func TestAnExactRewindRefusesUnsavedTyping(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n2\n3\n")
	n := f.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a"))
	Must(t, n.Lua(nil, "vim.fn.setline(1, 'typed')"))
	sendEvent(t, f, "PreToolUse", "Bash", Args{"command": "make"})
	f.Write("a", "1\n2\nagent\n")
	sendEvent(t, f, "PostToolUse", "Bash", nil)
	turn := strings.Fields(f.Run("turns").Stdout)[0]
	Contains(t, f.Run("rewind", "--exact", "--yes", turn).Stderr, "has unsaved changes")
	f.Want("a", "1\n2\nagent\n")
}

func TestTypingThatClashesWithAnAgentsWriteIsNeverItsChange(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n2\n3\n")
	n := f.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a"))
	Must(t, n.Lua(nil, "vim.fn.setline(2, 'typed')"))
	sendEvent(t, f, "PreToolUse", "Bash", Args{"command": "make"})
	f.Write("a", "1\nagent\n3\n")
	sendEvent(t, f, "PostToolUse", "Bash", nil)
	Equal(t, "the typing is listed", strings.Contains(f.Prints("changes"), "+typed"), false)
	Must(t, n.Lua(nil, "vim.cmd('write!')"))
	n.Call("status", Args{}).OK(t)
	Equal(t, "the changes after the save", f.Prints("changes"), "")
	f.Run("revert", "--turn", "--yes")
	f.Want("a", "1\ntyped\n3\n")
}

func TestSaveOnPrompt(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n")
	f.Write(f.Home+"/config.json", fenced(t, "docs/agents.md", "json")[0])
	typingInA(t, f)
	Eventually(t, "the save", func() bool {
		sendEvent(t, f, "UserPromptSubmit", "", nil)
		return f.Read("a") == "typed\n"
	})
}

func TestASandboxThatHidesTheEditorsStopsWrites(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	typingInA(t, f)
	f.Env = append(f.Env, "SANDBOX=gemini-cli-sandbox-0", "EMEND_HOME="+f.Path("../inside"))
	for _, caller := range []Caller{f.Workspace, f.Agent(AgentOptions{})} {
		Contains(t, "the refusal", caller.Call("multi_edit", Batch("a", "1", "2")).Message, "sandbox")
	}
	f.Want("a", "1\n")
}

func TestSetUpAndDoctor(t *testing.T) {
	t.Parallel()
	f := NewPlain(t, "a", "1\n", "../.claude/settings.json", "{}")
	says := func(code int, arguments string, phrases ...string) {
		t.Helper()
		out := f.Run(strings.Fields(arguments)...)
		Contains(t, "emend "+arguments, out.Stdout+out.Stderr, phrases...)
		Equal(t, "the exit code of "+out.String(), out.Code, code)
	}
	says(0, "setup", "Claude Code  not set up: run `emend setup claude`")
	says(1, "doctor", "No editor", "No agent is set up")
	says(2, "setup emacs", "emacs")
	says(0, "setup claude codex", ".claude/skills/emend", "/hooks")
	typingInA(t, f)
	says(0, "setup", "Neovim       set up\n", "Claude Code  set up\n", "Codex        set up, with a step left")
	says(1, "doctor", "/hooks")
	trust := "[hooks.state.'" + f.Path("../.codex/hooks.json") + ":user_prompt_submit:0:0']\ntrusted_hash = 'h'\n"
	f.Write("../.codex/config.toml", f.Read("../.codex/config.toml")+trust)
	sendEvent(t, f, "UserPromptSubmit", "", nil)
	says(0, "doctor", "Claude Code's hook reaches Neovim", "Claude Code's MCP server reaches Neovim",
		"Claude Code last ran", "Codex has not run its hooks yet", "The hooks record")

	f.Write("../.claude/skills/emend/hooks/hooks.json", "{}")
	says(1, "doctor", "run `emend setup claude`")
	says(0, "setup claude codex nvim --remove", "Removed")
	says(0, "setup claude --remove", "Nothing was installed")
	f.Want("../.claude/settings.json", "{}")
}
