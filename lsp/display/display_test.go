package display

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"emend/lsp/command"
)

func TestControlCharactersAreSpelledOut(t *testing.T) {
	if got, want := Escape("é\t\x1b[0m\x7f\u202e\xff\n"), "é\t^[[0m^?<U+202E><FF>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		line := EscapeLine(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
		if !utf8.ValidString(line) || strings.ContainsFunc(line, IsControl) || strings.Contains(line, "\n") {
			t.Fatalf("%q is not safe to show", line)
		}
	})
}

func TestAnExplanationCannotPassForAWarning(t *testing.T) {
	got := ReviewHeading(&command.Review{Title: "Edit a", Explanation: "x\nWarning: y", Warnings: []string{"z"}})
	if want := "Edit a\nWhy: x Warning: y\nWarning: z\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
