package match

import (
	"fmt"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/diff"
)

// Sides are the lines of a hunk before and after its change. Each line has its "\n", except a last
// line that the patch marks as having none.
type Sides struct{ Old, New string }

// A Hunk is one change of a patch.
type Hunk struct {
	Sides
	Alternative Sides // another reading, used if the text holds it exactly and does not hold Old

	Anchors  []string // lines that are found in turn; the hunk lies under them
	Caption  string   // the text after the line numbers
	Line     int      // where Old starts by the patch's own count, from 1, or 0; with no Old, where New goes
	AtEnd    bool     // Old ends the file
	Unified  bool     // where Old matches byte for byte, New keeps its line endings
	Unmarked int      // the first line of the patch that was taken for context without a mark, or 0
}

// Hunks finds each hunk in text, below the one before, and returns their edits.
func Hunks(text string, hunks []Hunk, options Options) ([]edits.Edit, []Outcome, error) {
	find := func(text string) ([]edits.Edit, []Outcome, error) {
		p := newPatcher(text, hunks, options)
		changes, outcomes, err := p.run()
		if p.unordered {
			// The order may have chosen between matches, and has turned out to mean nothing.
			changes, outcomes, again := p.run()
			if err == nil || again == nil {
				return changes, outcomes, again
			}
		}
		return changes, outcomes, err
	}
	if slices.ContainsFunc(hunks, func(hunk Hunk) bool { return unended(hunk.Old) }) {
		return find(text)
	}
	return asWholeLines(text, find)
}

func unended(lines string) bool { return lines != "" && !strings.HasSuffix(lines, "\n") }

type patcher struct {
	*matcher
	text     string
	hunks    []Hunk
	headings headingStyle

	last            span // where the last hunk matched
	changedTo       int  // the end of the last line that a hunk changed
	pointed         bool // the last hunk changed nothing, and so only pointed at a place
	unordered       bool // some hunk lies above the one before it
	line, lineStart int  // the last line that was looked up
}

func newPatcher(text string, hunks []Hunk, options Options) *patcher {
	p := &patcher{text: text, hunks: hunks, headings: headingStyleOf(options.Path), line: 1}
	var sought []query
	for _, hunk := range hunks {
		sought = append(sought, query{old: hunk.Old})
		for _, old := range append([]string{hunk.Alternative.Old}, hunk.Anchors...) {
			if old != "" {
				sought = append(sought, query{old: old})
			}
		}
	}
	p.matcher = newMatcher(text, sought, options)
	return p
}

// queryOf returns the query for the reading of a hunk that the text bears out.
func (p *patcher) queryOf(hunk Hunk) query {
	read := func(sides Sides) query {
		atEnd := hunk.AtEnd || unended(sides.Old) || unended(sides.New)
		if unended(sides.Old) && strings.HasSuffix(p.text, "\n") && !p.Exact {
			sides.Old += "\n" // the patch is wrong about the final newline, which stays
			if unended(sides.New) {
				sides.New += "\n"
			}
		}
		return query{
			old: sides.Old, new: sides.New, lines: true, atEnd: atEnd, literal: hunk.Unified,
			within: everywhere, preferred: p.startOfLine(hunk.Line), noun: "the hunk",
		}
	}
	q := read(hunk.Sides)
	if hunk.Alternative.Old != "" && !p.holdsExactly(q) && p.holdsExactly(read(hunk.Alternative)) {
		return read(hunk.Alternative)
	}
	return q
}

func (p *patcher) holdsExactly(q query) bool {
	for range p.places(q, (*matcher).byAnyLines) {
		return true
	}
	return false
}

