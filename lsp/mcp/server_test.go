package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from %.600s", phrase, text)
		}
	}
}

// project returns a new folder whose file a has the text.
func project(t *testing.T, text string) string {
	folder := must(policy.Canonical(t.TempDir()))
	if err := os.WriteFile(filepath.Join(folder, "a"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return folder
}

func newServer(t *testing.T, roots ...string) *Server {
	rules := must(policy.Load(t.TempDir(), nil))
	return &Server{Router: bridge.NewRouter(rules), Limits: rules.Limits, Roots: roots, Version: "test"}
}

// start runs a server until the test ends, and returns the host's ends of its pipes.
func start(t *testing.T, server *Server) (io.ReadCloser, io.WriteCloser) {
	fromHost, toServer := io.Pipe()
	fromServer, toHost := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		server.Serve(t.Context(), fromHost, toHost)
	}()
	t.Cleanup(func() {
		_, _ = toHost.Close(), fromHost.Close()
		<-ended
	})
	return fromServer, toServer
}

// A host is the SDK's client.
type host struct {
	*sdk.ClientSession
	client *sdk.Client
}

// onEachVersion runs a test with a session, and in the stateless protocol.
func onEachVersion(t *testing.T, test func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host)) {
	for _, version := range []string{"2025-06-18", statelessVersion} {
		t.Run(version, func(t *testing.T) {
			test(t, func(server *Server, options *sdk.ClientOptions) host {
				in, out := start(t, server)
				client := sdk.NewClient(&sdk.Implementation{Name: "claude-code"}, options)
				transport := &sdk.IOTransport{Reader: in, Writer: out}
				wanted := &sdk.ClientSessionOptions{ProtocolVersion: version}
				session := must(client.Connect(t.Context(), transport, wanted))
				if agreed := session.InitializeResult().ProtocolVersion; agreed != version {
					t.Fatalf("the version is %s", agreed)
				}
				return host{session, client}
			})
		})
	}
}

// call returns the result's blocks, each on lines of its own.
func (h host) call(name string, arguments object) string {
	meta := sdk.Meta{"progressToken": "p", "mode": "plan"}
	params := &sdk.CallToolParams{Name: name, Arguments: arguments, Meta: meta}
	var blocks []string
	for _, block := range must(h.CallTool(context.Background(), params)).Content {
		blocks = append(blocks, block.(*sdk.TextContent).Text)
	}
	return strings.Join(blocks, "\n")
}

var (
	readA   = object{"file_path": "a"}
	reviewA = object{"file_path": "a", "old_string": "1", "new_string": "```"}
)

// script sends lines, closes the input and returns all the answers.
func script(server *Server, lines ...string) string {
	var out bytes.Buffer
	server.Serve(context.Background(), strings.NewReader(strings.Join(lines, "\n")), &out)
	return out.String()
}

func request(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params)
}

func TestTheToolListIsSmallAndForAgents(t *testing.T) {
	list := func() string { return script(newServer(t), request(1, "tools/list", "{}")) }
	if answer := list(); len(answer) >= 8000 || answer != list() {
		t.Errorf("the tool list has %d bytes, or differs from one start to the next", len(answer))
	}
	onEachVersion(t, func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host) {
		h := connect(newServer(t, project(t, "")), nil)
		var names []string
		for _, tool := range must(h.ListTools(t.Context(), nil)).Tools {
			if names = append(names, tool.Name); tool.Meta["anthropic/alwaysLoad"] != true {
				t.Errorf("%s has to be searched for", tool.Name)
			}
		}
		const want = "read_file multi_edit multi_edit_files edit_file replace_file_contents apply_patch undo status"
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the tools are %s", got)
		}
		for _, name := range []string{command.Revert, command.FollowWrites, "nonsense"} {
			if _, err := h.CallTool(t.Context(), &sdk.CallToolParams{Name: name}); err == nil {
				t.Errorf("%s can be called", name)
			}
		}
	})
}

