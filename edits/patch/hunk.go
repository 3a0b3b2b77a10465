package patch

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"emend/edits/match"
)

var hunkNumbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?(?: *@@(.*)|$)`)
})

// maxAnchors is deeper than code nests.
const maxAnchors = 16

// counts are the lines that a hunk's header announces on each side.
type counts struct{ old, new int }

// readHeader reads one or more "@@" lines. Text after the numbers is a caption, and text in their
// place is an anchor.
func (r *reader) readHeader(hunk *match.Hunk) (announced *counts) {
	for r.atHunk() && len(hunk.Anchors) <= maxAnchors {
		line := r.line()
		r.take()
		if numbers := hunkNumbers().FindStringSubmatch(line); numbers != nil {
			announced = &counts{number(numbers[2]), number(numbers[3])}
			if hunk.Line, hunk.Caption = number(numbers[1]), strings.TrimSpace(numbers[4]); announced.old == 0 {
				hunk.Line++
			}
			return announced
		}
		anchor := strings.TrimSpace(strings.TrimSuffix(line[2:], "@@"))
		if standsForNumbers := strings.HasPrefix(anchor, "-") && strings.Contains(anchor, " +"); standsForNumbers {
			_, caption, _ := strings.Cut(anchor, "@@")
			hunk.Caption = strings.TrimSpace(caption)
		} else if anchor = strings.TrimPrefix(anchor, "@@ "); strings.Trim(anchor, ".… ") != "" {
			hunk.Anchors = append(hunk.Anchors, anchor)
		}
		ahead := *r
		if ahead.skipEmpty(); ahead.atHunk() {
			*r = ahead
		}
	}
	return nil
}

func (r *reader) atHunk() bool { return strings.HasPrefix(r.rest, "@@") }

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
		switch mark(ahead.take()) {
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
	return lines, left == counts{} && (!ahead.more() || ends(&ahead) || ahead.atHunk() || ahead.atSignature())
}

// uncountedLines returns how many lines there are up to the next header, less blank ones at the end.
func (r *reader) uncountedLines(ends func(*reader) bool) (lines int) {
	ahead := *r
	for ahead.more() && !ends(&ahead) && !ahead.atHunk() {
		if !isEmpty(ahead.take()) {
			lines = ahead.number - r.number
		}
	}
	return lines
}

// mark returns the character that says what a line of a hunk is, or 0 if it has none. An empty
// line is blank context that has lost its space.
func mark(line string) byte {
	switch {
	case isEmpty(line):
		return ' '
	case strings.ContainsAny(line[:1], " -+"), strings.HasPrefix(line, `\ `):
		return line[0]
	}
	return 0
}

// readHunk reads a hunk, up to the next one or a line where ends holds. Counts that are right
// tell its lines from a header that looks the same; wrong ones are ignored. A header without
// numbers may have no lines, and then the hunk is nil.
func (r *reader) readHunk(ends func(*reader) bool) (*match.Hunk, error) {
	header, hunk := *r, new(match.Hunk)
	lines, counted := 0, false
	announced := r.readHeader(hunk)
	if announced != nil {
		lines, counted = r.countedLines(*announced, ends)
	}
	if !counted {
		lines = r.uncountedLines(ends)
	}
	switch {
	case len(hunk.Anchors) > maxAnchors:
		return nil, header.fail("starts more than %d lines of @@ in a row", maxAnchors)
	case lines == 0 && announced != nil:
		return nil, header.fail("starts a hunk that has no lines")
	case lines == 0:
		return nil, nil
	}
	body := *r
	var err error
	if hunk.Sides, err = r.readSides(lines, true); err != nil {
		return nil, err
	}
	if !counted {
		body.allowForMissingMarks(hunk, lines)
		if hunk.Old == "" {
			hunk.Line = 0 // with nothing to check it against, a header that is wrong in part says nothing
		}
	}
	return hunk, dropByteOrderMark(hunk, &header)
}

// readSides reads the lines of a hunk. Unless marked, the space that starts a line of context is
// part of its text.
func (r *reader) readSides(lines int, marked bool) (match.Sides, error) {
	var old, replacement side
	var last []*side
	both := []*side{&old, &replacement}
	for range lines {
		line, here := r.raw(), *r
		r.take()
		switch mark(line) {
		case '-':
			last, line = both[:1], line[1:]
		case '+':
			last, line = both[1:], line[1:]
		case '\\':
			if last == nil {
				return match.Sides{}, here.fail("follows no line")
			}
			for _, s := range last {
				s.unended = true
			}
			continue
		default:
			if last = both; marked {
				line = strings.TrimPrefix(line, " ")
			}
		}
		for _, s := range last {
			if s.unended {
				return match.Sides{}, here.fail("follows the line that is marked as the last of the file")
			}
			s.text.WriteString(line)
			s.text.WriteByte('\n')
		}
	}
	return match.Sides{Old: old.String(), New: replacement.String()}, nil
}

// allowForMissingMarks gives a hunk a second reading, for models that write context without its
// mark. In a file indented with spaces, only the file can tell which reading is meant.
func (r reader) allowForMissingMarks(hunk *match.Hunk, lines int) {
	oddContext, oddAddition := false, false
	for ahead := r; ahead.number < r.number+lines; ahead.take() {
		switch line := ahead.raw(); mark(line) {
		case ' ':
			oddContext = oddContext || hasOddIndent(line)
		case '+':
			oddAddition = oddAddition || hasOddIndent(line[1:])
		case 0:
			if hunk.Unmarked == 0 {
				hunk.Unmarked = ahead.number
			}
		}
	}
	if oddAddition {
		return // the plus sign, too, may stand in place of a space
	}
	verbatim, _ := r.readSides(lines, false) // these lines have been read once without an error
	if verbatim == hunk.Sides {
		return
	}
	if hunk.Alternative = verbatim; hunk.Unmarked > 0 && !oddContext {
		hunk.Sides, hunk.Alternative = hunk.Alternative, hunk.Sides
	}
}

// hasOddIndent disregards the inner lines of a block comment, which are always one space off.
func hasOddIndent(line string) bool {
	body := strings.TrimLeft(line, " ")
	return (len(line)-len(body))%2 == 1 && !strings.HasPrefix(body, "*")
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

// dropByteOrderMark removes it from a first line, since it is no part of a file's text.
func dropByteOrderMark(hunk *match.Hunk, header *reader) error {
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
