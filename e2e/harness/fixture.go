package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

// T is the part of *testing.T and *rapid.T that checks need.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A Fixture is a Workspace that lasts for one test and fails it on any error.
type Fixture struct {
	*Workspace
	t testing.TB
}

// New returns a fixture for Binary that holds files, given as pairs of name and text.
func New(t testing.TB, files ...string) *Fixture {
	t.Helper()
	return newFixture(t, Binary, files)
}

// NewPlain is New for PlainBinary.
func NewPlain(t testing.TB, files ...string) *Fixture {
	t.Helper()
	return newFixture(t, PlainBinary, files)
}

// NewWithoutBinary is New for a test that runs the server in its own process.
func NewWithoutBinary(t testing.TB, files ...string) *Fixture {
	t.Helper()
	f := newFixture(t, os.Executable, files)
	t.Setenv("HOME", f.Scratch)
	t.Setenv("EMEND_HOME", f.Home)
	return f
}

func newFixture(t testing.TB, find func() (string, error), files []string) *Fixture {
	t.Helper()
	Must(t, dependOnSources())
	binary, err := find()
	Must(t, err)
	workspace, err := NewWorkspace(binary)
	Must(t, err)
	t.Cleanup(func() { Must(t, workspace.Close()) })
	f := &Fixture{workspace, t}
	for i := 0; i < len(files); i += 2 {
		f.Write(files[i], files[i+1])
	}
	return f
}

// dependOnSources lists the source folders. `go test` caches a pass for as long as the folders
// that a test opened are unchanged, and would otherwise not notice a change to the binary.
var dependOnSources = sync.OnceValue(func() error {
	checkout, err := Checkout()
	if err != nil {
		return err
	}
	return filepath.WalkDir(checkout, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != checkout &&
			(entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
})

// Write puts text on disk, and returns the file's path.
func (f *Fixture) Write(name, text string) string {
	f.t.Helper()
	Must(f.t, f.WriteFile(name, text))
	return f.Path(name)
}

// Read returns the text on disk.
func (f *Fixture) Read(name string) string {
	f.t.Helper()
	text, err := f.ReadFile(name)
	Must(f.t, err)
	return text
}

// Want fails unless the file on disk holds exactly the text.
func (f *Fixture) Want(name, text string) {
	f.t.Helper()
	Equal(f.t, name+" on disk", f.Read(name), text)
}

// Tree returns the text of each regular file under the root, by its relative name.
func (f *Fixture) Tree() map[string]string {
	f.t.Helper()
	tree := map[string]string{}
	Must(f.t, filepath.WalkDir(f.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			tree[filepath.ToSlash(path[len(f.Root)+1:])], err = f.ReadFile(path)
		}
		return err
	}))
	return tree
}

// Changes lists the undecided changes.
func (f *Fixture) Changes() []ChangedFile {
	f.t.Helper()
	var result struct {
		Files []ChangedFile `json:"files"`
	}
	Must(f.t, json.Unmarshal(f.Call("changes", Args{}).OK(f.t).Raw, &result))
	return result.Files
}

// Turns lists the turns, the newest first.
func (f *Fixture) Turns() []Turn {
	f.t.Helper()
	var result struct {
		Turns []Turn `json:"turns"`
	}
	Must(f.t, json.Unmarshal(f.Call("turns", Args{"limit": 1000}).OK(f.t).Raw, &result))
	return result.Turns
}

// Prints runs `emend args...`, which must succeed, and returns its output.
func (f *Fixture) Prints(args ...string) string {
	f.t.Helper()
	out := f.Run(args...)
	if out.Code != 0 {
		f.t.Fatalf("emend %v: %s", args, out)
	}
	return out.Stdout
}

// Editor starts the small LSP client.
func (f *Fixture) Editor(options EditorOptions) *Editor {
	f.t.Helper()
	editor, err := f.StartEditor(options)
	Must(f.t, err)
	return editor
}

// Agent starts the small MCP client.
func (f *Fixture) Agent(options AgentOptions) *Agent {
	f.t.Helper()
	agent, err := f.StartAgent(options)
	Must(f.t, err)
	return agent
}

// Neovim starts real Neovim. The test fails where it is missing.
func (f *Fixture) Neovim(options NeovimOptions) *Neovim {
	f.t.Helper()
	neovim, err := f.StartNeovim(options)
	Must(f.t, err)
	return neovim
}

// OK fails unless the command succeeded.
func (r *Result) OK(t T) *Result {
	t.Helper()
	Must(t, r.Failure())
	return r
}

// Refused fails unless the command was refused with the code and a message that has each phrase.
func (r *Result) Refused(t T, code string, phrases ...string) *Result {
	t.Helper()
	if r.Err != nil || r.Success || r.ErrorCode != code || r.Message == "" {
		t.Fatalf("want %s, got %s", code, r)
	}
	Contains(t, "the message", r.Message, phrases...)
	return r
}

// WantText fails unless the named buffer, or with "" the current one, holds exactly the text.
func (n *Neovim) WantText(t T, name, text string) {
	t.Helper()
	got, err := n.Text(name)
	Must(t, err)
	Equal(t, "Neovim's buffer "+name, got, text)
}

// Eval returns the value of a Lua expression.
func Eval[V any](t T, n *Neovim, expression string, args ...any) (value V) {
	t.Helper()
	Must(t, n.Lua(&value, "return "+expression, args...))
	return value
}

// Must fails on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Equal fails unless got and want are the same.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if !cmp.Equal(want, got) {
		t.Fatalf("%s (-want +got):\n%.4000s", what, cmp.Diff(want, got))
	}
}

// Contains fails unless the text has each phrase.
func Contains(t T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%s lacks %q: %.4000s", what, phrase, text)
		}
	}
}

// Eventually fails unless the condition comes to hold.
func Eventually(t T, what string, condition func() bool) {
	t.Helper()
	if !Until(condition) {
		t.Fatalf("waited %v for %s", Patience, what)
	}
}

// Terminal starts a program on a real terminal.
func (f *Fixture) Terminal(program string, args ...string) *Terminal {
	f.t.Helper()
	terminal, err := f.StartTerminal(program, args...)
	Must(f.t, err)
	return terminal
}

// Answer waits for a phrase on the screen, sends keys, and returns the screen as it was.
func (term *Terminal) Answer(t T, phrase string, keys ...string) string {
	t.Helper()
	screen, err := term.Await(phrase)
	Must(t, errors.Join(err, term.Keys(keys...)))
	return screen
}
