package match

// This file tells which parentheses are redundant, from the precedence of the operators in and beside them.

import (
	"strings"

	"emend/edits/lex"
)

// A grammar gives each operator its precedence.
type grammar struct {
	binary, prefix map[string]int
	groupsLeft     map[int]bool // at these levels (a + b) + c is a + b + c
}

// The levels that all grammars share.
const (
	boundaryLevel = iota // the start or the end of an expression
	commaLevel
	assignmentLevel
	conditionalLevel
	operandLevel = 100 // of a name, a literal, a call or an index
)

// newGrammar takes the levels from commaLevel up. Each starts with "left", "prefix" or "other".
func newGrammar(levels ...string) *grammar {
	g := &grammar{binary: map[string]int{}, prefix: map[string]int{}, groupsLeft: map[int]bool{}}
	for i, level := range levels {
		words, table := strings.Fields(level), g.binary
		if g.groupsLeft[commaLevel+i] = words[0] == "left"; words[0] == "prefix" {
			table = g.prefix
		}
		for _, operator := range words[1:] {
			table[operator] = commaLevel + i
		}
	}
	return g
}

var (
	javascriptGrammar = newGrammar("other ,",
		"other = += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??= => yield ... :", "other ?", "left ??", "left ||",
		"left &&", "left |", "left ^", "left &", "other == != === !==",
		"other < > <= >= in instanceof as satisfies extends is", "left << >> >>>", "left + -", "left * / %",
		"prefix ! ~ + - ++ -- typeof void delete await keyof readonly infer", "other **", "other ?. new")
	pythonGrammar = newGrammar("other , as", "other = += -= *= /= //= %= **= <<= >>= &= |= ^= lambda : ->",
		"other if else", "left or", "left and", "prefix not", "other < > <= >= == != in is not", "left |", "left ^",
		"left &", "left << >>", "left + -", "left * / // % @", "prefix + - ~ * **", "other **", "prefix await")
	luaGrammar = newGrammar("other ,", "other =", "other", "left or", "left and", "other < > <= >= == ~=", "left |",
		"left ~", "left &", "left << >>", "other ..", "left + -", "left * / // %", "prefix not # - ~", "other ^")
)

// An operator is one, or any other token, with its precedence where it stands.
type operator struct {
	text  string
	level int
	known bool
}

// operators returns for each token the operator that it is part of.
func (c *code) operators() []operator {
	const longest = 4
	found := make([]operator, len(c.tokens))
	for i := 1; i < len(c.tokens); {
		size, text := 1, c.tokens[i].text
		for n, joined := 1, text; n < longest && i+n < len(c.tokens) && c.joinsOperator(i+n); n++ {
			joined += c.tokens[i+n].text
			if c.grammar.binary[joined]+c.grammar.prefix[joined] > 0 {
				size, text = n+1, joined
			}
		}
		op := operator{text: text}
		if c.tokens[i].kind == lex.Code && (!isWord(text) || c.tokens[i-1].text != ".") {
			op.level, op.known = c.levelOf(text, i)
		}
		for range size {
			found[i], i = op, i+1
		}
	}
	return found
}

func (c *code) joinsOperator(i int) bool {
	return c.tokens[i].kind == lex.Code && c.tokens[i].gap.isEmpty() && !isWord(c.tokens[i].text)
}

func (c *code) levelOf(text string, i int) (level int, known bool) {
	afterValue := c.isValue(i-1) && !c.separated[i] || text == "not" && c.tokens[i-1].text == "is"
	if level, known = c.grammar.prefix[text]; known && !afterValue {
		return level, true
	}
	if text == "if" && !afterValue {
		return boundaryLevel, false
	}
	level, known = c.grammar.binary[text]
	return level, known
}

// markParentheses marks the optional ones among those in own.
func (c *code) markParentheses(own span, agents bool) {
	operators := c.operators()
	inside := func(i int) bool { return own.start <= c.tokens[i].offset && c.tokens[i].offset < own.end }
	for i, t := range c.tokens {
		if !t.isCode("()") || !inside(i) {
			continue
		}
		// A formatter wraps a long expression in parentheses, which stand at the ends of lines. That is all there is
		// to go by where the other one is out of sight.
		partner := c.partners[i]
		outOfSight := partner == 0 || agents && !inside(partner)
		switch {
		case !outOfSight:
			t.optional = c.isRedundant(operators, min(i, partner), max(i, partner))
		case t.text == "(":
			endsLine := i+1 < len(c.tokens) && (c.tokens[i+1].gap.opensLine || !inside(i+1))
			t.optional = endsLine && c.mayWrapAfter(operators[i-1], i-1)
		case agents:
			closesCall := t.bracket == "(" && partner > 0 && i+1 < len(c.tokens) && !c.tokens[i+1].isCode(")")
			t.optional = t.gap.opensLine && !closesCall
		}
	}
}

func (c *code) mayWrapAfter(op operator, i int) bool {
	return among(op.text, "return = => && ? : ?? ||") && !c.isValue(i) ||
		c.Name == "python" && among(op.text, "if elif while import assert")
}

