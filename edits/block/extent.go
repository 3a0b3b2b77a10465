package block

// This file finds where a block starts and ends.

import (
	"fmt"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
	"emend/edits/match"
)

// An extent is the lines [start, end) of a block. The comments and decorators above it begin at
// lead, and the comments that end its indented body run to tail.
type extent struct{ lead, start, end, tail int }

func doubt(format string, args ...any) *edits.Failure {
	return edits.Fail(edits.AmbiguousMatch, "the block is in doubt: %s", fmt.Sprintf(format, args...)).
		Hint("Give the first line of the whole block, or leave out block and quote all of its text.")
}

// extentAt returns the block that the text [from, to) starts.
func (s *source) extentAt(from, to int) (extent, error) {
	if !s.known {
		return extent{}, edits.Fail(edits.ValidationFailed, "emend does not know the blocks of this kind of file").
			Hint("Leave out block, and quote the whole text in old_string.")
	}
	matched := s.text[from:to]
	from, to = to-len(strings.TrimLeft(matched, " \t\r\n")), from+len(strings.TrimRight(matched, " \t\r\n"))
	if from >= to {
		return extent{}, doubt("white space starts none")
	}
	first := s.lineAt(from)
	if !first.isComment() && strings.Contains(s.text[first.start:from], "\n") {
		return extent{}, doubt("line %d is inside a string", s.number(from))
	}
	head, err := s.headBelow(first)
	if err != nil {
		return extent{}, err
	}
	if err := s.checkStart(head, from); err != nil {
		return extent{}, err
	}
	end, err := s.endOf(head)
	if err != nil {
		return extent{}, err
	}
	e := extent{s.leadOf(first), first.start, end, s.tailOf(head, end)}
	if to > e.tail {
		return extent{}, doubt("it ends on line %d, before the quoted text does", s.number(end-1))
	}
	if to > e.end {
		e.end = e.tail
	}
	return e, nil
}

// headBelow passes the comments and decorators that a block may be named by.
func (s *source) headBelow(l line) (line, error) {
	for first := l; ; {
		switch end, isDecorator := s.decoratorEnd(l); {
		case l.blank:
			return l, doubt("no code is directly below line %d", s.number(first.start))
		case isDecorator:
			l = s.nextCode(end)
			l.blank = l.code == ""
		case l.isComment() && l.end < len(s.text):
			l = s.lineAt(l.end)
		case l.isComment():
			l.blank = true
		default:
			return l, nil
		}
	}
}

