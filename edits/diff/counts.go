package diff

import (
	"iter"
	"math/bits"
	"slices"
	"sort"
)

// censusSize bounds the distinct values that are counted, so that the table stays in the cache.
// A larger region is sampled by value, which keeps the counts exact; the anchors that this
// misses are found in the gaps.
const censusSize = 1 << 14

// A census counts how often each value of one side occurs on both.
type census struct {
	slots   []uint16 // an open-addressed table of indexes into tallies, from 1
	tallies []tally  // in the order of their first places in a
	tails   []int32
	links   []int32
}

type tally struct {
	value    uint32
	inA, inB int32 // how often
	atA, atB int32 // where, if once
}

// take counts the windows of width pieces.
func (c *census) take(a, b []uint32, width int) {
	sampling := uint32(1)<<bits.Len(uint(2*len(a)/censusSize)) - 1
	size := 2 << bits.Len(uint(min(len(a), censusSize-1)))
	c.slots = slices.Grow(c.slots[:0], size)[:size]
	clear(c.slots)
	c.tallies = slices.Grow(c.tallies[:0], min(len(a), censusSize))
	for at, value := range windows(a, width) {
		if value>>16&sampling != 0 {
			continue
		}
		if slot := c.slot(value); slot == nil {
			continue
		} else if *slot != 0 {
			c.tallies[*slot-1].inA++
		} else if len(c.tallies) < censusSize {
			c.tallies = append(c.tallies, tally{value: value, inA: 1, atA: int32(at)})
			*slot = uint16(len(c.tallies))
		}
	}
	for at, value := range windows(b, width) {
		if value>>16&sampling != 0 {
			continue
		}
		if slot := c.slot(value); slot != nil && *slot != 0 {
			c.tallies[*slot-1].inB++
			c.tallies[*slot-1].atB = int32(at)
		}
	}
}

// slot returns the slot that holds value or is free for it. It gives up on a long probe, with
// nil, so that text made to collide goes uncounted instead of taking quadratic time.
func (c *census) slot(value uint32) *uint16 {
	const maxProbes = 64
	for probe := range uint32(maxProbes) {
		slot := &c.slots[int(value+probe)&(len(c.slots)-1)]
		if *slot == 0 || c.tallies[*slot-1].value == value {
			return slot
		}
	}
	return nil
}

// windows yields the place and a rolling hash of every width consecutive pieces.
func windows(pieces []uint32, width int) iter.Seq2[int, uint32] {
	const factor = 0x9e3779b1
	return func(yield func(int, uint32) bool) {
		hash, oldest := uint32(0), uint32(1)
		for range width - 1 {
			oldest *= factor
		}
		for i, piece := range pieces {
			hash = hash*factor + piece
			if start := i + 1 - width; start >= 0 {
				if !yield(start, hash) {
					return
				}
				hash -= oldest * pieces[start]
			}
		}
	}
}

// overlap returns the most pieces that could be matched, and the number of equal pairs.
func (c *census) overlap() (shared, pairs int) {
	for _, t := range c.tallies {
		shared += int(min(t.inA, t.inB))
		pairs += int(t.inA) * int(t.inB)
	}
	return shared, pairs
}

// anchors returns the longest chain of values that occur once on each side and in the same order,
// or nil. It is patience sorting: tails[n] ends the chain of n+1 that leaves the most room in b.
func (c *census) anchors() []run {
	c.tails = c.tails[:0]
	c.links = slices.Grow(c.links[:0], len(c.tallies))[:len(c.tallies)]
	for i, t := range c.tallies {
		if t.inA != 1 || t.inB != 1 {
			continue
		}
		length := len(c.tails)
		if length == 0 || c.tallies[c.tails[length-1]].atB < t.atB {
			c.tails = append(c.tails, 0)
		} else {
			length = sort.Search(length, func(n int) bool { return c.tallies[c.tails[n]].atB > t.atB })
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
		chain[n] = run{int(c.tallies[i].atA), int(c.tallies[i].atB), 1}
	}
	return chain
}
