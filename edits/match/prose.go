package match

// This file knows the blocks and the markers of Markdown.

import (
	"strings"
	"unicode/utf8"

	"emend/edits"
	"emend/edits/lex"
)

// bullet is the key of the three signs that start an item.
const bullet = "•"

func kindOfProseLine(line string) lineKind {
	line = strings.TrimSpace(line)
	switch {
	case strings.Contains(line, "|") && strings.Trim(line, "|-: ") == "":
		return ruleLine
	case strings.HasPrefix(line, ">"):
		return quotedLine
	case isHeadingLine(line), isUnderline(line), strings.HasPrefix(line, "|"), startsWithTag(line):
		return fixedLine
	}
	return ordinaryLine
}

func isHeadingLine(line string) bool {
	title := strings.TrimLeft(line, "#")
	return title != line && (title == "" || spaceAt(title) > 0)
}

func isUnderline(line string) bool {
	return len(line) >= 3 && oneOf(line[:1], "-=*_~^") && strings.Trim(line, line[:1]+" ") == ""
}

// startsWithTag tells <div> from a link such as <https://example.com>.
func startsWithTag(line string) bool {
	tag, ok := strings.CutPrefix(line, "<")
	tag = strings.TrimLeft(tag, "/!")
	return ok && !strings.HasPrefix(tag[tokenSize(tag):], ":")
}

// startsBlock reports whether a line that starts with text would end the paragraph above it.
func startsBlock(text string) bool {
	const enough = 200
	text = text[:min(len(text), enough)]
	line := text[:edits.LineEnd(text, 0)]
	label, _, defines := strings.Cut(line, "]:")
	definesLink := defines && strings.HasPrefix(label, "[") && !strings.Contains(label, "]")
	isDirective := strings.HasPrefix(line, ":") || strings.HasPrefix(line, ".. ")
	return kindOfProseLine(line) != ordinaryLine || lex.ListMarker(line) != "" || definesLink || isDirective
}

// readProse finishes a token of running text, which starts rest.
func (z *tokenizer) readProse(t *token, rest string) {
	startsLine := t.gap.opensLine || z.last == ">" && t.line == quotedLine
	t.block = startsLine && startsBlock(z.text[t.offset:])
	if z.Name != "markdown" {
		return
	}
	switch {
	case t.line == ruleLine:
		t.optional = t.text == "-" && z.last == "-" && t.gap.isEmpty()
	case startsLine && t.line != fixedLine && len(lex.ListMarker(z.text[t.offset:])) == 1:
		t.key, t.marker = bullet, true
	case rest[0] == '*' || rest[0] == '_':
		t.text = rest[:len(rest)-len(strings.TrimLeft(rest, rest[:1]))]
		if t.key = t.text; z.isEmphasis(span{t.offset, t.offset + len(t.text)}) {
			t.key, t.marker = strings.Repeat("∗", len(t.text)), true
		}
	case isWord(t.text):
		t.text = strings.TrimRight(t.text, "_")
		t.key = plain(t.text)
	}
}

// isEmphasis reports whether a run of stars or underscores means the same as the other sign would.
func (z *tokenizer) isEmphasis(run span) bool {
	before, _ := utf8.DecodeLastRuneInString(" " + z.text[max(0, run.start-utf8.UTFMax):run.start])
	after, _ := utf8.DecodeRuneInString(z.text[run.end:min(len(z.text), run.end+utf8.UTFMax)] + " ")
	inside := inWord(before) && before != '_' && inWord(after) && after != '_'
	return before != '\\' && !inside && (!isSpace(before) || !isSpace(after))
}

// endsBlock reports whether the line break before a token ends a paragraph, an item, a heading or the like.
func endsBlock(previous, t *token) bool {
	fixed := previous.line == fixedLine || previous.line == ruleLine
	code := previous.kind == lex.Indented || t.kind == lex.Indented
	return t.gap.lines() > 1 || t.block && !t.optional || fixed || code || t.text == ""
}

// continuesQuote reports whether a token is the > before another line of a quoted paragraph.
func continuesQuote(previous, t, next *token) bool {
	startsQuotedLine := t.text == ">" && t.gap.lines() == 1 && t.kind == lex.Code
	afterText := previous.line == quotedLine && (previous.text != ">" || !previous.gap.opensLine)
	return startsQuotedLine && afterText && !next.gap.opensLine && !next.block
}

// emphasisPairsUp reports whether a result closes each emphasis with the sign that opened it, wherever the agent's
// text does. The two are aligned.
func emphasisPairsUp(wanted, result []token) bool {
	open := map[string]string{} // from the agent's marker to the result's
	for i, t := range wanted[:len(wanted)-1] {
		if !t.marker || t.key == bullet || t.kind != lex.Code {
			continue
		}
		opener, isOpen := open[t.text]
		switch {
		case !isOpen:
			open[t.text] = result[i].text
		case opener != result[i].text:
			return false
		default:
			delete(open, t.text)
		}
	}
	return true
}
