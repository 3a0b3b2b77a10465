package lex

import "strings"

func (s *scanner) rubyLiteral(i int) int {
	switch c := s.text[i]; {
	case c == '?':
		// ?/ is a string of one character.
		if oneOf(s.at(i+1), `/"'#%([{}])`) && !isWordByte(s.at(i+2)) && s.startsArgument(i) && s.expectsOperand(i) {
			return s.add(Region{Start: i, End: i + 2, Kind: String, Open: 1})
		}
	case s.at(i-1) == '$' || s.at(i-1) == ':' && oneOf(c, "/%") && s.startsArgument(i-1):
		return i + 1 // a variable such as $', or a symbol such as :/
	case c == '/':
		return s.rubyRegexp(i)
	case c == '<':
		if mark := s.at(s.skip(i+2, "~-")); 'A' <= mark && mark <= 'Z' || oneOf(mark, `"'`) {
			return s.hereDocument(i)
		}
	case c == '%':
		return s.percentLiteral(i)
	}
	return i
}

func (s *scanner) startsArgument(i int) bool {
	return i == 0 || isSpace(s.text[i-1]) || oneOf(s.text[i-1], "([,")
}

// rubyRegexp also reads one that has several lines, which the flag x allows.
func (s *scanner) rubyRegexp(start int) int {
	const nearby = 4000
	end := s.regexp(start)
	if end == start || !s.regions[len(s.regions)-1].Unclosed {
		return end
	}
	for i := end; i < min(len(s.text), end+nearby); i++ {
		if s.text[i] != '/' || s.text[i-1] == '\\' {
			continue
		}
		if flags := s.text[i+1 : s.wordEnd(i+1)]; strings.Contains(flags, "x") && strings.Trim(flags, "imxonu") == "" {
			s.regions = s.regions[:len(s.regions)-1]
			return s.add(Region{Start: start, End: i + 1, Kind: String, Open: 1, Close: 1})
		}
	}
	return end
}

// percentLiteral reads %w(a b), %r{a} or %(a), in which brackets of the same kind nest.
func (s *scanner) percentLiteral(start int) int {
	i := start + 1
	if oneOf(s.at(i), "qQwWiIrsx") {
		i++
	} else if !s.startsArgument(start) {
		return start
	}
	opener := s.at(i)
	if !oneOf(opener, "([{<|/!") {
		return start
	}
	region := Region{Start: start, End: len(s.text), Kind: String, Open: i + 1 - start, Unclosed: true}
	for depth := 1; region.Unclosed && i+1 < len(s.text); {
		switch i++; s.text[i] {
		case '\\':
			i++
		case closerOf(opener):
			if depth--; depth == 0 {
				region.End, region.Close, region.Unclosed = i+1, 1, false
			}
		case opener:
			depth++
		}
	}
	return s.add(region)
}
