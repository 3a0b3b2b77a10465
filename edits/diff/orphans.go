package diff

// This file finds lines that one side of a merge adds to a block that the other side removes. Git
// refuses all changes that touch. That is too strict for a user who types beside an agent's edit.

import (
	"slices"
	"strings"
	"unicode"

	"emend/edits"
)

// orphansInsertion reports whether merging could attach added lines to another block than their own.
func orphansInsertion(base string, ours, theirs []edits.Edit) bool {
	others := extents(base, theirs)
	for _, our := range extents(base, ours) {
		// Blank lines end no block.
		start := len(strings.TrimRightFunc(base[:our.start], unicode.IsSpace))
		end := len(base) - len(strings.TrimLeftFunc(base[our.end:], unicode.IsSpace))
		for len(others) > 0 && others[0].end < start {
			others = others[1:]
		}
		for _, their := range others {
			if their.start > end {
				break
			}
			a, b := our.hunks[0], their.hunks[len(their.hunks)-1]
			if a.Start < b.End {
				a, b = our.hunks[len(our.hunks)-1], their.hunks[0]
			}
			touches := their.start <= our.end && our.start <= their.end && mayTouch(base, a, b)
			if touches && (mayBeOrphaned(base, a, b) || isOrphaned(base, b, a)) {
				return true
			}
			if isOrphanedPastBlanks(base, a, b) || isOrphanedPastBlanks(base, b, a) {
				return true
			}
		}
	}
	return false
}

// mayTouch is given two hunks whose extents touch. Blank lines and brackets repeat everywhere, so
// those alone are no sign that a hunk really lies next to the other.
func mayTouch(base string, a, b edits.Edit) bool {
	start, end := min(a.End, b.End), max(a.Start, b.Start)
	return start >= end || strings.ContainsFunc(base[start:end], unicode.IsLetter)
}

// mayBeOrphaned is the test for our own added lines. It is stricter than the one for theirs, since
// we can be asked again and they cannot: any removal or rewrite beside the lines counts.
func mayBeOrphaned(base string, ours, other edits.Edit) bool {
	rewrites := linesGained(base, other) < 0 || !isOneLine(base[other.Start:other.End])
	return isOrphaned(base, ours, other) || linesGained(base, ours) > 0 && rewrites && !editsInPlace(base, other)
}

// isOrphaned reports whether a hunk adds lines that visibly belong with the lines that its
// neighbour replaces, or would come to belong with their replacement.
func isOrphaned(base string, hunk, neighbour edits.Edit) bool {
	removed := base[neighbour.Start:neighbour.End]
	if linesGained(base, hunk) <= 0 || removed == "" || editsInPlace(base, neighbour) {
		return false
	}
	if neighbour.Start < hunk.Start {
		return continues(removed, hunk.New) || continues(neighbour.New, hunk.New)
	}
	return introduces(hunk.New, removed)
}

// isOrphanedPastBlanks is isOrphaned for a hunk that only blank lines part from a neighbour above it.
func isOrphanedPastBlanks(base string, hunk, above edits.Edit) bool {
	follows := above.End <= hunk.Start && strings.TrimSpace(base[above.End:hunk.Start]) == ""
	return follows && isOrphaned(base, hunk, above)
}

// editsInPlace reports whether a hunk leaves each line at its depth, and at least half as it was.
func editsInPlace(base string, hunk edits.Edit) bool {
	old, replacement := base[hunk.Start:hunk.End], hunk.New
	if linesGained(base, hunk) != 0 {
		return false
	}
	for before := range strings.Lines(old) {
		after := replacement[:firstLine(replacement)]
		replacement = replacement[len(after):]
		a, b := strings.TrimSpace(before), strings.TrimSpace(after)
		if indentOf(before) != indentOf(after) || 2*(commonPrefix(a, b)+commonSuffix(a, b)) < min(len(a), len(b)) {
			return false
		}
	}
	return true
}

// continues reports whether lines go on with a block or section that starts in the text above them.
func continues(above, lines string) bool {
	first := firstFilledLine(lines)
	if first == "" || firstFilledLine(above) == "" {
		return false
	}
	body := strings.TrimSpace(first)
	word := body[:firstWord(body)]
	if slices.Contains([]string{"else", "elif", "elsif", "except", "catch", "finally", ".", ")", "]", "}"}, word) {
		return true
	}
	for line := range strings.Lines(above) {
		head := strings.TrimSpace(line)
		headsList := strings.HasSuffix(head, ":") && word == "-"
		if head != "" && (indentOf(line) < indentOf(first) || headsList || isHeading(line) && !isHeading(first)) {
			return true
		}
	}
	return false
}

// introduces reports whether lines end in a decorator, a comment or the head of the text below them.
func introduces(lines, below string) bool {
	last, next := lines[edits.LineStart(lines, len(lines)-1):], firstFilledLine(below)
	body := strings.TrimSpace(last)
	if body == "" || next == "" {
		return false
	}
	for _, prefix := range []string{"@", "#", "//", "/*", "*", "--", "["} {
		if strings.HasPrefix(body, prefix) {
			return true
		}
	}
	return indentOf(last) < indentOf(next) && strings.ContainsAny(body[len(body)-1:], ":{([")
}

func isHeading(line string) bool { return line[0] == '[' || line[0] == '#' }

func firstFilledLine(text string) string {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			return line
		}
	}
	return ""
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
