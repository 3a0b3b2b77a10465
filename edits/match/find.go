package match

import (
	"iter"
	"strings"

	"emend/edits"
)

// A query is one text to find and its replacement.
type query struct {
	old, new  string
	all       bool
	wholeWord bool
	lines     bool // a match starts a line
	atEnd     bool // and ends the text
	literal   bool // after an exact match, new keeps its own line endings
	within    span
	line      int    // the only one that a match may start on, unless 0
	preferred int    // the offset that settles a tie, or -1
	forgiven  layout // to arrive at old and new
	noun      string // for old, in a refusal
}

// A place is one match.
type place struct {
	span
	forgiven layout
	cutsWord bool
	fit      *fit // of a match by tokens
}

// A miss is why a query has no one place.
type miss struct {
	places   []place // the first of several
	count    int
	obstacle string // what kept a place with the right words from being used
	tooLarge int    // the limit that the result would pass
}

const mostPlaces = 120

type matcher struct {
	*draft
	Options
	endings
	index    *index // nil where plain searches are cheaper
	language *language
	obstacle string
}

func newMatcher(text string, queries []query, options Options) *matcher {
	m := &matcher{Options: options, endings: endingsOf(text), language: languageOf(options.Path)}
	if len(queries) < leastSearches || len(text) < leastIndexed {
		m.draft = newDraft(text, len(text)+1)
		return m
	}
	var sought []string
	for _, q := range queries {
		for reading := range m.readings(q) {
			sought = append(sought, reading.old)
		}
	}
	m.draft = newDraft(text, indexedChunk)
	m.index = newIndex(m.draft, sought)
	return m
}

// A level yields the matches in a region that forgive no more than it does.
type level func(m *matcher, q query, region span) iter.Seq[place]

func (m *matcher) levels() []level {
	if m.Exact {
		return []level{(*matcher).byBytes}
	}
	return []level{(*matcher).byBytes, (*matcher).byLines, (*matcher).byTokens}
}

func (m *matcher) places(q query, by level) iter.Seq[place] {
	return func(yield func(place) bool) {
		regions := []span{everywhere}
		if m.index != nil && q.within.end-q.within.start > leastIndexed {
			regions = m.index.regions(q.old)
		}
		for _, region := range regions {
			for p := range by(m, q, region.clip(q.within).clip(span{0, m.size})) {
				if p.forgiven |= q.forgiven; (!q.atEnd || m.endsText(p)) && (q.line == 0 || m.lineAt(p.start) == q.line) && !yield(p) {
					return
				}
			}
		}
	}
}

func (m *matcher) endsText(p place) bool {
	rest, _ := m.slice(span{p.end, p.end + reach})
	return p.end == m.size || p.fit != nil && p.end+len(rest) == m.size && strings.TrimSpace(rest) == ""
}

// find returns the one place of a query, and the reading of it that matched there. The least
// forgiving level that has any match decides.
func (m *matcher) find(q query) (query, place, *miss) {
	m.obstacle = ""
	for q := range m.readings(q) {
		for _, by := range m.levels() {
			if p, ok := m.atPreferred(q, by); ok {
				return q, p, nil
			}
			found := new(miss)
			for p := range m.places(q, by) {
				if found.count++; found.count <= mostPlaces {
					found.places = append(found.places, place{span: p.span, forgiven: p.forgiven})
				}
				if found.count == 1 {
					found.places[0] = p
				}
			}
			if found.count == 1 && m.obstacle != tooManyLookalikes {
				return q, found.places[0], nil
			}
			if found.count > 1 {
				return q, place{}, found
			}
		}
	}
	return q, place{}, &miss{obstacle: m.obstacle}
}

func (m *matcher) atPreferred(q query, by level) (place, bool) {
	if q.preferred < 0 {
		return place{}, false
	}
	q.within = span{q.preferred, q.preferred + 2*len(q.old) + 256}
	for p := range m.places(q, by) {
		return p, p.start == q.preferred
	}
	return place{}, false
}

// replace returns the edits for a query.
func (m *matcher) replace(q query) (changes []edits.Edit, outcome Outcome, fault *miss) {
	if q.old == "" || m.breaksCR(q) {
		return nil, Outcome{}, new(miss)
	}
	if q.all {
		return m.replaceAll(q)
	}
	q, p, fault := m.find(q)
	if fault != nil {
		return nil, Outcome{}, fault
	}
	changes, outcome, fault = m.replaceAt(q, p)
	if fault == nil && !m.Exact && m.repeatsInsertion(changes[0]) {
		changes, outcome.Note = nil, alreadyInserted
	}
	return changes, outcome, fault
}

func (m *matcher) replaceAt(q query, p place) (changes []edits.Edit, outcome Outcome, fault *miss) {
	if p.fit == nil {
		changes = []edits.Edit{{Start: p.start, End: p.end, New: m.rewritten(q, p)}}
	} else if carried, ok := p.fit.carry(q.new, m.endingAt(p.start)); ok {
		changes = []edits.Edit{{Start: p.start, End: p.end, New: m.keptApart(p.span, carried)}}
	} else {
		return nil, Outcome{}, &miss{obstacle: "its layout differs so much that the change cannot be carried over safely"}
	}
	if m.MaxSize > 0 && edits.Size(m.size, changes) > m.MaxSize {
		return nil, Outcome{}, &miss{tooLarge: m.MaxSize}
	}
	return changes, Outcome{Occurrences: 1, Line: m.lineAt(p.start), MatchedBy: p.forgiven.String()}, nil
}

// Replacements within closeBy of each other become one edit, of up to mostWritten bytes, so that
// memory does not go by their number.
const closeBy, mostWritten = 48, 32 << 10

func (m *matcher) replaceAll(q query) (changes []edits.Edit, outcome Outcome, fault *miss) {
	by := (*matcher).byBytes
	if !m.Exact && strings.Contains(q.old, "\n") {
		by = (*matcher).byAnyLines
	}
	var written strings.Builder // one allocation holds the new text of many edits
	var forgiven layout
	var longer longerNames
	size, done, from := m.size, 0, 0
	for p := range m.places(q, by) {
		if p.start < done {
			continue
		}
		if outcome.Occurrences++; outcome.Occurrences == 1 {
			outcome.Line = m.lineAt(p.start)
		}
		if p.cutsWord {
			longer.add(m, p.span)
		}
		if len(changes) > 0 && p.start-done <= closeBy && written.Len() < mostWritten {
			between, _ := m.slice(span{done, p.start})
			written.WriteString(between)
		} else {
			if written.Len() >= mostWritten {
				written.Reset()
				written.Grow(mostWritten + mostWritten/8)
			}
			changes, from = append(changes, edits.Edit{Start: p.start}), written.Len()
		}
		text := m.rewritten(q, p)
		if size += len(text) - (p.end - p.start); m.MaxSize > 0 && size-(m.size-p.end) > m.MaxSize {
			break
		}
		written.WriteString(text)
		last := &changes[len(changes)-1]
		last.End, last.New, done, forgiven = p.end, written.String()[from:], p.end, forgiven|p.forgiven
	}
	switch {
	case outcome.Occurrences == 0:
		return nil, outcome, new(miss)
	case m.MaxSize > 0 && size > m.MaxSize:
		return nil, outcome, &miss{tooLarge: m.MaxSize}
	}
	outcome.MatchedBy, outcome.Note = forgiven.String(), longer.note()
	return changes, outcome, nil
}
