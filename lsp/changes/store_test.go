package changes_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/changes"
)

// A project is a folder whose writes are recorded in a history of its own.
type project struct {
	*testing.T
	root, home string
}

func newProject(t *testing.T, files ...string) project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	p := project{t, root, t.TempDir()}
	p.must(err)
	for i := 0; i < len(files); i += 2 {
		p.write(files[i], files[i+1])
	}
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

const deleted = "(deleted)"

func (p project) write(name, words string) {
	if path := filepath.Join(p.root, name); words == deleted {
		p.must(os.Remove(path))
	} else {
		p.must(os.WriteFile(path, []byte(text(words)), 0o644))
	}
}

func (p project) read(name string) *disk.File {
	file, err := disk.ReadAny(filepath.Join(p.root, name), 1<<20)
	p.must(err)
	return file
}

func (p project) recorded(name, words string) disk.Write {
	before := p.read(name)
	p.write(name, words)
	return disk.Write{Path: before.Path, Before: before, After: p.read(name)}
}

func (p project) record(entry history.Entry, writes ...disk.Write) {
	entry.Turn = "t"
	_, err := disk.Open(p.home).Record(entry, writes)
	p.must(err)
}

func (p project) agent(name, words string) { p.record(history.Entry{}, p.recorded(name, words)) }

func (p project) move(from, to, words string) {
	departure := p.recorded(from, deleted)
	departure.MovedTo = 2
	p.record(history.Entry{}, departure, p.recorded(to, words))
}

func (p project) git(command string) {
	git := exec.Command("git",
		append([]string{"-c", "user.name=a", "-c", "user.email=a@b"}, strings.Fields(command)...)...)
	git.Dir, git.Env = p.root, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := git.CombinedOutput(); err != nil {
		p.Fatalf("git %s: %v: %s", command, err, out)
	}
}

func (p project) store() *changes.Store { return changes.NewStore(disk.Open(p.home), p.home) }

// list uses a new store each time, as a new process would.
func (p project) list() changes.List {
	paths, err := p.store().Paths(p.Context())
	p.must(err)
	list, err := p.store().List(p.Context(), paths, func() (now []changes.Current, _ error) {
		for _, path := range paths {
			file := p.read(filepath.Base(path))
			now = append(now, changes.Current{Text: file.Text, Exists: file.Exists})
		}
		return now, nil
	})
	p.must(err)
	return list
}

func (p project) want(want ...string) {
	p.Helper()
	var got []string
	for _, f := range p.list().Files {
		line := filepath.Base(f.Path)
		switch {
		case f.Created:
			line += " created"
		case f.Deleted:
			line += " deleted"
		case f.MovedFrom != "":
			line += " from " + filepath.Base(f.MovedFrom)
		}
		got = append(got, line+": "+strings.ReplaceAll(spell(f), "@t", ""))
	}
	equal(p.T, "the changes", got, want)
}

func TestFileOperationsAreChanges(t *testing.T) {
	p := newProject(t, "edited", "a b", "moved", "m n", "old", "o")
	p.agent("edited", "a B")
	p.agent("new", "x")
	p.agent("old", deleted)
	p.move("moved", "renamed", "m N")
	p.want("edited: b>B", "new created: >x", "old deleted: o>", "renamed from moved: n>N")

	p.agent("new", deleted)
	p.agent("old", "O")
	p.agent("renamed", deleted)
	p.want("edited: b>B", "moved deleted: m n>", "old: o>O")
}

func TestAChangeThatHasEndedDoesNotComeBack(t *testing.T) {
	p := newProject(t, "f", "a b c")
	p.agent("f", "A b C")
	p.write("f", "a b C")
	p.want("f: c>C")
	p.write("f", "mine b C")
	p.want("f: c>C")
	p.write("f", deleted)
	p.want()
}

func TestChangesComeBackFromAStash(t *testing.T) {
	p := newProject(t, "f", "a b c", "old", "o")
	p.git("init -q")
	p.git("add .")
	p.git("commit -qm first")
	p.agent("f", "A b c")
	p.agent("new", "n")
	p.agent("old", deleted)
	p.write("f", "A b mine")
	for range 2 {
		p.want("f: a>A", "new created: >n", "old deleted: o>")
		p.git("stash -u")
		p.want()
		p.git("stash pop")
	}
	p.git("stash -u")
	p.want()
	p.write("f", "mine b c")
	p.write("new", "mine")
	p.want()
}

