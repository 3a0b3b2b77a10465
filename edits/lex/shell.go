package lex

import "strings"

func (s *scanner) shellSpecial(i int) int {
	switch s.text[i] {
	case '\\':
		return i + 2
	case '#':
		if i > 0 && !isSpace(s.text[i-1]) && s.text[i-1] != ';' {
			return i + 1
		}
	case '\'':
		return s.quoted(i, quote{open: "'", close: "'", multiline: true, raw: s.at(i-1) != '$'})
	case '"':
		return s.quoted(i, quote{open: `"`, close: `"`, multiline: true, embed: "$(", split: true})
	case '<':
		if s.has(i, "<<<") {
			return i + 3
		}
		if s.has(i, "<<") && !s.inArithmetic(i) {
			return s.hereDocument(i)
		}
	}
	return i
}

func (s *scanner) inArithmetic(i int) bool {
	const nearby = 200
	before := s.text[max(0, i-nearby):i]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.LastIndex(line, "((") > strings.LastIndex(line, "))")
}

// A hereDocument is one that has been announced, and whose body has not been read.
type hereDocument struct {
	terminator string
	kind       Kind
	margin     string // the bytes that may stand before the terminator
}

// hereDocument reads the announcement <<WORD.
func (s *scanner) hereDocument(start int) int {
	if !s.has(start, "<<") {
		return start
	}
	document, i := hereDocument{kind: String}, start+2
	switch modifier := s.at(i); {
	case s.Name == "php":
		document.kind, document.margin = Indented, " \t"
	case modifier == '~' || modifier == '-' && s.Name == "hcl":
		document.kind, document.margin, i = Indented, " \t", i+1
	case modifier == '-' && s.Name == "ruby":
		document.margin, i = " \t", i+1
	case modifier == '-':
		document.kind, document.margin, i = TabIndented, "\t", i+1
	}
	i = s.skip(i, " \t\\")
	end := i
	if c := s.at(i); c == '"' || c == '\'' {
		end = s.quoted(i, quote{open: string(c), close: string(c)})
	} else {
		for isWordByte(s.at(end)) || s.Name == "shell" && oneOf(s.at(end), "-.!") {
			end++
		}
	}
	if document.terminator = strings.Trim(s.text[i:end], `"'`); document.terminator != "" {
		s.pending = append(s.pending, document)
	}
	return end
}

// hereDocumentBodies reads the bodies that follow the line break at i.
func (s *scanner) hereDocumentBodies(i int) int {
	for _, document := range s.pending {
		region := Region{Start: i, End: len(s.text), Kind: document.kind, Unclosed: true}
		for line := s.nextLine(i); line < len(s.text) && region.Unclosed; line = s.nextLine(line) {
			word := s.skip(line, document.margin)
			end := word + len(document.terminator)
			standsAlone := end == s.lineEnd(line) || s.Name == "php" && end == s.wordEnd(word)
			if s.has(word, document.terminator) && standsAlone {
				region.End, region.Unclosed = end, false
			}
		}
		i = s.add(region)
	}
	s.pending = nil
	return i
}
