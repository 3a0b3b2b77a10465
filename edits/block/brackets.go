package block

// This file counts brackets, and the words that serve as brackets.

import (
	"slices"
	"strings"
)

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

// wordsOpened returns how many more statements code opens than it closes, by the grammar's pairs.
func (s *source) wordsOpened(code string) (count int) {
	if s.pairs == nil {
		return 0
	}
	isSeparator := func(r rune) bool {
		isInShellWord := s.name == "shell" && strings.ContainsRune("-/.=", r)
		return !isNamePart(r) && !isInShellWord
	}
	for word := range strings.FieldsFuncSeq(code, isSeparator) {
		if slices.Contains(s.pairs, word) {
			count++
		} else if slices.Contains(s.closers, word) {
			count--
		}
	}
	return count
}
