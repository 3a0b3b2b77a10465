// Package display makes text from agents and files safe to show: terminals, editors and dialogs
// would act on its control characters.
package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"emend/lsp/command"
)

// IsControl reports whether a terminal or a dialog would act on a character rather than show it.
func IsControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells out control characters, and bytes that are not UTF-8.
func Escape(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, "<%02X>", text[0])
		case !IsControl(r):
			shown.WriteString(text[:size])
		case r < utf8.RuneSelf:
			shown.WriteString("^" + string(r^0x40))
		default:
			fmt.Fprintf(&shown, "<%U>", r)
		}
		text = text[size:]
	}
	return shown.String()
}

// EscapeLine is Escape for a text that must stay on one line.
func EscapeLine(text string) string { return strings.ReplaceAll(Escape(text), "\n", "^J") }

// Reflow puts prose on one line, with single spaces.
func Reflow(text string) string { return strings.Join(strings.Fields(text), " ") }

// ReviewHeading returns the lines that go with a review's diff. Each part is one line, so that no
// explanation can pass for a warning or a diff.
func ReviewHeading(review *command.Review) string {
	heading := EscapeLine(review.Title) + "\n"
	if review.Explanation != "" {
		heading += "Why: " + EscapeLine(Reflow(review.Explanation)) + "\n"
	}
	for _, warning := range review.Warnings {
		heading += "Warning: " + EscapeLine(warning) + "\n"
	}
	return heading
}
