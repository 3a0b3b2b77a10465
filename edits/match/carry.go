package match

import (
	"strings"

	"emend/edits"
)

// carry returns the file's passage with only the agent's own change made to it. The result must
// itself pass as a match of the agent's new text, by the same rules: so a comment never swallows
// code, and no quote, comma or level of nesting ends up meaning something else. Failing that, the
// changed lines are written as the agent has them.
func (f *fit) carry(replacement, ending string) (string, bool) {
	opensLine := f.old[0].gap.opensLine && f.file[0].gap.opensLine
	wanted := f.lexer.passage(replacement, opensLine)
	steps := stepsOf(f.old, f.file, func(token) bool { return true })
	if moved(steps) && f.lexer.hereDocuments && strings.Count(replacement, "<<") > strings.Count(spell(f.old), "<<") {
		return "", false // its lines must not move, and may already have
	}
	if lostOneSpace(steps) {
		for i := range wanted {
			if indent := &wanted[i].gap.indent; len(*indent)%2 == 0 {
				*indent = strings.TrimPrefix(*indent, " ")
			}
		}
	}
	for _, fine := range []bool{true, false} {
		c := newCarrier(f, replacement, wanted, fine)
		c.ending = ending
		text := c.write()
		got := f.lexer.passage(text, opensLine)
		awaited := func(tokens []token) string { return tokens[len(tokens)-1].awaited }
		if sameTokens(wanted, got) && (awaited(got) == awaited(f.file) || awaited(wanted) != awaited(f.old)) {
			if _, obstacle := f.lexer.agree(wanted, got); obstacle == "" {
				return text, true
			}
		}
	}
	return "", false
}

type carrier struct {
	*fit
	new      []token
	partners []int
	fine     bool // changed lines too keep what they share with the file
	ending   string

	code, quoted *indenter
	afterComma   map[int]int // for each depth, a gap after a comma that the file wraps differently
	used         int         // the last of the file's gaps that was written
	line         int         // the token that starts the present line
	shift        step        // from the file's indentation of that line to the result's
}

func newCarrier(f *fit, replacement string, wanted []token, fine bool) *carrier {
	c := &carrier{fit: f, new: wanted, fine: fine, afterComma: map[int]int{}, used: -1}
	grains := []grain{byLine(true), byLine(false)}
	if fine {
		grains = append(grains, byToken)
	}
	c.partners = pair(f.old, wanted, grains)
	code := stepsOf(f.old, f.file, f.lexer.startsStatement)
	code = append(code, stepsOf(f.old, f.file, func(t token) bool { return t.within != inString })...)
	quoted := stepsOf(f.old, f.file, func(t token) bool { return t.within == inString })
	if len(code) == 0 {
		code = quoted
	}
	c.code = newIndenter(f, replacement, code)
	// The lines of a new string move with the code only where they are part of its nesting.
	if moved(quoted) || len(quoted) == 0 && f.lexer.nested {
		c.quoted = newIndenter(f, replacement, append(quoted, code...))
	}
	for i := 1; i < len(f.old)-1; i++ {
		if f.old[i-1].text == "," && c.rewrapped(i) {
			c.afterComma[f.old[i].depth] = i
		}
	}
	return c
}

