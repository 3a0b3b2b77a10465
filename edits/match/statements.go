package match

// This file notes where statements end, and which tokens a formatter may add or drop.

import (
	"strings"

	"emend/edits/lex"
)

// A list describes the brackets that a gap is the last one in, as far as decides whether it may hold a comma.
type list struct {
	closer     string
	called     bool // the brackets follow a value
	tuple      bool // a comma would make them a tuple of one
	spreads    bool // their last element starts with dots or a star
	statements bool // they hold a loop or a return
}

// code is the tokens of a text without its comments. The first is empty, and stands for the start of the text.
type code struct {
	*language
	tokens    []*token
	partners  []int  // of brackets; 0 where it is not known
	separated []bool // the token may start a statement, since one may end before it
}

// annotate completes tokens, of which those in own make a passage.
func (s *surroundings) annotate(tokens []token, own span, agents bool) {
	c := code{language: s.language, tokens: make([]*token, 0, len(tokens))}
	for i := range tokens {
		if !tokens[i].kind.IsComment() {
			c.tokens = append(c.tokens, &tokens[i])
		}
		if 0 < i && i < len(tokens)-1 {
			s.markContinuation(&tokens[i-1], &tokens[i], &tokens[i+1])
		}
	}
	c.partners, c.separated = make([]int, len(c.tokens)), make([]bool, len(c.tokens))
	if s.breaks != breakEndsBlock {
		c.pairBrackets(s.brackets, own, agents)
	}
	// What happens between two tokens of code is noted in the first gap after the former, even if a comment follows.
	after, broken, next := 1, false, 1
	for i := 1; i < len(tokens); i++ {
		if broken = broken || tokens[i].gap.opensLine; !tokens[i].kind.IsComment() {
			c.markStatement(next, &tokens[after], broken)
			c.markPunctuation(next, &tokens[after])
			after, broken, next = i+1, false, next+1
		}
	}
	if s.grammar != nil {
		c.markParentheses(own, agents)
	}
}

// directiveWords start comments that tools read, and that must therefore keep a line of their own.
const directiveWords = "@ + eslint prettier biome istanbul tslint noqa type pylint pyright ruff fmt pragma nolint " +
	"NOLINT NOLINTNEXTLINE clang shellcheck yamllint luacheck selene stylua"

