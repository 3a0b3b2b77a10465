package match

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"emend/edits"
)

// readings yields a query as it was sent, and then as it may have been meant.
func (m *matcher) readings(q query) iter.Seq[query] {
	return func(yield func(query) bool) {
		if !yield(q) || m.Exact || q.all {
			return
		}
		for _, reread := range []func(query) (query, bool){withoutLineNumbers, unescaped} {
			if reading, ok := reread(q); ok && strings.TrimSpace(reading.old) != "" && !yield(reading) {
				return
			}
		}
	}
}

var numberedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *(\d{1,9})(\t|→|:| ?\|)`) })

// cutNumber splits a line as a tool prints it into the number, the mark after that, and the text.
func cutNumber(line string) (number int, mark, text string) {
	if digits := strings.TrimLeft(line, " "); digits == "" || digits[0] < '0' || digits[0] > '9' {
		return 0, "", line
	}
	parts := numberedLine().FindStringSubmatch(line)
	if parts == nil {
		return 0, "", line
	}
	number, _ = strconv.Atoi(parts[1]) // nine digits fit
	return number, parts[2], line[len(parts[0]):]
}

// withoutLineNumbers needs every line of old to be numbered, in sequence. It matches whole lines
// only, so that `3: "a"` in a table is never taken for part of `4: "a"`.
func withoutLineNumbers(q query) (query, bool) {
	first, mark, _ := cutNumber(q.old)
	if mark == "" {
		return q, false
	}
	next, padded := first, mark != "\t" && mark != "→"
	for line := range strings.Lines(q.old) {
		number, itsMark, text := cutNumber(line)
		if number != next || itsMark != mark {
			return q, false
		}
		next, padded = next+1, padded && (strings.HasPrefix(text, " ") || trimEnding(text) == "")
	}
	strip := func(numbered string) string {
		var bare strings.Builder
		last := next + edits.CountLines(numbered)
		for line := range strings.Lines(numbered) {
			if number, itsMark, text := cutNumber(line); itsMark == mark && first <= number && number <= last {
				if line = text; padded {
					line = strings.TrimPrefix(text, " ")
				}
			}
			bare.WriteString(line)
		}
		return bare.String()
	}
	if next == first+1 && mark == ":" {
		q.line = first // or else it may as well be a key
	}
	q.old, q.new, q.lines, q.forgiven = strip(q.old), strip(q.new), true, lineNumbers
	return q, true
}

// unescaped undoes one level of escaping. In a text that has real line breaks, only quotes can
// have been escaped by mistake: its \n is meant.
func unescaped(q query) (query, bool) {
	if !strings.Contains(q.old, `\`) {
		return q, false
	}
	multiline := strings.Contains(q.old, "\n")
	old, replacement := unescape(q.old, multiline), q.new
	if multiline || !strings.Contains(q.new, "\n") {
		replacement = unescape(q.new, multiline)
	}
	// Where the new text is not escaped as the old one is, either reading of it could be wrong.
	halfEscaped := strings.Contains(q.new, `\`) && (replacement == q.new && !multiline || hasBareQuote(q.new) && !hasBareQuote(q.old) && strings.Contains(q.old, `"`))
	if old == q.old || halfEscaped || brokenLines(replacement) > brokenLines(old)+1 {
		return q, false
	}
	q.old, q.new, q.forgiven = old, replacement, escapes
	return q, true
}

func hasBareQuote(text string) bool { return strings.Count(text, `"`) > strings.Count(text, `\"`) }

// brokenLines counts the lines with an odd number of quotes. A line break in a string makes two.
func brokenLines(text string) (count int) {
	for line := range strings.Lines(text) {
		count += strings.Count(line, `"`)%2 + strings.Count(line, "'")%2
	}
	return count
}

func unescape(text string, quotesOnly bool) string {
	escaped, meant := "\"'`\\ntrf", "\"'`\\\n\t\r\f"
	if quotesOnly {
		escaped = escaped[:3]
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		if r, size := codePoint(text[len(before):]); size > 0 && !quotesOnly {
			plain.WriteRune(r)
			text = text[len(before)+size:]
		} else if i := strings.Index(escaped, after[:min(1, len(after))]); i >= 0 && after != "" {
			plain.WriteByte(meant[i])
			text = after[1:]
		} else {
			plain.WriteByte('\\')
			text = after
		}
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
