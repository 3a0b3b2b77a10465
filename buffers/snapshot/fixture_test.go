package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A project is a folder with a snapshot. Each of its scans opens the snapshot afresh, as a hook does.
type project struct {
	testing.TB
	Options
}

const (
	commit     = "git add -A; git commit -qm x;"
	repoWithAB = "git init -qb main; echo one >a; echo two >b;" + commit
)

// newProject runs a script in an empty folder. The snapshot shares all that it can with git.
func newProject(t testing.TB, script string) *project {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	must(0, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname=A\nemail=a@b\n[gc]\nauto=0\n"), 0o600))
	p := &project{t, Options{Root: t.TempDir(), Folder: filepath.Join(home, "snapshot"), Judge: judge, shareAbove: -1}}
	p.sh(script)
	return p
}

// scanned is newProject after its first scan, which must find nothing.
func scanned(t testing.TB, script string) *project {
	p := newProject(t, script)
	p.after("")
	return p
}

func judge(path string) Class {
	switch {
	case filepath.Base(path) == ".env", strings.HasSuffix(path, "/vault/"):
		return Secret
	case filepath.Base(path) == "credentials.json":
		return SecretUnlessTracked
	case strings.HasSuffix(path, "/.hg/"):
		return Hidden
	}
	return Ordinary
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p *project) path(name string) string { return filepath.Join(p.Root, name) }

func (p *project) name(path string) string { return strings.TrimPrefix(path, p.Root+"/") }

func (p *project) sh(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", "umask 022;"+script)
	cmd.Dir = p.Root
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p *project) equal(got, want any) {
	p.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		p.Errorf("-want +got:\n%s", difference)
	}
}

func (p *project) scanIn(ctx context.Context, also ...string) Result {
	p.Helper()
	s := must(Open(p.Options))
	defer s.Close()
	if s.Damage != nil {
		p.Fatal(s.Damage)
	}
	var paths []string
	for _, name := range also {
		paths = append(paths, p.path(name))
	}
	result := must(s.Scan(ctx, paths))
	must(0, s.Save())
	return result
}

func (p *project) scan(also ...string) Result {
	p.Helper()
	return p.scanIn(p.Context(), also...)
}

// after runs a script, and checks that one scan finds just these lines of describe, and the next none.
func (p *project) after(script string, want ...string) {
	p.Helper()
	p.sh(script)
	p.equal(p.describe(p.scan()), want)
	p.equal(p.describe(p.scan()), []string{})
}

// describe gives "NAME: BEFORE > AFTER" for a difference, "NAME/" for a new folder and "NAME? REASON" for what is
// not recorded.
func (p *project) describe(r Result) (lines []string) {
	for _, d := range r.Differences {
		line := fmt.Sprintf("%s: %s > %s", p.name(d.Path), describeState(d.Before), describeState(d.After))
		if d.SameFileAs != "" {
			line += " from " + p.name(d.SameFileAs)
		}
		lines = append(lines, line)
	}
	for _, folder := range r.NewFolders {
		lines = append(lines, p.name(folder)+"/")
	}
	for _, u := range r.Unrecorded {
		lines = append(lines, p.name(u.Path)+"? "+u.Reason)
	}
	return lines
}

func describeState(s State) string {
	text := strings.ReplaceAll(strings.TrimSuffix(s.Bytes, "\n"), "\n", "|")
	switch {
	case s == State{}:
		return "-"
	case s.Mode == fs.ModeSymlink|0o777:
		return "@" + text
	case s.Mode != 0o644:
		return text + " " + s.Mode.String()
	}
	return text
}

// stored returns all the bytes of the snapshot's files whose names match.
func (p *project) stored(pattern string) (all string) {
	for _, path := range must(filepath.Glob(filepath.Join(p.Folder, pattern))) {
		all += string(must(os.ReadFile(path)))
	}
	return all
}

// settle scans once the stamps of all that was written can be trusted.
func (p *project) settle() {
	p.Helper()
	time.Sleep(2 * Tick(time.Unix(0, must(StampOf(p.Root)).Changed)))
	p.after("")
}

// editEntries rewrites every saved entry.
func (p *project) editEntries(edit func(path string, e *entry)) {
	x := must(loadIndex(p.Folder))
	changed := map[string]string{}
	for path, encoded := range x.folders {
		l := decodeListing(encoded)
		for i := range l.entries {
			edit(path+l.entries[i].name, &l.entries[i])
		}
		changed[path] = l.encode()
	}
	must(0, x.save(x.summary, changed))
}

// A countdown is a context whose deadline passes once it has been asked about a number of times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func newCountdown(times int) *countdown {
	c := &countdown{}
	c.Context, c.cancel = context.WithCancel(context.Background())
	c.left.Store(int64(times))
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
		return context.DeadlineExceeded
	}
	return nil
}
