package disk

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"emend/buffers/history"
	"emend/edits"
)

const (
	wideOne = "\xff\xfeo\x00n\x00e\x00\n\x00"
	wideTwo = "\xff\xfet\x00w\x00o\x00\n\x00"
)

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %06d of a file with some words\n", i)
	}
	return text.String()
}

func lineCounts(entry history.Entry) (counts [][2]int) {
	for _, file := range entry.Files {
		counts = append(counts, [2]int{file.Added, file.Removed})
	}
	return counts
}

func TestEveryKindOfChangeIsRecorded(t *testing.T) {
	f := newFixture(t, tree{
		"plain": "one\n", "wide": wideOne, "doomed": "a\nb\n", "former": "one\nmore\n", "bin": "\x00",
	})
	changes := append(f.move("former", "new/latter", "two\nmore\n"), f.move("bin", "bin2", "\x00")...)
	changes = append(changes,
		f.edit("plain", "two\n2\n"), f.edit("wide", "two\n"), f.delete("doomed"), f.edit("add", "x"))
	entry := f.commit(changes, f.buffer("open", "typed\n", "typed\nmore\n"))
	f.want(tree{"plain": "two\n2\n", "wide": wideTwo, "new/latter": "two\nmore\n", "bin2": "\x00", "add": "x"})
	f.restart()
	equal(t, "the texts", f.texts(entry), map[string][2]string{
		"former": {"one\nmore\n", "one\nmore\n"}, "new/latter": {"", "two\nmore\n"},
		"bin": {"\x00", "\x00"}, "bin2": {"", "\x00"},
		"plain": {"one\n", "two\n2\n"}, "wide": {wideOne, "two\n"}, "doomed": {"a\nb\n", "a\nb\n"}, "add": {"", "x"},
		"open": {"typed\n", "typed\nmore\n"},
	})
	equal(t, "the moves", []int{entry.Files[0].MovedTo, entry.Files[2].MovedTo, entry.Files[6].MovedTo}, []int{2, 4, 0})
	equal(t, "the lines", lineCounts(entry), [][2]int{{}, {1, 1}, {}, {}, {2, 1}, {1, 1}, {0, 2}, {1, 0}, {1, 0}})
	f.wantNoJournal()
}

func TestAFileThatTakesAnotherEncodingIsUndoneToItsBytes(t *testing.T) {
	for _, backup := range []Backup{BackupPrivate, BackupNone} {
		f := newFixture(t, tree{"a": wideOne, "b": "\xef\xbb\xbfother\n"})
		source := f.read("b")
		entry := f.commit([]Change{
			{File: source, Delete: true}, {File: f.read("a"), From: source, Backup: backup},
		})
		f.want(tree{"a": "\xef\xbb\xbfother\n"})
		before, _, err := f.Contents(entry, 1, "other\n")
		must(t, err)
		f.commit([]Change{{File: f.read("a"), From: before}})
		f.want(tree{"a": wideOne})
	}
}

func TestABufferAndItsFileAreOneFileOfTheEntry(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n", "gone": wideOne, "former": "one\n"})
	transaction := f.stage(append(f.move("former", "latter", "two\n"), f.edit("a", "two\n"), f.delete("gone"))...)
	must(t, transaction.Commit([]BufferChange{
		f.buffer("a", "one\ntyped\n", "two\ntyped\n"),
		{Path: f.path("gone"), Before: "one\ntyped\n", Deleted: true},
		{Path: f.path("former"), Before: "one\ntyped\n", Deleted: true},
		f.buffer("latter", "one\ntyped\n", "two\ntyped\n"),
	}))
	f.want(tree{"a": "two\n", "latter": "two\n"})
	must(t, f.Amend(transaction.ID(), []BufferChange{f.buffer("a", "one\ntyped\n", "TWO\ntyped\n")}))
	f.restart()
	entry := f.entry(transaction.ID())
	equal(t, "the texts", f.texts(entry), map[string][2]string{
		"a": {"one\ntyped\n", "TWO\ntyped\n"}, "gone": {encode("one\ntyped\n", UTF16LE), "one\ntyped\n"},
		"former": {"one\ntyped\n", "one\ntyped\n"}, "latter": {"", "two\ntyped\n"},
	})
	equal(t, "the lines", lineCounts(entry), [][2]int{{}, {1, 1}, {1, 1}, {0, 2}})
	equal(t, "the backup of an open file", transaction.BackupPath(2), "")
}

