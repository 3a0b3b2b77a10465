package block

// This file finds the comments and decorators that go wherever a block goes.

import (
	"slices"
	"strings"
)

// leadOf returns the start of the comments and decorators directly above a line.
func (s *source) leadOf(first line) int {
	lead := first.start
	for lead > 0 {
		above := s.lineAt(lead - 1)
		if s.isCommentOn(above, first) {
			lead = above.start
		} else if decorator, ok := s.decoratorAbove(lead); ok {
			lead = decorator.start
		} else {
			break
		}
	}
	return lead
}

// fileComments start the comments that say how a whole file is read.
var fileComments = []string{"#!", "//!", "# -*-", "# coding", "# frozen_string_literal:", "/// <reference"}

// isCommentOn leaves a deeper comment to the body above, and fileComments to the file.
func (s *source) isCommentOn(comment, first line) bool {
	text := s.text[comment.start:]
	isComment := comment.isComment() || s.name == "ini" && startsWithAny(comment.code, ";#")
	isOfFile := slices.ContainsFunc(fileComments, func(start string) bool { return strings.HasPrefix(text, start) })
	return isComment && !isOfFile && width(comment.indent) <= width(first.indent)
}

// decoratorAbove returns the first line of a decorator that is the last code above offset.
func (s *source) decoratorAbove(offset int) (line, bool) {
	if s.decorator == "" {
		return line{}, false
	}
	last := s.previousCode(offset)
	if strings.HasSuffix(last.code, "}") && !strings.HasPrefix(last.code, s.decorator) {
		return line{}, false
	}
	first, unopened := last, 0
	for ; first.code != ""; first = s.previousCode(first.start) {
		if unopened -= bracketsOpened(first.code); unopened <= 0 {
			break
		}
	}
	end, ok := s.decoratorEnd(first)
	return first, ok && end == last.end
}

// decoratorEnd returns the end of the lines that start at first, if they hold only decorators.
func (s *source) decoratorEnd(first line) (int, bool) {
	if s.decorator == "" || !strings.HasPrefix(first.code, s.decorator) {
		return 0, false
	}
	last, err := s.closeBrackets(first, first)
	if err != nil {
		return 0, false
	}
	code := strings.TrimSpace(s.code[first.start:last.end])
	switch {
	case s.name == "python":
		return last.end, true
	case s.name == "elixir":
		return last.end, slices.Contains(strings.Fields("doc spec impl deprecated tag"), firstWord(code[1:]))
	case s.name == "c":
		return last.end, strings.HasSuffix(code, ">")
	case s.decorator != "@":
		return last.end, strings.HasSuffix(code, "]")
	}
	// "@Input() name: string" is a whole member.
	for word := range strings.FieldsSeq(outsideParentheses(code)) {
		if word[0] != '@' {
			return 0, false
		}
	}
	return last.end, true
}

func outsideParentheses(code string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth == 0:
			return r
		}
		return ' '
	}, code)
}

// tailOf returns the end of the comments that follow a block and are indented as its body.
func (s *source) tailOf(head line, end int) int {
	for offset := end; offset < len(s.text) && !s.braces; {
		l := s.lineAt(offset)
		if !l.blank && (!l.isComment() || width(l.indent) <= width(head.indent)) {
			break
		}
		if offset = l.end; !l.blank {
			end = l.end
		}
	}
	return end
}
