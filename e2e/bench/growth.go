package main

import (
	"strings"
	"sync"
	"time"

	. "emend/e2e/harness"
)

// growth compares each job with one ten times as large, over MCP, each in a fresh process.
func (b *bench) growth() {
	shaped := func(name, text, old, refusal string) job {
		return job{files: 1, before: text}.unchanged(refusal).
			as(name, "multi_edit", func(path string) Args { return Batch(path, old, "x") })
	}
	jobs := func(scale int) []job {
		many, same := b.batch("", 50_000*scale, 500*scale), strings.Repeat("\tcount(1)\n", 100_000*scale)
		line := job{files: 1, before: strings.ReplaceAll(many.before, "\n", " ")}
		line.after = strings.ReplaceAll(many.after, "\n", " ")
		shuffled := job{files: 1, before: same,
			after: strings.Replace(same, "1)\n\tcount(1)\n", "1)\n\tcount(2)\n", 20_000*scale)}
		return []job{
			many.read("read_file"), many.withOld("multi_edit",
				strings.Clone), many.rewrite("replace_file_contents"), many.patch("apply_patch"), many.undo("undo"),
			many.withOld("multi_edit, every edit drifted",
				func(old string) string { return strings.Replace(old, "\n", " \n", 1) }),
			b.batch("", 500, 3).inFiles("multi_edit_files", 100*scale),
			job{files: 1, before: same[:len(same)/10]}.replacing("10,000 → 100,000 replacements", "count", "tally"),
			shaped("identical lines, ambiguous", same, strings.Repeat("\tcount(1)\n", 10*scale), "AMBIGUOUS_MATCH"),
			shuffled.rewrite("identical lines, rewritten"),
			shaped("a near miss everywhere", same, strings.Repeat("count(1)\n", 10*scale)+"count(2)\n",
				"MATCH_NOT_FOUND"),
			line.replacing("one huge line, replace_all", "lookup", "find"), line.rewrite("one huge line, rewritten"),
		}
	}
	row := b.table("Growth", "1 MB", "10 MB", "Time", "Peak memory")
	large := sync.OnceValue(func() []job { return jobs(10) })
	for i, j := range jobs(1) {
		row(j.name, func() []string {
			measure := func(j job) (time.Duration, int) {
				agent := must(b.StartAgent(AgentOptions{}))
				defer agent.Kill()
				return b.time(b.onDisk(agent), j), agent.Memory("VmHWM")
			}
			smallTime, smallPeak := measure(j)
			largeTime, largePeak := measure(large()[i])
			return []string{ms(smallTime), ms(largeTime), ratio(largeTime, smallTime), ratio(largePeak, smallPeak)}
		})
	}
}
