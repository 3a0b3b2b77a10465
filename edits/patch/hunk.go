package patch

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"emend/edits/match"
)

var hunkNumbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?(?: *@@|$)`)
})

// maxAnchors is deeper than code nests.
const maxAnchors = 16

// counts are the lines that a hunk's header announces on each side.
type counts struct{ old, new int }

// readHeader reads one or more "@@" lines. The text after numbers is a mere caption, but text in
// their place names a line of the file.
func (r *reader) readHeader(hunk *match.Hunk) (announced *counts) {
	for strings.HasPrefix(r.raw(), "@@") && announced == nil {
		line := r.line()
		r.take()
		if numbers := hunkNumbers().FindStringSubmatch(line); numbers != nil {
			announced = &counts{number(numbers[2]), number(numbers[3])}
			if hunk.Line = number(numbers[1]); announced.old == 0 {
				hunk.Line++
			}
			continue
		}
		anchor := strings.TrimSpace(strings.TrimSuffix(line[2:], "@@"))
		placeholder := strings.HasPrefix(anchor, "-") && strings.Contains(anchor, " +") || strings.Trim(anchor, ".… ") == ""
		if !placeholder && len(hunk.Anchors) <= maxAnchors {
			hunk.Anchors = append(hunk.Anchors, anchor)
		}
	}
	return announced
}

// number takes an omitted count as 1.
func number(digits string) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}

// countedLines returns how many lines make up the announced counts, if the hunk then ends.
func (r *reader) countedLines(left counts, ends func(*reader) bool) (lines int, ok bool) {
	ahead := *r
	for ; ahead.more() && (left.old > 0 || left.new > 0 || ahead.rest[0] == '\\'); lines++ {
		switch sign(ahead.take()) {
		case ' ':
			left.old, left.new = left.old-1, left.new-1
		case '-':
			left.old--
		case '+':
			left.new--
		case '\\':
		default:
			return 0, false
		}
	}
	ahead.skipBlank()
	return lines, left == counts{} && (!ahead.more() || ends(&ahead) || strings.HasPrefix(ahead.rest, "@@") || ahead.atSignature())
}

// uncountedLines returns how many lines there are up to the next header, less blank ones at the end.
func (r *reader) uncountedLines(ends func(*reader) bool) (lines int) {
	ahead := *r
	for ahead.more() && !ends(&ahead) && !strings.HasPrefix(ahead.rest, "@@") {
		if !isEmpty(ahead.take()) {
			lines = ahead.number - r.number
		}
	}
	return lines
}

// sign takes an empty line for a blank line of context that has lost its space.
func sign(line string) byte {
	if isEmpty(line) {
		return ' '
	}
	return line[0]
}

// readHunk reads a hunk, up to the next one or a line where ends holds. Counts that are right
// tell its lines from a header that looks the same; wrong ones are ignored.
func (r *reader) readHunk(ends func(*reader) bool) (hunk match.Hunk, err error) {
	header := *r
	lines, counted := 0, false
	if announced := r.readHeader(&hunk); announced != nil {
		lines, counted = r.countedLines(*announced, ends)
	}
	if len(hunk.Anchors) > maxAnchors {
		return hunk, header.fail("starts more than %d lines of @@ in a row", maxAnchors)
	}
	if !counted {
		lines = r.uncountedLines(ends)
	}
	if lines == 0 {
		return hunk, header.fail("starts a hunk that has no lines")
	}
	var old, replacement side
	var last []*side
	for range lines {
		line, here := r.raw(), *r
		r.take()
		switch sign(line) {
		case ' ':
			last, line = []*side{&old, &replacement}, " "+strings.TrimPrefix(line, " ")
		case '-':
			last = []*side{&old}
		case '+':
			last = []*side{&replacement}
		default:
			if !strings.HasPrefix(line, `\ `) || last == nil {
				return hunk, here.fail(`is in a hunk, but starts with none of " ", "-" and "+"`).
					Hint("Start each unchanged line with a space, each removed one with - and each added one with +.")
			}
			for _, s := range last {
				s.unended, hunk.AtEnd = true, true
			}
			continue
		}
		for _, s := range last {
			if s.unended {
				return hunk, here.fail("follows the line that is marked as the last of the file")
			}
			s.text.WriteString(line[1:])
			s.text.WriteByte('\n')
		}
	}
	hunk.Old, hunk.New = old.String(), replacement.String()
	if hunk.Old == "" && !counted {
		hunk.Line = 0 // with nothing to check it against, a header that is wrong in part says nothing
	}
	return hunk, dropMark(&hunk, &header)
}

// A side is the lines of a hunk before or after the change.
type side struct {
	text    strings.Builder
	unended bool
}

func (s *side) String() string {
	if s.unended {
		return strings.TrimSuffix(s.text.String(), "\n")
	}
	return s.text.String()
}

// dropMark removes the byte order mark from a first line, since it is no part of a file's text.
func dropMark(hunk *match.Hunk, header *reader) error {
	old, marked := strings.CutPrefix(hunk.Old, byteOrderMark)
	if !marked || hunk.Line > 1 {
		return nil
	}
	replacement, kept := strings.CutPrefix(hunk.New, byteOrderMark)
	if !kept && hunk.New != "" {
		return header.fail("starts a hunk that removes the file's byte order mark, which emend keeps")
	}
	hunk.Old, hunk.New = old, replacement
	return nil
}
