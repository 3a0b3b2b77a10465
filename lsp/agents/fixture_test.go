package agents

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"emend/buffers/disk"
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

// recorded returns a line for each file of each transaction, the oldest first.
func (f *fixture) recorded() (lines []string) {
	f.t.Helper()
	store := disk.Open(f.rules.Home)
	for entry, err := range store.History().Since(0) {
		must(f.t, err)
		for i, file := range entry.Files {
			before, after, err := store.Texts(entry, i, readText(file.Path))
			must(f.t, err)
			name, _ := filepath.Rel(f.root, file.Path)
			switch {
			case file.MovedTo > 0:
				lines = append(lines, name+" moved to "+filepath.Base(entry.Files[file.MovedTo-1].Path))
			case file.Deleted:
				lines = append(lines, fmt.Sprintf("%s deleted %q", name, before.Text))
			case file.Created:
				lines = append(lines, fmt.Sprintf("%s created %q", name, after))
			default:
				lines = append(lines, fmt.Sprintf("%s %q to %q", name, before.Text, after))
			}
		}
	}
	return lines
}

func (f *fixture) wantRecorded(lines ...string) {
	f.t.Helper()
	equal(f.t, "the recorded files", slices.Sorted(slices.Values(f.recorded())), slices.Sorted(slices.Values(lines)))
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
