package match

// This file deals with matches that start or end inside a word or a number.

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// unspacedScripts are written without spaces, so a match may end between any two of their letters.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	unicode.Tibetan,
}

func (l *language) inName(r rune) bool {
	if r < utf8.RuneSelf {
		return inWord(r) || r == '$' && l.dollars
	}
	return inWord(r) && r != 'ー' && !unicode.In(r, unspacedScripts...)
}

// cutsWord reports whether an offset lies inside an identifier or a number.
func (l *language) cutsWord(text string, offset int) bool {
	if offset <= 0 || offset >= len(text) {
		return false
	}
	if text[offset-1] <= ' ' || text[offset] <= ' ' {
		return false
	}
	left, _ := utf8.DecodeLastRuneInString(text[:offset])
	right, _ := utf8.DecodeRuneInString(text[offset:])
	if l.inName(left) && l.inName(right) {
		afterEscape := offset >= 2 && text[offset-2] == '\\' && strings.ContainsRune("nrt", left)
		return !afterEscape
	}
	return l.joinsWords(text, offset-1) || l.joinsWords(text, offset)
}

// joinsWords reports whether the byte at i is a sign within a number, or the hyphen in border-top or --dry-run.
func (l *language) joinsWords(text string, i int) bool {
	if i == 0 || i == len(text)-1 {
		return false
	}
	before, after := text[i-1], text[i+1]
	switch text[i] {
	case '.':
		return isDigit(before) && isDigit(after)
	case '\'':
		return l.Name == "c" && isDigit(before) && isDigit(after)
	case ',':
		digits := text[i+1 : min(len(text), i+5)]
		thousands := len(digits)-len(strings.TrimLeft(digits, "0123456789")) == 3
		return l.breaks == breakEndsBlock && isDigit(before) && thousands
	case '-':
		return isAlphanumeric(before) && isAlphanumeric(after) && (l.hyphenated || !l.commas && endsInOption(text[:i]))
	}
	return false
}

// endsInOption reports whether a text ends in a long option of a command.
func endsInOption(text string) bool {
	const longest = 40
	start := len(text)
	for start > max(0, len(text)-longest) && (isAlphanumeric(text[start-1]) || text[start-1] == '-') {
		start--
	}
	return strings.HasPrefix(text[start:], "--")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// wordsAround widens a span until it cuts no word.
func (l *language) wordsAround(text string, s span) span {
	for l.cutsWord(text, s.start) {
		_, size := utf8.DecodeLastRuneInString(text[:s.start])
		s.start -= size
	}
	for l.cutsWord(text, s.end) {
		_, size := utf8.DecodeRuneInString(text[s.end:])
		s.end += size
	}
	return s
}

func (l *language) isOneWord(text string) bool {
	text = strings.TrimSpace(text)
	_, size := utf8.DecodeRuneInString(text)
	return l.wordsAround(text, span{0, size}).end == len(text)
}

// changedWord returns a word that a match cuts, if the new text does not have the same part of it at that end.
func (l *language) changedWord(text string, match span, q query) (word string, changed bool) {
	firstWord := func(text string) string {
		_, size := utf8.DecodeRuneInString(text)
		return text[:l.wordsAround(text, span{0, size}).end]
	}
	lastWord := func(text string) string {
		_, size := utf8.DecodeLastRuneInString(text)
		return text[l.wordsAround(text, span{len(text) - size, len(text)}).start:]
	}
	// The same letters at an end of the new text are another word if the agent has added them there.
	oldLines, newLines := strings.Split(q.old, "\n"), strings.Split(q.new, "\n")
	otherLines := len(oldLines) != len(newLines)
	prepends := strings.HasSuffix(q.new, q.old) || otherLines && oldLines[0] != newLines[0]
	appends := strings.HasPrefix(q.new, q.old) || otherLines && oldLines[len(oldLines)-1] != newLines[len(newLines)-1]
	for _, end := range []struct {
		offset int
		word   func(string) string
		moved  bool
	}{{match.start, firstWord, prepends}, {match.end, lastWord, appends}} {
		if l.cutsWord(text, end.offset) && (end.moved || end.word(q.old) != end.word(q.new)) {
			whole := l.wordsAround(text, span{end.offset, end.offset})
			return text[whole.start:whole.end], true
		}
	}
	return "", false
}
