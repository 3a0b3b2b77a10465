package diff_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/diff"
)

func TestSlideTakesWholeBlocks(t *testing.T) {
	goFunction := func(name string) string { return "func " + name + "() error {\n\trun()\n\treturn nil\n}\n\n" }
	javaTest := func(name string) string { return "  @Test\n  void " + name + "() {\n    run();\n  }\n\n" }
	for _, block := range []func(string) string{goFunction, javaTest} {
		short, long := block("a")+block("c"), block("a")+block("b")+block("c")
		if added := diff.Slide(short, diff.Lines(short, long), nil); len(added) != 1 || added[0].New != block("b") {
			t.Errorf("added: %+v", added)
		}
		removed := diff.Slide(long, diff.Lines(long, short), nil)
		if len(removed) != 1 || long[removed[0].Start:removed[0].End] != block("b") {
			t.Errorf("removed: %+v", removed)
		}
	}
}

func TestARemovalPrefersSeams(t *testing.T) {
	const text = "a\na\na\na\n"
	if got := diff.Slide(text, diff.Lines(text, text[2:]), []int{2, 4}); got[0] != (edits.Edit{Start: 2, End: 4}) {
		t.Errorf("got %+v", got)
	}
}

func TestSlidingAndSplittingKeepTheEffect(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "a;\n", "\n", " b\n", "b\n", "}\n", "a b\n"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		hunks := diff.SplitByWords(before, diff.Slide(before, diff.Lines(before, after), nil))
		if got := edits.Apply(before, hunks); got != after {
			t.Fatalf("got %q", got)
		}
	})
}

func TestSplitByWordsPartsWhatAFormatterJoined(t *testing.T) {
	const before, after = "f('a')\ng(b, c)\nmine\n", "f(\"a\");\ng(\n  b,\n  c,\n);\nours\n"
	var got []string
	for _, hunk := range diff.SplitByWords(before, diff.Lines(before, after)) {
		got = append(got, hunk.New)
	}
	if want := "f(\"a\");\n|g(\n  b,\n  c,\n);\n|ours\n"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}
