package match

// This file checks a match, and what is written for it, against the rest of its line. Each check first looks at a few
// bytes, so that a plain edit is never lexed.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// admits reports whether an exact match may be used as it is, and puts it in its tier.
func (m *matcher) admits(q query, p *place) bool {
	if p.tokens != nil || m.Exact {
		return true
	}
	if m.startsInIndentation(q, p.span) {
		// The agent has the depth of this line wrong. If depth matters, the comparison by tokens works it out.
		if p.tier = indentedTier; !sameIndentation(q.old, q.new) {
			return false
		}
	}
	if !p.cutsWord || m.language.isOneWord(q.old) {
		return true
	}
	const wordSize = 40
	text, base := m.slice(p.widen(wordSize))
	if word, changed := m.language.changedWord(text, span{p.start - base, p.end - base}, q); changed {
		reason := "it matches only part of " + excerpt(word) + ", which the edit would change"
		m.obstacle = cmp.Or(m.obstacle, obstacle{reason, p.span})
		return false
	}
	p.tier = cutWordTier
	return true
}

func (m *matcher) startsInIndentation(q query, s span) bool {
	if !oneOf(q.old[:1], " \t") || s.start == 0 || strings.TrimSpace(q.old[:edits.LineEnd(q.old, 0)]) == "" {
		return false
	}
	if last, _ := m.slice(span{s.start - 1, s.start}); !oneOf(last, " \t") {
		return false
	}
	return strings.Trim(m.lineBefore(s.start), " \t") == ""
}

// nearLine bounds how much of its line is read on each side of a match.
const nearLine = 256

func (m *matcher) lineBefore(offset int) string {
	text, _ := m.slice(span{offset - nearLine, offset})
	return lineBefore(text, len(text))
}

// sameIndentation reports whether two texts have as many lines, each indented the same.
func sameIndentation(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "\n"), strings.Split(b, "\n"), func(a, b string) bool {
		return a[:skipSpace(a, 0)] == b[:skipSpace(b, 0)]
	})
}

// keptApart keeps new text from fusing with a word that the file has right beside it.
func (m *matcher) keptApart(s span, text string) string {
	before, _ := m.slice(span{s.start - 1, s.start})
	after, _ := m.slice(span{s.end, s.end + 1})
	if isWord(before) && isWord(cmp.Or(text, after)) {
		text = " " + text
	}
	if text != "" && isWord(text[len(text)-1:]) && isWord(after) {
		text += " "
	}
	return text
}

// fitToLine returns the text to write at a place, less a comma or a semicolon that the file already has after it, or
// the obstacle.
func (m *matcher) fitToLine(p *place, text string) (fitted, obstacle string) {
	if p.tokens == nil && m.mixesIndentation(p.span, text) {
		return "", "the new lines are indented with spaces and the file's with tabs, or the other way round"
	}
	rest, _ := m.slice(span{p.end, p.end + nearLine})
	if rest = rest[:edits.LineEnd(rest, 0)]; strings.TrimSpace(rest) == "" {
		return text, ""
	}
	matched, _ := m.slice(p.span)
	if m.language.splitsExpression(matched, text, rest) {
		return "", "the line goes on with " + excerpt(rest) + ", which would move to the end of the new lines"
	}
	hasMark := func(line string) bool {
		marks := m.language.LineComments
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(line, mark) })
	}
	lastLine := text[edits.LineStart(text, len(text)):]
	separator, bare := strings.TrimSpace(rest)[:1], strings.TrimRightFunc(text, isSpace)
	separates := m.language.commas && (separator == "," || strings.TrimSpace(rest) == ";")
	doubles := separates && strings.HasSuffix(bare, separator) &&
		!strings.HasSuffix(strings.TrimSpace(matched), separator) && !strings.HasSuffix(matched, "\n")
	if !doubles && strings.HasSuffix(text, "\n") {
		return text, ""
	}
	if !doubles && !hasMark(lastLine) && (lastLine == text || !hasMark(m.lineBefore(p.start))) {
		return text, ""
	}

	around, base := m.around(p.span)
	start, next := p.start-base, skipSpace(rest, 0)
	was := regionAt(m.language.Regions(around), p.end-base+next)
	result := around[:start] + text + around[p.end-base:]
	regions := m.language.Regions(result)
	now := regionAt(regions, start+len(text)+next)
	commentsOut := strings.TrimSpace(lineBefore(result, now.Start)) == "" && standsForLine(matched, text, rest)
	switch {
	case now.Kind == lex.LineComment && !was.Kind.IsComment() && !commentsOut:
		return "", "the comment that ends the new text would swallow the rest of the line, " + excerpt(rest)
	case was.Kind == lex.LineComment && was.Start < start && now.Kind != lex.LineComment:
		return "", "the new line break would turn the rest of the comment, " + excerpt(rest) + ", into code"
	case doubles && now.Kind == lex.Code && regionAt(regions, start+len(bare)-1).Kind == lex.Code:
		p.forgiven |= when(separator == ",", trailingComma) | when(separator == ";", semicolons)
		return strings.TrimSuffix(bare, separator), ""
	}
	return text, ""
}

