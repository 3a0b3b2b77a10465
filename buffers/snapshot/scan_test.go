package snapshot

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestStates(t *testing.T) {
	for name, script := range map[string]string{"git": repoWithAB, "no git": "echo one >a; echo two >b"} {
		t.Run(name, func(t *testing.T) {
			p := scanned(t, script)
			p.after("touch a; cp b t; mv t b")
			p.after("echo ONE >a; chmod 4755 b; : >c", "a: one > ONE", "b: two > two urwxr-xr-x", "c: - > ")
			p.after("rm a b; ln -s nowhere a", "a: ONE > @nowhere", "b: two urwxr-xr-x > -")
			p.after("echo x >c; mkdir -p d/empty", "c:  > x", "d/", "d/empty/")
			p.after("mv c t; mkdir c; mv t c/init", "c: x > -", "c/init: - > x from c", "c/")
			p.after("mv c e; ln -s e c", "c: - > @e", "c/init: x > -", "e/init: - > x from c/init", "e/")
			p.after("rm -r e d; echo y >e", "e: - > y", "e/init: x > -")
			p.after("rm e; mkfifo e pipe; touch .emend-1-2.tmp; mkdir .hg; touch .hg/x", "e: y > -")
		})
	}
}

func TestTimes(t *testing.T) {
	p := scanned(t, "mkdir -p d/e; echo x >d/e/f; echo y >g")
	p.sh("rm -r d/e; echo z >g; touch -d 2020-01-01T00:00:00Z g")
	found := p.scan().Differences
	p.equal(found[0].Changed.UnixNano(), must(StampOf(p.path("d"))).Changed)
	p.equal(found[1].Changed.UnixNano(), must(StampOf(p.path("g"))).Changed)
	p.equal(found[1].Modified.UTC().Year(), 2020)
}

func TestAWriteThatHidesItsTime(t *testing.T) {
	p := scanned(t, "echo one >a; ln a ../link")
	p.settle()
	p.after("touch -r a ../time; echo ONE >../link; touch -r ../time a", "a: one > ONE")
}

