package match_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"emend/edits/match"
)

// goLines returns about size bytes of Go: this package's neighbour's source, repeated.
func goLines(b *testing.B, size int) []string {
	paths, _ := filepath.Glob("../lex/*.go")
	var source strings.Builder
	for i := 0; source.Len() < size; i++ {
		text, err := os.ReadFile(paths[i%len(paths)])
		if err != nil {
			b.Fatal(err)
		}
		source.Write(text)
	}
	return strings.SplitAfter(source.String()[:size], "\n")
}

func BenchmarkEdits(b *testing.B) {
	for _, row := range []struct {
		count, size int
		indent      string
	}{{1, 20e3, "\t"}, {20, 100e3, "\t"}, {1, 10e6, "\t"}, {500, 5e6, "\t"}, {1, 20e3, "  "}, {200, 1e6, "  "}} {
		lines, random := goLines(b, row.size), rand.New(rand.NewPCG(1, 1))
		var specs []match.Spec
		for _, at := range random.Perm(len(lines) - 1) {
			if len(specs) < row.count && strings.HasPrefix(lines[at], "\treturn") {
				name := fmt.Sprintf("v%x", random.Uint32())
				lines[at] = "\t" + name + " := load(ctx)\n"
				specs = append(specs, match.Spec{
					Old: row.indent + name + " := load(ctx)\n", New: row.indent + name + ", err := fetch(ctx)\n",
				})
			}
		}
		benchmark(b, fmt.Sprintf("%d in %d, indented %q", row.count, row.size, row.indent), lines, specs...)
	}
	benchmark(b, "replace_all in 1000000", goLines(b, 1e6), match.Spec{Old: "text", New: "source", All: true})
}

func benchmark(b *testing.B, name string, lines []string, specs ...match.Spec) {
	text := strings.Join(lines, "")
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, _, err := match.Batch(text, specs, match.Options{Path: "a.go"}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
