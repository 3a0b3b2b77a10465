// Package lex finds the parts of a source text that are not code: comments, strings, regular expressions,
// here-documents and markup text. It parses nothing else, accepts any text, and takes time linear in its length.
package lex

// A Kind says what a Region is, and so what its white space means.
type Kind uint8

// The kinds. Code is what lies between regions.
const (
	Code         Kind = iota
	LineComment       // without its line ending
	BlockComment      // with its delimiters
	Docstring         // a Python string that stands as a statement, whose indentation follows the code's
	String            // every byte is content: also raw strings, templates, regular expressions and here-documents
	Indented          // content, apart from the margin that all its lines share: a block scalar or fenced code
	TabIndented       // content, apart from the tabs that start its lines: a shell's <<- here-document
	Folded            // a YAML scalar or a Markdown code span, in which a single line break stands for a space
	JSXText           // all that lies between two tags or braces, even if that is nothing
)

// IsComment reports whether k is either kind of comment.
func (k Kind) IsComment() bool { return k == LineComment || k == BlockComment }

// A Region is the bytes [Start, End) of a text, which are not code.
//
// A here-document or a block scalar starts at the line break before its first line. A JavaScript template and a
// shell string are cut into one region on each side of the code that they embed; "${" and "}" belong to the regions.
type Region struct {
	Start, End  int
	Kind        Kind
	Open, Close int  // the sizes of the delimiters at its ends
	Unclosed    bool // its line, or the text, ended first
}

// Regions returns the regions of text, in order and without overlaps.
func (l *Language) Regions(text string) []Region { return l.scan(text).regions }

// Restart returns the start of the last line of text that no bracket, tag or region encloses, or 0. Lexing from
// there gives the same regions as lexing from the start.
func (l *Language) Restart(text string) int { return l.scan(text).restart }

// Mask returns text with only its code left, at the same offsets and on the same lines. Comments become spaces, and
// in other regions every byte but white space becomes a double quote.
func (l *Language) Mask(text string) string {
	masked := []byte(text)
	for _, region := range l.Regions(text) {
		filler := byte('"')
		if region.Kind.IsComment() {
			filler = ' '
		}
		for i := region.Start; i < region.End; i++ {
			if !isSpace(masked[i]) {
				masked[i] = filler
			}
		}
	}
	return string(masked)
}

func (l *Language) scan(text string) *scanner {
	s := &scanner{Language: l, text: text}
	switch l.Name {
	case "yaml":
		s.yaml()
	case "markdown":
		s.markdown()
	default:
		s.code(0, 0)
	}
	return s
}
