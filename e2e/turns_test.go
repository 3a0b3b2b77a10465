package e2e_test

// These tests list, show and take back turns from a terminal.

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// twoTurns has a turn that edits "a", then a line of the user's there, then a turn that edits "b" and creates "made".
func twoTurns(t *testing.T) (f *Fixture, first, second string) {
	t.Helper()
	f = NewPlain(t, "a", "one\ntwo\nthree\n", "b", "old\n")
	commitAll(t, f)
	first = shellTurn(t, f, "Use capitals\nand more", `printf 'ONE\ntwo\nthree\n' >a`)
	f.Write("a", "ONE\ntwo\nthree\nmine\n")
	second = shellTurn(t, f, "Make it new", "echo new >b; mkdir folder; echo made >folder/made")
	return f, first, second
}

// diffLines returns the added and removed lines of a diff, joined by spaces.
func diffLines(diff string) string {
	var changed []string
	for line := range strings.Lines(diff) {
		isHeader := strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")
		if !isHeader && strings.ContainsAny(line[:1], "+-") {
			changed = append(changed, strings.TrimSpace(line))
		}
	}
	return strings.Join(changed, " ")
}

// undoHint returns the id that a report ends with.
func undoHint(t *testing.T, report string) string {
	t.Helper()
	Contains(t, "the report", report, "emend undo ")
	_, rest, _ := strings.Cut(report, "emend undo ")
	return strings.Fields(rest)[0]
}

func TestTurnsAreListedAndShown(t *testing.T) {
	t.Parallel()
	f, first, second := twoTurns(t)
	newer, older, _ := strings.Cut(f.Prints("turns"), first)
	Contains(t, "the newer turn", newer, second, "Claude Code\n    Make it new\n", "edited  b (+1 -1)",
		"created folder/made (+1 -0)")
	Contains(t, "the older turn", older, "Claude Code\n    Use capitals\n    edited  a (+1 -1)\n")
	Equal(t, "turns -n 1", f.Prints("turns", "-n", "1"), newer)

	Equal(t, "the last turn's changes", diffLines(f.Prints("changes", "--turn")), "-old +new +made")
	Equal(t, "the first turn's changes", diffLines(f.Prints("changes", "--turn="+first)), "-one +ONE")
	f.Prints("keep", "b")
	Equal(t, "what is left to decide", diffLines(f.Prints("changes", "--turn")), "+made")
	Equal(t, "what the turn did", diffLines(f.Prints("show", second)), "-old +new +made")
}

func TestRewindTakesKeptAndCommittedWorkButNotTheUsers(t *testing.T) {
	t.Parallel()
	f, first, _ := twoTurns(t)
	f.Prints("keep", "b")
	shell(t, f, "git commit -qm mine a")
	before := shell(t, f, "git status --short; git diff")
	Equal(t, "the preview", diffLines(f.Prints("rewind", "--dry-run", first)), "-ONE +one -new +old -made")
	f.Want("b", "new\n")

	report := f.Prints("rewind", first)
	Contains(t, "the report", report, "edited  a (+1 -1)", "deleted folder/made", "committed")
	Equal(t, "the files", shell(t, f, "ls; cat a b"), "a\nb\none\ntwo\nthree\nmine\nold\n")
	Equal(t, "the turns that are taken back", strings.Count(f.Prints("turns"), "(taken back)"), 2)

	f.Prints("undo", undoHint(t, report))
	Equal(t, "the files after the undo", shell(t, f, "git status --short; git diff"), before)
	Equal(t, "the turns that are taken back", strings.Count(f.Prints("turns"), "(taken back)"), 0)
	Equal(t, "the changes", diffLines(f.Prints("changes")), "+made")
}

func TestAnExactRewindAsksFirst(t *testing.T) {
	t.Parallel()
	f, first, _ := twoTurns(t)
	const question, mine = "[a]ccept, [r]eject or [c]orrect?", "ONE\ntwo\nthree\nmine\n"
	out := f.Run("rewind", "--exact", first)
	Equal(t, "the exit code with no terminal", out.Code, 1)
	Contains(t, "the refusal", out.Stderr, "REVIEW_UNAVAILABLE", "--yes")
	f.Want("a", mine)

	terminal := f.Terminal("emend", "rewind", "--exact", first)
	Contains(t, "the screen", terminal.Answer(t, question, "r", "Enter"), "-mine")
	terminal.Answer(t, "exit status 1")
	f.Want("a", mine)

	terminal = f.Terminal("emend", "rewind", "--exact", first)
	terminal.Answer(t, question, "a", "Enter")
	terminal.Answer(t, "exit status 0")
	Equal(t, "what differs from the first prompt", shell(t, f, "git status --short"), "")
	f.Prints("undo")
	f.Want("a", mine)
}

func TestAKeepCanBeUndone(t *testing.T) {
	t.Parallel()
	f, _, _ := twoTurns(t)
	listed := f.Prints("changes")
	f.Prints("keep", "--all")
	Equal(t, "the changes", len(f.Changes()), 0)
	f.Prints("undo")
	Equal(t, "the changes after the undo", f.Prints("changes"), listed)

	keep := f.Call("keep", Args{"turn": "last"}).OK(t)
	Equal(t, "the changes", diffLines(f.Prints("changes")), "-one +ONE")
	out := f.Run("revert", "--turn")
	Equal(t, "the exit code of a revert of the kept turn", out.Code, 1)
	Contains(t, "the refusal", out.Stderr, "emend rewind")
	f.Prints("undo", keep.TransactionID)
	Equal(t, "the changes after the undo", f.Prints("changes"), listed)
}

func TestTheShellCompletesTurns(t *testing.T) {
	t.Parallel()
	f, first, second := twoTurns(t)
	want := second + "\tClaude Code: Make it new\n" + first + "\tClaude Code: Use capitals\n"
	for _, words := range [][]string{
		{"rewind", ""}, {"show", ""}, {"changes", "--turn="}, {"keep", "--turn="}, {"revert", "--turn="},
	} {
		Contains(t, "the completions of "+words[0], f.Prints(append([]string{"__complete"}, words...)...), want)
	}
	Equal(t, "a second id is offered", strings.Contains(f.Prints("__complete", "rewind", first, ""), second), false)
}
