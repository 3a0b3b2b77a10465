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

func indexFrom(text, needle string, from int) int {
	if skip := strings.Index(text[min(from, len(text)):], needle); skip >= 0 && from <= len(text) {
		return from + skip
	}
	return -1
}
