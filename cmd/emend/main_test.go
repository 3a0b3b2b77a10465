package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"emend/lsp/command"
)

// inProject makes a folder with the named files and their texts the current one, with a new home for emend.
func inProject(t *testing.T, files ...string) {
	t.Setenv("EMEND_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// emend runs a command line in this process, checks its exit status, and returns all that it printed.
func emend(t *testing.T, status int, input string, args ...string) string {
	t.Helper()
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	stdin, stdout, stderr := os.Stdin, os.Stdout, os.Stderr
	defer func() { os.Stdin, os.Stdout, os.Stderr = stdin, stdout, stderr }()
	_ = os.WriteFile(in, []byte(input), 0o600)
	os.Stdin, _ = os.Open(in)
	os.Stdout, _ = os.Create(out)
	os.Stderr = os.Stdout
	got := execute(t.Context(), args)
	_, _ = os.Stdin.Close(), os.Stdout.Close()
	printed, err := os.ReadFile(out)
	if got != status || err != nil {
		t.Errorf("emend %q: exit status %d, want %d: %s %v", args, got, status, printed, err)
	}
	return string(printed)
}

func shows(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func holds(t *testing.T, name, want string) {
	t.Helper()
	if text, err := os.ReadFile(name); string(text) != want {
		t.Errorf("%s holds %q, want %q (%v)", name, text, want, err)
	}
}

// asAgent makes a call through `emend mcp`.
func asAgent(t *testing.T, name, arguments string) {
	t.Helper()
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"clientInfo":{"name":"claude-code"}}}`
	const call = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	shows(t, emend(t, 0, hello+"\n"+fmt.Sprintf(call, name, arguments), "mcp", "--root", "."), `\"success\":true`)
}

const twoEdits = `{"file_path":"a","explanation":"Shout\n\u001b","edits":[` +
	`{"old_string":"one","new_string":"ONE\nUNO"},{"old_string":"four","new_string":"FOUR"}]}`

func TestChangesAreListedKeptAndReverted(t *testing.T) {
	inProject(t, "a", "one\ntwo\nthree\nfour\n", "old", "moved\n", "junk", "junk\n")
	asAgent(t, "multi_edit", twoEdits)
	asAgent(t, "apply_patch", `{"require_confirmation":false,"patch":"*** Begin Patch\n*** Add File: new\n+new\n`+
		`*** Delete File: junk\n*** Update File: old\n*** Move to: renamed\n*** End Patch\n"}`)
	shows(t, emend(t, 0, "", "changes"), "# a:1,5  Claude Code: Shout ^[\ndiff --git a/a b/a\n",
		"@@ -1,4 +1,5 @@\n-one\n+ONE\n+UNO\n two\n three\n-four\n+FOUR\n",
		"--- /dev/null\n+++ b/new\n", "+++ /dev/null\n@@ -1 +0,0 @@\n-junk\n", "rename from old\nrename to renamed\n")
	shows(t, emend(t, 0, "", "changes", "--stat"), "edited  a (+3 -2)", "created new (+1 -0)", "deleted junk (+0 -1)",
		"moved   old to renamed", "in 4 files (+4 -3)")
	shows(t, emend(t, 0, "", "changes", "--color", "a"), "\x1b[31m-one\x1b[m\n\x1b[32m+ONE", "\x1b[1m--- a/a")

	shows(t, emend(t, 0, "", "revert", "--turn"), "deleted new", "created junk", "moved   renamed to old")
	shows(t, emend(t, 0, "", "revert", "-n", "a:5"), "-FOUR\n+four\n")
	shows(t, emend(t, 0, "", "keep", "a:1-2"), "Kept 1 change.")
	shows(t, emend(t, 0, "", "revert", "--all"), "edited  a (+1 -1)", "emend undo ")
	holds(t, "a", "ONE\nUNO\ntwo\nthree\nfour\n")
	if left := emend(t, 0, "", "changes"); left != "" {
		t.Errorf("still listed: %s", left)
	}
}

func TestHistorySaysWhoChangedWhatAndWhy(t *testing.T) {
	inProject(t, "a", "one\ntwo\nthree\nfour\n")
	shows(t, emend(t, 0, "", "history"), "no change")
	asAgent(t, "multi_edit", twoEdits)
	history := emend(t, 0, "", "history")
	shows(t, history, "Claude Code: multi_edit\n    Shout ^[\n    edited  a (+3 -2)\n")
	id := strings.Fields(history)[0]
	shows(t, emend(t, 0, "", "show", id), history, "-four\n+FOUR\n")
	emend(t, 0, "", "undo")
	shows(t, emend(t, 0, "", "history", "-n", "0"), "command line: undo "+id, "multi_edit (undone)")
	asAgent(t, "multi_edit", twoEdits)
	_ = os.WriteFile("a", []byte("one\ntwo\nthree\nfour\n"), 0o644)
	shows(t, emend(t, 0, "", "history", "-n", "1"), "multi_edit (gone")
}

func TestALongTransactionIsCutAndADamagedOneIsMarked(t *testing.T) {
	var text strings.Builder
	out := &screen{out: &text}
	out.transaction(command.Transaction{ID: "1", State: command.Damaged}, nil, 1)
	files := []command.TransactionFile{{FilePath: "a", Kind: command.Edit, Gone: true}, {}, {}}
	out.transaction(command.Transaction{ID: "2", Files: files}, nil, 1)
	shows(t, text.String(), "1 (damaged", "edited  a (+0 -0), gone\n    and 2 more files\n")
}

func TestAPatchIsAppliedOrRefusedInWords(t *testing.T) {
	const patch = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n"
	inProject(t, "a", "1\n", "fix.patch", patch)
	shows(t, emend(t, 0, "", "apply", "-n", "fix.patch"), patch)
	shows(t, emend(t, 0, patch, "apply"), "edited  a (+1 -1)")
	refusal := emend(t, 1, "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-2 or so\n+3\n", "apply", "-")
	shows(t, refusal, "MATCH_NOT_FOUND", "1 | 2")
	refusal += emend(t, 1, "*** Begin Patch\n*** Delete File: a\n*** End Patch\n", "apply")
	if shows(t, refusal, "--yes"); strings.Contains(refusal, "context.") || strings.Contains(refusal, "require_") {
		t.Errorf("a hint names a JSON field: %s", refusal)
	}
	shows(t, emend(t, 1, "\xff", "apply"), "not UTF-8")
	shows(t, emend(t, 0, `{"file_path":"a"}`, "call", "read_file", "-"), `"content":"2\n"`)
	shows(t, emend(t, 0, "", "status", "a", ".env"), "No editor", "a goes to disk", ".env goes nowhere")
}

func TestWrongUsage(t *testing.T) {
	inProject(t, "a", "1\n")
	for _, line := range []string{
		"keep", "keep a --all", "revert --turn --all", "revert a:0", "revert a:3-2", "keep a:1-2-3", "show",
		"changes --color=red", "history -n -1", "call follow_writes", "mcp --root missing",
	} {
		shows(t, emend(t, exitUsage, "", strings.Fields(line)...), "--help")
	}
}

func TestAFileWhoseNameEndsInANumberIsNotSplit(t *testing.T) {
	inProject(t)
	lines, err := parseLines("a:3,7-9")
	if fmt.Sprint(lines[0].Line, lines[1].Line, lines[1].EndLine, err) != "3 7 9 <nil>" {
		t.Errorf("got %v, %v", lines, err)
	}
	if runtime.GOOS == "windows" {
		return // no name there has a colon
	}
	_ = os.WriteFile("a:3", nil, 0o644)
	if lines, _ := parseLines("a:3"); lines[0].Line != 0 {
		t.Errorf("got %v", lines)
	}
}

func TestOnlyTheUsersKeysAnswerAReview(t *testing.T) {
	for keys, want := range map[string]command.Choice{
		"x\nA\n": command.Accept, "r\n": command.Reject, "c\nuse 3\n": command.Correct, "x\n": command.Cancel,
	} {
		got := prompt(&screen{out: new(strings.Builder)}, bufio.NewScanner(strings.NewReader(keys)))
		if got.Choice != want {
			t.Errorf("%q gives %v", keys, got)
		}
	}
}

func TestTheVersionNamesTheBuild(t *testing.T) {
	commit := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789"}, {Key: "vcs.modified", Value: "true"}}
	for want, info := range map[string]debug.BuildInfo{
		"v1.2.0":        {Main: debug.Module{Version: "v1.2.0"}, Settings: commit},
		"0123456-dirty": {Main: debug.Module{Version: "(devel)"}, Settings: commit},
	} {
		if got := nameOfBuild(&info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	shows(t, emend(t, 0, "", "version"), "emend devel-2")
	shows(t, emend(t, 0, "", "tools"), `"name": "multi_edit"`)
}
