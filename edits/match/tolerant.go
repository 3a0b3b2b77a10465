package match

// This file holds the level that compares tokens.

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"emend/edits/lex"
)

const (
	// mostTolerant bounds the old and new text of a match by tokens, which takes some hundred bytes for each.
	mostTolerant = 512 << 10
	// mostJudged bounds the bytes read to judge the candidates of one search.
	mostJudged        = 8 << 20
	tooManyLookalikes = "too many places differ from it in layout alone"
)

// A tokenMatch is a place whose text differs from the old text in layout alone.
type tokenMatch struct {
	*surroundings
	matched          string
	oldText, newText string
	old, file        passage // with the same tokens, one for one
	written          passage // the old text, before the tokens that the file lacks went into its gaps
	indexes          []int   // from a token of written to the same one in old, or -1
	extraBrackets    int     // how many more the file leaves open than the old text does

	// A loose end is one where the old text ends a line, and the file goes on with the same statement.
	looseStart, looseEnd bool
}

func (m *matcher) byTokens(q query, region span) iter.Seq[place] {
	return func(yield func(place) bool) {
		if len(q.old)+len(q.new) > mostTolerant {
			return
		}
		signs := m.language.layoutOnly
		if strings.TrimFunc(q.old, signs.has) == "" {
			signs = onlySpace
		}
		text, base := m.slice(region)
		m.judged = 0
		found := 0
		for s := range signs.candidates(text, q.old) {
			p, ok := m.judge(q, signs, span{base + s.start, base + s.end})
			if m.judged > mostJudged {
				m.obstacle = obstacle{reason: tooManyLookalikes}
				return
			}
			if ok {
				if found++; !yield(p) || found > mostPlaces {
					return
				}
			}
		}
	}
}

// judge returns the place for a candidate, if there is one. Otherwise it notes the obstacle.
func (m *matcher) judge(q query, signs *signTable, candidate span) (_ place, ok bool) {
	const leastCost = 256
	m.judged += leastCost
	near, base := m.slice(candidate.widen(len(q.old) + reach))
	for _, s := range signs.extents(near, span{candidate.start - base, candidate.end - base}, q.old) {
		if !m.language.separates(near, s.start) || !m.language.separates(near, s.end) {
			continue
		}
		lead, leadFits := leadOf(near[:s.start], q)
		tail, tailFits := tailOf(near[s.end:], q.old)
		endsLine := newGap(q.old[len(strings.TrimRightFunc(q.old, isSpace)):]).opensLine
		if q.lines && (!leadFits || !tailFits) || !tailFits && !endsLine {
			continue
		}
		if leadFits {
			if p, ok := m.tryAt(q, span{base + s.start - lead, base + s.end + tail}, false, !tailFits); ok {
				return p, true
			}
		}
		// The old text may start a line that the file has joined to the one above.
		midLine := strings.TrimSpace(lineBefore(near, s.start)) != ""
		startsWithMark := strings.IndexAny(strings.TrimSpace(q.old), "/#*->") == 0
		if midLine && !q.lines && (!leadFits || startsWithMark) {
			start := len(strings.TrimRightFunc(near[:s.start], isSpace))
			if p, ok := m.tryAt(q, span{base + start, base + s.end + tail}, true, !tailFits); ok {
				return p, true
			}
		}
	}
	return place{}, false
}

// separates reports whether a match by tokens may start or end at an offset.
func (l *language) separates(text string, offset int) bool {
	return onBoundary(text, offset) && !l.cutsWord(text, offset)
}

// tryAt matches the old text with exactly one span. joinedAbove and joinedBelow say that the file has no line break at
// that end, where the old text has one.
func (m *matcher) tryAt(q query, s span, joinedAbove, joinedBelow bool) (_ place, ok bool) {
	text, base := m.around(s)
	m.judged += len(text) + len(q.old)
	t := &tokenMatch{
		surroundings: newSurroundings(m.language, text, span{s.start - base, s.end - base}),
		matched:      text[s.start-base : s.end-base], oldText: q.old, newText: q.new,
	}
	if joinedAbove && !newGap(q.old[:skipSpace(q.old, 0)]).opensLine {
		t.oldText, t.newText = "\n"+q.old, "\n"+q.new
	}
	if !t.align() {
		return place{}, false
	}
	refuse := func(reason string) (place, bool) {
		m.obstacle = cmp.Or(m.obstacle, obstacle{reason, s})
		return place{}, false
	}
	if !q.lines {
		cut, sure := t.firstLineIsCut()
		if !sure {
			return refuse(unknownDepth)
		}
		if cut {
			indent := t.file.first().gap.indent
			if t.oldText, t.newText = indent+t.oldText, indent+t.newText; !t.align() {
				return place{}, false
			}
		}
	}
	forgiven, reason := t.compare(t.old, t.file)
	if reason = cmp.Or(reason, t.endsObstacle(joinedAbove, joinedBelow)); reason != "" {
		return refuse(reason)
	}
	p := place{span: s, forgiven: cmp.Or(forgiven, spacing), tier: tokenTier, tokens: t}
	if joinedAbove || joinedBelow {
		p.tier = joinedTier
	}
	return p, true
}

