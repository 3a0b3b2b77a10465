package pipeline_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
)

type args = map[string]any

// A world is a folder, an editor with every ability, and an engine between them.
type world struct {
	*testing.T
	root   string
	engine *pipeline.Engine
	rules  *policy.Policy
	agent  command.Caller
	user   command.Caller

	mu          sync.Mutex
	buffers     map[string]*pipeline.Buffer
	told        []string
	reviews     []*command.Review
	answer      func(*command.Review) command.Verdict
	beforeApply func()
	format      func(string) string
	diagnose    func(text string) []command.Diagnostic
	elsewhere   []string // paths with unsaved changes in another editor
}

func newWorld(t *testing.T, files ...string) *world {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{T: t, root: root, buffers: map[string]*pipeline.Buffer{}}
	w.must(err)
	w.rules, err = policy.Load(t.TempDir(), nil)
	w.must(err)
	w.engine = pipeline.NewEngine(w.rules, w, peers{w})
	w.agent = command.Caller{ID: "agent", Agent: "Agent", Roots: []string{root}}
	w.user = command.Caller{ID: "user", Roots: []string{root}, Person: true, InEditor: true}
	for i := 0; i < len(files); i += 2 {
		w.write(files[i], files[i+1])
	}
	return w
}

// lines spells lines as words.
func lines(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		w.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q lacks %q", text, part)
		}
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, words string) { w.writeBytes(name, lines(words)) }

func (w *world) writeBytes(name, content string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

const missing = "(missing)"

func (w *world) bytes(name string) string {
	data, err := os.ReadFile(w.path(name))
	if err != nil {
		return missing
	}
	return string(data)
}

func (w *world) wantDisk(name, want string) {
	w.Helper()
	w.equal(name+" on disk", words(w.bytes(name)), want)
}

func (w *world) wantBuffer(name, want string) {
	w.Helper()
	w.equal("the buffer of "+name, words(w.buffers[w.path(name)].Text), want)
}

func (w *world) open(name string) {
	text := strings.TrimPrefix(w.bytes(name), "\ufeff")
	w.buffers[w.path(name)] = &pipeline.Buffer{URI: w.path(name), Text: text, Saved: &text, Dirty: new(false)}
}

// typeIn opens the file if it is closed, and gives its buffer new words.
func (w *world) typeIn(name, words string) {
	if w.buffers[w.path(name)] == nil {
		w.open(name)
	}
	setText(w.buffers[w.path(name)], lines(words))
}

func setText(buffer *pipeline.Buffer, text string) {
	buffer.Text, buffer.Version, buffer.Dirty = text, buffer.Version+1, new(true)
}

type reply struct {
	*command.Result
	w *world
}

func (w *world) callAs(caller command.Caller, name string, arguments args) reply {
	w.Helper()
	data, err := json.Marshal(arguments)
	w.must(err)
	request, err := command.Parse(name, data, w.rules.Limits)
	w.must(err)
	return reply{w.engine.Run(w.Context(), caller, request), w}
}

func (w *world) call(name string, arguments args) reply { return w.callAs(w.agent, name, arguments) }

func batch(name string, pairs ...string) args {
	var list []args
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, args{"old_string": pairs[i], "new_string": pairs[i+1]})
	}
	return args{"file_path": name, "edits": list}
}

func with(arguments args, key string, value any) args {
	arguments[key] = value
	return arguments
}

func (w *world) edit(name string, pairs ...string) reply {
	return w.call("multi_edit", batch(name, pairs...))
}

func content(name, words string) args {
	return args{"file_path": name, "new_content": lines(words), "require_confirmation": false}
}

func (w *world) rewrite(name, words string) reply {
	return w.call("replace_file_contents", content(name, words))
}

func (w *world) patch(body ...string) reply {
	patch := "*** Begin Patch\n" + strings.Join(body, "\n") + "\n*** End Patch\n"
	return w.call("apply_patch", args{"patch": patch, "require_confirmation": false})
}

func (w *world) move(from, to string, hunk ...string) reply {
	return w.patch(append([]string{"*** Update File: " + from, "*** Move to: " + to}, hunk...)...)
}

func (r reply) ok() reply {
	r.w.Helper()
	if !r.Success {
		r.w.Fatalf("refused: %s", r.JSON())
	}
	return r
}

func (r reply) refused(code edits.Code, says ...string) reply {
	r.w.Helper()
	if r.ErrorCode != code {
		r.w.Fatalf("want %s, got %s", code, r.JSON())
	}
	r.w.contains(r.Message+strings.Join(r.RecoveryHints, " "), says...)
	return r
}

