package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
)

const conflict = "CONFLICT"

func merged(base, ours, theirs string) string {
	moved, ok := Merge3(base, Lines(base, ours), theirs)
	if !ok {
		return conflict
	}
	return edits.Apply(theirs, moved)
}

// In these cases a bar ends a line.
func TestMerge3(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"apart", "a|b|c|d|", "a|b|c|D|", "new|a|b|c|d|", "new|a|b|c|D|"},
		{"neighbours", "a|b|c|d|", "a|B|c|d|", "a|b|C|d|", "a|B|C|d|"},
		{"partly made", "a|b|c|d|", "A|b|c|D|", "A|b|c|d|", "A|b|c|D|"},
		{"one line", "a|b|c|d|", "a|B|c|d|", "a|b!|c|d|", conflict},
		{"removed line", "a|b|c|d|", "a|B|c|d|", "a|d|", conflict},
		{"one place", "a|b|", "a|x|b|", "a|y|b|", conflict},
		{"final newline", "a|b|", "a|b|e|", "a|b", conflict},

		{"one insertion, told in two ways", "c|b|c|", "c|b|a|c|", "f|c|b|a|c|", "f|c|b|a|c|"},
		{"one more of equal lines", "a|a|", "a|a|a|", "a|d|a|", conflict},
		{"one fewer of equal lines", "a|a|a|c|", "a|a|c|", "a|d|a|c|d|", conflict},
		{"an insertion within their change", "b|a|b|", "b|a|e|b|", "b|f|e|b|", conflict},
		{"an insertion that their diff hides", "c|c|c|a|", "c|c|c|a|a|", "c|d|c|a|a|", conflict},
		{"a removal that their diff hides", "b|c|b|c|", "c|b|c|", "c|b|c|b|", conflict},

		{"its block is gone", "if a:| x|if b:| y|z|", "if a:| x|if b:| y| w|z|", "if a:| x|z|", conflict},
		{"we remove their block", "if a:| x|if b:| y|z|", "if a:| x|z|", "if a:| x|if b:| y| w|z|", conflict},
		{"its block is gone, past a blank", "def a:| x|def b:| y||def c|", "def a:| x|def b:| y|| w||def c|",
			"def a:| x||def c|", conflict},
		{"we remove their section, past blanks", "[a]|i|[b]|j|||[c]|", "[a]|i|||[c]|", "[a]|i|[b]|j|||k|[c]|",
			conflict},
		{"a new block past a blank", "def a:| x|def b:| y||def c|", "def a:| x|def b:| y||def n:| w||def c|",
			"def a:| x||def c|", "def a:| x||def n:| w||def c|"},
		{"its block is rewritten", "if b:| y|z|", "if b:| y| w|z|", "for c:| q|z|", conflict},
		{"its function is gone", "x|def b|def c|", "x|@public|def b|def c|", "x|def c|", conflict},
		{"its function is another", "x|def b(): pass|", "x|@public|def b(): pass|", "x|class Z: ...|", conflict},
		{"an edit that also adds", "x=1|def b|def c|", "x=2|@public|def b|def c|", "x=1|def c|", conflict},
		{"its section is gone", "[a]|i|[b]|j|", "[a]|i|", "[a]|i|[b]|j|k|", conflict},
		{"their else", "if a: x|if b: y|z|", "if a: x|z|", "if a: x|if b: y|else: w|z|", conflict},
		{"their decorator", "x|def b|def c|", "x|def c|", "x|@public|def b|def c|", conflict},
		{"a removal that slides", "@d|def a|@d|def b|", "# a|@d|def a|@d|def b|", "@d|def b|", conflict},
		{"beside any removal", "a|b|c|", "a|b|x|c|", "a|c|", conflict},

		{"beside an edited line", "if a:| y()|z|", "if a:| y()| w|z|", "if a:| y(1)|z|", "if a:| y(1)| w|z|"},
		{"their comment on our edit", "x = 1|", "x = 2|", "# why|x = 1|", "# why|x = 2|"},
		{"undo beside their typing", "a|def b:| y|", "a|", "a|def b:| y|mine|", "a|mine|"},
		{"an edit beside a removal", "a|b|c|", "A|b|c|", "a|c|", "A|c|"},
		{"g is gone", "f{| x|}||g{| y|}||h|", "f{| x| w|}||g{| y|}||h|", "f{| x|}||h|", "f{| x| w|}||h|"},
	} {
		lines := strings.NewReplacer("|", "\n").Replace
		if got := merged(lines(c.base), lines(c.ours), lines(c.theirs)); got != lines(c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, lines(c.want))
		}
	}
}

// A version gives, for each line of a base, the lines that stand in its place.
type version [][]string

func (v version) String() string { return strings.Join(slices.Concat(v...), "") }

func drawVersion(t *rapid.T, base version, side string) version {
	changed := slices.Clone(base)
	for range rapid.IntRange(1, 3).Draw(t, "changes") {
		i := rapid.IntRange(0, len(base)-1).Draw(t, "line")
		added := fmt.Sprintf("%s %d\n", side, i)
		changed[i] = rapid.SampledFrom([][]string{{}, {added}, {base[i][0], added}}).Draw(t, "change")
	}
	return changed
}

func TestMerge3MakesBothChangesOrRefuses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := make(version, rapid.IntRange(1, 20).Draw(t, "lines"))
		for i := range base {
			indent := rapid.SampledFrom([]string{"", " "}).Draw(t, "indent")
			base[i] = []string{fmt.Sprintf("%sline %d\n", indent, i)}
		}
		ours, theirs := drawVersion(t, base, "ours"), drawVersion(t, base, "theirs")
		want, near := slices.Clone(theirs), false
		for i := range base {
			if slices.Equal(ours[i], base[i]) {
				continue
			}
			for j := max(0, i-2); j < min(len(base), i+3); j++ {
				near = near || !slices.Equal(theirs[j], base[j])
			}
			kept := slices.Contains(ours[i], base[i][0]) && slices.Contains(theirs[i], base[i][0])
			isOld := func(line string) bool { return line == base[i][0] }
			want[i] = slices.DeleteFunc(slices.Concat(ours[i], theirs[i]), isOld)
			if kept {
				want[i] = append(slices.Clone(base[i]), want[i]...)
			}
		}
		got := merged(base.String(), ours.String(), theirs.String())
		sorted := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
		// Of two changes at one line, either may come first.
		if got != want.String() && (!near || got != conflict && !slices.Equal(sorted(got), sorted(want.String()))) {
			t.Fatalf("%q and %q give %q, want %q", ours, theirs, got, want)
		}
	})
}

func TestMerge3OverRepeatedLinesLosesNoAddedLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SampledFrom([][]string{{"a\n"}, {"b\n"}, {"}\n"}})
		base := version(rapid.SliceOfN(lines, 1, 12).Draw(t, "base"))
		ours, theirs := drawVersion(t, base, "ours"), drawVersion(t, base, "theirs")
		got := merged(base.String(), ours.String(), theirs.String())
		for line := range strings.Lines(ours.String() + theirs.String()) {
			if got != conflict && len(line) > 2 && strings.Count(got, line) != 1 {
				t.Fatalf("%q and %q give %q", ours, theirs, got)
			}
		}
	})
}
