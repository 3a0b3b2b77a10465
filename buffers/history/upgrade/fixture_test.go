package upgrade

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/history/upgrade/upgradetest"
	"emend/edits/diff"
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

type fixture struct {
	*disk.Store
	t          *testing.T
	home, root string
}

// load returns a history that is not yet converted. Its files are in a git working tree.
func load(t *testing.T, format int) *fixture {
	f := &fixture{t: t, home: t.TempDir(), root: t.TempDir()}
	f.Store = disk.Open(f.home)
	upgradetest.Load(t, format, f.home, f.root)
	must(t, os.Mkdir(filepath.Join(f.root, ".git"), 0o700))
	must(t, os.WriteFile(filepath.Join(f.root, ".git", "HEAD"), nil, 0o600))
	return f
}

func converted(t *testing.T, format int) *fixture {
	f := load(t, format)
	f.convert()
	return f
}

func (f *fixture) convert() {
	f.t.Helper()
	must(f.t, Run(f.t.Context(), f.home))
}

// find returns the only path in the history that matches a pattern.
func (f *fixture) find(pattern string) string {
	f.t.Helper()
	paths, err := filepath.Glob(f.History().Path(pattern))
	must(f.t, err)
	equal(f.t, "the files that match "+pattern, len(paths), 1)
	return paths[0]
}

func (f *fixture) read(name string) string {
	data, err := os.ReadFile(filepath.Join(f.root, name))
	must(f.t, err)
	return string(data)
}

// stored returns every file of the history.
func (f *fixture) stored() map[string]string {
	files, folder := map[string]string{}, os.DirFS(f.History().Path())
	must(f.t, fs.WalkDir(folder, ".", func(name string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			var data []byte
			data, err = fs.ReadFile(folder, name)
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func (f *fixture) entries() (all []history.Entry) {
	f.t.Helper()
	for entry, err := range f.History().After(history.Cursor{}) {
		must(f.t, err)
		all = append(all, entry)
	}
	return all
}

func (f *fixture) name(path string) string {
	name, err := filepath.Rel(f.root, path)
	must(f.t, err)
	return filepath.ToSlash(name)
}

// undecided lists the lines and the operations of the agents' steps that no keep names.
func (f *fixture) undecided() (listed []string) {
	f.t.Helper()
	entries := f.entries()
	var keeps []history.Lines
	for _, entry := range entries {
		keeps = append(keeps, entry.Keeps...)
	}
	for _, entry := range entries {
		for i, file := range entry.Files {
			if entry.Author != history.ByAgent || entry.Kept || file.MovedTo > 0 {
				continue
			}
			isKept := func(part history.Part, isAdded bool, line int) bool {
				return slices.ContainsFunc(keeps, func(lines history.Lines) bool {
					ranges := lines.Removed
					if isAdded {
						ranges = lines.Added
					}
					return lines.Step == entry.ID && lines.Path == file.Path && lines.Part == part &&
						slices.ContainsFunc(ranges, func(r history.Range) bool { return r[0] <= line && line < r[1] })
				})
			}
			if left := f.undecidedOf(entry, i, isKept); len(left) > 0 {
				listed = append(listed, f.name(file.Path)+": "+strings.Join(left, " "))
			}
		}
	}
	return listed
}

func (f *fixture) undecidedOf(
	entry history.Entry, index int, isKept func(part history.Part, isAdded bool, line int) bool,
) (left []string) {
	file := entry.Files[index]
	before, after, err := f.Contents(entry, index, "")
	must(f.t, err)
	if former := formerName(entry.Files, index); former >= 0 {
		before, _, err = f.Contents(entry, former, "")
		must(f.t, err)
	}
	if (file.Created || file.Deleted) && !isKept(history.NamePart, file.Created, 0) {
		left = append(left, "name")
	}
	for _, h := range lineHunks(before.Text, diff.Lines(before.Text, after.Text)) {
		for line := h.from[0]; line < h.from[1]; line++ {
			if !isKept(history.TextPart, false, line) {
				left = append(left, fmt.Sprint("-", strings.Split(before.Text, "\n")[line]))
			}
		}
		for line := h.to[0]; line < h.to[1]; line++ {
			if !isKept(history.TextPart, true, line) {
				left = append(left, fmt.Sprint("+", strings.Split(after.Text, "\n")[line]))
			}
		}
	}
	return left
}
