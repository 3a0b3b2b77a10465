package main

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	. "emend/e2e/harness"
)

// hooks times both hooks of a tool call, each a process of its own, in a repository of 50,000 files. Twenty of
// them are uncommitted, and the file that the tool writes is open in Neovim or closed.
func (b *bench) hooks() {
	run := func(out Output) time.Duration {
		if out.Code != 0 || out.Stderr != "" {
			check(fmt.Errorf("%s", out))
		}
		return out.Elapsed
	}
	hook := func(name, tool string, input Args) time.Duration {
		event := Args{"hook_event_name": name, "session_id": "s", "cwd": b.Root, "tool_name": tool, "tool_input": input}
		return run(Run(b.Command("hook", "claude"), string(must(json.Marshal(event)))))
	}
	var text strings.Builder
	for line := range 500 {
		fmt.Fprintf(&text, "line %d of a source file, %d\n", line, b.random.Int())
	}
	prepare := sync.OnceFunc(func() {
		for i := range 50_000 {
			check(b.WriteFile(fmt.Sprintf("%d/%d.txt", i/100, i), fmt.Sprintln(i%100)))
		}
		time.Sleep(2 * time.Second) // git reads a file again while it is as new as the index
		const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
		run(Run(b.Program("sh", "-c", commit), ""))
		for i := range 20 {
			check(b.WriteFile(fmt.Sprintf("%d/%d.txt", i, i*100), fmt.Sprint(i, text.String())))
		}
		check(b.WriteFile("open.txt", text.String()))
		check(must(b.StartNeovim(NeovimOptions{Plugin: true})).Open("open.txt"))
		hook("UserPromptSubmit", "", nil)
	})

	const goal = 15 * time.Millisecond
	row := b.table("Hooks", "ms", "Goal")
	edits := 0
	for _, tool := range []struct {
		row, name, file string
		statuses        int
	}{
		{"Around an edit of a closed file", "Edit", "0/0.txt", 0},
		{"Around an edit of an open file", "Edit", "open.txt", 0},
		{"Around a shell command that writes nothing", "Bash", "", 2},
		{"Around a shell command that changes a clean file", "Bash", "clean", 2},
	} {
		row(tool.row, func() []string {
			prepare()
			var limits []time.Duration
			elapsed := median(func() time.Duration {
				limit := goal
				for range tool.statuses { // beside each run, so that both meet the same load
					limit += run(Run(b.Program("git", "status", "--porcelain"), ""))
				}
				limits = append(limits, limit)
				edits++
				file := strings.Replace(tool.file, "clean", fmt.Sprintf("%d/%d.txt", edits, edits*100+1), 1)
				input, explanation := Args{"file_path": b.Path(file), "command": "make"}, fmt.Sprint("edit ", edits)
				input["description"] = explanation
				elapsed := hook("PreToolUse", tool.name, input)
				if file != "" {
					check(b.WriteFile(file, fmt.Sprint(edits, text.String())))
				}
				elapsed += hook("PostToolUse", tool.name, input)
				if recorded := strings.Contains(b.Run("history", "-n1").Stdout, explanation); recorded != (file != "") {
					check(fmt.Errorf("%s: recorded is %v", tool.row, recorded))
				}
				if tool.file == "clean" {
					check(b.WriteFile(file, "1\n"))
				}
				return elapsed
			})
			return []string{ms(elapsed), ms(middle(limits))}
		})
	}
	for _, event := range []struct{ row, name string }{{"At the prompt", "UserPromptSubmit"}, {"At the end", "Stop"}} {
		row(event.row, func() []string {
			prepare()
			return []string{ms(median(func() time.Duration { return hook(event.name, "", nil) })), ""}
		})
	}
}
