package hosts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/lsp/policy"
)

// A fixture is a user's home with a project in it.
type fixture struct {
	t          *testing.T
	home, root string
}

func newFixture(t *testing.T, files ...string) *fixture {
	home := policy.CanonicalOrSame(t.TempDir())
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"CLAUDE", "CODEX", "GEMINI", "SANDBOX", "XDG_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "") // for the clean-up
				must(t, os.Unsetenv(name))
			}
		}
	}
	t.Setenv("HOME", home)
	f := &fixture{t: t, home: home, root: filepath.Join(home, "project")}
	must(t, os.Mkdir(f.root, 0o755))
	for pair := range slices.Chunk(files, 2) {
		f.write(pair[0], pair[1])
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) write(name, text string) {
	must(f.t, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	must(f.t, os.WriteFile(f.path(name), []byte(text), 0o644))
}

func (f *fixture) read(name string) string { return readText(f.path(name)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("no %q in:\n%s", phrase, text)
		}
	}
}
