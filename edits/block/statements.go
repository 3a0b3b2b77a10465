package block

// This file tells whether a statement goes on past a line, once its brackets are closed.

import (
	"slices"
	"strings"
)

// continues reports whether next belongs to the block whose last line so far is last.
func (s *source) continues(head, last, next line) bool {
	word, level := firstWord(next.code), width(next.indent)-width(head.indent)
	switch {
	case strings.HasSuffix(last.code, `\`) && s.name != "markdown":
		return next.start == last.end
	case s.isDirective(head.code):
		return false
	case level != 0:
		return level > 0
	case slices.Contains(s.clauses, word) && s.braces:
		// These words may as well name methods or keys.
		isName := startsWithAny(next.code[len(word):], ":,?<") || strings.HasPrefix(next.code[len(word):], "()")
		return !isName && hasWord(head.code, strings.Fields("if else guard let try do"))
	case s.name == "rust" && next.code[0] == '{' && (last.indent != head.indent || firstWord(last.code) == "where"):
		return true
	case slices.Contains(s.clauses, word) || slices.Contains(s.closers, word):
		isClosed := last.indent == head.indent && hasWord(last.code, s.closers)
		hasBody := last.start != head.start || s.closers == nil || s.needsCloser(head)
		return hasBody && !isClosed && !slices.Contains(s.clauses, firstWord(head.code))
	case s.name == "yaml":
		return next.code[0] == '-' && !strings.HasPrefix(next.code, "---") && head.code[0] != '-' &&
			!strings.Contains(head.code, `: "`)
	case s.brackets && startsWithAny(next.code, ")]}"):
		return false // the block's own brackets are closed
	case startsWithAny(next.code, ")]}>") || strings.HasPrefix(next.code, "</") || strings.HasPrefix(next.code, "/>"):
		isOpen := last.start != head.start || head.code[0] == '<' && !tagIsClosed(head.code)
		isClosed := last.start != head.start && last.indent == head.indent && strings.HasPrefix(last.code, "</")
		return isOpen && !isClosed && s.name != "markdown"
	case !s.brackets || s.name == "python" || s.name == "toml":
		return false
	case word == "while":
		return firstWord(head.code) == "do" && s.braces && last.code[len(last.code)-1] == '}'
	case s.isComplete(last.code):
		return false
	}
	return s.terminated || s.joins(last.code, next.code)
}

// joins reports whether two lines are one statement, in a language that needs no semicolons.
func (s *source) joins(above, below string) bool {
	if s.name == "shell" {
		isBody := below[0] == '{' && strings.HasSuffix(above, ")")
		return isBody || endsWithAny(above, "|") || strings.HasSuffix(above, "&&")
	}
	isStep := strings.HasSuffix(above, "++") || strings.HasSuffix(above, "--")
	endsInOperator := endsWithAny(above, "=+-&|.") && !isStep || strings.HasSuffix(above, "=>")
	startsWithOperator := startsWithAny(below, ".?:|&=") && !strings.HasPrefix(below, "...")
	return endsInOperator || s.name != "go" && (startsWithOperator || below[0] == '{' && s.braces)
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
	opens := slices.Contains(s.openers, firstWord(head.code)) || strings.HasSuffix(head.code, " do") || isFunction
	return opens && s.closers != nil && !slices.Contains(s.clauses, firstWord(head.code))
}

func (s *source) isDirective(code string) bool {
	return (s.name == "c" || s.name == "csharp") && strings.HasPrefix(code, "#")
}

// opensClause reports whether a head has a body that only indentation delimits.
func (s *source) opensClause(head line) bool { return !endsWithAny(head.code, "{([;}") }

// startsStatement reports whether a deeper line is more than the rest of an expression or a clause.
func (s *source) startsStatement(head, next line) bool {
	word := firstWord(next.code)
	return word != "" && next.indent != head.indent && !slices.Contains(s.clauses, word)
}

// checkEnd refuses a block whose layout has ended before its syntax.
func (s *source) checkEnd(head, last line) error {
	code := s.code[head.start:last.end]
	lacksCloser := s.needsCloser(head) && !hasWord(last.code, s.closers)
	// Other bodies than those in braces need not be indented.
	hasFlatBody := s.name == "sql" && hasWord(code, []string{"begin", "BEGIN"}) ||
		s.braces && last.start == head.start && strings.HasSuffix(head.code, ":")
	if lacksCloser || hasFlatBody || head.code[0] == '<' && s.name != "yaml" && !tagIsClosed(code) {
		return doubt("its indentation ends on line %d, before it is closed", s.number(last.end-1))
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
