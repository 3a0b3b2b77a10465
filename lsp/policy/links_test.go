//go:build unix

package policy

// These tests need symbolic links.

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"emend/edits"
)

func TestLocateResolvesSpellings(t *testing.T) {
	top := plant(t, "ws/a.go", "ws/src/deep/b.go", "ws/a b#é.go", "ws2/a.go", "out/secret", "out/in/x",
		"door -> ws", "ws/alias -> a.go", "ws/absolute -> $/ws/a.go", "ws/deep -> src/deep", "ws/exit -> ../out/in",
		"ws/dangling -> src/new.go", "ws/escape -> ../out/new", "ws/loop -> loop", "out/loop -> loop")
	wantVerdicts(t, load(t, ""), Scope{Roots: []string{top + "/ws"}}, top, map[string]string{
		"a.go": "a.go", "./src//../a.go": "a.go", "$/ws/a.go": "a.go", "$/door/a.go": "a.go", "../ws/a.go": "a.go",
		"alias": "a.go", "absolute": "a.go", "missing/../alias": "a.go", "a:b.go": "a:b.go", "100%.go": "100%.go",
		"deep/../c.go": "src/c.go", "deep/new/c.go": "src/deep/new/c.go", "dangling": "src/new.go",

		"file://$/ws/a%20b%23%C3%A9.go": "a b#é.go", "FILE://localhost$/ws/%61.go": "a.go", "file:$/ws/a.go": "a.go",
		"file://$/ws/%2e%2e%2fout/secret": outside, "file://$/ws/a.go#L1": invalid, "file://$/ws/a.go?": invalid,
		"file://$/ws/%zz": invalid, "file://$/ws/a%00.go": invalid, "file://host$/ws/a.go": invalid,
		"https://example.com/a.go": invalid, "untitled:Untitled-1": invalid, "file:a.go": invalid,

		"../out/secret": outside, "$/ws2/a.go": outside, "exit/x": outside, "exit/new/file": outside,
		"exit/../secret": outside, "escape": outside, "missing/../exit/x": outside, "$/out/loop": outside, "/": outside,

		"loop": invalid, "loop/x": invalid, "": invalid, "a.go\x00.txt": invalid, "a.go/": invalid, "new/.": invalid,
		"~/a.go": invalid, `C:\ws\a.go`: invalid, "c:/ws/a.go": invalid, `\\server\share\a.go`: invalid,
		strings.Repeat("x", 300): invalid, strings.Repeat("x/", 3000) + "x": invalid,
	})
}

func TestSpelledNamesTheSameFile(t *testing.T) {
	top := plant(t, "a.go", "src/deep/b.go", "alias -> a.go", "deep -> src/deep")
	for path, want := range map[string]string{"./alias": "/alias", "deep/../a.go": "/src/a.go"} {
		place, err := load(t, "").Locate(Scope{Roots: []string{top}}, path)
		if err != nil || place.Spelled != top+want {
			t.Errorf("%s is spelled %q (%v), want %q", path, place.Spelled, err, top+want)
		}
	}
}

func TestRelativePathsWithSeveralRoots(t *testing.T) {
	top := plant(t, "one/both", "two/both", "one/first", "two/src/second", "one/.env", "one/exit -> ../out", "out/x")
	rules, scope := load(t, ""), Scope{Roots: []string{top + "/one", top + "/two"}}
	for path, want := range map[string]string{
		"first": "/one/first", "src/second": "/two/src/second", "src/new": "/two/src/new", "../two/both": "/two/both",
	} {
		if place, err := rules.Locate(scope, path); err != nil || place.Path != top+want {
			t.Errorf("%s means %q (%v), want %q", path, place.Path, err, top+want)
		}
	}
	wantVerdicts(t, rules, scope, top, map[string]string{
		"both": invalid, "new": invalid, ".env": protected, ".env.local": protected,
		"exit/x": outside, "exit/new": outside,
	})
}

func TestRefusalsDoNotTellWhatExists(t *testing.T) {
	top := plant(t, "ws/a", "ws/exit -> ../out", "ws/.git/HERE/x", "ws/HERE.pem", "out/HERE/x",
		"out/HERE.txt", "out/HERE.loop -> HERE.loop")
	rules, scope := load(t, ""), Scope{Roots: []string{top + "/ws"}}
	answer := func(path, name string) string {
		place, err := rules.Locate(scope, strings.ReplaceAll(path, "*", name))
		if err != nil {
			failure := edits.AsFailure(err, "")
			return strings.ReplaceAll(fmt.Sprint(failure.Code, failure.Message, failure.Hints), name, "*")
		}
		return place.Path
	}
	for _, path := range []string{
		"exit/*/x", "exit/*.txt/x", "exit/*.loop", "exit/*/", ".git/*/x", "*.pem", "*.pem/",
		"exit/*/../../ws/a", "exit/*.txt/../../ws/a", "exit/*/" + strings.Repeat("x", 300) + "/../../../ws/a",
	} {
		if present, absent := answer(path, "HERE"), answer(path, "GONE"); present != absent {
			t.Errorf("%s: %q if it exists, %q if not", path, present, absent)
		}
	}
}

