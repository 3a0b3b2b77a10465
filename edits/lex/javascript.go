package lex

import (
	"slices"
	"strings"
)

// beforeOperand lists the keywords of JavaScript and Ruby after which an expression starts.
var beforeOperand = strings.Fields(`return typeof instanceof in of new delete void throw case do else yield await
	default if elsif unless when while until and or not then`)

// expectsOperand tells the / of a regular expression from a division, and the < of a tag from a comparison.
func (s *scanner) expectsOperand(i int) bool {
	end, literal := s.codeBefore(i)
	switch last := s.at(end - 1); {
	case end == 0:
		return true
	case literal:
		return last == '{' // that of a template's ${
	case isWordByte(last):
		word := s.wordBefore(end)
		return slices.Contains(beforeOperand, word) && !oneOf(s.at(end-len(word)-1), ".$")
	case last == '}':
		return s.text[i] == '/' && strings.Contains(s.text[end:i], "\n")
	case last == ')':
		return s.closesCondition(end - 1)
	case last == '+' || last == '-':
		return s.at(end-2) != last
	case last == '!': // which follows a value in TypeScript
		return !isWordByte(s.at(end-2)) && !oneOf(s.at(end-2), ")]")
	default:
		return !oneOf(last, "]$<")
	}
}

// closesCondition reports whether the parenthesis at i ends a short "if (...)" or "while (...)".
func (s *scanner) closesCondition(i int) bool {
	const nearby = 200
	for depth, floor := 0, max(0, i-nearby); i >= floor; i-- {
		switch s.text[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 {
				word := s.wordBefore(len(strings.TrimRight(s.text[:i], " ")))
				return word == "if" || word == "while"
			}
		}
	}
	return false
}

func (s *scanner) regexp(start int) int {
	isComment := s.Name == "javascript" && oneOf(s.at(start+1), "/*")
	if isComment || !s.expectsOperand(start) {
		return start
	}
	i, inClass := start+1, false
	for ; i < len(s.text) && !oneOf(s.text[i], "\r\n"); i++ {
		switch c := s.text[i]; {
		case c == '\\' && !oneOf(s.at(i+1), "\r\n\x00"):
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return s.add(Region{Start: start, End: i + 1, Kind: String, Open: 1, Close: 1})
		}
	}
	return s.add(Region{Start: start, End: i, Kind: String, Open: 1, Unclosed: true})
}

func (s *scanner) regexpOrJSX(i int) int {
	if s.text[i] == '/' {
		return s.regexp(i)
	}
	startsTag := isWordByte(s.at(i+1)) && !isDigit(s.at(i+1)) || s.at(i+1) == '>'
	if !startsTag || !s.expectsOperand(i) || s.startsTypeParameters(i) {
		return i
	}
	s.nesting++
	defer func() { s.nesting-- }()
	return s.element(i)
}

// startsTypeParameters recognises <T,>, <T extends U> and <T>(...), which are not tags.
func (s *scanner) startsTypeParameters(i int) bool {
	const nearby = 1000
	end := s.wordEnd(i + 1)
	name, next := s.text[i+1:end], s.skip(end, " \t\r\n")
	if s.has(next, ">(") {
		return !strings.Contains(s.text[next:min(len(s.text), next+nearby)], "</"+name)
	}
	return name == "const" || oneOf(s.at(next), ",=") || s.has(next, "extends ")
}

// element reads a JSX element with all that it holds. It stops early at a tag that is not well formed.
func (s *scanner) element(i int) int {
	for open := 0; i < len(s.text); {
		if s.text[i] == '{' {
			i = min(len(s.text), s.embedded(i+1)+1)
		} else {
			end, ok := s.tag(i)
			switch {
			case !ok:
				return end
			case s.has(i, "</"):
				open--
			case !s.has(end-2, "/>"):
				open++
			}
			if i = end; open <= 0 {
				return i
			}
		}
		start := i
		for i < len(s.text) && s.text[i] != '<' && (s.text[i] != '{' || JSXSpace(s.text[i:]) != "") {
			i++
		}
		s.add(Region{Start: start, End: i, Kind: JSXText})
	}
	return i
}

// JSXSpace returns the {" "} that starts text, or "". Formatters write a space so at the end of a line, and it counts
// as part of the JSXText around it.
func JSXSpace(text string) string {
	for _, space := range []string{`{" "}`, `{' '}`} {
		if strings.HasPrefix(text, space) {
			return space
		}
	}
	return ""
}

func (s *scanner) tag(i int) (end int, ok bool) {
	typeArguments := 0
	for i++; i < len(s.text); {
		switch c := s.text[i]; {
		case c == '>' && typeArguments == 0:
			return i + 1, true
		case c == '>':
			typeArguments, i = typeArguments-1, i+1
		case c == '<':
			typeArguments, i = typeArguments+1, i+1
		case c == '{':
			i = s.embedded(i+1) + 1
		case c == '"' || c == '\'':
			i = s.quoted(i, quote{open: string(c), close: string(c), multiline: true, raw: true})
		case s.has(i, "//"):
			i = s.lineComment(i, 2)
		case s.has(i, "/*"):
			i = s.comment(i)
		case isWordByte(c) || isSpace(c) || oneOf(c, "=-.:/$") || typeArguments > 0 && c != ';':
			i++
		default:
			return i, false
		}
	}
	return len(s.text), false
}