func TestTheHistoryGrowsWithTheChange(t *testing.T) {
	oneLine := strings.ReplaceAll(numbered(27_000), "\n", " ")
	for name, text := range map[string]string{"lines": numbered(27_000), "one line": oneLine} {
		for _, writesFile := range []bool{false, true} {
			f := newFixture(t, tree{"a": text})
			buffer, saved := text, text
			for i := range 20 {
				buffer = strings.Replace(buffer, fmt.Sprintf("%06d", 26_000-i), "typed", 1)
				word := fmt.Sprintf("%06d", 1000*i)
				at := strings.Index(buffer, word)
				change := []edits.Edit{{Start: at, End: at + len(word), New: "edited"}}
				var changes []Change
				if writesFile {
					changes = []Change{{File: f.read("a"), Edits: change}}
					saved = edits.Apply(saved, change)
				}
				f.commit(changes, BufferChange{Path: f.path("a"), Before: buffer, Edits: change})
				buffer = edits.Apply(buffer, change)
			}
			f.want(tree{"a": saved})
			size := 0
			for _, data := range filesIn(t, f.home) {
				size += len(data)
			}
			if size > len(text)*5/4 {
				t.Errorf("%s, writing the file %t: %d bytes for a text of %d", name, writesFile, size, len(text))
			}
			f.restart()
			equal(t, "the last text", f.texts(f.entries()[0])["a"][1] == buffer, true)
		}
	}
}

func TestBackups(t *testing.T) {
	f := newFixture(t, tree{"a": "0\n", "b": "b\n"})
	next := func(text string, backup Backup) *Transaction {
		change := f.edit("a", text)
		change.Backup = backup
		transaction := f.stage(change)
		must(t, transaction.Commit(nil))
		return transaction
	}
	private, err := os.ReadFile(next("1\n", BackupPrivate).BackupPath(0))
	must(t, err)
	equal(t, "the private backup", string(private), "0\n")
	beside := next("2\n", BackupBeside)
	equal(t, "the paths", []string{beside.BackupPath(0), next("3\n", BackupBeside).BackupPath(0)},
		[]string{f.path("a.bak"), f.path("a.bak.1")})
	equal(t, "the files of the entry", len(f.entry(beside.ID()).Files), 1)

	none := next("4\n", BackupNone)
	equal(t, "the path", none.BackupPath(0), "")
	equal(t, "the texts", f.texts(f.entry(none.ID()))["a"], [2]string{"3\n", "4\n"})
	_, _, err = f.Contents(f.entry(none.ID()), 0, "changed\n")
	refused(t, err, edits.Conflict, "no backup was kept")

	moves := f.move("b", "c", "b\nmore\n")
	moves[0].Backup = BackupNone
	equal(t, "the texts of a move", f.texts(f.commit(moves)),
		map[string][2]string{"b": {"b\n", "b\n"}, "c": {"", "b\nmore\n"}})
	moves = f.move("c", "d", "b\nmore\n")
	moves[0].Backup = BackupNone
	entry := f.commit(moves, BufferChange{Path: f.path("c"), Before: "typed\n", Deleted: true})
	equal(t, "the texts of a moved buffer", f.texts(entry)["c"], [2]string{"typed\n", "typed\n"})

	_, _, err = f.Contents(f.commit([]Change{{File: f.read("d"), Delete: true, Backup: BackupNone}}), 0, "")
	refused(t, err, edits.Conflict, "no backup was kept")
	f.want(tree{"a": "4\n", "a.bak": "1\n", "a.bak.1": "2\n"})
}

