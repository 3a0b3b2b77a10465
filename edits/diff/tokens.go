package diff

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"emend/edits"
)

// A unit says how a text is cut into the tokens that are compared: lines, phrases or words.
type unit struct {
	first func(text string) int // the length of the first token of a text that is not empty
	count func(text string) int // about how many tokens there are
	loose bool                  // a token that ends in CRLF equals one that ends in LF
}

var (
	exactLines = unit{first: firstLine, count: edits.CountLines}
	looseLines = unit{first: firstLine, count: edits.CountLines, loose: true}
)

func firstLine(text string) int { return edits.LineEnd(text, 0) }

// content returns the part of a token that is compared, and whether a line ending was left out.
func (u unit) content(token string) (string, bool) {
	if !u.loose || token[len(token)-1] != '\n' {
		return token, false
	}
	return strings.TrimSuffix(token[:len(token)-1], "\r"), true
}

func (u unit) equal(a, b string) bool {
	a, aEnded := u.content(a)
	b, bEnded := u.content(b)
	return a == b && aEnded == bEnded
}

// hashes appends a hash for each token of text.
func (u unit) hashes(hashes []uint32, text string) []uint32 {
	hashes = slices.Grow(hashes, u.count(text))
	for text != "" {
		size := u.first(text)
		content, ended := u.content(text[:size])
		hash := uint32(xxh3.HashString(content))
		if ended {
			hash++
		}
		hashes, text = append(hashes, hash), text[size:]
	}
	return hashes
}

// skip returns the offset that lies count tokens after offset.
func (u unit) skip(text string, offset, count int) int {
	for range count {
		offset += u.first(text[offset:])
	}
	return offset
}

// appendEdits appends the edits of whole tokens that turn before, which lies at offset in its
// file, into after. Tokens are matched by hash, at four bytes each. The matches are then
// confirmed on the text itself, so a collision can only make an edit larger.
func (m *differ) appendEdits(changes []edits.Edit, before, after string, offset int, u unit) []edits.Edit {
	m.a, m.b = u.hashes(m.a[:0], before), u.hashes(m.b[:0], after)
	runs := m.match()
	changes = slices.Grow(changes, len(runs)+1)

	var keptA, keptB int // just past the last confirmed tokens
	keep := func(a, b, sizeA, sizeB int) {
		if a > keptA || b > keptB {
			changes = append(changes, edits.Edit{Start: offset + keptA, End: offset + a, New: after[keptB:b]})
		}
		keptA, keptB = a+sizeA, b+sizeB
	}
	var a, b, doneA, doneB int
	for _, r := range runs {
		a, b = u.skip(before, a, r.a-doneA), u.skip(after, b, r.b-doneB)
		doneA, doneB = r.a+r.size, r.b+r.size
		for range r.size {
			sizeA, sizeB := u.first(before[a:]), u.first(after[b:])
			if u.equal(before[a:a+sizeA], after[b:b+sizeB]) {
				keep(a, b, sizeA, sizeB)
			}
			a, b = a+sizeA, b+sizeB
		}
	}
	keep(len(before), len(after), 0, 0)
	return changes
}

// strides are the sizes in which texts are compared: the runtime does a block many times faster
// than a loop does its bytes.
var strides = [...]int{1024, 16, 1}

func commonPrefix(a, b string) int {
	size, limit := 0, min(len(a), len(b))
	for _, stride := range strides {
		for size+stride <= limit && a[size:size+stride] == b[size:size+stride] {
			size += stride
		}
	}
	return size
}

func commonSuffix(a, b string) int {
	i, j := len(a), len(b)
	for _, stride := range strides {
		for min(i, j) >= stride && a[i-stride:i] == b[j-stride:j] {
			i, j = i-stride, j-stride
		}
	}
	return len(a) - i
}
