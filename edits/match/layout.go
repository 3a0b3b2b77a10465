package match

import "strings"

// A layout is a set of the differences that a match may forgive.
type layout uint

const (
	lineEndings layout = 1 << iota
	trailingSpace
	blankLines
	indentation
	spacing
	wrapping
	trailingComma
	typography
	normalForm
	quotes
	semicolons
	parentheses
	markers
	leadingZero
	lineNumbers
	escapes
)

var layoutNames = []string{
	"line_endings", "trailing_space", "blank_lines", "indentation", "spacing", "wrapping", "trailing_comma",
	"typography", "unicode_form", "quotes", "semicolons", "parentheses", "markers", "leading_zero",
	"line_numbers", "escapes",
}

// String is the value of matched_by.
func (l layout) String() string {
	if l == 0 {
		return "exact"
	}
	var names []string
	for i, name := range layoutNames {
		if l&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

func when(differs bool, kind layout) layout {
	if differs {
		return kind
	}
	return 0
}
