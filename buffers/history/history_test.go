package history

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

// reopen returns a store that remembers nothing, as in a new process.
func reopen(s *Store) *Store { return &Store{root: s.root} }

// commit writes a journal as far as its commit.
func commit(s *Store, entry Entry) (*Journal, error) {
	if entry.ID == "" {
		s.Stamp(&entry)
	}
	journal := s.NewJournal(entry)
	journal.Committed = true
	return journal, errors.Join(s.Prepare(), journal.Write(), journal.Close())
}

func add(t testing.TB, s *Store, entry Entry) string {
	t.Helper()
	journal, err := commit(s, entry)
	must(t, err)
	must(t, journal.Publish(0))
	return journal.ID
}

func collect(t *testing.T, entries func(func(Entry, error) bool)) (all []Entry) {
	t.Helper()
	for entry, err := range entries {
		must(t, err)
		all = append(all, entry)
	}
	return all
}

// states gives each entry as its command and its state.
func states(t *testing.T, entries func(func(Entry, error) bool)) (all []string) {
	t.Helper()
	for _, entry := range collect(t, entries) {
		switch {
		case errors.Is(entry.Damage, ErrDamaged):
			all = append(all, "damaged")
		case entry.Undone:
			all = append(all, entry.Command+" undone")
		default:
			all = append(all, entry.Command)
		}
	}
	return all
}

func TestReadingLeavesNoTrace(t *testing.T) {
	s := Open(t.TempDir())
	equal(t, "the entries", len(collect(t, s.Entries()))+len(collect(t, s.After(Cursor{}))), 0)
	found, err := s.Get("seen", "key", new(int))
	equal(t, "a record", []any{found, err}, []any{false, nil})
	must(t, s.Delete("seen", "key"))
	for record := range s.List("seen", "") {
		t.Errorf("listed %v", record)
	}
	for _, version := range []string{VersionOf(""), "../format", ""} {
		_, err = s.Text(version)
		equal(t, "a text is not found", errors.Is(err, ErrNotFound), true)
	}
	_, err = os.Stat(s.root)
	equal(t, "the folder is missing", os.IsNotExist(err), true)
}

func newest(s *Store) (Entry, error) {
	for entry, err := range s.Entries() {
		return entry, err
	}
	return Entry{}, ErrNotFound
}

func TestAnEntryComesBackAsItWasWritten(t *testing.T) {
	s := Open(t.TempDir())
	changes := []edits.Edit{{Start: 1, End: 2, New: "x\n\x00\xff"}, {Start: 3, End: 3}}
	file := File{Path: "/p/caf\xe9 %41\n", Mode: 0o644, Disk: Disk{Written: true}}
	file.Delta.SetEdits(changes)
	beside := File{Path: "/p/a.bak", Disk: Disk{Beside: true}}
	id := add(t, s, Entry{Caller: "c", Explanation: "why\n", Turn: "t", Kept: true, Files: []File{file, beside}})
	must(t, s.Amend(id, []File{{Path: "/p/open", Buffer: true}}))
	entry, err := newest(reopen(s))
	must(t, err)
	stored, err := entry.Files[0].Delta.Edits(3)
	must(t, err)
	equal(t, "the entry", []any{entry.Caller, entry.Explanation, entry.Turn, entry.Kept},
		[]any{"c", "why\n", "t", true})
	equal(t, "the files", []any{entry.Files[0].Path, stored, entry.Files[1].Path}, []any{file.Path, changes, "/p/open"})
	_, err = entry.Files[0].Delta.Edits(2)
	equal(t, "edits past the end are damage", errors.Is(err, ErrDamaged), true)
}

func TestUndoneFollowsUndosOfUndos(t *testing.T) {
	s := Open(t.TempDir())
	first, second := add(t, s, Entry{Command: "a"}), add(t, s, Entry{Command: "b"})
	add(t, s, Entry{Command: "undo a", Undoes: first})
	add(t, s, Entry{Command: "redo b", Undoes: add(t, s, Entry{Command: "undo b", Undoes: second})})
	want := []string{"a undone", "b", "undo a", "undo b undone", "redo b"}
	slices.Reverse(want)
	equal(t, "the entries", states(t, s.Entries()), want)
}

func TestSeqFollowsTheOrderOfLanding(t *testing.T) {
	s := Open(t.TempDir())
	slow, err := commit(s, Entry{Command: "begun first"})
	must(t, err)
	add(t, s, Entry{Command: "landed first"})
	seen, err := s.End()
	must(t, err)
	equal(t, "the latest", collect(t, s.Entries())[0].Cursor(), seen)
	equal(t, "what is new", states(t, s.After(seen)), nil)
	must(t, slow.Publish(0))
	equal(t, "what is new", states(t, s.After(seen)), []string{"begun first"})
	equal(t, "the entries", states(t, s.Entries()), []string{"begun first", "landed first"})
}