func TestAListBeforeAToolsMoveIsRecordedLosesNoChange(t *testing.T) {
	p := newProject(t, "f", "a b")
	p.agent("f", "A b")
	departure, arrival := p.recorded("f", deleted), p.recorded("g", "A b")
	p.want()
	departure.MovedTo = 2
	p.record(history.Entry{}, departure, arrival)
	p.want("g from f: a>A")
}

func TestWhatWasAcceptedIsNoChange(t *testing.T) {
	p := newProject(t, "f", "a b c", "g", "a")
	p.agent("f", "A b c")
	p.record(history.Entry{Kept: true}, p.recorded("f", "A b C"), p.recorded("g", "A"))
	p.want("f: a>A")
	p.record(history.Entry{Kept: true}, p.recorded("f", "X b C"))
	p.want()
}

func TestACommitEndsWhatItHolds(t *testing.T) {
	p := newProject(t, "f", "a b c d e", "old", "o", "uncommitted", "u")
	p.git("init -q")
	p.git("add .")
	p.git("commit -qm first")
	p.agent("f", "A b c d e")
	p.agent("new", "x")
	p.agent("untracked", "y")
	p.agent("old", deleted)
	p.agent("uncommitted", "U")
	p.git("add f new old")
	p.git("commit -qm second")
	p.agent("f", "again b C d e")
	p.want("f: A>again, c>C", "uncommitted: u>U", "untracked created: >y")
	p.git("add .")
	p.git("commit -qm third")
	p.write("f", "again b typed d e")
	p.want()
}

func TestANewFileThatWasCommittedIsNoChangeHoweverItWasEdited(t *testing.T) {
	p := newProject(t)
	p.git("init -q")
	p.agent("new", "x")
	p.write("new", "x1")
	p.git("add .")
	p.git("commit -qm first")
	p.write("new", "x2")
	p.want()
}

func TestAFileThatTakesADeletedOnesNameKeepsThatAsItsBase(t *testing.T) {
	p := newProject(t, "f", "a", "g", "b", "h", "c")
	p.agent("f", deleted)
	p.move("g", "f", "b")
	p.move("h", "i", "c")
	p.want("f: a>b", "g deleted: b>", "i from h: ")
	p.agent("h", "d")
	p.want("f: a>b", "g deleted: b>", "h: c>d", "i created: >c")
}

func TestNoCommitHoldsTheDeletionOfAnUntrackedFile(t *testing.T) {
	p := newProject(t, "tracked", "t", "untracked", "u")
	p.git("init -q")
	p.git("add tracked")
	p.git("commit -qm first")
	p.agent("tracked", deleted)
	p.agent("untracked", deleted)
	p.git("commit -qam second")
	p.git("commit --allow-empty -qm third")
	p.want("untracked deleted: u>")
}

func TestAnAgentThatTakesTheUsersUncommittedWorkBackMakesAChange(t *testing.T) {
	p := newProject(t, "f", "a")
	p.git("init -q")
	p.git("add .")
	p.git("commit -qm first")
	for _, name := range []string{"logs/HEAD", "COMMIT_EDITMSG"} {
		p.must(os.Chtimes(filepath.Join(p.root, ".git", name), author(1).Time, author(1).Time))
	}
	p.write("f", "mine")
	p.agent("f", "a")
	p.want("f: mine>a")
}

func TestAKeepOfAnOutdatedListIsRefused(t *testing.T) {
	p := newProject(t, "f", "a b c")
	everywhere := func(string) bool { return true }
	p.agent("f", "A b c")
	list, stamp := p.list(), p.store().Stamp(everywhere)
	equal(t, "an idle stamp", p.store().Stamp(everywhere), stamp)
	p.agent("f", "A b C")
	kept := list.Files[0].Keep(list.Files[0].Hunks, true)
	equal(t, "outdated", errors.Is(p.store().Replace(t.Context(), list, []changes.File{kept}), changes.ErrOutdated),
		true)

	list = p.list()
	stamp, f := p.store().Stamp(everywhere), list.Files[0]
	p.must(p.store().Replace(t.Context(), list, []changes.File{f.Keep(f.PickHunk(f.Hunks[0].ID).Hunks, false)}))
	p.want("f: c>C")
	equal(t, "the stamp after a keep differs", p.store().Stamp(everywhere) != stamp, true)
}
