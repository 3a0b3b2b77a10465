package buffers

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

const chunkSize = 4 << 10

// A rope holds a text in chunks, so that a keystroke copies one chunk and not the text. There is
// always at least one chunk, and none splits a character or a CRLF.
type rope struct {
	dialect Dialect
	chunks  []chunk
	size    int    // in bytes
	flat    string // the whole text while it is known; the chunks then share its bytes
}

type chunk struct {
	text   string
	extent protocol.Position
	units  int // the length as the editor counts it
}

func newRope(dialect Dialect, text string) *rope {
	r := &rope{dialect: dialect, size: len(text), flat: text}
	r.chunks = r.split(text)
	return r
}

func (r *rope) split(text string) []chunk {
	chunks := make([]chunk, 0, len(text)/chunkSize+1)
	for len(text) >= 2*chunkSize {
		end := chunkSize
		for end < chunkSize+utf8.UTFMax && (!utf8.RuneStart(text[end]) || text[end-1:end+1] == "\r\n") {
			end++
		}
		chunks, text = append(chunks, r.measure(text[:end])), text[end:]
	}
	return append(chunks, r.measure(text))
}

func (r *rope) measure(text string) chunk {
	return chunk{text, r.dialect.extent(text), r.dialect.length(text)}
}

// units returns the length of the text as the editor counts it.
func (r *rope) units() (total int) {
	for _, c := range r.chunks {
		total += c.units
	}
	return total
}

func (r *rope) String() string {
	if len(r.flat) != r.size {
		var flat strings.Builder
		flat.Grow(r.size)
		for _, c := range r.chunks {
			flat.WriteString(c.text)
		}
		r.flat = flat.String()
		r.share(r.flat)
	}
	return r.flat
}

// share makes the chunks point into text, which they equal, so that it is held only once.
func (r *rope) share(text string) {
	r.flat = text
	for i, c := range r.chunks {
		r.chunks[i].text, text = text[:len(c.text)], text[len(c.text):]
	}
}

func (r *rope) replace(span protocol.Range, text string) error {
	first, start, startOK := r.locate(span.Start)
	last, end, endOK := r.locate(span.End)
	if !startOK || !endOK || before(span.End, span.Start) {
		return errors.New("a change named a range that the text does not have")
	}
	joined := r.chunks[first].text[:start] + text + r.chunks[last].text[end:]
	// Taking in a neighbour keeps a new CRLF whole, and chunks from dwindling.
	if last+1 < len(r.chunks) && (len(joined) < chunkSize/2 || strings.HasSuffix(joined, "\r")) {
		last++
		joined += r.chunks[last].text
	}
	if first > 0 && (joined == "" || joined[0] == '\n' && strings.HasSuffix(r.chunks[first-1].text, "\r")) {
		first--
		joined = r.chunks[first].text + joined
	}
	r.size += len(joined)
	for _, c := range r.chunks[first : last+1] {
		r.size -= len(c.text)
	}
	r.chunks, r.flat = slices.Replace(r.chunks, first, last+1, r.split(joined)...), ""
	return nil
}

// locate returns the chunk that holds a position, and the offset within it.
func (r *rope) locate(position protocol.Position) (index, offset int, ok bool) {
	var start protocol.Position
	for i := range r.chunks {
		c := &r.chunks[i]
		end := advance(start, c.extent)
		if !before(end, position) {
			offset, ok = r.dialect.offset(c.text, distance(start, position))
			return i, offset, ok
		}
		start = end
	}
	// Editors name the end of the text as the end of its last line or the start of the next.
	index = len(r.chunks) - 1
	atEnd := position.Line == start.Line || position == protocol.Position{Line: start.Line + 1}
	return index, len(r.chunks[index].text), atEnd
}

// firstDifference returns the index of a chunk that differs from want, a text of the rope's
// size, or -1. It begins to look at the chunk from, so that the many changes of one edit, each
// followed by a comparison, cost one pass in all.
func (r *rope) firstDifference(want string, from int) int {
	for _, skipped := range []int{from, 0} {
		rest := want
		for i, c := range r.chunks {
			if i >= skipped && c.text != rest[:len(c.text)] {
				return i
			}
			rest = rest[len(c.text):]
		}
	}
	return -1
}
