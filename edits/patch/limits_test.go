package patch_test

import (
	"runtime"
	"strings"
	"testing"

	"emend/edits"
	"emend/edits/patch"
)

func TestLimitsStopTheParser(t *testing.T) {
	const block = "<<<<<<< SEARCH\n%s=======\nb\n>>>>>>> REPLACE\n"
	for name, c := range map[string]struct{ head, entry, tail string }{
		"deletions":      {"*** Begin Patch\n", "*** Delete File: a\n", "*** End Patch\n"},
		"envelope hunks": {"*** Begin Patch\n*** Update File: a\n", "@@\n-a\n+b\n", "*** End Patch\n"},
		"unified files":  {"", "--- a\n+++ a\n@@\n-a\n+b\n", ""},
		"unified hunks":  {"--- a\n+++ a\n", "@@\n-a\n+b\n", ""},
		"blocks":         {"a.txt\n", strings.Replace(block, "%s", "a\n", 1), ""},
		"new files":      {"a.txt\n", strings.Replace(block, "%s", "", 1), ""},
	} {
		t.Run(name, func(t *testing.T) {
			parse := func(entries int) (allocated uint64, err error) {
				text := c.head + strings.Repeat(c.entry, entries) + c.tail
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				_, err = patch.Parse(text, patch.Limits{Files: 5, Edits: 5})
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc, err
			}
			if _, err := parse(5); err != nil {
				t.Fatal(err)
			}
			for _, entries := range []int{6, 200_000} {
				allocated, err := parse(entries)
				if err == nil || edits.AsFailure(err, "").Code != edits.LimitExceeded || allocated > 1<<20 {
					t.Errorf("%d entries: allocated %d bytes, and got %v", entries, allocated, err)
				}
			}
		})
	}
}
