package agents

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"emend/lsp/agents/hosts"
	"emend/lsp/bridge"
	"emend/lsp/command"
)

func TestPromptTellsWhatTheDiskDoesNot(t *testing.T) {
	f := newRepository(t, ".claude/settings.json", `{"permissions": {"deny": ["Read(private)"]}}`)
	selection := strings.Repeat("é long\n", 900)
	f.answers["status"] = &command.Result{Success: true, Status: command.StatusResult{
		Active: &command.Active{FilePath: f.path("a"), Line: 3, EndLine: 900, Selection: selection},
		Buffers: []command.OpenBuffer{
			{FilePath: f.path("a"), Dirty: true, Unsaved: "--- a\n+++ a\n@@ -1 +1 @@\n-old\n+typed\n"},
			{FilePath: f.path("private"), Dirty: true, Unsaved: "+hidden"},
			{FilePath: f.path("clean")},
		},
	}}
	f.answers["take_reverted"] = &command.Result{Success: true, Message: "The user reverted b."}
	told := f.session(claude, "s").prompt().Output.Context
	contains(t, told, "in a from line 3 to 900:\né long", "in: a\n",
		"Unsaved in a:\n@@ -1 +1 @@\n-old\n+typed", "reverted b.")
	if len(told) > 2000 || strings.Contains(told, "hidden") || strings.Contains(told, "clean") {
		t.Errorf("the model is told %d bytes:\n%s", len(told), told)
	}
	equal(t, "a save", slices.Contains(f.calls, "save_all"), false)

	f.rules.SaveOnPrompt, f.calls = true, nil
	f.answers["save_all"] = command.Refusal(errors.New("a is read-only"))
	contains(t, f.session(claude, "s").prompt().Message, "a is read-only")
	equal(t, "the first call", f.calls[0], "save_all")
}

func TestFitKeepsTheLimitAndShortSections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sections := rapid.SliceOfN(rapid.StringN(0, 1500, -1), 0, 12).Draw(t, "sections")
		text := fit(append(sections, "a short one"))
		if len(text) > contextBytes || !utf8.ValidString(text) || !strings.HasSuffix(text, "a short one") {
			t.Fatalf("%d bytes: %q", len(text), text)
		}
	})
}

func TestOverlapIsToldApartFromTheToolsResult(t *testing.T) {
	for _, host := range hosts.All {
		f := newRepository(t, "a", "1\n")
		f.open = []string{"a"}
		f.answers["follow_writes"] = &command.Result{Success: true, Message: "It overlaps."}
		s := f.session(host, "s")
		after, next := s.run("echo 2 >a").Output.Context, s.prompt().Output.Context
		if !host.AddsContext {
			after, next = next, after
		}
		contains(t, after, "It overlaps.")
		equal(t, "the other chance", next+s.prompt().Output.Context, "")
	}
}

func TestStrangeEventsGetNoAnswer(t *testing.T) {
	f := newRepository(t)
	for input, fails := range map[string]bool{
		"": true, "[]": true, "{}": true, `{"hook_event_name": 4}`: true, `{"hook_event_name": "Stop"`: true,
		`{"hook_event_name": "SomethingNew", "more": {}}`:                              false,
		`{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": "text"}`: false,
		`{"hook_event_name": "PostToolUse", "tool_response": "\ud83d"}`:                false,
	} {
		output, err := Hooks{Host: claude, Rules: f.rules, Router: f}.Run(t.Context(), []byte(input))
		if output != nil || (err != nil) != fails {
			t.Errorf("%s: got %q and %v", input, output, err)
		}
	}
}

func TestActivityIsKeptForTheDoctor(t *testing.T) {
	f := newRepository(t)
	f.session(codex, "s").prompt()
	must(t, NoteFailure(f.rules.Home, codex, errors.New("it broke")))
	prompt, failure := LastActivity(f.rules.Home, codex)
	equal(t, "no prompt", prompt.Time.IsZero(), false)
	equal(t, "the failure", failure.Message, "it broke")
}

func TestSandboxThatHidesTheEditorsIsTold(t *testing.T) {
	for variable, owner := range map[string]string{
		"SANDBOX": "Gemini CLI", "CODEX_SANDBOX": "Codex", "SANDBOX_RUNTIME": "Claude Code",
	} {
		t.Run(variable, func(t *testing.T) {
			f := newRepository(t, "a", "1\n")
			editors := bridge.SocketFolder(f.rules.Home)
			equal(t, "outside a sandbox", hosts.Sandboxed(editors), "")
			t.Setenv(variable, "sandbox-exec")
			s := f.session(gemini, "s")
			told := s.prompt()
			contains(t, told.Message, owner+"'s sandbox")
			contains(t, told.Output.Context, "Ask the user to save")
			s.run("echo 2 >a")
			equal(t, "the calls", f.calls, nil)
			must(t, os.MkdirAll(editors, 0o700))
			equal(t, "with the editors in sight", hosts.Sandboxed(editors), "")
		})
	}
}
