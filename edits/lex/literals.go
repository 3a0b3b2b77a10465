package lex

// This file reads the literals that only one language has.

import "strings"

func (s *scanner) pythonString(i int) int {
	q := quote{open: s.text[i : i+1]}
	if triple := strings.Repeat(q.open, 3); s.has(i, triple) {
		q.open, q.multiline = triple, true
	}
	q.close = q.open
	prefix := s.wordBefore(i)
	switch strings.ToLower(prefix) {
	case "f", "fr", "rf", "t", "tr", "rt":
		q.embed = "{"
	case "", "r", "u":
		if q.multiline && s.startsPythonBlock(i-len(prefix)) {
			q.kind = Docstring
		}
	}
	return s.quoted(i, q)
}

// startsPythonBlock reports whether i is where the first statement of a module or a block starts.
func (s *scanner) startsPythonBlock(i int) bool {
	end, _ := s.codeBefore(i)
	return end == 0 || s.depth == 0 && s.text[end-1] == ':' && strings.Contains(s.text[end:i], "\n")
}

// rustLiteral reads a raw string, or passes the quote of a lifetime.
func (s *scanner) rustLiteral(i int) int {
	if s.text[i] == '\'' {
		if end := s.wordEnd(i + 1); end > i+1 && s.at(end) != '\'' {
			return end
		}
		return i
	}
	start := len(strings.TrimRight(s.text[:i], "#"))
	if prefix := s.wordBefore(start); prefix != "r" && prefix != "br" && prefix != "cr" {
		return i
	}
	return s.quoted(start, quote{open: s.text[start : i+1], close: `"` + s.text[start:i], multiline: true, raw: true})
}

// cLiteral reads a raw string of C++, or passes the separator in 1'000.
func (s *scanner) cLiteral(i int) int {
	prefix := s.wordBefore(i)
	if s.text[i] == '\'' {
		inNumber := prefix != "" && (isDigit(prefix[0]) || s.at(i-len(prefix)-1) == '\'')
		if inNumber {
			return i + 1
		}
		return i
	}
	switch prefix {
	case "R", "LR", "uR", "UR", "u8R":
		const maxTag = 16
		if tag, _, ok := strings.Cut(s.text[i+1:min(len(s.text), i+2+maxTag)], "("); ok {
			return s.quoted(i, quote{open: `"` + tag + "(", close: ")" + tag + `"`, multiline: true, raw: true})
		}
	}
	return i
}

// csharpString reads a verbatim or an interpolated string.
func (s *scanner) csharpString(i int) int {
	switch {
	case s.at(i-1) == '@' || s.has(i-2, "@$"):
		end := s.quoted(i, longDouble.unescaped())
		for s.at(end) == '"' { // a doubled quote stands for one
			end = s.quoted(end, longDouble.unescaped())
		}
		return end
	case s.at(i-1) == '$' && !s.has(i, `"""`):
		return s.quoted(i, double.embedding("{"))
	}
	return i
}

// luaLongBracket reads [[a string]] or --[==[a comment]==].
func (s *scanner) luaLongBracket(i int) int {
	bracket, kind := i, String
	if s.has(i, "--") {
		bracket, kind = i+2, BlockComment
	}
	second := s.skip(bracket+1, "=")
	if s.at(bracket) != '[' || s.at(second) != '[' {
		return i
	}
	closer := "]" + s.text[bracket+1:second] + "]"
	return s.quoted(i, quote{open: s.text[i : second+1], close: closer, kind: kind, multiline: true, raw: true})
}

// url reads an address without quotes in CSS, in which // is no comment.
func (s *scanner) url(i int) int {
	if s.wordBefore(i) != "url" || oneOf(s.at(s.skip(i+1, " \t\r\n")), `"'$`) {
		return i
	}
	return s.quoted(i, quote{open: "(", close: ")"})
}

// phpSpecial reads a here-document or the page outside <?php ?>, or passes the # of an attribute.
func (s *scanner) phpSpecial(i int) int {
	switch {
	case s.has(i, "#["):
		return i + 1
	case s.has(i, "?>"):
		return s.quoted(i, quote{open: "?>", close: "<?", multiline: true, raw: true})
	case s.has(i, "<<<"):
		return s.hereDocument(i + 1)
	}
	return i
}
