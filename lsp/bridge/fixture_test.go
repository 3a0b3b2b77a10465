package bridge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func refused(t *testing.T, result *command.Result, code edits.Code, phrases ...string) {
	t.Helper()
	lacks := func(phrase string) bool { return !strings.Contains(result.Message, phrase) }
	if result.ErrorCode != code || slices.ContainsFunc(phrases, lacks) {
		t.Errorf("want %s with %q, got %s", code, phrases, result.JSON())
	}
}

// A fixture is a project with the files a, b and c, each "1\n", and a router for it.
type fixture struct {
	t      *testing.T
	root   string
	rules  *policy.Policy
	router *Router
	caller command.Caller
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, root: must(policy.Canonical(t.TempDir())), rules: must(policy.Load(t.TempDir(), nil))}
	f.router, f.caller = NewRouter(f.rules), command.Caller{ID: "agent", Roots: []string{f.root}}
	for _, name := range []string{"a", "b", "c"} {
		if err := os.WriteFile(f.path(name), []byte("1\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

func (f *fixture) call(name, arguments string) *command.Result {
	return f.router.Call(f.t.Context(), f.caller, name, []byte(arguments))
}

func edit(file string) string {
	return fmt.Sprintf(`{"file_path": %q, "edits": [{"old_string": "1", "new_string": "2"}]}`, file)
}

const reviewOfA = `{"file_path": "a", "old_string": "1", "new_string": "2"}`

// A fakeHost stands for a language server. Unless told otherwise, it answers each call with its
// name as the message, and each review with a correction that has its name as the feedback.
type fakeHost struct {
	*Listener
	unsaved []string
	run     func(context.Context, command.Caller, *command.Request) *command.Result
	review  func(context.Context) (command.Verdict, error)
}

func (h *fakeHost) Run(ctx context.Context, caller command.Caller, request *command.Request) *command.Result {
	return h.run(ctx, caller, request)
}

func (h *fakeHost) Review(ctx context.Context, _ *command.Review) (command.Verdict, error) {
	return h.review(ctx)
}

func (h *fakeHost) Unsaved(_ context.Context, paths []string) ([]string, error) {
	return slices.DeleteFunc(paths, func(path string) bool { return !slices.Contains(h.unsaved, path) }), nil
}

// editor starts one in the project's folder. A file whose name ends in * has unsaved changes.
func (f *fixture) editor(name string, prepare func(*fakeHost), files ...string) *fakeHost {
	h := &fakeHost{
		run: func(context.Context, command.Caller, *command.Request) *command.Result {
			return &command.Result{Success: true, Message: name}
		},
		review: func(context.Context) (command.Verdict, error) {
			return command.Verdict{Choice: command.Correct, Feedback: name}, nil
		},
	}
	h.Listener = NewListener(f.rules, h)
	h.Describe(func(d *Description) { d.Name, d.Folders = name, []string{f.root} })
	for _, file := range files {
		file, isUnsaved := strings.CutSuffix(file, "*")
		if h.Opened(f.path(file)); isUnsaved {
			h.unsaved = append(h.unsaved, f.path(file))
		}
	}
	if prepare != nil {
		prepare(h)
	}
	if err := h.Start(); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = h.Close() })
	return h
}

// focusAt says that the user was last in the editor at some second.
func (h *fakeHost) focusAt(second int64) {
	h.Describe(func(d *Description) { d.Focused = time.Unix(second, 0) })
}

// asksForReview makes a host bring each call to a review, and answer with the verdict's feedback.
func asksForReview(h *fakeHost) {
	h.run = func(ctx context.Context, caller command.Caller, _ *command.Request) *command.Result {
		verdict, err := caller.Reviewer.Review(ctx, &command.Review{Title: "Edit"})
		if err != nil {
			return command.Refusal(edits.AsFailure(err, edits.ReviewUnavailable))
		}
		return &command.Result{Success: true, Feedback: verdict.Feedback, Message: string(verdict.Choice)}
	}
}

// frozenEditor publishes a server that lives but accepts no connection.
func (f *fixture) frozenEditor(settings string, files ...string) {
	at := address(filepath.Join(SocketFolder(f.rules.Home), "frozen"))
	r := registration{
		Description: Description{Name: "frozen", Folders: []string{f.root}}, settings: settings, open: map[string]int{},
	}
	for _, file := range files {
		r.count(tagOpened, f.path(file))
	}
	if os.MkdirAll(SocketFolder(f.rules.Home), 0o700) != nil || r.write(at.registration()) != nil {
		f.t.Fatal("the registration was not written")
	}
	socket := must(at.listen())
	f.t.Cleanup(func() { _ = socket.Close() })
}

type reviewerFunc func() command.Verdict

func (r reviewerFunc) Review(context.Context, *command.Review) (command.Verdict, error) {
	return r(), nil
}
