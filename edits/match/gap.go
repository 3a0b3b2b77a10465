package match

import (
	"strings"

	"emend/edits"
)

// A gap is the white space between two tokens. Once two texts are aligned, it also holds the optional tokens that only
// one of them has there, such as a semicolon or a trailing comma.
type gap struct {
	before    string // optional tokens that end the line before, with the white space among them
	trailing  string // white space up to the first line ending; all of it, if there is none
	breaks    string // from there to the end of the last line ending
	indent    string
	after     string // optional tokens that start the line after, with the white space that follows them
	opensLine bool
}

func newGap(space string) gap {
	first := strings.IndexByte(space, '\n')
	if first < 0 {
		return gap{trailing: space}
	}
	trailing, last := strings.TrimSuffix(space[:first], "\r"), edits.LineStart(space, len(space))
	return gap{opensLine: true, trailing: trailing, breaks: space[len(trailing):last], indent: space[last:]}
}

func (g gap) String() string { return g.before + g.trailing + g.breaks + g.indent + g.after }

// absorb returns the one gap that g, an optional token and the white space after it make.
func (g gap) absorb(optional string, next gap) gap {
	if next.opensLine || !g.opensLine && optional != "(" {
		next.before = g.String() + optional
		return next
	}
	g.after += optional + next.String()
	return g
}

// holds reports whether the gap has absorbed any of the signs.
func (g gap) holds(signs string) bool {
	return strings.ContainsAny(g.before, signs) || strings.ContainsAny(g.after, signs)
}

func (g gap) isEmpty() bool { return !g.opensLine && g.trailing == "" }

func (g gap) lines() int { return strings.Count(g.breaks, "\n") }

// isHardBreak reports whether the gap is what Markdown shows as a line break.
func (g gap) isHardBreak() bool { return g.lines() == 1 && len(g.trailing) >= 2 }

func sameBreaks(a, b gap) bool {
	return a.breaks == b.breaks || strings.ReplaceAll(a.breaks, "\r", "") == strings.ReplaceAll(b.breaks, "\r", "")
}

// sameGap compares all but the kind of line ending.
func sameGap(a, b gap) bool {
	if !sameBreaks(a, b) {
		return false
	}
	a.breaks = b.breaks
	return a == b
}
