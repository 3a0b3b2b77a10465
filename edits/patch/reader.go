package patch

import (
	"fmt"
	"strings"

	"emend/edits"
	"emend/edits/match"
)

// A reader walks the lines of a patch. A copy of one looks ahead.
type reader struct {
	rest   string
	number int // of the next line
	fenced bool
	strict bool // a patch has gone before, so a line with a dash may belong to it

	limits, used Limits
}

func newReader(text string, limits Limits) *reader {
	return &reader{rest: text, number: 1, limits: limits}
}

// countFile counts an entry, and with it its first edit.
func (r *reader) countFile() error {
	if r.used.Files++; r.used.Files > r.limits.Files {
		return edits.Fail(edits.LimitExceeded, "the patch has more files than the limit of %d", r.limits.Files)
	}
	return r.countEdit()
}

func (r *reader) countEdit() error {
	if r.used.Edits++; r.used.Edits > r.limits.Edits {
		return edits.Fail(edits.LimitExceeded, "the patch has more edits than the limit of %d", r.limits.Edits)
	}
	return nil
}

// addHunk adds a hunk, if there is one, to an entry that countFile has counted.
func (r *reader) addHunk(file *File, hunk *match.Hunk) error {
	if hunk == nil {
		return nil
	}
	if file.hunks = append(file.hunks, *hunk); len(file.hunks) > 1 {
		return r.countEdit()
	}
	return nil
}

func (r *reader) more() bool { return r.rest != "" }

// raw returns the next line with any CR that ends it.
func (r *reader) raw() string {
	line, _, _ := strings.Cut(r.rest, "\n")
	return line
}

// line returns the next line as framing, in which trailing white space means nothing.
func (r *reader) line() string { return strings.TrimRight(r.raw(), " \t\r") }

func (r *reader) take() string {
	line, rest, _ := strings.Cut(r.rest, "\n")
	r.rest, r.number = rest, r.number+1
	return line
}

// skipEmpty stops at a line of spaces, which in a hunk is context.
func (r *reader) skipEmpty() {
	for r.more() && isEmpty(r.raw()) {
		r.take()
	}
}

func (r *reader) skipBlank() {
	for r.more() && r.line() == "" {
		r.take()
	}
}

func (r *reader) fail(format string, args ...any) *edits.Failure {
	where := fmt.Sprintf("line %d of the patch, %.60q,", r.number, r.raw())
	if !r.more() {
		where = "the end of the patch"
	}
	return edits.Fail(edits.ValidationFailed, "%s %s", where, fmt.Sprintf(format, args...))
}

func isEmpty(raw string) bool { return raw == "" || raw == "\r" }

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

var patchPrefixes = []string{"+", "-", "@@", "*** ", "<<<<<", ">>>>>", "diff ", "Only in ", "Binary files "}

// skipProse passes words around a patch, up to a line where starts holds. It refuses a line that
// may have been meant as part of the patch.
func (r *reader) skipProse(starts func() bool) error {
	for introduced := !r.strict; r.more() && !starts(); r.take() {
		line := r.line()
		if isFence(line) {
			r.fenced, introduced = !r.fenced, false
		} else if line != "" && line[0] != ' ' && line[0] != '-' {
			introduced = true
		}
		bullet := strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "-  ") && introduced && !r.fenced
		for _, prefix := range patchPrefixes {
			if strings.HasPrefix(line, prefix) && !bullet {
				return r.fail("looks like part of a patch, but belongs to no file's changes")
			}
		}
	}
	return nil
}
