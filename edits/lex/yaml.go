package lex

import "strings"

// yaml reads comments and scalars. A plain key is left as code.
func (s *scanner) yaml() {
	lineStart, parent := 0, -1 // parent is the column of the key or the dash that the next value belongs to
	for i := 0; i < len(s.text); {
		switch c := s.text[i]; {
		case c == '\n':
			if i++; s.depth == 0 && isLetter(s.at(i)) {
				s.restart = i
			}
			lineStart = i
		case isSpace(c):
			i++
		case c == '#':
			i = s.lineComment(i, 1)
		case i == lineStart && (s.has(i, "---") || s.has(i, "...")):
			i, parent = i+3, -1
		case oneOf(c, "-?") && s.endsWord(i+1):
			i, parent = i+1, i-lineStart
		case oneOf(c, "[{"):
			i, s.depth = i+1, s.depth+1
		case oneOf(c, "]}") && s.depth > 0:
			i, s.depth = i+1, s.depth-1
		case c == ',' || c == ':':
			i++
		case oneOf(c, "&!"):
			for !s.endsWord(i) {
				i++
			}
		case oneOf(c, "|>") && s.depth == 0:
			i = s.blockScalar(i, parent)
		default:
			end, isKey := s.scalar(i, parent)
			if isKey && s.depth == 0 {
				parent = i - lineStart
			}
			i = end
		}
	}
}

func (s *scanner) endsWord(i int) bool { return i >= len(s.text) || isSpace(s.text[i]) }

func (s *scanner) scalar(start, parent int) (end int, isKey bool) {
	if c := s.text[start]; c == '"' || c == '\'' {
		q := quote{open: string(c), close: string(c), kind: Folded, multiline: true, raw: c == '\''}
		end = s.quoted(start, q)
		for q.raw && s.at(end) == '\'' { // a doubled quote stands for one
			end = s.quoted(end, q)
			last := len(s.regions) - 1
			s.regions[last].Start = start
			s.regions = append(s.regions[:last-1], s.regions[last])
		}
		return end, s.at(s.skip(end, " ")) == ':'
	}
	if end, isKey = s.plainLine(start); isKey {
		return end, true
	}
	for oneOf(s.at(s.skip(end, " \t")), "\r\n") {
		next := s.skip(end, " \t\r\n")
		column := next - strings.LastIndexByte(s.text[:next], '\n') - 1
		if next == len(s.text) || s.text[next] == '#' || s.depth > 0 || column <= max(parent, 0) {
			break
		}
		nextEnd, nextIsKey := s.plainLine(next)
		if nextIsKey {
			break
		}
		end = nextEnd
	}
	return s.add(Region{Start: start, End: end, Kind: Folded}), false
}

// plainLine returns the end of the plain scalar, or of its part on this line.
func (s *scanner) plainLine(start int) (end int, isKey bool) {
	end = start + 1
	for i := end; i < len(s.text) && s.text[i] != '\n'; i++ {
		switch c := s.text[i]; {
		case c == ':' && s.endsWord(i+1):
			return end, true
		case c == '#' && isSpace(s.text[i-1]), s.depth > 0 && oneOf(c, ",[]{}"):
			return end, false
		case !isSpace(c):
			end = i + 1
		}
	}
	return end, false
}

// blockScalar reads the header at i, and the lines after it that are deeper than parent.
func (s *scanner) blockScalar(i, parent int) int {
	i = s.skip(s.skip(i+1, "+-0123456789"), " \t")
	if s.at(i) == '#' {
		s.lineComment(i, 1)
	}
	start := s.lineEnd(i)
	end, margin := start, -1
	for line := s.nextLine(start); line < len(s.text); line = s.nextLine(line) {
		column := s.skip(line, " ") - line
		if s.skip(line, " \t") == s.lineEnd(line) {
			continue
		}
		if column <= max(parent, 0) || column < margin && s.text[line+column] == '#' {
			break
		}
		if end = s.lineEnd(line); margin < 0 {
			margin = column
		}
	}
	if end > start {
		s.add(Region{Start: start, End: end, Kind: Indented})
	}
	return end
}
