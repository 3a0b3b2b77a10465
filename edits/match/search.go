package match

import (
	"iter"
	"strings"
)

// commonBytes lists the bytes of source code and prose, the most frequent first.
const commonBytes = " e\ttrna\nsio\rlcd.pu,f/m)(0hg=\"_b:1yv-x{}w2STAECRIk;'*#PNOLDM[]F3><4689B57U"

// occurrences yields the offset of each occurrence of needle in text, overlapping ones included,
// in time linear in their lengths.
func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		search := newSearch(needle)
		for previous, at := -len(needle), search.next(text, 0); at >= 0 && yield(at); {
			// Two occurrences this close give the needle's period, and a third costs only that much.
			period, end := at-previous, at+len(needle)
			previous = at
			if 2*period <= len(needle) && strings.HasPrefix(text[end:], needle[len(needle)-period:]) {
				at += period
			} else {
				at = search.next(text, at+1)
			}
		}
	}
}

// A search jumps between the occurrences of the needle's rarest byte. strings.Index uses the
// first byte, which in code is mostly indentation, and then runs many times slower than memchr.
type search struct {
	needle string
	pivot  int // offset of the rarest byte
	wasted int // the cost of false starts, in bytes that strings.Index would have covered
}

func newSearch(needle string) search {
	s, rarest := search{needle: needle}, -1
	for i := 0; i < len(needle) && rarest < len(commonBytes); i++ {
		rank := strings.IndexByte(commonBytes, needle[i])
		if rank < 0 {
			rank = len(commonBytes)
		}
		if rank > rarest {
			s.pivot, rarest = i, rank
		}
	}
	return s
}

// next returns the first occurrence at or after from, or -1.
func (s *search) next(text string, from int) int {
	last := len(text) - len(s.needle)
	for ; from <= last && s.wasted <= from+4096; from++ {
		skip := strings.IndexByte(text[from+s.pivot:last+s.pivot+1], s.needle[s.pivot])
		if skip < 0 {
			return -1
		}
		from += skip
		if strings.HasPrefix(text[from:], s.needle) {
			return from
		}
		s.wasted += 16 + len(s.needle)/32
	}
	if from <= last {
		if skip := strings.Index(text[from:], s.needle); skip >= 0 {
			return from + skip
		}
	}
	return -1
}
