package upgrade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// listed is what format2/changes.txt lists, step by step.
var listed = []string{
	"partial: -g +G", "layered: -b +B", "restored: -one +ONE", "late: -one +ONE",
	"doomed: name -doomed", "latter: name", "last: name", "created: name +created", "partial: +top", "layered: -B +BB",
	"binary: -\x00one +\x00two", "open: -typed +edited", "unfolded: -one +two",
}

func without(lines []string, prefixes ...string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	})
}

func TestFormat1IsCarriedOver(t *testing.T) {
	f := converted(t, 1)
	var got []string
	for _, entry := range f.entries() {
		must(t, entry.Damage)
		equal(t, "the entry", []any{entry.Kept, entry.Author, entry.Project}, []any{true, history.ByAgent, f.root})
		for i, file := range entry.Files {
			before, after, err := f.Contents(entry, i, "two\n")
			must(t, err)
			got = append(got, fmt.Sprintf("%s %q %q +%d -%d encoding %d",
				f.name(file.Path), before.Text, after.Text, file.Added, file.Removed, before.Encoding))
		}
	}
	equal(t, "the files", got, []string{
		`plain "one\nkept\n" "two\nkept\n" +1 -1 encoding 0`,
		`wide "one é\r\n" "two é\r\n" +1 -1 encoding 2`,
		`latin "one\ncaf\xe9\n" "two\ncaf\xe9\n" +1 -1 encoding 4`,
		`beside "one\n" "two\n" +1 -1 encoding 0`,
		`marked "one\n" "two\n" +0 -0 encoding 1`,
		`former "one\nmoved\n" "" +0 -0 encoding 0`,
		`new/latter "" "two\nmoved\n" +1 -1 encoding 0`,
		`doomed "doomed\n" "" +0 -1 encoding 0`,
		`added "" "added\n" +1 -0 encoding 0`,
		`undone "one\n" "two\n" +1 -1 encoding 0`,
		`undone "two\n" "one\n" +1 -1 encoding 0`,
		`open "one\ntyped\n" "two\ntyped\n" +1 -1 encoding 0`,
	})
	equal(t, "the damage", f.History().Verify(), nil)
}

func TestFormat2IsCarriedOver(t *testing.T) {
	f := converted(t, 2)
	var got []string
	for _, entry := range f.entries() {
		must(t, errors.Join(entry.Damage, entry.Mended))
		equal(t, "the project and Kept", []any{entry.Project, entry.Kept}, []any{f.root, false})
		line := strings.TrimSpace(entry.Command + " " + string(entry.Author))
		if entry.Command == history.Prompt {
			line += fmt.Sprint(" of ", entry.Agent, ": ", entry.Explanation)
		}
		if len(entry.Files) > 0 && entry.Files[0].Saved != "" {
			saved, err := f.History().Text(entry.Files[0].Saved)
			must(t, err)
			line += " over " + saved
		}
		got = append(got, line)
	}
	equal(t, "the entries", slices.Compact(got), []string{
		"prompt of Claude Code: Use capitals", "scan", "prompt of Claude Code: Tidy up", "scan",
		"revert user", "undo user", "multi_edit", "undo user", "multi_edit over one\n", "revert user", "undo user",
		"multi_edit", "keep user",
	})
	equal(t, "the changes", f.undecided(), listed)
	kinds, err := os.ReadDir(f.History().Path("records"))
	must(t, err)
	equal(t, "the records", fmt.Sprint(kinds), "[d agent-activity/ d agent-turn/ d reverted/ d seen/]")
	found, err := f.History().Get("seen", filepath.Join(f.root, "partial")+"\ncli", new(any))
	equal(t, "the view", []any{found, err}, []any{true, nil})
	equal(t, "the damage", f.History().Verify(), nil)
}

func TestAnUnfinishedTransactionIsEnded(t *testing.T) {
	for format := 1; format <= 2; format++ {
		f := converted(t, format)
		must(t, f.Recover())
		equal(t, "the files", f.read("first")+f.read("second"), "old\nold\n")

		f = converted(t, format)
		temporary, err := filepath.Glob(filepath.Join(f.root, ".emend-*"))
		must(t, err)
		must(t, os.Rename(temporary[0], filepath.Join(f.root, "second")))
		must(t, f.Recover())
		entries := f.entries()
		last := entries[len(entries)-1]
		before, after, err := f.Contents(last, 1, "")
		must(t, err)
		equal(t, "the entry", []string{last.Project, before.Text, after.Text}, []string{f.root, "old\n", "new\n"})
	}
}

func TestAnUnconvertedHistoryIsRefused(t *testing.T) {
	for format := 1; format <= 2; format++ {
		f := load(t, format)
		stored, h := f.stored(), f.History()
		var listing error
		for _, err := range h.Entries() {
			listing = err
		}
		_, ending := h.End()
		_, getting := h.Get("seen", "key", new(int))
		for _, err := range []error{listing, ending, getting, h.Put("seen", "key", 1), h.Prepare(), f.Recover()} {
			equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "not yet converted"), true)
		}
		equal(t, "the history", f.stored(), stored)
	}
}

