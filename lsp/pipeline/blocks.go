package pipeline

// This file plans the edits that need no retyping: blocks, moves and insertions at either end. It
// does no I/O.

import (
	"strings"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/diff"
	"emend/lsp/command"
)

// mostShownBytes bounds the lines that one refusal shows of a block.
const mostShownBytes = 20 << 10

// An unseenError refuses an edit of a block that the caller has not seen as it is now. Its result
// shows the block, so the same call then succeeds.
type unseenError struct {
	error
	file  *snapshot
	shown []span // of the file's text
}

func (e unseenError) Unwrap() error { return e.error }

// planPastes puts the clips that a step has cut into the other files that it names.
func (p *planner) planPastes(index int, t target) error {
	clips := p.clips
	for i, paste := range p.request.Steps[index].Pastes {
		file := p.plan[t.pastes[i]]
		p.clips = clips[i : i+1]
		file.madeByMove = file.madeByMove || !file.present
		step := command.Step{Ops: []block.Op{paste.Op}, Count: 1, MayCreate: paste.Op.Old == ""}
		if err := p.planStep(step, file, file); err != nil {
			return command.StepError{Err: err, Index: index, Path: paste.Path}
		}
	}
	return nil
}

// findBlocks works out a step's ops, and keeps the clips that they cut for other files.
func (p *planner) findBlocks(step command.Step, file *proposal, in document) (found, error) {
	var clip block.Clip
	if step.Ops[0].Action == block.Paste {
		clip = p.clips[0]
	}
	result, err := block.Apply(in.text, step.Ops, clip, in.options)
	if err != nil {
		return found{}, err
	}
	for _, unquoted := range result.Unquoted {
		if !p.hasSeen(step, file, in, span(unquoted)) {
			return found{}, p.unseen(file, in, span(unquoted))
		}
	}
	p.clips = result.Exported
	return found{result.Edits, result.Outcomes}, nil
}

// hasSeen reports whether the caller knows some lines of a document as they are there.
func (p *planner) hasSeen(step command.Step, file *proposal, in document, lines span) bool {
	seen, hasView := p.known.views[file.source()]
	if step.BaseVersion != "" && (!hasView || p.known.shared) {
		return true
	}
	// What some other script has read is no reason to discard the user's typing.
	if p.known.shared && file.source().dirty {
		return false
	}
	for _, s := range inFile(file, in, lines) {
		if s.Start < s.End && (!hasView || !seen.covers(file.base(), s)) {
			return false
		}
	}
	return true
}

// inFile returns where a file held some lines of a document before the call's earlier steps.
func inFile(file *proposal, in document, lines span) []span {
	spans := in.rawSpans(lines.meets)
	if in.notebook == nil {
		spans = []span{lines}
	}
	for i, s := range spans {
		spans[i] = span(block.Span(s).In(file.base(), in.raw))
	}
	return spans
}

// covers reports whether the view has a span of the file's present text, seen and unchanged.
func (v view) covers(present string, s span) bool {
	shift := 0
	for _, hunk := range diff.Lines(present, v.text) {
		if hunk.End <= s.Start {
			shift += hunk.Growth()
		} else if hunk.Start < s.End {
			return false
		}
	}
	return !meetsAny(span{s.Start + shift, s.End + shift}, v.Unseen)
}

func (p *planner) unseen(file *proposal, in document, lines span) error {
	first, count := edits.LineAt(in.text, lines.Start), edits.CountLines(in.text[lines.Start:lines.End])
	failure := edits.Fail(edits.Conflict, "you have not seen the block on lines %d to %d of %s as it is now",
		first, first+count-1, file.file.name())
	again := "send the same call again."
	if p.known.shared && file.source().dirty {
		again = "send the call again with this result's version as base_version."
	}
	if lines.End-lines.Start > mostShownBytes {
		return failure.Hint("Read those lines. If the edit is still right, " + again)
	}
	snippet := strings.ToValidUTF8(in.text[lines.Start:lines.End], "\uFFFD")
	failure.Context = &edits.Context{Line: first, Snippet: snippet}
	failure = failure.Hint("context.snippet shows it. If the edit is still right, " + again)
	return unseenError{failure, file.source(), inFile(file, in, lines)}
}
