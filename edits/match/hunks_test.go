package match_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/match"
)

// In a file of look-alike blocks, a hunk changes the block that it names or, if that no longer has
// its line, none.
func TestAHunkStaysInTheBlockThatItNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SampledFrom([]struct{ path, head, indent, end string }{
			{"a.py", "def f%d():", "    ", "\n"},
			{"a.go", "func f%d() {", "\t", "}\n\n"},
			{"a.toml", "[t%d]", "", "\n"},
			{"a.md", "## Part %d", "", "\n"},
		}).Draw(t, "shape")
		bodies := rapid.SliceOfN(rapid.SampledFrom([]string{"x = 1", "x = 1  ", "x = 5"}), 2, 6).Draw(t, "bodies")
		named := rapid.IntRange(0, len(bodies)-1).Draw(t, "named")
		var text, head string
		var start, end int
		for i, body := range bodies {
			block := fmt.Sprintf(shape.head, i) + "\n" + shape.indent + body + "\n" + shape.end
			if text += block; i == named {
				head, start, end = fmt.Sprintf(shape.head, i), len(text)-len(block), len(text)
			}
		}
		hunk := match.Hunk{Sides: match.Sides{Old: shape.indent + "x = 1\n", New: shape.indent + "x = 2\n"}}
		if rapid.Bool().Draw(t, "unified") {
			hunk.Caption, hunk.Line, hunk.Unified = head, rapid.IntRange(1, 25).Draw(t, "line"), true
		} else {
			hunk.Anchors = []string{head}
		}
		changes, _, err := match.Hunks(text, []match.Hunk{hunk}, match.Options{Path: shape.path})
		if err != nil && bodies[named] == "x = 1" || err == nil && (changes[0].Start < start || changes[0].End > end) {
			t.Fatalf("got %+v, %v in\n%s", changes, err, text)
		}
	})
}

func TestACommonAnchorConfirmsAUniqueHunk(t *testing.T) {
	text := strings.Repeat("if a {\n\tb()\n}\n", 40) + "if a {\n\tone()\n}\nif c {\n\ttwo()\n}\n"
	for old, lands := range map[string]bool{"\tone()\n": true, "\ttwo()\n": false, "\tb()\n": false} {
		hunks := []match.Hunk{{Sides: match.Sides{Old: old}, Anchors: []string{"if a {"}}}
		changes, _, err := match.Hunks(text, hunks, match.Options{Path: "a.go"})
		if (err == nil) != lands || lands && edits.Apply(text, changes) != strings.Replace(text, old, "", 1) {
			t.Errorf("%q: %+v, %v", old, changes, err)
		}
	}
}
