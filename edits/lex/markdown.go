package lex

import "strings"

// markdown reads code, both in blocks and in spans, and comments.
func (s *scanner) markdown() {
	afterBlank, itemText := true, 0 // the column of the text of the last item, in a list
	for i := s.frontMatter(); i < len(s.text); i = s.nextLine(i) {
		first := s.skip(i, " \t")
		if first == s.lineEnd(i) {
			afterBlank = true
			continue
		}
		marker := ListMarker(s.text[first:])
		body := s.skip(first+len(marker), " \t>")
		if afterBlank && first == i {
			if itemText = 0; !s.has(i, "---") { // which would look like front matter
				s.restart = i
			}
		}
		isCode := afterBlank && s.isIndentedCode(i, itemText) && (itemText == 0 || marker == "")
		if marker != "" && !isCode {
			itemText = s.skip(first+len(marker), " ") - i
		}
		switch {
		case isCode && (itemText == 0 || !s.isFence(body)):
			i = s.indentedCode(i, itemText)
		case s.isFence(body):
			i = s.fencedCode(body)
		default:
			i = s.inline(first)
		}
		afterBlank = false
	}
}

// ListMarker returns the bullet, or the number with its dot, that starts text and makes it an item of a Markdown
// list, or "".
func ListMarker(text string) string {
	size := 0
	for size < len(text) && isDigit(text[size]) {
		size++
	}
	signs := "-*+"
	if size > 0 {
		signs = ".)"
	}
	if size == len(text) || !oneOf(text[size], signs) || size+1 < len(text) && !isSpace(text[size+1]) {
		return ""
	}
	return text[:size+1]
}

// frontMatter reads the block of YAML that may start a page, and returns the start of the line after it.
func (s *scanner) frontMatter() int {
	if s.text[:s.lineEnd(0)] != "---" {
		return 0
	}
	for line := s.nextLine(0); line < len(s.text); line = s.nextLine(line) {
		if end := s.lineEnd(line); s.text[line:end] == "---" {
			return s.nextLine(s.add(Region{End: end, Kind: Indented, Open: 3, Close: 3}))
		}
	}
	return s.add(Region{End: len(s.text), Kind: Indented, Open: 3, Unclosed: true})
}

func (s *scanner) isIndentedCode(line, margin int) bool {
	return s.skip(line, " ")-line >= margin+4 || margin == 0 && s.has(line, "\t")
}

func (s *scanner) indentedCode(start, margin int) int {
	end := start
	for line := start; line < len(s.text); line = s.nextLine(line) {
		if s.skip(line, " \t") == s.lineEnd(line) {
			continue
		}
		if !s.isIndentedCode(line, margin) {
			break
		}
		end = s.lineEnd(line)
	}
	return s.add(Region{Start: start, End: end, Kind: Indented})
}

func (s *scanner) isFence(i int) bool {
	return s.has(i, "~~~") || s.has(i, "```") && !strings.Contains(s.text[s.skip(i, "`"):s.lineEnd(i)], "`")
}

func (s *scanner) fencedCode(start int) int {
	sign := s.text[start : start+1]
	fence := s.text[start:s.skip(start, sign)]
	for line := s.nextLine(start); line < len(s.text); line = s.nextLine(line) {
		first := s.skip(line, " \t>")
		if end := s.skip(first, sign); s.has(first, fence) && s.skip(end, " \t") == s.lineEnd(line) {
			return s.add(Region{Start: start, End: end, Kind: Indented, Open: len(fence), Close: end - first})
		}
	}
	return s.add(Region{Start: start, End: len(s.text), Kind: Indented, Open: len(fence), Unclosed: true})
}

// inline reads to the end of a line, or of the last line of a span or a comment that starts on it.
func (s *scanner) inline(i int) int {
	for i < len(s.text) && s.text[i] != '\n' {
		switch c := s.text[i]; {
		case c == '\\' && s.at(i+1) == '`':
			i += 2
		case c == '`':
			i = s.codeSpan(i)
		case c == '<' && s.has(i, "<!--"):
			i = s.quoted(i, quote{open: "<!--", close: "-->", kind: BlockComment, multiline: true, raw: true})
		case c == '<' && s.has(i, "<pre>"):
			i = s.quoted(i, quote{open: "<pre>", close: "</pre>", multiline: true, raw: true})
		default:
			i++
		}
	}
	return i
}

// codeSpan looks for the closing backticks on this line and the next, as far as wrapping takes them.
func (s *scanner) codeSpan(start int) int {
	const maxSpan = 1000
	body := s.skip(start, "`")
	for i, lines := body, 0; i < min(len(s.text), body+maxSpan) && lines < 2; i++ {
		switch s.text[i] {
		case '\n':
			if lines++; s.has(s.skip(i+1, " \t"), "```") {
				return body
			}
		case '`':
			end := s.skip(i, "`")
			if end-i == body-start {
				return s.add(Region{Start: start, End: end, Kind: Folded, Open: end - i, Close: end - i})
			}
			i = end - 1
		}
	}
	return body
}
