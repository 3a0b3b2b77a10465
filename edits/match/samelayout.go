package match

import (
	"strings"

	"emend/edits"
)

// SameButForLayout reports whether two passages of whole lines of a file mean the same, as when a formatter has made
// one of the other.
func SameButForLayout(path, before, after string) bool {
	if languageOf(path).nested && leadingIndent(before) != leadingIndent(after) {
		return false // without the lines around them, that may be another depth
	}
	start, end, _, err := Locate(after, Spec{Old: before}, "", Options{Path: path})
	return err == nil && strings.TrimSpace(after[:start]+after[end:]) == ""
}

// leadingIndent returns that of the first line which is not blank.
func leadingIndent(text string) string {
	start := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	return text[edits.LineStart(text, start):start]
}
