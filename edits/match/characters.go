package match

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// spaceAt returns the size of the white space that starts text, or 0.
func spaceAt(text string) int {
	if text == "" {
		return 0
	}
	if c := text[0]; c < utf8.RuneSelf {
		if c == ' ' || '\t' <= c && c <= '\r' {
			return 1
		}
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text); isSpace(r) {
		return size
	}
	return 0
}

func isSpace(r rune) bool {
	return r == ' ' || '\t' <= r && r <= '\r' || r > 0x7f && unicode.Is(unicode.Zs, r)
}

func skipSpace(text string, offset int) int {
	for size := spaceAt(text[offset:]); size > 0; size = spaceAt(text[offset:]) {
		offset += size
	}
	return offset
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(byte(r)) || r == '_'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.L, unicode.M, unicode.N)
}

// tokenSize returns the size of the word, or else of the character, that starts text.
func tokenSize(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	if !inWord(r) {
		return size
	}
	for i, r := range text {
		if !inWord(r) {
			return i
		}
	}
	return len(text)
}

func isWord(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return token != "" && inWord(r)
}

// plainRune returns the ASCII that a typographic quote, dash or space stands for.
func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case '‘' <= r && r <= '‛':
		return '\''
	case '“' <= r && r <= '‟':
		return '"'
	case '‐' <= r && r <= '―' || r == '−':
		return '-'
	case isSpace(r):
		return ' '
	}
	return r
}

// plain returns text without its typography, in one normal form.
func plain(text string) string {
	for _, c := range []byte(text) {
		if c >= utf8.RuneSelf && utf8.ValidString(text) {
			return norm.NFD.String(strings.Map(plainRune, text))
		}
	}
	return text
}

func oneOf(token, set string) bool { return len(token) == 1 && strings.IndexByte(set, token[0]) >= 0 }

func isCloser(token string) bool { return oneOf(token, ")]}") }

// operators lists the pairs of signs that mean something else with a space between them.
const operators = "++ -- && || << >> == <= >= != -> => <- :: // /* */ ** += -= *= /= %= &= |= ^= := .. ?? ?. &^ |> " +
	"=~ #! ##"

// fuses reports whether two tokens would be one without a space between them.
func fuses(left, right string) bool {
	return isWord(left) && isWord(right) || len(left)+len(right) == 2 && among(left+right, operators)
}
