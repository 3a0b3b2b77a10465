package match

// This file undoes what tools add to a text on its way to an agent and back: line numbers and escapes.

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"emend/edits"
	"emend/edits/lex"
)

// readings yields a query as it was sent, and then as it may have been meant.
func (m *matcher) readings(q query) iter.Seq[query] {
	return func(yield func(query) bool) {
		if !yield(q) || m.Exact || q.all {
			return
		}
		for _, reread := range []func(query) (query, bool){m.withoutLineNumbers, m.unescaped} {
			if reading, ok := reread(q); ok && strings.TrimSpace(reading.old) != "" && !yield(reading) {
				return
			}
		}
	}
}

// numbering matches a line number and the mark after it. An empty line may have lost the mark.
var numbering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *(\d{1,9})(?:(\t|→|:| ?\|)|\r?\n?$)`)
})

// cutNumber splits a line as a tool prints it. The number is 0 if the line has none.
func cutNumber(line string) (number int, mark, text string) {
	if digits := strings.TrimLeft(line, " "); digits == "" || !isDigit(digits[0]) {
		return 0, "", line
	}
	parts := numbering().FindStringSubmatch(line)
	if parts == nil {
		return 0, "", line
	}
	number, _ = strconv.Atoi(parts[1]) // nine digits fit
	return number, parts[2], line[len(trimEnding(parts[0])):]
}

// A gutter is the column of line numbers in an old text.
type gutter struct {
	first, count int
	margin       int // the most spaces before a number
	mark         string
	padded       bool // a space follows the mark
}

// gutterOf needs every line to be numbered, in sequence.
func gutterOf(text string) (g gutter, ok bool) {
	if g.first, _, _ = cutNumber(text[:edits.LineEnd(text, 0)]); g.first == 0 {
		return g, false
	}
	g.padded = true
	for line := range strings.Lines(text) {
		number, mark, rest := cutNumber(line)
		if g.mark == "" {
			g.mark = mark
		}
		if number != g.first+g.count || mark != g.mark && mark != "" {
			return g, false
		}
		g.margin = max(g.margin, skipSpace(line, 0))
		g.count, g.padded = g.count+1, g.padded && (strings.HasPrefix(rest, " ") || trimEnding(rest) == "")
	}
	g.padded = g.padded && g.mark != "\t" && g.mark != "→"
	return g, g.mark != ""
}

// strip returns text without the gutter, and false if it cannot tell a line's number from its content.
func (g gutter) strip(text string, indentsWithTabs bool) (_ string, ok bool) {
	lines := slices.Collect(strings.Lines(text))
	inRange := func(number int) bool { return g.first <= number && number <= g.first+g.count+len(lines) }
	// "3: " may as well be a key, which it is taken for where it is indented further than the numbers are.
	mayBeKeys := g.mark == ":"
	isKey := func(line string) bool { return mayBeKeys && skipSpace(line, 0) > g.margin }
	if !slices.ContainsFunc(lines, func(line string) bool { return g.looksNumbered(line) && !isKey(line) }) {
		return text, !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "→") })
	}
	if mayBeKeys && !g.looksNumbered(lines[0]) {
		return "", false
	}
	var bare strings.Builder
	for _, line := range lines {
		number, mark, rest := cutNumber(line)
		unnumbered, hasMark := strings.CutPrefix(strings.TrimLeft(line, " +"), strings.TrimLeft(g.mark, " "))
		isGutterTab := g.mark == "\t" && (line[0] != '\t' || !indentsWithTabs)
		switch {
		case inRange(number) && (mark == g.mark || mark == "") && !isKey(line):
			line = rest
		case hasMark && (g.mark == "→" || isGutterTab):
			line = unnumbered // a new line, with the mark and no number
		case g.looksNumbered(line), hasMark && g.mark != "\t":
			return "", false
		default:
			bare.WriteString(line)
			continue
		}
		if g.padded {
			line = strings.TrimPrefix(line, " ")
		}
		bare.WriteString(line)
	}
	return bare.String(), true
}

// looksNumbered reports whether a line starts with any number, such as 12 or 12a, and then the mark.
func (g gutter) looksNumbered(line string) bool {
	label, _, ok := strings.Cut(strings.TrimLeft(line, " "), g.mark)
	return ok && label != "" && isDigit(label[0]) && len(strings.TrimLeft(label, "0123456789.")) <= 1
}

// withoutLineNumbers matches whole lines only, so that `3: "a"` in a table is never taken for part of `4: "a"`.
func (m *matcher) withoutLineNumbers(q query) (query, bool) {
	g, ok := gutterOf(q.old)
	if !ok {
		return q, false
	}
	if g.count == 1 && g.mark == ":" || m.language.Name == "table" {
		q.line = g.first // or else it may as well be a key, or a first column
	}
	tabs := strings.Contains(q.old, g.mark+"\t") || m.language.tabbed || m.language.Name == "go"
	q.old, _ = g.strip(q.old, tabs)
	if number, _, _ := cutNumber(q.new); number != g.first && g.looksNumbered(q.old) {
		return q, false // the file's own lines start with numbers, and those of the new text may be either
	}
	q.new, ok = g.strip(q.new, tabs)
	q.lines, q.forgiven = true, lineNumbers
	return q, ok
}

// allEscapes holds the second character of each escape that can be undone.
const allEscapes = "\"'`\\ntrfu"

