package match

// This file finds candidates: spans that equal the sought text once all that might be layout is stripped from both.
// Whether it really is layout is judged in equivalence.go.

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A signTable holds the ASCII characters that are stripped: white space, and signs that may be optional.
type signTable [utf8.RuneSelf]bool

func newSignTable(signs string) *signTable {
	var table signTable
	for c := range table {
		table[c] = isSpace(rune(c)) || strings.ContainsRune(signs, rune(c))
	}
	return &table
}

// onlySpace serves for a text that has nothing but signs.
var onlySpace = newSignTable("")

func (signs *signTable) has(r rune) bool {
	r = plainRune(r)
	return r < utf8.RuneSelf && signs[r]
}

// appendStripped strips text until out has limit bytes, and returns how much of text that took.
func (signs *signTable) appendStripped(out []byte, text string, limit int) (_ []byte, used int) {
	for used < len(text) && len(out) < limit {
		c, size := text[used], 1
		if c >= utf8.RuneSelf {
			_, size = utf8.DecodeRuneInString(text[used:])
			form := plain(text[used : used+size])
			if c = form[0]; len(form) > 1 || c >= utf8.RuneSelf {
				out, c = append(out, form...), ' '
			}
		}
		if !signs[c] {
			out = append(out, c)
		}
		used += size
	}
	return out, used
}

func (signs *signTable) strip(text string) string {
	out, _ := signs.appendStripped(make([]byte, 0, len(text)), text, everywhere.end)
	return string(out)
}

// A strippedOffsets takes rising offsets in a stripped text back to the text itself.
type strippedOffsets struct {
	signs            *signTable
	text             string
	offset, stripped int
	scratch          []byte
}

// original also reports whether the offset lies between two characters of the text.
func (o *strippedOffsets) original(to int) (offset int, ok bool) {
	for o.stripped < to {
		var used int
		o.scratch, used = o.signs.appendStripped(o.scratch[:0], o.text[o.offset:], min(to-o.stripped, reach))
		o.offset, o.stripped = o.offset+used, o.stripped+len(o.scratch)
	}
	return o.offset, o.stripped == to
}

// candidates yields the spans of text that equal old when stripped, less what is stripped from their ends.
func (signs *signTable) candidates(text, old string) iter.Seq[span] {
	return func(yield func(span) bool) {
		needle := signs.strip(old)
		if needle == "" {
			return
		}
		for _, window := range signs.windows(text, old, 4*len(needle)) {
			part := text[window.start:window.end]
			starts, ends := strippedOffsets{signs: signs, text: part}, strippedOffsets{signs: signs, text: part}
			for at := range occurrences(signs.strip(part), needle) {
				start, wholeStart := starts.original(at)
				end, wholeEnd := ends.original(at + len(needle))
				start = len(part) - len(strings.TrimLeftFunc(part[start:], signs.has))
				if wholeStart && wholeEnd && !yield(span{window.start + start, window.start + end}) {
					return
				}
			}
		}
	}
}

// fewPlaces is a number of windows that costs less to strip than another search of the text.
const fewPlaces = 8

// windows returns the parts of text around the rarest of old's longest words. Each reaches past
// that word by count bytes that are not stripped.
func (signs *signTable) windows(text, old string, count int) (found []span) {
	var rarest []int
	most, counted := len(text)/(8*count)+fewPlaces, false
	for _, word := range longestWords(old, 4) {
		word = strings.Trim(word, "_") // which may be Markdown's emphasis
		if word == "" || word == "0" {
			continue
		}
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
			left -= signs.weight(text[s.start-1])
		}
		for left := count; s.end < len(text) && (left > 0 || !utf8.RuneStart(text[s.end])); s.end++ {
			left -= signs.weight(text[s.end])
		}
		found = appendMerged(found, s)
	}
	return found
}

func (signs *signTable) weight(c byte) int {
	if c < utf8.RuneSelf && signs[c] {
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
	all := strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) })
	ascii := slices.DeleteFunc(all, func(word string) bool { return len(word) != utf8.RuneCountInString(word) })
	return longest(ascii, count)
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
