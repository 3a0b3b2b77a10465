package harness

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
)

// AgentOptions say what kind of MCP host to be. The zero value runs `emend mcp` in the root and
// cannot be asked anything.
type AgentOptions struct {
	Command         *exec.Cmd // another command line, folder, environment or server
	Name            string    // of the host, by which emend knows an agent
	ProtocolVersion string
	Elicit          Handler // answers elicitation/create
	Roots           Handler // answers roots/list
}

// An Agent is a small MCP client over stdio.
type Agent struct {
	*Peer
	Instructions string
}

// StartAgent starts an MCP server and initializes it.
func (w *Workspace) StartAgent(options AgentOptions) (*Agent, error) {
	peer, err := w.StartMCP(cmp.Or(options.Command, w.Command("mcp")))
	if err != nil {
		return nil, err
	}
	peer.On("ping", Answer(Args{}, nil))
	capabilities := Args{}
	if options.Elicit != nil {
		capabilities["elicitation"] = Args{}
		peer.On("elicitation/create", options.Elicit)
	}
	if options.Roots != nil {
		capabilities["roots"] = Args{}
		peer.On("roots/list", options.Roots)
	}
	var answer struct {
		Instructions string `json:"instructions"`
	}
	err = peer.Request("initialize", Args{
		"protocolVersion": cmp.Or(options.ProtocolVersion, "2025-06-18"),
		"capabilities":    capabilities,
		"clientInfo":      Args{"name": cmp.Or(options.Name, "harness"), "version": "1"},
	}, &answer)
	if err != nil {
		return nil, err
	}
	peer.Notify("notifications/initialized", nil)
	return &Agent{peer, answer.Instructions}, nil
}

// StartMCP starts an MCP server and says nothing to it yet.
func (w *Workspace) StartMCP(cmd *exec.Cmd) (*Peer, error) { return w.startPeer(cmd, lineFraming) }

// Call runs a command as a tool.
func (a *Agent) Call(name string, arguments any) *Result { return a.Begin(name, arguments).Wait() }

// Begin sends a command, asking for progress, without waiting for its result.
func (a *Agent) Begin(name string, arguments any) Running {
	token := time.Now().Format(time.RFC3339Nano)
	call := a.Send("tools/call", Args{"name": name, "arguments": arguments, "_meta": Args{"progressToken": token}})
	return Running{
		Cancel: func() { a.Notify("notifications/cancelled", Args{"requestId": call.ID}) },
		Wait: func() *Result {
			reply, err := awaitTool(call)
			if err != nil {
				return &Result{Err: err}
			}
			result := ParseResult([]byte(reply.Text), reply.Elapsed)
			result.Content = lineNumbers.ReplaceAllString(reply.Page, "")
			if result.Err == nil && reply.IsError == result.Success {
				result.Err = fmt.Errorf("isError is %t for %s", reply.IsError, result)
			}
			return result
		},
	}
}

var lineNumbers = regexp.MustCompile(`(?m)^\d+\t`)

// A ToolReply is the answer of any server's tool.
type ToolReply struct {
	Text    string
	Page    string // the second block, in which read_file gives the numbered text
	IsError bool
	Elapsed time.Duration
}

// Tool calls a tool whose answer need not be one of emend's results.
func (a *Agent) Tool(name string, arguments any) (ToolReply, error) {
	return awaitTool(a.Send("tools/call", Args{"name": name, "arguments": arguments}))
}

func awaitTool(call *Pending) (ToolReply, error) {
	raw, elapsed, err := call.Wait()
	if err != nil {
		return ToolReply{}, err
	}
	var reply struct {
		IsError bool `json:"isError"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	if err := json.Unmarshal(raw, &reply); err != nil || len(reply.Content) == 0 {
		return ToolReply{}, fmt.Errorf("not a tool's text: %.2000s", []byte(raw))
	}
	answer := ToolReply{Text: reply.Content[0].Text, IsError: reply.IsError, Elapsed: elapsed}
	if len(reply.Content) > 1 {
		answer.Page = reply.Content[1].Text
	}
	return answer, nil
}
