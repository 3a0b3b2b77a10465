package history

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

func end(t *testing.T, s *Store) Cursor {
	t.Helper()
	cursor, err := s.End()
	must(t, err)
	return cursor
}

func isLost(s *Store, c Cursor) bool {
	var errs []error
	for _, err := range s.After(c) {
		errs = append(errs, err)
	}
	return len(errs) == 1 && errors.Is(errs[0], ErrCursorLost)
}

func TestACursorYieldsWhatIsNew(t *testing.T) {
	s := Open(t.TempDir())
	equal(t, "the end", end(t, s), Cursor{})
	slow, err := commit(s, Entry{Command: "begun first"})
	must(t, err)
	add(t, s, Entry{Command: "landed first"})
	seen := end(t, s)
	equal(t, "the cursor", collect(t, s.After(Cursor{}))[0].Cursor(), seen)
	equal(t, "what is new", states(t, s.After(seen)), nil)
	must(t, slow.Publish(0))
	equal(t, "what is new", states(t, s.After(seen)), []string{"begun first"})
	equal(t, "the entries", states(t, s.Entries()), []string{"begun first", "landed first"})

	must(t, os.RemoveAll(s.root))
	equal(t, "lost with the folder", isLost(s, seen), true)
	add(t, s, Entry{Command: "anew"})
	equal(t, "lost in a new folder", isLost(s, seen), true)
	equal(t, "the entries", states(t, s.After(Cursor{})), []string{"anew"})
}

func TestAnyHarmToTheIndexIsReportedAndMended(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{Command: "a"})
	first := end(t, s)
	add(t, s, Entry{Command: "b"})
	add(t, s, Entry{Command: "c"})
	data, err := readFile(s.Path(indexFile))
	must(t, err)
	for _, harmed := range append(harms(data), data+"x", data+data[:lineLength-1], "deleted") {
		harm := func() {
			must(t, os.WriteFile(s.Path(indexFile), []byte(harmed), 0o600))
			if harmed == "deleted" {
				must(t, os.Remove(s.Path(indexFile)))
			}
		}
		harm()
		entries := collect(t, s.Entries())
		equal(t, "the entries", []any{len(entries), errors.Is(entries[2].Mended, ErrDamaged)}, []any{3, true})
		equal(t, "the mended entries", states(t, s.Entries()), []string{"c", "b", "a"})
		harm()
		equal(t, "lost with "+harmed, isLost(s, first), true)
		all := collect(t, s.After(Cursor{}))
		equal(t, "the damage", []any{len(all), all[0].ID, errors.Is(all[0].Damage, ErrDamaged)}, []any{4, "", true})
		equal(t, "the end", end(t, s), all[3].Cursor())
		equal(t, "what follows", states(t, s.After(all[1].Cursor())), []string{"b", "c"})
		equal(t, "the mended entries", states(t, s.After(Cursor{})), []string{"a", "b", "c"})
	}
}

func TestAnIndexThatWasCutAndHasGrownHidesNoEntry(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{Command: "a"})
	first := end(t, s)
	add(t, s, Entry{Command: "b"})
	must(t, os.Truncate(s.Path(indexFile), lineLength))
	add(t, s, Entry{Command: "c"})
	equal(t, "lost", isLost(s, first), true)
	equal(t, "the entries", states(t, s.Entries()), []string{"c", "b", "a"})
}

func TestMendingLosesNoAppendOfOtherProcesses(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, Entry{})
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			store := reopen(s)
			for range 50 {
				journal, err := commit(store, Entry{Command: fmt.Sprint(writer)})
				if err = errors.Join(err, journal.Publish(0)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 20 {
		must(t, appendToFile(s.Path(indexFile), "noise"))
		for _, entry := range collect(t, s.After(Cursor{}))[1:] {
			must(t, entry.Damage)
		}
	}
	writers.Wait()
	all := states(t, s.After(Cursor{}))
	equal(t, "the entries and damage", []any{len(all), slices.Contains(all, "damaged")}, []any{201, false})
}

func TestEntriesSpanTheChunksOfTheIndex(t *testing.T) {
	s := Open(t.TempDir())
	var want []string
	for i := range 150 {
		add(t, s, Entry{Command: fmt.Sprint(i)})
		want = slices.Insert(want, 0, fmt.Sprint(i))
	}
	equal(t, "the entries", states(t, s.Entries()), want)
	data, err := os.ReadFile(s.Path(indexFile))
	must(t, err)
	data[40*lineLength+3] ^= 1
	must(t, os.WriteFile(s.Path(indexFile), data, 0o600))
	equal(t, "the entries past damage", states(t, s.Entries()), want)
}

func TestAKeepSurvivesHarmToEitherFile(t *testing.T) {
	s := Open(t.TempDir())
	const path = "/caf\xe9 %41"
	lines := []Lines{{Step: add(t, s, Entry{}), Path: path, Added: []Range{{0, 1}}}}
	id := add(t, s, Entry{Project: path, Folders: []string{path}, Keeps: lines, Releases: lines})
	equal(t, "which is a keep", []bool{IsKeep(lines[0].Step), IsKeep(id)}, []bool{false, true})
	read := func() Entry { return collect(t, s.After(Cursor{}))[1] }
	must(t, read().Mended)
	data, err := readFile(s.Path(entriesFolder, id))
	must(t, err)
	for _, file := range []string{s.Path(entriesFolder, id), s.Path(keepsFolder, id)} {
		for _, harmed := range append(harms(data), "deleted") {
			must(t, os.WriteFile(file, []byte(harmed), 0o600))
			if harmed == "deleted" {
				must(t, os.Remove(file))
			}
			keep := read()
			equal(t, "the keep", []any{keep.Project, keep.Folders, keep.Keeps, keep.Releases},
				[]any{path, []string{path}, lines, lines})
			equal(t, "it is mended", errors.Is(keep.Mended, ErrDamaged), true)
		}
		must(t, os.WriteFile(file, []byte(data), 0o600))
	}
	must(t, errors.Join(os.Remove(s.Path(entriesFolder, id)), os.Remove(s.Path(keepsFolder, id))))
	equal(t, "a lost keep", []any{read().ID, errors.Is(read().Damage, ErrDamaged)}, []any{id, true})
}
