package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A fixture is a repository with one commit, which has the file a.
type fixture struct {
	*testing.T
	*Repository
}

func newFixture(t *testing.T, initFlags string) *fixture {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	f := &fixture{t, &Repository{Root: t.TempDir()}}
	f.sh("git config --global init.defaultRefFormat files")
	f.sh("git config --global user.name A; git config --global user.email a@b; mkdir work; cd work;" +
		"git init -qb main " + initFlags + "; echo one >a; git add a; git commit -qm first")
	f.enter("work")
	return f
}

func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.Root
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (f *fixture) enter(folder string) {
	f.Helper()
	f.Repository = At(f.absolute(folder))
	if f.Repository == nil {
		f.Fatalf("%s is no repository", folder)
	}
}

func (f *fixture) id(name string) string { return f.sh("git rev-parse " + name) }

func (f *fixture) equal(got, want any) {
	f.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		f.Errorf("-want +got:\n%s", difference)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// movesOf returns the moves that a script makes, without their times and messages.
func (f *fixture) movesOf(script string) []Move {
	f.Helper()
	before := f.Mark()
	began := time.Now()
	f.sh(script)
	moves, mark, err := f.Reflog(f.Context(), before)
	f.equal(err, nil)
	f.equal(mark, f.Mark())
	f.equal(mark != before, len(moves) > 0)
	again, _, _ := f.Reflog(f.Context(), mark)
	f.equal(len(again), 0)
	for i, move := range moves {
		if move.Time.Before(began.Add(-clockTick)) || move.Time.After(time.Now().Add(clockTick)) {
			f.Errorf("a move after %v has the time %v", began, move.Time)
		}
		moves[i] = Move{Old: move.Old, New: move.New, IsCommit: move.IsCommit}
	}
	return moves
}

func TestFindingARepository(t *testing.T) {
	f := newFixture(t, "")
	f.sh("mkdir -p sandbox/.git empty dangling; : >empty/.git; echo 'gitdir: ../gone' >dangling/.git")
	for _, folder := range []string{"sandbox", "empty", "dangling", "a/missing"} {
		f.equal(At(f.absolute(folder)) == nil, true)
		f.equal(Around(f.absolute(folder)).Root, f.Root)
	}
}

func TestEveryKindOfRepository(t *testing.T) {
	kinds := map[string]func(*testing.T) *fixture{
		"plain":   func(t *testing.T) *fixture { return newFixture(t, "") },
		"SHA-256": func(t *testing.T) *fixture { return newFixture(t, "--object-format=sha256") },
		"linked worktree": func(t *testing.T) *fixture {
			f := newFixture(t, "")
			f.sh("git worktree add -q ../linked; git pack-refs --all")
			f.enter("../linked")
			return f
		},
		"submodule": func(t *testing.T) *fixture {
			f := newFixture(t, "")
			f.sh(`git -c protocol.file.allow=always submodule -q add "$PWD" inner`)
			f.enter("inner")
			return f
		},
		"refs through git, as in a reftable": func(t *testing.T) *fixture {
			f := newFixture(t, "")
			f.format = func() format { return format{reftable: true} }
			return f
		},
	}
	for name, create := range kinds {
		t.Run(name, func(t *testing.T) {
			f := create(t)
			first := f.id("HEAD")
			f.equal(must(f.Head(t.Context())), first)
			f.equal(f.BlobID([]byte("one\n")), f.id("HEAD:a"))
			f.equal(must(f.Diff(t.Context(), first+"^", first)),
				map[string]Change{f.absolute("a"): {After: Blob{f.id("HEAD:a"), 0o644}}})

			moves := f.movesOf("echo two >a; git commit -qam second; git tag second; git checkout -q HEAD^")
			second := f.id("second")
			f.equal(moves, []Move{{Old: first, New: second, IsCommit: true}, {Old: second, New: first}})

			f.equal(len(must(f.Stashes(t.Context()))), 0)
			f.sh("echo x >a; git stash -q; echo y >a; git stash -q")
			f.equal(must(f.Stashes(t.Context())), []string{f.id("stash@{0}"), f.id("stash@{1}")})

			for _, verb := range []string{"merge", "rebase", "cherry-pick", "revert"} {
				f.sh("echo " + verb + " >a; git commit -qam mine")
				f.equal(f.Stopped(), false)
				f.sh("! git " + verb + " second")
				f.equal(f.Stopped(), true)
				f.sh("git " + verb + " --abort")
			}

			last := f.id("HEAD")
			f.equal(f.movesOf("git checkout -q --orphan fresh"), []Move{{Old: last}})
			f.equal(must(f.Head(t.Context())), "")
			moves = f.movesOf("git commit -qm root")
			f.equal(moves, []Move{{New: f.id("HEAD"), IsCommit: true}})
		})
	}
}

func TestReflog(t *testing.T) {
	f := newFixture(t, "")
	first := f.id("HEAD")
	f.sh("git commit -q --allow-empty -m " + strings.Repeat("long", tailBytes))
	second := f.id("HEAD")
	back, forth := "git reset -q "+first+";", "git reset -q "+second+";"
	moves := []Move{{Old: second, New: first}, {Old: first, New: second}}

	f.equal(f.movesOf(back+forth), moves)
	f.equal(f.movesOf(back+forth), moves) // twins of the entries before
	f.equal(f.movesOf(back+forth+"git reflog delete --rewrite HEAD@{7}"), moves)
	f.equal(f.movesOf(back+"git reflog expire --expire=all --all"), moves[:1])
	f.equal(f.movesOf(forth), moves[1:])

	mark := f.Mark()
	f.sh("git branch -m renamed")
	renames, _, _ := f.Reflog(t.Context(), mark)
	f.equal(len(renames), 0)

	f.sh("git config core.logAllRefUpdates false; rm -r .git/logs")
	unlogged := f.movesOf("git commit -q --allow-empty -m third")
	f.equal(unlogged, []Move{{Old: second, New: f.id("HEAD")}})
}

func TestAnExpiredReflogThroughGit(t *testing.T) {
	f := newFixture(t, "")
	f.format = func() format { return format{reftable: true} }
	first := f.id("HEAD")
	moves := f.movesOf("git reflog expire --expire=all --all; git commit -q --allow-empty -m second")
	f.equal(moves, []Move{{Old: first, New: f.id("HEAD"), IsCommit: true}})
}

func TestReflogWithoutAMark(t *testing.T) {
	f := newFixture(t, "")
	f.sh("rm .git/logs/HEAD; GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -q --allow-empty -m old;" +
		"git commit -q --allow-empty --amend -m new")
	moves, _, _ := f.Reflog(t.Context(), "")
	f.equal(len(moves), 1)
	f.equal(moves[0].Message, "commit (amend): new")
	f.equal(moves[0].IsCommit, true)
}

func TestAQuietRepositoryStartsNoProcess(t *testing.T) {
	f := newFixture(t, "")
	f.sh("echo x >a; git stash -q; git pack-refs --all")
	mark := f.Mark()
	t.Setenv("PATH", "")
	f.equal(f.Mark(), mark)
	_, _, err := f.Reflog(t.Context(), mark)
	f.equal(err, nil)
	f.equal(len(must(f.Stashes(t.Context()))), 1)
	must(f.Excludes(t.Context()))
}

func TestDiffAndIndex(t *testing.T) {
	f := newFixture(t, "")
	f.sh("mv a 'b\nc'; chmod +x b?c; ln -s target link; git add -A;" +
		"git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm second")
	one, link := f.BlobID([]byte("one\n")), Blob{f.BlobID([]byte("target")), fs.ModeSymlink | 0o777}
	f.equal(must(f.Diff(t.Context(), "HEAD^", "HEAD")), map[string]Change{
		f.absolute("a"):    {Before: Blob{one, 0o644}},
		f.absolute("b\nc"): {After: Blob{one, 0o755}},
		f.absolute("link"): {After: link},
	})
	f.equal(len(must(f.Diff(t.Context(), "", "HEAD^3"))), 0)
	f.equal(must(f.BlobIDs(t.Context(), "HEAD")), map[string]bool{one: true, link.ID: true})
	f.equal(must(f.Tracked(t.Context())), []string{"b\nc", "link", "module"})
	f.equal(len(must(f.Tracked(t.Context(), f.absolute("l*")))), 0)

	index := must(f.Index(t.Context()))
	f.equal(len(index), 2)
	modified := must(os.Lstat(f.absolute("link"))).ModTime()
	f.equal(index[f.absolute("link")], IndexEntry{Blob: link, Size: 6, Modified: modified})

	f.sh("git checkout -qb other; echo theirs >n; git add n; git commit -qm x; git checkout -q main;" +
		"echo ours >n; git add n; git commit -qm y; ! git merge other")
	index = must(f.Index(t.Context()))
	f.equal(index[f.absolute("n")], IndexEntry{Blob: Blob{f.BlobID([]byte("ours\n")), 0o644}, Unmerged: true})
}

func TestObjects(t *testing.T) {
	f := newFixture(t, "")
	f.sh("mkdir d; echo odd >'d/x\ny'; echo colon >1:a; yes | head -c 300000 >big; git add -A; git commit -qm x;" +
		"echo staged >a; git add a")
	objects := f.Objects(t.Context())
	defer objects.Close()
	_, _, err := objects.Read("HEAD:big", 100)
	if large, ok := errors.AsType[*TooLargeError](err); !ok || large.Size != 300000 {
		t.Errorf("a large blob gave %v", err)
	}
	for _, c := range []struct{ revision, name, want string }{
		{"HEAD", "a", "one\n"}, {"HEAD", "d", ""}, {"", "a", "staged\n"}, {"HEAD", "no blob", ""},
		{"", "1:a", "colon\n"}, {"HEAD", "d/x\ny", "odd\n"}, {"HEAD", "no\nfile", ""}, {"HEAD", "../a", ""},
	} {
		data, found, err := objects.File(c.revision, f.absolute(c.name), 100)
		f.equal([]any{data, found, err}, []any{c.want, c.want != "", nil})
	}
}

// readEverything calls each function that starts git.
func (f *fixture) readEverything() {
	must(f.Index(f.Context()))
	must(f.Tracked(f.Context()))
	must(f.BlobIDs(f.Context(), "HEAD"))
	must(f.askForLog(f.Context(), "HEAD"))
	f.equal(len(must(f.Diff(f.Context(), "", "HEAD"))) > 0, true)
	objects := f.Objects(f.Context())
	defer objects.Close()
	data, _, _ := objects.File("", f.absolute("a"), 100)
	f.equal(data, "one\n")
}

func TestRunsNoProgramAndWritesNothing(t *testing.T) {
	f := newFixture(t, "")
	f.sh(`printf '#!/bin/sh\ntouch "%s/.git/ran"\n' "$PWD" >.git/program; chmod +x .git/program
		echo '* filter=f diff=f' >.gitattributes; touch a
		for key in core.fsmonitor core.pager filter.f.clean filter.f.smudge diff.f.textconv diff.external; do
			git config $key "$PWD/.git/program"
		done`)
	const listing = "find .git -type f -exec cksum {} +"
	before := f.sh(listing)
	t.Setenv("GIT_DIR", t.TempDir())
	t.Setenv("GIT_INDEX_FILE", filepath.Join(t.TempDir(), "index"))
	f.readEverything()
	f.equal(f.sh(listing), before)
}

func TestContactsNoRemote(t *testing.T) {
	f := newFixture(t, "")
	f.sh("git config uploadpack.allowFilter true; echo two >a; git commit -qam second;" +
		"git clone -q --filter=blob:none file://$PWD ../clone")
	f.enter("../clone")
	f.sh(`git config protocol.file.allow always; git config remote.origin.uploadpack "touch '$PWD/contacted'; false"`)
	objects := f.Objects(t.Context())
	defer objects.Close()
	_, found, _ := objects.Read("HEAD^:a", 100)
	f.equal(found, false)
	data, _, _ := objects.Read("HEAD:a", 100)
	f.equal(data, "two\n")

	older := f.command(t.Context(), "cat-file", "blob", "HEAD^:a") // as a git that lacks the variable would run
	older.Env = slices.DeleteFunc(older.Env, func(variable string) bool { return variable == "GIT_NO_LAZY_FETCH=1" })
	f.equal(older.Run() != nil, true)
	f.equal(exists(f.absolute("contacted")), false)
}

func TestADeadlineIsReportedAsSuch(t *testing.T) {
	f := newFixture(t, "")
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := f.Index(ctx)
	f.equal(errors.Is(err, context.DeadlineExceeded), true)
	_, _, err = f.Objects(ctx).Read("HEAD:a", 100)
	f.equal(errors.Is(err, context.DeadlineExceeded), true)
}

func TestExcludes(t *testing.T) {
	f := newFixture(t, "")
	f.sh(`echo own >.git/info/exclude; cd; mkdir -p .config/git; echo default >.config/git/ignore
		echo included >'x #y'; echo conditional >z
		printf '[Core] ExcludesFile = "~/x #y" ; why\n\tignorecase\n' >more
		printf '[core]\nexcludesfile=~/z\n' >maybe`)
	for _, step := range []struct {
		script string
		want   Excludes
	}{
		{"git config --unset core.ignorecase || true", Excludes{"default\n\nown\n", false}},
		{"git config --global include.path more", Excludes{"included\n\nown\n", true}},
		{"git config includeIf.onbranch:other.path ~/maybe", Excludes{"included\n\nown\n", true}},
		{"git checkout -qb other; git config core.ignorecase false", Excludes{"conditional\n\nown\n", false}},
	} {
		f.sh(step.script)
		f.equal(must(f.Excludes(t.Context())), step.want)
	}
}
