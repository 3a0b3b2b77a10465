package e2e_test

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

const onePatch = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\x1b[31m\n"

func TestExitStatuses(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	for line, code := range map[string]int{
		"version": 0, "--help": 0, "call status": 0, "completion bash": 0, "history": 0,
		`call read_file {"file_path":"a"}`: 0,
		"call read_file {":                 1, "undo": 1, "apply": 1,
		"nonsense": 2, "call": 2, "call nonsense": 2, "status --nonsense": 2,
		"apply missing.patch": 2, "setup emacs": 2, "status --root missing": 2,
	} {
		if out := f.Run(strings.Fields(line)...); out.Code != code || out.Stdout+out.Stderr == "" {
			t.Errorf("emend %s: want %d, got %s", line, code, out)
		}
	}
	Contains(t, "completions", f.Run("__complete", "call", "multi").Stdout, "multi_edit\t", "multi_edit_files\t")
	atHome := f.Command("status")
	atHome.Dir = f.Scratch
	Contains(t, "the error", Run(atHome, "").Stderr, "--root")
}

func TestApplyHistoryAndUndo(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "../fix.patch", onePatch)
	Contains(t, "a piped preview", f.Run("apply", "-n", "../fix.patch").Stdout, onePatch)
	applied := Run(f.Command("apply"), onePatch).Stdout
	Contains(t, "the report", applied, "edited  a (+1 -1)")
	id := strings.TrimSpace(applied[strings.LastIndex(applied, " "):])
	Contains(t, "the refusal", Run(f.Command("apply"), onePatch).Stderr,
		"MATCH_NOT_FOUND", "already there", "1 | 2^[[31m")
	Equal(t, "undo's status", f.Run("undo", id).Code, 0)
	f.Want("a", "1\n")
	Contains(t, "the history", f.Run("history").Stdout,
		"command line: undo "+id+"\n", "command line: apply_patch (undone)")
}

func TestStatusSaysWhereAnEditWouldGo(t *testing.T) {
	t.Parallel()
	f := New(t, "open", "1\n", "closed", "1\n")
	Contains(t, "the status", f.Run("status", "open").Stdout, "No editor", "goes to disk, because no editor is running")
	editor := f.Editor(EditorOptions{Name: "Ed"})
	editor.Open("open").Append("typed")
	Must(t, editor.Settle())
	Contains(t, "the status", f.Run("status", "open", "closed", ".env").Stdout,
		"Editor: Ed", "in "+f.Root, "unsaved open", "open goes to the buffer of Ed",
		"closed goes to disk, because it is not open", "is protected")
}

func TestStatusDoesNotClaimThatHelixShowsReviews(t *testing.T) {
	t.Parallel()
	f := New(t)
	f.Editor(EditorOptions{Name: "helix"})
	Contains(t, "the status", f.Run("status").Stdout, "cannot show reviews", "A review goes to the agent's host")
}

func TestTheServerTakesTheFlagsThatClientsAdd(t *testing.T) {
	t.Parallel()
	peer, err := New(t).StartLSP("--stdio", "--clientProcessId=1")
	Must(t, err)
	Must(t, peer.Request("initialize", Args{"capabilities": Args{}, "processId": nil, "rootUri": nil}, new(Args)))
}

func TestChangesAreColouredAndPagedOnATerminal(t *testing.T) {
	each(t, map[string]struct{ pager, prefix string }{
		"a command line": {"sed 's/^/paged /'", "paged "},
		"none":           {"cat", ""},
		"a missing one":  {"no-such-pager -R", ""},
	}, func(t *testing.T, c struct{ pager, prefix string }) {
		f := New(t, "a", "1\n")
		f.Agent(AgentOptions{}).Call("multi_edit", Batch("a", "1", "2\x1b[2J")).OK(t)
		screen := f.Terminal("env", "NO_COLOR=", "PAGER="+c.pager, "emend", "changes").Answer(t, "exit status 0")
		Contains(t, "the screen", screen, c.prefix+"\x1b[32m+2^[[2J")
	})
}

func TestTheTerminalReviews(t *testing.T) {
	type answer struct {
		environment string
		keys        []string
		shown, text string
	}
	each(t, map[string]answer{
		"accept":    {"NO_COLOR=", []string{"x", "Enter", "a", "Enter"}, "exit status 0", "2\x1b[31m\n"},
		"reject":    {"NO_COLOR=1", []string{"r", "Enter"}, "USER_REJECTED", "1\n"},
		"correct":   {"NO_COLOR=1", []string{"c", "Enter", "use three", "Enter"}, "feedback: use three", "1\n"},
		"interrupt": {"NO_COLOR=1", []string{"C-c"}, "CANCELLED", "1\n"},
	}, func(t *testing.T, c answer) {
		f := New(t, "a", "1\n", "../fix.patch", onePatch)
		terminal := f.Terminal("env", c.environment, "sh", "-c", "exec emend apply --review <../fix.patch")
		screen := terminal.Answer(t, "[a]ccept, [r]eject or [c]orrect?", c.keys...)
		Contains(t, "the screen", screen, "+2^[[31m")
		Equal(t, "colour", strings.Contains(screen, "\x1b[32m+2"), c.environment == "NO_COLOR=")
		terminal.Answer(t, c.shown)
		f.Want("a", c.text)
	})
}
