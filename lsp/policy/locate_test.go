package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
)

// plant creates files, and links written "name -> target", under a new canonical folder, which
// it returns. In a target, $ stands for that folder.
func plant(t testing.TB, entries ...string) string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(top, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if isLink {
			must(t, os.Symlink(strings.ReplaceAll(target, "$", top), path))
		} else {
			must(t, os.WriteFile(path, nil, 0o600))
		}
	}
	return top
}

func native(path string) string { return filepath.FromSlash(path) }

func rootsIn(top string, names ...string) (scope Scope) {
	for _, name := range names {
		scope.Roots = append(scope.Roots, filepath.Join(top, name))
	}
	return scope
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, options string) *Policy {
	t.Helper()
	rules, err := Load(t.TempDir(), []byte(options))
	must(t, err)
	return rules
}

// verdict is the refusal's code, or the file's relative path with a mark if it is guarded.
func verdict(place Place, err error) string {
	switch {
	case err != nil:
		return string(edits.AsFailure(err, "not a Failure").Code)
	case place.Guarded:
		return "guarded " + place.Relative
	}
	return place.Relative
}

func wantVerdicts(t *testing.T, rules *Policy, scope Scope, top string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path := range want {
		got[path] = verdict(rules.Locate(scope, strings.Replace(path, "$/", top+"/", 1)))
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("verdicts (-want +got):\n%s", difference)
	}
}

const (
	invalid   = string(edits.ValidationFailed)
	outside   = string(edits.OutsideWorkspace)
	protected = string(edits.ProtectedPath)
)

func TestOpenFilesStandInForFolders(t *testing.T) {
	top := plant(t, "a/one", "a/same", "b/same", "a/closed", "a/.env", "a/private/x")
	files := []string{top + "/a/one", top + "/a/same", top + "/b/same", top + "/a/.env", top + "/a/private/x"}
	for i, file := range files {
		files[i] = native(file)
	}
	rules := load(t, `{"protect": ["private/x"]}`)
	wantVerdicts(t, rules, Scope{Files: files}, top, map[string]string{
		"$/a/one": "one", "one": "one", "ne": outside, "b/same": "same", "same": invalid,
		"$/a/closed": outside, "closed": outside, "$/a/.env": protected, "$/a/private/x": protected,
	})
	wantVerdicts(t, rules, Scope{Roots: []string{native(top + "/b")}, Files: files}, top,
		map[string]string{"$/a/one": outside})
}

func BenchmarkLocate(b *testing.B) {
	top := plant(b, "internal/server/handler.go")
	rules, scope := load(b, `{"protect": ["secrets/"], "allow": ["Makefile"]}`), Scope{Roots: []string{top}}
	for b.Loop() {
		if _, err := rules.Locate(scope, "internal/server/handler.go"); err != nil {
			b.Fatal(err)
		}
	}
}
