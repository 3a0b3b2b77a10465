package lsp

// This file runs commands: the editor's own through executeCommand, and the bridge's.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"emend/edits"
	"emend/lsp/command"
)

const commandPrefix = "emend."

// pageBytes is the most that read_file returns to a caller that asks for pages. Hosts cut longer results.
const pageBytes = 30_000

// callOptions are the second argument of executeCommand.
type callOptions struct {
	Caller string `json:"caller"`
	Agent  string `json:"agent,omitzero"`
	Shared bool   `json:"shared,omitzero"`
	Page   bool   `json:"page,omitzero"`
}

var byUser = callOptions{Caller: "user"}

func (s *server) callerFor(options callOptions) command.Caller {
	caller := command.Caller{
		ID: "editor-" + s.id + "/" + options.Caller, Agent: cmp.Or(options.Agent, options.Caller, s.editor.name),
		Roots: s.roots(), Shared: options.Shared || options.Caller == "", Person: options.Caller == byUser.Caller,
		InEditor: true,
	}
	if options.Page {
		caller.PageBytes = pageBytes
	}
	return caller
}

// execute runs workspace/executeCommand. It calls release once the command has its place in line,
// so that commands on one file run in the order sent and the editor's next message can be read.
func (s *server) execute(ctx context.Context, params []byte, release func()) jsonrpc2.RawMessage {
	request, options, err := s.parseCall(params)
	if err != nil {
		return command.Refusal(err).JSON()
	}
	caller := s.callerFor(options)
	caller.Queued = release
	result := s.Run(ctx, caller, request)
	if caller.Person && !s.editor.hasPlugin && !result.Success {
		s.editor.Tell(result.Message, true) // a plain client drops the result of a code action
	}
	if !options.Page || result.Read.Content == nil {
		return result.JSON()
	}
	page := result.Read.Page()
	result.Read.Content = nil
	return encode(struct {
		*command.Result
		Page string `json:"page"`
	}{result, page})
}

// Run runs a command for the editor or for the bridge.
func (s *server) Run(ctx context.Context, caller command.Caller, request *command.Request) *command.Result {
	if !s.running.TryRLock() {
		return command.Refusal(retryable(edits.Fail(edits.EditorRefused, "the editor is closing; nothing was changed")))
	}
	defer s.running.RUnlock()
	result := s.engine.Run(ctx, caller, request)
	if result.TransactionID != "" || result.Hunks > 0 {
		s.feed.update.after(callDelay)
	}
	return result
}

// query runs a command that changes nothing, as the user. It looks only at the files that have changes.
func (s *server) query(ctx context.Context, name string, arguments map[string]any) *command.Result {
	request, err := command.Parse(name, encode(arguments), s.rules.Limits)
	if err != nil {
		return command.Refusal(err)
	}
	request.SkipsScan = true
	return s.Run(ctx, s.callerFor(byUser), request)
}

// Review shows a review that the bridge has brought.
func (s *server) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	return s.editor.Review(ctx, review)
}

// Unsaved tells the bridge which of the open files have unsaved changes.
func (s *server) Unsaved(ctx context.Context, paths []string) ([]string, error) {
	return s.engine.Unsaved(ctx, paths)
}

// parseCall reads {"command": NAME, "arguments": [ARGUMENTS, OPTIONS]}. A call with no arguments
// is the user's own, from a command palette.
func (s *server) parseCall(raw []byte) (request *command.Request, options callOptions, err error) {
	var params struct {
		Command   string           `json:"command"`
		Arguments []jsontext.Value `json:"arguments"`
	}
	if json.Unmarshal(raw, &params, anyText) != nil || len(params.Arguments) > 2 {
		return nil, options, edits.Fail(edits.ValidationFailed,
			"command must be a string such as %q, and arguments an array that holds one object", "emend.undo")
	}
	if offered := offeredCommands(); !slices.Contains(offered, params.Command) {
		return nil, options, edits.Fail(edits.ValidationFailed, "there is no command %.80q; the commands are %s",
			params.Command, strings.Join(offered, ", "))
	}
	var arguments []byte
	if len(params.Arguments) == 0 {
		options = byUser
	} else {
		arguments = params.Arguments[0]
	}
	if len(params.Arguments) == 2 {
		err = json.Unmarshal(params.Arguments[1], &options, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return nil, options, edits.Fail(edits.ValidationFailed,
			`arguments must hold one object, and after it at most {"caller": NAME, "agent", "shared", "page"}`)
	}
	request, err = command.Parse(strings.TrimPrefix(params.Command, commandPrefix), arguments, s.rules.Limits)
	return request, options, err
}

// offeredCommands returns the names that executeCommand takes.
func offeredCommands() (names []string) {
	for _, row := range command.For(command.Agents, command.People) {
		names = append(names, commandPrefix+row.Name)
	}
	return names
}

// encode spells a plain value as JSON. Bytes of a file that is not UTF-8 become U+FFFD.
func encode(value any) []byte {
	data, err := json.Marshal(value, anyText)
	if err != nil {
		panic(err) // only a channel, a function or a cycle has no JSON
	}
	return data
}