// markContinuation marks the signs that only say that a line goes on from the one above.
func (l *language) markContinuation(previous, t, next *token) {
	onNextLine, followed := t.gap.lines() == 1, !next.gap.opensLine && next.text != ""
	switch {
	case t.kind == lex.LineComment && t.marker:
		afterText := previous.kind == lex.LineComment && !previous.marker
		t.optional = onNextLine && afterText && followed && !next.gap.isEmpty() && !among(next.text, directiveWords)
	case t.within == lex.BlockComment && t.text == "*":
		t.optional = onNextLine && followed && !next.gap.isEmpty() && next.text != "@"
	case t.isCode(`\`) && l.continuations:
		separates := !t.gap.isEmpty() || next.gap.indent != ""
		t.optional = next.gap.opensLine && next.gap.trailing == "" && separates && previous.text != `\`
	case l.Name == "markdown" && continuesQuote(previous, t, next):
		t.optional = true
	case l.Name == "css" && t.isCode("0"):
		standsAlone := !t.gap.isEmpty() || oneOf(previous.text, ":(,*/+-")
		t.optional = standsAlone && next.text == "." && next.gap.isEmpty()
	}
}

func closes(closer, opener string) bool {
	return opener == "(" && closer == ")" || opener == "[" && closer == "]" || opener == "{" && closer == "}"
}

func (c *code) pairBrackets(outer []string, own span, agents bool) {
	type bracket struct {
		sign       string
		index      int
		arithmetic bool
	}
	open := []bracket{{}}
	for _, sign := range outer {
		open = append(open, bracket{sign: sign})
	}
	for i, t := range c.tokens {
		top := open[len(open)-1]
		switch t.bracket, t.arithmetic = top.sign, top.arithmetic; {
		case t.isCode("([{"):
			doubled := c.Name == "shell" && t.text == "(" && t.gap.isEmpty() && c.tokens[i-1].text == "("
			open = append(open, bracket{t.text, i, doubled || top.arithmetic && t.text == "("})
		case t.isCode(")]}") && closes(t.text, top.sign):
			if open = open[:len(open)-1]; top.index > 0 {
				c.partners[i], c.partners[top.index] = top.index, i
			}
		case t.isCode(")") && agents && top.sign == "" && t.offset < own.end:
			// The agent has parentheses around what came before, and the file has none.
			for j := i; j > 0 && c.tokens[j].offset >= own.start && c.tokens[j].bracket != "("; j-- {
				c.tokens[j].bracket = "("
				j = c.skipBack(j)
			}
		}
	}
}

// skipBack returns i or, if brackets end just before i, the index after their opener.
func (c *code) skipBack(i int) int {
	if opener := c.partners[i-1]; 0 < opener && opener < i-1 {
		return opener + 1
	}
	return i
}

// keywords may stand before brackets without calling them, and cannot end a statement.
const keywords = "return yield in is not and or if elif elseif else while until for assert await raise with except " +
	"lambda case del let mut typeof instanceof new void delete throw do of import"

// isValue reports whether the token at i can be the end of an expression.
func (c *code) isValue(i int) bool {
	t := c.tokens[i]
	switch {
	case i == 0:
		return false
	case t.kind != lex.Code:
		embeds := oneOf(t.text, "{(") && !t.delimiter
		return !embeds
	case isWord(t.text):
		return !among(t.text, keywords) || c.tokens[i-1].text == "."
	case oneOf(t.text, "+-"):
		return i > 1 && t.gap.isEmpty() && c.tokens[i-1].text == t.text && c.isValue(i-2)
	case oneOf(t.text, "!?"):
		return t.gap.isEmpty() && c.isValue(i-1)
	}
	return isCloser(t.text) || t.text == "$"
}

// markStatement notes in the token after whether a statement ends before the code at i. broken says that a line does.
func (c *code) markStatement(i int, after *token, broken bool) {
	previous, t := c.tokens[i-1], c.tokens[i]
	if after.within != lex.Code && t.within != lex.Code {
		return
	}
	continued := c.continuations && previous.isCode(`\`)
	after.ends = (broken || t.text == "") && !continued && c.breakEnds(i)
	after.mayEnd = c.mayEnd(i, broken)
	c.separated[i] = after.ends || after.mayEnd && broken
	t.statement = c.nested && t.gap.opensLine && (after.ends || i == 1 || c.Name == "prose")
}

// breakEnds reports whether a line break before the token at i would end a statement.
func (c *code) breakEnds(i int) bool {
	previous, t := c.tokens[i-1], c.tokens[i]
	switch c.breaks {
	case everyBreakEnds:
		return true
	case noBreakEnds:
		return previous.line == directiveLine || t.line == directiveLine
	case breakEndsAfterKeyword:
		restricted := previous.kind == lex.Code && among(previous.text, "return break continue throw yield async")
		return restricted && !t.isCode(")]};")
	case breakEndsAfterValue:
		return (c.isValue(i-1) || previous.text == "return") && !t.isCode(")]}.")
	case breakEndsOutsideBrackets:
		startsValue := t.kind == lex.Folded && !t.isKey || t.isCode("[{")
		underDash := previous.isCode("-") && previous.gap.opensLine && len(t.gap.indent) > len(previous.gap.indent)
		isYAMLValue := c.Name == "yaml" && (previous.isCode(":") && startsValue || underDash && !t.isCode("-"))
		return t.bracket == "" && !isYAMLValue
	case breakEndsCommand:
		return c.endsCommand(i-1) && t.text != ")"
	case breakEndsBlock:
		return !previous.optional && endsBlock(previous, t) || previous.optional && previous.line == ruleLine
	}
	return true
}

// endsCommand reports whether a shell command, or an element of an array, ends with the token at i if its line does.
func (c *code) endsCommand(i int) bool {
	t := c.tokens[i]
	if i == 0 || t.isCode(";|&(") || t.text == "(" && !t.delimiter {
		return false
	}
	before := c.tokens[i-1]
	startsCommand := t.gap.opensLine || before.isCode(";|&()")
	opensBlock := t.kind == lex.Code && startsCommand && among(t.text, "then do else {")
	headsFunction := t.isCode(")") && before.isCode("(") && i > 2 && c.tokens[i-2].text != "=" ||
		before.text == "function" && before.gap.opensLine
	return !opensBlock && !headsFunction
}

// continuingWords go on from the line above.
const continuingWords = "in instanceof as satisfies of extends implements and or then"

// mayEnd reports whether a statement can end before the token at i without a semicolon.
func (c *code) mayEnd(i int, broken bool) bool {
	previous, t := c.tokens[i-1], c.tokens[i]
	endsBlock := t.isCode("}") || t.text == ""
	switch {
	case c.semicolons == semicolonsNeeded || c.breaks == breakEndsCommand:
		return false
	case c.semicolons == semicolonsLast:
		return endsBlock
	case t.bracket == "[" || t.bracket == "(" && c.semicolons == semicolonsAtBreaks || c.endsHeader(i-1):
		return false
	}
	complete := c.isValue(i-1) || previous.isCode(";>") || among(previous.text, "return void yield")
	startsWord := isWord(t.text) && !among(t.text, continuingWords)
	increments := t.isCode("+-") && i+1 < len(c.tokens) && c.tokens[i+1].text == t.text
	startsOther := t.isCode("@#$!~{") || isQuote(t.text) || increments
	afterBreak := broken || c.semicolons == semicolonsAnywhere
	return complete && (endsBlock || broken && t.isCode(";") || afterBreak && (startsWord || startsOther))
}

// endsHeader reports whether the token at i ends "if (...)" or its like, after which a semicolon is a statement.
func (c *code) endsHeader(i int) bool {
	opener := c.partners[i]
	if opener == 0 || !c.tokens[i].isCode(")") || c.Name != "javascript" {
		return false
	}
	keyword := c.tokens[opener-1].text
	endsDo := keyword == "while" && c.tokens[opener-2].text == "}" && !c.tokens[opener-1].gap.opensLine
	return among(keyword, "if for while") && !endsDo && c.tokens[max(0, opener-2)].text != "."
}

// markPunctuation marks the token at i if it is an optional semicolon or bar, and a trailing comma before it.
func (c *code) markPunctuation(i int, after *token) {
	previous, t := c.tokens[i-1], c.tokens[i]
	switch {
	case t.isCode(";") && c.semicolons != semicolonsNeeded:
		next := c.tokens[min(i+1, len(c.tokens)-1)]
		doubled := previous.isCode(";") && t.gap.isEmpty() || next != t && next.isCode(";") && next.gap.isEmpty()
		inLoopHead := t.bracket == "(" && c.Name == "javascript"
		t.optional = !doubled && !inLoopHead && !c.endsHeader(i-1) && !among(previous.text, `else do \`)
	case t.isCode("|") && c.Name == "javascript": // before the first type of a union
		t.optional = previous.isCode("=:(<,[") || previous.text == ">" && c.tokens[i-2].text == "="
	case t.isCode(">") && c.isOneOf("javascript rust") && previous.isCode(","):
		previous.optional = true
	case t.isCode(")]}") && c.commas:
		if after.list = c.listClosedAt(i); previous.isCode(",") {
			previous.list, previous.optional = after.list, !after.list.tuple && !c.tokens[i-2].isCode("([{,")
		}
	}
}

func (c *code) listClosedAt(i int) list {
	l, opener := list{closer: c.tokens[i].text}, c.partners[i]
	if opener == 0 {
		return l
	}
	l.called = l.closer != "}" && !c.separated[opener] && (c.isValue(opener-1) || c.tokens[opener-1].text == "import")
	elements := 0
	for j := opener + 1; j < i; j = max(j, c.partners[j]) + 1 {
		if c.tokens[j-1].isCode(",") || j == opener+1 {
			elements, l.spreads = elements+1, c.tokens[j].isCode(".*")
		}
		l.statements = l.statements || among(c.tokens[j].text, "for return")
	}
	groups := l.closer == ")" && !l.called || l.closer == "]" && l.called
	l.tuple = c.tuples && groups && elements <= 1
	return l
}

// isItem reports whether a token starts an item of a YAML or a Markdown list.
func (l *language) isItem(t *token) bool {
	if l.Name == "yaml" {
		return t.isCode("-") && t.bracket == ""
	}
	return t.block && (t.key == bullet || strings.Trim(t.text, "0123456789") == "")
}
