package block

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"emend/edits"
)

// A tally compares blocks with a parser's declarations.
type tally struct{ all, refused int }

// compare takes the lines of a declaration, from 1.
func (c *tally) compare(t *testing.T, s *source, starts []int, first, last int) {
	t.Helper()
	c.all++
	from := starts[first-1]
	e, err := s.extentAt(from, edits.LineEnd(s.text, from))
	if err != nil {
		c.refused++
		t.Logf("%s:%d: %v", s.path, first, err)
	} else if e.start != from || e.end != starts[last] {
		t.Errorf("%s:%d: the block ends on line %d, want %d", s.path, first, s.number(e.end-1), last)
	}
}

func (c *tally) check(t *testing.T) {
	t.Helper()
	t.Logf("%d declarations, %d refused", c.all, c.refused)
	if c.all < 100 || c.refused*100 >= c.all {
		t.Error("too few declarations, or too many refused")
	}
}

func readSource(t *testing.T, path string) (*source, []int) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	starts := []int{0}
	for line := range strings.Lines(string(data)) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return newSource(path, string(data)), starts
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	if err != nil {
		t.Fatalf("%s: %v", program, err)
	}
	return strings.TrimSpace(string(out))
}

// The test reads every twentieth file of the standard library, or with EMEND_ALL_SOURCES=1 all.
func TestBlocksAreGoDeclarations(t *testing.T) {
	var c tally
	count := 0
	root := filepath.Join(output(t, "go", "env", "GOROOT"), "src")
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "testdata" || path == filepath.Join(root, "cmd") {
			return fs.SkipDir
		}
		if count++; !strings.HasSuffix(path, ".go") || count%20 != 0 && os.Getenv("EMEND_ALL_SOURCES") == "" {
			return nil
		}
		s, starts := readSource(t, path)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, s.text, parser.SkipObjectResolution)
		lineOf := func(pos token.Pos) int { return files.PositionFor(pos, false).Line }
		for node := range ast.Preorder(file) {
			if _, isFunction := node.(*ast.FuncDecl); isFunction {
				c.compare(t, s, starts, lineOf(node.Pos()), lineOf(node.End()))
			}
		}
		for _, declaration := range file.Decls {
			if _, isOther := declaration.(*ast.GenDecl); isOther {
				c.compare(t, s, starts, lineOf(declaration.Pos()), lineOf(declaration.End()))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	c.check(t)
}
