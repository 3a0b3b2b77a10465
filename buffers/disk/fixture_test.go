package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

type tree = map[string]string

// A fixture is a folder of files and a store with a home of its own.
type fixture struct {
	*Store
	t          *testing.T
	home, work string
}

func must(t *testing.T, err error) {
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

func refused(t *testing.T, err error, code edits.Code, words string) {
	t.Helper()
	if err == nil || edits.AsFailure(err, "").Code != code || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %s with %q", err, code, words)
	}
}

func newFixture(t *testing.T, files tree) *fixture {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{t: t, home: filepath.Join(top, "home"), work: filepath.Join(top, "work")}
	f.Store = Open(f.home)
	must(t, os.Mkdir(f.work, 0o755))
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

// restart replaces the store with one that remembers nothing, as in a new process.
func (f *fixture) restart() { f.Store = Open(f.home) }

func (f *fixture) path(name string) string { return filepath.Join(f.work, name) }

func (f *fixture) write(name, text string) {
	must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	must(f.t, os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) read(name string) *File {
	file, err := ReadAny(f.path(name), anySize)
	must(f.t, err)
	return file
}

func filesIn(t *testing.T, folder string) tree {
	files := tree{}
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func (f *fixture) want(files tree) {
	f.t.Helper()
	equal(f.t, "the files", filesIn(f.t, f.work), files)
}

// edit returns the change that gives a file a text, and creates it if need be.
func (f *fixture) edit(name, text string) Change {
	file := f.read(name)
	return Change{File: file, Edits: diff.Lines(file.Text, text)}
}

func (f *fixture) delete(name string) Change { return Change{File: f.read(name), Delete: true} }

func (f *fixture) move(from, to, text string) []Change {
	source := f.read(from)
	return []Change{
		{File: source, Delete: true},
		{File: f.read(to), From: source, Edits: diff.Lines(source.Text, text)},
	}
}

func (f *fixture) buffer(name, before, after string) BufferChange {
	return BufferChange{Path: f.path(name), Before: before, Edits: diff.Lines(before, after)}
}

func (f *fixture) stage(changes ...Change) *Transaction {
	f.t.Helper()
	must(f.t, f.History().Prepare())
	must(f.t, Check(changes))
	transaction, err := f.Stage(history.Entry{Command: "test"}, changes)
	must(f.t, err)
	return transaction
}

func (f *fixture) commit(changes []Change, buffers ...BufferChange) history.Entry {
	f.t.Helper()
	transaction := f.stage(changes...)
	must(f.t, transaction.Commit(buffers))
	return f.entry(transaction.ID())
}

func (f *fixture) entry(id string) history.Entry {
	f.t.Helper()
	entries := f.entries()
	return entries[slices.IndexFunc(entries, func(entry history.Entry) bool { return entry.ID == id })]
}

func (f *fixture) entries() (entries []history.Entry) {
	for entry, err := range f.History().Entries() {
		must(f.t, err)
		entries = append(entries, entry)
	}
	return entries
}

// texts returns the bytes of each of an entry's files before, and its text afterwards.
func (f *fixture) texts(entry history.Entry) map[string][2]string {
	f.t.Helper()
	found := map[string][2]string{}
	for i, file := range entry.Files {
		name := filepath.ToSlash(strings.TrimPrefix(filepath.Clean(file.Path), f.work))[1:]
		before, after, err := f.Contents(entry, i, f.read(name).Text)
		must(f.t, err)
		if !after.Exists {
			after = before
		}
		found[name] = [2]string{before.Bytes(), after.Text}
	}
	return found
}

func (f *fixture) wantNoJournal() {
	f.t.Helper()
	names, err := f.History().Journals()
	must(f.t, err)
	equal(f.t, "the journals", len(names), 0)
}