func TestTrusted(t *testing.T) {
	second := time.Unix(1e9, 0)
	fine := second.Add(time.Microsecond)
	long := second.Add(-time.Hour)
	for _, c := range []struct {
		modified, changed time.Time
		after             time.Duration
		want              bool
	}{
		{fine, fine, 5 * time.Millisecond, false},
		{fine, fine, -5 * time.Millisecond, false},
		{fine, fine, 50 * time.Millisecond, true},
		{long, fine, 5 * time.Millisecond, false},
		{long, fine, 50 * time.Millisecond, true},
		{second, long, 1900 * time.Millisecond, false},
		{second, second, 3 * time.Second, true},
	} {
		stamp := Stamp{Modified: c.modified.UnixNano(), Changed: c.changed.UnixNano()}
		if stamp.Trusted(second.Add(c.after)) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestARewriteWithinATickIsFound(t *testing.T) {
	p := newProject(t, "echo one >a")
	// A time without fractions makes the tick long enough for a test.
	second := time.Now().Truncate(time.Second).Add(time.Second)
	must(0, os.Chtimes(p.path("a"), second, second))
	p.scan()
	p.sh("echo ONE >a")
	p.editEntries(func(_ string, e *entry) { e.stamp = must(StampOf(p.path("a"))) }) // as a coarse clock leaves it
	p.after("", "a: one > ONE")
}

func TestRealBytesAreKept(t *testing.T) {
	p := scanned(t, `git init -q; printf 'a text=auto\nb filter=f\n' >.gitattributes
		git config filter.f.clean 'grep -v ^out'; printf 'x\r\n' >a; printf 'in\nout\n' >b; echo shared >c;`+commit+
		"git update-index --skip-worktree c")
	p.equal(strings.Contains(p.stored("pack-*"), "shared"), false)
	p.after("rm a b; echo new >c", "a: x\r > -", "b: in|out > -", "c: shared > new")
}

func TestASmallProjectIsCopiedWithoutGit(t *testing.T) {
	p := newProject(t, repoWithAB)
	p.shareAbove = 0
	p.scan()
	p.after("rm -rf .git a", "a: one > -")
}

func TestWhatHeadNoLongerHasIsCopied(t *testing.T) {
	const prune = "git reflog expire --expire=all --all; git gc -q --prune=now;"
	for name, script := range map[string]string{
		"amended":     "git rm -q --cached a; git commit -q --amend -m y;" + prune,
		"orphan":      "git checkout -q --orphan fresh; git rm -qr --cached .; git branch -qD main;" + prune,
		"git removed": "rm -rf .git",
	} {
		t.Run(name, func(t *testing.T) {
			p := scanned(t, repoWithAB)
			p.settle()
			p.after(script)
			p.after("rm a", "a: one > -")
		})
	}
}

func TestLostBytesAreNamed(t *testing.T) {
	p := scanned(t, repoWithAB)
	p.after("rm -rf .git; echo new >a", "a? older bytes lost")
	p.after("rm a b", "a: new > -", "b: two > -")
}

func TestAWrongObjectIsNotBelieved(t *testing.T) {
	p := scanned(t, repoWithAB)
	p.after(`object() { git rev-parse HEAD:$1 | sed 's|..|.git/objects/&/|'; }
		cp -f $(object b) $(object a); rm a`, "a? older bytes lost")
}

func TestNestedRepositories(t *testing.T) {
	p := scanned(t, repoWithAB+`echo '*.txt' >.gitignore
		git -c protocol.file.allow=always submodule -q add "$PWD" module
		echo module >>.gitignore; mkdir app; cd app; git init -q; echo inner >m.txt;`+commit)
	var roots []string
	for _, r := range p.scan().Repositories {
		roots = append(roots, r.Root)
	}
	p.equal(roots, []string{p.Root, p.path("app"), p.path("module")})
	p.after("echo new >module/a; mv app moved",
		"app/m.txt: inner > -", "module/a: one > new", "moved/m.txt: - > inner from app/m.txt", "moved/")
}

func TestIgnoredFiles(t *testing.T) {
	const nowIgnored = "? any further change, since git now ignores it"
	p := scanned(t, repoWithAB+`printf '*.log\nout/\n' >.gitignore; mkdir out; echo t >t.log; echo k >out/kept
		git add -f t.log out/kept;`+commit+"echo u >u.log; echo o >out/o")
	p.after("echo T >t.log; echo U >u.log; echo K >out/kept; echo n | tee n.log out/n",
		"out/kept: k > K", "t.log: t > T")
	p.after("git rm -qf t.log out/kept", "out/kept: K > -", "t.log: T > -")
	p.after("echo O >out/o")
	p.after("git add -f u.log")
	p.after("echo V >u.log", "u.log: U > V")

	p.after("git rm -q --cached a; echo a >.gitignore", ".gitignore: *.log|out/ > a", "a"+nowIgnored)
	p.after("echo N >n.log; rm a out/o", "n.log: n > N", "out/o: O > -")
	p.after("echo out >.git/info/exclude", "out/n"+nowIgnored)
	p.after("rm -r out")
}

func TestWithoutGit(t *testing.T) {
	p := scanned(t, "mkdir .git d; echo '*.o' >d/.gitignore")
	p.after("mkdir node_modules; touch node_modules/x d/x.o x.o", "x.o: - > ")
	p.equal(len(p.scan().Repositories), 0)
}

func TestTheSnapshotsOwnFolderIsHidden(t *testing.T) {
	p := newProject(t, "echo x >a")
	p.Folder = p.path("snapshot")
	p.after("")
}

func TestLargeFiles(t *testing.T) {
	p := newProject(t, "echo 0123456789 | tee big gone; echo x >a")
	p.FileBytes = 10
	p.after("")
	p.after("rm gone; cp big new; cat big >>a", "a? too large", "gone? too large", "new? too large")
	p.after("echo y >a", "a? too large")
	p.FileBytes = 100
	p.after("")
	p.after("rm a big", "a: y > -", "big: 0123456789 > -")
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	p := scanned(t, "")
	p.after(`d=$(printf 'd\377'); mkdir $d; touch $d/x $(printf 'f\377')`,
		"d\xff/x? its name is not UTF-8", "f\xff? its name is not UTF-8")
}

// A path that is too long is unreadable even to root.
func TestUnreadableFilesAndFolders(t *testing.T) {
	p := newProject(t, "")
	part := strings.Repeat("d", 99) + "/"
	deep := strings.Repeat(part, (4090-len(p.Root))/len(part))
	long := strings.Repeat("n", 200)
	p.after("mkdir -p " + deep)
	p.after(fmt.Sprintf("cd %s; touch %s; mkdir %[2]s2", deep, long),
		deep+long+"? unreadable", deep+long+"2? unreadable")
}

func TestAMissingRootDeletesNothing(t *testing.T) {
	p := scanned(t, "echo x >a")
	must(0, os.Rename(p.Root, p.Root+"-away"))
	s := must(Open(p.Options))
	defer s.Close()
	_, err := s.Scan(t.Context(), nil)
	p.equal(os.IsNotExist(err), true)
}

func TestAlso(t *testing.T) {
	p := newProject(t, repoWithAB+"echo '*.log' >.gitignore; touch x.log .env; mkdir d; ln -s d link")
	also := []string{"a", "a", "b", "d", "no/such", "x.log", "y.log", ".env", "d/.env", "link/x", "../outside"}
	p.equal(p.describe(p.scan(also...)), []string{"a: one > one", "b: two > two", "d: - > -", "no/such: - > -"})
	p.sh("rm b")
	p.equal(p.describe(p.scan(also...)), []string{"a: one > one", "b: two > -", "d: - > -", "no/such: - > -"})
}

func TestBudgetForBytes(t *testing.T) {
	p := newProject(t, "printf %060d 0 >big; printf %020d 0 >medium; echo s >small")
	p.StoredBytes = 80
	p.equal(p.scan().Partial != "", true)
	p.after("echo t >small; printf %060d 1 >big; printf %070d 0 >new",
		"small: s > t", "big? over budget", "new? over budget")
	p.sh("rm medium new")
	p.scan()
	p.equal(p.scan().Partial, "")
	p.after("rm big", fmt.Sprintf("big: %060d > -", 1))
}

func TestBudgetForFiles(t *testing.T) {
	p := newProject(t, "touch a b c")
	p.Files = 3
	p.equal(p.scan().Partial, "")
	p.after("touch d; mkdir e; touch e/f", "d? over budget", "e? over budget")
	p.equal(p.scan().Partial != "", true)
	p.Files = 10
	p.equal(p.scan().Partial, "")
	p.after("rm d e/f", "d:  > -", "e/f:  > -")
}

func TestBudgetForAResult(t *testing.T) {
	p := newProject(t, "echo one >a")
	p.ResultBytes = 10
	p.after("")
	p.after("echo ONE >a; echo new >b", "a: one > ONE", "b? too much changed at once")
	p.after("rm b", "b: new > -")
}

func TestTheFirstScanResumes(t *testing.T) {
	p := newProject(t, "for d in 1 2 3; do mkdir $d; for f in a b c d e f g h; do echo $d$f >$d/$f; done; done")
	p.shareAbove = 0
	scans := 0
	for partial := true; partial && scans < 100; scans++ {
		result := p.scanIn(newCountdown(14))
		p.equal(p.describe(result), []string{})
		partial = result.Partial != ""
	}
	if scans < 3 || scans == 100 {
		t.Fatalf("it took %d scans", scans)
	}
	p.after("rm 3/h", "3/h: 3h > -")
}

func TestAFileNotYetReadIsNamed(t *testing.T) {
	p := newProject(t, "echo x | tee a b c")
	p.scanIn(newCountdown(1))
	p.after("echo yy >a; rm b; echo new >d", "d: - > new", "a? not yet read", "b? not yet read")
}
