package match

// This file holds a hunk to the place that its @@ lines name.

import (
	"slices"
	"strings"
	"unicode"

	"emend/edits"
)

// maxAnchorPlaces bounds the blocks that are searched for one hunk.
const maxAnchorPlaces = 32

// anchored returns the blocks that a hunk's last anchor may mean. Each anchor is sought in the
// blocks of the one before, and the first around or below the last hunk or, failing that, above it.
func (p *patcher) anchored(anchors []string) (blocks []span, _ *edits.Failure) {
	for i, anchor := range anchors {
		outer := blocks
		if blocks = nil; i == 0 {
			blocks = p.anchorsBelow(anchor)
		}
		for _, block := range outer {
			blocks = append(blocks, p.anchorsIn(span{edits.LineEnd(p.text, block.start), block.end}, anchor)...)
		}
		if len(blocks) == 0 && i > 0 {
			blocks = slices.DeleteFunc(p.anchorsIn(span{outer[0].start, len(p.text)}, anchor), func(block span) bool {
				return !p.followsAny(outer, block.start)
			})
		}
		switch {
		case len(blocks) == 0 && i > 0 && len(p.anchorsIn(span{0, len(p.text)}, anchor)) > 0:
			return nil, edits.Fail(edits.MatchNotFound, "the line after @@, %s, is not in the block of %s",
				excerpt(anchor), excerpt(anchors[i-1]))
		case len(blocks) == 0:
			return nil, p.explain(query{old: anchor, noun: "the line after @@"}, new(miss))
		case len(blocks) > maxAnchorPlaces:
			return nil, edits.Fail(edits.AmbiguousMatch, "the line after @@, %s, is in more than %d places",
				excerpt(anchor), maxAnchorPlaces).Hint("Name a line that is unique, such as the head of the function.")
		}
	}
	return blocks, nil
}

func (p *patcher) anchorsBelow(anchor string) []span {
	all := p.anchorsIn(span{0, len(p.text)}, anchor)
	below := slices.DeleteFunc(slices.Clone(all), func(block span) bool { return block.end <= p.changedTo })
	if len(all) > maxAnchorPlaces && p.changedTo > 0 {
		below = slices.DeleteFunc(below, func(block span) bool { return block.start >= p.changedTo })
		below = append(below, p.anchorsIn(span{p.changedTo, len(p.text)}, anchor)...)
	}
	if len(below) > 0 {
		return below
	}
	return all
}

// anchorsIn returns the blocks of the lines that are the anchor or else, of those that hold it.
// Among those, the head of a function is preferred to its calls.
func (p *patcher) anchorsIn(scope span, anchor string) (blocks []span) {
	var heads, others []span
	for _, by := range p.levels() {
		for found := range p.places(query{old: anchor, within: scope}, by) {
			line := span{edits.LineStart(p.text, found.start), edits.LineEnd(p.text, found.end-1)}
			before, after := p.text[line.start:found.start], p.text[found.end:line.end]
			switch {
			case strings.TrimSpace(before) == "" && strings.TrimSpace(after) == "":
				blocks = append(blocks, p.headings.blockByLayout(p.text, line))
			case len(heads) <= maxAnchorPlaces && onBoundary(p.text, found.start) && onBoundary(p.text, found.end):
				if block := p.headings.blockByLayout(p.text, line); p.opens(block) {
					heads = append(heads, block)
				} else if len(others) <= maxAnchorPlaces {
					others = append(others, block)
				}
			}
			// Each match on a very long line would scan that line again.
			isCostly := len(heads)+len(others) > maxAnchorPlaces && line.end-line.start > reach
			if isCostly || len(blocks) > maxAnchorPlaces {
				break
			}
		}
		for _, best := range [][]span{blocks, heads, others} {
			if len(best) > 0 {
				return best
			}
		}
	}
	return nil
}

// opens reports whether a block has more than its first line.
func (p *patcher) opens(block span) bool { return block.end > edits.LineEnd(p.text, block.start) }

// follows reports whether the text at offset is in an anchor's block, or comes after it without
// entering another function or section.
func (p *patcher) follows(block span, offset int) bool {
	if offset < block.end {
		return offset >= block.start
	}
	first := len(p.text) - len(strings.TrimLeft(p.text[offset:], "\r\n"))
	if p.headings.level(p.text[first:]) > 0 {
		return true // it names its own section
	}
	outer, inner := depth(p.text[block.start:]), depth(p.text[offset:])
	if inner > outer && p.opens(block) {
		return false
	}
	for line := range strings.Lines(p.text[block.end:offset]) {
		body := strings.TrimSpace(line)
		if p.headings.level(line) > 0 || body != "" && !isAside(body) && depth(line) < min(outer, inner) {
			return false
		}
	}
	return true
}

func (p *patcher) followsAny(blocks []span, offset int) bool {
	return slices.ContainsFunc(blocks, func(block span) bool { return p.follows(block, offset) })
}

// scopesUnder returns where a hunk may lie under each anchor: starting in the anchor's block or,
// for a line that opens none, at its first match.
func (p *patcher) scopesUnder(anchors []span, q query) (scopes []span) {
	for _, block := range anchors {
		opens := p.opens(block)
		q.within = span{block.start, everywhere.end}
		if opens {
			q.within.end = block.end + 2*len(q.old) + reach
		}
		if block.start < p.changedTo && (!opens || p.changedTo < block.end) {
			q.within.start = p.changedTo
		}
		end := -1
		for _, by := range p.levels() {
			for found := range p.places(q, by) {
				if !opens && p.follows(block, found.start) {
					end, q.within.end = found.end, found.end
				}
				if !opens || found.start >= block.end {
					break
				}
				end = max(end, found.end)
			}
		}
		if end >= 0 {
			scopes = append(scopes, span{q.within.start, end})
		}
	}
	return scopes
}

// isUnder reports whether each anchor is in a line that encloses a place, or is part of the place.
func (p *patcher) isUnder(anchors []string, found span) bool {
	lines := slices.Collect(p.headings.enclosingLines(p.text, edits.LineStart(p.text, found.start)))
	lines = append(lines, p.text[found.start:found.end])
	return !slices.ContainsFunc(anchors, func(anchor string) bool {
		return !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, anchor) })
	})
}

// contradicts reports whether a place lies in another function or section than the one that a
// hunk's caption names. A caption is weaker than an anchor: git takes the nearest line above that
// looks like a head, whether or not it encloses the hunk, and models may write anything.
func (p *patcher) contradicts(caption string, found span, atStatedLine bool) bool {
	name := declaredName(caption)
	if caption == "" || strings.Contains(p.text[found.start:found.end], name) {
		return false
	}
	keyword, _, _ := strings.Cut(caption, " ")
	hasRival, hasHead, headings := false, false, p.headings
	if headings.level(caption) == 0 {
		headings = noHeadings
	}
	for line := range headings.enclosingLines(p.text, edits.LineStart(p.text, found.start)) {
		if strings.Contains(line, name) {
			return false
		}
		hasRival = hasRival || headings.level(line) > 0 || strings.HasPrefix(line, keyword+" ")
		hasHead = unicode.IsLetter(rune(line[0]))
	}
	return hasRival || hasHead && !atStatedLine && len(p.anchorsIn(span{0, len(p.text)}, caption)) > 0
}

// declaredName returns a function's head up to its parameters, which may have changed since.
func declaredName(head string) string {
	for i := 1; i < len(head); i++ {
		if head[i] == '(' && head[i-1] != ' ' {
			return head[:i+1]
		}
	}
	return head
}
