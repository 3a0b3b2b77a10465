package main

import (
	"fmt"
	"strings"
	"time"

	. "emend/e2e/harness"
)

// longHistory times the terminal's commands after 1,000 steps, and again after 10,000. Each step changes one line of
// one of 100 files. All are kept but the last twenty.
func (b *bench) longHistory() {
	const files, lines, undecided = 100, 300, 20
	var agent *Agent
	steps := 0
	values := map[[2]int]int{} // by file and line
	name := func(file int) string { return fmt.Sprintf("file%d.txt", file) }
	line := func(at [2]int) string { return fmt.Sprintf("line %d of file %d = %d;\n", at[1], at[0], values[at]) }
	step := func() {
		steps++
		at := [2]int{steps % files, b.random.IntN(lines)}
		old := line(at)
		values[at] = steps
		check(agent.Call("multi_edit", Batch(name(at[0]), old, line(at))).Failure())
	}
	run := func(phrase string, args ...string) time.Duration {
		out := b.Run(args...)
		if out.Code != 0 || !strings.Contains(out.Stdout, phrase) {
			check(fmt.Errorf("emend %s went wrong: %s", args, out))
		}
		return out.Elapsed
	}
	refill := func() {
		run("", "keep", "--all")
		for range undecided {
			step()
		}
	}
	listed := fmt.Sprintf("%d changes", undecided)
	measures := []func() time.Duration{
		func() time.Duration { return run(listed, "changes", "--stat") },
		func() time.Duration {
			refill()
			return run(listed, "changes", "--stat")
		},
		func() time.Duration { return run("file", "history") },
	}
	var times [2][]time.Duration
	measureAll := func() {
		for file := range files {
			var text strings.Builder
			for number := range lines {
				text.WriteString(line([2]int{file, number}))
			}
			check(b.WriteFile(name(file), text.String()))
		}
		agent = must(b.StartAgent(AgentOptions{}))
		for column, count := range []int{1000, 10_000} {
			for steps < count {
				step()
			}
			refill()
			for _, measure := range measures {
				times[column] = append(times[column], median(measure))
			}
		}
	}
	row := b.table("A long history", "1,000 steps", "10,000 steps")
	for i, title := range []string{"emend changes --stat", "the same, after twenty new steps", "emend history"} {
		row(title, func() []string {
			if agent == nil {
				measureAll()
			}
			return []string{ms(times[0][i]), ms(times[1][i])}
		})
	}
}
