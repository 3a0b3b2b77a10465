package main

import (
	"fmt"
	"strings"
	"time"

	. "emend/e2e/harness"
)

// changes times the terminal's commands, process start included, after an agent has made three
// edits in each of 200 files of a git repository.
func (b *bench) changes() {
	const files = 200
	j := b.batch("", 400, 3)
	var agent *Agent
	var batches []Args
	// run times a command line whose output must have a phrase some number of times.
	run := func(phrase string, count int, args ...string) time.Duration {
		out := b.Run(args...)
		if out.Code != 0 || strings.Count(out.Stdout, phrase) != count {
			check(fmt.Errorf("emend %s went wrong: %s", args, out))
		}
		return out.Elapsed
	}
	reset := func() {
		for _, batch := range batches {
			check(b.WriteFile(batch["file_path"].(string), j.before))
		}
	}
	// edit returns the id of a new transaction, whose edits are then the only changes.
	edit := func() string {
		if agent == nil {
			for i := range files {
				batches = append(batches, Batch(fmt.Sprintf("file%d.txt", i), j.pairs...))
			}
			reset()
			const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm start"
			if out := Run(b.Program("sh", "-c", commit), ""); out.Code != 0 {
				check(fmt.Errorf("git: %s", out))
			}
			agent = must(b.StartAgent(AgentOptions{}))
		}
		reset()
		result := agent.Call("multi_edit_files", Args{"files": batches, "explanation": "Look up with find"})
		check(result.Failure())
		return result.TransactionID
	}
	table := b.table("Changes in 200 files", "CLI")
	row := func(name string, measure func(id string) time.Duration) {
		table(name, func() []string {
			id := edit()
			return []string{ms(median(func() time.Duration { return measure(id) }))}
		})
	}
	const newLine = ", ok := find("
	row("emend changes", func(string) time.Duration { return run(newLine, 3*files, "changes") })
	row("emend changes, the first time after the edits", func(string) time.Duration {
		edit()
		return run(newLine, 3*files, "changes")
	})
	row("emend changes --stat", func(string) time.Duration { return run("(+3 -3)", files, "changes", "--stat") })
	row("emend show", func(id string) time.Duration { return run(newLine, 3*files, "show", id) })
	row("emend history, 20 such transactions", func(string) time.Duration {
		for strings.Count(b.Run("history").Stdout, "more files") < 20 {
			edit()
		}
		return run("more files", 20, "history")
	})
	for _, c := range []struct {
		line, phrase string
		count        int
	}{
		{"keep file7.txt", "Kept", 1}, {"keep --all", "Kept", 1},
		{"revert file7.txt", "(+3 -3)", 1}, {"revert --all", "(+3 -3)", files},
	} {
		row("emend "+c.line, func(string) time.Duration {
			edit()
			return run(c.phrase, c.count, strings.Fields(c.line)...)
		})
	}
}
