package block

// This file tells whether a statement goes on past a line, once its brackets are closed.

import (
	"slices"
	"strings"
)

// continues reports whether next belongs to the block whose last line so far is last.
func (s *source) continues(head, last, next line) bool {
	word, level := firstWord(next.code), s.levelOf(next, head)
	switch {
	case strings.HasSuffix(last.code, `\`) && s.name != "markdown":
		return next.start == last.end
	case s.isDirective(head.code), s.name == "toml":
		return false
	case level != 0:
		return level > 0
	case slices.Contains(s.clauses, word) && s.braces:
		// These words may as well name methods or keys.
		rest := next.code[len(word):]
		isName := startsWithAny(rest, ":,?<") || strings.HasPrefix(rest, "()") || strings.HasPrefix(rest, " ->")
		return !isName && hasWord(head.code, strings.Fields("if else guard let try do"))
	case s.terminated && next.code[0] == '{' && endsLongHead(head, last):
		return true
	case s.name == "ruby" && slices.Contains(strings.Fields("private protected public"), word):
		isClosed := last.indent == head.indent && hasWord(last.code, s.closers)
		return !isClosed && slices.Contains([]string{"class", "module"}, firstWord(head.code))
	case s.name == "shell" && next.code == ";;":
		return strings.Count(head.code, ")") > strings.Count(head.code, "(") && !strings.HasSuffix(last.code, ";;")
	case slices.Contains(s.clauses, word) || slices.Contains(s.closers, word):
		isClosed := last.indent == head.indent && hasWord(last.code, s.closers)
		hasBody := last.start != head.start || s.closers == nil || s.needsCloser(head)
		return hasBody && !isClosed && !slices.Contains(s.clauses, firstWord(head.code))
	case s.name == "yaml" && startsWithAny(next.code, "]}"):
		return strings.ContainsAny(s.text[head.start:last.end], "[{") && !startsLevelWith(last, head, "]}")
	case s.name == "yaml":
		return next.code[0] == '-' && !strings.HasPrefix(next.code, "---") && head.code[0] != '-' &&
			!strings.Contains(head.code, `: "`)
	case s.brackets && startsWithAny(next.code, ")]}"):
		return false // the block's own brackets are closed
	case startsWithAny(next.code, ")]}>") || strings.HasPrefix(next.code, "</") || strings.HasPrefix(next.code, "/>"):
		isOpen := last.start != head.start || head.code[0] == '<' && !tagIsClosed(head.code)
		isClosed := last.start != head.start && last.indent == head.indent && strings.HasPrefix(last.code, "</")
		return isOpen && !isClosed && s.name != "markdown"
	case !s.brackets || s.name == "python":
		return false
	case word == "while":
		return firstWord(head.code) == "do" && s.braces && last.code[len(last.code)-1] == '}'
	case s.name != "css" && s.name != "shell" && strings.HasSuffix(last.code, "}") && startsChain(next.code):
		return true
	case s.name == "javascript" && strings.HasSuffix(last.code, "}") && startsWithAny(next.code, "&|?:"):
		return true
	case s.name == "javascript" && strings.HasSuffix(last.code, ","):
		keyword, _, _ := strings.Cut(head.code, " ")
		return slices.Contains(strings.Fields("const let var export"), keyword)
	case s.isComplete(last.code):
		return false
	}
	return s.terminated || s.joins(last.code, next.code)
}

// levelOf compares a line's depth with the head's. Tabs beside spaces say nothing where braces can decide.
func (s *source) levelOf(l, head line) int {
	if s.terminated && !strings.HasPrefix(l.indent, head.indent) && !strings.HasPrefix(head.indent, l.indent) {
		return 0
	}
	return width(l.indent) - width(head.indent)
}

// endsLongHead reports whether last is a later line of a head: a bound, or a list of initializers.
func endsLongHead(head, last line) bool {
	isOfHead := last.indent != head.indent || firstWord(last.code) == "where" || startsWithAny(last.code, ":,")
	return isOfHead && !strings.HasSuffix(last.code, ";")
}

// startsLevelWith reports whether a line is at the head's depth, and starts with one of the characters.
func startsLevelWith(l, head line, chars string) bool {
	return l.indent == head.indent && startsWithAny(l.code, chars)
}

func startsChain(code string) bool {
	return strings.HasPrefix(code, ".") && !strings.HasPrefix(code, "..") || strings.HasPrefix(code, "?.")
}

// joins reports whether two lines are one statement, in a language that needs no semicolons.
func (s *source) joins(above, below string) bool {
	if s.name == "shell" {
		isHead := strings.HasSuffix(above, "()") || firstWord(above) == "function" && len(strings.Fields(above)) == 2
		isBody := below[0] == '{' && strings.HasSuffix(above, ")") || isHead && startsWithAny(below, "{(")
		return isBody || endsWithAny(above, "|") || strings.HasSuffix(above, "&&")
	}
	isStep := strings.HasSuffix(above, "++") || strings.HasSuffix(above, "--")
	endsInOperator := endsWithAny(above, "=+-&|.") && !isStep || strings.HasSuffix(above, "=>")
	startsWithOperator := startsWithAny(below, ".?:|&=") && !strings.HasPrefix(below, "...")
	word, rest, _ := strings.Cut(below, " ")
	isBound := slices.Contains(strings.Fields("extends implements where throws"), word) && firstWord(rest) != ""
	return endsInOperator || s.name != "go" && (startsWithOperator || s.braces && (below[0] == '{' || isBound))
}

func (s *source) isComplete(code string) bool {
	if s.name == "css" || s.name == "sql" {
		return endsWithAny(code, ";}")
	}
	return endsWithAny(code, ";},:") || s.isDirective(code)
}

// needsCloser reports whether a head starts a statement that a word such as "end" closes.
func (s *source) needsCloser(head line) bool {
	isFunction := s.name == "lua" && hasWord(head.code, []string{"function"})
	takesBlock := strings.HasSuffix(head.code, " do") || strings.Contains(head.code, " do |")
	opens := slices.Contains(s.openers, firstWord(head.code)) || takesBlock || isFunction
	return opens && s.closers != nil && !slices.Contains(s.clauses, firstWord(head.code))
}

func (s *source) isDirective(code string) bool {
	switch s.name {
	case "c", "csharp":
		return strings.HasPrefix(code, "#")
	case "swift":
		rest, isMarked := strings.CutPrefix(code, "#")
		return isMarked && slices.Contains(strings.Fields("if else elseif endif"), firstWord(rest))
	}
	return s.name == "rust" && strings.HasPrefix(code, "#![")
}

// opensClause reports whether a head may have several statements that only indentation delimits.
func (s *source) opensClause(head line) bool {
	isLabel := strings.HasSuffix(head.code, ":") || slices.Contains([]string{"case", "default"}, firstWord(head.code))
	return isLabel || !s.terminated && !endsWithAny(head.code, "{([;}")
}

// startsStatement reports whether a deeper line is more than the rest of an expression or a clause.
func (s *source) startsStatement(head, next line) bool {
	word := firstWord(next.code)
	startsOperand := word != "" || next.code[0] == '"'
	return startsOperand && s.levelOf(next, head) != 0 && !slices.Contains(s.clauses, word)
}

// checkEnd refuses a block whose layout has ended before its syntax.
func (s *source) checkEnd(head, last line) error {
	code := s.code[head.start:last.end]
	lacksCloser := s.needsCloser(head) && !hasWord(last.code, s.closers)
	// Other bodies than those in braces need not be indented.
	hasFlatBody := s.name == "sql" && hasWord(code, []string{"begin", "BEGIN"}) ||
		s.braces && last.start == head.start && endsWithAny(head.code, ":<")
	if lacksCloser || hasFlatBody || head.code[0] == '<' && s.name != "yaml" && !tagIsClosed(code) {
		return doubt("its indentation ends on line %d, before it is closed", s.number(last.end-1))
	}
	// In old C, the parameters are declared between a function's head and its body.
	isCall := s.name == "c" && head.indent == "" && strings.HasSuffix(head.code, ")") && !s.isDirective(head.code)
	if isCall && last.start != head.start && !strings.Contains(code, "{") {
		return doubt("no body follows line %d", s.number(head.start))
	}
	if s.name == "shell" && s.needsCloser(head) && strings.HasSuffix(last.code, ";;") {
		return doubt("line %d also ends the case around it", s.number(last.start))
	}
	for _, region := range s.regions {
		if region.Unclosed && s.brackets && head.start <= region.Start && region.Start < last.end {
			return doubt("the string or comment on line %d is never closed", s.number(region.Start))
		}
	}
	return nil
}

// tagIsClosed reports whether the element that starts code also ends in it.
func tagIsClosed(code string) bool {
	code = strings.TrimSpace(code)
	name := firstWord(code[1:])
	isVoid := slices.Contains(strings.Fields("area base br col embed hr img input link meta source track wbr"), name)
	if isVoid || startsWithAny(code[1:], "!?-") {
		return true
	}
	if !strings.Contains(code, "</") {
		return strings.Contains(code, "/>")
	}
	opened := strings.Count(code, "<"+name+">") + strings.Count(code, "<"+name+" ")
	return strings.Count(code, "</"+name) >= max(1, opened) || strings.HasSuffix(code, "/>")
}
