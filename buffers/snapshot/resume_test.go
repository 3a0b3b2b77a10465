package snapshot

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

const sevenOldFiles = "mkdir -p d/e f/e f/g; for f in a b d/a d/b d/e/a f/e/a f/g/a; do echo old $f >$f; done;"

// atEveryCut scans from the present snapshot again and again, each time ending later, until a scan finishes.
// It gives check what each of those scans found, together with the whole scan that follows it.
func (p *project) atEveryCut(check func(found []string)) {
	p.sh("mkdir -p ~/snapshot; cp -R ~/snapshot ~/snapshot-start")
	time.Sleep(2 * Tick(time.Unix(0, 1))) // a scan that trusts no stamp leaves the next one to do everything again
	for times := 0; ; times++ {
		cut := p.scanIn(newCountdown(times))
		rest := p.scan()
		p.equal(rest.Partial, "")
		found := slices.Concat(p.describe(cut), p.describe(rest))
		slices.Sort(found)
		check(found)
		if cut.Partial == "" {
			p.equal(times > 0, true)
			return
		}
		must(0, os.RemoveAll(p.Folder))
		must(0, os.CopyFS(p.Folder, os.DirFS(p.Folder+"-start")))
	}
}

func TestAFirstScanThatIsCutCreatesNothingAndStoresEachFileOnce(t *testing.T) {
	p := newProject(t, sevenOldFiles)
	p.atEveryCut(func(found []string) {
		p.equal(found, []string{})
		p.equal(strings.Count(p.stored("pack-*"), "old"), 7)
	})
}

func TestAScanThatIsCutLosesAndRepeatsNothing(t *testing.T) {
	p := scanned(t, sevenOldFiles)
	p.sh("rm -r b d/b f; mkdir -p h/i; echo new | tee a d/new f h/i/a")
	p.atEveryCut(func(found []string) {
		p.equal(found, []string{
			"a: old a > new", "b: old b > -", "d/b: old d/b > -", "d/new: - > new", "f/e/a: old f/e/a > -",
			"f/g/a: old f/g/a > -", "f: - > new", "h/", "h/i/", "h/i/a: - > new",
		})
	})
}

func TestAScanThatIsCutStillCopiesWhatHeadLost(t *testing.T) {
	p := newProject(t, sevenOldFiles+"git init -q;"+commit)
	p.scan()
	p.editEntries(func(_ string, e *entry) { e.untrusted = false })
	p.equal(p.stored("pack-*"), "")
	p.sh("git checkout -q --orphan other")
	p.atEveryCut(func(found []string) {
		p.equal(found, []string{})
		p.equal(strings.Count(p.stored("pack-*"), "old"), 7)
	})
}

func TestAScanThatIsCutStoresNoCopyOfASecret(t *testing.T) {
	p := scanned(t, sevenOldFiles)
	p.sh("echo " + key + " | tee a d/copy f/g/.env")
	p.atEveryCut(func(found []string) {
		p.equal(found, []string{"a? secret", "d/copy? secret", "f/g/.env? secret"})
		p.holdsNoKey()
	})
}