func TestDamageIsReportedAndNeverTrusted(t *testing.T) {
	large := numbered(200)
	f := newFixture(t, tree{"closed": "one\n"})
	f.commit(nil, f.buffer("open", large, large+"older\n"))
	entry := f.commit([]Change{f.edit("closed", "two\n")}, f.buffer("open", large+"typed\n", large+"edited\n"))
	for name, data := range filesIn(t, f.History().Path()) {
		folder, base := filepath.Split(name)
		if folder == "" || folder == "entries/" && base != entry.ID {
			continue
		}
		harms := []string{"", data[:len(data)/2], data[:len(data)-1], "x" + data}
		for at := 0; at < len(data); at += 1 + len(data)/40 {
			harms = append(harms, data[:at]+string(data[at]^1)+data[at+1:])
		}
		for _, harmed := range harms {
			must(t, os.WriteFile(f.History().Path(name), []byte(harmed), 0o600))
			f.restart()
			newest := f.entries()[0]
			equal(t, "the newest entry", newest.ID, entry.ID)
			_, _, closedErr := f.Contents(newest, 0, "")
			_, _, openErr := f.Contents(newest, 1, "")
			err := errors.Join(closedErr, openErr)
			if !errors.Is(err, history.ErrDamaged) && !errors.Is(err, history.ErrNotFound) {
				t.Fatalf("%s as %q gives %v", name, harmed, err)
			}
		}
		must(t, os.WriteFile(f.History().Path(name), []byte(data), 0o600))
	}
}

func TestAChangeMeanwhileStopsTheWholeTransaction(t *testing.T) {
	for _, meanwhile := range []tree{{"b": "by hand\n"}, {"b": "ONE\n"}, {"new/c": "taken\n"}} {
		files := tree{"a": "one\n", "b": "one\n", "d": "one\n"}
		f := newFixture(t, files)
		transaction := f.stage(f.edit("a", "two\n"), f.delete("d"), f.edit("b", "two\n"), f.edit("new/c", "two\n"))
		for name, text := range meanwhile {
			f.write(name, text)
		}
		if err := transaction.Commit(nil); !errors.Is(err, ErrChanged) {
			t.Fatalf("after %v: %v", meanwhile, err)
		}
		maps.Copy(files, meanwhile)
		f.want(files)
		equal(t, "the entries", len(f.entries()), 0)
		f.wantNoJournal()
	}
}

func TestASaveThatLeavesNoTraceButItsBytesIsKept(t *testing.T) {
	for _, deletes := range []bool{false, true} {
		f := newFixture(t, tree{"a": "one\n"})
		change := f.edit("a", "two\n")
		change.Delete = deletes
		transaction := f.stage(change)
		f.write("a", "ONE\n")
		must(t, os.Chtimes(f.path("a"), time.Time{}, change.File.info.ModTime()))
		equal(t, "the commit is overtaken", errors.Is(transaction.Commit(nil), ErrChanged), true)
		f.want(tree{"a": "ONE\n"})
	}
}

func TestASaveJustBeforeTheRenameIsPutBack(t *testing.T) {
	for name, rename := range map[string]func(*staged) error{"replace": (*staged).replace, "delete": (*staged).delete} {
		for _, byRename := range []bool{false, true} {
			f := newFixture(t, tree{"a": "one\n"})
			transaction := f.stage(f.edit("a", "two\n"))
			if byRename {
				must(t, os.Remove(f.path("a")))
			}
			f.write("a", "one\ntyped\n")
			equal(t, name+" is overtaken", errors.Is(rename(transaction.changes[0]), ErrChanged), true)
			transaction.Abort()
			f.want(tree{"a": "one\ntyped\n"})
		}
	}
}

