package diff

import (
	"encoding/binary"

	"github.com/pmezard/go-difflib/difflib"
)

const (
	maxDepth     = 8      // of anchoring within gaps; each level is one pass over what is left
	smallGap     = 400    // the most tokens a side that go-difflib is given
	windowWidth  = 16     // tokens that are taken together where no single one is unique
	blocksBudget = 60_000 // steps of go-difflib for one call: a few milliseconds
	longJump     = 4      // tokens added or removed at one place that make anchors suspect
)

// A differ finds a long common subsequence of a and b, in linear time.
//
// It anchors on the tokens that occur once on each side, which is both fast and what a reader
// would do, and again within each gap. A small gap without such tokens goes to go-difflib, whose
// longest blocks read well but whose cost is cubic at worst, so it works under a budget. A large
// gap is anchored on unique windows of tokens. What remains goes to a bounded Myers search, which
// also replaces any other answer that it clearly beats.
//
// One differ serves all the comparisons of a call, which share its budgets and its memory.
type differ struct {
	a, b        []uint32
	runs        []run
	counts      tokenCounts
	search      search
	blocksSpent int
}

// A run is a stretch of tokens that are equal: size of them, from a on one side and b on the other.
type run struct{ a, b, size int }

// A region is the part [a, endA) of one side and the part [b, endB) of the other.
type region struct{ a, endA, b, endB int }

func (r region) sizes() (int, int) { return r.endA - r.a, r.endB - r.b }

// unmatched returns the number of tokens in r that runs leave out.
func (r region) unmatched(runs []run) int {
	count := r.endA - r.a + r.endB - r.b
	for _, run := range runs {
		count -= 2 * run.size
	}
	return count
}

func (m *differ) sides(r region) (a, b []uint32) { return m.a[r.a:r.endA], m.b[r.b:r.endB] }

// match returns the runs that a and b have in common, in order.
func (m *differ) match() []run {
	whole := region{0, len(m.a), 0, len(m.b)}
	m.runs = m.runs[:0]
	m.divide(whole, 0)
	// One unique line that moved across a repetitive table would drag the whole table with it.
	if cost := whole.unmatched(m.runs); backAndForth(whole, m.runs) > cost/10 {
		m.searchIfBetter(whole, 0, cost-cost/10)
	}
	return m.runs
}

// backAndForth returns the number of tokens that runs treat as added in bulk at one place and removed
// in bulk at another, which is what a badly chosen anchor causes.
func backAndForth(r region, runs []run) int {
	var added, removed, shift int
	jumpTo := func(next int) {
		if jump := next - shift; jump >= longJump {
			added += jump
		} else if jump <= -longJump {
			removed -= jump
		}
		shift = next
	}
	for _, run := range runs {
		jumpTo(run.b - run.a)
	}
	jumpTo(r.endB - r.endA)
	return 2 * min(added, removed)
}

// searchIfBetter replaces the runs of r, which start at m.runs[first], with the result of a Myers
// search if that leaves fewer than limit tokens unmatched.
func (m *differ) searchIfBetter(r region, first, limit int) {
	if found := m.search.common(m.a, m.b, r); r.unmatched(found) < limit {
		m.runs = append(m.runs[:first], found...)
	}
}

// divide appends the runs of r.
func (m *differ) divide(r region, depth int) {
	head := equalHead(m.sides(r))
	m.runs = appendRun(m.runs, run{r.a, r.b, head})
	r.a, r.b = r.a+head, r.b+head
	tail := equalTail(m.sides(r))
	r.endA, r.endB = r.endA-tail, r.endB-tail
	if sizeA, sizeB := r.sizes(); sizeA > 0 && sizeB > 0 && sizeA+sizeB > 2 {
		m.divideTrimmed(r, depth)
	}
	m.runs = appendRun(m.runs, run{r.endA, r.endB, tail})
}

func (m *differ) divideTrimmed(r region, depth int) {
	a, b := m.sides(r)
	small := max(len(a), len(b)) <= smallGap
	var anchors []run
	if depth < maxDepth || small {
		m.counts.count(a, b, 1)
	}
	if depth < maxDepth {
		if anchors = m.counts.anchors(); anchors == nil && !small {
			m.counts.count(a, b, windowWidth)
			anchors = m.counts.anchors()
		}
	}
	switch {
	case anchors != nil:
		gap := r
		for _, anchor := range anchors {
			gap.endA, gap.endB = r.a+anchor.a, r.b+anchor.b
			m.divide(gap, depth+1)
			m.runs = appendRun(m.runs, run{gap.endA, gap.endB, anchor.size})
			gap.a, gap.b = gap.endA+anchor.size, gap.endB+anchor.size
		}
		m.divide(region{gap.a, r.endA, gap.b, r.endB}, depth+1)
	case small:
		m.fillSmallGap(r)
	default:
		m.runs = append(m.runs, m.search.common(m.a, m.b, r)...)
	}
}

// fillSmallGap appends the runs of r, whose tokens have been counted.
func (m *differ) fillSmallGap(r region) {
	shared, pairs := m.counts.overlap()
	if shared == 0 {
		return
	}
	first := len(m.runs)
	sizeA, sizeB := r.sizes()
	// go-difflib visits every equal pair once for each block that it finds.
	if steps := (sizeA + sizeB + pairs) * (shared + 4); m.blocksSpent+steps <= blocksBudget {
		m.blocksSpent += steps
		a, b := m.sides(r)
		for _, block := range difflib.NewMatcherWithJunk(asStrings(a), asStrings(b), false, nil).GetMatchingBlocks() {
			if block.Size > 0 {
				m.runs = append(m.runs, run{r.a + block.A, r.b + block.B, block.Size})
			}
		}
	}
	if cost := r.unmatched(m.runs[first:]); cost > sizeA+sizeB-2*shared {
		m.searchIfBetter(r, first, cost)
	}
}

func asStrings(hashes []uint32) []string {
	packed := make([]byte, 0, 4*len(hashes))
	for _, hash := range hashes {
		packed = binary.LittleEndian.AppendUint32(packed, hash)
	}
	all, each := string(packed), make([]string, len(hashes))
	for i := range each {
		each[i] = all[4*i : 4*i+4]
	}
	return each
}

// appendRun appends next, as part of the last run if it continues that.
func appendRun(runs []run, next run) []run {
	if next.size == 0 {
		return runs
	}
	if len(runs) > 0 {
		if last := &runs[len(runs)-1]; last.a+last.size == next.a && last.b+last.size == next.b {
			last.size += next.size
			return runs
		}
	}
	return append(runs, next)
}

func equalHead(a, b []uint32) int {
	size := 0
	for size < len(a) && size < len(b) && a[size] == b[size] {
		size++
	}
	return size
}

func equalTail(a, b []uint32) int {
	size := 0
	for size < len(a) && size < len(b) && a[len(a)-1-size] == b[len(b)-1-size] {
		size++
	}
	return size
}