func (c *code) isRedundant(operators []operator, opener, closer int) bool {
	if closer+1 == len(c.tokens) {
		return false
	}
	before, first, next := c.tokens[opener-1], c.tokens[opener+1], operators[closer+1]
	switch {
	case closer == opener+1:
		return c.Name == "python" && opener > 2 && c.tokens[opener-2].text == "class"
	case next.text == "=>":
		return closer == opener+2 && isWord(first.text)
	case c.isValue(opener-1) && !c.separated[opener]:
		return c.Name == "lua" && c.holdsOneLiteral(opener, closer)
	case c.Name == "javascript" && among(operators[opener-1].text, "if while for with import > >> >>> . ?."):
		return false // they belong to the statement, or to a call such as f<T>(x) or f?.(x)
	}
	inner, ok := c.innerLevel(operators, opener, closer)
	if !ok {
		return false
	}
	if inner.level == commaLevel {
		return c.Name == "python" && c.isBareTuple(opener, closer)
	}
	left, right := c.levelBefore(operators, opener), c.levelAfter(operators, closer)
	if cannotMix(inner.text, operators[opener-1].text) || cannotMix(inner.text, next.text) {
		return false
	}
	truncates := c.Name == "lua" && inner.level == operandLevel && c.tokens[closer-1].isCode(").")
	if truncates && !among(before.text, "if elseif while until") && max(left, right) <= conditionalLevel {
		return false // (f()) keeps only the first of several results
	}
	bindsLeft := inner.level > left || inner.level == left && left <= conditionalLevel
	startsWithName := isWord(first.text) && !isDigit(first.text[0])
	castsTwice := inner.text == "as" && next.text == "as"
	groupsLeft := c.grammar.groupsLeft[right] || right == operandLevel && startsWithName || castsTwice
	return bindsLeft && (inner.level > right || inner.level == right && groupsLeft)
}

// cannotMix reports whether JavaScript demands parentheses between two operators, whatever their precedence.
func cannotMix(a, b string) bool {
	return a == "??" && among(b, "|| &&") || b == "??" && among(a, "|| &&")
}

// innerLevel returns the loosest operator between two parentheses, and false if what they hold needs them anywhere.
func (c *code) innerLevel(operators []operator, opener, closer int) (_ operator, ok bool) {
	first, loosest := c.tokens[opener+1], operator{level: operandLevel}
	if c.Name == "javascript" && first.isCode("<") && c.tokens[closer-1].isCode(">") { // an element of JSX
		return operator{level: operandLevel - 1}, true
	}
	if c.Name != "python" && first.kind == lex.Code && among(first.text, "{ function class") {
		return loosest, false
	}
	questions := 0 // that have no colon yet
	for i := opener + 1; i < closer; i = max(i, c.partners[i]) + 1 {
		t, op := c.tokens[i], operators[i]
		switch {
		case op.text == "?" && op.known:
			questions++
		case op.text == ":" && c.Name == "javascript":
			op.level, questions = conditionalLevel, questions-1
		}
		isAssignment := t.text == ":" && c.tokens[i+1].text == "="
		if t.kind == lex.Code && c.Name == "python" && (among(t.text, "for yield") || isAssignment) {
			return loosest, false
		}
		if op.known && op.level < loosest.level {
			loosest = op
		}
	}
	return loosest, questions == 0
}

func (c *code) levelBefore(operators []operator, opener int) int {
	switch op := operators[opener-1]; {
	case c.separated[opener] || op.text == "in" && c.inLoopHead(opener):
		return boundaryLevel
	case op.text == "new":
		return operandLevel
	case op.text == "if" && op.known:
		return op.level + 1
	default:
		return op.level
	}
}

func (c *code) levelAfter(operators []operator, closer int) int {
	next, op := c.tokens[closer+1], operators[closer+1]
	isMethodCall := c.Name == "lua" && next.text == ":"
	switch {
	case c.separated[closer+1]:
		return boundaryLevel
	case isMethodCall || !op.known && (next.isCode(".[(!") || next.text == "`") || op.text == "?.":
		return operandLevel
	case op.text == ":":
		return boundaryLevel
	}
	return op.level
}

// inLoopHead reports whether the token at i is in the head of a for statement of Python.
func (c *code) inLoopHead(i int) bool {
	const longestHead = 40
	start := i
	for start > max(1, i-longestHead) && !c.separated[start] {
		start--
	}
	return c.Name == "python" && c.tokens[i].bracket == "" && c.tokens[start].text == "for"
}

// isBareTuple reports whether Python reads a tuple, or a list of names, the same without its parentheses.
func (c *code) isBareTuple(opener, closer int) bool {
	before, next := c.tokens[opener-1], c.tokens[closer+1]
	if before.text == "for" {
		return next.text == "in"
	}
	assigns := before.text == "=" && (!before.gap.isEmpty() || !c.tokens[opener-2].isCode("=!<>:"))
	starts := c.separated[opener] || assigns || among(before.text, "return import del with") ||
		before.text == "in" && c.inLoopHead(opener)
	isAssigned := next.text == "=" && closer+2 < len(c.tokens) && c.tokens[closer+2].text != "="
	return c.tokens[opener].bracket == "" && starts && (c.separated[closer+1] || isAssigned || next.text == ":")
}

// holdsOneLiteral reports whether a call's one argument is a string or a table, which Lua takes without parentheses.
func (c *code) holdsOneLiteral(opener, closer int) bool {
	first, last := c.tokens[opener+1], c.tokens[closer-1]
	isString := first.kind == lex.String && last.kind == lex.String && first.region == last.region
	return isString || first.isCode("{") && c.partners[opener+1] == closer-1
}
