package agents

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"emend/lsp/agents/hosts"
	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
)

var (
	claude   = hosts.Find("claude")
	codex    = hosts.Find("codex")
	gemini   = hosts.Find("gemini")
	opencode = hosts.Find("opencode")
)

// A fixture is a user's home with a project in it. Its router is the real one, with no editor running, and
// what an editor would add is given by hand.
type fixture struct {
	*bridge.Router
	t          *testing.T
	home, root string
	rules      *policy.Policy

	open    []string
	answers map[string]*command.Result // in place of the router's
	calls   []string
}

func newFixture(t *testing.T, files ...string) *fixture {
	home := policy.CanonicalOrSame(t.TempDir())
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"CLAUDE", "CODEX", "GEMINI", "SANDBOX", "XDG_", "GIT_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "") // for the clean-up
				must(t, os.Unsetenv(name))
			}
		}
	}
	t.Setenv("HOME", home)
	rules, err := policy.Load(filepath.Join(home, ".emend"), nil)
	must(t, err)
	f := &fixture{
		Router: bridge.NewRouter(rules), t: t, home: home, root: filepath.Join(home, "project"), rules: rules,
		answers: map[string]*command.Result{},
	}
	must(t, os.Mkdir(f.root, 0o755))
	f.write("../.gitconfig", "[user]\nname = a\nemail = a@b\n[init]\ndefaultBranch = main\n")
	for pair := range slices.Chunk(files, 2) {
		f.write(pair[0], pair[1])
	}
	return f
}

func newRepository(t *testing.T, files ...string) *fixture {
	f := newFixture(t, files...)
	f.shell("git init -q && git add . && git commit -qm first --allow-empty")
	return f
}

func (f *fixture) OpenFiles([]string) (paths []string, _ error) {
	for _, name := range f.open {
		paths = append(paths, f.path(name))
	}
	return paths, nil
}

func (f *fixture) CallWithin(
	ctx context.Context, _ time.Duration, caller command.Caller, name string, arguments []byte,
) *command.Result {
	f.calls = append(f.calls, name)
	if answer := f.answers[name]; answer != nil {
		return answer
	}
	return f.Router.CallWithin(ctx, time.Minute, caller, name, arguments)
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) write(name, text string) {
	must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	must(f.t, os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) read(name string) string { return readText(f.path(name)) }

// readText returns "" for a file that cannot be read.
func readText(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (f *fixture) shell(line string) {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = f.root
	if output, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// A session sends one agent's events.
type session struct {
	*fixture
	host  *hosts.Host
	id    string
	extra object // goes into every event
	tools int
}

func (f *fixture) session(host *hosts.Host, id string) *session {
	return &session{fixture: f, host: host, id: id, extra: object{}}
}

type answer struct {
	Output struct {
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
	Message string `json:"systemMessage"`
}

func (s *session) send(name string, fields object) (got answer) {
	s.t.Helper()
	e := object{"hook_event_name": name, "session_id": s.id, "cwd": s.root}
	for _, more := range []object{s.extra, fields} {
		for field, value := range more {
			e[field] = value
		}
	}
	hooks := Hooks{s.host, s.rules, s.fixture, hosts.Sandboxed(bridge.SocketFolder(s.rules.Home))}
	output, err := hooks.Run(s.t.Context(), []byte(hosts.Encode(e)))
	must(s.t, err)
	if output != nil {
		must(s.t, json.Unmarshal(output, &got))
	}
	return got
}

func (s *session) prompt() answer { return s.send("UserPromptSubmit", object{"prompt": "Fix it\nnow"}) }

// begin sends the event before a tool, and returns the function that sends the one after it.
func (s *session) begin(tool string, input object) (end func() answer) {
	s.t.Helper()
	s.tools++
	fields := object{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint(s.tools)}
	s.send("PreToolUse", fields)
	return func() answer { return s.send("PostToolUse", fields) }
}

func (s *session) run(line string) answer {
	s.t.Helper()
	end := s.begin("Bash", object{"command": line})
	s.shell(line)
	return end()
}

// user runs a command as the user, who cannot be asked anything.
func (f *fixture) user(name string, arguments object) *command.Result {
	f.t.Helper()
	result := f.try(name, arguments)
	if !result.Success {
		f.t.Fatalf("%s: %s", name, result.JSON())
	}
	return result
}

func (f *fixture) try(name string, arguments object) *command.Result {
	person := command.Caller{ID: "cli", Person: true, Roots: []string{f.root}}
	return f.Call(f.t.Context(), person, name, []byte(hosts.Encode(arguments)))
}

// wantChanges spells each file as its name, what happened to it, and its hunks, with a space for each line break.
func (f *fixture) wantChanges(want ...string) {
	f.t.Helper()
	var got []string
	spell := func(text string) string { return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", " ") }
	for _, file := range f.user("changes", object{}).Changes.Files {
		line, _ := filepath.Rel(f.root, file.FilePath)
		for word, holds := range map[string]bool{
			" created": file.Created, " deleted": file.Deleted,
			" from " + filepath.Base(file.MovedFrom): file.MovedFrom != "",
		} {
			if holds {
				line += word
			}
		}
		if file.Mode != "" {
			line += " " + file.Mode
		}
		for _, hunk := range file.Hunks {
			line += fmt.Sprintf(" [%s>%s]", spell(hunk.Old), spell(hunk.New))
			if hunk.Unsure {
				line += "?"
			}
			if hunk.Committed {
				line += " committed"
			}
		}
		got = append(got, line)
	}
	equal(f.t, "the changes", got, want)
}

// tree returns the mode and the bytes of every file, link and folder outside git's own.
func (f *fixture) tree() map[string]string {
	tree := map[string]string{}
	must(f.t, filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		target, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			target = f.read(strings.TrimPrefix(path, f.root))
		}
		tree[strings.TrimPrefix(path, f.root)] = info.Mode().String() + " " + target
		return err
	}))
	return tree
}

// wantNotStored fails if any of emend's files holds a text.
func (f *fixture) wantNotStored(secret string) {
	f.t.Helper()
	must(f.t, filepath.WalkDir(f.rules.Home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
			f.t.Errorf("%s holds %s", path, secret)
		}
		return err
	}))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}
