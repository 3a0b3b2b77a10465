package diff

import (
	"slices"
	"strings"
	"unicode"

	"emend/edits"
)

// SplitByWords cuts each hunk wherever its old and new lines have had the same letters and digits so far. What a
// formatter did to several statements in a row thus becomes one hunk for each, however it wrapped them.
func SplitByWords(text string, hunks []edits.Edit) []edits.Edit {
	split := make([]edits.Edit, 0, len(hunks))
	for _, hunk := range hunks {
		for {
			oldLength, newLength, found := sameWordsAhead(text[hunk.Start:hunk.End], hunk.New)
			if !found {
				break
			}
			head := edits.Edit{Start: hunk.Start, End: hunk.Start + oldLength, New: hunk.New[:newLength]}
			split = append(split, head)
			hunk.Start, hunk.New = head.End, hunk.New[newLength:]
		}
		split = append(split, hunk)
	}
	return slices.DeleteFunc(split, func(hunk edits.Edit) bool { return text[hunk.Start:hunk.End] == hunk.New })
}

// sameWordsAhead finds the first lines of two texts that have the same words, if more words follow in both.
func sameWordsAhead(a, b string) (aLength, bLength int, found bool) {
	var aAhead, bAhead string // the words that one side has read and the other not yet
	for {
		if aAhead == "" {
			aAhead, aLength = nextWords(a, aLength)
		}
		if bAhead == "" {
			bAhead, bLength = nextWords(b, bLength)
		}
		shared := min(len(aAhead), len(bAhead))
		if shared == 0 || aAhead[:shared] != bAhead[:shared] {
			return 0, 0, false
		}
		aAhead, bAhead = aAhead[shared:], bAhead[shared:]
		if aAhead == "" && bAhead == "" {
			return aLength, bLength, aLength < len(a) && bLength < len(b)
		}
	}
}

// nextWords returns the letters and digits of the next line that has any, and where the one after that starts.
func nextWords(text string, offset int) (words string, next int) {
	for line := range strings.Lines(text[offset:]) {
		own := strings.Map(keepAlphanumeric, line)
		if words != "" && own != "" {
			break
		}
		words += own
		offset += len(line)
	}
	return words, offset
}

func keepAlphanumeric(character rune) rune {
	if unicode.IsLetter(character) || unicode.IsDigit(character) {
		return character
	}
	return -1
}
