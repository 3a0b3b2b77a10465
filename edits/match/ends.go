package match

// This file finds where a candidate starts and ends: which of the signs and how much of the white space beside it
// belong to the match.

import (
	"slices"
	"strings"
	"unicode/utf8"

	"emend/edits"
)

// mostSigns bounds the signs that are looked at on each side of a candidate, beyond those that the old text has.
const mostSigns = 12

// A sign is one of the stripped characters beside a candidate.
type sign struct {
	r     rune // with one spelling for those that may stand for each other
	reach int  // how far from the candidate its far side is
}

// signsFrom returns up to limit signs that start text or, going backward, that end it.
func (signs *signTable) signsFrom(text string, backward bool, limit int) (found []sign) {
	for reach := 0; reach < len(text) && len(found) < limit; {
		r, size := utf8.DecodeRuneInString(text[reach:])
		if backward {
			r, size = utf8.DecodeLastRuneInString(text[:len(text)-reach])
		}
		if !signs.has(r) {
			break
		}
		reach += size
		switch r = plainRune(r); {
		case r == '\'':
			found = append(found, sign{'"', reach})
		case signs['_'] && strings.ContainsRune("-+_", r):
			found = append(found, sign{'*', reach})
		case !isSpace(r):
			found = append(found, sign{r, reach})
		}
	}
	return found
}

// reaches returns how far into the file's signs a match may go, likeliest first: each is the least that takes in one
// more of the wanted signs, in their order.
func reaches(wanted, present []sign) []int {
	const tries, mostCompared = 3, 256
	if len(wanted) > mostCompared && len(present) > 0 {
		return []int{present[min(len(wanted), len(present))-1].reach}
	}
	found := []int{0}
	common := make([]int, len(wanted)+1) // the longest common subsequence with each prefix of wanted
	for _, has := range present {
		best, diagonal := common[len(wanted)], 0
		for i, want := range wanted {
			above := common[i+1]
			if common[i+1] = max(above, common[i]); want.r == has.r {
				common[i+1] = diagonal + 1
			}
			diagonal = above
		}
		if common[len(wanted)] > best {
			found = append(found, has.reach)
		}
	}
	slices.Reverse(found)
	return found[:min(tries, len(found))]
}

// extents returns the spans, likeliest first, from the first to the last token of what may be a match of old around
// a candidate.
func (signs *signTable) extents(text string, core span, old string) (found []span) {
	side := func(oldPart, filePart string, backward bool) []int {
		wanted := signs.signsFrom(oldPart, backward, len(oldPart))
		return reaches(wanted, signs.signsFrom(filePart, backward, len(wanted)+mostSigns))
	}
	head := old[:len(old)-len(strings.TrimLeftFunc(old, signs.has))]
	tail := old[len(strings.TrimRightFunc(old, signs.has)):]
	endsLine := newGap(old[len(strings.TrimRightFunc(old, isSpace)):]).opensLine
	for _, before := range side(head, text[:core.start], true) {
		start := core.start - before
		starts := []int{start}
		// The file may start the line with a sign that the agent's text lacks.
		if line := strings.TrimLeft(lineBefore(text, start), " \t"); line != "" && strings.Trim(line, ";(| ") == "" {
			starts = append(starts, start-len(line))
		}
		for _, after := range side(tail, text[core.end:], false) {
			if after > 0 && strings.TrimSpace(lineBefore(text, core.end+after)) == ";" {
				continue // that semicolon starts the next statement
			}
			for _, start := range starts {
				for _, end := range signs.endsFrom(text, span{start, core.end + after}, old, endsLine) {
					found = append(found, span{start, end})
				}
			}
		}
	}
	return found
}

// lineBefore returns what precedes an offset on its line or, on a very long line, the last of that.
func lineBefore(text string, offset int) string {
	near := text[max(0, offset-reach):offset]
	return near[edits.LineStart(near, len(near)):]
}

// endsFrom returns the end of a span, after the ends that take in the punctuation which only the file has there.
func (signs *signTable) endsFrom(text string, s span, old string, endsLine bool) (ends []int) {
	end := s.end
	extra := strings.Count(text[s.start:end], "(") - strings.Count(text[s.start:end], ")") -
		strings.Count(old, "(") + strings.Count(old, ")")
	for ; extra > 0 && signs['(']; extra-- {
		next := skipSpace(text, end)
		if strings.HasPrefix(text[next:], ",") {
			next = skipSpace(text, next+1)
		}
		if !strings.HasPrefix(text[next:], ")") {
			break
		}
		end = next + 1
	}
	rest := text[end:]
	rest = strings.TrimRightFunc(rest[:edits.LineEnd(rest, 0)], isSpace)
	if rest == ";" || rest == "," || endsLine && strings.Trim(rest, `;,)\ {}"'`) == "" {
		ends = append(ends, end+len(rest))
	}
	return slices.Compact(append(ends, end, s.end))
}

// leadOf returns how much of the white space that ends before belongs to a match. It reports false if the old text
// starts a line, and the match does not.
func leadOf(before string, q query) (size int, ok bool) {
	wanted := newGap(q.old[:skipSpace(q.old, 0)])
	space := before[len(strings.TrimRightFunc(before, isSpace)):]
	if !newGap(space).opensLine && space != before {
		if wanted.isEmpty() {
			return 0, !q.lines
		}
		indented := len(wanted.trailing) > 1 || wanted.trailing == "\t"
		spaced := len(space) > 1 || space != "" && !indented
		return len(space), !q.lines && !wanted.opensLine && spaced
	}
	// Take as many line breaks as old has. Whole lines start after one more, so the line above keeps its ending.
	wholeLines := q.lines || needsLineAbove(q)
	start := edits.LineStart(space, len(space))
	for n := 0; n < wanted.lines() && start > 0; n++ {
		previous := edits.LineStart(space, start-1)
		switch {
		case wholeLines && previous == 0 && space != before:
		case wholeLines || n < wanted.lines()-1 && previous > 0:
			start = previous
		default:
			return len(space) - len(trimEnding(space[:start])), true
		}
	}
	return len(space) - start, true
}

// needsLineAbove reports whether the line breaks that start the old text must be blank lines, since the new text would
// otherwise run into the line above.
func needsLineAbove(q query) bool {
	lead := newGap(q.new[:skipSpace(q.new, 0)])
	if q.new == "" {
		return strings.HasSuffix(q.old, "\n")
	}
	joinsOnPurpose := lead.trailing == " " || oneOf(q.new[:1], ".,;)]")
	return !lead.opensLine && !joinsOnPurpose
}

// tailOf is leadOf for the other end.
func tailOf(after, old string) (size int, ok bool) {
	wanted := newGap(old[len(strings.TrimRightFunc(old, isSpace)):])
	space := after[:skipSpace(after, 0)]
	has := newGap(space)
	switch {
	case wanted.isEmpty():
		return 0, true
	case !wanted.opensLine:
		return len(has.trailing), !has.isEmpty() || after == ""
	case !has.opensLine:
		return len(space), space == after
	case wanted.indent != "":
		return len(space), true
	}
	for range min(wanted.lines(), has.lines()) {
		size = edits.LineEnd(space, size)
	}
	return size, true
}

// onBoundary reports whether an offset lies neither in a word nor in an operator.
func onBoundary(text string, offset int) bool {
	_, before := utf8.DecodeLastRuneInString(text[:offset])
	_, after := utf8.DecodeRuneInString(text[offset:])
	left, right := text[offset-before:offset], text[offset:offset+after]
	return spaceAt(left) > 0 || spaceAt(right) > 0 || !fuses(left, right)
}
