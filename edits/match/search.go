package match

import (
	"iter"
	"strings"
)

// occurrences yields the offset of each occurrence of needle in text, overlapping ones included, in time linear in
// their lengths.
func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for previous, at := -len(needle), indexFrom(text, needle, 0); at >= 0 && yield(at); {
			// Two occurrences this close give the needle's period, and a third costs only that much.
			period, end := at-previous, at+len(needle)
			previous = at
			if 2*period <= len(needle) && strings.HasPrefix(text[end:], needle[len(needle)-period:]) {
				at += period
			} else {
				at = indexFrom(text, needle, at+1)
			}
		}
	}
}

// indexFrom seeks the needle without its indentation, since strings.Index stops at every byte that
// equals the first.
func indexFrom(text, needle string, from int) int {
	indent := len(needle) - len(strings.TrimLeft(needle, " \t"))
	if indent == len(needle) {
		indent = 0
	}
	for from+len(needle) <= len(text) {
		skip := strings.Index(text[from+indent:], needle[indent:])
		if skip < 0 {
			break
		}
		if from += skip; text[from:from+indent] == needle[:indent] {
			return from
		}
		// With the whole needle, a text that is full of the rest costs no more than one pass.
		from, indent = from+1, 0
	}
	return -1
}
