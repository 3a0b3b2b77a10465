package lsp_test

// These tests run the server in their own process, against the fake editor of the end-to-end tests.

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"testing"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	. "emend/e2e/harness"
	"emend/lsp"
	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var withPlugin = EditorOptions{Plugin: true}

// declaring returns the options of a plugin that declares these members in place of the usual ones.
func declaring(members Args) EditorOptions { return EditorOptions{Plugin: true, Declares: members} }

// capabilities returns the part of an initialize request that one feature's capabilities are in.
func capabilities(params Args, feature string) Args {
	return params["capabilities"].(Args)[feature].(Args)
}

func connect(t *testing.T, f *Fixture, options EditorOptions) (*Editor, error) {
	ours, theirs := net.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- lsp.Serve(context.Background(), theirs, "test") }()
	t.Cleanup(func() {
		Must(t, ours.Close())
		Must(t, <-ended)
	})
	return f.ConnectEditor(ours, options)
}

func start(t *testing.T, options EditorOptions, files ...string) (*Fixture, *Editor) {
	t.Helper()
	f := NewWithoutBinary(t, files...)
	editor, err := connect(t, f, options)
	Must(t, err)
	return f, editor
}

// An outsider calls as a terminal agent does, through the bridge.
type outsider struct {
	t      *testing.T
	router *bridge.Router
	caller command.Caller
}

func newOutsider(t *testing.T, f *Fixture) outsider {
	rules, err := policy.Load(f.Home, nil)
	Must(t, err)
	return outsider{t, bridge.NewRouter(rules), command.Caller{ID: "agent", Agent: "Codex", Roots: []string{f.Root}}}
}

func (o outsider) Call(name string, arguments any) *Result {
	raw, err := json.Marshal(arguments)
	if err != nil {
		return &Result{Err: err}
	}
	return ParseResult(o.router.Call(o.t.Context(), o.caller, name, raw).JSON(), 0)
}

func read(t *testing.T, caller Caller, name string) *Result {
	t.Helper()
	return caller.Call("read_file", Args{"file_path": name}).OK(t)
}

func TestCommandsLeaveNoGoroutines(t *testing.T) {
	f, editor := start(t, EditorOptions{}, "a", "<0>")
	agent, before := newOutsider(t, f), runtime.NumGoroutine()
	for i := range 100 {
		read(t, editor, "a")
		agent.Call("multi_edit", Batch("a", fmt.Sprint("<", i, ">"), fmt.Sprint("<", i+1, ">"))).OK(t)
	}
	if grown := runtime.NumGoroutine() - before; grown > 20 {
		t.Errorf("%d more goroutines", grown)
	}
}

func TestAPluginOfAnotherVersionIsToldToRunSetUp(t *testing.T) {
	for _, version := range []any{1, 3, "2", nil} {
		_, err := connect(t, NewWithoutBinary(t), declaring(Args{"version": version}))
		Contains(t, fmt.Sprint("the refusal of ", version), fmt.Sprint(err), "run `emend setup`")
	}
	_, err := connect(t, NewWithoutBinary(t), declaring(Args{"can": "all"}))
	Contains(t, "the refusal", fmt.Sprint(err), "capabilities.experimental.emend", "can")
}

func TestAPluginCanStartWithSyncAndApplyAlone(t *testing.T) {
	f, editor := start(t, declaring(Args{"can": []string{}}), "a", "one\n", "b", "1\n", "c", "c\n")
	buffer, agent := editor.Open("a"), newOutsider(t, f)
	Must(t, editor.Settle())
	result := agent.Call("multi_edit", With(Batch("a", "one", "two"), "include_diagnostics", true)).OK(t)
	Equal(t, "the edit", []any{buffer.Text(), result.Saved, f.Read("a")}, []any{"two\n", false, "one\n"})

	read(t, editor, "b")
	editor.Call("replace_file_contents", Args{"file_path": "b", "new_content": "2\n"}).OK(t)
	editor.Call("apply_patch", Args{"patch": "*** Begin Patch\n*** Delete File: c\n*** End Patch\n"}).OK(t)
	Contains(t, "the review", editor.Reviews()[0].Message, "Edit b")
	f.Want("b", "2\n")
	for _, method := range []string{"save", "merged", "follow", "diagnostics", "review", "changes", "active"} {
		Equal(t, "requests of emend/"+method, len(editor.Received("emend/"+method)), 0)
	}
}

func TestExecuteCommandSaysWhatIsWrongWithACall(t *testing.T) {
	_, editor := start(t, EditorOptions{})
	for phrase, params := range map[string]Args{
		"command must be a string": {"command": 7},
		"arguments an array":       {"command": "emend.status", "arguments": Args{}},
		"there is no command":      {"command": "emend.save_all"},
		"emend.status":             {"command": "status"},
		"after it at most":         {"command": "emend.status", "arguments": []Args{{}, {"calller": "me"}}},
		"has no argument colour":   {"command": "emend.status", "arguments": []Args{{"colour": 1}}},
	} {
		raw, _, err := editor.Send("workspace/executeCommand", params).Wait()
		Must(t, err)
		ParseResult(raw, 0).Refused(t, "VALIDATION_FAILED", phrase)
	}
}

func TestAPagedReadHasLineNumbersInPlaceOfContent(t *testing.T) {
	_, editor := start(t, withPlugin, "a", "one\ntwo\n")
	result := editor.Begin("read_file", Args{"file_path": "a"}, Args{"caller": "chat", "page": true}).Wait().OK(t)
	Equal(t, "content", result.Field("content"), nil)
	Contains(t, "the page", fmt.Sprint(result.Field("page")), "1", "one\n", "2", "two")
}

func TestTheActiveFileIsInStatus(t *testing.T) {
	f, editor := start(t, withPlugin, "a", "one\ntwo\n")
	active := Args{"uri": editor.Open("a").URI, "line": 1, "endLine": 2, "selection": "e\nt"}
	editor.On("emend/active", Answer(active, nil))
	Equal(t, "active", editor.Call("status", Args{}).OK(t).Field("active"),
		any(Args{"file_path": f.Path("a"), "line": 1.0, "end_line": 2.0, "selection": "e\nt"}))
}
