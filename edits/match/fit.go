package match

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"emend/edits"
)

const (
	// mostTolerant bounds the old and new text of a match by tokens, which takes 100 bytes for each.
	mostTolerant = 512 << 10
	// mostJudged bounds the bytes read to judge the candidates of one search.
	mostJudged        = 2 << 20
	tooManyLookalikes = "too many places differ from it in layout alone"
)

// A fit is a match by tokens: old and file have the same tokens, one for one.
type fit struct {
	lexer     lexer // at the start of both
	old, file []token
	around    string // the file's text near the match
}

func (m *matcher) byTokens(q query, region span) iter.Seq[place] {
	return func(yield func(place) bool) {
		if len(q.old)+len(q.new) > mostTolerant {
			return
		}
		text, base := m.slice(region)
		judged, found := 0, 0
		for s := range candidates(text, q.old) {
			p, obstacle, cost := m.judge(q, span{base + s.start, base + s.end})
			if judged += cost; judged > mostJudged {
				m.obstacle = tooManyLookalikes
				return
			}
			if p.fit != nil {
				if found++; !yield(p) || found > mostPlaces {
					return
				}
			}
			if m.obstacle == "" {
				m.obstacle = obstacle
			}
		}
	}
}

// judge returns the place for a candidate or, where only meaningful layout differs, the obstacle.
func (m *matcher) judge(q query, candidate span) (_ place, obstacle string, cost int) {
	text, base := m.slice(span{candidate.start - lookBehind, candidate.end + reach})
	start, end := candidate.start-base, candidate.end-base
	if !onBoundary(text, start) || !onBoundary(text, end) {
		return place{}, "", 64
	}
	lead, leadFits := leadOf(text[:start], q)
	tail, tailFits := tailOf(text[end:], q.old)
	if !leadFits || !tailFits {
		return place{}, "", 64
	}
	lineStart := edits.LineStart(text, start)
	startsLine := skipSpace(text, lineStart) == start
	start, end = start-lead, end+tail
	f := &fit{lexer: lexerAfter(text[:start], base > 0, m.language), around: text[max(0, start-reach):]}
	f.old, f.file = f.lexer.passage(q.old, startsLine), f.lexer.passage(text[start:end], startsLine)
	cost = min(start, 2*bracketReach) + len(q.old)
	if !sameTokens(f.old, f.file) {
		return place{}, "", cost
	}
	cut, sure := false, true
	if startsLine && !q.lines {
		cut, sure = f.firstLineIsCut(q.new)
	}
	if !sure {
		return place{}, "its layout differs, and with no indentation it leaves open how deep the new lines go", cost
	}
	if cut {
		start += len(f.file[0].gap.indent)
		f.old[0].gap, f.file[0].gap = gap{}, gap{}
	}
	forgiven, obstacle := m.language.agree(f.old, f.file)
	if obstacle != "" {
		return place{}, obstacle, cost
	}
	if forgiven == 0 {
		forgiven = spacing // at the very ends
	}
	return place{span: span{base + start, base + end}, forgiven: forgiven, fit: f}, "", cost
}

// onBoundary reports whether an offset lies neither in a word nor in an operator.
func onBoundary(text string, offset int) bool {
	_, before := utf8.DecodeLastRuneInString(text[:offset])
	_, after := utf8.DecodeRuneInString(text[offset:])
	left, right := text[offset-before:offset], text[offset:offset+after]
	return spaceAt(left) > 0 || spaceAt(right) > 0 || !fuses(left, right)
}

// keptApart keeps new text from fusing with a word that the file has right beside it.
func (m *matcher) keptApart(s span, text string) string {
	before, _ := m.slice(span{s.start - 1, s.start})
	after, _ := m.slice(span{s.end, s.end + 1})
	if text != "" && before != "" && isLetter[before[0]]&isLetter[text[0]] == 1 {
		text = " " + text
	}
	if text != "" && after != "" && isLetter[after[0]]&isLetter[text[len(text)-1]] == 1 {
		text += " "
	}
	return text
}

// leadOf returns how much of the white space that ends before belongs to a match, and whether it
// suits the white space that starts old.
func leadOf(before string, q query) (size int, ok bool) {
	wanted := newGap(q.old[:skipSpace(q.old, 0)])
	space := before[len(strings.TrimRightFunc(before, isSpace)):]
	has := newGap(space)
	if !has.opensLine && space != before {
		indented := len(wanted.head) > 1 || wanted.head == "\t"
		if wanted.blank() {
			space = ""
		}
		return len(space), !q.lines && !wanted.opensLine && (wanted.blank() || len(space) > 1 || space != "" && !indented)
	}
	// Take as many line breaks as old has. Whole lines start after one more.
	start := edits.LineStart(space, len(space))
	for n := 0; n < wanted.lines() && start > 0; n++ {
		previous := edits.LineStart(space, start-1)
		switch {
		case q.lines && previous == 0 && space != before:
		case q.lines || n < wanted.lines()-1 && previous > 0:
			start = previous
		default:
			return len(space) - len(trimEnding(space[:start])), true
		}
	}
	return len(space) - start, true
}

// tailOf is leadOf for the other end.
func tailOf(after, old string) (size int, ok bool) {
	wanted := newGap(old[len(strings.TrimRightFunc(old, isSpace)):])
	space := after[:skipSpace(after, 0)]
	has := newGap(space)
	switch {
	case wanted.blank():
		return 0, true
	case !wanted.opensLine:
		return len(has.head), !has.blank() || after == ""
	case !has.opensLine:
		return len(space), space == after
	case wanted.indent != "":
		return len(space), true
	}
	for range min(wanted.lines(), has.lines()) {
		size = edits.LineEnd(space, size)
	}
	return size, true
}

// firstLineIsCut tells a text that was copied from its first word on, and so has its other
// lines where the file has them, from one that was moved to the left margin as a whole.
func (f *fit) firstLineIsCut(replacement string) (cut, sure bool) {
	first, indent, last := f.old[0].gap, f.file[0].gap.indent, len(f.old)-1
	if first.breaks != "" || first.indent != "" || indent == "" {
		return false, true
	}
	others := stepsOf(f.old, f.file, func(token) bool { return true })[1:]
	if next := f.old[last].gap.indent; next != "" {
		others = append(others, step{next, f.file[last].gap.indent})
	}
	if len(others) > 0 {
		return !moved(others) || !f.lexer.nested && proportional(others) && !nestAlike(append([]step{{"", indent}}, others...)), true
	}
	// With one line to go by, only the new text can tell.
	tokens := f.lexer.passage(replacement, true)
	var lines []token
	opened := false
	for i, t := range tokens[:len(tokens)-1] {
		if i > 0 && t.gap.opensLine && t.within != inString {
			opened = opened || len(lines) == 0 && oneOf(tokens[i-1].text, ":{([")
			lines = append(lines, t)
		}
	}
	atMargin := func(t token) bool { return t.gap.indent == "" }
	switch {
	case len(lines) == 0:
		return false, true
	case opened:
		return width(lines[0].gap.indent) > width(indent) && !slices.ContainsFunc(lines, atMargin), true
	case !atMargin(lines[0]):
		return lines[0].depth == tokens[0].depth && !oneOf(lines[0].text, ".+-&|?") || width(lines[0].gap.indent) > width(indent), true
	}
	// After a blank line, the margin may be meant: a new function, say.
	cut = slices.ContainsFunc(lines, func(t token) bool { return atMargin(t) && t.gap.lines() > 1 })
	return cut, !cut || !f.lexer.nested
}
