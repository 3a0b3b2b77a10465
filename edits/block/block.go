// Package block makes the edits that need no retyping: it replaces, deletes or moves a whole block
// that is named by its first words, and inserts at either end of a text. It knows a language only
// by its brackets, indentation and headings, and refuses where those leave a block in doubt.
package block

import (
	"cmp"
	"strings"

	"emend/edits"
	"emend/edits/diff"
	"emend/edits/match"
)

// An Action is what an Op does.
type Action int

// The actions.
const (
	Match   Action = iota // replace the text that Old matches with New
	Replace               // replace the block that Old starts with New, or delete it if that is empty
	Cut                   // remove the block that Old starts, and keep it as a clip
	CutText               // likewise the lines that Old matches
	Paste                 // put the last clip after the block that Old starts, or at the end if that is empty
	Prepend               // put New at the start
	Append                // put New at the end
)

// An Op is one edit. Index is its place among the edits as the caller sent them.
type Op struct {
	Action Action
	match.Spec
	Index    int
	Exported bool // of a cut: its clip is for another file
}

// A Span is the bytes [Start, End) of a text.
type Span struct{ Start, End int }

// A Result is what a list of ops comes to.
type Result struct {
	Edits    []edits.Edit
	Outcomes []match.Outcome
	Unquoted []Span // the lines of the text that blocks took without the ops quoting them
	Exported []Clip // in the order of their cuts

	clip Clip // the last one
}

// maxWork bounds the ops of a list times the size of its text, since each block is found anew.
const maxWork = 1 << 30

// Apply makes the ops in order, each in the result of the one before. A Paste that no Cut comes
// before takes the given clip. Every error is an *edits.Failure.
func Apply(text string, ops []Op, clip Clip, options match.Options) (Result, error) {
	result, current := Result{clip: clip}, text
	for work := 0; len(ops) > 0; {
		run := 1
		for run < len(ops) && ops[0].Action == Match && ops[run].Action == Match {
			run++
		}
		changes, err := result.apply(text, current, ops[:run], options)
		if work += len(current); work > maxWork {
			err = edits.Fail(edits.LimitExceeded, "the call has too many blocks for a file of this size")
		}
		if err != nil {
			failure := edits.AsFailure(err, edits.ValidationFailed)
			failure.EditIndex = &ops[*cmp.Or(failure.EditIndex, new(0))].Index
			return Result{}, failure
		}
		if current == text && run == len(ops) {
			result.Edits = changes
			return result, nil
		}
		current, ops = edits.Apply(current, changes), ops[run:]
	}
	result.Edits = diff.Lines(text, current)
	return result, nil
}

// apply returns the edits of text for one op, or for a run of plain ones.
func (r *Result) apply(original, text string, ops []Op, options match.Options) ([]edits.Edit, error) {
	op := ops[0]
	if op.Action != Match && edits.EndsLinesInCR(text) {
		return nil, edits.Fail(edits.ValidationFailed, "the file's lines end in CR alone, so it reads as one line").
			Hint("Use plain find-and-replace edits.")
	}
	switch op.Action {
	case Match:
		specs := make([]match.Spec, len(ops))
		for i, op := range ops {
			specs[i] = op.Spec
		}
		changes, outcomes, err := match.Batch(text, specs, options)
		r.Outcomes = append(r.Outcomes, outcomes...)
		return changes, err
	case Prepend, Append:
		change := insertion(text, op)
		outcome := match.Outcome{Occurrences: 1, Line: edits.CountLines(text[:change.Start]) + 1, MatchedBy: "exact"}
		if isRepeated(text, change) {
			outcome.Note = "The inserted lines were already there, and are now there twice."
		}
		r.Outcomes = append(r.Outcomes, outcome)
		return []edits.Edit{change}, nil
	}
	// With a final line ending lent to the text, its last line needs no case of its own.
	ending := cmp.Or(edits.LineEnding(text), "\n")
	s := newSource(options.Path, withFinalEnding(text, ending))
	change, err := r.applyToLines(original, s, op, options)
	if err != nil {
		return nil, err
	}
	if op.Exported {
		r.Exported = append(r.Exported, r.clip)
	}
	if !options.Exact {
		change.New = edits.WithLineEnding(change.New, ending)
	}
	if len(s.text) > len(text) {
		after := edits.Apply(s.text, []edits.Edit{change})
		return diff.Lines(text, strings.TrimSuffix(after, ending)), nil
	}
	return []edits.Edit{change}, nil
}

func (r *Result) applyToLines(original string, s *source, op Op, options match.Options) (edits.Edit, error) {
	if op.Action == Paste {
		return s.paste(r.clip, op.Old, options)
	}
	from, to, outcome, err := match.Locate(s.text, op.Spec, "old_string", options)
	if err != nil {
		return edits.Edit{}, err
	}
	r.Outcomes = append(r.Outcomes, outcome)
	if op.Action == CutText {
		start, end, err := s.wholeLines(from, to)
		r.clip = s.clip(start, end, s.shallowest(start, end))
		return edits.Edit{Start: start, End: end}, err
	}
	e, err := s.extentAt(from, to)
	if err != nil {
		return edits.Edit{}, err
	}
	if !isBlank(s.text[min(to, e.end):e.end]) {
		r.Unquoted = append(r.Unquoted, Span{e.start, e.end}.In(original, s.text))
	}
	if op.Action == Replace && op.New != "" {
		change, note, err := s.replacement(e, from, op.New, options.Exact)
		r.Outcomes[len(r.Outcomes)-1].Note = note
		return change, err
	}
	if op.Action == Cut {
		r.clip = s.clip(e.lead, e.tail, s.lineAt(e.start).indent)
		r.clip.isBlock = true
	}
	return s.removal(e.lead, e.tail), nil
}

// In returns the part of original that has become this span of text.
func (span Span) In(original, text string) Span {
	found := span
	for _, hunk := range diff.Lines(text, original) {
		if hunk.End <= span.Start {
			found.Start += hunk.Growth()
		} else if hunk.Start < span.Start {
			found.Start += hunk.Start - span.Start
		}
		if hunk.Start < span.End {
			found.End += hunk.Growth() + max(0, hunk.End-span.End)
		}
	}
	return found
}

func withFinalEnding(text, ending string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + ending
}

func insertion(text string, op Op) edits.Edit {
	ending := edits.LineEnding(text)
	lines, ending := edits.WithLineEnding(op.New, ending), cmp.Or(ending, "\n")
	switch {
	case op.Action == Prepend:
		return edits.Edit{New: withFinalEnding(lines, ending)}
	case withFinalEnding(text, ending) != text:
		return edits.Edit{Start: len(text), End: len(text), New: ending + lines}
	}
	return edits.Edit{Start: len(text), End: len(text), New: withFinalEnding(lines, ending)}
}

// isRepeated reports whether an insertion at either end repeats the lines beside it.
func isRepeated(text string, insertion edits.Edit) bool {
	lines := strings.TrimSpace(insertion.New)
	if insertion.Start == 0 {
		rest, ok := strings.CutPrefix(strings.TrimSpace(text), lines)
		return ok && lines != "" && isBlank(rest[:edits.LineEnd(rest, 0)])
	}
	rest, ok := strings.CutSuffix(strings.TrimSpace(text), lines)
	return ok && lines != "" && isBlank(rest[edits.LineStart(rest, len(rest)):])
}
