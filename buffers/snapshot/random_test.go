package snapshot

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// seed makes the random tests the same at every run, unless the command line says otherwise.
func seed(t *testing.T, checks string) {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return
	}
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.checks", checks))
	t.Cleanup(func() { must(0, flag.Set("rapid.seed", "0")) })
}

func drawPath(t *rapid.T, names ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "path"), "/")
}

func (p *project) states() map[string]State {
	states := map[string]State{}
	must(0, filepath.WalkDir(p.Root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case d.Name() == ".git":
			return fs.SkipDir
		case d.Type().IsRegular():
			states[path] = State{true, string(must(os.ReadFile(path))), must(d.Info()).Mode()}
		case !d.IsDir():
			states[path] = State{true, must(os.Readlink(path)), fs.ModeSymlink | 0o777}
		}
		return err
	}))
	return states
}

// Whatever is done between scans, and wherever they are cut short, their differences lead to what is on disk.
func TestDifferencesAddUpToTheFiles(t *testing.T) {
	seed(t, "40")
	rapid.Check(t, func(r *rapid.T) {
		p := scanned(t, repoWithAB)
		known := p.states()
		path := func() string { return p.path(drawPath(r, "a", "b", "c")) }
		apply := func(result Result) {
			if len(result.Unrecorded) > 0 {
				r.Fatal(result.Unrecorded)
			}
			for _, d := range result.Differences {
				if d.Before != known[d.Path] || d.Before == d.After {
					r.Fatalf("%+v, but it was %+v", d, known[d.Path])
				}
				known[d.Path] = d.After
			}
			maps.DeleteFunc(known, func(_ string, s State) bool { return !s.Exists })
			if difference := cmp.Diff(p.states(), known); result.Partial == "" && difference != "" {
				r.Fatal(difference)
			}
		}
		// Many of these fail, as when a file is in the way. That is one more thing that can happen.
		r.Repeat(map[string]func(*rapid.T){
			"write": func(r *rapid.T) {
				file := path()
				_ = os.MkdirAll(filepath.Dir(file), 0o755)
				_ = os.WriteFile(file, []byte(rapid.StringMatching("[xy]{0,2}").Draw(r, "text")), 0o644)
			},
			"remove": func(*rapid.T) { _ = os.RemoveAll(path()) },
			"rename": func(*rapid.T) { _ = os.Rename(path(), path()) },
			"link":   func(*rapid.T) { _ = os.Symlink("c", path()) },
			"chmod":  func(*rapid.T) { _ = os.Chmod(path(), 0o755) },
			"commit": func(*rapid.T) { p.sh("git add -A; git commit -q --allow-empty -m x") },
			"scan":   func(*rapid.T) { apply(p.scan()) },
			"cut short": func(r *rapid.T) {
				apply(p.scanIn(newCountdown(rapid.IntRange(0, 12).Draw(r, "deadline"))))
			},
			"crash": func(*rapid.T) {
				s := must(Open(p.Options))
				defer s.Close()
				must(s.Scan(t.Context(), nil))
			},
		})
		apply(p.scan())

		x := must(loadIndex(p.Folder))
		var counted usage
		for _, encoded := range x.folders {
			counted.add(decodeListing(encoded).entries, 1)
		}
		if counted != x.usage || counted.files != int64(len(known)) || Verify(p.Folder) != nil {
			r.Fatalf("%d files, %+v, saved as %+v: %v", len(known), counted, x.usage, Verify(p.Folder))
		}
	})
}

func TestCoversWhatGitWouldTrack(t *testing.T) {
	seed(t, "40")
	patterns := rapid.SliceOfN(rapid.StringMatching(`!?/?(a|b|B|\*|\*\.o|\*\*/a|a/b|a/\*\*|a/\*|\[ab\]\.o)/?`), 0, 3)
	rapid.Check(t, func(r *rapid.T) {
		p := newProject(t, "git init -q; mkdir a; git config core.excludesFile ~/excludes")
		var files []string
		for range 10 {
			file := drawPath(r, "a", "b", "a.o", "C.O")
			if os.MkdirAll(filepath.Dir(p.path(file)), 0o755) == nil && os.WriteFile(p.path(file), nil, 0o644) == nil {
				files = append(files, file)
			}
		}
		if len(files) > 0 && rapid.Bool().Draw(r, "track one") {
			p.sh("git add " + files[0])
		}
		if rapid.Bool().Draw(r, "ignore case") {
			p.sh("git config core.ignoreCase true")
		}
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude", "~/excludes"} {
			p.sh("echo '" + strings.Join(patterns.Draw(r, file), "\n") + "' >" + file)
		}
		want := strings.Fields(p.sh("git ls-files --cached --others --exclude-standard"))
		slices.Sort(want)
		var walked []string
		for _, path := range must(Recent(t.Context(), p.Options, time.Time{})) {
			walked = append(walked, p.name(path))
		}
		if !slices.Equal(walked, want) {
			r.Fatalf("the walk found %q, and git %q", walked, want)
		}
		for _, file := range files {
			if p.covers(file) != slices.Contains(want, file) {
				r.Fatalf("Covers is wrong about %s", file)
			}
		}
	})
}