func (p *patcher) run() ([]edits.Edit, []Outcome, error) {
	type owned struct {
		edits.Edit
		hunk int
	}
	var all []owned
	outcomes := make([]Outcome, len(p.hunks))
	p.pointed, p.last, p.changedTo = false, span{}, 0
	for i, hunk := range p.hunks {
		if p.unordered && !p.pointed {
			p.last, p.changedTo = span{}, 0
		}
		changes, outcome, failure := p.place(hunk, p.queryOf(hunk))
		if failure != nil {
			if hunk.Unmarked > 0 && failure.Code == edits.MatchNotFound {
				failure.Message += fmt.Sprintf("; line %d of the patch has no mark, so it was read as unchanged",
					hunk.Unmarked)
				failure = failure.Hint("Start unchanged lines with a space, removed ones with - and added ones with +.")
			}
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
			failure := edits.Fail(edits.ValidationFailed, "two hunks change line %d", p.lineAt(change.Start))
			return nil, nil, at(change.hunk, failure.Hint("Make them one hunk."))
		}
	}
	if p.MaxSize > 0 && edits.Size(len(p.text), sum) > p.MaxSize {
		return nil, nil, edits.Fail(edits.LimitExceeded, "the file would grow past the limit of %d bytes", p.MaxSize)
	}
	return sum, outcomes, nil
}

// place returns the lines that a hunk changes, without its context.
func (p *patcher) place(hunk Hunk, q query) ([]edits.Edit, Outcome, *edits.Failure) {
	var found place
	var failure *edits.Failure
	switch {
	case q.old == "":
		q.literal = strings.Contains(q.new, "\r")
		found, failure = p.insertion(hunk, q)
	case len(hunk.Anchors) > 0:
		q, found, failure = p.locateUnder(hunk.Anchors, q)
	default:
		q, found, failure = p.locateByCaption(hunk, q)
	}
	if failure != nil {
		return nil, Outcome{}, failure
	}
	changes, outcome, missed := p.replaceAt(q, found)
	if missed != nil {
		return nil, Outcome{}, p.explain(q, missed)
	}
	if hunk.Line == 0 && found.start < p.changedTo {
		p.unordered = true
	}
	p.last, p.pointed = found.span, q.old == q.new
	return shifted(diff.Lines(p.text[found.start:found.end], changes[0].New), found.start), outcome, nil
}

