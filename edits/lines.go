package edits

import "strings"

// LineStart returns the offset at which the line that holds offset begins.
func LineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

// StartsLine reports whether a line begins at offset.
func StartsLine(text string, offset int) bool { return offset == 0 || text[offset-1] == '\n' }

// LineEnd returns the offset just past the line that holds offset, its line ending included.
func LineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// LineAt returns the number, from 1, of the line that holds offset.
func LineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// CountLines returns the number of lines, counting a last one that has no line ending.
func CountLines(text string) int {
	count := strings.Count(text, "\n")
	if text != "" && text[len(text)-1] != '\n' {
		count++
	}
	return count
}

// LineEnding returns the ending that most lines of text have, "\n" or "\r\n", or "" if it has none.
func LineEnding(text string) string {
	switch lines := strings.Count(text, "\n"); {
	case lines == 0:
		return ""
	case 2*strings.Count(text, "\r\n") > lines:
		return "\r\n"
	}
	return "\n"
}

// WithLineEnding returns text with every LF and CRLF replaced by ending; "" changes nothing.
func WithLineEnding(text, ending string) string {
	if ending == "" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", ending)
}

// EndsLinesInCR reports whether a text has carriage returns for its only line endings, as on old Macs.
func EndsLinesInCR(text string) bool {
	return !strings.Contains(text, "\n") && strings.Contains(text, "\r")
}
