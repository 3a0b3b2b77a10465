package diff

// This file chooses among the places where a diff could put an insertion or a removal.

import (
	"slices"
	"strings"

	"emend/edits"
)

// longestSlide bounds the work in a text of equal lines.
const longestSlide = 100

// Slide moves each hunk that only adds or only removes lines to where it starts and ends with a whole function or
// block, as far as indentation shows those. A removal prefers above all to start and end at seams, which are offsets
// in order. Every line of text must end in a line break.
func Slide(text string, hunks []edits.Edit, seams []int) []edits.Edit {
	slid := slices.Clone(hunks)
	for i, hunk := range slid {
		if hunk.New != "" && hunk.Start < hunk.End {
			continue
		}
		floor, ceiling := 0, len(text)
		if i > 0 {
			floor = slid[i-1].End
		}
		if i+1 < len(slid) {
			ceiling = slid[i+1].Start
		}
		places := placesOf(text, hunk, floor, ceiling)
		if len(places) > 1 {
			slid[i] = slices.MinFunc(places, func(a, b edits.Edit) int {
				return placeCost(text, a, seams) - placeCost(text, b, seams)
			})
		}
	}
	return slid
}

// placesOf returns the hunks within floor and ceiling that have the same effect as one, the lowest first.
func placesOf(text string, hunk edits.Edit, floor, ceiling int) []edits.Edit {
	places := []edits.Edit{hunk}
	for up := hunk; up.Start > floor && len(places) < longestSlide; {
		line := trailingLine(text[:up.Start])
		if line != trailingLine(up.New+text[up.Start:up.End]) {
			break
		}
		up.Start, up.End = up.Start-len(line), up.End-len(line)
		if up.New != "" {
			up.New = line + up.New[:len(up.New)-len(line)]
		}
		places = append(places, up)
	}
	slices.Reverse(places)
	for down := hunk; down.End < ceiling && len(places) < 2*longestSlide; {
		line := leadingLine(text[down.End:])
		if line != leadingLine(down.New+text[down.Start:down.End]) {
			break
		}
		down.Start, down.End = down.Start+len(line), down.End+len(line)
		if down.New != "" {
			down.New = down.New[len(line):] + line
		}
		places = append(places, down)
	}
	slices.Reverse(places)
	return places
}

func leadingLine(text string) string { return text[:edits.LineEnd(text, 0)] }

func trailingLine(text string) string { return text[edits.LineStart(text, len(text)-1):] }

func placeCost(text string, hunk edits.Edit, seams []int) int {
	const offSeam = 1 << 20
	lines := hunk.New + text[hunk.Start:hunk.End]
	cost := cutCost(text[:hunk.Start], lines) + cutCost(lines, text[hunk.End:])
	for _, offset := range []int{hunk.Start, hunk.End} {
		if _, found := slices.BinarySearch(seams, offset); !found && hunk.New == "" {
			cost += offSeam
		}
	}
	return cost
}

// cutCost is low for a cut before a line that is little indented and closes nothing, best of all after a blank one.
func cutCost(above, below string) (cost int) {
	const perColumn, closer, afterCode, beforeBlank = 4, 3, 2, 1
	code := strings.TrimLeft(below, " \t\r\n")
	if code == "" {
		return 0
	}
	at := len(below) - len(code)
	lineStart := edits.LineStart(below, at)
	cost = perColumn * (at - lineStart)
	if strings.ContainsAny(code[:1], ")]}") || strings.HasPrefix(code, "</") || leadingWord(code) == "end" {
		cost += closer
	}
	switch {
	case lineStart > 0:
		cost += beforeBlank
	case above != "" && strings.TrimSpace(trailingLine(above)) != "":
		cost += afterCode
	}
	return cost
}

func leadingWord(code string) string {
	if end := strings.IndexAny(code, " \t\r\n.,;)"); end >= 0 {
		return code[:end]
	}
	return code
}
