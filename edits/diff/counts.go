package diff

import (
	"iter"
	"math/bits"
	"slices"
	"sort"
)

// maxCounted bounds the distinct values that are counted, so that the map stays in the cache.
// A larger region is sampled by value, which keeps the counts exact; the anchors that this
// misses are found in the gaps.
const maxCounted = 1 << 14

// tokenCounts says how often each value of one side occurs on both.
type tokenCounts struct {
	index   map[uint32]int32 // from a value to its place in entries
	entries []occurrences    // in the order of their first places in a
	tails   []int32
	links   []int32
}

type occurrences struct {
	inA, inB int32 // how often
	atA, atB int32 // where, if once
}

// count counts the windows of width tokens.
func (c *tokenCounts) count(a, b []uint32, width int) {
	sampling := uint32(1)<<bits.Len(uint(2*len(a)/maxCounted)) - 1
	size := min(len(a), maxCounted)
	// Clearing a map costs its full size, which each small gap would pay again.
	if c.index == nil || len(c.index) > 4*size {
		c.index = make(map[uint32]int32, size)
	}
	clear(c.index)
	c.entries = slices.Grow(c.entries[:0], size)
	for at, value := range windows(a, width) {
		if value>>16&sampling != 0 {
			continue
		}
		if i, ok := c.index[value]; ok {
			c.entries[i].inA++
		} else if len(c.entries) < maxCounted {
			c.index[value] = int32(len(c.entries))
			c.entries = append(c.entries, occurrences{inA: 1, atA: int32(at)})
		}
	}
	for at, value := range windows(b, width) {
		if value>>16&sampling != 0 {
			continue
		}
		if i, ok := c.index[value]; ok {
			c.entries[i].inB++
			c.entries[i].atB = int32(at)
		}
	}
}

// windows yields the place and a rolling hash of every width consecutive tokens.
func windows(tokens []uint32, width int) iter.Seq2[int, uint32] {
	const factor = 0x9e3779b1
	return func(yield func(int, uint32) bool) {
		hash, oldest := uint32(0), uint32(1)
		for range width - 1 {
			oldest *= factor
		}
		for i, token := range tokens {
			hash = hash*factor + token
			if start := i + 1 - width; start >= 0 {
				if !yield(start, hash) {
					return
				}
				hash -= oldest * tokens[start]
			}
		}
	}
}

// overlap returns the most tokens that could be matched, and the number of equal pairs.
func (c *tokenCounts) overlap() (shared, pairs int) {
	for _, t := range c.entries {
		shared += int(min(t.inA, t.inB))
		pairs += int(t.inA) * int(t.inB)
	}
	return shared, pairs
}

// anchors returns the longest chain of values that occur once on each side and in the same order,
// or nil. It is patience sorting: tails[n] ends the chain of n+1 that leaves the most room in b.
func (c *tokenCounts) anchors() []run {
	c.tails = c.tails[:0]
	c.links = slices.Grow(c.links[:0], len(c.entries))[:len(c.entries)]
	for i, t := range c.entries {
		if t.inA != 1 || t.inB != 1 {
			continue
		}
		length := len(c.tails)
		if length == 0 || c.entries[c.tails[length-1]].atB < t.atB {
			c.tails = append(c.tails, 0)
		} else {
			length = sort.Search(length, func(n int) bool { return c.entries[c.tails[n]].atB > t.atB })
		}
		c.tails[length] = int32(i)
		if length > 0 {
			c.links[i] = c.tails[length-1]
		}
	}
	if len(c.tails) == 0 {
		return nil
	}
	chain := make([]run, len(c.tails))
	for n, i := len(chain)-1, c.tails[len(chain)-1]; n >= 0; n, i = n-1, c.links[i] {
		chain[n] = run{int(c.entries[i].atA), int(c.entries[i].atB), 1}
	}
	return chain
}
