package weave_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/lsp/changes/weave"
)

// A story is a weave, and which of its revisions are unsure.
type story struct {
	weave.Weave
	count  int
	log    []string
	unsure []int
}

// text spells lines as words.
func text(words string) string {
	if words == "" {
		return ""
	}
	return strings.ReplaceAll(words, " ", "\n") + "\n"
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func (s *story) write(by weave.Writer, text string, toggles ...weave.Range) {
	onlySemicolons := func(before, after string) bool { return before == strings.ReplaceAll(after, ";", "") }
	revision := weave.Revision{Number: s.count, Text: text, By: by, Toggles: toggles}
	if by == weave.User {
		revision.SameLayout = onlySemicolons
	}
	s.Weave = s.Advance(revision)
	s.count++
	s.log = append(s.log, fmt.Sprintf("%d %q", by, text))
}

func (s *story) unwind(revisions ...int) *weave.Unwinding {
	return s.Unwind(weave.Choice{
		Takes: func(piece weave.Piece, mark weave.Mark) bool {
			if len(revisions) > 0 {
				return slices.Contains(revisions, piece.Revision)
			}
			return piece.Kind == weave.ByAgent && !mark.Kept
		},
		IsUnsure: func(revision int) bool { return slices.Contains(s.unsure, revision) },
	})
}

func (s *story) keep(changes *weave.Unwinding, hunks []weave.Hunk) {
	s.log = append(s.log, fmt.Sprintf("keep %q", hunks[0].Old+">"+hunks[0].New))
	s.Weave = s.Marked(changes.Lines(hunks), func(mark *weave.Mark) { mark.Kept = true })
}

// tell plays steps such as "agent: a B c", parted by commas, after the text "a b c".
func tell(steps string) *story {
	writers := map[string]weave.Writer{
		"agent": weave.Agent, "unsure": weave.Agent, "rm": weave.AgentDeleting,
		"user": weave.User, "git": weave.Git, "revert": weave.Restorer,
	}
	s := new(story)
	s.write(weave.Git, text("a b c"))
	for step := range strings.SplitSeq(steps, ", ") {
		who, lines, _ := strings.Cut(step, ":")
		if who == "keep" {
			changes := s.unwind()
			s.keep(changes, changes.Hunks)
			continue
		}
		if who == "unsure" {
			s.unsure = append(s.unsure, s.count)
		}
		s.write(writers[who], text(strings.TrimSpace(lines)))
	}
	return s
}

func spell(u *weave.Unwinding) string {
	var hunks []string
	for _, hunk := range u.Hunks {
		spelled := fmt.Sprintf("%d:%s>%s", hunk.Line, words(hunk.Old), words(hunk.New))
		if hunk.Edited {
			spelled += " edited"
		}
		hunks = append(hunks, spelled)
	}
	if u.Covered {
		hunks = append(hunks, "covered")
	}
	return strings.Join(hunks, ", ")
}

func TestWhatIsAChange(t *testing.T) {
	for steps, want := range map[string]string{
		"agent: a B c":                                 "2:b>B",
		"agent: a B c, agent: a B C":                   "2:b>B, 3:c>C",
		"agent: a B c, agent: a X c":                   "2:b>X",
		"agent: a B c, agent: a b c":                   "",
		"agent: a B c, user: a B x":                    "2:b>B",
		"agent: a B c, user: a mine B c":               "3:b>B",
		"agent: a B c, user: a B! c":                   "2:b>B! edited",
		"agent: a B c, user: a B! c, user: a B!! c":    "2:b>B!! edited",
		"agent: a B c, user: a c":                      "2:b> edited",
		"agent: a B c, user: a; B; c;":                 "2:b>B;",
		"agent: a X Y b c, user: a X mine Y b c":       "2:>X mine Y edited",
		"agent: a X b c, user: a b c":                  "",
		"agent: a X b c, user: mine a b c":             "",
		"agent: a B c, user: a b mine c":               "",
		"agent: a B c, user: a b x, user: y a B x":     "3:b>B",
		"agent: a B c, user: a b c, user: a mine c":    "",
		"agent: a B c, git: a other c":                 "",
		"agent: a B c, git: x b y, git: x B y":         "2:b>B",
		"agent: a B c, agent: a X c, user: mine a b c": "",
		"agent: a c":                                      "2:b>",
		"agent: a c, user: a mine c":                      "2:b>",
		"agent: a c, user: x y":                           "1:b>",
		"agent: a c, git: a b c":                          "",
		"agent: a c, git: a b c, git: x a c":              "3:b>",
		"agent: a c, git: a b c, user: a mine c":          "",
		"agent: a c, git:":                                "",
		"agent: a B c, keep":                              "",
		"agent: a B c, keep, agent: a X c":                "2:B>X",
		"agent: a B c, keep, agent: a b c":                "2:B>b",
		"agent: a B c, revert: a b c, agent: a B c, keep": "",
		"rm:":                               "1:a b c>",
		"rm:, agent: a B c":                 "2:b>B",
		"rm:, agent: a B c, keep":           "",
		"rm:, user: mine":                   "",
		"user: a b c mine, rm:, git: a b c": "4:mine>",
		"unsure: a b c mine, agent: a b c":  "4:mine>",
		"user: a b c mine, agent: a b c, git: x a b c mine": "",
	} {
		if got := spell(tell(steps).unwind()); got != want {
			t.Errorf("%s: got %q, want %q", steps, got, want)
		}
	}
}

func TestTakingOneRevisionBack(t *testing.T) {
	for _, c := range []struct {
		steps    string
		revision int
		want     string
	}{
		{"agent: a B c, agent: a X c", 2, "2:B>X"},
		{"agent: a B c, agent: a X c", 1, "covered"},
		{"agent: a B c, agent: A B c", 1, "2:b>B"},
		{"agent: a B c, keep", 1, "2:b>B"},
		{"agent: a B c, agent: a X c, agent: a B c", 1, "2:b>B"},
		{"agent: a B c, agent: a X c, revert: a B c", 1, "2:b>B"},
		{"agent: a B c, revert: a b c", 2, "2:B>b"},
		{"agent: a B c, agent: a c, revert: a b c", 2, ""},
		{"agent: a X Y b c, agent: a Y b c, revert: a b c", 2, ""},
		{"agent: a c, agent:", 2, "1:a c>"},
	} {
		if got := spell(tell(c.steps).unwind(c.revision)); got != c.want {
			t.Errorf("%d of %s: got %q, want %q", c.revision, c.steps, got, c.want)
		}
	}
}

func TestLineEndings(t *testing.T) {
	for _, c := range [][4]string{ // the first text, the agent's, the user's, and the base
		{"a\nb", "a\nB", "a\nB", "a\nb"},
		{"a\nb", "a\nb\nc\n", "a\nb\nc\nmine\n", "a\nb\nmine\n"},
		{"a\nb\n", "a\nB\n", "a\r\nB\r\n", "a\r\nb\r\n"},
		{"a\r\nb\n", "a\nb\n", "a\nb\n", "a\r\nb\n"},
	} {
		s := new(story)
		s.write(weave.Git, c[0])
		s.write(weave.Agent, c[1])
		s.write(weave.User, c[2])
		if changes := s.unwind(); changes.Without(changes.Hunks) != c[3] {
			t.Errorf("%q: the base is %q", c, changes.Without(changes.Hunks))
		}
	}
}

// edit replaces a few lines at random. Most lines are alike, as in code.
func edit(t *rapid.T, text, fresh string) string {
	lines := slices.Collect(strings.Lines(text))
	start := rapid.IntRange(0, len(lines)).Draw(t, "start")
	end := min(len(lines), start+rapid.IntRange(0, 3).Draw(t, "removed"))
	added := rapid.SliceOfN(rapid.SampledFrom([]string{fresh + "\n", "}\n", "\n", "return\n"}), 0, 3).Draw(t, "added")
	return strings.Join(slices.Replace(lines, start, end, added...), "")
}

const code = "one\nreturn\n}\n\ntwo\nreturn\n}\n\nthree\n}\n"

func start(t *rapid.T) *story {
	s := new(story)
	s.write(weave.Git, code)
	t.Cleanup(func() { t.Log(strings.Join(s.log, "\n")) })
	return s
}

func TestAgentsWorkUnwindsToTheFirstTextWhateverIsRevertedOrStashed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := start(t)
		for step := range rapid.IntRange(1, 12).Draw(t, "steps") {
			changes, present := s.unwind(), s.Text()
			switch action := rapid.IntRange(0, 5).Draw(t, "action"); {
			case action == 0 && len(changes.Hunks) > 0:
				hunks := []weave.Hunk{rapid.SampledFrom(changes.Hunks).Draw(t, "hunk")}
				s.write(weave.Restorer, changes.Without(hunks), changes.Toggles(hunks)...)
			case action == 1:
				s.write(weave.Git, code)
				s.write(weave.Git, present)
			default:
				s.write(weave.Agent, edit(t, present, fmt.Sprint("agent", step)))
			}
			if changes := s.unwind(); changes.Without(changes.Hunks) != code {
				t.Fatalf("the base of %q is %q", s.Text(), changes.Without(changes.Hunks))
			}
		}
	})
}

