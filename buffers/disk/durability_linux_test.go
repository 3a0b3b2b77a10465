package disk

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// tracedTransactions are the jobs that a traced child can do, besides "recover".
var tracedTransactions = func() map[string]reshaping {
	jobs := map[string]reshaping{
		"replace": {before: tree{"a": "one\n"}, changes: func(f *fixture) []Change {
			return []Change{f.edit("a", "two\n")}
		}},
		"overwrite": {before: tree{"linked": "one\n"}, changes: func(f *fixture) []Change {
			return []Change{f.become("linked", "second\n")}
		}},
		"several": {before: tree{"a": "one\n", "old/doomed": "one\n"}, changes: func(f *fixture) []Change {
			return []Change{f.edit("a", "two\n"), f.delete("old/doomed"), f.edit("new/deep/b", "two\n")}
		}},
	}
	maps.Copy(jobs, reshapings)
	return jobs
}()

// newTracedFixture gives the file "linked" a second name, so that it is overwritten, and makes it read-only.
func newTracedFixture(t *testing.T, job string) *fixture {
	f := newShapedFixture(t, tracedTransactions[job].before)
	if Exists(f.path("linked")) {
		must(t, os.Link(f.path("linked"), f.path("twin")))
		must(t, os.Chmod(f.path("linked"), 0o444))
	}
	must(t, f.History().Prepare())
	return f
}

// wantOrders checks that each call of an order is made, and that all its occurrences come before any of the next.
func wantOrders(t *testing.T, calls []string, orders ...[]string) {
	t.Helper()
	for _, order := range orders {
		done := 0
		for _, call := range order {
			if slices.Index(calls, call) < done {
				t.Fatalf("%q is missing or early, in the order %q. The calls:\n%s",
					call, order, strings.Join(calls, "\n"))
			}
			for slices.Contains(calls[done:], call) {
				done++
			}
		}
	}
}

const (
	writeJournal = "write journal/ID"
	publish      = "rename journal/ID entries/ID"
	replaceA     = "rename work/a work/.emend-ID-0.tmp"
)

func TestOneFileWaitsForItsBytesAndThenItsFolder(t *testing.T) {
	calls, _ := newTracedFixture(t, "replace").trace("replace", -1)
	const staged = "work/.emend-ID-0.tmp"
	wantOrders(t, calls, []string{"write " + staged, "sync " + staged, replaceA, "sync work", publish})
	syncs := slices.DeleteFunc(calls, func(call string) bool { return !strings.HasPrefix(call, "sync ") })
	equal(t, "the waits for the disk", len(syncs), 2)
}

func TestAnOverwriteWaitsForItsWayBack(t *testing.T) {
	calls, _ := newTracedFixture(t, "overwrite").trace("overwrite", -1)
	const overwrite, staged = "write work/linked", "work/.emend-ID-0.tmp"
	wantOrders(t, calls,
		[]string{"write " + staged, "sync " + staged, overwrite},
		[]string{"write backups/ID-0.bak", "sync backups/ID-0.bak", "sync backups", overwrite},
		[]string{writeJournal, "sync journal/ID", overwrite},
		[]string{writeJournal, "sync journal", overwrite},
		[]string{overwrite, "sync work/linked", "remove " + staged, publish})
}

func TestSeveralFilesWaitForTheJournalAndEveryFolder(t *testing.T) {
	calls, _ := newTracedFixture(t, "several").trace("several", -1)
	const first, last = "rename work/old/doomed work/old/.emend-ID-1.tmp", "link work/new/deep/b"
	const staged = "work/new/deep/.emend-ID-2.tmp"
	wantOrders(t, calls,
		[]string{"write work/.emend-ID-0.tmp", "sync work/.emend-ID-0.tmp", first},
		[]string{"write " + staged, "sync " + staged, first},
		[]string{"link backups/ID-0.bak", "sync backups", first},
		[]string{"link backups/ID-1.bak", "sync backups", first},
		[]string{writeJournal, "sync journal/ID", first},
		[]string{writeJournal, "sync journal", first},
		[]string{first, replaceA, last})
	for _, folder := range []string{"work", "work/old", "work/new", "work/new/deep"} {
		wantOrders(t, calls, []string{last, "sync " + folder, publish})
	}
}

func TestAFolderIsSetAsideOnlyOnceTheJournalIsDurable(t *testing.T) {
	const job = "an empty folder becomes a file"
	calls, _ := newTracedFixture(t, job).trace(job, -1)
	wantOrders(t, calls,
		[]string{"sync journal/ID", "rename work/b work/.emend-ID-0.tmp.folder", "sync work", publish})
}

func TestARollbackWaitsForTheDiskBeforeItDropsItsJournal(t *testing.T) {
	f := newTracedFixture(t, "several")
	f.crash(f.stage(tracedTransactions["several"].changes(f)...), 2)
	calls, _ := f.trace("recover", -1)
	const a, doomed, drop = "work/.emend-ID-0.tmp.old", "work/old/.emend-ID-1.tmp.old", "remove journal/ID"
	wantOrders(t, calls,
		[]string{"write " + a, "sync " + a, "rename " + a + " work/a", "sync work", drop, "remove backups/ID-0.bak"},
		[]string{"write " + doomed, "sync " + doomed, "link work/old/doomed", "sync work/old", drop})
}

func TestAKillAtAnySystemCallLeavesAllOrNothing(t *testing.T) {
	for job, test := range tracedTransactions {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			f := newTracedFixture(t, job)
			before := f.shape()
			f.commit(test.changes(f))
			after := f.shape()
			outcomes := map[bool]int{}
			for step, killed := 0, true; killed; step++ {
				f := newTracedFixture(t, job)
				_, killed = f.trace(job, step)
				must(t, f.Recover())
				f.wantNoJournal()
				stands := len(f.entries()) == 1
				want := map[bool]tree{false: before, true: after}[stands]
				equal(t, fmt.Sprint("the files after a kill at call ", step), f.shape(), want)
				outcomes[stands]++
			}
			equal(t, "kills had both outcomes", outcomes[false] > 0 && outcomes[true] > 1, true)
		})
	}
}

func TestARollbackCanBeKilledAtAnySystemCall(t *testing.T) {
	for job, test := range reshapings {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			for step, killed := 0, true; killed; step++ {
				f := newTracedFixture(t, job)
				before, changes := f.shape(), test.changes(f)
				f.crash(f.stage(changes...), len(changes)-1)
				_, killed = f.trace("recover", step)
				must(t, f.Recover())
				equal(t, fmt.Sprint("the files after a kill at call ", step), f.shape(), before)
			}
		})
	}
}
