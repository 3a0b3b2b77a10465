package diff

import (
	"strings"
	"unicode"
)

// SameWords reports whether two texts differ only in what formatters change: white space, quotes,
// parentheses, commas and semicolons.
func SameWords(a, b string) bool { return strings.Map(dropLayout, a) == strings.Map(dropLayout, b) }

func dropLayout(character rune) rune {
	if unicode.IsSpace(character) || strings.ContainsRune(`'"(),;`, character) {
		return -1
	}
	return character
}
