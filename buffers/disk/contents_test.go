package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/buffers/history"
)

// A fileState is all that a caller sees of a File.
type fileState struct {
	Exists      bool
	Bytes, Text string
	Encoding    Encoding
	Mode        fs.FileMode
	FromBuffer  bool
}

func stateOf(file *File) fileState {
	mode := file.Mode
	if runtime.GOOS == "windows" {
		mode &= 0o200 // it knows only whether a file is read-only
	}
	return fileState{file.Exists, file.Bytes(), file.Text, file.Encoding, mode, file.FromBuffer}
}

func (f *fixture) contents(entry history.Entry, index int) (before, after *File) {
	f.t.Helper()
	current, err := ReadEntry(entry.Files[index].Path, anySize)
	must(f.t, err)
	before, after, err = f.Contents(entry, index, current.Text)
	must(f.t, err)
	return before, after
}

func (f *fixture) wantContents(entry history.Entry, index int, before, after *File) {
	f.t.Helper()
	gotBefore, gotAfter := f.contents(entry, index)
	equal(f.t, "the file before", stateOf(gotBefore), stateOf(before))
	equal(f.t, "the file afterwards", stateOf(gotAfter), stateOf(after))
}

// anyBytes draws every encoding, and mixtures that are none.
var anyBytes = rapid.Custom(func(t *rapid.T) string {
	parts := rapid.SampledFrom([]string{
		"one\n", "two\r\n", "é", "\xe9", "\x00", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", wideOne, "a\x00", "\x00a",
		numbered(150),
	})
	return strings.Join(rapid.SliceOfN(parts, 0, 4).Draw(t, "parts"), "")
})

// anyState draws a file that may be missing.
func anyState(t *rapid.T, path string) *File {
	mode := rapid.SampledFrom([]fs.FileMode{0, 0o644, 0o666, 0o444, 0o777, 0o600}).Draw(t, "mode")
	if mode == 0 {
		return &File{Path: path}
	}
	return FromBytes(path, anyBytes.Draw(t, "bytes"), mode)
}

func TestATextAndItsEncodingGiveTheBytesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := anyBytes.Draw(t, "bytes")
		file := FromBytes("", raw, 0o644)
		if again := FromText("", file.Text, file.Encoding, 0o644); file.Bytes() != raw || *again != *file {
			t.Fatalf("%+v became %+v", file, again)
		}
	})
}

func TestAnyStateIsRestoredAndRecordedExactly(t *testing.T) {
	f := newFixture(t, nil)
	rapid.Check(t, func(r *rapid.T) {
		before, wanted := f.read("a"), anyState(r, f.path("a"))
		if !before.Exists && !wanted.Exists {
			return
		}
		change := Change{File: before, From: wanted, Delete: !wanted.Exists}
		if wanted.Exists {
			change.Backup = rapid.SampledFrom([]Backup{BackupPrivate, BackupNone}).Draw(r, "backup")
		}
		entry := f.commit([]Change{change})
		equal(t, "the file", stateOf(f.read("a")), stateOf(wanted))
		id, err := f.Record(history.Entry{}, []Write{{Path: before.Path, Before: before, After: wanted}})
		must(t, err)
		f.restart()
		f.wantContents(entry, 0, before, wanted)
		f.wantContents(f.entry(id), 0, before, wanted)
	})
}

func TestARestoredFileStaysTheSameFile(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n"})
	must(t, os.Link(f.path("a"), f.path("twin")))
	must(t, os.Chmod(f.path("a"), 0o444))
	f.commit([]Change{{File: f.read("a"), From: FromBytes("", wideTwo, 0o555)}})
	equal(t, "the other name", stateOf(f.read("twin")), stateOf(FromBytes("", wideTwo, 0o555)))
}

func TestAMoveOverAReadOnlyFileIsRefused(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n", "b": "two\n"})
	must(t, os.Chmod(f.path("b"), 0o444))
	refused(t, Check(f.move("a", "b", "one\n")), "PERMISSION_DENIED", "read-only")
}

func TestANewFileIsRecordedAsItReads(t *testing.T) {
	f := newFixture(t, tree{"former": wideOne})
	changes := append(f.move("former", "latter", "two\n"), f.edit("marked", "\xef\xbb\xbfone\n"))
	entry := f.commit(changes)
	f.wantContents(entry, 0, changes[0].File, &File{})
	f.wantContents(entry, 1, &File{}, f.read("latter"))
	f.wantContents(entry, 2, &File{}, f.read("marked"))
}

func TestAnEntryWithoutTheEncodingAfterwardsReadsRight(t *testing.T) {
	f := newFixture(t, tree{"a": "one\n", "b": wideOne, "former": wideOne})
	changes := append(f.move("former", "latter", "two\n"), f.move("b", "a", "two\n")...)
	entry := f.commit(append(changes, f.edit("new", "x")), f.buffer("latter", "one\n", "two\n"))
	entry.Files[4].NewMode = NewFileMode
	for i := range entry.Files {
		entry.Files[i].Disk.NewEncoding = nil
	}
	f.wantContents(entry, 1, &File{}, f.read("latter"))
	f.wantContents(entry, 3, changes[3].File, f.read("a"))
	f.wantContents(entry, 4, &File{}, FromBytes("", "x", 0o644))
}

