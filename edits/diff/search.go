package diff

import (
	"math/bits"
	"slices"
)

const (
	maxRound      = 512     // differences in one round; its trace takes half the square of this
	stepsPerToken = 12      // the work that a round may do for each token that it gets past
	spareSteps    = 400_000 // further work for a whole call, which makes small searches exact
)

// A search is Myers's algorithm, bounded to linear time. It works in rounds: once a round has taken
// too many steps for the tokens that it has passed, its best path is final, and the next round
// starts where that ends.
type search struct {
	a, b       []uint32 // the tokens that may occur on both sides
	inA, inB   bloomFilter
	trace      []int32 // row d has d+1 entries: how far into a each diagonal gets with d differences
	path, runs []run
	spareSpent int
}

// common returns runs that a and b share within r. They are valid until the next call.
func (s *search) common(a, b []uint32, r region) []run {
	a, b = a[r.a:r.endA], b[r.b:r.endB]
	// Tokens that the other side lacks would only use up rounds.
	s.inA.fill(a)
	s.inB.fill(b)
	s.a, s.b = s.inB.appendPresent(s.a[:0], a), s.inA.appendPresent(s.b[:0], b)

	s.runs = s.runs[:0]
	var i, j, doneA, doneB int // i and j in a and b; the others in s.a and s.b
	for x, y := 0, 0; x < len(s.a) && y < len(s.b); {
		passedA, passedB := s.round(s.a[x:], s.b[y:])
		for _, snake := range slices.Backward(s.path) {
			for n := range snake.size {
				i, j = s.inB.skip(a, i, x+snake.a+n-doneA), s.inA.skip(b, j, y+snake.b+n-doneB)
				s.runs = appendRun(s.runs, run{r.a + i, r.b + j, 1})
				i, j, doneA, doneB = i+1, j+1, x+snake.a+n+1, y+snake.b+n+1
			}
		}
		x, y = x+passedA, y+passedB
	}
	s.preferInPlace(a, b, r)
	return s.runs
}

// preferInPlace matches each token with the one at its own place if that is no worse. Among
// identical lines, a search may otherwise add a line here and remove one far away.
func (s *search) preferInPlace(a, b []uint32, r region) {
	if len(a) != len(b) {
		return
	}
	cost := 0
	for i := range a {
		if a[i] != b[i] {
			cost += 2
		}
	}
	if cost > r.unmatched(s.runs) {
		return
	}
	s.runs = s.runs[:0]
	for i := 0; i < len(a); i++ {
		size := equalHead(a[i:], b[i:])
		s.runs = appendRun(s.runs, run{r.a + i, r.b + i, size})
		i += size
	}
}

// round searches from the start of a and b, leaves the runs of the best path in s.path, last
// first, and returns where that path ends.
func (s *search) round(a, b []uint32) (x, y int) {
	s.trace = s.trace[:0]
	spare := (spareSteps - s.spareSpent) / 2
	target := len(a) - len(b) // the diagonal on which the whole path must end
	steps := 0
	for d := 0; ; d++ {
		s.trace = slices.Grow(s.trace, d+1)[:len(s.trace)+d+1]
		previous, row := s.row(d-1), s.row(d)
		best, bestScore := 0, -len(a)-len(b)-1
		for i := range row {
			diagonal := 2*i - d
			start, _ := entry(previous, i, diagonal, len(a), len(b))
			if start < 0 {
				row[i] = -1
				continue
			}
			end := start + equalHead(a[start:], b[start-diagonal:])
			row[i] = int32(end)
			steps += end - start
			if score := 2*end - diagonal - max(diagonal-target, target-diagonal); score > bestScore {
				best, bestScore = i, score
			}
		}
		steps += d + 1
		x = int(row[best])
		y = x - (2*best - d)
		excess := steps - stepsPerToken*(x+y)
		if x == len(a) && y == len(b) || d == maxRound || d >= stepsPerToken && excess > spare {
			s.spareSpent += min(max(excess, 0), spare)
			s.retrace(d, best, len(a), len(b))
			return x, y
		}
	}
}

func (s *search) row(d int) []int32 { return s.trace[d*(d+1)/2 : (d+1)*(d+2)/2] }

// entry returns how far into a the path is when it steps onto diagonal, the i-th of its row, and
// which entry of the previous row it comes from. It returns -1 if no path gets there.
func entry(previous []int32, i, diagonal, sizeA, sizeB int) (x, from int) {
	if len(previous) == 0 {
		return 0, 0
	}
	x = -1
	if i < len(previous) && int(previous[i])-diagonal <= sizeB {
		x, from = int(previous[i]), i
	}
	if i > 0 {
		if left := int(previous[i-1]); left >= max(x, 0) && left < sizeA {
			x, from = left+1, i-1
		}
	}
	return x, from
}

func (s *search) retrace(d, i, sizeA, sizeB int) {
	s.path = s.path[:0]
	for ; d >= 0; d-- {
		diagonal := 2*i - d
		start, from := entry(s.row(d-1), i, diagonal, sizeA, sizeB)
		s.path = append(s.path, run{start, start - diagonal, int(s.row(d)[i]) - start})
		i = from
	}
}

// A bloomFilter is a set of hashes that may also claim a few that it was not given. With a
// map in its place, the benchmark's rows "a total rewrite" and "a lock file" take twice as long.
type bloomFilter []uint64

func (f *bloomFilter) fill(hashes []uint32) {
	const maxWords = 1 << 18
	size := min(2<<bits.Len(uint(len(hashes)/4)), maxWords)
	*f = slices.Grow((*f)[:0], size)[:size]
	clear(*f)
	for _, hash := range hashes {
		(*f)[int(hash>>6)&(size-1)] |= 1 << (hash & 63)
	}
}

func (f bloomFilter) has(hash uint32) bool { return f[int(hash>>6)&(len(f)-1)]>>(hash&63)&1 != 0 }

func (f bloomFilter) appendPresent(present, hashes []uint32) []uint32 {
	present = slices.Grow(present, len(hashes))
	for _, hash := range hashes {
		if f.has(hash) {
			present = append(present, hash)
		}
	}
	return present
}

// skip returns the place of the next hash that f has, from at on, after passing count of them.
func (f bloomFilter) skip(hashes []uint32, at, count int) int {
	for ; ; at++ {
		if f.has(hashes[at]) {
			if count == 0 {
				return at
			}
			count--
		}
	}
}
