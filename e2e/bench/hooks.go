package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	. "emend/e2e/harness"
)

// hooks times both hooks of a tool call, each a process of its own, in a repository of 50,000 files. Twenty of
// them are uncommitted, and the file that the tool writes is open in Neovim or closed. The peer is a shadow git
// repository, which adds all files and writes a tree wherever emend runs a hook.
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
	shadow := func() time.Duration {
		place := []string{"--git-dir", filepath.Join(b.Home, "shadow"), "--work-tree", b.Root}
		return run(Run(b.Program("git", append(place, "add", "-A")...), "")) +
			run(Run(b.Program("git", append(place, "write-tree")...), ""))
	}
	var first [2]time.Duration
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
		run(Run(b.Program("git", "init", "-q", "--bare", filepath.Join(b.Home, "shadow")), ""))
		first = [2]time.Duration{hook("UserPromptSubmit", "", nil), shadow()}
	})

	table := b.table("Hooks", "emend", "Shadow git", "Ahead")
	row := func(name string, measure func() (ours, peers time.Duration)) {
		table(name, func() []string {
			prepare()
			ours, peers := measure()
			return []string{ms(ours), ms(peers), ratio(peers, ours)}
		})
	}
	// Each run of the peer is beside one of emend, so that both meet the same load.
	medians := func(name string, measure func() (ours, peers time.Duration)) {
		row(name, func() (time.Duration, time.Duration) {
			var all []time.Duration
			ours := median(func() time.Duration {
				ours, peers := measure()
				all = append(all, peers)
				return ours
			})
			return ours, middle(all)
		})
	}
	row("The first prompt in a project, once", func() (time.Duration, time.Duration) { return first[0], first[1] })
	edits := 0
	for _, tool := range []struct{ row, name, file string }{
		{"Around an edit of a closed file", "Edit", "0/0.txt"},
		{"Around an edit of an open file", "Edit", "open.txt"},
		{"Around a shell command that writes nothing", "Bash", ""},
		{"Around a shell command that changes a clean file", "Bash", "clean"},
	} {
		medians(tool.row, func() (ours, peers time.Duration) {
			edits++
			file := strings.Replace(tool.file, "clean", fmt.Sprintf("%d/%d.txt", edits, edits*100+1), 1)
			explanation := fmt.Sprint("edit ", edits)
			content := fmt.Sprint(edits, text.String())
			input := Args{"file_path": b.Path(file), "command": "make", "description": explanation, "content": content}
			ours = hook("PreToolUse", tool.name, input)
			peers = shadow()
			if file != "" {
				check(b.WriteFile(file, content))
			}
			ours += hook("PostToolUse", tool.name, input)
			peers += shadow()
			if recorded := strings.Contains(b.Run("history", "-n1").Stdout, explanation); recorded != (file != "") {
				check(fmt.Errorf("%s: recorded is %v", tool.row, recorded))
			}
			return ours, peers
		})
	}
	for _, event := range []struct{ row, name string }{{"At a prompt", "UserPromptSubmit"}, {"At the end", "Stop"}} {
		medians(event.row, func() (ours, peers time.Duration) { return hook(event.name, "", nil), shadow() })
	}
}
