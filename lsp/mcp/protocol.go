package mcp

// This file declares the parts of MCP's messages that emend reads or writes.

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"emend/lsp/command"
)

// In statelessVersion there is no initialize: each request describes its client. Nor can a server
// ask its client anything; see rounds.go.
const statelessVersion = "2026-07-28"

// versions are those that emend speaks, the newest first.
var versions = []string{statelessVersion, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

const (
	methodCallTool  = "tools/call"
	methodCancelled = "notifications/cancelled"
	methodProgress  = "notifications/progress"
	methodListRoots = "roots/list"
	methodElicit    = "elicitation/create"
)

type object = map[string]any

// With the experimental capability, Codex tells in each call what its sandbox may write.
var capabilities = object{"tools": object{}, "experimental": object{"codex/sandbox-state-meta": object{}}}

// params has the parameters of every method that emend serves.
type params struct {
	ProtocolVersion string             `json:"protocolVersion"`
	ClientInfo      clientInfo         `json:"clientInfo"`
	Capabilities    clientCapabilities `json:"capabilities"`

	Name           string                    `json:"name"`
	Arguments      jsontext.Value            `json:"arguments"`
	RequestState   string                    `json:"requestState"`
	InputResponses map[string]jsontext.Value `json:"inputResponses"`

	RequestID jsontext.Value `json:"requestId"`

	Meta struct {
		ProgressToken   jsontext.Value     `json:"progressToken"`
		ProtocolVersion string             `json:"io.modelcontextprotocol/protocolVersion"`
		ClientInfo      clientInfo         `json:"io.modelcontextprotocol/clientInfo"`
		Capabilities    clientCapabilities `json:"io.modelcontextprotocol/clientCapabilities"`
		Others          object             `json:",embed"`
	} `json:"_meta"`
}

func (p *params) isStateless() bool { return p.Meta.ProtocolVersion >= statelessVersion }

type client struct {
	clientInfo
	clientCapabilities
}

type clientInfo struct {
	Name string `json:"name"`
}

type clientCapabilities struct {
	Roots       *struct{} `json:"roots"`
	Elicitation *struct {
		Form *struct{} `json:"form"`
		URL  *struct{} `json:"url"`
	} `json:"elicitation"`
}

// showsForms holds too for a client that names no kind of elicitation, since forms came first.
func (c clientCapabilities) showsForms() bool {
	return c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

func unsupportedVersion(requested string) error {
	const code = -32022
	data, _ := json.Marshal(object{"supported": versions, "requested": requested}) // the code says enough
	return &jsonrpc2.Error{Code: code, Message: "unsupported protocol version", Data: data}
}

// tools leaves out the annotations that have their default: a write may destroy, and is not idempotent.
func tools() []object {
	var list []object
	for _, c := range command.For(command.Agents) {
		annotations := object{"openWorldHint": false}
		if c.ReadOnly {
			annotations["readOnlyHint"] = true
		}
		list = append(list, object{
			"name": c.Name, "title": c.Title, "description": c.Description, "inputSchema": c.Schema(),
			"annotations": annotations,
			"_meta":       object{"anthropic/alwaysLoad": true}, // or Claude Code makes its model search for it
		})
	}
	return list
}

// A toolResult answers a tool call or, with InputRequests, asks the host something first.
type toolResult struct {
	Content       []textBlock `json:"content,omitzero"`
	IsError       bool        `json:"isError,omitzero"`
	ResultType    string      `json:"resultType"`
	RequestState  string      `json:"requestState,omitzero"`
	InputRequests object      `json:"inputRequests,omitzero"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// toolResultOf gives a file's text a block of its own, so that the model reads it unescaped.
func toolResultOf(result *command.Result) *toolResult {
	fields := *result
	fields.Read.Content = nil
	blocks := []textBlock{{"text", string(fields.JSON())}}
	if page := result.Read.Page(); page != "" { // models' APIs refuse an empty block
		blocks = append(blocks, textBlock{"text", page})
	}
	return &toolResult{Content: blocks, IsError: !result.Success, ResultType: "complete"}
}