func TestAReadIsAPageOfNumberedText(t *testing.T) {
	onEachVersion(t, func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host) {
		root := project(t, strings.Repeat("é \"quoted\"\n", 20_000))
		read := connect(newServer(t, root), nil).call("read_file", readA)
		contains(t, read, `"next_offset":`, "}\n1\té \"quoted\"\n2\té")
		if len(read) > 30_000 || len(read) < 25_000 || strings.Contains(read, `"content"`) {
			t.Errorf("%d bytes: %.300s", len(read), read)
		}
	})
}

//nolint:staticcheck // the newest protocol deprecates roots, but hosts list them
func TestTheHostsRootsCountAtEachCall(t *testing.T) {
	checkout, worktree, home := project(t, "checkout"), project(t, "worktree"), project(t, "home")
	t.Chdir(project(t, "started"))
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	onEachVersion(t, func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host) {
		asked, fixed := connect(newServer(t), nil), connect(newServer(t, checkout), nil)
		contains(t, asked.call("read_file", readA), "1\tstarted")
		for folder, want := range map[string]string{
			checkout: "1\tcheckout", worktree: "1\tworktree", home: "too wide", home + "-gone": "not a folder",
		} {
			root := &sdk.Root{URI: string(uri.File(folder))}
			asked.client.AddRoots(root)
			fixed.client.AddRoots(root)
			contains(t, asked.call("read_file", readA), want)
			contains(t, fixed.call("read_file", readA), "1\tcheckout")
			asked.client.RemoveRoots(root.URI)
		}
	})
	t.Chdir(home)
	contains(t, script(newServer(t), request(1, methodCallTool, `{"name":"status"}`)), "OUTSIDE_WORKSPACE", "too wide")
}

func TestAHostThatDoesNotListItsRoots(t *testing.T) {
	t.Chdir(project(t, "started"))
	listed := object{"roots": []object{{"uri": uri.File(project(t, "listed"))}}}
	var answer atomic.Value
	in, out := start(t, newServer(t))
	conn := wire.NewLineConn(in, out, 1<<20, func() {})
	conn.Go(t.Context(), func(ctx context.Context, _ *jsonrpc2.Request) (any, error) {
		switch answer.Load() {
		case "nothing":
			jsonrpc2.Async(ctx)
			<-ctx.Done()
		case "roots":
			return listed, nil
		}
		return nil, errors.New("it cannot")
	})
	must(conn.Call(t.Context(), "initialize", object{"capabilities": object{"roots": object{}}}, nil))
	read := func(how string) string {
		answer.Store(how)
		var result toolResult
		must(conn.Call(t.Context(), methodCallTool, object{"name": "read_file", "arguments": readA}, &result))
		return result.Content[len(result.Content)-1].Text
	}
	contains(t, read("an error"), "started")
	contains(t, read("nothing"), "started")
	for read("roots") != "1\tlisted" { // it now gets little time, so it may need several tries
		continue
	}
	contains(t, read("an error"), "CANCELLED", "did not say which folders", `"retryable":true`)
}

func TestAReviewIsElicited(t *testing.T) {
	onEachVersion(t, func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host) {
		var answer atomic.Pointer[sdk.ElicitResult]
		progress := make(chan string, 100)
		h := connect(newServer(t, project(t, "1\n")), &sdk.ClientOptions{
			ElicitationHandler: func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				contains(t, request.Params.Message, "``````diff\nEdit a", "-1\n+```\n``````")
				return answer.Load(), nil
			},
			ProgressNotificationHandler: func(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
				progress <- request.Params.Message
			},
		})
		for _, c := range []struct{ action, choice, want string }{
			{"cancel", "Accept", "REVIEW_UNAVAILABLE"},
			{"decline", "Accept", "REVIEW_UNAVAILABLE"},
			{"accept", "Reject", "USER_REJECTED"},
			{"accept", "Correct", `"feedback":"use 3"`},
			{"accept", "Accept", `"user_approved":true`},
		} {
			answer.Store(&sdk.ElicitResult{Action: c.action, Content: object{"choice": c.choice, "feedback": "use 3"}})
			contains(t, h.call("edit_file", reviewA), c.want)
		}
		contains(t, <-progress, "review the change in Claude Code")
	})
}