func TestAPollerMissesNoEntryOfOtherProcesses(t *testing.T) {
	s := Open(t.TempDir())
	var writers sync.WaitGroup
	seen, last := map[string]int{}, Cursor{}
	poll := func() {
		for _, entry := range collect(t, s.After(last)) {
			must(t, entry.Damage)
			seen[entry.Command]++
			last = entry.Cursor()
		}
	}
	for writer := range 4 {
		writers.Go(func() {
			for store, i := reopen(s), 0; i < 25; i++ {
				journal, err := commit(store, Entry{Command: fmt.Sprint(writer)})
				if err = errors.Join(err, journal.Publish(0)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 200 {
		poll()
	}
	writers.Wait()
	poll()
	equal(t, "the entries of each writer", seen, map[string]int{"0": 25, "1": 25, "2": 25, "3": 25})
}

func TestAnOwnerThatDiedAfterListingIsListedOnce(t *testing.T) {
	s := Open(t.TempDir())
	journal, err := commit(s, Entry{Command: "a"})
	must(t, errors.Join(err, s.appendToIndex(journal.ID)))
	equal(t, "the entries", states(t, s.After(Cursor{})), []string{"a"})
	names, err := s.Journals()
	must(t, err)
	found, err := s.ReadJournal(names[0])
	must(t, err)
	must(t, found.Publish(0))
	equal(t, "the entries", states(t, s.After(Cursor{})), []string{"a"})
}

// harms returns every way of cutting data, and of changing one byte of it.
func harms(data string) (harmed []string) {
	for at := range len(data) {
		harmed = append(harmed, data[:at], data[:at]+string(data[at]^1)+data[at+1:])
	}
	return harmed
}

func TestAnyHarmToAnEntryIsDamage(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{Command: "older"})
	file := File{Path: "/a"}
	file.Delta.SetEdits([]edits.Edit{{New: "text"}})
	path := s.Path(entriesFolder, add(t, s, Entry{Command: "newer", Files: []File{file}}))
	data, err := readFile(path)
	must(t, err)
	for _, harmed := range append(harms(data), data+"\n", "{"+data[1:]) {
		must(t, os.WriteFile(path, []byte(harmed), 0o600))
		equal(t, "the entries with "+harmed, states(t, s.Entries()), []string{"damaged", "older"})
	}
	must(t, os.Remove(path))
	equal(t, "the entries", states(t, reopen(s).Entries()), []string{"damaged", "older"})
	equal(t, "since", states(t, s.After(Cursor{})), []string{"older", "damaged"})
}

func TestHarmToTheIndexHidesNoEntry(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{Command: "older"})
	add(t, s, Entry{Command: "newer"})
	data, err := readFile(s.Path(indexFile))
	must(t, err)
	for _, harmed := range harms(data) {
		must(t, os.WriteFile(s.Path(indexFile), []byte(harmed), 0o600))
		equal(t, "the entries with "+harmed, states(t, reopen(s).Entries()), []string{"newer", "older"})
	}
}

func TestAnUnknownFormatIsRefused(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{})
	must(t, os.WriteFile(s.Path(formatFile), []byte("4\n"), 0o600))
	_, listing := newest(s)
	_, putting := reopen(s).PutText("text")
	for _, err := range []error{s.Prepare(), listing, putting, reopen(s).Put("kind", "key", 1)} {
		if err == nil || !strings.Contains(err.Error(), `has format "4"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestLinesAreCountedWhereverEditsFall(t *testing.T) {
	const text = "a b\nc\nd"
	for want, changes := range map[[2]int][]edits.Edit{
		{1, 1}: {{Start: 0, End: 1, New: "x"}, {Start: 2, End: 3, New: "y"}},
		{2, 0}: {{Start: 4, End: 4, New: "x\ny\n"}},
		{0, 2}: {{Start: 4, End: 7}},
		{1, 2}: {{Start: 3, End: 4}},
	} {
		var file File
		file.CountLines(text, changes)
		equal(t, fmt.Sprint(changes), [2]int{file.Added, file.Removed}, want)
	}
}

func TestRecords(t *testing.T) {
	s := Open(t.TempDir())
	long := strings.Repeat("long/", 200)
	keys := []string{"con", "a/é\xff", "a/É", "A/b", "../b", long + "1", long + "2"}
	for i, key := range keys {
		must(t, s.Put("seen", key, "older"))
		must(t, s.Put("seen", key, i))
	}
	must(t, s.Put("other", "a/x", 9))
	must(t, s.Delete("seen", "../b"))
	listed := func(prefix string) (values []int) {
		for record, err := range reopen(s).List("seen", prefix) {
			var value int
			must(t, errors.Join(err, record.Decode(&value)))
			equal(t, "the key", record.Key, keys[value])
			values = append(values, value)
		}
		slices.Sort(values)
		return values
	}
	equal(t, "the lists", [][]int{listed(""), listed("a/"), listed(long + "2"), listed("z")},
		[][]int{{0, 1, 2, 3, 5, 6}, {1, 2}, {6}, nil})

	var value int
	found, err := s.Get("seen", "A/b", &value)
	equal(t, "the record", []any{found, err, value}, []any{true, nil, 3})
	data, err := readFile(s.recordPath("seen", "A/b"))
	must(t, err)
	for _, harmed := range harms(data) {
		must(t, os.WriteFile(s.recordPath("seen", "A/b"), []byte(harmed), 0o600))
		found, err := s.Get("seen", "A/b", &value)
		equal(t, "found and damaged", []bool{found, errors.Is(err, ErrDamaged)}, []bool{false, true})
	}
}
