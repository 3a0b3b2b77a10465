package match

import (
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// A token is a word or one sign, with the gap before it.
//
// A passage is a list of tokens for a piece of text. Its last token is the one that follows that text in the file,
// and only that token's gap belongs to the piece.
type token struct {
	gap    gap
	text   string // as it is written
	key    string // as it is compared: without typography, and with one spelling for Markdown's markers
	offset int

	kind      lex.Kind // of the region that it lies in
	within    lex.Kind // of the region that its gap lies in
	region    span     // the one that it lies in
	delimiter bool     // it opens or closes a string
	escaped   bool     // and that string holds a backslash or a quote
	marker    bool     // it starts a line comment, or is the bullet or the emphasis of Markdown
	line      lineKind // of the line that it is on
	block     bool     // it would start a block of Markdown, at the start of a line
	defined   bool     // it is the name in a #define
	isKey     bool     // it opens a quoted key of YAML

	bracket    string // the innermost one around its gap
	arithmetic bool   // its gap is inside the (( )) of a shell
	list       list   // that its gap ends, if any

	optional  bool // leaving it out changes nothing
	statement bool // it starts a line whose indentation is syntax
	ends      bool // a line break in its gap ends a statement
	mayEnd    bool // a semicolon in its gap could be left out
}

// A lineKind marks lines that cannot be wrapped as others can.
type lineKind uint8

const (
	ordinaryLine  lineKind = iota
	directiveLine          // for the C preprocessor
	fixedLine              // a heading, a row of a table or a tag in Markdown
	ruleLine               // the row of dashes under the head of a table
	quotedLine             // it starts with > in Markdown
)

func (t *token) isCode(signs string) bool { return t.kind == lex.Code && oneOf(t.text, signs) }

// A tokenizer cuts a text into tokens, and notes the region and the kind of line of each.
type tokenizer struct {
	*language
	text    string
	regions []lex.Region
	offset  int
	line    lineKind
	last    string // the text of the previous token
}

// next returns the next token, which is empty at the end of the text. No token reaches across limit.
func (z *tokenizer) next(limit int) token {
	start := skipSpace(z.text, z.offset)
	t := token{gap: newGap(z.text[z.offset:start]), offset: start}
	if z.offset == 0 && !t.gap.opensLine {
		t.gap = gap{opensLine: true, indent: t.gap.trailing}
	}
	region := z.locate(&t)
	if start >= limit {
		limit = len(z.text)
	}
	rest := z.text[start:limit]
	if t.gap.opensLine && t.within != lex.BlockComment && (z.last != `\` || !z.continuations) {
		z.line = z.kindOfLine(&t)
	}
	t.text, t.line = rest[:tokenSize(rest)], z.line
	t.key, t.defined = plain(t.text), t.line == directiveLine && z.last == "define"
	switch {
	case rest == "":
	case t.kind == lex.LineComment && start == region.Start:
		t.text = commentMarker(rest, region.Open)
		t.key, t.marker = t.text, true
	case t.kind == lex.JSXText && lex.JSXSpace(rest) != "":
		t.text, t.key, t.optional = lex.JSXSpace(rest), jsxSpace, true
	case t.kind == lex.Code && z.breaks == breakEndsBlock:
		z.readProse(&t, rest)
	case t.kind != lex.Code && !t.kind.IsComment():
		z.readLiteral(&t, region)
	}
	z.offset, z.last = start+len(t.text), t.text
	return t
}

const jsxSpace = `{" "}`

// locate notes the regions of a token and its gap, and returns the token's.
func (z *tokenizer) locate(t *token) lex.Region {
	for ; len(z.regions) > 0 && z.regions[0].End <= t.offset; z.regions = z.regions[1:] {
		if passed := z.regions[0]; passed.Kind == lex.JSXText && passed.End == t.offset {
			t.within = lex.JSXText
		}
	}
	if len(z.regions) == 0 || z.regions[0].Start > t.offset {
		return lex.Region{}
	}
	region := z.regions[0]
	t.kind, t.region = region.Kind, span{region.Start, region.End}
	if region.Start < t.offset || t.kind == lex.JSXText {
		t.within = region.Kind
	}
	return region
}

func (z *tokenizer) kindOfLine(first *token) lineKind {
	const enough = 200
	rest := z.text[first.offset:min(len(z.text), first.offset+enough)]
	switch {
	case z.directives && first.kind == lex.Code && strings.HasPrefix(rest, "#"):
		return directiveLine
	case z.breaks == breakEndsBlock:
		return kindOfProseLine(rest[:edits.LineEnd(rest, 0)])
	}
	return ordinaryLine
}

// commentMarker returns the mark that starts a line comment, with what makes it another kind: /// or //!.
func commentMarker(text string, size int) string {
	size = min(size, len(text))
	for size < len(text) && (text[size] == text[0] || text[size] == '!') {
		size++
	}
	return text[:size]
}

func (z *tokenizer) readLiteral(t *token, region lex.Region) {
	t.delimiter = t.offset < region.Start+region.Open || t.offset >= region.End-region.Close
	if t.delimiter && z.sameQuotes == quotesAgreeUnescaped && region.Start+region.Open <= region.End-region.Close {
		content := z.text[region.Start+region.Open : region.End-region.Close]
		t.escaped = strings.Contains(content, `\`) || strings.Contains(content, t.text)
	}
	if t.text == `\` && z.isOneOf("javascript lua python") && t.kind == lex.String {
		t.optional = z.escapesQuote(t.offset, region)
	}
	if t.kind == lex.Folded && t.offset == region.Start {
		t.isKey = strings.HasPrefix(z.text[region.End:], ":")
	}
}

// escapesQuote reports whether the backslash at i is there only because of the string's own kind of quotes.
func (z *tokenizer) escapesQuote(i int, region lex.Region) bool {
	quote, prefix := z.text[region.Start:region.Start+1], z.text[max(0, region.Start-2):region.Start]
	isRaw := z.Name == "python" && strings.ContainsAny(prefix, "rR")
	isEscaped := z.text[i-1] == '\\'
	return isQuote(quote) && !isRaw && !isEscaped && i+2 < region.End && isQuote(z.text[i+1:i+2])
}
