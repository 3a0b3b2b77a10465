package match

import (
	"strings"

	"emend/edits/diff"
)

// A granularity cuts tokens into the units that are compared. It writes one line for each, and
// returns where each starts.
type granularity func(keys *strings.Builder, tokens []token) (starts []int)

func byLine(withIndent bool) granularity {
	return func(keys *strings.Builder, tokens []token) (starts []int) {
		for i, t := range tokens {
			if i == 0 || t.gap.opensLine {
				if starts = append(starts, i); i > 0 {
					keys.WriteByte('\n')
				}
				if withIndent {
					keys.WriteString(t.gap.indent)
				}
			}
			writeKey(keys, &t)
		}
		keys.WriteByte('\n')
		return starts
	}
}

func byToken(keys *strings.Builder, tokens []token) (starts []int) {
	for i, t := range tokens {
		writeKey(keys, &t)
		keys.WriteByte('\n')
		starts = append(starts, i)
	}
	return starts
}

// writeKey tells a token in a string or a comment from the same one in code, whose spelling in the file, such as a
// curly quote, may not suit the other.
func writeKey(keys *strings.Builder, t *token) {
	keys.WriteByte('0' + byte(t.kind))
	keys.WriteString(t.text)
	keys.WriteByte(' ')
}

// pair returns, for each token of the new passage, the index of the old one that it keeps or
// replaces, or -1. It pairs equal lines, then lines that differ in indentation, and then, if asked, single tokens.
func pair(old, replacement []token, withinLines bool) []int {
	passes := []granularity{byLine(true), byLine(false)}
	if withinLines {
		passes = append(passes, byToken)
	}
	partners := make([]int, len(replacement))
	var within func(a, b span, passes []granularity)
	within = func(a, b span, passes []granularity) {
		if len(passes) == 0 || a.start == a.end || b.start == b.end {
			for i := b.start; i < b.end; i++ {
				if partners[i] = -1; withinLines && a.end-a.start == b.end-b.start {
					partners[i] = a.start + i - b.start
				}
			}
			return
		}
		var before, after strings.Builder
		oldStarts := append(passes[0](&before, old[a.start:a.end]), a.end-a.start)
		newStarts := append(passes[0](&after, replacement[b.start:b.end]), b.end-b.start)
		keys, done, i, j := before.String(), 0, 0, 0
		keep := func(units int) {
			for n := range newStarts[j+units] - newStarts[j] {
				partners[b.start+newStarts[j]+n] = a.start + oldStarts[i] + n
			}
			i, j = i+units, j+units
		}
		for _, hunk := range diff.Lines(keys, after.String()) {
			keep(strings.Count(keys[done:hunk.Start], "\n"))
			removed, added := strings.Count(keys[hunk.Start:hunk.End], "\n"), strings.Count(hunk.New, "\n")
			oldPart := span{a.start + oldStarts[i], a.start + oldStarts[i+removed]}
			within(oldPart, span{b.start + newStarts[j], b.start + newStarts[j+added]}, passes[1:])
			done, i, j = hunk.End, i+removed, j+added
		}
		keep(len(newStarts) - 1 - j)
	}
	within(span{0, len(old) - 1}, span{0, len(replacement) - 1}, passes)
	partners[len(replacement)-1] = len(old) - 1
	return partners
}