// startOfLine returns -1 for a line that the text does not have.
func (p *patcher) startOfLine(line int) int {
	if line == 0 {
		return -1
	}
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

func (p *patcher) insertion(hunk Hunk, q query) (place, *edits.Failure) {
	anchors, failure := p.anchored(hunk.Anchors)
	if failure != nil {
		return place{}, failure
	}
	offset := q.preferred
	switch {
	case offset >= 0:
	case p.pointed && !q.atEnd && len(anchors) == 0:
		offset = p.last.end
	case q.atEnd || p.text == "" || len(anchors) == 0 && !hunk.Unified:
		offset = len(p.text)
	case len(anchors) == 1:
		offset = edits.LineEnd(p.text, anchors[0].start)
	default:
		return place{}, edits.Fail(edits.AmbiguousMatch, "the hunk only adds lines, and nothing says where").
			Hint("Add unchanged lines from around the place that you mean.")
	}
	return place{span: span{offset, offset}}, nil
}

// locateByCaption finds a hunk that has no anchors, and asks its caption where there is doubt.
func (p *patcher) locateByCaption(hunk Hunk, q query) (query, place, *edits.Failure) {
	reading, found, failure := p.locate(q)
	switch {
	case failure == nil && !p.contradicts(hunk.Caption, found.span, found.start == q.preferred):
		return reading, found, nil
	case failure == nil:
		failure = p.outside(found)
	case failure.Code != edits.AmbiguousMatch || hunk.Caption == "":
		return q, place{}, failure
	}
	if reading, found, captioned := p.locateUnder([]string{hunk.Caption}, q); captioned == nil {
		return reading, found, nil
	}
	return q, place{}, failure
}

// locate seeks a hunk at its stated line, below the last hunk, in that one's context, and anywhere.
func (p *patcher) locate(q query) (query, place, *edits.Failure) {
	for _, by := range p.levels() {
		if found, ok := p.atPreferred(q, by); ok {
			return q, found, nil
		}
	}
	starts := []int{p.last.end, max(p.last.start, p.changedTo)}
	if !p.pointed || q.literal {
		starts = append(starts, 0)
	}
	for _, start := range slices.Compact(starts) {
		reading, matches := p.findIn([]span{{start, everywhere.end}}, q)
		if matches.count == 1 && start > 0 && matches.places[0].tokens != nil {
			// A loose match in order is no surer than an exact one out of order.
			_, anywhere := p.findIn([]span{everywhere}, q)
			if anywhere.count == 1 && anywhere.places[0].end <= start && anywhere.places[0].end != p.last.end {
				matches.places, matches.count = append(anywhere.places, matches.places...), 2
			}
		}
		if matches.count > 0 {
			return p.only(reading, matches)
		}
	}
	return q, place{}, p.notFound(q)
}

// locateUnder seeks a hunk in the blocks of its anchors and then, if it is no deeper than they
// are, after them.
func (p *patcher) locateUnder(anchors []string, q query) (query, place, *edits.Failure) {
	blocks, failure := p.anchored(anchors)
	if failure != nil {
		// A line as common as "} else {" cannot choose a place, but can confirm one.
		if failure.Code == edits.AmbiguousMatch {
			if reading, found, unanchored := p.locate(q); unanchored == nil && p.isUnder(anchors, found.span) {
				return reading, found, nil
			}
		}
		return q, place{}, failure
	}
	if reading, matches := p.findIn(p.scopesUnder(blocks, q), q); matches.count > 0 {
		return p.only(reading, matches)
	}
	if depth(q.old) <= depth(p.text[blocks[0].start:]) {
		reading, matches := p.findIn([]span{{max(blocks[0].start, p.changedTo), everywhere.end}}, q)
		if slices.ContainsFunc(matches.places, func(found place) bool { return p.followsAny(blocks, found.start) }) {
			return p.only(reading, matches)
		}
	}
	if p.changedTo > 0 && !p.pointed {
		p.unordered = true // it may lie above the last hunk, which the second run looks into
	}
	return q, place{}, p.notFound(q)
}

// findIn returns the matches in some scopes, and the reading of the query that matched.
func (p *patcher) findIn(scopes []span, q query) (query, *miss) {
	reading, matches := q, new(miss)
	for _, scope := range scopes {
		scoped := q
		if scoped.within = scope; q.preferred < scope.start || q.preferred >= scope.end {
			scoped.preferred = -1 // find would take the stated line even outside the scope
		}
		r, found, missed := p.find(scoped)
		if missed == nil {
			if slices.ContainsFunc(matches.places, func(known place) bool { return known.span == found.span }) {
				continue
			}
			reading, missed = r, &miss{places: []place{found}, count: 1}
		}
		matches.places, matches.count = append(matches.places, missed.places...), matches.count+missed.count
	}
	return reading, matches
}

// only returns the one match, or refuses several.
func (p *patcher) only(q query, matches *miss) (query, place, *edits.Failure) {
	if matches.count == 1 {
		return q, matches.places[0], nil
	}
	slices.SortFunc(matches.places, func(a, b place) int { return a.start - b.start })
	matches.places = matches.places[:min(mostPlaces, len(matches.places))]
	return q, place{}, p.explain(q, matches)
}

// notFound explains a hunk that is not where it should be, and may be elsewhere.
func (p *patcher) notFound(q query) *edits.Failure {
	_, found, missed := p.find(q)
	switch {
	case missed == nil:
		return p.outside(found)
	case missed.count > 0:
		return p.outside(missed.places[0])
	}
	return p.explain(q, missed)
}

func (p *patcher) outside(found place) *edits.Failure {
	return edits.Fail(edits.MatchNotFound, "the hunk matches at line %d, outside the block that its @@ line "+
		"or the hunk before it names", p.lineAt(found.start)).
		Hint("Read that block, which may have changed. If the other place is meant, name its own block after @@.")
}
