package lex

import "strings"

// maxNesting bounds the recursion into code within strings and tags.
const maxNesting = 200

// A scanner collects the regions of one text. Its methods take an offset, and return the one at which to go on.
type scanner struct {
	*Language
	text    string
	regions []Region
	restart int
	depth   int            // of brackets, in the code that is being read
	nesting int            // of strings and tags around that code
	pending []hereDocument // whose bodies start on the next line
}

func (s *scanner) add(region Region) int {
	s.regions = append(s.regions, region)
	return region.End
}

func (s *scanner) has(i int, prefix string) bool {
	return prefix != "" && 0 <= i && i <= len(s.text) && strings.HasPrefix(s.text[i:], prefix)
}

// at returns 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// lineEnd returns the offset of the line's ending.
func (s *scanner) lineEnd(i int) int {
	size := strings.IndexByte(s.text[i:], '\n')
	if size < 0 {
		return len(s.text)
	}
	return i + len(strings.TrimSuffix(s.text[i:i+size], "\r"))
}

// nextLine returns the start of the line after the one at i.
func (s *scanner) nextLine(i int) int {
	if size := strings.IndexByte(s.text[i:], '\n'); size >= 0 {
		return i + size + 1
	}
	return len(s.text)
}

// skip passes any of the bytes in set.
func (s *scanner) skip(i int, set string) int {
	for i < len(s.text) && strings.IndexByte(set, s.text[i]) >= 0 {
		i++
	}
	return i
}

func (s *scanner) wordEnd(i int) int {
	for isWordByte(s.at(i)) {
		i++
	}
	return i
}

func (s *scanner) wordBefore(end int) string {
	start := end
	for isWordByte(s.at(start - 1)) {
		start--
	}
	return s.text[start:end]
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c >= 0x80 }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// code reads up to the first closer that closes nothing of its own, and returns that offset.
func (s *scanner) code(i int, closer byte) int {
	for i < len(s.text) {
		c := s.text[i]
		if !s.stops[c] {
			i++
			continue
		}
		if next := s.region(i); next > i {
			i = next
			continue
		}
		switch c {
		case '(', '[', '{':
			s.depth++
		case ')', ']', '}':
			if s.depth == 0 && c == closer {
				return i
			}
			s.depth = max(0, s.depth-1)
		case '\n':
			if len(s.pending) > 0 {
				i = s.hereDocumentBodies(i)
				continue
			}
			if s.nesting+s.depth == 0 && isLetter(s.at(i+1)) {
				s.restart = i + 1
			}
		}
		i++
	}
	return len(s.text)
}

// embedded reads the code that follows an opening bracket, and returns the offset of the closing one.
func (s *scanner) embedded(i int) int {
	if s.nesting >= maxNesting {
		return i
	}
	outer := s.depth
	s.depth, s.nesting = 0, s.nesting+1
	i = s.code(i, closerOf(s.text[i-1]))
	s.depth, s.nesting = outer, s.nesting-1
	return i
}

func closerOf(opener byte) byte {
	if i := strings.IndexByte("([{<", opener); i >= 0 {
		return ")]}>"[i]
	}
	return opener
}

// region reads the region that starts at i, if one does.
func (s *scanner) region(i int) int {
	c := s.text[i]
	if oneOf(c, s.specialAt) {
		if next := s.special(s, i); next > i {
			return next
		}
	}
	if oneOf(c, "\n()[]{}") {
		return i
	}
	if s.has(i, s.blockComment[0]) {
		return s.comment(i)
	}
	for _, mark := range s.LineComments {
		if s.has(i, mark) && (!s.midWordIsText || i == 0 || isSpace(s.text[i-1])) {
			return s.lineComment(i, len(mark))
		}
	}
	for _, q := range s.quotes {
		if s.has(i, q.open) && (!s.midWordIsText || !isWordByte(s.at(i-1)) || len(q.open) > 1) {
			return s.quoted(i, q)
		}
	}
	return i
}

func (s *scanner) lineComment(i, open int) int {
	return s.add(Region{Start: i, End: s.lineEnd(i), Kind: LineComment, Open: open})
}

func (s *scanner) comment(start int) int {
	opener, closer := s.blockComment[0], s.blockComment[1]
	region := Region{Start: start, End: len(s.text), Kind: BlockComment, Open: len(opener), Unclosed: true}
	for i, depth := start+len(opener), 1; ; {
		size := strings.Index(s.text[i:], closer)
		if size < 0 {
			return s.add(region)
		}
		if s.nestedComments {
			depth += strings.Count(s.text[i:i+size], opener)
		}
		if i, depth = i+size+len(closer), depth-1; depth == 0 {
			region.End, region.Close, region.Unclosed = i, len(closer), false
			return s.add(region)
		}
	}
}

// quoted reads a string, whose opening delimiter is at start.
func (s *scanner) quoted(start int, q quote) int {
	region := Region{Start: start, Kind: q.kind, Open: len(q.open)}
	if region.Kind == Code {
		region.Kind = String
	}
	i := start + len(q.open)
	for i < len(s.text) && (q.multiline || s.text[i] != '\n' && !s.has(i, "\r\n")) {
		switch c := s.text[i]; {
		case q.close != "" && c == q.close[0] && s.has(i, q.close):
			region.End, region.Close = i+len(q.close), len(q.close)
			return s.add(region)
		case q.embed == "{" && s.has(i, "{{"):
			i += 2
		case q.embed != "" && c == q.embed[0] && s.has(i, q.embed):
			if i += len(q.embed); !q.split {
				i = s.placeholderEnd(i, q)
				continue
			}
			region.End = i
			s.add(region)
			i = s.embedded(i)
			region = Region{Start: i, Kind: region.Kind}
		case c == '\\' && !q.raw && s.has(i+1, "\r\n"):
			i += 3
		case c == '\\' && !q.raw:
			i += 2
		default:
			i++
		}
	}
	region.End, region.Unclosed = min(i, len(s.text)), q.close != ""
	return s.add(region)
}

// maxPlaceholder bounds the search for the end of code that stays part of its string.
const maxPlaceholder = 400

// placeholderEnd passes code inside a string, which may hold the string's own quotes. If that code does not end
// nearby, its opener was plain text.
func (s *scanner) placeholderEnd(start int, q quote) int {
	opener := s.text[start-1]
	var inQuote byte
	for i, depth := start, 1; i < min(len(s.text), start+maxPlaceholder); i++ {
		switch c := s.text[i]; {
		case c == '\n' && (!q.multiline || inQuote != 0):
			return start
		case c == '\\':
			i++
		case c == inQuote:
			inQuote = 0
		case inQuote != 0:
		case c == '"' || c == '\'':
			inQuote = c
		case c == opener:
			depth++
		case c == closerOf(opener):
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return start
}

// codeBefore returns the end of the last thing before i that is neither white space nor a comment, and whether that
// is a literal.
func (s *scanner) codeBefore(i int) (end int, literal bool) {
	for last := len(s.regions) - 1; ; last-- {
		floor := 0
		if last >= 0 {
			floor = s.regions[last].End
		}
		for i > floor && isSpace(s.text[i-1]) {
			i--
		}
		if last < 0 || i > floor {
			return i, false
		}
		if !s.regions[last].Kind.IsComment() {
			return i, true
		}
		i = s.regions[last].Start
	}
}
