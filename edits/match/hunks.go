package match

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
)

// A Hunk is one change of a patch. Old and New are whole lines, each with its "\n", except a
// last line that the patch marks as having none.
type Hunk struct {
	Old, New string
	Anchors  []string // lines that are found in turn; the hunk lies after them
	Line     int      // where Old starts by the patch's own count, from 1, or 0; with no Old, the line that New goes before
	AtEnd    bool     // Old ends the file
	Unified  bool     // it may be out of order and, where Old matches byte for byte, New keeps its line endings
}

// Hunks finds each hunk in text, below the one before, and returns their edits.
func Hunks(text string, hunks []Hunk, options Options) ([]edits.Edit, []Outcome, error) {
	find := func(text string) ([]edits.Edit, []Outcome, error) { return newPatcher(text, hunks, options).run() }
	if slices.ContainsFunc(hunks, func(hunk Hunk) bool { return unended(hunk.Old) }) {
		return find(text)
	}
	return asWholeLines(text, find)
}

func unended(lines string) bool { return lines != "" && !strings.HasSuffix(lines, "\n") }

type patcher struct {
	*matcher
	text    string
	hunks   []Hunk
	queries []query

	below, changedTo int  // the ends of the last hunk, and of the last line that it changed
	pointed          bool // the last hunk changed nothing, and so only pointed at a place
	line, lineStart  int  // the last line that was looked up
}

func newPatcher(text string, hunks []Hunk, options Options) *patcher {
	p := &patcher{text: text, hunks: hunks, line: 1}
	for _, hunk := range hunks {
		if unended(hunk.Old) && strings.HasSuffix(text, "\n") && !options.Exact {
			hunk.Old += "\n" // the patch is wrong about the final newline, which stays
			if unended(hunk.New) {
				hunk.New += "\n"
			}
		}
		p.queries = append(p.queries, query{
			old: hunk.Old, new: hunk.New, lines: true, atEnd: hunk.AtEnd, literal: hunk.Unified, within: everywhere, preferred: -1, noun: "the hunk",
		})
	}
	sought := slices.Clone(p.queries)
	for _, hunk := range hunks {
		for _, anchor := range hunk.Anchors {
			sought = append(sought, query{old: strings.TrimSpace(anchor)})
		}
	}
	p.matcher = newMatcher(text, sought, options)
	return p
}

func (p *patcher) run() ([]edits.Edit, []Outcome, error) {
	type owned struct {
		edits.Edit
		hunk int
	}
	var all []owned
	outcomes := make([]Outcome, len(p.hunks))
	for i, hunk := range p.hunks {
		changes, outcome, failure := p.place(hunk, p.queries[i])
		if failure != nil {
			return nil, nil, at(i, failure)
		}
		for _, change := range changes {
			all, p.changedTo = append(all, owned{change, i}), change.End
		}
		outcomes[i] = outcome
	}
	slices.SortStableFunc(all, func(a, b owned) int { return a.Start - b.Start })
	sum := make([]edits.Edit, len(all))
	for i, change := range all {
		if sum[i] = change.Edit; i > 0 && change.Start < all[i-1].End {
			return nil, nil, at(change.hunk, edits.Fail(edits.ValidationFailed, "two hunks change line %d", p.lineAt(change.Start)).Hint("Make them one hunk."))
		}
	}
	if p.MaxSize > 0 && edits.Size(len(p.text), sum) > p.MaxSize {
		return nil, nil, p.explain(p.queries[0], &miss{tooLarge: p.MaxSize})
	}
	return sum, outcomes, nil
}

// place returns the lines that a hunk changes, without its context.
func (p *patcher) place(hunk Hunk, q query) ([]edits.Edit, Outcome, *edits.Failure) {
	anchors, failure := p.anchored(hunk.Anchors)
	if failure != nil {
		return nil, Outcome{}, failure
	}
	q.preferred = p.startOfLine(hunk.Line)
	var found place
	if q.old == "" {
		q.literal = strings.Contains(q.new, "\r")
		found, failure = p.insertion(hunk, q, anchors)
	} else {
		q, found, failure = p.locate(hunk, q, anchors)
	}
	if failure != nil {
		return nil, Outcome{}, failure
	}
	changes, outcome, fault := p.replaceAt(q, found)
	if fault != nil {
		return nil, Outcome{}, p.explain(q, fault)
	}
	p.below, p.pointed = found.end, q.old == q.new
	return shifted(diff.Lines(p.text[found.start:found.end], changes[0].New), found.start), outcome, nil
}

// startOfLine returns -1 for a line that the text does not have.
func (p *patcher) startOfLine(line int) int {
	if line < p.line {
		p.line, p.lineStart = 1, 0
	}
	for ; p.line < line && p.lineStart < len(p.text); p.line++ {
		p.lineStart = edits.LineEnd(p.text, p.lineStart)
	}
	if p.line != line {
		return -1
	}
	return p.lineStart
}

func (p *patcher) insertion(hunk Hunk, q query, anchors []span) (place, *edits.Failure) {
	offset := q.preferred
	switch {
	case offset >= 0:
	case p.pointed && !hunk.AtEnd && len(anchors) == 0:
		offset = p.below
	case hunk.AtEnd || p.text == "" || len(anchors) == 0 && !hunk.Unified:
		offset = len(p.text)
	case len(anchors) == 1:
		offset = edits.LineEnd(p.text, anchors[0].start)
	default:
		return place{}, edits.Fail(edits.AmbiguousMatch, "the hunk only adds lines, and nothing says where").
			Hint("Add unchanged lines from around the place that you mean.")
	}
	return place{span: span{offset, offset}}, nil
}

func (p *patcher) locate(hunk Hunk, q query, anchors []span) (query, place, *edits.Failure) {
	// The hunk is sought below the last one, and then in its context too.
	scopes := [][]span{{{p.below, everywhere.end}}, {{p.changedTo, everywhere.end}}}
	switch {
	case len(anchors) > 0:
		// A hunk that is deeper than its anchor belongs in that block, and in no later one.
		if scopes = [][]span{p.blocksOf(anchors, q)}; depth(q.old) <= depth(p.text[anchors[0].start:]) {
			scopes = append(scopes, []span{{max(anchors[0].start, p.changedTo), everywhere.end}})
		}
	case hunk.Unified:
		scopes = append(scopes, []span{everywhere})
	}
	for _, spans := range slices.CompactFunc(scopes, slices.Equal) {
		reading, matches := q, new(miss)
		for _, q.within = range spans {
			r, found, fault := p.find(q)
			if fault == nil {
				reading, fault = r, &miss{places: []place{found}, count: 1}
			}
			if len(matches.places) == 0 || fault.count != 1 || matches.places[len(matches.places)-1].span != found.span {
				matches.places, matches.count = append(matches.places, fault.places...), matches.count+fault.count
			}
		}
		if matches.count == 1 {
			return reading, matches.places[0], nil
		}
		if matches.count > 1 {
			slices.SortFunc(matches.places, func(a, b place) int { return a.start - b.start })
			matches.places = matches.places[:min(mostPlaces, len(matches.places))]
			return q, place{}, p.explain(q, matches)
		}
	}
	q.within = everywhere
	_, found, fault := p.find(q)
	if fault != nil && fault.count == 0 {
		return q, place{}, p.explain(q, fault)
	}
	if fault != nil {
		found = fault.places[0]
	}
	return q, place{}, edits.Fail(edits.MatchNotFound, "the hunk is at line %d: above the hunk before it, or outside the block that its @@ line names", p.lineAt(found.start)).
		Hint("If that is the place you mean, give the hunks in the order of the file, each under the head of its own block.")
}