func TestWhatIsKnownOfABuffer(t *testing.T) {
	f := newFixture(t, tree{"written": wideOne, "latin": "caf\xe9\n"})
	latin := f.read("latin")
	open, written := f.buffer("open", "typed\n", "edited\n"), f.buffer("written", "one\ntyped\n", "two\ntyped\n")
	open.Saved, written.Saved = "saved\n", "one\n"
	entry := f.commit([]Change{f.edit("written", "two\n"), f.delete("latin")},
		open, written, BufferChange{Path: latin.Path, Before: "caf\ufffd\n", Deleted: true})
	must(t, f.Amend(entry.ID, []BufferChange{f.buffer("open", "typed\n", "formatted\n")}))
	f.restart()
	entry = f.entry(entry.ID)
	f.wantContents(entry, 0, FromText("", "one\ntyped\n", UTF16LE, 0o644), FromText("", "two\ntyped\n", UTF16LE, 0o644))
	f.wantContents(entry, 1, latin, &File{})
	f.wantContents(entry, 2,
		&File{Exists: true, Text: "typed\n", FromBuffer: true},
		&File{Exists: true, Text: "formatted\n", FromBuffer: true})
	for index, want := range map[int]string{0: "one\n", 2: "saved\n"} {
		saved, err := f.History().Text(entry.Files[index].Saved)
		equal(t, "the saved text", []any{saved, err}, []any{want, nil})
	}
}

func TestABackupThatWasNotKeptIsToldFromOneThatIsLost(t *testing.T) {
	f := newFixture(t, tree{"a": "1", "b": "1", "c": "1", "d": "1", "e": "1"})
	changes := []Change{f.edit("a", "2"), f.delete("b"), f.edit("c", "2"), f.delete("d"), f.delete("e")}
	changes[0].Backup, changes[1].Backup = BackupNone, BackupNone
	entry := f.commit(changes)
	backup := func(index int) string { return f.History().BackupPath(entry.ID, entry.Files[index]) }
	must(t, errors.Join(os.Remove(backup(2)), os.Remove(backup(3)), os.WriteFile(backup(4), []byte("x"), 0o600)))
	wanted := []error{ErrNoBackup, ErrNoBackup, history.ErrNotFound, history.ErrNotFound, history.ErrDamaged}
	for i, want := range wanted {
		_, _, err := f.Contents(entry, i, "changed since")
		for _, kind := range []error{ErrNoBackup, history.ErrNotFound, history.ErrDamaged} {
			equal(t, fmt.Sprint(err, " is ", kind), errors.Is(err, kind), errors.Is(want, kind))
		}
	}
}

func TestAStepNeedsNoWrites(t *testing.T) {
	f := newFixture(t, nil)
	id, err := f.Record(history.Entry{Command: history.Prompt, Turn: "7"}, nil)
	must(t, err)
	f.restart()
	entry := f.entries()[0]
	equal(t, "the entry", []any{entry.ID, entry.Turn, entry.Damage, len(entry.Files)}, []any{id, "7", nil, 0})
}

func TestARecordedTextIsStoredAsAChangeOfTheEarlierOne(t *testing.T) {
	for _, encoding := range []Encoding{UTF8, UTF8BOM, UTF16LE} {
		f := newFixture(t, nil)
		before := FromText("", numbered(2000), encoding, 0o644)
		after := FromText("", strings.Replace(before.Text, "001000", "edited", 1), encoding, 0o644)
		id, err := f.Record(history.Entry{}, []Write{
			{Path: f.path("a"), Before: before, MovedTo: 2}, {Path: f.path("b"), After: after, MovedIn: true},
		})
		must(t, err)
		f.restart()
		entry := f.entry(id)
		f.wantContents(entry, 1, &File{}, after)
		stored := filesIn(t, f.History().Path("texts"))[entry.Files[1].Disk.After]
		equal(t, "it is small, and moved in", []bool{len(stored) < 200, entry.Files[1].MovedIn}, []bool{true, true})
	}
}

func TestManyFilesThatAreAlikeAreAllRecorded(t *testing.T) {
	f, text := newFixture(t, nil), numbered(150)
	version := func(number int) *File { return FromBytes("", fmt.Sprintln(number)+text, 0o644) }
	writes := make([]Write, 1000)
	for i := range writes {
		writes[i] = Write{Path: f.path(fmt.Sprint(i)), Before: version(i / 2), After: version(i/2 + 1)}
	}
	id, err := f.Record(history.Entry{}, writes)
	must(t, err)
	entry := f.entry(id)
	for i, write := range writes {
		f.restart()
		f.wantContents(entry, i, write.Before, write.After)
	}
}

func BenchmarkRecordingThousandsOfFiles(b *testing.B) {
	store, text := Open(b.TempDir()), numbered(200)
	for round := 0; b.Loop(); round++ {
		writes := make([]Write, 5000)
		for i := range writes {
			older := fmt.Sprintln(round, i) + text
			writes[i] = Write{
				Path: fmt.Sprint("/", i), Before: FromBytes("", older, 0o644),
				After: FromBytes("", older+"more\n", 0o644),
			}
		}
		if _, err := store.Record(history.Entry{}, writes); err != nil {
			b.Fatal(err)
		}
	}
}
