package plan

// This file plans the edits that need no retyping: blocks, moves and insertions at either end.

import (
	"strings"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/diff"
	"emend/lsp/command"
)

// mostShownBytes bounds the lines that one refusal shows of a block.
const mostShownBytes = 20 << 10

// An UnseenError refuses an edit of a block that the caller has not seen as it is now. Its result
// shows the block, so the same call then succeeds.
type UnseenError struct {
	error
	File  *File
	Shown []Span // of the file's text
}

func (e UnseenError) Unwrap() error { return e.error }

// planPastes puts the clips that a part has cut into the other files that it names.
func (p *planner) planPastes(index int, t Target) error {
	clips := p.clips
	for i, paste := range p.request.Parts[index].Pastes {
		file := p.plan[t.Pastes[i]]
		p.clips = clips[i : i+1]
		file.MadeByMove = file.MadeByMove || !file.Present
		part := command.Part{Ops: []block.Op{paste.Op}, Count: 1, MayCreate: paste.Op.Old == ""}
		if err := p.planPart(part, file, file); err != nil {
			return command.PartError{Err: err, Index: index, Path: paste.Path}
		}
	}
	return nil
}

// findBlocks works out a part's ops, and keeps the clips that they cut for other files.
func (p *planner) findBlocks(part command.Part, file *Proposal, in Document) (found, error) {
	var clip block.Clip
	if part.Ops[0].Action == block.Paste {
		clip = p.clips[0]
	}
	result, err := block.Apply(in.Text, part.Ops, clip, in.options)
	if err != nil {
		return found{}, err
	}
	for _, unquoted := range result.Unquoted {
		if !p.hasSeen(part, file, in, Span(unquoted)) {
			return found{}, p.unseen(file, in, Span(unquoted))
		}
	}
	p.clips = result.Exported
	return found{result.Edits, result.Outcomes}, nil
}

// hasSeen reports whether the caller knows some lines of a document as they are there.
func (p *planner) hasSeen(part command.Part, file *Proposal, in Document, lines Span) bool {
	seen, hasView := p.known.Views[file.Source()]
	if part.BaseVersion != "" && (!hasView || p.known.Shared) {
		return true
	}
	// What some other script has read is no reason to discard the user's typing.
	if p.known.Shared && file.Source().Dirty {
		return false
	}
	for _, s := range inFile(file, in, lines) {
		if s.Start < s.End && (!hasView || !seen.covers(file.Base(), s)) {
			return false
		}
	}
	return true
}

// inFile returns where a file held some lines of a document before the call's earlier parts.
func inFile(file *Proposal, in Document, lines Span) []Span {
	spans := in.rawSpans(lines.meets)
	if in.Notebook == nil {
		spans = []Span{lines}
	}
	for i, s := range spans {
		spans[i] = Span(block.Span(s).In(file.Base(), in.raw))
	}
	return spans
}

// covers reports whether the view has a span of the file's present text, seen and unchanged.
func (v View) covers(present string, s Span) bool {
	shift := 0
	for _, hunk := range diff.Lines(present, v.Text) {
		if hunk.End <= s.Start {
			shift += hunk.Growth()
		} else if hunk.Start < s.End {
			return false
		}
	}
	return !MeetsAny(Span{s.Start + shift, s.End + shift}, v.Unseen)
}

func (p *planner) unseen(file *Proposal, in Document, lines Span) error {
	first, count := edits.LineAt(in.Text, lines.Start), edits.CountLines(in.Text[lines.Start:lines.End])
	failure := edits.Fail(edits.Conflict, "you have not seen the block on lines %d to %d of %s as it is now",
		first, first+count-1, file.File.Name())
	again := "send the same call again."
	if p.known.Shared && file.Source().Dirty {
		again = "send the call again with this result's version as base_version."
	}
	if lines.End-lines.Start > mostShownBytes {
		return failure.Hint("Read those lines. If the edit is still right, " + again)
	}
	snippet := strings.ToValidUTF8(in.Text[lines.Start:lines.End], "\uFFFD")
	failure.Context = &edits.Context{Line: first, Snippet: snippet}
	failure = failure.Hint("context.snippet shows it. If the edit is still right, " + again)
	return UnseenError{failure, file.Source(), inFile(file, in, lines)}
}