func TestWithoutAHistoryNothingIsWritten(t *testing.T) {
	home := t.TempDir()
	must(t, Run(t.Context(), home))
	equal(t, "a history", disk.Exists(filepath.Join(home, "history")), false)
}

func TestADamagedFormatFileMisleadsNoConversion(t *testing.T) {
	for _, harmed := range []string{"", "x\xff", "2\n", "1\n"} {
		f := load(t, 2)
		must(t, os.WriteFile(f.History().Path("format"), []byte(harmed), 0o600))
		f.convert()
		equal(t, "the changes", f.undecided(), listed)

		must(t, os.WriteFile(f.History().Path("format"), []byte(harmed), 0o600))
		stored := f.stored()
		f.convert()
		equal(t, "the history", f.stored(), stored)
	}
}

// A countdown is a context that fails once it has been asked a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptedConversionResumes(t *testing.T) {
	for format := 1; format <= 2; format++ {
		f := load(t, format)
		original := t.TempDir()
		must(t, os.CopyFS(original, os.DirFS(f.home)))
		f.convert()
		want := f.stored()
		for steps := int64(0); ; steps++ {
			must(t, errors.Join(os.RemoveAll(f.home), os.CopyFS(f.home, os.DirFS(original))))
			ctx := &countdown{Context: context.Background()}
			ctx.left.Store(steps)
			if Run(ctx, f.home) == nil {
				break
			}
			equal(t, "the history is closed", history.Open(f.home).Prepare() != nil, true)
			f.convert()
			equal(t, fmt.Sprint("the history after ", steps, " steps"), f.stored(), want)
		}
	}
}

func TestSeveralProcessesConvertAtOnce(t *testing.T) {
	f := load(t, 2)
	var processes sync.WaitGroup
	for range 8 {
		processes.Go(func() {
			if err := Run(t.Context(), f.home); err != nil {
				t.Error(err)
				return
			}
			if err := disk.Open(f.home).Recover(); err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	equal(t, "the changes", f.undecided(), listed)
	equal(t, "the damage", f.History().Verify(), nil)
}

// An older emend refuses a format that it does not know, and needs the folder "drafts" for all else.
func TestALivingOlderProcessIsAwaitedAndShutOut(t *testing.T) {
	holders := map[int]func(f *fixture) (unlock func()){
		1: func(f *fixture) func() {
			lock := flock.New(f.History().Path("locks", "7"))
			must(t, lock.Lock())
			return func() { must(t, lock.Close()) }
		},
		2: func(f *fixture) func() { // its locks are those of today
			other := disk.Open(t.TempDir())
			must(t, errors.Join(other.History().Prepare(), os.Link(f.find("lock"), other.History().Path("lock"))))
			unlock, err := other.Lock(t.Context(), []string{"any"})
			must(t, err)
			return unlock
		},
	}
	for format, hold := range holders {
		f := load(t, format)
		must(t, os.MkdirAll(f.History().Path("drafts"), 0o700))
		journal := "journal/" + filepath.Base(f.find("journal/*"))
		written := f.stored()[journal]
		unlock := hold(f)
		impatient, cancel := context.WithCancel(t.Context())
		cancel()
		err := Run(impatient, f.home)
		equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "an older emend is still writing"), true)
		equal(t, "the format, its journal and its drafts",
			[]any{f.stored()["format"], f.stored()[journal], disk.Exists(f.History().Path("drafts"))},
			[]any{"3 converting\n", written, false})
		unlock()
		f.convert()
		must(t, f.Recover())
		equal(t, "its file", f.read("first"), "old\n")
	}
}

func TestDamageToFormat2BringsNothingBack(t *testing.T) {
	for pattern, lost := range map[string][]string{
		"records/changes/*partial*":     {"partial"},
		"records/changes-ended/*late-*": {"late"},
		"records/changes-cursor/*":      {"late", "unfolded"},
		"index":                         {"late", "unfolded"},
	} {
		f := load(t, 2)
		must(t, os.WriteFile(f.find(pattern), nil, 0o600))
		f.convert()
		equal(t, "the changes without "+pattern, f.undecided(), without(listed, lost...))
	}
}

func TestADamagedOrLostEntryStaysReported(t *testing.T) {
	for format := 1; format <= 2; format++ {
		f := load(t, format)
		paths, err := filepath.Glob(f.History().Path("entries", "*"))
		must(t, err)
		must(t, errors.Join(os.Truncate(paths[1], 150), os.Remove(paths[2])))
		f.convert()
		var damaged []string
		for _, entry := range f.entries() {
			if entry.Damage != nil {
				damaged = append(damaged, f.History().Path("entries", entry.ID))
			}
		}
		equal(t, "the damaged entries", damaged, paths[1:1+format]) // format 1 had no index to tell a loss
	}
}
