package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// A fakeEditor has one file open, with unsaved changes, and rejects every review.
type fakeEditor struct{ path string }

func (e fakeEditor) Run(context.Context, command.Caller, *command.Request) *command.Result {
	return &command.Result{
		Success: true, TransactionID: "1",
		Status:     command.StatusResult{Buffers: []command.OpenBuffer{{FilePath: e.path, Dirty: true}}},
		FileResult: command.FileResult{FilePath: e.path, AppliedTo: "buffer", Saved: new(false), OnDisk: new(true)},
	}
}

func (fakeEditor) Unsaved(_ context.Context, paths []string) ([]string, error) { return paths, nil }

func (fakeEditor) Review(context.Context, *command.Review) (command.Verdict, error) {
	return command.Verdict{Choice: command.Reject}, nil
}

// besideEditor makes a project whose file a is open in an editor. The editor has no folder, so it
// is not sent the calls on closed files.
func besideEditor(t *testing.T) *bridge.Listener {
	inProject(t, "a", "1\n", "closed", "1\n")
	rules, err := policy.Load(os.Getenv("EMEND_HOME"), nil)
	if err != nil {
		t.Fatal(err)
	}
	path, _ := policy.Canonical("a")
	listener := bridge.NewListener(rules, fakeEditor{path})
	listener.Describe(func(d *bridge.Description) { d.Name, d.Label = "Ed", "left" })
	listener.Opened(path)
	if err := listener.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestTheTerminalSaysWhatHappensInAnEditor(t *testing.T) {
	editor := besideEditor(t)
	shows(t, emend(t, 0, "", "status", "a", "closed"), "Editor: Ed (left)\n  unsaved a\n", "A review goes to Ed (left)",
		"a goes to the buffer of Ed (left)", "closed goes to disk, because it is not open")
	shows(t, emend(t, 0, "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n", "apply"), "in the editor and on disk")
	shows(t, emend(t, 1, "--- a/closed\n+++ b/closed\n@@ -1 +1 @@\n-1\n+2\n", "apply", "--review"),
		"Waiting for your review in Ed (left)", "USER_REJECTED")
	editor.Describe(func(d *bridge.Description) { d.Suspended = true })
	shows(t, emend(t, 0, "", "status"), "suspended", "A review goes to the agent's host")
}

func TestNeovimIsSetUpCheckedAndRemoved(t *testing.T) {
	besideEditor(t)
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "PATH"} {
		t.Setenv(name, home)
	}
	shows(t, emend(t, 0, "", "setup", "nvim"), home)
	shows(t, emend(t, 0, "", "setup"), "Neovim")
	shows(t, emend(t, 1, "", "doctor"), "Ed (left) answers", "No agent is set up")
	emend(t, 0, "", "setup", "nvim", "--remove")
	if left, _ := filepath.Glob(filepath.Join(home, "*", "site", "pack", "*", "start", "*")); len(left) > 0 {
		t.Errorf("still there: %v", left)
	}
}

func TestAHookSucceedsOnBadInput(t *testing.T) {
	inProject(t)
	shows(t, emend(t, 0, "{oops", "hook", "claude"), "emend: ")
}
