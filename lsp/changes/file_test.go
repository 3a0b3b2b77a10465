package changes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"emend/edits"
	"emend/lsp/changes"
)

// text spells lines as words.
func text(words string) string {
	if words == "" {
		return ""
	}
	return strings.ReplaceAll(words, " ", "\n") + "\n"
}

func author(number int) changes.Author {
	id := fmt.Sprint("t", number)
	return changes.Author{Transaction: id, Turn: id, Time: time.Unix(int64(number), 0)}
}

// play takes the first text for the base, and each later one as an agent's, or after "user:" the user's.
func play(texts ...string) changes.File {
	f := changes.File{Text: text(texts[0])}
	for i, words := range texts[1:] {
		if typed, isUsers := strings.CutPrefix(words, "user:"); isUsers {
			f = f.Follow(text(typed), false)
		} else {
			f = f.Write(text(words), author(i+1))
		}
	}
	return f
}

// spell gives each hunk as "old>new@turn", with a star if the user has edited it.
func spell(f changes.File) string {
	var hunks []string
	for _, h := range f.Hunks {
		hunk := strings.Join(strings.Fields(string(h.Old)), " ") + ">" + strings.Join(strings.Fields(f.New(h)), " ")
		if hunk += "@" + h.Latest().Turn; f.IsEdited(h) {
			hunk += "*"
		}
		hunks = append(hunks, hunk)
	}
	return strings.Join(hunks, ", ")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func TestHunksFollowTheText(t *testing.T) {
	for name, c := range map[string]struct {
		texts       []string
		hunks, base string
	}{
		"neighbours stay apart":      {[]string{"a b c", "A b c", "A B c"}, "a>A@t1, b>B@t2", "a b c"},
		"a second edit joins":        {[]string{"a b", "A b", "X b"}, "a>X@t2", "a b"},
		"an edit back ends it":       {[]string{"a b", "A b", "a b"}, "", "a b"},
		"typing elsewhere":           {[]string{"a b c", "a B c", "user:x a B y"}, "b>B@t1", "x a b y"},
		"typing on the next line":    {[]string{"a b c", "a B c", "user:a B x c"}, "b>B@t1", "a b x c"},
		"typing inside":              {[]string{"a b c", "a B c", "user:a Bx c"}, "b>Bx@t1*", "a b c"},
		"typing taken back":          {[]string{"a b c", "a B c", "user:a Bx c", "user:a B c"}, "b>B@t1", "a b c"},
		"typing, then the agent":     {[]string{"a b", "a B", "user:a Bx", "a Cx"}, "b>Cx@t3*", "a b"},
		"undo":                       {[]string{"a b c", "A b c", "A b C", "user:A b c"}, "a>A@t1", "a b c"},
		"undo of the second of two":  {[]string{"a", "A", "X", "user:A"}, "a>A@t1", "a"},
		"undo of a removal":          {[]string{"a b c", "a c", "user:a b c"}, "", "a b c"},
		"undo at a hunk's edges":     {[]string{"a", "x y z", "y", "user:x y z"}, "a>x y z@t1", "a"},
		"undo of a hunk's removal":   {[]string{"a b c", "a B c", "a c", "user:a B c"}, "b>B@t1", "a b c"},
		"undo around a removal":      {[]string{"a b c d", "a b d", "a", "user:a b d"}, "c>@t1", "a b c d"},
		"a reload drops typing too":  {[]string{"a x c", "a x C", "user:a b c"}, "", "a b c"},
		"typing at a removal":        {[]string{"a b c", "a c", "user:a x c"}, "b>@t1", "a b x c"},
		"a removal that is refilled": {[]string{"a b c", "a c", "a B c"}, "b>B@t2", "a b c"},
		"undo among repeated lines": {[]string{"a y x x b", "a Y x x b", "a Y x b", "user:a Y x x b"}, "y>Y@t1",
			"a y x x b"},
	} {
		f := play(c.texts...)
		equal(t, name, []string{spell(f), f.Base()}, []string{c.hunks, text(c.base)})
	}
}

func TestAnUndoIsKnownWhereverADiffPutsIt(t *testing.T) {
	f := changes.File{Text: text("a x x b")}
	f.Hunks = []changes.Hunk{{ID: "h", Start: 2, End: 2, Old: "x\n", Revisions: []changes.Revision{{}}}}
	equal(t, "the hunks", len(f.Follow(text("a x x x b"), false).Hunks), 0)
}

func TestEachHunkOfAnUndoneRewriteGetsOnlyItsOwnRevisionsBack(t *testing.T) {
	var base string
	for i := range 100 {
		base += fmt.Sprintf("same%d old%[1]d ", i)
	}
	edited := strings.ReplaceAll(base+"end", "old", "new")
	f := play(base+"end", edited, "rewritten", "user:"+edited)
	equal(t, "the hunks", len(f.Hunks), 100)
	for _, h := range f.Hunks {
		equal(t, h.ID, []any{len(h.Revisions), h.Latest().Turn, f.IsEdited(h)}, []any{1, "t1", false})
	}
}

func TestAFormatterIsNotTheUser(t *testing.T) {
	f := play("a b", "a f(x,y)")
	for saved, want := range map[bool]string{true: "b>f(x, y);@t1", false: "b>f(x, y);@t1*"} {
		equal(t, fmt.Sprint("saved ", saved), spell(f.Follow("a\nf(x, y);\n", saved)), want)
	}
}

func TestLinesPickTheirHunks(t *testing.T) {
	f := play("a b c d e f", "A b c d e f", "A b d e f", "A b d e F G")
	for lines, want := range map[changes.Range]string{
		{1, 1}: "a", {2, 2}: "c", {3, 3}: "c", {4, 4}: "", {6, 6}: "f", {1, 5}: "a c f", {1, 2}: "a",
	} {
		var olds []string
		for _, h := range f.PickLines([]changes.Range{lines}).Hunks {
			olds = append(olds, strings.TrimSpace(string(h.Old)))
		}
		equal(t, fmt.Sprint(lines), strings.Join(olds, " "), want)
	}
	equal(t, "the last turn", changes.LastTurn([]changes.File{f}), "t3")
}

// A cell is one line of the first text, with all that has been made of it. A line that never changes
// stands between any two, so the model knows every hunk without a diff.
type cell struct {
	base, text string
	typed      bool // the user has edited the change
}

func TestRevertingAllLeavesTheUsersEditsAndWhatWasKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells, serial := make([]cell, 6), 0
		whole := func(part func(cell) string) (text string) {
			for i, c := range cells {
				text += fmt.Sprintf("%sfixed %d\n", part(c), i)
			}
			return text
		}
		present := func() string { return whole(func(c cell) string { return c.text }) }
		fresh := func(least int) (lines string) {
			for range rapid.IntRange(least, 3).Draw(t, "lines") {
				serial++
				lines += fmt.Sprintln("line", serial)
			}
			return lines
		}
		for i := range cells {
			cells[i].base = fresh(1)
			cells[i].text = cells[i].base
		}
		f := changes.File{Text: present()}
		hunksOf := func(i int) []changes.Hunk {
			end := strings.Index(f.Text, fmt.Sprintf("fixed %d\n", i))
			return slices.DeleteFunc(slices.Clone(f.Hunks), func(h changes.Hunk) bool {
				return h.Start < end-len(cells[i].text) || h.End > end
			})
		}
		for step := range rapid.IntRange(1, 40).Draw(t, "steps") {
			i := rapid.IntRange(0, len(cells)-1).Draw(t, "cell")
			c := &cells[i]
			switch rapid.SampledFrom([]string{"agent", "user", "keep", "revert"}).Draw(t, "action") {
			case "agent":
				c.text = fresh(1)
				f = f.Write(present(), author(step))
			case "user":
				isChanged := c.text != c.base
				if c.text, c.typed = fresh(1), isChanged; !isChanged {
					c.base = c.text
				}
				f = f.Follow(present(), false)
			case "keep":
				f, c.base, c.typed = f.Keep(hunksOf(i), false), c.text, false
			case "revert":
				if asks := slices.ContainsFunc(hunksOf(i), f.IsEdited); asks != c.typed {
					t.Fatalf("asks: %v, but the change holds typing: %v", asks, c.typed)
				}
				f = f.Follow(edits.Apply(f.Text, changes.Inverse(hunksOf(i))), false)
				c.text, c.typed = c.base, false
			}
			if want := whole(func(c cell) string { return c.base }); f.Text != present() || f.Base() != want {
				t.Fatalf("the base is\n%swant\n%s", f.Base(), want)
			}
		}
	})
}

// With repeated lines no model knows the hunks, but some things hold for any diff.
func TestAgentsEditsNeverReachTheBase(t *testing.T) {
	anyText := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "}\n", "\n", "c"}), 0, 12),
		func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		f := changes.File{Text: anyText.Draw(t, "first")}
		for step := range rapid.IntRange(1, 8).Draw(t, "steps") {
			base, next := f.Base(), anyText.Draw(t, "next")
			if rapid.Bool().Draw(t, "by the user") {
				f = f.Follow(next, false)
			} else if f = f.Write(next, author(step)); f.Base() != base {
				t.Fatalf("the base went from %q to %q", base, f.Base())
			}
			ids, end := map[string]bool{}, 0
			for _, h := range f.Hunks {
				if h.Start < end || h.End < h.Start || string(h.Old) == f.New(h) || ids[h.ID] || len(h.Revisions) == 0 {
					t.Fatalf("a bad hunk in %+v", f)
				}
				ids[h.ID], end = true, h.End
			}
		}
	})
}
