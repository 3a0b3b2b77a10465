package diff

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"emend/edits"
)

// texts are made of few fragments, so that two of them have much in common in many ways.
var texts = rapid.Custom(func(t *rapid.T) string {
	fragments := []string{
		"a\n", "b\n", "}\n", "\n", "a\r\n", "\r\n", "\r", "word", " ", "é", "è", "😀", "😁", "-- x\n", "(", "1",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 60).Draw(t, "fragments"), "")
})

// drawChanges returns edits at any byte offsets of text.
func drawChanges(t *rapid.T, text string) []edits.Edit {
	cuts := rapid.SliceOfN(rapid.IntRange(0, len(text)), 0, 10).Draw(t, "cuts")
	slices.Sort(cuts)
	var changes []edits.Edit
	for pair := range slices.Chunk(cuts, 2) {
		replacement := rapid.SampledFrom([]string{"", "\n", "x", "a\n", "a\nb", "\nb\n"}).Draw(t, "new")
		changes = append(changes, edits.Edit{Start: pair[0], End: pair[len(pair)-1], New: replacement})
	}
	return changes
}

// checkHunks fails unless hunks are ordered, apart, of whole lines, and turn before into after.
func checkHunks(t rapid.TB, before, after string, hunks []edits.Edit) {
	t.Helper()
	if edits.Apply(before, hunks) != after {
		t.Fatalf("hunks %+.200v do not give the text", hunks)
	}
	done := -1
	for _, hunk := range hunks {
		whole := edits.StartsLine(before, hunk.Start) &&
			(hunk.End == len(before) || edits.StartsLine(before, hunk.End) && edits.StartsLine(hunk.New, len(hunk.New)))
		if !whole || hunk.Start <= done || before[hunk.Start:hunk.End] == hunk.New {
			t.Fatalf("bad hunk %#v", hunk)
		}
		done = hunk.End
	}
}

func TestLinesGiveTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		checkHunks(t, before, after, Lines(before, after))
	})
}

func TestAlignKeepsTheEffect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		changes := drawChanges(t, text)
		checkHunks(t, text, edits.Apply(text, changes), Align(text, changes))
	})
}

func TestWordsKeepTheEffectAndSplitNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		if rapid.Bool().Draw(t, "long") {
			before, after = strings.Repeat(before, 150), strings.Repeat(after+before, 100)
		}
		changes := Words(before, Lines(before, after))
		if edits.Apply(before, changes) != after {
			t.Fatalf("edits %+v do not give the text", changes)
		}
		for text, changes := range map[string][]edits.Edit{before: changes, after: edits.Invert(before, changes)} {
			for _, change := range changes {
				for _, at := range []int{change.Start, change.End} {
					if at > 0 && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1:at+1] == "\r\n") {
						t.Fatalf("%#v splits %q", change, text[at-1:at+1])
					}
				}
			}
		}
	})
}

func TestWords(t *testing.T) {
	tests := []struct {
		before, after string
		want          []string // the old and the new text of each edit
	}{
		{"total := price * count\n", "total := cost * count\n", []string{"price", "cost"}},
		{"f(alpha, keep, beta)\n", "f(one, keep, two)\n", []string{"alpha", "one", "beta", "two"}},
		{"a big dog ran\n", "a small cat ran\n", []string{"big dog", "small cat"}},
		{"counter++\n", "counted++\n", []string{"counter", "counted"}},
		{"x 😀 y\n", "x 😁 y\n", []string{"😀", "😁"}},
		{"x\r\n", "x\n", []string{"\r\n", "\n"}},
		{"one\ntwo\n", "\tone\n\ttwo\n", []string{"", "\t", "", "\t"}},
		{"call(first, second)\n", "call(\n\tfirst,\n\tsecond)\n", []string{"", "\n\t", " ", "\n\t"}},
	}
	for _, test := range tests {
		var got []string
		for _, change := range Words(test.before, Lines(test.before, test.after)) {
			got = append(got, test.before[change.Start:change.End], change.New)
		}
		if difference := cmp.Diff(test.want, got); difference != "" {
			t.Errorf("%q to %q:\n%s", test.before, test.after, difference)
		}
	}
}

func TestRewrite(t *testing.T) {
	tests := []struct{ name, text, content, want string }{
		{"CRLF file", "a\r\nb\r\n", "a\nx\nb\n", "a\r\nx\r\nb\r\n"},
		{"LF file", "a\nb\n", "a\r\nx\r\n", "a\nx\n"},
		{"mixed file", "a\r\nb\nc\r\nd\r\n", "x\nb\nc\ny\n", "x\r\nb\nc\r\ny\r\n"},
		{"only endings differ", "a\r\n", "a\n", "a\r\n"},
		{"final newline removed", "a\r\nb\r\n", "a\nb", "a\r\nb"},
		{"final newline added", "a\r\nb", "a\nb\n", "a\r\nb\r\n"},
		{"no ending to follow", "a", "a\r\nb\r\n", "a\r\nb\r\n"},
		{"lone CR is text", "a\rb\n", "a\nb\n", "a\nb\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { checkHunks(t, test.text, test.want, Rewrite(test.text, test.content)) })
	}
}

func TestSummarize(t *testing.T) {
	before, after := "a\nb\nc\nkeep\nd\nstay\ne", "A\nkeep\nstay\nE\nF\nG\nH\n"
	if got, want := Summarize(before, Lines(before, after)), (Summary{Added: 3, Removed: 3, Modified: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
