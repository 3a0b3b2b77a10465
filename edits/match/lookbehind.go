package match

import (
	"slices"
	"strings"

	"emend/edits"
)

const (
	// lookBehind bounds the text that is read to learn what a match lies in.
	lookBehind = 32 << 10
	// bracketReach is how far back brackets count. Further back, only long strings and comments do.
	bracketReach = 2 << 10
)

var declarations = strings.Fields("func def class function fn pub impl export")

// lexerAfter returns the state at the end of text, which may be cut off at its start.
func lexerAfter(text string, cutOff bool, of *language) lexer {
	from := 0
	if of.wraps != wrapInProse {
		from = lastDeclaration(text, cutOff)
	}
	l := lexerOver(text[from:], of)
	if l.within == inString && l.long && from > 0 && !cutOff {
		return lexerOver(text, of) // the declaration may itself have been in a string
	}
	return l
}

// lastDeclaration returns the start of the last one at the margin. In a text that is cut off, the
// first nested one is a better start than the cut.
func lastDeclaration(text string, cutOff bool) (from int) {
	for end := len(text); end > 0; {
		start := edits.LineStart(text, end-1)
		body := strings.TrimLeft(text[start:end], " \t")
		if word, _, _ := strings.Cut(body, " "); slices.Contains(declarations, word) && strings.ContainsAny(body, "({:") {
			if len(body) == end-start {
				return start
			}
			if cutOff {
				from = start
			}
		}
		end = start
	}
	return from
}

func lexerOver(text string, of *language) lexer {
	l, near := lexer{language: of}, edits.LineStart(text, max(0, len(text)-bracketReach))
	marks := append(of.block[:], of.longQuotes...)
	for line := range strings.Lines(text[:near]) {
		if slices.ContainsFunc(marks, func(mark string) bool { return mark != "" && strings.Contains(line, mark) }) {
			l.scan(line, func(token) {})
		}
	}
	l.brackets = nil
	l.scan(text[near:], func(token) {})
	return l
}
