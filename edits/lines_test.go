package edits_test

import (
	"testing"

	"emend/edits"
)

func TestLinesAroundAnOffset(t *testing.T) {
	const text = "a\r\n\nbc"
	for offset, want := range [][3]int{{0, 3, 1}, {0, 3, 1}, {0, 3, 1}, {3, 4, 2}, {4, 6, 3}, {4, 6, 3}, {4, 6, 3}} {
		got := [3]int{edits.LineStart(text, offset), edits.LineEnd(text, offset), edits.LineAt(text, offset)}
		if got != want {
			t.Errorf("at %d: the line's start, end and number are %v, want %v", offset, got, want)
		}
	}
	for text, want := range map[string]int{"": 0, "a": 1, "a\n": 1, text: 3} {
		if got := edits.CountLines(text); got != want {
			t.Errorf("%q has %d lines, want %d", text, got, want)
		}
	}
}
