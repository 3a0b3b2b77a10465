// Package diff finds, merges and prints the differences between texts. A "hunk" is an edit that
// replaces whole lines with whole lines.
package diff

import (
	"strings"

	"emend/edits"
)

// Lines returns the hunks that turn before into after. Time and memory are linear in the texts,
// and the lines that they share at each end cost only a comparison of bytes.
func Lines(before, after string) []edits.Edit {
	return new(differ).appendHunks(nil, before, after, 0, exactLines)
}

// Rewrite is Lines for a writer who cannot be trusted with line endings: lines that differ only
// in LF against CRLF are kept as they are, and new lines take the ending that text mostly has.
func Rewrite(text, content string) []edits.Edit {
	if !strings.Contains(text, "\r") && !strings.Contains(content, "\r") {
		return Lines(text, content)
	}
	hunks := new(differ).appendHunks(nil, text, content, 0, looseLines)
	ending := edits.LineEnding(text)
	for i := range hunks {
		hunks[i].New = edits.WithLineEnding(hunks[i].New, ending)
	}
	return hunks
}

// Align returns the smallest hunks that have the effect of changes. It reads only the lines that
// the changes touch.
func Align(text string, changes []edits.Edit) []edits.Edit {
	var m differ
	hunks := make([]edits.Edit, 0, len(changes))
	size := 0
	for rest := changes; len(rest) > 0; {
		start, end, count := touchedLines(text, rest)
		size += edits.Size(end-start, rest[:count])
		rest = rest[count:]
	}
	var written strings.Builder // one allocation holds the new text of every hunk
	written.Grow(size)
	for len(changes) > 0 {
		start, end, count := touchedLines(text, changes)
		from := written.Len()
		edits.WriteWithin(&written, text, start, end, changes[:count])
		hunks = m.appendHunks(hunks, text[start:end], written.String()[from:], start, exactLines)
		changes = changes[count:]
	}
	return hunks
}

// touchedLines returns the first stretch of lines that changes touch, and how many lie in it.
func touchedLines(text string, changes []edits.Edit) (start, end, count int) {
	start = edits.LineStart(text, changes[0].Start)
	end = start
	for _, change := range changes {
		if change.Start > end && strings.Contains(text[end:change.Start], "\n") {
			break
		}
		// The line at End counts as touched, since the change may join it to the one before.
		if change.End >= end {
			end = edits.LineEnd(text, change.End)
		}
		count++
	}
	return start, end, count
}

// appendHunks appends the hunks that turn before, which lies at offset in its file, into after.
func (m *differ) appendHunks(hunks []edits.Edit, before, after string, offset int, lines unit) []edits.Edit {
	if before == after {
		return hunks
	}
	if lines.loose || !isOneLine(before) || !isOneLine(after) {
		head := edits.LineStart(before, commonPrefix(before, after))
		before, after, offset = before[head:], after[head:], offset+head

		tail := commonSuffix(before, after)
		if !edits.StartsLine(before, len(before)-tail) || !edits.StartsLine(after, len(after)-tail) {
			tail = len(before) - edits.LineEnd(before, len(before)-tail)
		}
		before, after = before[:len(before)-tail], after[:len(after)-tail]

		if before != "" && after != "" && (lines.loose || !isOneLine(before) || !isOneLine(after)) {
			return m.appendEdits(hunks, before, after, offset, lines)
		}
	}
	return append(hunks, edits.Edit{Start: offset, End: offset + len(before), New: after})
}

func isOneLine(text string) bool { return edits.LineEnd(text, 0) == len(text) }

// A Summary counts changed lines. In a hunk, the lines that pair up count as modified.
type Summary struct {
	Added    int `json:"lines_added"`
	Removed  int `json:"lines_removed"`
	Modified int `json:"lines_modified"`
}

// Summarize counts the lines that hunks change in text.
func Summarize(text string, hunks []edits.Edit) Summary {
	var summary Summary
	for _, hunk := range hunks {
		removed, added := edits.CountLines(text[hunk.Start:hunk.End]), edits.CountLines(hunk.New)
		paired := min(removed, added)
		summary.Modified += paired
		summary.Removed += removed - paired
		summary.Added += added - paired
	}
	return summary
}
