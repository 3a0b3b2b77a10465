package plan

// This file finds a part's edits in a text or, for a notebook, in its cells.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/match"
	"emend/edits/notebook"
	"emend/lsp/command"
)

// A Document is a file's text as callers read and quote it.
type Document struct {
	raw      string
	Text     string // raw, or a notebook's view
	Notebook *notebook.Notebook
	options  match.Options
}

// DocumentOf returns the document of a file, whose path options gives.
func DocumentOf(raw string, options match.Options) Document {
	n := notebook.Parse(options.Path, raw)
	if n == nil {
		return Document{raw: raw, Text: raw, options: options}
	}
	options.Path += n.Extension
	return Document{raw, n.View, n, options}
}

// rawSpans returns where a notebook's JSON holds the cells for whose lines chosen holds.
func (d Document) rawSpans(chosen func(lines Span) bool) (spans []Span) {
	if d.Notebook != nil {
		for start, end := range d.Notebook.Sources(func(start, end int) bool { return chosen(Span{start, end}) }) {
			spans = append(spans, Span{start, end})
		}
	}
	return spans
}

// ShownBy returns the parts of the raw text that a page of the document shows whole.
func (d Document) ShownBy(page Span) []Span {
	if d.Notebook == nil {
		return []Span{page}
	}
	return d.rawSpans(func(lines Span) bool { return page.Start <= lines.Start && lines.End <= page.End })
}

// found is what a part comes to in one text.
type found struct {
	changes  []edits.Edit
	outcomes []match.Outcome
}

func (p *planner) find(part command.Part, file *Proposal, text string) (found, error) {
	options := match.Options{
		Path: file.File.Name(), Exact: p.request.Match == command.Exact, MaxSize: int(p.limits.FileBytes),
	}
	in := DocumentOf(text, options)
	result, err := p.findIn(part, file, in)
	switch {
	case in.Notebook == nil:
	case err == nil:
		result.changes, err = in.Notebook.Carry(result.changes)
	case mayQuoteJSON(part):
		raw, err := p.findIn(part, file, Document{raw: text, Text: text, options: options})
		if err == nil && (mayQuoteOutputs(part) || !in.Notebook.ChangesOutputs(raw.changes)) {
			return raw, nil
		}
	}
	return result, err
}

func (p *planner) findIn(part command.Part, file *Proposal, in Document) (result found, err error) {
	switch {
	case part.Ops != nil:
		return p.findBlocks(part, file, in)
	case part.Find != nil:
		result.changes, result.outcomes, err = part.Find(in.Text, in.options)
	default:
		result.changes, result.outcomes, err = match.Batch(in.Text, part.Specs, in.options)
	}
	return result, err
}

// mayQuoteJSON reports whether a part may be meant for a notebook's JSON, such as its metadata: it
// is a patch, whose lines must match whole, or each edit quotes a key or a line of a source. Any
// other text that is missing from the cells might be found in an output.
func mayQuoteJSON(part command.Part) bool {
	return quotesAll(part, `":`, `\n",`)
}

// mayQuoteOutputs is false for text that was meant for a source, and that an output happens to hold.
func mayQuoteOutputs(part command.Part) bool { return quotesAll(part, `"outputs":`, `"output_type":`) }

// quotesAll reports whether each old_string of a part holds one of two texts.
func quotesAll(part command.Part, either, or string) bool {
	lacks := func(spec match.Spec) bool {
		return !strings.Contains(spec.Old, either) && !strings.Contains(spec.Old, or)
	}
	return !slices.ContainsFunc(part.Specs, lacks) &&
		!slices.ContainsFunc(part.Ops, func(op block.Op) bool { return lacks(op.Spec) })
}
