package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"emend/e2e/harness"
	"emend/edits"
	"emend/edits/diff"
)

// diffs times the diff and its printing in this process, against a run of git on two files.
func (b *bench) diffs() {
	records := func(count int, spell func(i int) string) (before, after string) {
		var old, changed strings.Builder
		for i := range count {
			record := spell(i)
			old.WriteString(record)
			changed.WriteString([]string{"", spell(i), record + spell(i), record}[min(b.random.IntN(300), 3)])
		}
		return old.String(), changed.String()
	}
	row := b.table("Diff", "emend", "git diff", "Ahead", "Lines, against git's")
	for _, shape := range []struct {
		name string
		make func() (before, after string)
	}{
		{"5,000 scattered lines, 3 MB",
			func() (string, string) { j := b.batch("", 150_000, 5000); return j.before, j.after }},
		{"a total rewrite, 2 MB",
			func() (string, string) { return joined(b.source(100_000)), joined(b.source(100_000)) }},
		{"a repetitive CSV, 200,000 rows", func() (string, string) {
			return records(200_000,
				func(int) string { return fmt.Sprintf("%d,yes,%d\n", b.random.IntN(4), b.random.IntN(5)) })
		}},
		{"a lock file, 20,000 packages", func() (string, string) {
			return records(20_000, func(i int) string {
				return fmt.Sprintf("  \"p%d\": {\n    \"version\": \"1.%d.0\",\n"+
					"    \"hash\": \"%x\",\n    \"dev\": true\n  },\n", i, b.random.IntN(9), b.random.Uint64())
			})
		}},
		{"one line of 5 MB", func() (string, string) {
			return records(500_000, func(int) string { return fmt.Sprintf("f(%06d);", b.random.IntN(1e6)) })
		}},
	} {
		row(shape.name, func() []string {
			before, after := shape.make()
			check(errors.Join(b.WriteFile("old", before), b.WriteFile("new", after)))
			var hunks []edits.Edit
			var ours, theirs string
			ourTime := median(func() time.Duration {
				return timed(func() {
					hunks = diff.Lines(before, after)
					ours = diff.Unified(diff.Side{Path: "old"}, diff.Side{Path: "old"}, before, hunks)
				})
			})
			gitTime := median(func() time.Duration {
				return harness.Run(b.Program("git", "diff", "--no-index", "--output=patch", "old", "new"), "").Elapsed
			})
			if theirs = must(b.ReadFile("patch")); edits.Apply(before, hunks) != after {
				check(errors.New("the diff is wrong"))
			}
			size := func(patch string) int { return strings.Count(patch, "\n+") + strings.Count(patch, "\n-") }
			return []string{ms(ourTime), ms(gitTime), ratio(gitTime, ourTime),
				fmt.Sprintf("%+.1f%%", 100*float64(size(ours))/float64(size(theirs))-100)}
		})
	}
}
