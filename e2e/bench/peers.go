package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	. "emend/e2e/harness"
)

// filesystem is npm's @modelcontextprotocol/server-filesystem, taking emend's arguments.
type filesystem struct{ *Agent }

func (f filesystem) Call(name string, arguments any) *Result {
	result, files := &Result{Success: true}, []Args{arguments.(Args)}
	if name == "multi_edit_files" {
		files = files[0]["files"].([]Args)
	}
	for _, file := range files {
		tool, theirs := "read_text_file", Args{"path": file["file_path"]}
		if name != "read_file" {
			var edits []Args
			for _, edit := range file["edits"].([]Args) {
				edits = append(edits, Args{"oldText": edit["old_string"], "newText": edit["new_string"]})
			}
			tool, theirs["edits"] = "edit_file", edits
		}
		reply := must(f.Tool(tool, theirs))
		if result.Elapsed += reply.Elapsed; reply.IsError {
			result.ErrorCode = "MATCH_NOT_FOUND"
		}
	}
	return result
}

func (b *bench) peers() {
	script := filepath.Join(must(Checkout()), "e2e/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")
	commands := []func() *exec.Cmd{
		func() *exec.Cmd { return b.Command("mcp") },
		func() *exec.Cmd { return b.Program(must(Tool("node")), script, b.Root) },
	}
	start := func(i int) *Agent { return must(b.StartAgent(AgentOptions{Command: commands[i]()})) }
	compare := func(measure func(i int) time.Duration) func() []string {
		return func() []string {
			ours, theirs := measure(0), measure(1)
			return []string{ms(ours), ms(theirs), ratio(theirs, ours)}
		}
	}
	row := b.table("Over MCP", "emend", "server-filesystem", "Ahead")
	row("start-up to tool list", compare(func(i int) time.Duration {
		return median(func() time.Duration {
			var agent *Agent
			defer func() { agent.Kill() }()
			return timed(func() {
				agent = start(i)
				check(agent.Request("tools/list", Args{}, nil))
			})
		})
	}))
	agents := []*Agent{start(0), start(1)}
	routes := []route{b.onDisk(agents[0]), b.onDisk(filesystem{agents[1]})}
	megabyte := b.batch("", 50_000, 1)
	for j := range slices.Values([]job{
		b.batch("1 edit, 20 kB", 1000, 1),
		b.batch("20 edits, 100 kB", 5000, 20),
		b.batch("100 edits, 1 MB", 50_000, 100),
		b.batch("1 edit, 10 MB", 500_000, 1),
		b.batch("500 edits, 5 MB", 250_000, 500),
		b.batch("", 500, 3).inFiles("3 edits in each of 200 files", 200),
		megabyte.withOld("a miss, 1 MB", stale).unchanged("MATCH_NOT_FOUND"), megabyte.read("a read, 1 MB"),
	}) {
		row(j.name, compare(func(i int) time.Duration { return b.time(routes[i], j) }))
	}
	row("peak memory in all that, MB", func() []string {
		ours, theirs := agents[0].Memory("VmHWM"), agents[1].Memory("VmHWM")
		return []string{fmt.Sprint(ours >> 20), fmt.Sprint(theirs >> 20), ratio(theirs, ours)}
	})
}