func TestAPausedCallTakesOnlyItsOwnAnswer(t *testing.T) {
	root := project(t, "1\n")
	in, out := start(t, newServer(t, root))
	conn := wire.NewLineConn(in, out, 1<<20, func() {})
	conn.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	call := func(arguments object, state string) (result toolResult) {
		must(conn.Call(t.Context(), methodCallTool, object{
			"name": "edit_file", "arguments": arguments, "requestState": state,
			"inputResponses": object{methodElicit: object{"action": "accept", "content": object{"choice": "Accept"}}},
			"_meta": object{
				"io.modelcontextprotocol/protocolVersion":    statelessVersion,
				"io.modelcontextprotocol/clientCapabilities": object{"elicitation": object{}},
			},
		}, &result))
		return result
	}
	state := call(reviewA, "").RequestState
	another := object{"file_path": "a", "old_string": "1", "new_string": "2"}
	contains(t, call(another, state).Content[0].Text, "must repeat")
	contains(t, call(reviewA, state).Content[0].Text, "is over")
	if text := must(os.ReadFile(filepath.Join(root, "a"))); string(text) != "1\n" {
		t.Errorf("the file holds %q", text)
	}
}

func TestPrepareSeesAndMayRefuseEachCall(t *testing.T) {
	onEachVersion(t, func(t *testing.T, connect func(*Server, *sdk.ClientOptions) host) {
		server := newServer(t, project(t, ""))
		server.Prepare = func(call *Call) error {
			return edits.Fail(edits.PermissionDenied, "%s, %s, %s, %s",
				call.Client, call.Caller.Agent, call.Request.Command.Name, call.Meta["mode"])
		}
		contains(t, connect(server, nil).call("read_file", readA), "claude-code, Claude Code, read_file, plan")
	})
}

func TestAScriptsCallsRunInOrderAndAreAllAnswered(t *testing.T) {
	root := project(t, "<0>")
	const firstID = 1<<53 + 1
	lines := []string{request(0, "initialize", `{"protocolVersion":"2099-01-01"}`), request(1, "ping", "{}")}
	for i := range 20 {
		arguments := fmt.Sprintf(`{"file_path":"a","edits":[{"old_string":"<%d>","new_string":"<%d>"}]}`, i, i+1)
		lines = append(lines, request(firstID+i, methodCallTool, `{"name":"multi_edit","arguments":`+arguments+`}`))
	}
	answers := script(newServer(t, root), append(lines, request(2, methodCallTool, `{"name":"undo"}`))...)
	contains(t, answers, `"protocolVersion":"2025-11-25"`, `"id":9007199254740993,"result"`, `"id":2,"result"`)
	text := must(os.ReadFile(filepath.Join(root, "a")))
	if string(text) != "<19>" || strings.Contains(answers, "isError") {
		t.Errorf("the file holds %q after %s", text, answers)
	}
}

func TestWhatCannotBeServedIsRefused(t *testing.T) {
	server := newServer(t, project(t, "1\n"))
	server.Limits.MessageBytes = 1000
	review := string(must(json.Marshal(object{"name": "edit_file", "arguments": reviewA})))
	contains(t, script(server,
		request(1, methodCallTool, `{"name":"apply_patch","arguments":{"patch":"`+strings.Repeat("x", 1000)+`"}}`),
		request(2, "tools/list", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2099-01-01"}}`),
		request(3, "prompts/list", "{}"),
		request(4, methodCallTool, review),
	), `"id":1,"result"`, "LIMIT_EXCEEDED", `"id":2,"error":{"code":-32022`,
		`"id":3,"error":{"code":-32601`, `"id":4,"result"`)
}