func (w *world) answerWith(verdict command.Verdict) {
	w.answer = func(*command.Review) command.Verdict { return verdict }
}

type peers struct{ *world }

func (p peers) Open(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !slices.Contains(p.elsewhere, path) })
}

func (p peers) Check(_ context.Context, paths []string) error {
	if open := p.Open(paths); len(open) > 0 {
		return edits.Fail(edits.Conflict, "another editor has unsaved changes to %s", open[0])
	}
	return nil
}

// Name outranks that of the test.
func (*world) Name() string { return "Fake" }

func (*world) Can() pipeline.Abilities {
	return pipeline.Abilities{Save: true, Merge: true, Follow: true, Diagnostics: true, Active: true,
		ChangesHint: ":Look"}
}

func (w *world) OpenPaths() []string { return slices.Sorted(maps.Keys(w.buffers)) }

func (w *world) Buffers(_ context.Context, places []policy.Place) ([]*pipeline.Buffer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	found := make([]*pipeline.Buffer, len(places))
	for i, place := range places {
		if buffer := w.buffers[place.Path]; buffer != nil {
			if data, err := os.ReadFile(place.Path); err == nil && !*buffer.Dirty {
				buffer.Text, buffer.Saved = string(data), new(string(data))
			}
			found[i] = new(*buffer)
		}
	}
	return found, nil
}

func (*world) Fit(_ *pipeline.Buffer, hunks []edits.Edit) []edits.Edit { return hunks }

func (w *world) Apply(_ context.Context, changes []*pipeline.BufferChange) error {
	if interrupt := w.beforeApply; interrupt != nil {
		w.beforeApply = nil
		interrupt()
	}
	for _, change := range changes {
		if w.buffers[change.Buffer.URI].Version != change.Buffer.Version {
			return pipeline.ErrStale
		}
	}
	for _, change := range changes {
		buffer := w.buffers[change.Buffer.URI]
		setText(buffer, change.After)
		change.Outcome, change.Version = pipeline.Applied, buffer.Version
	}
	return nil
}

func (*world) WorkspaceEdit(changes []pipeline.FileChange) jsontext.Value {
	data, _ := json.Marshal(len(changes))
	return data
}

func (w *world) Tell(message string, _ bool) { w.told = append(w.told, message) }

func (w *world) Review(_ context.Context, review *command.Review) (command.Verdict, error) {
	if w.answer == nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	w.reviews = append(w.reviews, review)
	return w.answer(review), nil
}

func (*world) Load(context.Context, string) error { return errors.ErrUnsupported }

func (w *world) Save(_ context.Context, buffers []*pipeline.Buffer) []error {
	reasons := make([]error, len(buffers))
	for i, asked := range buffers {
		buffer := w.buffers[asked.URI]
		if w.format != nil {
			setText(buffer, w.format(buffer.Text))
		}
		reasons[i] = os.WriteFile(asked.URI, []byte(buffer.Text), 0o644)
		buffer.Saved, buffer.Dirty = new(buffer.Text), new(false)
	}
	return reasons
}

func (w *world) Merged(_ context.Context, merges []pipeline.Merge) error {
	for _, merge := range merges {
		w.buffers[merge.Buffer.URI].Saved = &merge.Text
	}
	return nil
}

func (w *world) Follow(_ context.Context, changes []pipeline.FileChange) error {
	for _, change := range changes {
		buffer := w.buffers[change.Path]
		if buffer == nil || *buffer.Dirty && change.Buffer == nil {
			continue
		}
		if delete(w.buffers, change.Path); change.Kind == command.Move {
			buffer.URI, w.buffers[change.NewPath] = change.NewPath, buffer
			if *buffer.Dirty = change.Merge != nil; *buffer.Dirty {
				buffer.Saved = &change.Merge.Text
			}
		}
	}
	return nil
}

func (w *world) Diagnostics(_ context.Context, buffers []*pipeline.Buffer, _ bool) ([][]command.Diagnostic, error) {
	lists := make([][]command.Diagnostic, len(buffers))
	for i, buffer := range buffers {
		if w.diagnose != nil {
			lists[i] = w.diagnose(w.buffers[buffer.URI].Text)
		}
	}
	return lists, nil
}

func (w *world) Active(context.Context) *command.Active {
	if paths := w.OpenPaths(); len(paths) > 0 {
		return &command.Active{FilePath: paths[0], Line: 1, Selection: w.buffers[paths[0]].Text}
	}
	return nil
}
