package agents

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"emend/buffers/disk"
	"emend/lsp/changes/authors"
)

func TestALineThatWasStashedAndPoppedIsTheUsersToRemove(t *testing.T) {
	f := newRepository(t, "a", five)
	f.shell("echo mine >>a")
	f.session(claude, "s").turn("git stash -q", "git stash pop -q")
	f.shell("sed -i /mine/d a")
	f.wantChanges()
}

func TestAKeepThatIsUndoneLeavesAChangeCommitted(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("sed -i s/3/x/ a", "git commit -qam x")
	f.user("keep", object{"all": true})
	f.user("undo", object{})
	f.wantChanges("a [3>x] committed")
}

func TestRevertNeverGoesPastTheLastTurn(t *testing.T) {
	for name, c := range map[string]struct{ command, then, want string }{
		"it is kept":         {"sed -i s/5/y/ a; mkdir d; echo n >d/n", "", "has been kept"},
		"it wrote a secret":  {"echo KEY=1 >.env", "", "not recorded"},
		"its file has grown": {"echo n >n", "truncate -s 300M n", "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newRepository(t, "a", five)
			s := f.session(claude, "s")
			s.turn("sed -i s/1/x/ a")
			s.turn(c.command)
			f.shell(c.then)
			if name == "it is kept" {
				f.user("keep", object{"turn": "last"})
			}
			before := f.read("a")
			result := f.try("revert", object{"turn": "last"})
			equal(t, "success", result.Success, false)
			contains(t, result.Message, c.want)
			equal(t, "the file", f.read("a"), before)
		})
	}
}

func TestKeepAndChangesMeanTheSameLastTurn(t *testing.T) {
	f := newRepository(t, "a", five, "b", "b\n")
	first, second := f.session(claude, "first"), f.session(claude, "second")
	first.prompt()
	second.turn("echo x >b")
	first.run("sed -i s/1/x/ a")
	listed := f.user("changes", object{"turn": "last"})
	equal(t, "the turn", f.user("keep", object{"turn": "last"}).Turn, listed.Turn)
	f.wantChanges("a [1>x]")
}

func TestARewindNamesATurnThatIsAwayAndClaimsNoCommit(t *testing.T) {
	f := newRepository(t, "a", five)
	s := f.session(claude, "s")
	s.turn("sed -i s/1/x/ a")
	f.shell("git stash -q; echo mine >n")
	s.turn("git clean -fdq")
	first := f.user("turns", object{}).Turns.Turns[1].ID
	result := f.user("rewind", object{"turn": first})
	equal(t, "the turns passed over", result.PassedOver, []string{first})
	equal(t, "a word of HEAD", strings.Contains(result.Message, "HEAD"), false)
	turns := f.user("turns", object{}).Turns.Turns
	equal(t, "taken back", []bool{turns[0].TakenBack, turns[1].TakenBack}, []bool{true, false})
}

func TestARewindSaysWhatTheUserHasCommitted(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("sed -i s/1/x/ a")
	f.user("keep", object{"all": true})
	f.shell("git commit -qam x")
	turn := f.user("turns", object{}).Turns.Turns[0].ID
	contains(t, f.user("rewind", object{"turn": turn}).Message, "HEAD has not moved")
}

func TestAnEditThatAListingHasSeenIsOneSureStep(t *testing.T) {
	f := newRepository(t, "a", five)
	s := f.session(claude, "s")
	s.prompt()
	end := s.begin("Edit", object{"file_path": f.path("a"), "old_string": "3", "new_string": "x"})
	f.shell("sed -i s/3/x/ a")
	f.wantChanges("a [3>x]?")
	end()
	f.wantChanges("a [3>x]")
	turn := f.user("turns", object{}).Turns.Turns[0]
	equal(t, "unsure", turn.Unsure, false)
	equal(t, "hunks", strings.Count(f.user("show", object{"transaction_id": turn.ID}).DiffPreview, "+x"), 1)
}

func TestWhatGitMayHaveBroughtIsUnsureIfGitFails(t *testing.T) {
	f := newRepository(t, "a", five)
	f.shell(onSide)
	end := f.session(claude, "s").begin("Bash", object{"command": "git merge side"})
	f.shell("git merge -q side")
	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	end()
	t.Setenv("PATH", path)
	f.wantChanges("a [1>side]?", "s created [>s]?")
}

func TestAScanThatRunsOutOfTimeGivesNothingToTheWrongAuthor(t *testing.T) {
	f := newRepository(t, "a", five, "b", "b\n")
	f.session(claude, "s").turn()
	recorder := authors.NewRecorder(disk.Open(f.rules.Home), f.rules)
	tool := authors.Tool{Agent: authors.Agent{Session: "s"}, Call: "c", Roots: []string{f.root}}
	// A scan leaves more than this of its deadline for recording, and so has none for the files.
	hurried, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()

	f.shell("sed -i s/1/user/ a; sleep 0.05")
	_, err := recorder.BeginCommand(hurried, tool)
	must(t, err)
	f.shell("echo x >b")
	_, err = recorder.End(t.Context(), authors.Ending{Session: "s", Call: "c"})
	must(t, err)
	f.wantChanges("b [b>x]")

	_, err = recorder.BeginCommand(t.Context(), tool)
	must(t, err)
	f.shell("echo n >n")
	hurried, cancel = context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err = recorder.Stop(hurried, "s", tool.Roots)
	must(t, err)
	f.wantChanges("b [b>x]", "n created [>n]?")
}

func TestACallFromAShellCommandIsPartOfItsTurn(t *testing.T) {
	f := newRepository(t, "a", five)
	s := f.session(claude, "s")
	s.prompt()
	end := s.begin("Bash", object{"command": "emend call"})
	f.user("multi_edit", object{"file_path": "a", "edits": []object{{"old_string": "1", "new_string": "x"}}})
	f.shell("sed -i s/5/y/ a")
	end()
	f.user("revert", object{"turn": "last"})
	equal(t, "the file", f.read("a"), five)
}

func TestAChangeFollowsARenameInTheMiddleOfATurn(t *testing.T) {
	f := newRepository(t, "a", five)
	s := f.session(claude, "s")
	s.turn("sed -i s/1/x/ a")
	f.shell("mkdir d; mv a d/b; echo mine >>d/b")
	end := s.begin("Edit", object{"file_path": f.path("d/b"), "old_string": "3", "new_string": "y"})
	f.shell("sed -i s/3/y/ d/b")
	end()
	f.wantChanges("d/b [1>x] [3>y]")
}

func TestTheUserIsToldOfAFileThatAnAgentHasGitIgnore(t *testing.T) {
	f := newRepository(t, "a", five)
	f.shell("echo mine >notes")
	told := f.session(claude, "s").turn("echo notes >.gitignore")
	contains(t, fmt.Sprint(told), "notes (any further change")
}

func TestARevertedMoveIsSaidToBeStaged(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("git mv a c; sed -i s/3/x/ c")
	contains(t, f.user("revert", object{"all": true}).Message, "staged")
}

func TestAMovedFilesChangesOutlastAStashAndARename(t *testing.T) {
	f := newRepository(t, "a", five)
	f.session(claude, "s").turn("sed -i s/3/x/ a", "mv a b")
	f.shell("git stash -qu")
	f.wantChanges()
	f.shell("git stash pop -q; mv b c")
	f.wantChanges("c [3>x]")
}
