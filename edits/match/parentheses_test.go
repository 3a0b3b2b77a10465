package match_test

import (
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/match"
)

// binaryLevels lists, for each file, operators that group to the left, the loosest first.
var binaryLevels = map[string][]string{
	"a.js":  {"||", "&&", "|", "&", "<<", "-", "*"},
	"a.py":  {"or", "and", "|", "&", "<<", "-", "*"},
	"a.lua": {"or", "and", "|", "&", "<<", "-", "*"},
}

// An expression is one way to group a row of operators, written with the least parentheses and with any number.
type expression struct {
	least, any string
	level      int
}

func drawExpression(t *rapid.T, operators []string, levels []int, names string) expression {
	if len(levels) == 0 {
		return expression{names, names, len(operators)}
	}
	at := rapid.IntRange(0, len(levels)-1).Draw(t, "split")
	operand := func(e expression, needsParentheses bool) expression {
		if needsParentheses {
			e.least = "(" + e.least + ")"
		}
		if needsParentheses || rapid.Bool().Draw(t, "redundant") {
			e.any = "(" + e.any + ")"
		}
		return e
	}
	left := drawExpression(t, operators, levels[:at], names[:at+1])
	right := drawExpression(t, operators, levels[at+1:], names[at+1:])
	left, right = operand(left, left.level < levels[at]), operand(right, right.level <= levels[at])
	operator := " " + operators[levels[at]] + " "
	return expression{left.least + operator + right.least, left.any + operator + right.any, levels[at]}
}

func TestParenthesesAreForgivenOnlyWhereTheyGroupAlike(t *testing.T) {
	for path, operators := range binaryLevels {
		rapid.Check(t, func(t *rapid.T) {
			levels := rapid.SliceOfN(rapid.IntRange(0, len(operators)-1), 1, 4).Draw(t, "operators")
			file := drawExpression(t, operators, levels, "abcde"[:len(levels)+1])
			old := drawExpression(t, operators, levels, "abcde"[:len(levels)+1])
			text := "x = f(" + file.any + ")\n"
			spec := match.Spec{Old: "x = f(" + old.any + ")", New: "y = f(" + old.any + ")"}
			changes, _, err := match.Batch(text, []match.Spec{spec}, match.Options{Path: path})
			switch {
			case (err == nil) != (file.least == old.least):
				t.Fatalf("%s: %s for %s gives %v", path, old.any, file.any, err)
			case err == nil && edits.Apply(text, changes) != "y"+text[1:]:
				t.Fatalf("%s: %s became %s", path, text, edits.Apply(text, changes))
			}
		})
	}
}