// standsForLine reports whether text ends with the last line of its match, and the rest of that line belongs to the
// same statement or element. A comment mark before it is then meant for all of the line.
func standsForLine(matched, text, rest string) bool {
	quoted := strings.TrimSpace(matched[edits.LineStart(matched, len(matched)):])
	if quoted == "" || !strings.HasSuffix(text, quoted) {
		return false
	}
	rest = strings.TrimSpace(rest)
	separated := oneOf(quoted[len(quoted)-1:], ";,") || len(rest) > 1 && oneOf(rest[:1], ";,")
	return !separated || unclosedBrackets(quoted) > 0
}

// splitsExpression reports whether text adds a statement below a match that is only the start of an expression, as
// "import os" is of "import os.path". rest is what follows the match on its line.
func (l *language) splitsExpression(matched, text, rest string) bool {
	added, appends := strings.CutPrefix(text, matched)
	if !appends || !l.commas || l.isOneOf("html sql") || matched == "" {
		return false
	}
	start := skipSpace(added, 0)
	startsStatement := strings.Contains(added[:start], "\n") && start < len(added) && isWord(added[start:start+1])
	end := matched[len(matched)-1:]
	rest = strings.TrimSpace(rest)
	isComment := strings.HasPrefix(rest, "/*") ||
		slices.ContainsFunc(l.LineComments, func(mark string) bool { return strings.HasPrefix(rest, mark) })
	return startsStatement && (isWord(end) || oneOf(end, ")]")) && oneOf(rest[:1], ".([+-*/%&|=") && !isComment
}

func regionAt(regions []lex.Region, offset int) lex.Region {
	if i := slices.IndexFunc(regions, func(r lex.Region) bool { return r.Start <= offset && offset < r.End }); i >= 0 {
		return regions[i]
	}
	return lex.Region{}
}

// mixesIndentation reports whether text adds a statement that is indented with spaces to a line that has tabs, or the
// other way round, where that changes the nesting.
func (m *matcher) mixesIndentation(s span, text string) bool {
	if !m.language.isOneOf("python yaml") || !strings.Contains(text, "\n") {
		return false
	}
	matched, _ := m.slice(s)
	line := m.lineBefore(s.start) + matched
	other := "\t"
	if line[0] == '\t' {
		other = " "
	}
	if !oneOf(line[:1], " \t") || !strings.Contains(text, "\n"+other) || strings.Contains(matched, "\n"+other) {
		return false
	}
	around, base := m.around(s)
	tokens := newSurroundings(m.language, around, span{s.start - base, s.end - base}).ours(text).tokens
	return slices.ContainsFunc(tokens[:len(tokens)-1], func(t token) bool {
		return t.statement && strings.HasPrefix(t.gap.indent, other)
	})
}
