package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.lsp.dev/uri"

	. "emend/e2e/harness"
)

// npmAgent is npm's client. Like most hosts, it hands emend no EMEND_HOME.
func npmAgent(t *testing.T, f *Fixture) *Agent {
	script, err := filepath.Abs("mcp-client.mjs")
	Must(t, err)
	node, err := Tool("node")
	Must(t, err)
	peer, err := f.StartMCP(f.Program(node, script))
	Must(t, err)
	return &Agent{Peer: peer}
}

func TestNpmsClientFollowsNeovimAsItComesAndGoes(t *testing.T) {
	t.Parallel()
	f := New(t, "a.txt", "one\n")
	agent := npmAgent(t, f)
	for _, word := range []string{"one", "disk"} {
		n := f.Neovim(NeovimOptions{Plugin: true})
		Must(t, n.Open("a.txt"))
		Must(t, n.Keys("otyped<Esc>"))
		read := agent.Call("read_file", Args{"file_path": "a.txt"}).OK(t)
		Equal(t, "the read", []any{read.Content, read.Dirty, read.Source}, []any{word + "\ntyped\n", true, "buffer"})
		edited := agent.Call("multi_edit", Batch("a.txt", "typed", "edited")).OK(t)
		Equal(t, "on_disk", edited.Field("on_disk"), any(false))
		n.WantText(t, "", word+"\nedited\n")
		Must(t, n.Keys("u"))
		n.WantText(t, "", word+"\ntyped\n")
		f.Want("a.txt", word+"\n")

		n.Kill()
		Equal(t, "applied_to", agent.Call("multi_edit", Batch("a.txt", word, "disk")).OK(t).AppliedTo, "disk")
	}
	corrected := agent.Call("edit_file", single("a.txt", "disk", "x")).Refused(t, "USER_CORRECTED")
	Equal(t, "feedback", corrected.Feedback, "asked by elicitation")
}

func TestTheToolListIsSmallAndPlain(t *testing.T) {
	t.Parallel()
	f := New(t)
	raw, _, err := f.Agent(AgentOptions{}).Send("tools/list", Args{}).Wait()
	Must(t, err)
	isPlain := !strings.Contains(string(raw), "$ref") && !strings.Contains(string(raw), `Of"`)
	if len(raw) >= 8000 || !isPlain {
		t.Errorf("%d bytes: %s", len(raw), raw)
	}
	var list mcp.ListToolsResult
	raw, _, err = npmAgent(t, f).Send("tools/list", Args{}).Wait()
	Must(t, err)
	Must(t, json.Unmarshal(raw, &list))
	readOnly := map[string]bool{}
	for _, tool := range list.Tools {
		readOnly[tool.Name] = tool.Annotations.ReadOnlyHint
	}
	Equal(t, "the tools", readOnly, map[string]bool{
		"read_file": true, "status": true, "edit_file": false, "multi_edit": false, "multi_edit_files": false,
		"replace_file_contents": false, "apply_patch": false, "undo": false,
	})
}

func TestElicitationOnEveryProtocolVersion(t *testing.T) {
	each(t, map[string]string{"old": "2025-06-18", "newest": ""}, func(t *testing.T, version string) {
		f := New(t, "a", "1\n")
		var answer *mcp.ElicitResult
		var question string
		client := mcp.NewClient(&mcp.Implementation{Name: "go"}, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				question = request.Params.Message
				return answer, nil
			},
		})
		transport := &mcp.CommandTransport{Command: f.Command("mcp")}
		session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		Must(t, err)
		defer session.Close()
		Equal(t, "a new protocol", session.InitializeResult().ProtocolVersion >= "2026-07-28", version == "")
		ask := func(action, choice string) *Result {
			answer = &mcp.ElicitResult{Action: action, Content: Args{"choice": choice, "feedback": "use 3"}}
			params := &mcp.CallToolParams{Name: "edit_file", Arguments: single("a", "1", "```")}
			result, err := session.CallTool(t.Context(), params)
			Must(t, err)
			return ParseResult([]byte(result.Content[0].(*mcp.TextContent).Text), 0)
		}
		ask("decline", "Accept").Refused(t, "REVIEW_UNAVAILABLE")
		ask("cancel", "Accept").Refused(t, "REVIEW_UNAVAILABLE")
		ask("accept", "Reject").Refused(t, "USER_REJECTED")
		Equal(t, "feedback", ask("accept", "Correct").Refused(t, "USER_CORRECTED").Feedback, "use 3")
		f.Want("a", "1\n")
		ask("accept", "Accept").OK(t)
		f.Want("a", "```\n")
		Contains(t, "the question", question, "``````diff\nEdit a", "-1\n+```\n``````")
	})
}