func TestAKeptHunkStaysAndTheOthersAreStillListed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := start(t)
		for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
			s.write(weave.Agent, edit(t, s.Text(), fmt.Sprint("agent", step)))
			changes := s.unwind()
			if len(changes.Hunks) == 0 || rapid.Bool().Draw(t, "undecided") {
				continue
			}
			i := rapid.IntRange(0, len(changes.Hunks)-1).Draw(t, "hunk")
			want := changes.Without(slices.Delete(slices.Clone(changes.Hunks), i, i+1))
			s.keep(changes, changes.Hunks[i:i+1])
			if left := s.unwind(); left.Without(left.Hunks) != want {
				t.Fatalf("the base of %q is %q, not %q", s.Text(), left.Without(left.Hunks), want)
			}
		}
	})
}

func TestNoLineOfTheUsersGoesUnasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := start(t)
		for step := range rapid.IntRange(1, 12).Draw(t, "steps") {
			by, name := weave.Agent, "agent"
			if rapid.Bool().Draw(t, "by the user") {
				by, name = weave.User, "mine"
			}
			next := edit(t, s.Text(), fmt.Sprint(name, step))
			s.write(by, next)
			changes := s.unwind()
			reverted := changes.Without(slices.DeleteFunc(slices.Clone(changes.Hunks), func(h weave.Hunk) bool {
				return h.Edited
			}))
			for line := range strings.Lines(next) {
				if strings.HasPrefix(line, "mine") && !strings.Contains(reverted, line) {
					t.Fatalf("%q is reverted to %q", next, reverted)
				}
			}
			if base := changes.Without(changes.Hunks); s.Text() != next || strings.Contains(base, "agent") {
				t.Fatalf("%q is held as %q, with the base %q", next, s.Text(), base)
			}
		}
	})
}
