package agents

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/buffers/history"
	"emend/edits/lex"
	"emend/lsp/agents/hosts"
	"emend/lsp/policy"
)

// A phase is the moment at which a host runs a hook.
type phase int

const (
	unknownPhase phase = iota
	atPrompt
	beforeTool
	afterTool
	atStop
	atEnd // of a conversation, as by /clear
	atProbe
)

var phases = map[string]phase{
	"UserPromptSubmit": atPrompt, "BeforeAgent": atPrompt,
	"PreToolUse": beforeTool, "BeforeTool": beforeTool,
	"PostToolUse": afterTool, "PostToolUseFailure": afterTool, "AfterTool": afterTool,
	"Stop": atStop, "StopFailure": atStop, "AfterAgent": atStop,
	"SessionEnd":     atEnd,
	hosts.ProbeEvent: atProbe,
}

// An event is a hook's input. The hosts agree on most names, and opencode's plugin follows them.
type event struct {
	Name     string         `json:"hook_event_name"`
	Session  string         `json:"session_id"`
	Subagent string         `json:"agent_id"`
	Prompt   string         `json:"prompt"`
	Tool     string         `json:"tool_name"`
	ToolID   string         `json:"tool_use_id"`
	Input    jsontext.Value `json:"tool_input"`
	Response jsontext.Value `json:"tool_response"`
	Duration float64        `json:"duration_ms"`

	hosts.Situation
}

func parseEvent(input []byte) (*event, error) {
	e := new(event)
	if err := json.Unmarshal(input, e, hosts.Lenient); err != nil {
		return nil, fmt.Errorf("cannot read the event: %w", err)
	}
	if e.Name == "" {
		return nil, errors.New("the event has no hook_event_name")
	}
	cwd, err := policy.Canonical(cmp.Or(e.Cwd, "."))
	e.Cwd = cwd
	return e, err
}

// toolKey pairs a tool's two events. Gemini CLI gives a call no id.
func (e *event) toolKey() string { return cmp.Or(e.ToolID, callKey(e.Tool, e.Input)) }

// callKey names a call by what it says, however its JSON was spelled on the way.
func callKey(tool string, arguments jsontext.Value) string {
	arguments = arguments.Clone()
	if arguments.Canonicalize(hosts.Lenient) != nil {
		arguments = nil
	}
	return history.VersionOf(tool + string(arguments))
}

// A toolInput has the arguments of the hosts' own tools that matter here.
type toolInput map[string]any

func (e *event) input() toolInput {
	var input toolInput
	_ = json.Unmarshal(e.Input, &input, hosts.Lenient) // any other shape names no file
	return input
}

// text returns the first of the fields that holds a string.
func (input toolInput) text(fields ...string) string {
	for _, field := range fields {
		if value, _ := input[field].(string); value != "" {
			return value
		}
	}
	return ""
}

// inBackground reports whether a command may go on after its end has been reported: it asked to, it starts a job with
// &, or Claude Code has moved it there at its time-out.
func (e *event) inBackground() bool {
	input := e.input()
	var response toolInput
	_ = json.Unmarshal(e.Response, &response, hosts.Lenient) // any other shape tells nothing
	return input["run_in_background"] == true || input["is_background"] == true ||
		response.text("backgroundTaskId") != "" || startsJob(input.text("command"))
}

// startsJob reports whether a command line has an & that ends a command, and no wait after it.
func startsJob(line string) bool {
	regions := lex.ForPath("command.sh").Regions(line)
	for at := strings.LastIndexByte(line, '&'); at >= 0; at = strings.LastIndexByte(line[:at], '&') {
		isQuoted := slices.ContainsFunc(regions, func(r lex.Region) bool { return r.Start <= at && at < r.End })
		isOperator := at > 0 && strings.ContainsAny(line[at-1:at], `&|<>\`) || strings.IndexAny(line[at+1:], "&>") == 0
		if !isQuoted && !isOperator {
			return !slices.Contains(strings.Fields(strings.ReplaceAll(line[at:], ";", " ")), "wait")
		}
	}
	return false
}

// texts returns every string among the arguments.
func texts(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, texts(item)...)
		}
	case map[string]any:
		for _, item := range value {
			all = append(all, texts(item)...)
		}
	}
	return all
}

func (input toolInput) patch() string { return input.text("command", "patchText", "patch", "input") }

// files returns the canonical paths that an edit tool names, and the old name of each that it moves. A patch is
// only searched for its headers, since the host may accept one that emend's parser refuses.
func (input toolInput) files(cwd string) (paths []string, moves map[string]string) {
	add := func(name string) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(cwd, name)
		}
		paths = append(paths, policy.CanonicalOrSame(name))
	}
	if name := input.text("file_path", "filePath", "notebook_path"); name != "" {
		add(name)
	}
	moves = map[string]string{}
	for line := range strings.Lines(input.patch()) {
		switch header, name, _ := strings.Cut(strings.TrimSpace(line), ": "); header {
		case "*** Add File", "*** Update File", "*** Delete File":
			add(name)
		case "*** Move to":
			add(name)
			if len(paths) > 1 {
				moves[paths[len(paths)-1]] = paths[len(paths)-2]
			}
		}
	}
	return paths, moves
}
