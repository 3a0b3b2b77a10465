package match

// This file reads a piece of text as it would be read in its place in the file.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

const (
	// The text that is lexed to learn what a match lies in is bounded: all the edits of a call share sharedLookBehind,
	// and each has leastLookBehind.
	sharedLookBehind, leastLookBehind = 4 << 20, 8 << 10
	// tokenReach is how far before a match tokens are read, to find the other end of its brackets.
	tokenReach = 2 << 10
)

// around returns the text around a span, from a line that lies outside all strings and comments, and its offset.
func (m *matcher) around(s span) (text string, base int) {
	from := max(0, s.start-m.lookBehind)
	known := from <= m.restart && m.restart < s.start-nearLine
	if known {
		from = m.restart
	}
	text, base = m.slice(span{from, s.end + reach})
	skip := 0
	if base > 0 && !known {
		skip = firstDeclaration(text[:s.start-base])
	}
	skip += m.language.Restart(strings.TrimRightFunc(text[skip:s.start-base], isSpace))
	m.restart = base + skip
	return text[skip:], m.restart
}

// firstDeclaration returns the likeliest start of code in a text that was cut off at its start.
func firstDeclaration(text string) int {
	offset := 0
	for line := range strings.Lines(text) {
		word, _, _ := strings.Cut(strings.TrimLeft(line, " \t"), " ")
		if offset > 0 && among(word, "func def class function fn pub impl export") && strings.ContainsAny(line, "({:") {
			return offset
		}
		offset += len(line)
	}
	return 0
}

// surroundings are the file's text on both sides of a match.
type surroundings struct {
	*language
	before, after string
	masked        string   // before, with only its code left
	from          int      // where in before the reading of tokens starts
	brackets      []string // that are open there
}

func newSurroundings(l *language, text string, match span) *surroundings {
	masked := l.Mask(text)
	s := &surroundings{language: l, before: text[:match.start], after: text[match.end:], masked: masked[:match.start]}
	// Start above the outermost bracket that the match closes, or that closes just after it.
	open := openBrackets(nil, masked, span{0, match.start})
	next := len(masked) - len(strings.TrimLeft(masked[match.end:], ", \t\r\n"))
	stillOpen := openBrackets(slices.Clone(open), masked, span{match.start, min(len(masked), next+1)})
	s.from = match.start
	for i, at := range slices.Backward(open) {
		if i < len(stillOpen) && stillOpen[i] == at || match.start-at > tokenReach {
			break
		}
		s.from = at
	}
	floor := characterStart(text, max(0, s.from-tokenReach))
	codeEnd := len(strings.TrimRightFunc(masked[floor:s.from], isSpace))
	s.from = floor + len(trimEnding(text[floor:floor+edits.LineStart(text[floor:], codeEnd)]))
	for _, at := range openBrackets(nil, masked, span{0, s.from}) {
		s.brackets = append(s.brackets, masked[at:at+1])
	}
	return s
}

// openBrackets returns the offsets of the brackets that are open after a part of code, given those open before it.
func openBrackets(open []int, code string, part span) []int {
	for i := part.start; i < part.end; i++ {
		switch code[i] {
		case '(', '[', '{':
			open = append(open, i)
		case ')', ']', '}':
			if top := len(open) - 1; top >= 0 && closes(code[i:i+1], code[open[top]:open[top]+1]) {
				open = open[:top]
			}
		}
	}
	return open
}

// A passage is the tokens of a piece of text, and the token before them.
type passage struct {
	previous token
	tokens   []token
}

func (p passage) first() *token { return &p.tokens[0] }

// last returns the token that follows the text.
func (p passage) last() *token { return &p.tokens[len(p.tokens)-1] }

// before returns the token before the one at i.
func (p passage) before(i int) *token {
	if i == 0 {
		return &p.previous
	}
	return &p.tokens[i-1]
}

