package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"emend/edits"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scratch(t *testing.T) string {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return folder
}

// stage stages a new first byte for each file, under locks that the returned function frees.
func stage(t *testing.T, s *Store, first string, paths ...string) (*Transaction, func()) {
	t.Helper()
	unlock, err := s.Lock(t.Context(), paths)
	must(t, err)
	var changes []Change
	for _, path := range paths {
		file, err := Read(path, anySize)
		must(t, err)
		changes = append(changes, Change{File: file, Edits: []edits.Edit{{End: min(1, len(file.Text)), New: first}}})
	}
	transaction, err := s.Stage(Entry{Command: "test"}, changes)
	must(t, err)
	return transaction, unlock
}

func ids(t *testing.T, s *Store) (found []string) {
	for entry, err := range s.History() {
		must(t, err)
		found = append(found, entry.ID)
	}
	return found
}

func TestPruningGoesByAgeAndSizeAndSparesTheNewest(t *testing.T) {
	s, path := Open(scratch(t)), filepath.Join(scratch(t), "a")
	must(t, os.WriteFile(path, make([]byte, 0), 0o644))
	var times []time.Time
	for range 5 {
		times = append(times, time.Now())
		transaction, unlock := stage(t, s, strings.Repeat("x", 100_000), path)
		must(t, transaction.Commit(nil))
		unlock()
	}
	all := ids(t, s)
	for _, step := range []struct {
		before time.Time
		size   int64
		left   int
	}{{times[0], keptBytes, 5}, {times[1], keptBytes, 4}, {times[0], 1_000_000, 2}, {times[0], 1, 1}, {time.Now(), keptBytes, 0}} {
		s.prune(step.before, step.size)
		backups, err := s.names(backupsFolder)
		if left := ids(t, s); !slices.Equal(left, all[:step.left]) || len(backups) != step.left || err != nil {
			t.Fatalf("after %+v: %v, with backups %v", step, left, backups)
		}
	}
}

func TestTheFirstWriteOfADayPrunes(t *testing.T) {
	s := Open(scratch(t))
	must(t, s.prepare())
	old := s.path(backupsFolder, idAt(time.Now().Add(-keptFor-time.Hour).UnixMicro())+"abc-0.bak")
	must(t, os.WriteFile(old, nil, 0o600))
	s.account(1)
	if exists(old) {
		t.Error("the old backup stayed")
	}
}

func TestATornOverwriteIsRolledBackButAChangeByHandIsNot(t *testing.T) {
	for left, want := range map[string]string{"XYZbefgh": "abcdefgh", "XYZbcdefgh": "abcdefgh", "XYZ by hand": "XYZ by hand"} {
		s, path := Open(scratch(t)), filepath.Join(scratch(t), "a")
		must(t, os.WriteFile(path, []byte("abcdefgh"), 0o644))
		must(t, os.Link(path, path+"-twin"))
		transaction, unlock := stage(t, s, "XYZ", path)
		must(t, transaction.append("", []string{line{Commit: &commit{[]int{0}}}.String()}))
		must(t, os.WriteFile(path, []byte(left), 0o644))

		must(t, s.Recover())
		if journals, _ := s.names(journalFolder); len(journals) != 1 {
			t.Fatal("a live transaction was recovered")
		}
		unlock()
		must(t, s.Recover())
		if file, err := Read(path+"-twin", anySize); err != nil || file.Text != want {
			t.Errorf("%q became %+v, %v", left, file, err)
		}
		if kept := exists(transaction.BackupPath(0)); kept != (left == want) {
			t.Errorf("after %q, the backup is kept: %t", left, kept)
		}
	}
}

// TestFormat1Opens holds the bytes of a stored history, which every later release must read.
func TestFormat1Opens(t *testing.T) {
	s := Open(scratch(t))
	must(t, s.prepare())
	const id = "hpn91nm5sqq7o"
	for name, text := range map[string]string{
		"backups/" + id + "-0.bak": "one\n",
		"entries/" + id: `{"entry":{"id":"` + id + `","time":"2027-01-02T05:00:00Z","command":"multi_edit","caller":"cli"}}
{"file":{"path":"/p/caf%E9","mode":420,"new_mode":420,"before":"4beaafaffddac41e","after":"0","edit_bytes":11}}
0 4 4 
two
{"file":{"path":"/p/open","buffer":true,"text_bytes":2,"edit_bytes":8}}
a
1 1 1 
b{"commit":{}}
`,
	} {
		must(t, os.WriteFile(s.path(name), []byte(text), 0o600))
	}
	entry, err := s.Entry(id)
	must(t, err)
	var got []string
	for i, file := range entry.Files {
		before, after, err := s.Texts(entry, i, "")
		must(t, err)
		got = append(got, file.Path, before.Text, after)
	}
	if want := []string{"/p/caf\xe9", "one\n", "two\n", "/p/open", "a\n", "ab\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