// checkStart refuses a head that is only part of a statement, or one of several on its line.
func (s *source) checkStart(head line, from int) error {
	before := s.code[head.start:max(head.start, from)]
	isInsideAnother := s.brackets && (bracketsOpened(before) != 0 || strings.ContainsAny(before, "{};"))
	if isInsideAnother || s.name == "json" && strings.Contains(before, ",") {
		return doubt("it does not start line %d", s.number(from))
	}
	above := s.previousCode(head.start)
	isContinued := strings.HasSuffix(above.code, `\`) && s.name != "markdown"
	switch s.name {
	case "c": // a return type or a template's parameters may have a line of their own
		endsMacro := strings.HasSuffix(s.previousCode(above.start).code, `\`)
		isUnfinished := above.code != "" && !s.isComplete(above.code) && !endsWithAny(above.code, "{()")
		isContinued = isContinued || above.end == head.start && isUnfinished && !endsMacro
	case "css":
		isContinued = strings.HasSuffix(above.code, ",")
	}
	isCloser := slices.Contains(s.closers, firstWord(head.code)) || strings.HasPrefix(head.code, "</")
	if isContinued || isCloser || startsWithAny(head.code, ")]}") {
		return doubt("line %d goes on from the line above it", s.number(head.start))
	}
	return nil
}

func (s *source) endOf(head line) (int, error) {
	if end, ok := match.SectionEnd(s.path, s.code, head.start); ok {
		return s.trimSection(head, end), nil
	}
	switch {
	case s.name == "markdown" && lex.ListMarker(head.code) == "" && !strings.HasPrefix(head.code, `"""`):
		return 0, doubt("line %d starts no section, list item or fenced code", s.number(head.start))
	case s.isDirective(head.code) && strings.HasPrefix(strings.TrimLeft(head.code, "# "), "if"),
		s.name == "make" && slices.Contains(strings.Fields("ifeq ifneq ifdef ifndef define"), firstWord(head.code)):
		return 0, doubt("line %d is a directive", s.number(head.start))
	}
	last := head
	for next := head; ; {
		var err error
		if last, err = s.closeBrackets(head, next); err != nil {
			return 0, err
		}
		if next = s.nextCode(last.end); next.code == "" || !s.continues(head, last, next) {
			break
		}
		if s.braces && endsWithAny(last.code, "};") && !s.opensClause(head) && s.startsStatement(head, next) {
			return 0, doubt("line %d is indented as if it were part of it", s.number(next.start))
		}
	}
	return last.end, s.checkEnd(head, last)
}

// trimSection takes in a table's subtables, and leaves out blank lines and the next heading's comments.
func (s *source) trimSection(head line, end int) int {
	name := func(offset int) string {
		name, _, _ := strings.Cut(strings.TrimLeft(s.text[offset:edits.LineEnd(s.text, offset)], "[ "), "]")
		return name
	}
	for from, opened := head.start, 0; s.name == "toml" && end < len(s.text); {
		// A row of a nested array looks like a heading.
		opened += bracketsOpened(s.code[from:end])
		if opened == 0 && !strings.HasPrefix(name(end), name(head.start)+".") {
			break
		}
		from = end
		end, _ = match.SectionEnd(s.path, s.code, end)
	}
	if end < len(s.text) {
		end = s.leadOf(s.lineAt(end))
	}
	for end > head.end && s.lineAt(end-1).blank {
		end = s.lineAt(end - 1).start
	}
	return end
}

// closeBrackets returns the line on which all the brackets that first opens are closed.
func (s *source) closeBrackets(head, first line) (line, error) {
	if !s.brackets {
		return first, nil
	}
	var open []int
	for i := first.start; i < len(s.code); i++ {
		switch c := s.code[i]; c {
		case '(', '[', '{':
			open = append(open, i)
		case ')', ']', '}':
			matches := len(open) > 0 && s.code[open[len(open)-1]] == "([{"[strings.IndexByte(")]}", c)]
			if !matches && c == ')' && s.name == "shell" {
				continue // it ends a pattern of a case
			}
			if !matches || len(open) == 1 && c == '}' && !s.linesUp(i, head, first, open[0]) {
				return line{}, doubt("the bracket on line %d does not match its opener", s.number(i))
			}
			open = open[:len(open)-1]
		case ';', ',':
			if len(open) == 0 && s.partsStatements(first, i) {
				return line{}, doubt("line %d also holds what comes after it", s.number(i))
			}
		case '\n':
			if len(open) == 0 {
				return s.lineAt(i), nil
			}
		}
	}
	if len(open) > 0 {
		return line{}, doubt("the bracket on line %d is never closed", s.number(open[0]))
	}
	return s.lineAt(len(s.code) - 1), nil
}

// linesUp checks a closing brace against the indentation. Where they disagree, the file is broken,
// or a directive or a misread string has upset the count.
func (s *source) linesUp(closer int, head, first line, opener int) bool {
	last := s.lineAt(closer)
	if !s.braces || !isBlank(s.code[last.start:closer]) {
		return true
	}
	opening := s.lineAt(opener)
	isBelowOpener := opener-opening.start == closer-last.start
	return isBelowOpener || slices.Contains([]string{head.indent, first.indent, opening.indent}, last.indent)
}

// partsStatements reports whether the separator at offset has another statement or member after it.
func (s *source) partsStatements(first line, offset int) bool {
	rest := strings.TrimLeft(s.code[offset+1:], " \t\r;")
	if !s.braces || rest == "" || rest[0] == '\n' || rest[0] == '\\' {
		return false
	}
	if s.code[offset] == ',' {
		return s.name == "json"
	}
	isControl := slices.Contains(strings.Fields("if for switch case default"), firstWord(first.code))
	return !isControl
}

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
