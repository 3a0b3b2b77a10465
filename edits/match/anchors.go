package match

import (
	"strings"

	"emend/edits"
)

const mostAnchorPlaces = 32

// anchored returns the blocks that a hunk's last anchor may mean. Each anchor is sought in the
// blocks of the one before, and the first below the last hunk or, failing that, around it.
func (p *patcher) anchored(anchors []string) (blocks []span, _ *edits.Failure) {
	for i, anchor := range anchors {
		scopes := [][]span{{{p.changedTo, len(p.text)}}, {{0, len(p.text)}}}
		if i > 0 {
			scopes = [][]span{blocks, {{blocks[0].start, len(p.text)}}}
		}
		blocks = nil
		for _, spans := range scopes {
			for _, s := range spans {
				blocks = append(blocks, p.anchorsIn(s, strings.TrimSpace(anchor))...)
			}
			if len(blocks) > 0 {
				break
			}
		}
		switch {
		case len(blocks) == 0:
			return nil, p.explain(query{old: anchor, noun: "the line after @@"}, new(miss))
		case len(blocks) > mostAnchorPlaces:
			return nil, edits.Fail(edits.AmbiguousMatch, "the line after @@, %s, is in more than %d places", excerpt(anchor), mostAnchorPlaces).
				Hint("Name a line that is unique, such as the head of the function.")
		}
	}
	return blocks, nil
}

// anchorsIn prefers lines that are the anchor to lines that hold it.
func (p *patcher) anchorsIn(scope span, anchor string) (blocks []span) {
	var partial []span
	for _, by := range p.levels() {
		for found := range p.places(query{old: anchor, within: scope}, by) {
			line := span{edits.LineStart(p.text, found.start), edits.LineEnd(p.text, found.end)}
			switch {
			case strings.TrimSpace(p.text[line.start:found.start]) == "" && strings.TrimSpace(p.text[found.end:line.end]) == "":
				blocks = append(blocks, blockFrom(p.text, line))
			case len(partial) <= mostAnchorPlaces && onBoundary(p.text, found.start) && onBoundary(p.text, found.end):
				partial = append(partial, blockFrom(p.text, line))
			}
			if len(blocks) > mostAnchorPlaces || len(partial) > mostAnchorPlaces && line.end-line.start > reach {
				break
			}
		}
		if len(blocks)+len(partial) > 0 {
			break
		}
	}
	if len(blocks) > 0 {
		return blocks
	}
	return partial
}

// depth returns the indentation of the first line that is not blank.
func depth(text string) int {
	first := skipSpace(text, 0)
	return width(text[edits.LineStart(text, first):first])
}

// blockFrom returns a line with the deeper ones that follow it.
func blockFrom(text string, line span) span {
	outer, block := depth(text[line.start:line.end]), line
	for next := range strings.Lines(text[line.end:]) {
		line.end += len(next)
		switch body := strings.TrimSpace(next); {
		case body == "":
		case depth(next) > outer || body[0] == '{' || body[0] == ')':
			block.end = line.end
		default:
			return block
		}
	}
	return block
}

// blocksOf returns where a hunk may lie under each anchor: starting in the anchor's block or, for
// a line that opens none, such as a heading, at its first match.
func (p *patcher) blocksOf(anchors []span, q query) (scopes []span) {
	for _, block := range anchors {
		opens := block.end > edits.LineEnd(p.text, block.start)
		q.within = span{block.start, everywhere.end}
		if opens {
			q.within.end = block.end + 2*len(q.old) + reach
		}
		if !opens || p.changedTo < block.end {
			q.within.start = max(block.start, p.changedTo)
		}
		end := -1
		for _, by := range p.levels() {
			for found := range p.places(q, by) {
				if !opens {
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
