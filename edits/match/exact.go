package match

// This file holds the levels that compare bytes, with and without regard to line endings.

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"emend/edits"
	"emend/edits/diff"
)

// reach is how far around a match its line endings and its step of indentation are looked for.
const reach = 4 << 10

type endings struct {
	usual  string // "" in a text of one line
	mixed  bool
	onlyCR bool
}

func endingsOf(text string) endings {
	if !strings.Contains(text, "\r") && strings.Contains(text, "\n") {
		return endings{usual: "\n"}
	}
	crlf, lf := strings.Count(text, "\r\n"), strings.Count(text, "\n")
	return endings{edits.LineEnding(text), crlf > 0 && crlf < lf, lf == 0 && strings.Contains(text, "\r")}
}

// breaksCR reports whether a query has LFs, for a text whose lines end in CR alone.
func (m *matcher) breaksCR(q query) bool {
	return m.onlyCR && !m.Exact && (strings.Contains(q.old, "\n") || strings.Contains(q.new, "\n"))
}

// endingAt returns the ending of the line at an offset or, if that has none, of the one before.
func (m *matcher) endingAt(offset int) string {
	if !m.mixed {
		return m.usual
	}
	text, start := m.slice(span{offset, offset}.widen(reach))
	switch lines := text[:edits.LineStart(text, edits.LineEnd(text, offset-start))]; {
	case strings.HasSuffix(lines, "\r\n"):
		return "\r\n"
	case lines != "":
		return "\n"
	}
	return m.usual
}

func (m *matcher) byBytes(q query, region span) iter.Seq[place] {
	return m.whole(q, region, func(text string) iter.Seq[span] { return spansOf(text, q.old) })
}

// byLines finds only what byBytes may have missed.
func (m *matcher) byLines(q query, region span) iter.Seq[place] {
	if !strings.Contains(q.old, "\n") || !m.mixed && edits.WithLineEnding(q.old, m.usual) == q.old {
		return func(func(place) bool) {}
	}
	return m.byAnyLines(q, region)
}

func (m *matcher) byAnyLines(q query, region span) iter.Seq[place] {
	if !m.mixed {
		old := edits.WithLineEnding(q.old, m.usual)
		return m.whole(q, region, func(text string) iter.Seq[span] { return spansOf(text, old) })
	}
	return m.whole(q, region, func(text string) iter.Seq[span] {
		return func(yield func(span) bool) {
			starts, ends := crlfOffsets{text: text}, crlfOffsets{text: text}
			for s := range spansOf(strings.ReplaceAll(text, "\r\n", "\n"), strings.ReplaceAll(q.old, "\r\n", "\n")) {
				if !yield(span{starts.original(s.start), ends.original(s.end)}) {
					return
				}
			}
		}
	})
}

// A crlfOffsets takes rising offsets in a text whose CRLFs were made LFs back to the text itself.
type crlfOffsets struct {
	text           string
	offset, folded int
}

func (u *crlfOffsets) original(folded int) int {
	for u.folded < folded {
		step := folded - u.folded
		if crlf := strings.Index(u.text[u.offset:min(len(u.text), u.offset+step+1)], "\r\n"); crlf >= 0 {
			step = crlf + 1
			u.offset++
		}
		u.offset, u.folded = u.offset+step, u.folded+step
	}
	return u.offset
}

func spansOf(text, needle string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := range occurrences(text, needle) {
			if !yield(span{start, start + len(needle)}) {
				return
			}
		}
	}
}

// whole yields those spans that split neither a CRLF nor a character from its accents.
func (m *matcher) whole(q query, region span, search func(text string) iter.Seq[span]) iter.Seq[place] {
	return func(yield func(place) bool) {
		text, base := m.slice(region.widen(utf8.UTFMax))
		skip := region.start - base
		for s := range search(text[skip : region.end-base]) {
			start, end := s.start+skip, s.end+skip
			if splits(text, start) || splits(text, end) || q.lines && start > 0 && text[start-1] != '\n' {
				continue
			}
			p := place{span: span{base + start, base + end}}
			p.cutsWord = m.language.cutsWord(text, start) || m.language.cutsWord(text, end)
			if p.cutsWord && q.wholeWord {
				continue
			}
			if end-start != len(q.old) || m.mixed && text[start:end] != q.old {
				p.forgiven = lineEndings
			}
			if !yield(p) {
				return
			}
		}
	}
}

func splits(text string, offset int) bool {
	if offset == 0 || offset == len(text) {
		return false
	}
	if text[offset] < utf8.RuneSelf {
		return text[offset] == '\n' && text[offset-1] == '\r'
	}
	next, _ := utf8.DecodeRuneInString(text[offset:])
	return unicode.Is(unicode.Mn, next) && text[offset-1] > ' '
}

// withEndings returns the new text for a match by bytes. The lines that it shares with the match
// keep their endings, and the others take the file's.
func (m *matcher) withEndings(q query, p place) string {
	keepsOwn := m.Exact || q.literal && p.forgiven == 0
	if keepsOwn || !strings.Contains(q.new, "\n") {
		return q.new
	}
	if m.mixed {
		if matched, _ := m.slice(p.span); strings.Contains(matched, "\n") {
			return edits.Apply(matched, diff.Rewrite(matched, q.new))
		}
	}
	return edits.WithLineEnding(q.new, m.endingAt(p.start))
}
