package match

import (
	"math"
	"math/bits"
	"strings"

	"emend/edits"
)

// A span is the bytes [start, end) of a text.
type span struct{ start, end int }

var everywhere = span{0, math.MaxInt / 2}

func (s span) clip(to span) span {
	start := min(max(s.start, to.start), to.end)
	return span{start, max(start, min(s.end, to.end))}
}

func (s span) widen(by int) span { return span{s.start - by, s.end + by} }

// A chunkedText is a text under a series of edits. It is held in chunks, so that an edit costs the
// size of the chunks that it touches and not that of the text. The benchmark of 500 edits in 5 MB needs that.
type chunkedText struct {
	flat    string // the whole text, until it is edited
	chunks  []chunk
	size    int
	sizes   sums
	lines   sums
	pending []edits.Edit // the latest edits, made only when the text is next read
	changed func(chunks []int)
}

type chunk struct {
	text    string
	origin  int          // where it began in the original
	changes []edits.Edit // that made text, from origin
}

func newChunkedText(text string, chunkSize int) *chunkedText {
	count := len(text)/chunkSize + 1
	t := &chunkedText{
		flat: text, chunks: make([]chunk, count), size: len(text), sizes: make(sums, count), lines: make(sums, count),
	}
	for i := range t.chunks {
		part := text[i*chunkSize : min(len(text), (i+1)*chunkSize)]
		t.chunks[i] = chunk{text: part, origin: i * chunkSize}
		t.sizes.add(i, len(part))
		if i < count-1 { // no line is counted past the last chunk
			t.lines.add(i, strings.Count(part, "\n"))
		}
	}
	return t
}

// locate returns the chunk that holds an offset, and where that chunk starts.
func (t *chunkedText) locate(offset int) (index, start int) {
	index = min(t.sizes.countWithin(offset), len(t.chunks)-1)
	return index, t.sizes.before(index)
}

// slice returns as much of a span as there is, and where that starts.
func (t *chunkedText) slice(s span) (text string, start int) {
	t.flush()
	s = s.clip(span{0, t.size})
	if t.flat != "" {
		return t.flat[s.start:s.end], s.start
	}
	index, chunkStart := t.locate(s.start)
	first, length := t.chunks[index].text[s.start-chunkStart:], s.end-s.start
	if length <= len(first) {
		return first[:length], s.start
	}
	var joined strings.Builder
	joined.Grow(length)
	joined.WriteString(first)
	for index++; joined.Len() < length; index++ {
		next := t.chunks[index].text
		joined.WriteString(next[:min(len(next), length-joined.Len())])
	}
	return joined.String(), s.start
}

func (t *chunkedText) lineAt(offset int) int {
	t.flush()
	index, start := t.locate(offset)
	return t.lines.before(index) + edits.LineAt(t.chunks[index].text, offset-start)
}

func (t *chunkedText) apply(changes []edits.Edit) {
	t.flush()
	t.pending, t.size = changes, edits.Size(t.size, changes)
}

// flush makes the pending edits.
func (t *chunkedText) flush() {
	if len(t.pending) == 0 {
		return
	}
	t.flat = ""
	touched := t.record(func(index int, local []edits.Edit) {
		c := &t.chunks[index]
		c.text = edits.Apply(c.text, local)
	})
	for _, index := range touched {
		text := t.chunks[index].text
		t.sizes.set(index, len(text))
		if index < len(t.chunks)-1 {
			t.lines.set(index, strings.Count(text, "\n"))
		}
	}
	if t.changed != nil {
		t.changed(touched)
	}
}

// record assigns the pending edits to their chunks. One that spans several puts its new text
// in the first, and deletes from the others.
func (t *chunkedText) record(then func(index int, local []edits.Edit)) (touched []int) {
	for rest := t.pending; len(rest) > 0; {
		index, start := t.locate(rest[0].Start)
		c, last := &t.chunks[index], index == len(t.chunks)-1
		end := start + len(c.text)
		var local []edits.Edit
		if len(t.chunks) == 1 {
			local, rest = rest, nil
		}
		for len(rest) > 0 && (rest[0].Start < end || last) {
			part := edits.Edit{Start: rest[0].Start - start, End: min(rest[0].End, end) - start, New: rest[0].New}
			local = append(local, part)
			if rest[0].End > end {
				rest[0] = edits.Edit{Start: end, End: rest[0].End}
				break
			}
			rest = rest[1:]
		}
		c.changes, touched = compose(c.changes, local, c.text), append(touched, index)
		then(index, local)
	}
	t.pending = nil
	return touched
}

// changes returns the sum of all the edits, after which no more may be made.
func (t *chunkedText) changes() (sum []edits.Edit) {
	t.record(func(int, []edits.Edit) {})
	for _, c := range t.chunks {
		if len(t.chunks) == 1 {
			return c.changes
		}
		sum = append(sum, shifted(c.changes, c.origin)...)
	}
	return sum
}

// shifted moves changes, in place.
func shifted(changes []edits.Edit, by int) []edits.Edit {
	for i := range changes {
		changes[i].Start += by
		changes[i].End += by
	}
	return changes
}

// sums is a Fenwick tree: a list of numbers whose running totals take logarithmic time.
type sums []int

func (s sums) add(index, amount int) {
	for ; index < len(s); index |= index + 1 {
		s[index] += amount
	}
}

func (s sums) set(index, value int) { s.add(index, value-s.before(index+1)+s.before(index)) }

func (s sums) before(index int) (total int) {
	for ; index > 0; index &= index - 1 {
		total += s[index-1]
	}
	return total
}

// countWithin returns the most leading numbers whose total does not exceed limit.
func (s sums) countWithin(limit int) (count int) {
	for step := 1 << bits.Len(uint(len(s))); step > 0; step >>= 1 {
		if next := count + step; next <= len(s) && s[next-1] <= limit {
			count, limit = next, limit-s[next-1]
		}
	}
	return count
}
