package upgrade

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/buffers/history"
)

func TestACarriedRangeHasTheLinesThatSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var from, to []string
		for i := range rapid.IntRange(1, 12).Draw(t, "lines") {
			line := fmt.Sprintln(i)
			side := rapid.SampledFrom([]string{"both", "both", "from", "to"}).Draw(t, "side")
			if side != "to" {
				from = append(from, line)
			}
			if side != "from" {
				to = append(to, line)
			}
		}
		start := rapid.IntRange(0, len(from)).Draw(t, "start")
		end := rapid.IntRange(start, len(from)).Draw(t, "end")
		r := carry([]history.Range{{start, end}}, strings.Join(from, ""), strings.Join(to, ""))[0]
		for i, line := range from {
			isCarried := slices.Contains(to[r[0]:r[1]], line)
			if slices.Contains(to, line) && isCarried != (start <= i && i < end) {
				t.Fatalf("%v of %q is %v of %q", []int{start, end}, from, r, to)
			}
		}
	})
}

func TestKeptRanges(t *testing.T) {
	type ranges = []history.Range
	const last = math.MaxInt32
	for name, c := range map[string]struct {
		before, after   string
		undecided, kept ranges
	}{
		"one of two hunks":         {"a b c d e f", "X a b c d e f Y", ranges{{7, 8}}, ranges{{0, 4}}},
		"the middle of a hunk":     {"a", "a X Y Z", ranges{{2, 3}}, ranges{{0, 2}, {3, last}}},
		"a hunk that has slid":     {"a }", "a } b }", ranges{{1, 3}}, nil},
		"a hunk that only touches": {"a b", "a X b", ranges{{2, 3}}, ranges{{0, last}}},
	} {
		lines := func(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
		added, _ := keptRanges(lines(c.before), lines(c.after), c.undecided, nil)
		equal(t, name, added, c.kept)
	}
}
