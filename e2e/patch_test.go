package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

func git(t *testing.T, f *Fixture, input string, args ...string) string {
	t.Helper()
	out := Run(f.Program("git", args...), input)
	if out.Code != 0 {
		t.Fatalf("git %v: %s", args, out)
	}
	return out.Stdout
}

// twins are two folders that take the same patches, one from git and one from emend.
type twins struct {
	byGit, byEmend *Fixture
	agent          *Agent
}

func newTwins(t *testing.T) twins {
	w := twins{byGit: NewPlain(t), byEmend: NewPlain(t)}
	w.byEmend.Write(w.byEmend.Home+"/config.json", `{"allow": ["**"]}`)
	w.agent = w.byEmend.Agent(AgentOptions{})
	return w
}

func (w twins) apply(t *testing.T, patch string) {
	t.Helper()
	git(t, w.byGit, patch, "apply", "--whitespace=nowarn")
	if err := w.agent.Call("apply_patch", Args{"patch": patch, "require_confirmation": false}).Failure(); err != nil {
		t.Fatalf("%v\n%.3000s", err, patch)
	}
	state := func(f *Fixture) map[string]string {
		tree := f.Tree()
		for name := range tree {
			info, err := os.Stat(f.Path(name))
			Must(t, err)
			tree[name] += info.Mode().String()
		}
		return tree
	}
	Equal(t, fmt.Sprintf("the files after\n%.3000s", patch), state(w.byEmend), state(w.byGit))
}

func TestGeneratedDiffsGiveWhatGitGives(t *testing.T) {
	t.Parallel()
	source, w, random := NewPlain(t), newTwins(t), rand.New(rand.NewPCG(5, 5))
	git(t, source, "", "init", "--quiet", "--separate-git-dir", "../git")
	previous := strings.TrimSpace(git(t, source, "", "write-tree"))
	names := []string{"a.go", "b.py", "dir/c d.txt", "dir/é.md", "e.yaml", "deep/er/f"}
	for round := range size(100, 500) {
		for range 1 + random.IntN(3) {
			name, other := names[random.IntN(len(names))], names[random.IntN(len(names))]
			ending := []string{"\n", "\n", "\r\n"}[random.IntN(3)]
			text, missing := source.ReadFile(name)
			switch roll := random.IntN(12); {
			case missing != nil:
				source.Write(name, strings.Repeat(randomText(random, ending), 1+random.IntN(6)))
			case roll == 0:
				Must(t, os.Remove(source.Path(name)))
			case roll == 1:
				Must(t, os.Remove(source.Path(name)))
				source.Write(other, text)
			case roll == 2:
				Must(t, os.Chmod(source.Path(name), []os.FileMode{0o644, 0o755}[random.IntN(2)]))
			default:
				source.Write(name, mutated(random, text, ending))
			}
		}
		git(t, source, "", "add", "--all")
		tree := strings.TrimSpace(git(t, source, "", "write-tree"))
		renames := []string{"-M", "-C", "--no-renames"}[round%3]
		if patch := git(t, source, "", "diff", renames, fmt.Sprint("-U", 1+round%4), previous, tree); patch != "" {
			w.apply(t, patch)
		}
		previous = tree
	}
}

func TestDiffsOfRealCodeGiveWhatGitGives(t *testing.T) {
	t.Parallel()
	source, w := NewPlain(t), newTwins(t)
	root := strings.TrimSpace(Run(exec.Command("go", "env", "GOROOT"), "").Stdout)
	git(t, source, "", "init", "--quiet", "--separate-git-dir", "../git")
	previous := strings.TrimSpace(git(t, source, "", "write-tree"))
	// The files of each pair of packages are alike, as two versions of one file are.
	for _, file := range []string{
		"strings/strings.go", "bytes/bytes.go", "text/template/template.go", "html/template/template.go",
		"math/rand/rand.go", "math/rand/v2/rand.go", "crypto/sha256/sha256.go", "crypto/sha512/sha512.go",
	} {
		text, err := os.ReadFile(filepath.Join(root, "src", file))
		Must(t, err)
		source.Write("a.go", string(text))
		git(t, source, "", "add", "--all")
		tree := strings.TrimSpace(git(t, source, "", "write-tree"))
		w.apply(t, git(t, source, "", "diff", previous, tree))
		previous = tree
	}
}

func TestAPatchIsOneTransaction(t *testing.T) {
	t.Parallel()
	f := New(t, "open.go", "func a() {\n\tone()\n}\n", "taken", "1\n", "old", "2\n")
	editor := f.Editor(EditorOptions{Plugin: true})
	buffer, before := editor.Open("open.go"), f.Tree()
	editor.Open("old")
	change := []string{"*** Update File: open.go", "@@ func a() {", "-    one()", "+    two()"}
	editor.Call("apply_patch", envelope(append(change, "*** Add File: taken", "+x")...)).Refused(t, "FILE_EXISTS")
	editor.Call("apply_patch", envelope(append(change, "*** Update File: old", "*** Move to: taken")...)).
		Refused(t, "FILE_EXISTS")
	Equal(t, "the state", []any{f.Tree(), buffer.Dirty()}, []any{before, false})

	editor.Call("apply_patch", envelope(append(change, "*** Update File: old", "*** Move to: new")...)).OK(t)
	Equal(t, "the buffers", []any{buffer.Text(), editor.Buffer("old") == nil, editor.Buffer("new").Text()},
		[]any{"func a() {\n\ttwo()\n}\n", true, "2\n"})

	editor.Call("apply_patch", Args{"patch": "--- a/fresh\n+++ b/fresh\n@@ -0,0 +1 @@\n+3\n"}).OK(t)
	f.Want("fresh", "3\n")
}