func TestCanonicalAgreesWithTheKernel(t *testing.T) {
	top := plant(t, "a/b/f", "a/f", "f", "b/f", "l -> a/b", "a/l -> ..", "a/b/l -> $/b", "b/l -> ../l/../f", "b/a -> a")
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "l", "l", "f", "..", ".", ""}), 1, 5)
	rapid.Check(t, func(t *rapid.T) {
		path := top + "/" + strings.Join(names.Draw(t, "names"), "/")
		canonical, err := Canonical(path)
		want, kernelErr := os.Stat(path)
		if kernelErr != nil {
			return
		}
		if got, _ := os.Lstat(canonical); err != nil || !os.SameFile(got, want) {
			t.Fatalf("%s resolves to %q (%v), which is another file", path, canonical, err)
		}
		if again, _ := filepath.EvalSymlinks(canonical); again != canonical {
			t.Fatalf("%s is not canonical: %s", canonical, again)
		}
	})
}

func TestDefaultRoots(t *testing.T) {
	top := plant(t, "home/project/file", "link -> home")
	t.Setenv("HOME", top+"/link")
	for _, test := range []struct {
		current        string
		explicit, want []string
	}{
		{top + "/link/project", nil, []string{top + "/home/project"}},
		{top + "/home", []string{".", "project", "../link"}, []string{top + "/home", top + "/home/project"}},
		{top + "/home", nil, nil},
		{"/", nil, nil},
		{top, []string{"missing"}, nil},
		{top, []string{"home/project/file"}, nil},
	} {
		t.Chdir(test.current)
		if got, err := DefaultRoots(test.explicit); !cmp.Equal(got, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("in %s, DefaultRoots(%q) = %q, %v; want %q", test.current, test.explicit, got, err, test.want)
		}
	}
}

func TestEveryNameOnTheRouteCounts(t *testing.T) {
	top := plant(t, ".git/config", "plain", "Makefile", "notes -> .git/config", "vcs -> .git", ".env -> plain",
		"chain -> .env", "build -> Makefile", "go.mod -> plain", "later -> .npmrc", "dots/rc",
		".ssh -> dots", "home/.aws/x")
	wantVerdicts(t, load(t, ""), Scope{Roots: []string{top}}, top, map[string]string{
		"notes": protected, "vcs/hooks/new": protected, ".env": protected, "chain": protected, "later": protected,
		".ssh/rc": protected, "build": "guarded Makefile", "go.mod": "guarded plain", ".git/../plain": "plain",
	})
	wantVerdicts(t, load(t, ""), Scope{Roots: []string{top + "/home/.aws"}}, top, map[string]string{"x": protected})
}

func TestProtectAndAllowGlobs(t *testing.T) {
	top := plant(t, "ws/secrets/a", "ws/plain", "door -> ws", "ws/secrets/link -> ../plain",
		"ws/tool -> go.mod", "ws/docs/Makefile -> ../go.mod")
	t.Setenv("HOME", top+"/door")
	rules := load(t, strings.ReplaceAll(`{
		"protect": ["secrets/", "*.{SQL,dump}", "config/prod.*", "/top.txt", "$/door/vault", "~/diary/*.md"],
		"allow": ["docs/Makefile", "package.json", "testdata/**", "secrets/a", ".git/**"]
	}`, "$", top))
	wantVerdicts(t, rules, Scope{Roots: []string{top + "/ws"}}, top, map[string]string{
		"secrets/a": protected, "sub/Secrets/b/c": protected, "$/door/secrets/link": protected,
		"secrets.go": "secrets.go",
		"db/all.sql": protected, "config/prod.json": protected, "sub/config/prod.json": "sub/config/prod.json",
		"top.txt": protected, "sub/top.txt": "sub/top.txt", "vault/x": protected, "diary/monday.md": protected,

		"web/Package.json": "web/Package.json", "$/door/testdata/key.pem": "testdata/key.pem", "key.pem": protected,
		"Makefile": "guarded Makefile", "docs/Makefile": "guarded go.mod",
		".git/config": protected, "testdata/.git/config": protected,
	})
}

func TestOwnFilesAreNeverAllowed(t *testing.T) {
	top := plant(t, "state/history/x", "dotfiles/emend.json", "state/config.json -> ../dotfiles/emend.json",
		"link -> state")
	rules, err := Load(top+"/link", []byte(`{"allow": ["**"]}`))
	must(t, err)
	wantVerdicts(t, rules, Scope{Roots: []string{top}}, top, map[string]string{
		"state/history/x": protected, "STATE/new": protected, "link/trace.log": protected,
		"dotfiles/emend.json": protected, "dotfiles/other.json": "dotfiles/other.json", "statement": "statement",
	})
}