// align reads the old text and the file's, and reports whether they have the same tokens but for optional ones.
func (t *tokenMatch) align() bool {
	file := t.ours(t.matched)
	t.written = t.theirs(t.oldText, file.first(), newGap("\n"+t.oldText[:skipSpace(t.oldText, 0)]).indent)
	onlyOld, onlyFile, ok := align(t.written, file)
	if !ok {
		return false
	}
	t.extraBrackets = file.unclosed() - t.written.unclosed()
	t.old, t.indexes = t.written.absorb(onlyOld)
	t.file, _ = file.absorb(onlyFile)
	return len(t.file.tokens) > 1
}

// endsObstacle judges the gaps at the two ends, and notes the loose ones.
func (t *tokenMatch) endsObstacle(joinedAbove, joinedBelow bool) string {
	const joined = "a line ends at another place, where that carries meaning"
	last := len(t.file.tokens) - 1
	oldFirst, first, oldLast, next := t.old.first(), t.file.first(), t.old.last(), t.file.last()
	severalLines := strings.Contains(strings.TrimSpace(t.oldText), "\n")
	// A line of a word or two is too likely to be part of some other line by chance.
	const leastWords = 3
	if (joinedAbove || joinedBelow) && !severalLines && len(longestWords(t.oldText, leastWords)) < leastWords {
		return "it is a line of its own, and the file has it only as part of a longer one"
	}
	switch {
	case joinedAbove:
		if t.looseStart = !t.wrapsFreely(&t.file.previous, first); t.looseStart && !t.mayBeLoose(first, severalLines) {
			return joined
		}
	case first.within == lex.String && first.gap.opensLine && oldFirst.gap.indent != first.gap.indent:
		return spaceInString
	}
	goesOn := next.isCode("+-*/%&|^<.?([") && !next.ends && !next.mayEnd || next.isCode(",") && t.extraBrackets > 0
	switch {
	case oldLast.gap.holds(")") && goesOn:
		return "its parentheses end where the file's expression goes on"
	case joinedBelow:
		if t.looseEnd = !t.wrapsFreely(t.file.before(last), next); t.looseEnd && !t.mayBeLoose(next, severalLines) {
			return joined
		}
		if oldLast.gap.holds(";") && !next.mayEnd && !next.ends {
			return joined
		}
	case next.within == lex.Code && (oldLast.gap.holds(";,") || next.gap.holds(";")):
		return t.statementObstacle(t.old.before(last), oldLast, next)
	}
	return ""
}

// wrapsFreely reports whether a formatter may break a line between two tokens, and leave whole things on both sides.
func (t *tokenMatch) wrapsFreely(previous, next *token) bool {
	switch next.within {
	case lex.LineComment, lex.BlockComment, lex.JSXText, lex.Folded:
		return true
	case lex.Code:
		if t.breaks == breakEndsBlock {
			return next.line == ordinaryLine || next.line == quotedLine
		}
		inList := previous.isCode("([{,") || next.isCode(")]}")
		return inList && next.bracket != "" && t.commas && next.line == ordinaryLine
	default:
		return false
	}
}

func (t *tokenMatch) mayBeLoose(next *token, severalLines bool) bool {
	return severalLines && next.within == lex.Code && t.breaks != everyBreakEnds && t.breaks != breakEndsBlock
}

// firstLineIsCut tells a text that was copied from its first word on, and so has its other lines where the file has
// them, from one that was moved to the left margin as a whole.
func (t *tokenMatch) firstLineIsCut() (cut, sure bool) {
	first, indent := t.old.first().gap, t.file.first().gap.indent
	if first.breaks != "" || first.indent != "" || indent == "" {
		return false, true
	}
	if t.file.first().within == lex.String {
		return true, true
	}
	others := t.stepsOf(t.old, t.file, func(token *token) bool { return token.within != lex.String })[1:]
	if next := t.old.last().gap.indent; next != "" {
		others = append(others, step{theirs: next, ours: t.file.last().gap.indent})
	}
	if len(others) > 0 {
		// In another unit, lines that are no deeper than the first show that it has lost its indentation.
		beside := func(s step) bool { return s.theirs != "" && width(s.ours) <= width(indent) }
		return !moved(others) || !t.nested && proportional(others) && slices.ContainsFunc(others, beside), true
	}
	return t.newTextIsCut(indent)
}

// newTextIsCut is firstLineIsCut for an old text of one line, where only the new text can tell.
func (t *tokenMatch) newTextIsCut(indent string) (cut, sure bool) {
	tokens := t.theirs(t.newText, t.file.first(), "").tokens
	var lines []token
	opened := false
	for i, next := range tokens[:len(tokens)-1] {
		if i > 0 && next.gap.opensLine && next.within != lex.String {
			opened = opened || len(lines) == 0 && oneOf(tokens[i-1].text, ":{([")
			lines = append(lines, next)
		}
	}
	if len(lines) == 0 {
		return false, true
	}
	atMargin := func(t token) bool { return t.gap.indent == "" }
	deeper := width(lines[0].gap.indent) > width(indent)
	switch {
	case opened:
		return deeper && !slices.ContainsFunc(lines, atMargin), true
	case !atMargin(lines[0]):
		continues := lines[0].bracket != tokens[0].bracket || oneOf(lines[0].text, ".+-&|?")
		return deeper || !continues, true
	}
	// After a blank line, the margin may be meant: a new function, say.
	cut = slices.ContainsFunc(lines, func(t token) bool { return atMargin(t) && t.gap.lines() > 1 })
	return cut, !cut || !t.nested
}
