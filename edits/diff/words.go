package diff

import (
	"strings"
	"unicode/utf8"

	"emend/edits"
)

const (
	longHunk    = 4 << 10   // bytes beyond which a hunk is first cut into lines or phrases
	wordsBudget = 128 << 10 // bytes compared word by word in one call; past it, only ends are trimmed
	shortGap    = 2         // bytes between two changed words that are not worth a second edit
)

var (
	words   = unit{first: firstWord, count: func(text string) int { return len(text) / 2 }}
	phrases = unit{first: firstPhrase, count: func(text string) int { return len(text) / minPhrase }}
)

// Words narrows hunks to the words that they change, so that the editor's cursor and marks stay
// where they are. It never splits a character or a CRLF.
func Words(text string, hunks []edits.Edit) []edits.Edit {
	n := narrower{text: text, narrowed: make([]edits.Edit, 0, len(hunks))}
	for _, hunk := range hunks {
		n.narrowHunk(hunk)
	}
	return n.narrowed
}

type narrower struct {
	text     string
	narrowed []edits.Edit
	differ   differ
	spent    int
}

func (n *narrower) narrowHunk(hunk edits.Edit) {
	old := n.text[hunk.Start:hunk.End]
	if edits.CountLines(old) != edits.CountLines(hunk.New) || len(old) <= longHunk && n.spent < wordsBudget {
		n.narrowPhrases(hunk)
		return
	}
	// As many lines on each side are nearly always the same lines, reindented or with a name changed.
	for line := range strings.Lines(hunk.New) {
		end := edits.LineEnd(n.text, hunk.Start)
		n.narrowPhrases(edits.Edit{Start: hunk.Start, End: end, New: line})
		hunk.Start = end
	}
}

func (n *narrower) narrowPhrases(change edits.Edit) {
	change = n.trim(change)
	if min(change.End-change.Start, len(change.New)) <= longHunk {
		n.narrowWords(change)
		return
	}
	old := n.text[change.Start:change.End]
	for _, part := range n.differ.appendEdits(nil, old, change.New, change.Start, phrases) {
		n.narrowWords(n.trim(part))
	}
}

func (n *narrower) narrowWords(change edits.Edit) {
	old := n.text[change.Start:change.End]
	size := len(old) + len(change.New)
	if size == 0 {
		return
	}
	if old == "" || change.New == "" || n.spent+size > wordsBudget {
		n.narrowed = append(n.narrowed, change)
		return
	}
	n.spent += size
	first := len(n.narrowed)
	n.narrowed = n.differ.appendEdits(n.narrowed, old, change.New, change.Start, words)
	n.narrowed = n.narrowed[:first+len(joinClose(n.text, change, n.narrowed[first:]))]
}

// joinClose joins, in place, those parts of change that only a space or the like holds apart.
func joinClose(text string, change edits.Edit, parts []edits.Edit) []edits.Edit {
	joined := parts[:0]
	shift, newStart := -change.Start, 0 // from offsets in text to offsets in change.New
	for _, part := range parts {
		last := len(joined) - 1
		if last >= 0 && isShortGap(text[joined[last].End:part.Start]) {
			joined[last].End, joined[last].New = part.End, change.New[newStart:part.Start+shift+len(part.New)]
		} else {
			joined, newStart = append(joined, part), part.Start+shift
		}
		shift += part.Growth()
	}
	return joined
}

func isShortGap(gap string) bool { return len(gap) <= shortGap && !strings.Contains(gap, "\n") }

// trim drops the whole words that the two sides of change share at their ends.
func (n *narrower) trim(change edits.Edit) edits.Edit {
	before, after := n.text[change.Start:change.End], change.New
	head := commonPrefix(before, after)
	for !isBoundary(before, head) || !isBoundary(after, head) {
		head--
	}
	before, after = before[head:], after[head:]
	tail := commonSuffix(before, after)
	for !isBoundary(before, len(before)-tail) || !isBoundary(after, len(after)-tail) {
		tail--
	}
	return edits.Edit{Start: change.Start + head, End: change.End - tail, New: after[:len(after)-tail]}
}

// inWord holds the bytes that words are made of. All that is not ASCII is among them, which keeps
// characters whole, and with their combining marks.
var inWord = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

// isBoundary reports whether offset lies neither within a word nor within a CRLF.
func isBoundary(text string, offset int) bool {
	if offset == 0 || offset == len(text) {
		return true
	}
	left, right := text[offset-1], text[offset]
	return (!inWord[left] || !inWord[right]) && (left != '\r' || right != '\n')
}

func firstWord(text string) int {
	size := 1
	for !isBoundary(text, size) {
		size++
	}
	return size
}

const minPhrase, maxPhrase = 64, 1024

// firstPhrase ends a token where the last few bytes have a certain hash. Two versions of a long
// line are thus cut at the same places again soon after each difference.
func firstPhrase(text string) int {
	size, limit := minPhrase, min(len(text), maxPhrase)
	for recent := uint32(0); size < limit; size++ {
		if recent = recent<<8 | uint32(text[size]); recent*0x9e3779b1>>27 == 1 {
			break
		}
	}
	if size >= len(text) {
		return len(text)
	}
	return size + firstWord(text[size:])
}
