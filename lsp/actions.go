package lsp

// This file offers Keep and Revert as code actions and code lenses, which any client can show.

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/edits"
	"emend/lsp/command"
)

type actionParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
	Range   protocol.Range `json:"range"`
	Context struct {
		Only []protocol.CodeActionKind `json:"only"`
	} `json:"context"`
}

// changesOf returns the changes of the document that a request names. It calls release first,
// since listing them may need the editor's answer.
func (s *server) changesOf(
	ctx context.Context, raw []byte, release func(),
) (params actionParams, file command.ChangedFile, err error) {
	if err := json.Unmarshal(raw, &params); err != nil {
		return params, file, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
	}
	release()
	// A request for some kinds only is the editor's own, as on save, and must never revert a change.
	if path, open := s.editor.store.Path(params.TextDocument.URI); open && len(params.Context.Only) == 0 {
		if files := s.query(ctx, command.Changes, map[string]any{"file_path": path}).Changes.Files; len(files) > 0 {
			file = files[0]
		}
	}
	return params, file, nil
}

// codeActions returns plain commands, which clients of every age take in place of a CodeAction.
func (s *server) codeActions(ctx context.Context, raw []byte, release func()) ([]protocol.Command, error) {
	params, file, err := s.changesOf(ctx, raw, release)
	actions := []protocol.Command{}
	selected := slices.DeleteFunc(slices.Clone(file.Hunks), func(hunk command.Hunk) bool {
		return !touches(params.Range, hunk)
	})
	for _, hunk := range selected {
		subject := fmt.Sprintf(" %s's change", shorten(hunk.Caller, maxAgentName))
		if len(selected) > 1 {
			subject += fmt.Sprint(" at line ", hunk.Line)
		}
		actions = append(actions, keepAndRevert(subject, map[string]any{"hunk_id": hunk.ID}, hunk)...)
	}
	if len(selected) > 0 && len(file.Hunks) > 1 {
		subject := fmt.Sprintf(" all %d changes in this file", len(file.Hunks))
		actions = append(actions, keepAndRevert(subject, map[string]any{"file_path": file.FilePath}, file.Hunks...)...)
	}
	return actions, err
}

func (s *server) codeLenses(ctx context.Context, raw []byte, release func()) ([]protocol.CodeLens, error) {
	_, file, err := s.changesOf(ctx, raw, release)
	lenses := []protocol.CodeLens{}
	for _, hunk := range file.Hunks {
		start := protocol.Position{Line: uint32(hunk.Line - 1)}
		for _, action := range keepAndRevert("", map[string]any{"hunk_id": hunk.ID}, hunk) {
			lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: start, End: start}, Command: action})
		}
	}
	return lenses, err
}

// maxAgentName is the most that a title shows of an agent's name, in characters.
const maxAgentName = 40

// touches reports whether a selection includes a line of a hunk. A removal has no lines, and
// belongs to those on both sides of it.
func touches(selection protocol.Range, hunk command.Hunk) bool {
	first := hunk.Line - 1
	last := first + edits.CountLines(hunk.New) - 1
	if hunk.New == "" {
		first, last = first-1, first
	}
	end := int(selection.End.Line)
	if selection.End.Character == 0 && selection.End.Line > selection.Start.Line {
		end-- // it ends with the line before
	}
	return int(selection.Start.Line) <= last && first <= end
}

// keepAndRevert returns the two commands for the hunks that the arguments select.
func keepAndRevert(subject string, arguments map[string]any, hunks ...command.Hunk) []protocol.Command {
	action := func(title, name string) protocol.Command {
		return protocol.Command{
			Title: asText(title), Command: commandPrefix + name,
			Arguments: []protocol.LSPAny{encode(arguments), encode(byUser)},
		}
	}
	keep := action("Keep"+subject, command.Keep)
	if slices.ContainsFunc(hunks, func(hunk command.Hunk) bool { return hunk.Edited }) {
		// The title is the question: some editors can show no other.
		subject += ", and your typing in it"
		arguments["require_confirmation"] = false
	} else if slices.ContainsFunc(hunks, func(hunk command.Hunk) bool { return hunk.Unsure }) {
		subject += ", which may be your own"
		arguments["require_confirmation"] = false
	}
	return []protocol.Command{keep, action("Revert"+subject, command.Revert)}
}
