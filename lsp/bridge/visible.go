package bridge

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"emend/lsp/command"
)

// Heading returns the lines that stand above a review's diff. Each part is one line, so that no
// explanation can pass for a warning or a diff.
func Heading(review *command.Review) string {
	heading := VisibleLine(review.Title) + "\n"
	if review.Explanation != "" {
		heading += "Why: " + VisibleLine(strings.Join(strings.Fields(review.Explanation), " ")) + "\n"
	}
	for _, warning := range review.Warnings {
		heading += "Warning: " + VisibleLine(warning) + "\n"
	}
	return heading
}

// Obeyed reports whether a terminal or a dialog would act on a character rather than show it.
func Obeyed(r rune) bool {
	return r != '\t' && r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Visible spells out the characters that would be obeyed, and bytes that are not UTF-8.
func Visible(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, "<%02X>", text[0])
		case !Obeyed(r):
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

// VisibleLine is Visible for a text that must stay on one line.
func VisibleLine(text string) string { return strings.ReplaceAll(Visible(text), "\n", "^J") }
