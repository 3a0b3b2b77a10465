package match

import (
	"slices"
	"strings"

	"emend/edits"
)

// A token is a word or one other character, with the white space before it. A passage of text is
// a list of tokens whose last one is empty, and holds the white space at its end.
type token struct {
	gap       gap
	text      string // as it is written
	plain     string
	within    context // where its gap lies
	delimiter bool    // it opens or closes a string
	tuple     bool    // it closes brackets that a trailing comma would make a tuple of one
	role      role    // of the brackets that it closes
	awaited   string  // in the last token: what would close the string that the passage ends in
	depth     int     // of the brackets around its gap
}

// A gap is white space, and the comma before a closing bracket, which comes and goes with wrapping.
type gap struct {
	comma     bool
	opensLine bool
	head      string // up to the first line ending
	breaks    string // from there to the end of the last
	indent    string
}

func newGap(space string) gap {
	first := strings.IndexByte(space, '\n')
	if first < 0 {
		return gap{head: space}
	}
	head, last := strings.TrimSuffix(space[:first], "\r"), edits.LineStart(space, len(space))
	return gap{opensLine: true, head: head, breaks: space[len(head):last], indent: space[last:]}
}

func (g gap) String() string {
	if g.comma {
		return "," + g.head + g.breaks + g.indent
	}
	return g.head + g.breaks + g.indent
}

func (g gap) blank() bool { return !g.opensLine && g.head == "" }

func (g gap) lines() int { return strings.Count(g.breaks, "\n") }

// A context is the kind of text that a gap lies in.
type context uint8

const (
	inCode context = iota
	inString
	inLineComment
	inBlockComment
	inDirective
)

// A lexer knows just enough of a language to tell strings, comments and brackets. Where it is
// misled it mostly takes code for a string, and so forgives less.
type lexer struct {
	*language
	within   context
	closer   string // of the string or the comment
	long     bool   // which goes on past the end of the line
	skip     int    // characters that belong to a delimiter or an escape
	marking  bool   // and they are those of a string's delimiter
	previous string
	midLine  bool
	brackets []bracket
}

type bracket struct {
	role
	groups, hasComma bool
}

// A role is what decides whether brackets may end in a comma.
type role struct {
	called     bool // they follow a value
	spreads    bool // their last element starts with dots or a star
	statements bool // they hold a semicolon or a keyword
}

func (l lexer) clone() lexer {
	l.brackets = slices.Clone(l.brackets)
	return l
}

// passage returns the tokens of text. With opensLine, its first white space is indentation.
func (l lexer) passage(text string, opensLine bool) []token {
	l = l.clone()
	tokens := make([]token, 0, len(text)/4+1)
	l.scan(text, func(t token) { tokens = append(tokens, t) })
	if first := &tokens[0].gap; opensLine && !first.opensLine {
		*first = gap{opensLine: true, indent: first.head}
	}
	return tokens
}

func (l *lexer) scan(text string, emit func(token)) {
	for offset, comma := 0, false; ; {
		start := skipSpace(text, offset)
		size := tokenSize(text[start:])
		t := token{gap: newGap(text[offset:start]), text: text[start : start+size], within: l.within, depth: len(l.brackets)}
		t.plain, t.gap.comma = plain(t.text), comma
		l.cross(t.gap)
		if size == 0 {
			if l.within == inString {
				t.awaited = l.closer
			}
			emit(t)
			return
		}
		offset = start + size
		if next := skipSpace(text, offset); t.text == "," && t.gap.blank() && start > 0 && l.within == inCode && isCloser(text[next:min(next+1, len(text))]) {
			comma = true
			continue
		}
		l.read(&t, text[start:])
		l.previous, l.midLine, comma = t.plain, true, false
		emit(t)
	}
}

func (l *lexer) cross(g gap) {
	if !g.blank() {
		l.skip = 0
	}
	if g.opensLine && l.previous != `\` {
		if l.midLine = false; !l.long {
			l.within = inCode
		}
	}
	if g.opensLine && l.within == inLineComment {
		l.within = inCode
	}
}

// read passes a token, which starts rest.
func (l *lexer) read(t *token, rest string) {
	if t.plain != t.text {
		rest = t.plain
	}
	switch {
	case l.skip > 0:
		l.skip--
		t.delimiter = l.marking
	case l.within == inCode:
		l.readCode(t, rest)
	case l.within == inLineComment || l.within == inDirective:
	case strings.HasPrefix(rest, l.closer):
		t.delimiter = l.within == inString
		l.within, l.long, l.skip, l.marking = inCode, false, len(l.closer)-1, t.delimiter
	case t.text == `\` && l.within == inString && l.closer != l.rawQuote:
		l.skip, l.marking = 1, false
	}
}

// keywords may stand before brackets or a pattern without being called or divided.
var keywords = strings.Fields("return yield in is not and or if elif else while for assert await raise with except lambda case match del let mut")

func (l *lexer) afterValue() bool {
	return isCloser(l.previous) || isWord(l.previous) && !slices.Contains(keywords, l.previous)
}

func (l *lexer) readCode(t *token, rest string) {
	top := len(l.brackets) - 1
	if top >= 0 && !isCloser(t.text) {
		inside := &l.brackets[top]
		inside.statements = inside.statements || t.text == ";" || t.text == "for" || t.text == "return"
		if oneOf(l.previous, "([{,") {
			inside.spreads = oneOf(t.text, ".*")
		}
	}
	switch {
	case isWord(t.plain):
	case oneOf(t.text, "([{"):
		called := l.midLine && l.afterValue()
		l.brackets = append(l.brackets, bracket{role: role{called: called && t.text != "{"}, groups: t.text == "(" && !called || t.text == "[" && called})
	case isCloser(t.text) && top < 0:
		t.tuple = l.tuples && t.text != "}"
	case isCloser(t.text):
		t.tuple = l.tuples && l.brackets[top].groups && !l.brackets[top].hasComma
		t.role, l.brackets = l.brackets[top].role, l.brackets[:top]
	case t.text == "," && top >= 0:
		l.brackets[top].hasComma = true
	default:
		l.open(t, rest)
	}
}

// open enters the string or the comment that starts rest, if one does.
func (l *lexer) open(t *token, rest string) {
	enter := func(within context, long bool, openers ...string) bool {
		for _, opener := range openers {
			if opener != "" && strings.HasPrefix(rest, opener) {
				t.delimiter = within == inString
				l.within, l.long, l.closer, l.skip, l.marking = within, long, opener, len(opener)-1, t.delimiter
				return true
			}
		}
		return false
	}
	glued := l.wordsProtect && l.midLine && t.gap.blank()
	switch {
	case enter(inBlockComment, true, l.block[0]):
		l.closer = l.block[1]
	case !glued && enter(inLineComment, false, l.comments...):
	case l.directives && !l.midLine && enter(inDirective, false, "#"):
	case glued && isWord(l.previous):
	case l.lifetimes && len(rest) > 2 && rest[0] == '\'' && rest[1] != '\\' && rest[2] != '\'':
	case enter(inString, true, l.longQuotes...) || enter(inString, false, l.quotes...):
		t.delimiter = !l.wordsProtect || !l.midLine || !isWord(l.previous) // else it may be part of a plain text
	case l.patterns && !l.afterValue() && !oneOf(l.previous, `<"'`+"`") && !strings.HasPrefix(rest, "/>"):
		enter(inString, false, "/")
	}
}
