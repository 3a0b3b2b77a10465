package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"

	"emend/edits"
)

const (
	mostCompared = 6 << 10 // bytes of the sought text that the nearest block is judged by
	placesPerKey = 200
	mostWeighed  = 256 << 10 // bytes of blocks whose words are counted in one round
	finalists    = 3
	longLine     = 400
	convincing   = 0.75 // a likeness past which no more keys are tried
	leastAlike   = 0.3
)

// nearest returns the lines of text that are most like old. It only ever reads around the places
// of a few keys: old's longest lines, then halves of those, then its longest words.
func nearest(text, old string) (best span, found bool) {
	old = strings.TrimRightFunc(clipped(old, mostCompared), isSpace)
	words, likeness := wordsOf(old), 0.0
	lines := strings.FieldsFunc(old, func(r rune) bool { return r == '\n' })
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	lines = longest(lines, 3)
	for _, keys := range [][]string{lines, halves(lines), longestWords(old, 8)} {
		for _, block := range likeliest(text, words.texts, blocksAround(text, old, keys)) {
			block = trimmed(text, block, words.texts)
			if alike := ratio(words.texts, wordsOf(text[block.start:block.end]).texts); alike > likeness {
				best, likeness = block, alike
			}
		}
		if likeness >= convincing {
			break
		}
	}
	if head, ok := uniqueHead(text, old); ok && (likeness < leastAlike || head < best.start || head >= best.end) {
		return blockAt(text, head, "", old[skipSpace(old, 0):]), true
	}
	return best, likeness >= leastAlike
}

// uniqueHead returns the one line of text that starts as old's first line does, up to any ellipsis. An agent that
// shortens or misremembers a function mostly has its first line right, while its body may be more like another's.
func uniqueHead(text, old string) (offset int, ok bool) {
	const leastWords = 2
	head := old[skipSpace(old, 0):]
	head = strings.TrimSpace(head[:edits.LineEnd(head, 0)])
	heads := []string{head}
	for _, ellipsis := range []string{"…", " ...", "(...", "{..."} {
		if before, _, found := strings.Cut(head, ellipsis); found {
			heads = append(heads, strings.TrimSpace(before+strings.Trim(ellipsis, " .…")))
		}
	}
	for _, head := range heads {
		if len(longestWords(head, leastWords)) < leastWords {
			continue
		}
		places, unique := firstOccurrences(text, head, 1)
		if unique && len(places) == 1 && strings.TrimSpace(lineBefore(text, places[0])) == "" {
			return places[0], onBoundary(text, places[0]+len(head))
		}
	}
	return 0, false
}

func halves(lines []string) (parts []string) {
	for _, line := range lines {
		if words := wordsOf(line); len(words.texts) > 1 {
			middle := words.starts[len(words.starts)/2]
			parts = append(parts, strings.TrimSpace(line[:middle]), line[middle:])
		}
	}
	return parts
}

// words are the tokens of a text, without regard to any language.
type words struct {
	texts  []string
	starts []int
}

func wordsOf(text string) (w words) {
	for at := skipSpace(text, 0); at < len(text); {
		end := at + tokenSize(text[at:])
		w.texts, w.starts, at = append(w.texts, plain(text[at:end])), append(w.starts, at), skipSpace(text, end)
	}
	return w
}

// blocksAround returns the blocks that old would cover if a key lay at one of its places, those
// that the most and the rarest keys point to first.
func blocksAround(text, old string, keys []string) []span {
	votes := map[span]float64{}
	for _, key := range keys {
		if key == "" {
			continue
		}
		inOld := strings.Index(old, key)
		places, _ := firstOccurrences(text, key, placesPerKey)
		for _, at := range places {
			votes[blockAt(text, at, old[:inOld], old[inOld:])] += 1 / float64(len(places))
		}
	}
	return slices.SortedFunc(maps.Keys(votes), func(a, b span) int {
		return cmp.Or(cmp.Compare(votes[b], votes[a]), a.start-b.start, a.end-b.end)
	})
}

