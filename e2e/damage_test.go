package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func TestDamageIsReportedAndBringsNoKeptChangeBack(t *testing.T) {
	type damage struct {
		pattern string   // under the history; the last file that matches is damaged
		command []string // which needs that file
	}
	each(t, map[string]damage{
		"the index":  {"index", []string{"history"}},
		"an entry":   {"entries/*", []string{"turns"}},
		"a keep":     {"keeps/*", []string{"history"}},
		"a cache":    {"projects/*/caches/*", []string{"changes"}},
		"a snapshot": {"projects/*/snapshot/index", []string{"changes"}},
	}, func(t *testing.T, c damage) {
		// Whoever meets some of these mends them, so each reporter gets a history of its own.
		for _, reporter := range [][]string{c.command, {"doctor"}} {
			f := NewPlain(t, "kept", "old\n", "undecided", "old\n", "last", "old\n", "later", "old\n")
			shellTurn(t, f, "first", "echo new >kept; echo new >undecided")
			f.Prints("keep", "kept")
			shellTurn(t, f, "second", "echo new >last")
			Equal(t, "the changes", len(f.Changes()), 2)
			path := damageLast(t, f, c.pattern)

			out := f.Run(reporter...)
			Contains(t, "emend "+reporter[0], out.Stdout+out.Stderr, "damaged", filepath.Base(path))
			later := shellTurn(t, f, "third", "echo new >later")
			Equal(t, "a later turn", diffLines(f.Prints("show", later)), "-old +new")
			listed := f.Prints("changes", "--stat")
			Contains(t, "the changes", listed, "edited  undecided", "edited  later")
			Equal(t, "the kept change is listed", strings.Contains(listed, "edited  kept"), false)
			f.Prints("revert", "--all")
			Equal(t, "the files", f.Read("kept")+f.Read("undecided")+f.Read("later"), "new\nold\nold\n")
		}
	})
}

// damageLast changes one byte of a stored file, and returns its path.
func damageLast(t *testing.T, f *Fixture, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(f.Home, "history", pattern))
	if len(paths) == 0 {
		t.Fatalf("the history has no %s: %v", pattern, err)
	}
	path := paths[len(paths)-1]
	data := []byte(f.Read(path))
	data[len(data)*3/5] ^= 1
	return f.Write(path, string(data))
}
