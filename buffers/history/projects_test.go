package history

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestProjectsAreListedOnce(t *testing.T) {
	s := Open(t.TempDir())
	for _, project := range []string{"/b\xff", "/a", "/b\xff"} {
		must(t, s.AddProject(project))
	}
	must(t, s.PutCache("/only cached", "name", nil))
	must(t, os.WriteFile(filepath.Join(s.ProjectFolder("/a"), nameFile), nil, 0o600))
	projects, err := s.Projects()
	equal(t, "the projects", []any{projects, errors.Is(err, ErrDamaged)}, []any{[]string{"/b\xff"}, true})
	must(t, s.AddProject("/a"))
	projects, err = s.Projects()
	equal(t, "the projects", []any{projects, err}, []any{[]string{"/a", "/b\xff"}, nil})
}

func TestCaches(t *testing.T) {
	s := Open(t.TempDir())
	get := func(project string) []any {
		data, found, err := reopen(s).GetCache(project, "../name")
		return []any{string(data), found, errors.Is(err, ErrDamaged)}
	}
	for _, project := range []string{"/a", "/b"} {
		must(t, s.PutCache(project, "../name", []byte("older")))
		must(t, s.PutCache(project, "../name", []byte("\n\xff"+project)))
	}
	path := s.cachePath("/a", "../name")
	data, err := readFile(path)
	must(t, err)
	for _, harmed := range append(harms(data), data+"x") {
		must(t, os.WriteFile(path, []byte(harmed), 0o600))
		equal(t, "a damaged cache", get("/a"), []any{"", false, true})
	}
	must(t, s.DropCache("/a"))
	equal(t, "the caches", [][]any{get("/a"), get("/b")}, [][]any{{"", false, false}, {"\n\xff/b", true, false}})
}
