package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkScan(b *testing.B) {
	for _, files := range []int{1000, 50_000} {
		p := newProject(b, "git init -q; printf '*.log\nnode_modules/\n' >.gitignore")
		p.shareAbove = 0
		path := func(i int) string { return p.path(fmt.Sprintf("pkg%d/dir%d/file%d.txt", i/500, i/10, i)) }
		for i := range files {
			must(0, os.MkdirAll(filepath.Dir(path(i)), 0o755))
			must(0, os.WriteFile(path(i), []byte(strings.Repeat(fmt.Sprintf("a line of file %d\n", i), 100)), 0o644))
		}
		p.sh("git -c core.bigFileThreshold=1 add -A; git commit -qm x")

		b.Run(fmt.Sprint(files, " files/first"), func(b *testing.B) {
			for b.Loop() {
				must(0, os.RemoveAll(p.Folder))
				p.scan()
			}
		})
		b.Run(fmt.Sprint(files, " files/unchanged"), func(b *testing.B) {
			p.scan()
			for b.Loop() {
				p.scan()
			}
		})
		b.Run(fmt.Sprint(files, " files/one changed"), func(b *testing.B) {
			p.scan()
			for i := 0; b.Loop(); i++ {
				must(0, os.WriteFile(path(i*7919%files), fmt.Append(nil, i), 0o644))
				p.scan()
			}
		})
		b.Run(fmt.Sprint(files, " files/covers"), func(b *testing.B) {
			for b.Loop() {
				Covers(b.Context(), p.Options, path(0))
			}
		})
	}
}
