package match

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// An index lets a batch cost one pass over the text, which the benchmark of 500 edits in 5 MB needs.
// No forgiven drift changes a text's ASCII letters and digits, so it notes which chunks hold which
// runs of them ("grams") from the texts that will be sought. Each search then reads only the chunks
// of its rarest gram.
type index struct {
	text    *chunkedText
	width   int              // of a gram
	places  map[gram][]int32 // the chunks that hold each gram that is sought
	listing []uint64         // a bit for the hash of each of those, so that few others are looked up
	shift   int              // from a gram's product to its hash
	letters []int            // in each chunk
	scratch []byte
}

// A gram holds up to eight letters, in its high bytes.
type gram uint64

const (
	indexedChunk  = 1 << 10
	leastIndexed  = 16 << 10 // bytes of text
	leastSearches = 8
	gramsPerText  = 12
)

// isIndexed is 1 for an ASCII letter or digit, so that it can be added in place of a branch. It leaves out 0, which
// is optional before a decimal point in CSS.
var isIndexed = func() (table [256]uint8) {
	for c := range table {
		if '1' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			table[c] = 1
		}
	}
	return table
}()

func appendLetters(letters []byte, text string) []byte {
	n := len(letters)
	letters = slices.Grow(letters, len(text)+8)[:n+len(text)+1]
	for _, c := range []byte(text) {
		letters[n] = c
		n += int(isIndexed[c])
	}
	return letters[:n]
}

// stableLetters returns the letters of the longest stretch of ASCII in text. One before a
// combining mark is left out, since another normal form would merge the two.
func stableLetters(text string) (longest []byte) {
	for start, i := 0, 0; i <= len(text); i++ {
		if i < len(text) && text[i] < utf8.RuneSelf {
			continue
		}
		end := i
		if i < len(text) {
			end = max(start, i-1)
		}
		if end-start > len(longest) {
			if letters := appendLetters(nil, text[start:end]); len(letters) > len(longest) {
				longest = letters
			}
		}
		start = i + 1
	}
	return longest
}

func newIndex(d *chunkedText, sought []string) *index {
	letters, lengths, grams := make([][]byte, len(sought)), make([]int, len(sought)), 0
	for i, text := range sought {
		letters[i] = stableLetters(text)
		lengths[i] = len(letters[i])
		grams += min(lengths[i]/2, gramsPerText)
	}
	slices.Sort(lengths)
	hashBits := min(max(bits.Len(uint(grams))+7, 12), 20)
	x := &index{
		text: d, width: min(max(lengths[min(len(lengths)/10, leastSearches)], 3), 8), shift: 64 - hashBits,
		places: make(map[gram][]int32, grams), listing: make([]uint64, 1<<hashBits/64),
		letters: make([]int, len(d.chunks)),
	}
	for _, some := range letters {
		for _, g := range x.gramsOf(some) {
			x.places[g] = nil
			x.listing[x.hash(g)/64] |= 1 << (x.hash(g) % 64)
		}
	}
	for i, c := range d.chunks {
		carried := copy(x.scratch, x.scratch[max(0, len(x.scratch)-x.width+1):])
		x.scratch = appendLetters(x.scratch[:carried], c.text)
		x.letters[i] = len(x.scratch) - carried
		x.note(i, x.scratch)
	}
	d.changed = x.update
	return x
}

// gramAt returns the gram that starts letters, whose capacity must be eight bytes or more.
func (x *index) gramAt(letters []byte) gram {
	return gram(binary.LittleEndian.Uint64(letters[:8]) << (uint(64-8*x.width) & 63))
}

func (x *index) hash(g gram) uint64 { return uint64(g) * 0x9e3779b97f4a7c15 >> (uint(x.shift) & 63) }

func (x *index) gramsOf(letters []byte) (grams []gram) {
	last := len(letters) - x.width
	for i := last; i >= 0; i -= max(last/gramsPerText+1, min(i, x.width/2)) {
		grams = append(grams, x.gramAt(letters[i:]))
	}
	return grams
}

// note lists a chunk as a place of the grams in letters.
func (x *index) note(chunk int, letters []byte) {
	fixed := *x // a copy stays in registers
	for i := range len(letters) - fixed.width + 1 {
		g := fixed.gramAt(letters[i:])
		if hash := fixed.hash(g); fixed.listing[hash/64]&(1<<(hash%64)) != 0 {
			x.add(g, int32(chunk))
		}
	}
}

func (x *index) add(g gram, chunk int32) {
	known, isSought := x.places[g]
	if isSought && !x.common(known) && (len(known) == 0 || known[len(known)-1] != chunk) {
		x.places[g] = append(known, chunk)
	}
}

// common reports whether a gram has too many places to be worth listing.
func (x *index) common(places []int32) bool { return len(places) > len(x.letters)/4+fewPlaces }

// update takes in changed chunks. It counts their letters first, since rescan goes by the counts.
func (x *index) update(chunks []int) {
	for _, i := range chunks {
		x.scratch = appendLetters(x.scratch[:0], x.text.chunks[i].text)
		x.letters[i] = len(x.scratch)
	}
	for _, i := range chunks {
		x.rescan(i)
	}
}

// rescan notes the grams that have a letter in a chunk, or span it.
func (x *index) rescan(chunk int) {
	first, last := x.around(chunk, x.width)
	var own span
	x.scratch = x.scratch[:0]
	for i := first; i <= last; i++ {
		start := len(x.scratch)
		if x.scratch = appendLetters(x.scratch, x.text.chunks[i].text); i == chunk {
			own = span{start, len(x.scratch)}
		}
	}
	own = own.widen(x.width).clip(span{0, len(x.scratch)})
	x.note(chunk, x.scratch[own.start:own.end])
}

// around returns the chunks that reach more than count letters to each side of one.
func (x *index) around(chunk, count int) (first, last int) {
	first, last = chunk, chunk
	for seen := 0; first > 0 && seen <= count; seen += x.letters[first] {
		first--
	}
	for seen := 0; last < len(x.letters)-1 && seen <= count; seen += x.letters[last] {
		last++
	}
	return first, last
}

// regions returns, in order, spans that between them hold every match of one of the sought texts.
func (x *index) regions(sought string) (regions []span) {
	x.text.flush()
	grams := x.gramsOf(stableLetters(sought))
	if len(grams) == 0 {
		return []span{everywhere}
	}
	rarest := x.places[slices.MinFunc(grams, func(a, b gram) int { return len(x.places[a]) - len(x.places[b]) })]
	if x.common(rarest) || len(rarest)*len(sought) > x.text.size {
		return []span{everywhere}
	}
	for _, chunk := range slices.Compact(slices.Sorted(slices.Values(rarest))) {
		first, last := x.around(int(chunk), len(sought))
		regions = appendMerged(regions, span{x.text.sizes.before(first), x.text.sizes.before(last + 1)})
	}
	return regions
}

func appendMerged(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && next.start <= spans[last].end {
		spans[last].end = max(spans[last].end, next.end)
		return spans
	}
	return append(spans, next)
}
