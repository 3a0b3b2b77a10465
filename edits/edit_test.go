package edits_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
)

var someText = rapid.StringOfN(rapid.RuneFrom([]rune("ab\n")), 0, 40, -1)

func someEdits(t *rapid.T, text string) []edits.Edit {
	var changes []edits.Edit
	for from := 0; from <= len(text) && rapid.Bool().Draw(t, "more"); {
		start := rapid.IntRange(from, len(text)).Draw(t, "start")
		end := rapid.IntRange(start, min(start+5, len(text))).Draw(t, "end")
		replacement := rapid.StringMatching("[XY]{0,3}").Draw(t, "new")
		changes = append(changes, edits.Edit{Start: start, End: end, New: replacement})
		from = end + 1
	}
	return changes
}

func TestInvertUndoesApply(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := someText.Draw(t, "text")
		changes := someEdits(t, text)
		after := edits.Apply(text, changes)
		if size := edits.Size(len(text), changes); size != len(after) {
			t.Fatalf("Size is %d for %q", size, after)
		}
		if back := edits.Apply(after, edits.Invert(text, changes)); back != text {
			t.Fatalf("got %q back", back)
		}
	})
}

func TestRebaseGivesOneTextInEitherOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := someText.Draw(t, "text")
		ours, theirs := someEdits(t, text), someEdits(t, text)
		oursMoved, ok := edits.Rebase(ours, theirs)
		theirsMoved, alsoOK := edits.Rebase(theirs, ours)
		if ok != alsoOK {
			t.Fatalf("one order merges and the other does not")
		}
		first := edits.Apply(edits.Apply(text, theirs), oursMoved)
		second := edits.Apply(edits.Apply(text, ours), theirsMoved)
		if ok && first != second {
			t.Fatalf("%q one way, %q the other", first, second)
		}
	})
}

func TestRebase(t *testing.T) {
	for name, c := range map[string]struct {
		ours, theirs edits.Edit
		want         []edits.Edit
		ok           bool
	}{
		"after theirs":          {edit(4, 5, "x"), edit(0, 1, "abc"), []edits.Edit{edit(6, 7, "x")}, true},
		"before theirs":         {edit(0, 1, "x"), edit(1, 2, ""), []edits.Edit{edit(0, 1, "x")}, true},
		"the same edit":         {edit(1, 2, "x"), edit(1, 2, "x"), nil, true},
		"a common byte":         {edit(0, 2, "x"), edit(1, 3, "y"), nil, false},
		"insertions at a place": {edit(1, 1, "x"), edit(1, 1, "y"), nil, false},
	} {
		got, ok := edits.Rebase([]edits.Edit{c.ours}, []edits.Edit{c.theirs})
		if ok != c.ok || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v", name, got, ok)
		}
	}
}

func TestLineEndingIsTheMostCommon(t *testing.T) {
	for text, want := range map[string]string{
		"a": "", "a\n": "\n", "a\r\n": "\r\n", "a\r\nb\r\nc\n": "\r\n", "a\r\nb\n": "\n",
	} {
		if got := edits.LineEnding(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func edit(start, end int, text string) edits.Edit {
	return edits.Edit{Start: start, End: end, New: text}
}
