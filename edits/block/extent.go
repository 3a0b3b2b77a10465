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
	if cell, ok := s.cellAt(from); ok {
		if to > len(cell.text) {
			return extent{}, doubt("the quoted text goes on past its cell")
		}
		s = cell
	}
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
	if err := s.checkIsCode(first, from); err != nil {
		return extent{}, err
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

// checkIsCode refuses a mere mention of a block, which would name whatever code is beside it.
func (s *source) checkIsCode(first line, from int) error {
	before, text := strings.TrimSpace(s.text[first.start:from]), strings.TrimSpace(s.text[first.start:first.end])
	isKey := before == `"` || before == "'"
	switch kind := s.kindAt(from); {
	case kind.IsComment():
		return doubt("the text on line %d is inside a comment", s.number(from))
	case kind != lex.Code && !isKey && (s.name != "markdown" || first.start < edits.LineStart(s.text, from)):
		return doubt("the text on line %d is inside a string", s.number(from))
	case first.isComment() && (endsWithAny(text, "{(") || strings.HasSuffix(text, "):")):
		return doubt("line %d may be code that is commented out", s.number(from))
	}
	return nil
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
	case "c": // a return type may have a line of its own
		endsMacro := strings.HasSuffix(s.previousCode(above.start).code, `\`)
		_, isTemplate := s.decoratorEnd(above)
		isUnfinished := above.code != "" && !s.isComplete(above.code) && !endsWithAny(above.code, "{()")
		isContinued = isContinued || above.end == head.start && isUnfinished && !endsMacro && !isTemplate
	case "java", "csharp", "php": // and so may modifiers
		endsInWord := firstWord(above.code) != "" && !s.isComplete(above.code) && !endsWithAny(above.code, "{([")
		isContinued = isContinued || endsInWord && above.end == head.start && above.indent == head.indent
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
	if s.tableName(head) != "" {
		end, err := s.tableEnd(head)
		return s.trimSection(head, end), err
	}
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
	last, unclosed := head, 0
	for next := head; ; {
		var err error
		if last, err = s.closeBrackets(head, next); err != nil {
			return 0, err
		}
		unclosed += s.wordsOpened(s.code[next.start:last.end])
		if next = s.nextCode(last.end); next.code == "" || unclosed <= 0 && !s.continues(head, last, next) {
			break
		}
		switch {
		case s.isDirective(next.code) && !s.isDirective(head.code):
			return 0, doubt("the directive on line %d interrupts it", s.number(next.start))
		case s.braces && endsWithAny(last.code, "};") && !s.opensClause(head) && s.startsStatement(head, next):
			return 0, doubt("line %d is indented as if it were part of it", s.number(next.start))
		}
	}
	// Where words cannot be counted, only its depth shows that a closer is the head's own.
	level := width(last.indent) - width(head.indent)
	if unclosed != 0 || s.needsCloser(head) && (level < 0 || level > 0 && s.pairs == nil) {
		return 0, doubt("its closing word is missing, or does not line up with it")
	}
	return last.end, s.checkEnd(head, last)
}

// tableName returns the name in a heading of TOML or INI, which may be indented, or else "".
func (s *source) tableName(l line) string {
	if s.name != "toml" && s.name != "ini" || !strings.HasPrefix(l.code, "[") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(s.text[l.start:l.end], "[ \t"), "]")
	return strings.TrimSpace(name)
}

// tableEnd returns the start of the next heading that is not of a subtable.
func (s *source) tableEnd(head line) (int, error) {
	l := s.nextCode(head.end)
	for l.code != "" {
		name := s.tableName(l)
		if isSubtable := s.name == "toml" && strings.HasPrefix(name, s.tableName(head)+"."); name != "" && !isSubtable {
			break
		}
		last, err := s.closeBrackets(l, l) // a row of a nested array looks like a heading
		if err != nil {
			return 0, err
		}
		l = s.nextCode(last.end)
	}
	return l.start, nil
}

// trimSection leaves out blank lines and the next heading's comments.
func (s *source) trimSection(head line, end int) int {
	if end < len(s.text) {
		end = s.leadOf(s.lineAt(end))
	}
	for end > head.end && s.lineAt(end-1).blank {
		end = s.lineAt(end - 1).start
	}
	return end
}
