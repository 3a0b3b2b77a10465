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
	case "c": // a return type may have a line of its own
		endsMacro := strings.HasSuffix(s.previousCode(above.start).code, `\`)
		_, isTemplate := s.decoratorEnd(above)
		isUnfinished := above.code != "" && !s.isComplete(above.code) && !endsWithAny(above.code, "{()")
		isContinued = isContinued || above.end == head.start && isUnfinished && !endsMacro && !isTemplate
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
	if unclosed != 0 || s.pairs != nil && s.needsCloser(head) && width(last.indent) < width(head.indent) {
		return 0, doubt("its closing word is missing, or does not line up with it")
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
