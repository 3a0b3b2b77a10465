package pipeline

// This file finds a step's edits in a text or, for a notebook, in its cells. It does no I/O.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/match"
	"emend/edits/notebook"
	"emend/lsp/command"
)

// A document is a file's text as callers read and quote it.
type document struct {
	raw      string
	text     string // raw, or a notebook's view
	notebook *notebook.Notebook
	options  match.Options
}

func documentOf(raw string, options match.Options) document {
	n := notebook.Parse(options.Path, raw)
	if n == nil {
		return document{raw: raw, text: raw, options: options}
	}
	options.Path += n.Extension
	return document{raw, n.View, n, options}
}

// rawSpans returns where a notebook's JSON holds the cells for whose lines chosen holds.
func (d document) rawSpans(chosen func(lines span) bool) (spans []span) {
	if d.notebook != nil {
		for start, end := range d.notebook.Sources(func(start, end int) bool { return chosen(span{start, end}) }) {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}

// shownBy returns the parts of the raw text that a page of the document shows whole.
func (d document) shownBy(page span) []span {
	if d.notebook == nil {
		return []span{page}
	}
	return d.rawSpans(func(lines span) bool { return page.Start <= lines.Start && lines.End <= page.End })
}

// found is what a step comes to in one text.
type found struct {
	changes  []edits.Edit
	outcomes []match.Outcome
}

func (p *planner) find(step command.Step, file *proposal, text string) (found, error) {
	options := match.Options{
		Path: file.file.name(), Exact: p.request.Match == command.Exact, MaxSize: int(p.limits.FileBytes),
	}
	in := documentOf(text, options)
	result, err := p.findIn(step, file, in)
	switch {
	case in.notebook == nil:
	case err == nil:
		result.changes, err = in.notebook.Carry(result.changes)
	case mayQuoteJSON(step):
		raw, err := p.findIn(step, file, document{raw: text, text: text, options: options})
		if err == nil && (mayQuoteOutputs(step) || !in.notebook.ChangesOutputs(raw.changes)) {
			return raw, nil
		}
	}
	return result, err
}

func (p *planner) findIn(step command.Step, file *proposal, in document) (result found, err error) {
	switch {
	case step.Ops != nil:
		return p.findBlocks(step, file, in)
	case step.Find != nil:
		result.changes, result.outcomes, err = step.Find(in.text, in.options)
	default:
		result.changes, result.outcomes, err = match.Batch(in.text, step.Specs, in.options)
	}
	return result, err
}

// mayQuoteJSON reports whether a step may be meant for a notebook's JSON, such as its metadata: it
// is a patch, whose lines must match whole, or each edit quotes a key or a line of a source. Any
// other text that is missing from the cells might be found in an output.
func mayQuoteJSON(step command.Step) bool {
	return quotesAll(step, `":`, `\n",`)
}

// mayQuoteOutputs is false for text that was meant for a source, and that an output happens to hold.
func mayQuoteOutputs(step command.Step) bool { return quotesAll(step, `"outputs":`, `"output_type":`) }

// quotesAll reports whether each old_string of a step holds one of two texts.
func quotesAll(step command.Step, either, or string) bool {
	lacks := func(spec match.Spec) bool {
		return !strings.Contains(spec.Old, either) && !strings.Contains(spec.Old, or)
	}
	return !slices.ContainsFunc(step.Specs, lacks) &&
		!slices.ContainsFunc(step.Ops, func(op block.Op) bool { return lacks(op.Spec) })
}