// unescaped undoes one level of escaping, where that has only one reading in the new text too.
func (m *matcher) unescaped(q query) (query, bool) {
	if !strings.Contains(q.old, `\`) {
		return q, false
	}
	both := q.old + " " + q.new
	// A text that was escaped as a whole has no line break and no bare quote. Otherwise only the kinds of escape that
	// the old text shows are undone, and in a text with real line breaks only those of quotes: its \n is meant.
	complete := !strings.Contains(both, "\n") && !hasBareQuote(both) && (strings.Contains(both, `\"`) ||
		strings.Contains(q.old, `\\`))
	kinds := allEscapes
	if strings.Contains(q.old, "\n") {
		kinds = "\"'`"
	}
	if !complete {
		kinds = strings.Map(func(kind rune) rune {
			if strings.Contains(q.old, `\`+string(kind)) {
				return kind
			}
			return -1
		}, kinds)
	}
	old, replacement := unescape(q.old, kinds), q.new
	if strings.Contains(q.old, "\n") || !strings.Contains(q.new, "\n") {
		replacement = unescape(q.new, kinds)
	} else if strings.Contains(q.new, `\`) {
		return q, false // it has real line breaks, so it may or may not be escaped as the old text is
	}
	mixesQuotes := strings.Contains(q.old, `\"`) && !hasBareQuote(q.old) && hasBareQuote(q.new) &&
		strings.Contains(q.new, `\`)
	hasDoubtfulBackslash := !complete && strings.Count(q.new, `\\`) > strings.Count(q.old, `\\`)
	// A new backslash that escapes nothing, as in C:\dir\new, shows that a new \n may be meant as it stands too.
	outsideLiterals := func(text string) int { return strings.Count(m.language.Mask(text), `\`) }
	mixesBackslashes := !complete && outsideLiterals(replacement) > outsideLiterals(old) &&
		len(q.new)-len(replacement) > len(q.old)-len(old)
	hasNewCommand := m.language.Name == "tex" && !complete && strings.Count(q.new, `\`) > strings.Count(q.old, `\`)
	breaksLiteral := m.brokenLiterals(replacement, complete) > m.brokenLiterals(old, complete)
	if old == q.old || mixesQuotes || hasDoubtfulBackslash || mixesBackslashes || hasNewCommand || breaksLiteral {
		return q, false
	}
	q.old, q.new, q.forgiven = old, replacement, escapes
	return q, true
}

func hasBareQuote(text string) bool { return strings.Count(text, `"`) > strings.Count(text, `\"`) }

// brokenLiterals counts the strings and regular expressions that a line break cuts. In a text that was escaped as a
// whole, one that may hold line breaks is not counted.
func (m *matcher) brokenLiterals(text string, complete bool) (count int) {
	for _, r := range m.language.Regions(text) {
		isCut := r.Unclosed && r.End < len(text) || !complete && strings.Contains(text[r.Start:r.End], "\n")
		if r.Kind == lex.String && isCut {
			count++
		}
	}
	return count
}

// unescape undoes the escapes whose second character is among kinds. Tabs that indent a line go with its break.
func unescape(text, kinds string) string {
	const escaped, meant = "\"'`\\ntrf", "\"'`\\\n\t\r\f"
	var result strings.Builder
	for indenting := false; ; {
		before, after, found := strings.Cut(text, `\`)
		result.WriteString(before)
		if !found || after == "" {
			return result.String() + text[len(before):]
		}
		kind := after[:1]
		indenting = kind == "n" && oneOf(kind, kinds) || kind == "t" && indenting && before == ""
		r, size := codePoint(text[len(before):])
		switch i := strings.Index(escaped, kind); {
		case size > 0 && oneOf("u", kinds):
			result.WriteRune(r)
		case i >= 0 && (oneOf(kind, kinds) || indenting):
			result.WriteByte(meant[i])
			size = 2
		default:
			result.WriteString(`\` + kind)
			size = 2
		}
		text = text[len(before)+size:]
	}
}

// codePoint reads a character spelled \uXXXX, or as two of those.
func codePoint(text string) (r rune, size int) {
	unit := func(text string) rune {
		if len(text) < 6 || text[:2] != `\u` {
			return -1
		}
		value, err := strconv.ParseUint(text[2:6], 16, 16)
		if err != nil {
			return -1
		}
		return rune(value)
	}
	if r = unit(text); utf8.ValidRune(r) {
		return r, 6
	}
	if r = utf16.DecodeRune(r, unit(text[min(6, len(text)):])); r != utf8.RuneError {
		return r, 12
	}
	return 0, 0
}
