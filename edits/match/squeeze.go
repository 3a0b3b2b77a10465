package match

// This file finds candidates: spans that equal the sought text once all that might be layout is
// squeezed out of both. Whether it really is layout is judged in agree.go.

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// squeezed maps an ASCII character to what is left of it, or 0.
var squeezed = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		if !isSpace(rune(c)) && c != ',' {
			table[c] = byte(c)
		}
	}
	table['\''] = '"'
	return table
}()

// appendSqueezed squeezes text until out has limit bytes, and returns how much of text that took.
func appendSqueezed(out []byte, text string, limit int) (_ []byte, used int) {
	for used < len(text) && len(out) < limit {
		c, size := text[used], 1
		if c >= utf8.RuneSelf {
			_, size = utf8.DecodeRuneInString(text[used:])
			form := plain(text[used : used+size])
			if c = form[0]; len(form) > 1 || c >= utf8.RuneSelf {
				out, c = append(out, form...), ' '
			}
		}
		if squeezed[c] != 0 {
			out = append(out, squeezed[c])
		}
		used += size
	}
	return out, used
}

func squeeze(text string) string {
	out, _ := appendSqueezed(make([]byte, 0, len(text)), text, everywhere.end)
	return string(out)
}

// An unsqueezer takes rising offsets in a squeezed text back to the text itself.
type unsqueezer struct {
	text             string
	offset, squeezed int
	scratch          []byte
}

func (u *unsqueezer) unsqueeze(to int) (offset int, whole bool) {
	for u.squeezed < to {
		var used int
		u.scratch, used = appendSqueezed(u.scratch[:0], u.text[u.offset:], min(to-u.squeezed, reach))
		u.offset, u.squeezed = u.offset+used, u.squeezed+len(u.scratch)
	}
	return u.offset, u.squeezed == to
}

func isFiller(r rune) bool { return r == ',' || isSpace(r) }

// candidates yields spans from the first to the last token of what may be a match of old.
func candidates(text, old string) iter.Seq[span] {
	return func(yield func(span) bool) {
		needle := squeeze(old)
		if needle == "" {
			return
		}
		leading := strings.Count(old[:len(old)-len(strings.TrimLeftFunc(old, isFiller))], ",")
		trailing := strings.Count(old[len(strings.TrimRightFunc(old, isFiller)):], ",")
		for _, window := range windows(text, old, 4*len(needle)) {
			part := text[window.start:window.end]
			starts, ends := unsqueezer{text: part}, unsqueezer{text: part}
			for at := range occurrences(squeeze(part), needle) {
				start, wholeStart := starts.unsqueeze(at)
				end, wholeEnd := ends.unsqueeze(at + len(needle))
				start = len(part) - len(strings.TrimLeftFunc(part[start:], isFiller))
				s, ok := withCommas(text, span{window.start + start, window.start + end}, leading, trailing)
				if ok && wholeStart && wholeEnd && !yield(s) {
					return
				}
			}
		}
	}
}

func withCommas(text string, s span, leading, trailing int) (_ span, ok bool) {
	for range leading {
		before, ok := strings.CutSuffix(strings.TrimRightFunc(text[:s.start], isSpace), ",")
		if s.start = len(before); !ok {
			return s, false
		}
	}
	for range trailing {
		if s.end = skipSpace(text, s.end) + 1; !strings.HasPrefix(text[s.end-1:], ",") {
			return s, false
		}
	}
	return s, true
}

// fewPlaces is a number of windows that costs less to squeeze than another search of the text.
const fewPlaces = 8

// windows returns the parts of text around the rarest of old's longest words. Each reaches past
// that word by count bytes that are not filler.
func windows(text, old string, count int) (found []span) {
	var rarest []int
	most, counted := len(text)/(8*count)+fewPlaces, false
	for _, word := range longestWords(old, 4) {
		if places, all := firstOccurrences(text, word, most); all {
			rarest, most, counted = places, len(places), true
		}
		if counted && len(rarest) <= fewPlaces {
			break
		}
	}
	if !counted {
		return []span{{0, len(text)}}
	}
	for _, at := range rarest {
		s, floor := span{at, at}, 0
		if len(found) > 0 {
			floor = found[len(found)-1].end
			s.end = max(at, floor)
		}
		for left := count; s.start > floor && (left > 0 || !utf8.RuneStart(text[s.start])); s.start-- {
			left -= weight(text[s.start-1])
		}
		for left := count; s.end < len(text) && (left > 0 || !utf8.RuneStart(text[s.end])); s.end++ {
			left -= weight(text[s.end])
		}
		found = appendMerged(found, s)
	}
	return found
}

func weight(c byte) int {
	if c <= ' ' || c == ',' {
		return 0
	}
	return 1
}

// firstOccurrences returns up to most places of needle, and whether those are all.
func firstOccurrences(text, needle string, most int) (places []int, all bool) {
	for at := range occurrences(text, needle) {
		if len(places) == most {
			return places, false
		}
		places = append(places, at)
	}
	return places, true
}

// longestWords returns different ASCII words of text, which every match must spell the same way.
func longestWords(text string, count int) []string {
	return longest(slices.DeleteFunc(strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) }), func(word string) bool {
		return len(word) != utf8.RuneCountInString(word)
	}), count)
}

func longest(texts []string, count int) []string {
	slices.SortFunc(texts, func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	})
	texts = slices.Compact(texts)
	return texts[:min(count, len(texts))]
}
