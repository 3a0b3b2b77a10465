package authors

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/buffers/snapshot"
)

func file(text string) snapshot.State { return snapshot.State{Exists: true, Bytes: text, Mode: 0o644} }

func TestWhatAnEditToolsInputExplains(t *testing.T) {
	for _, c := range []struct {
		input               Input
		before, after, want string
	}{
		{Input{Texts: []string{"b", "B"}}, "a\nb\nc\n", "a\nB\nc\n", "a\nb\nc\n"},
		{Input{Texts: []string{"b", "B"}}, "a\nb\nc\nd\n", "a\nB\nc\nmine\n", "a\nb\nc\nmine\n"},
		{Input{Texts: []string{"b", "B"}}, "a\nb\nc\nd\n", "a\nB\nc\n", "a\nb\nc\n"},
		{Input{Texts: []string{"f(b)", "f(b,c)"}}, "x = f(b)\n", "x = f(\n  b,\n  c,\n)\n", "x = f(b)\n"},
		{Input{Texts: []string{"Name", "Title"}}, "userName\n", "userTitle\n", "userName\n"},
		{Input{Texts: []string{"new"}, Rewrites: true}, "all\nthis\n", "new\n", "all\nthis\n"},
	} {
		if got := c.input.unexplained(file(c.before), file(c.after)).Bytes; got != c.want {
			t.Errorf("%v: %q to %q leaves %q", c.input.Texts, c.before, c.after, got)
		}
	}
}

func TestWhichNewFileIsWhichMissingOne(t *testing.T) {
	gone := func(path, text string) write { return write{trail: &trail{path: path}, before: file(text)} }
	made := func(path, text, former string) write {
		return write{trail: &trail{path: path, formerName: former}, after: file(text)}
	}
	got := pairMoves([]write{
		gone("a", "one\ntwo\nthree\n"), gone("b", "same\n"), gone("c", "known\n"), gone("d", ""),
		gone("e", "this\nthat\n"),
		made("alike", "one\ntwo\nthree\nfour\n", ""), made("copy", "same\n", ""), made("rewritten", "x\n", "c"),
		made("empty", "", ""), made("unlike", "this\nand much else\n", ""),
	})
	if want := map[int]int{0: 5, 1: 6, 2: 7}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Whichever lines git and a command changed, and whether or not git's change reached the file, git is given its own.
func TestAnOfferTakesOnlyItsOwnLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, offered, found, want strings.Builder
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		arrived := rapid.Bool().Draw(t, "arrived")
		for i := range 6 {
			line := func(who string) string { return fmt.Sprintf("%s%d\ngap%[2]d\n", who, i) }
			offer, now, gits := "old", "old", "old"
			switch rapid.IntRange(0, 2).Draw(t, "who") {
			case 0:
				now = "command"
			case 1:
				offer = "git"
				if arrived {
					now, gits = "git", "git"
				}
			}
			before.WriteString(line("old"))
			offered.WriteString(line(offer))
			found.WriteString(line(now))
			want.WriteString(line(gits))
		}
		onDisk := func(text strings.Builder) snapshot.State {
			return file(strings.ReplaceAll(text.String(), "\n", ending))
		}
		way := &trail{state: onDisk(before), found: onDisk(found)}
		if got := way.accept(offer{file(before.String()), file(offered.String())}, false); got != onDisk(want) {
			t.Fatalf("got %q", got.Bytes)
		}
	})
}
