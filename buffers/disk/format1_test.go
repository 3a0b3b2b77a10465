package disk

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"emend/edits"
)

// format1Fixture copies a history that the first release wrote, and its files, which were then in /tmp/fixture/work.
// Its last transaction was killed between the renames of the files "first" and "second".
func format1Fixture(t *testing.T) *fixture {
	f := newFixture(t, filesIn(t, "testdata/format1/work"))
	work := (&url.URL{Path: f.work + string(filepath.Separator)}).EscapedPath()
	for name, data := range filesIn(t, "testdata/format1/home") {
		f.write("../home/"+name, strings.ReplaceAll(data, "/tmp/fixture/work/", work))
	}
	return f
}

func (f *fixture) wantFormat1Whole() {
	t := f.t
	t.Helper()
	var texts []map[string][2]string
	var counts [][][2]int
	entries := f.entries()
	for i, entry := range entries {
		must(t, entry.Damage)
		equal(t, "kept and undone", []bool{entry.Kept, entry.Undone}, []bool{true, i == 2})
		texts, counts = append(texts, f.texts(entry)), append(counts, lineCounts(entry))
	}
	equal(t, "the texts", texts, []map[string][2]string{
		{"open": {"one\ntyped\n", "two\ntyped\n"}},
		{"undone": {"two\n", "one\n"}},
		{"undone": {"one\n", "two\n"}},
		{
			"former": {"one\nmoved\n", "one\nmoved\n"}, "new/latter": {"", "two\nmoved\n"},
			"doomed": {"doomed\n", "doomed\n"}, "added": {"", "added\n"},
		},
		{"marked": {"\xef\xbb\xbfone\n", "two\n"}},
		{"beside": {"one\n", "two\n"}},
		{"latin": {"one\ncaf\xe9\n", "two\ncaf\xe9\n"}},
		{"wide": {"\xff\xfeo\x00n\x00e\x00 \x00\xe9\x00\r\x00\n\x00", "two é\r\n"}},
		{"plain": {"one\nkept\n", "two\nkept\n"}},
	})
	equal(t, "the lines", [][][2]int{counts[0], counts[8]}, [][][2]int{{{1, 1}}, {{1, 1}}})
	equal(t, "the move", entries[3].Files[0].MovedTo, 2)
}

func (f *fixture) wantUpgraded() {
	f.t.Helper()
	want := filesIn(f.t, "testdata/format1/work")
	equal(f.t, "the file that the crash left written", want["first"], "new\n")
	want["first"] = "old\n"
	maps.DeleteFunc(want, func(name, _ string) bool { return strings.HasPrefix(name, ".emend-") })
	f.want(want)
	f.wantNoJournal()
	stored := filesIn(f.t, f.History().Path())
	equal(f.t, "the format and the tally", []string{stored["format"], stored["tally-2027-01-02"]}, []string{"2\n", ""})
	f.wantFormat1Whole()
}

func TestReadingFormat1ChangesNothing(t *testing.T) {
	f := format1Fixture(t)
	stored := filesIn(t, f.home)
	f.wantFormat1Whole()
	equal(t, "the history", filesIn(t, f.home), stored)
}

func TestSeveralProcessesUpgradeAtOnce(t *testing.T) {
	f := format1Fixture(t)
	var processes sync.WaitGroup
	for i := range 8 {
		processes.Go(func() {
			store := Open(f.home)
			if err := store.Recover(); err != nil {
				t.Error(err)
			}
			unlock, err := store.Lock(t.Context(), []string{f.path([]string{"first", "second"}[i%2])})
			if err != nil {
				t.Error(err)
				return
			}
			unlock()
		})
	}
	processes.Wait()
	f.wantUpgraded()
}

func TestAnInterruptedUpgradeIsFinished(t *testing.T) {
	for _, left := range []tree{{"drafts/half": "2"}, {"format": ""}, {"format": "2\n", "tally-2027-01-02": ""}} {
		f := format1Fixture(t)
		for name, text := range left {
			f.write("../home/history/"+name, text)
		}
		must(t, f.Recover())
		f.wantUpgraded()
	}
}

func TestAnOlderProcessKeepsItsJournal(t *testing.T) {
	f := format1Fixture(t)
	must(t, os.Mkdir(f.History().Path("locks"), 0o700))
	var held []*flock.Flock
	for i := range 64 {
		held = append(held, flock.New(f.History().Path("locks", strconv.Itoa(i))))
		must(t, held[i].Lock())
	}
	must(t, f.Recover())
	equal(t, "its file is free", f.isFree("second"), false)
	equal(t, "its file", f.read("first").Text, "new\n")
	for _, lock := range held {
		must(t, lock.Close())
	}
	f.lock("second")()
	f.wantUpgraded()
}

func TestAFinishedJournalOfFormat1BecomesAnEntry(t *testing.T) {
	f := format1Fixture(t)
	temporary, err := filepath.Glob(f.path(".emend-*"))
	must(t, err)
	must(t, os.Rename(temporary[0], f.path("second")))
	must(t, f.Recover())
	equal(t, "the texts", f.texts(f.entries()[0]),
		map[string][2]string{"first": {"old\n", "new\n"}, "second": {"old\n", "new\n"}})
}

func TestDamageToFormat1IsReported(t *testing.T) {
	f := format1Fixture(t)
	path := f.History().Path("entries", f.entries()[8].ID)
	data, err := os.ReadFile(path)
	must(t, err)
	harms := []string{strings.Replace(string(data), "two", "twe", 1)}
	for size := range len(data) {
		harms = append(harms, string(data[:size]))
	}
	for _, harmed := range harms {
		must(t, os.WriteFile(path, []byte(harmed), 0o600))
		_, _, err := f.Texts(f.entries()[8], 0, "")
		refused(t, err, edits.Conflict, "damaged")
	}
}