// ours reads text that is, or is to be, in the file.
func (s *surroundings) ours(text string) passage {
	whole := s.before + text + s.after
	return s.read(whole, s.Regions(whole), len(text), false)
}

// theirs reads the agent's text, which may be indented otherwise than the file, and may have brackets that the
// surroundings do not. first is the file's token at the start of the match, and firstIndent the agent's for it.
func (s *surroundings) theirs(text string, first *token, firstIndent string) passage {
	whole := s.before + text + s.after
	startsInCode := first.within == lex.Code && first.bracket == ""
	if s.Name != "yaml" || !first.gap.opensLine || !startsInCode && first.within != lex.Indented {
		return s.read(whole, s.Regions(whole), len(text), true)
	}
	// Indentation ends YAML's scalars, so lines that may have moved are lexed apart from those that have not.
	start, end := len(s.before), len(s.before)+len(text)
	regions := s.Regions(s.before)
	if !strings.HasSuffix(text, "\n") {
		end = edits.LineEnd(whole, end)
	}
	if !startsInCode {
		margin := depth(whole[first.region.start:len(s.before)] + first.gap.String() + "x")
		start = linesFrom(whole[:end], start, width(firstIndent)-width(first.gap.indent)+margin)
		regions = slices.DeleteFunc(regions, func(r lex.Region) bool { return r.Start == first.region.start })
		regions = append(regions, lex.Region{Start: first.region.start, End: start, Kind: lex.Indented})
	}
	for _, r := range s.Regions(whole[start:end]) {
		r.Start, r.End = r.Start+start, r.End+start
		regions = append(regions, r)
	}
	return s.read(whole, regions, len(text), true)
}

// linesFrom returns the end of the lines from start on that are blank, or indented by margin or more.
func linesFrom(text string, start, margin int) int {
	for line := range strings.Lines(text[start:]) {
		if strings.TrimSpace(line) != "" && depth(line) < margin {
			break
		}
		start += len(line)
	}
	return start
}

// read returns the passage of size bytes that follows s.before in whole. It reads on past the passage as far as is
// needed to judge the tokens in it.
func (s *surroundings) read(whole string, regions []lex.Region, size int, agents bool) passage {
	const lookAhead = 4 // tokens, after the brackets that the passage opens are closed
	own := span{len(s.before), len(s.before) + size}
	z := tokenizer{language: s.language, text: whole, regions: regions, offset: s.from}
	tokens := make([]token, 1, (own.end-s.from)/3+2*lookAhead)
	first, last, open := 0, 0, 0
	for ahead := 0; ahead < lookAhead; {
		limit := own.end
		if skipSpace(whole, z.offset) < own.start {
			limit = own.start
		}
		t := z.next(limit)
		if t.offset >= own.start && first == 0 {
			first = len(tokens)
		}
		if t.offset >= own.end && last == 0 {
			last = len(tokens)
		}
		tokens = append(tokens, t)
		switch {
		case t.text == "":
			ahead = lookAhead
		case first > 0 && t.isCode("(") && s.grammar != nil && (last == 0 || open > 0):
			open++
		case t.isCode(")") && open > 0:
			open--
		case last > 0 && !t.kind.IsComment() && open == 0:
			ahead++
		}
	}
	s.annotate(tokens, own, agents)
	return cut(whole, own, tokens[first-1], tokens[first:last+1])
}

// cut makes a passage, whose outer gaps are only as much as lies within own.
func cut(whole string, own span, previous token, tokens []token) passage {
	p := passage{previous, tokens}
	startsLine := own.start == 0 || whole[own.start-1] == '\n'
	for _, i := range []int{0, len(tokens) - 1} {
		before := p.before(i)
		part := span{before.offset + len(before.text), tokens[i].offset}.clip(own)
		tokens[i].gap = newGap(whole[part.start:part.end])
	}
	if first := &p.first().gap; startsLine && !first.opensLine {
		*first = gap{opensLine: true, indent: first.trailing}
	}
	return p
}
