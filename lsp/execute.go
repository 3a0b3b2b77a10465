package lsp

import (
	"bytes"
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/policy"
)

const commandPrefix = "emend."

// execute runs workspace/executeCommand. It calls release once the command has its place in line,
// so that commands on one file run in the order sent and the editor's next message can be read.
func (s *server) execute(ctx context.Context, params []byte, release func()) *command.Result {
	request, name, err := parseCall(params, s.limits)
	if err != nil {
		return command.Refusal(err)
	}
	caller := command.Caller{
		ID: "editor-" + s.id + "/" + name, Roots: s.folders, Person: name == "user", InEditor: true, Queued: release,
	}
	return s.Run(ctx, caller, request)
}

// Run runs a command for the editor or for the bridge.
func (s *server) Run(ctx context.Context, caller command.Caller, request *command.Request) *command.Result {
	if !s.running.TryRLock() {
		return command.Refusal(edits.Fail(edits.EditorRefused, "the editor is closing; nothing was changed").Hint("Call again."))
	}
	defer s.running.RUnlock()
	defer s.noteActivity()
	return s.engine.Run(ctx, caller, request)
}

// Review shows a review that the bridge has brought.
func (s *server) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	return s.editor.Review(ctx, review)
}

// Unsaved tells the bridge which of the open files have unsaved changes.
func (s *server) Unsaved(ctx context.Context, paths []string) ([]string, error) {
	return s.engine.Unsaved(ctx, paths)
}

// parseCall reads {"command": NAME, "arguments": [ARGUMENTS, {"caller": CALLER}]}. It goes over
// the arguments once, since they may hold whole files. A call with none is the user's own, from a
// command palette.
func parseCall(params []byte, limits policy.Limits) (request *command.Request, caller string, err error) {
	var name string
	if err := json.UnmarshalDecode(decoderOf(member(params, "command")), &name); err != nil {
		return nil, "", edits.Fail(edits.ValidationFailed, "command must be a string such as %q", commandPrefix+"multi_edit")
	}
	name, named := strings.CutPrefix(name, commandPrefix)
	if !named {
		return nil, "", edits.Fail(edits.ValidationFailed, "there is no command %.80q; emend's begin with %q", name, commandPrefix)
	}
	arguments := member(params, "arguments")
	items, isList := bytes.CutPrefix(arguments, []byte("["))
	switch items = skipSeparator(items); {
	case len(arguments) == 0 || arguments[0] == 'n' || isList && bytes.HasPrefix(items, []byte("]")):
		request, err = command.Parse(name, nil, limits)
		return request, "user", err
	case !isList:
		return nil, "", edits.Fail(edits.ValidationFailed, "arguments must be an array that holds one object")
	}
	decoder := decoderOf(items)
	if request, err = command.ParseNext(name, decoder, limits); err != nil {
		return nil, "", err
	}
	var from struct {
		Caller string `json:"caller"`
	}
	rest := skipSeparator(items[decoder.InputOffset():])
	if !bytes.HasPrefix(rest, []byte("]")) && json.UnmarshalDecode(decoderOf(rest), &from, json.RejectUnknownMembers(true)) != nil {
		return nil, "", edits.Fail(edits.ValidationFailed, `arguments must hold one object, and after it at most {"caller": NAME}`)
	}
	return request, from.Caller, nil
}

// member returns object from the value of the named member on, or nil.
func member(object []byte, name string) []byte {
	decoder := decoderOf(object, anyText)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err == nil && token.String() == name {
			return skipSeparator(object[decoder.InputOffset():])
		}
		if err != nil || decoder.SkipValue() != nil {
			break
		}
	}
	return nil
}

func skipSeparator(data []byte) []byte { return bytes.TrimLeft(data, " \t\r\n:,") }

// decoderOf reads data in place, which jsontext does for a bytes.Buffer.
func decoderOf(data []byte, options ...jsontext.Options) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), options...)
}
