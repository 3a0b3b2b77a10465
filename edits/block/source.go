package block

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
	"emend/edits/notebook"
)

// A source is a text with what the lexer knows of it.
type source struct {
	path, text string
	grammar
	regions []lex.Region
	// code is text with comments blanked and strings filled with quotes. Their line breaks go too, so
	// that a line of code starts neither in a string nor in a comment.
	code string
}

func newSource(path, text string) *source {
	language := lex.ForPath(path)
	s := &source{path: path, text: text, grammar: grammarOf(language.Name), regions: language.Regions(text)}
	code := []byte(text)
	for _, region := range s.regions {
		filler := byte('"')
		if region.Kind.IsComment() {
			filler = ' '
		}
		for i := region.Start; i < region.End; i++ {
			// Tags are laid out as code is, so the white space between them stays.
			if region.Kind != lex.JSXText || code[i] > ' ' {
				code[i] = filler
			}
		}
	}
	s.code = string(code)
	return s
}

// cellAt returns a notebook's cell as a source in its own language. Blanks stand for the text above
// it, so that offsets and line numbers hold in both.
func (s *source) cellAt(offset int) (*source, bool) {
	start, end, path, ok := notebook.CellAt(s.path, s.text, offset)
	if !ok {
		return nil, false
	}
	above := []byte(s.text[:start])
	for i, c := range above {
		if c != '\n' {
			above[i] = ' '
		}
	}
	return newSource(path, string(above)+s.text[start:end]), true
}

// kindAt returns the kind of the region that has offset strictly inside it.
func (s *source) kindAt(offset int) lex.Kind {
	i, _ := slices.BinarySearchFunc(s.regions, offset+1, func(r lex.Region, end int) int { return r.End - end })
	if i < len(s.regions) && s.regions[i].Start < offset {
		return s.regions[i].Kind
	}
	return lex.Code
}

// A line is a line of code, with all the lines of any string or comment that starts on it.
type line struct {
	start, end int
	indent     string
	code       string // trimmed; empty for a comment or a blank line
	blank      bool
}

// lineAt returns the line that holds offset. At the end of the text it is empty.
func (s *source) lineAt(offset int) line {
	l := line{start: edits.LineStart(s.code, offset), end: edits.LineEnd(s.code, offset)}
	text := s.text[l.start:l.end]
	l.indent, l.code, l.blank = indentOf(text), strings.TrimSpace(s.code[l.start:l.end]), isBlank(text)
	return l
}

func (l line) isComment() bool { return l.code == "" && !l.blank }

// nextCode returns the first line from offset on that has code, or an empty one.
func (s *source) nextCode(offset int) line {
	for offset < len(s.text) {
		l := s.lineAt(offset)
		if l.code != "" {
			return l
		}
		offset = l.end
	}
	return line{start: offset, end: offset}
}

// previousCode returns the last line above offset that has code, or an empty one.
func (s *source) previousCode(offset int) line {
	for offset > 0 {
		l := s.lineAt(offset - 1)
		if l.code != "" {
			return l
		}
		offset = l.start
	}
	return line{}
}

func (s *source) number(offset int) int { return edits.LineAt(s.text, offset) }

func indentOf(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// width measures indentation.
func width(indent string) int { return len(indent) + 7*strings.Count(indent, "\t") }

func isNamePart(r rune) bool {
	return r == '_' || r == '$' || r > 127 || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

func firstWord(code string) string {
	return code[:len(code)-len(strings.TrimLeftFunc(code, isNamePart))]
}

// hasWord reports whether code holds any of the words.
func hasWord(code string, words []string) bool {
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return !isNamePart(r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

// bracketsOpened returns how many more round and square brackets code opens than it closes.
func bracketsOpened(code string) int {
	return strings.Count(code, "(") + strings.Count(code, "[") - strings.Count(code, ")") - strings.Count(code, "]")
}

func startsWithAny(code, chars string) bool { return code != "" && strings.Contains(chars, code[:1]) }

func endsWithAny(code, chars string) bool {
	return code != "" && strings.Contains(chars, code[len(code)-1:])
}