func (c *carrier) write() string {
	var text strings.Builder
	for j, t := range c.new {
		g := c.gapBefore(j)
		switch i := c.partners[j]; {
		case t.tuple:
			g.comma = t.gap.comma
		case g.comma && !t.gap.comma && (i < 0 || c.old[i].role != t.role):
			g = t.gap
			g.breaks = edits.WithLineEnding(g.breaks, c.ending)
		}
		text.WriteString(g.String())
		if i := c.partners[j]; i >= 0 && c.old[i].text == t.text && (c.fine || c.file[i].text == t.text || c.lineKept(j)) {
			text.WriteString(c.file[i].text)
		} else {
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// lineKept reports whether every token on the present line, which holds j, has an equal partner.
func (c *carrier) lineKept(j int) bool {
	for k := c.line; k < len(c.new)-1 && (k <= j || !c.new[k].gap.opensLine); k++ {
		if i := c.partners[k]; i < 0 || c.old[i].text != c.new[k].text {
			return false
		}
	}
	return true
}

func (c *carrier) rewrapped(i int) bool { return c.old[i].gap.opensLine != c.file[i].gap.opensLine }

// gapBefore returns the white space before a new token. The old gap after the token before it
// (left) and the one before its own partner (right) are the same where nothing was inserted or
// removed. Each lends the file's bytes for as much as the agent left as it was.
func (c *carrier) gapBefore(j int) gap {
	wanted, left, right := c.new[j], 0, c.partners[j]
	if j > 0 {
		if left = c.partners[j-1] + 1; left == 0 {
			left = -1
		}
	}
	if wanted.gap.opensLine {
		defer func() { c.line = j }()
	}
	for _, i := range []int{right, left} {
		if c.lends(i, j) && c.rewrapped(i) && !c.mayEndStatement(j) && sameGap(c.old[i].gap, wanted.gap) && (left == right || c.leansRight(i) == (i == right)) {
			return c.rewrap(i)
		}
	}
	if i, ok := c.afterComma[wanted.depth]; ok && c.fine && j > 0 && c.new[j-1].text == "," && (left != right || left < 0) && c.lends(i, j) && sameGap(c.old[i].gap, wanted.gap) {
		return c.rewrap(i)
	}
	if wanted.gap.opensLine {
		return c.lineBreak(j, left, right)
	}
	for _, i := range []int{left, right} {
		if c.lends(i, j) && i > c.used && !c.rewrapped(i) && c.old[i].gap == wanted.gap {
			c.used = i
			return c.file[i].gap
		}
	}
	return wanted.gap
}

// lends reports whether an old gap may stand for a new one: the ends only for the ends, and none
// for one in another kind of text.
func (c *carrier) lends(i, j int) bool {
	return i >= 0 && (i == 0) == (j == 0) && (i == len(c.old)-1) == (j == len(c.new)-1) &&
		(c.old[i].within == c.new[j].within || c.old[i].gap.opensLine && !c.rewrapped(i) && c.new[j].within != inString)
}

// mayEndStatement reports whether the line break before a new token ends a line that the agent
// has changed, with nothing to say that it goes on.
func (c *carrier) mayEndStatement(j int) bool {
	if j == 0 || !c.new[j].gap.opensLine || !isWord(c.new[j].plain) {
		return false
	}
	last := c.new[j-1].plain
	return (isWord(last) || oneOf(last, ")]\"'")) && !c.lineKept(j-1)
}

func sameGap(a, b gap) bool {
	return a.comma == b.comma && a.opensLine == b.opensLine && a.head == b.head && a.indent == b.indent && sameBreaks(a, b)
}

// leansRight reports whether a line break belongs to the token after it, as before ")" or ".".
func (c *carrier) leansRight(i int) bool {
	return i == len(c.old)-1 || i > 0 && !oneOf(c.old[i-1].text, "([{,") && !isWord(c.old[i].plain)
}

// rewrap returns a gap that the file wraps differently, moved as far as its statement was.
func (c *carrier) rewrap(i int) gap {
	g := c.file[i].gap
	if rest, ok := strings.CutPrefix(g.indent, c.shift.theirs); ok && g.opensLine {
		g.indent = c.shift.ours + rest
	}
	return g
}

// lineBreak puts together a gap that opens a line: the trailing space goes with the line before,
// and the comma and the indentation with the line after.
func (c *carrier) lineBreak(j, left, right int) gap {
	wanted := c.new[j].gap
	g := wanted
	g.breaks = edits.WithLineEnding(wanted.breaks, c.ending)
	opens := func(i int) bool { return i >= 0 && c.old[i].gap.opensLine && c.file[i].gap.opensLine }
	if (opens(left) || left == len(c.old)-1) && c.old[left].gap.head == wanted.head && c.new[j].within == c.old[left].within {
		g.head = c.file[left].gap.head
	}
	if opens(right) && c.old[right].gap.comma == wanted.comma && j > 0 && !oneOf(c.new[j-1].text, "([{,") {
		g.comma = c.file[right].gap.comma
	}
	for _, i := range []int{left, right} {
		closesAbove := i != right && isCloser(c.new[j].text) // blank lines stay below a new closing bracket
		if opens(i) && !closesAbove && c.lends(i, j) && i > c.used && sameBreaks(c.old[i].gap, wanted) {
			g.breaks, c.used = c.file[i].gap.breaks, i
			break
		}
	}
	g.indent, c.shift = c.indentOf(j, left, right, opens), step{}
	if opens(right) {
		c.shift = step{c.file[right].gap.indent, g.indent}
	}
	return g
}

func (c *carrier) indentOf(j, left, right int, opens func(int) bool) string {
	wanted, in, last := c.new[j], c.code, len(c.old)-1
	if wanted.within == inString {
		in = c.quoted
	}
	for _, i := range []int{right, left} {
		if opens(i) && c.old[i].gap.indent == wanted.gap.indent && (i == last) == (j == len(c.new)-1) && (i == right || c.sameKindOfLine(i, wanted)) {
			if in != nil && i != last && c.lexer.startsStatement(c.old[i]) {
				in.known[wanted.gap.indent] = c.file[i].gap.indent
			}
			return c.file[i].gap.indent
		}
	}
	switch {
	case in == nil || j == len(c.new)-1 && wanted.gap.indent == "":
		return wanted.gap.indent
	case c.lexer.tabbed && strings.HasPrefix(wanted.gap.indent, "\t") && in.known[wanted.gap.indent] == "":
		return wanted.gap.indent
	}
	hanging := -1
	if item := c.new[c.line]; c.line+1 < j && oneOf(item.text, "-*+") && c.lexer.nested {
		hanging = width(item.gap.indent) + 1 + len(c.new[c.line+1].gap.head)
	}
	return in.convert(wanted.gap.indent, hanging)
}

func (c *carrier) sameKindOfLine(i int, wanted token) bool {
	return c.lexer.startsStatement(c.old[i]) == c.lexer.startsStatement(wanted) && (c.old[i].within == inString) == (wanted.within == inString)
}