func TestAbortLeavesNothing(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n"})
	f.stage(f.edit("a", "two\n"), f.edit("new/deep/b", "two\n")).Abort()
	f.want(tree{"a": "one\n"})
	equal(t, "the new folder exists", Exists(f.path("new")), false)
	equal(t, "the backups", filesIn(t, f.History().Path("backups")), tree{})
	f.wantNoJournal()
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n", "latin": "caf\xe9\n", "bin": "\x00", "locked": "one\n"})
	must(t, os.Chmod(f.path("locked"), 0o444))
	must(t, os.Link(f.path("a"), f.path("twin")))
	check := func(change Change) error { return Check([]Change{change}) }
	refused(t, check(f.edit("locked", "two\n")), edits.PermissionDenied, "read-only")
	refused(t, check(f.edit("a", "\x00")), edits.InvalidEncoding, "NUL")
	refused(t, check(f.edit("a", "\xe9")), edits.InvalidEncoding, "not UTF-8")
	refused(t, check(f.edit("latin", "café\n")), edits.InvalidEncoding, "ASCII")
	refused(t, check(f.edit("bin", "text")), edits.InvalidEncoding, "binary")
	refused(t, check(f.edit("a/b", "text")), edits.FileExists, "is a file")
	_, err := f.Stage(history.Entry{}, []Change{f.edit("a", "2"), f.edit("twin", "3")})
	refused(t, err, edits.ValidationFailed, "hard links")
	_, err = f.Stage(history.Entry{}, []Change{f.edit("both/a", "2"), f.edit("both", "3")})
	refused(t, err, edits.ValidationFailed, "both a file and a folder")
	_, err = Read(f.path("bin"), anySize)
	refused(t, err, edits.InvalidEncoding, "NUL")
	_, err = Read(f.path("a"), 1)
	refused(t, err, edits.LimitExceeded, "limit")
	_, err = Read(f.work, anySize)
	refused(t, err, edits.ValidationFailed, "folder")
}

func TestRecordTouchesNoFile(t *testing.T) {
	f := newFixture(t, tree{"a": "now"})
	file := func(raw string) *File { return FromBytes("", raw, 0o644) }
	id, err := f.Record(history.Entry{Command: "shell", Agent: "Codex", Explanation: "why", Turn: "7"}, []Write{
		{Path: f.path("a"), Before: file(wideOne), After: file(wideTwo)},
		{Path: f.path("former"), Before: file("one\nmore\n"), MovedTo: 3},
		{Path: f.path("latter"), Before: &File{}, After: file("two\nmore\n")},
		{Path: f.path("gone"), Before: file("\x00")},
		{Path: f.path("added"), After: file("x\n")},
	})
	must(t, err)
	f.want(tree{"a": "now"})
	f.restart()
	entry := f.entry(id)
	equal(t, "who", []string{entry.Agent, entry.Explanation, entry.Turn}, []string{"Codex", "why", "7"})
	equal(t, "the texts", f.texts(entry), map[string][2]string{
		"a": {wideOne, "two\n"}, "former": {"one\nmore\n", "one\nmore\n"}, "latter": {"", "two\nmore\n"},
		"gone": {"\x00", "\x00"}, "added": {"", "x\n"},
	})
	equal(t, "the lines", lineCounts(entry), [][2]int{{1, 1}, {}, {1, 1}, {}, {1, 0}})
}

func TestHoldsForgivesWhatEditorsChangeAsTheyLoad(t *testing.T) {
	for _, test := range []struct {
		raw, buffer string
		want        bool
	}{
		{"a\n", "a\n", true}, {"a\r\nb\n", "a\nb\n", true}, {"", "\n", true}, {wideOne, "one\n", true},
		{"caf\xe9\n", "caf\ufffd\n", true}, {"caf\xe9\n", "café\n", true},
		{"café\n", "cafè\n", false}, {"a\n", "a\n\n", false}, {"\n", "", false}, {"\x00", "\x00", false},
	} {
		if got := FromBytes("", test.raw, 0).Holds(test.buffer); got != test.want {
			t.Errorf("%q holds %q: %t", test.raw, test.buffer, got)
		}
	}
}

func TestDigestsAreOfTheBytes(t *testing.T) {
	change := newFixture(t, tree{"a": wideOne}).edit("a", "two\n")
	equal(t, "before", change.File.Digest(), fmt.Sprintf("%x", sha256.Sum256([]byte(wideOne))))
	equal(t, "after", change.Digest(), fmt.Sprintf("%x", sha256.Sum256([]byte(wideTwo))))
}

// cloudFile is what Windows says of a file in OneDrive.
type cloudFile struct{ os.FileInfo }

func (cloudFile) Mode() os.FileMode { return os.ModeIrregular | 0o666 }

func TestACloudFileIsAPlainFile(t *testing.T) { equal(t, "the mode", modeOf(cloudFile{}), 0o666) }
