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
	preferred int    // the offset that decides a tie, or -1
	forgiven  layout // to arrive at old and new
	noun      string // for old, in a refusal
}

// A place is one match.
type place struct {
	span
	forgiven layout
	tier     tier
	cutsWord bool
	tokens   *tokenMatch // nil for a match by bytes
}

// A tier ranks matches. One wins over any number of those in later tiers.
type tier int

const (
	exactTier    tier = iota
	indentedTier      // exact, but it starts inside the indentation of its line
	tokenTier
	joinedTier  // by tokens, where the file has no line break at an end that has one in the old text
	cutWordTier // exact, but it starts or ends inside a word
	tiers
)

// A miss is why a query has no one place.
type miss struct {
	places   []place // the first of several
	count    int
	obstacle obstacle
	tooLarge int // the limit that the result would pass
}

// An obstacle is what kept a place with the right words from being used.
type obstacle struct {
	reason string
	at     span
}

const mostPlaces = 120

type matcher struct {
	*chunkedText
	Options
	endings
	original string
	index    *index // nil where plain searches are cheaper
	language *language

	lookBehind int
	restart    int      // the offset from which the last candidate was lexed
	judged     int      // bytes that the present search has read to judge candidates
	obstacle   obstacle // the first that it has met
}

func newMatcher(text string, queries []query, options Options) *matcher {
	m := &matcher{
		Options: options, endings: endingsOf(text), original: text, language: languageOf(options.Path),
		lookBehind: max(leastLookBehind, sharedLookBehind/max(1, len(queries))),
	}
	if len(queries) < leastSearches || len(text) < leastIndexed {
		m.chunkedText = newChunkedText(text, len(text)+1)
		return m
	}
	var sought []string
	for _, q := range queries {
		for reading := range m.readings(q) {
			sought = append(sought, reading.old)
		}
	}
	m.chunkedText = newChunkedText(text, indexedChunk)
	m.index = newIndex(m.chunkedText, sought)
	return m
}

// A level yields the matches in a region that forgive no more than it does.
type level func(m *matcher, q query, region span) iter.Seq[place]

var (
	allLevels = []level{(*matcher).byBytes, (*matcher).byLines, (*matcher).byTokens}
	// lastTiers holds, for each level, the last tier that no later level can beat.
	lastTiers = []tier{exactTier, indentedTier, cutWordTier}
)

func (m *matcher) levels() []level {
	if m.Exact {
		return allLevels[:1]
	}
	return allLevels
}

func (m *matcher) places(q query, by level) iter.Seq[place] {
	return func(yield func(place) bool) {
		regions := []span{everywhere}
		if m.index != nil && q.within.end-q.within.start > leastIndexed {
			regions = m.index.regions(q.old)
		}
		for _, region := range regions {
			for p := range by(m, q, region.clip(q.within).clip(span{0, m.size})) {
				p.forgiven |= q.forgiven
				wellPlaced := (!q.atEnd || m.endsText(p)) && (q.line == 0 || m.lineAt(p.start) == q.line)
				if wellPlaced && !yield(p) {
					return
				}
			}
		}
	}
}

func (m *matcher) endsText(p place) bool {
	rest, _ := m.slice(span{p.end, p.end + reach})
	return p.end == m.size || p.tokens != nil && p.end+len(rest) == m.size && strings.TrimSpace(rest) == ""
}

// find returns the one place of a query, and the reading of it that matched there. The first tier that has any match
// decides.
func (m *matcher) find(q query) (query, place, *miss) {
	m.obstacle = obstacle{}
	for q := range m.readings(q) {
		var found [tiers]miss
		for i, by := range m.levels() {
			if p, ok := m.atPreferred(q, by); ok {
				return q, p, nil
			}
			for p := range m.places(q, by) {
				if m.admits(q, &p) {
					found[p.tier].add(p)
				}
			}
			for _, matches := range found[:lastTiers[i]+1] {
				if matches.count == 1 && m.obstacle.reason != tooManyLookalikes {
					return q, matches.places[0], nil
				}
				if matches.count > 1 {
					return q, place{}, &miss{places: matches.places, count: matches.count}
				}
			}
		}
	}
	return q, place{}, &miss{obstacle: m.obstacle}
}

func (found *miss) add(p place) {
	if found.count++; found.count > 1 {
		p.tokens = nil // only a sole match is ever rewritten
	}
	if found.count <= mostPlaces {
		found.places = append(found.places, p)
	}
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
func (m *matcher) replace(q query) (changes []edits.Edit, outcome Outcome, missed *miss) {
	if q.old == "" || m.breaksCR(q) {
		return nil, Outcome{}, new(miss)
	}
	if q.all {
		return m.replaceAll(q)
	}
	q, p, missed := m.find(q)
	if missed == nil {
		p, missed = m.atFileDepth(q, p)
	}
	if missed != nil {
		return nil, Outcome{}, missed
	}
	changes, outcome, missed = m.replaceAt(q, p)
	if missed == nil && !m.Exact && m.repeatsInsertion(changes[0]) {
		if m.doublesOwnLines(changes[0]) {
			return nil, Outcome{}, &miss{obstacle: obstacle{mayRepeat, p.span}}
		}
		changes, outcome.Note = nil, alreadyInserted
	}
	return changes, outcome, missed
}

// replaceAt returns one edit, of all of a place.
func (m *matcher) replaceAt(q query, p place) (changes []edits.Edit, outcome Outcome, missed *miss) {
	var text, reason string
	if p.tokens == nil {
		text = m.withEndings(q, p)
	} else {
		text, reason = p.tokens.rewrite(m.endingAt(p.start))
		text = m.keptApart(p.span, text)
	}
	fromPatch := q.lines && q.forgiven != lineNumbers
	if reason == "" && !m.Exact && !fromPatch {
		text, reason = m.fitToLine(&p, text)
	}
	if reason != "" {
		return nil, Outcome{}, &miss{obstacle: obstacle{reason, p.span}}
	}
	changes = []edits.Edit{{Start: p.start, End: p.end, New: text}}
	if m.MaxSize > 0 && edits.Size(m.size, changes) > m.MaxSize {
		return nil, Outcome{}, &miss{tooLarge: m.MaxSize}
	}
	return changes, Outcome{Occurrences: 1, Line: m.lineAt(p.start), MatchedBy: p.forgiven.String()}, nil
}