// blockAt returns the lines around an offset that hold as much text as before and after do.
// Within very long lines it returns just that text.
func blockAt(text string, at int, before, after string) span {
	bounds := span{at - 2*len(before) - longLine, at + 2*len(after) + longLine}.clip(span{0, len(text)})
	near, offset := text[bounds.start:bounds.end], at-bounds.start
	start, end := edits.LineStart(near, offset), edits.LineEnd(near, offset)
	for left := filledLines(before[:edits.LineStart(before, len(before))]); left > 0 && start > 0; {
		previous := edits.LineStart(near, start-1)
		left, start = left-filledLines(near[previous:start]), previous
	}
	for left := filledLines(after) - 1; left > 0 && end < len(near); {
		next := edits.LineEnd(near, end)
		left, end = left-filledLines(near[end:next]), next
	}
	if start == 0 && bounds.start > 0 {
		start = offset - len(before)
	}
	if end == len(near) && bounds.end < len(text) {
		end = offset + len(after)
	}
	return span{characterStart(text, bounds.start+start), characterStart(text, bounds.start+end)}
}

func filledLines(text string) (count int) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			count++
		}
	}
	return count
}

func characterStart(text string, offset int) int {
	for n := 0; n < utf8.UTFMax && 0 < offset && offset < len(text); n++ {
		if utf8.RuneStart(text[offset]) && !splits(text, offset) {
			break
		}
		offset--
	}
	return offset
}

func clipped(text string, size int) string { return text[:characterStart(text, min(size, len(text)))] }

// likeliest narrows blocks down by the words that they share with old, in any order.
func likeliest(text string, old []string, blocks []span) []span {
	shared, weighed := map[span]float64{}, 0
	for i, block := range blocks {
		if weighed += block.end - block.start + len(old); weighed > mostWeighed {
			blocks = blocks[:i]
			break
		}
		shared[block] = matching(old, wordsOf(text[block.start:block.end]).texts).QuickRatio()
	}
	slices.SortStableFunc(blocks, func(a, b span) int { return cmp.Compare(shared[b], shared[a]) })
	return blocks[:min(finalists, len(blocks))]
}

// trimmed moves a block's ends to the lines of the first and last words that it shares with old,
// for where the file has more or fewer lines there than old does.
func trimmed(text string, block span, old []string) span {
	inBlock := wordsOf(text[block.start:block.end]).texts
	if len(inBlock) == len(old) || block.end-block.start > 2*mostCompared {
		return block
	}
	slack := (block.end-block.start)/2 + 80
	wider := block.widen(slack).clip(span{0, len(text)})
	near := text[wider.start:wider.end]
	has := wordsOf(near)
	isShort := func(run difflib.Match) bool { return run.Size < 3 }
	runs := slices.DeleteFunc(matching(old, has.texts).GetMatchingBlocks(), isShort)
	if len(runs) == 0 {
		return block
	}
	first, last := runs[0], runs[len(runs)-1]
	from, to := max(0, first.B-first.A), min(len(has.starts), last.B+len(old)-last.A)-1
	start, end := edits.LineStart(near, has.starts[from]), edits.LineEnd(near, has.starts[to])
	moved := span{wider.start + start, wider.start + end}
	cutOff := moved.start == wider.start && wider.start > 0 || moved.end == wider.end && wider.end < len(text)
	if cutOff || ratio(old, wordsOf(text[moved.start:moved.end]).texts) <= ratio(old, inBlock) {
		return block
	}
	return moved
}

// matching lets difflib skip the commonest words of a long text, which would make it quadratic.
func matching(a, b []string) *difflib.SequenceMatcher {
	return difflib.NewMatcherWithJunk(a, b, len(b) > 600, nil)
}

// ratio gives difflib only what lies between the words that both texts start and end with.
func ratio(a, b []string) float64 {
	total, same := len(a)+len(b), 0
	for ; len(a) > 0 && len(b) > 0 && a[0] == b[0]; same++ {
		a, b = a[1:], b[1:]
	}
	for ; len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]; same++ {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return (float64(2*same) + matching(a, b).Ratio()*float64(len(a)+len(b))) / float64(max(1, total))
}