func TestAReviewReportsProgressAndEndsWithItsCaller(t *testing.T) {
	each(t, map[string]func(*Agent, Running){
		"cancels":  func(_ *Agent, call Running) { call.Cancel() },
		"hangs up": func(agent *Agent, _ Running) { agent.CloseInput() },
		"dies":     func(agent *Agent, _ Running) { agent.Kill() },
	}, func(t *testing.T, leave func(*Agent, Running)) {
		f := New(t, "a", "1\n")
		editor, agent := f.Editor(EditorOptions{Plugin: true}), f.Agent(AgentOptions{})
		verdicts := editor.HoldReviews()
		call := agent.Begin("edit_file", single("a", "1", "2"))
		awaitReviews(t, editor, 1)
		Eventually(t, "progress", func() bool { return len(agent.Received("notifications/progress")) > 0 })
		leave(agent, call)
		Eventually(t, "the review to close", func() bool { return len(editor.Received("emend/closeReview")) == 1 })
		verdicts <- Verdict{Choice: Accept}
		Equal(t, "the text", editor.Call("read_file", Args{"file_path": "a"}).OK(t).Content, "1\n")
	})
}

func TestAnAgentThatEntersAWorktreeEditsIt(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n", "../worktree/a", "1\n")
	var root atomic.Value
	atHome := f.Command("mcp")
	atHome.Dir = f.Scratch
	agent := f.Agent(AgentOptions{Command: atHome, Roots: func(*Message) (any, error) {
		return Args{"roots": []Args{{"uri": uri.File(root.Load().(string))}}}, nil
	}})
	root.Store(f.Scratch)
	agent.Call("multi_edit", Batch("a", "1", "2")).Refused(t, "OUTSIDE_WORKSPACE", "too wide")
	root.Store(f.Root)
	agent.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	root.Store(f.Path("../worktree"))
	agent.Call("multi_edit", Batch("a", "1", "3")).OK(t)
	Equal(t, "the texts", []string{f.Read("a"), f.Read("../worktree/a")}, []string{"2\n", "3\n"})
}

func TestCallsInTheUsualMultiEditShapeWork(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1 1\n")
	agent := f.Agent(AgentOptions{})
	all := []Args{{"old_string": "1", "new_string": "2", "replace_all": true}}
	agent.Call("multi_edit", Args{
		"file_path": f.Path("a"), "edits": all, "dry_run": false, "backup": true, "include_content": false,
	}).OK(t)
	agent.Call("multi_edit_files", Args{
		"files": []Args{Batch(f.Path("a"), "2 2", "3")}, "backup": false, "include_content": true,
	}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"a": "3\n", "a.bak": "1 1\n"})
	Contains(t, "the instructions", agent.Instructions, "multi_edit", "verbatim", "feedback")
}

func TestPipelinedCallsKeepTheirOrder(t *testing.T) {
	each(t, map[string]bool{"on disk": false, "in an editor": true}, func(t *testing.T, inEditor bool) {
		f := New(t, "a", "<0>")
		if inEditor {
			editor := f.Editor(EditorOptions{})
			editor.Open("a")
			Must(t, editor.Settle())
		}
		agent := f.Agent(AgentOptions{})
		var calls []Running
		for i := range 50 {
			step := Batch("a", fmt.Sprint("<", i, ">"), fmt.Sprint("<", i+1, ">"))
			calls = append(calls, agent.Begin("multi_edit", step))
		}
		for _, call := range calls {
			call.Wait().OK(t)
		}
	})
}

func TestABatchIsAnsweredAsOne(t *testing.T) {
	t.Parallel()
	text := "é\"😀\n"
	hello := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`
	read := `{"jsonrpc":"2.0","id":%d,"method":"tools/call",` +
		`"params":{"name":"read_file","arguments":{"file_path":"a"}}}`
	batch := fmt.Sprintf(`[{"jsonrpc":"2.0","method":"notifications/initialized"},`+read+","+read+"]\n", 2, 3)
	out := Run(New(t, "a", text).Command("mcp"), hello+"\n"+batch)
	var answers []struct{ Result mcp.CallToolResult }
	Must(t, json.Unmarshal([]byte(strings.Split(out.Stdout, "\n")[1]), &answers))
	Equal(t, "answers", len(answers), 2)
	Equal(t, "the page", answers[1].Result.Content[1].(*mcp.TextContent).Text, "1\t"+text)
}

func TestBadLinesAreAnsweredAndSurvived(t *testing.T) {
	t.Parallel()
	f := New(t, "a", "1\n")
	agent := f.Agent(AgentOptions{})
	lines := []string{"{oops", "[]", `"text"`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, strings.Repeat("[", 1e5)}
	agent.SendRaw(strings.Join(lines, "\n") + "\n\n")
	if _, err := agent.Tool("no_such_tool", Args{}); errorCode(err) != -32602 {
		t.Errorf("an unknown tool gives %v", err)
	}
	agent.Call("multi_edit", "text").Refused(t, "VALIDATION_FAILED", "must be an object")
	if runtime.GOOS != "windows" { // where arguments are UTF-16
		notUTF8 := f.Run("call", "multi_edit", "{\"file_path\": \"\xff\"}")
		ParseResult([]byte(notUTF8.Stdout), 0).Refused(t, "VALIDATION_FAILED", "UTF-8")
	}
	agent.Call("multi_edit", Batch("a", "1", "2")).OK(t)
	Equal(t, "answers", len(agent.Received("")), len(lines))
}
