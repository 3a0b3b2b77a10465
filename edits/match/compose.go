package match

import (
	"strings"

	"emend/edits"
)

// compose returns the edits that have the effect of first and then second. middle is the text
// between the two: first produced it, and second refers to it.
func compose(first, second []edits.Edit, middle string) []edits.Edit {
	if len(first) == 0 {
		return second
	}
	sum := make([]edits.Edit, 0, len(first)+len(second))
	shift := 0 // from an offset in the original to one in middle
	for len(first)+len(second) > 0 {
		// Gather one run of edits that touch each other, as the range [start, end) of middle.
		start := len(middle)
		if len(first) > 0 {
			start = first[0].Start + shift
		}
		if len(second) > 0 {
			start = min(start, second[0].Start)
		}
		origin, end, run := start-shift, start, 0
		for {
			if len(first) > 0 && first[0].Start+shift <= end {
				end = max(end, first[0].Start+shift+len(first[0].New))
				shift += first[0].Growth()
				first = first[1:]
				continue
			}
			if run == len(second) || second[run].Start > end {
				break
			}
			end = max(end, second[run].End)
			run++
		}
		text := applyWithin(middle, start, end, second[:run])
		sum = append(sum, edits.Edit{Start: origin, End: end - shift, New: text})
		second = second[run:]
	}
	return sum
}

// applyWithin returns text[start:end] with the changes made, which all lie in that range.
func applyWithin(text string, start, end int, changes []edits.Edit) string {
	switch {
	case len(changes) == 0:
		return text[start:end]
	case changes[0].Start == start && changes[0].End == end && len(changes) == 1:
		return changes[0].New
	}
	var result strings.Builder
	result.Grow(edits.Size(end-start, changes))
	for _, change := range changes {
		result.WriteString(text[start:change.Start])
		result.WriteString(change.New)
		start = change.End
	}
	result.WriteString(text[start:end])
	return result.String()
}
