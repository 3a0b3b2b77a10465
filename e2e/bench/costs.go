package main

// This file measures what the server costs an editor that it runs beside. It reads Linux's /proc.

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "emend/e2e/harness"
)

// cpu returns the time that all the threads of a process have run.
func cpu(process *Process) (total time.Duration) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", process.Pid()))) {
		var nanoseconds time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(path))), &nanoseconds))
		total += nanoseconds
	}
	return total
}

func microseconds(elapsed time.Duration) string { return fmt.Sprintf("%d µs", elapsed.Microseconds()) }

// settled returns the resident memory once the server has been idle for a while.
func settled(editor *Editor) int {
	check(editor.Call("read_file", Args{"file_path": "none"}).Err)
	time.Sleep(3 * time.Second)
	return editor.Memory("VmRSS")
}

// typeInto sends keystrokes that leave the text as it was, and waits until they are taken in.
func (b *bench) typeInto(editor *Editor, buffer *Buffer, count int) {
	var frames strings.Builder
	lines := strings.Count(buffer.Text(), "\n")
	for range min(count, 10_000) / 2 {
		line := b.random.IntN(lines)
		for end, text := range []string{"x", ""} {
			frames.WriteString(Frame(fmt.Sprintf(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{`+
				`"textDocument":{"uri":%q,"version":%d},"contentChanges":[{"range":{`+
				`"start":{"line":%d,"character":0},"end":{"line":%[3]d,"character":%d}},"text":%q}]}}`,
				buffer.URI, buffer.Version(), line, end, text)))
		}
	}
	for range max(1, count/10_000) {
		editor.SendRaw(frames.String())
	}
	check(editor.Call("read_file", Args{"file_path": "none"}).Err)
}

func (b *bench) costs() {
	table := b.table("Cost", "Measured")
	row := func(name string, measure func(editor *Editor) string) {
		table(name, func() []string {
			editor := must(b.StartEditor(EditorOptions{}))
			defer editor.Kill()
			return []string{measure(editor)}
		})
	}
	open := func(editor *Editor, lines int) *Buffer {
		buffer := editor.OpenText("a", joined(b.source(lines))+"<0>\n")
		check(editor.Settle())
		return buffer
	}
	edit := func(caller Caller, n int) *Result {
		result := caller.Call("multi_edit", Batch("a", fmt.Sprint("<", n, ">"), fmt.Sprint("<", n+1, ">")))
		check(result.Failure())
		return result
	}
	row("one edit to an open 20 kB buffer, less the editor's own work", func(editor *Editor) string {
		open(editor, 1000)
		apply, applying := editor.Handler("workspace/applyEdit"), make(chan time.Duration, 1)
		editor.On("workspace/applyEdit", func(request *Message) (answer any, err error) {
			applying <- timed(func() { answer, err = apply(request) })
			return answer, err
		})
		var times []time.Duration
		for n := range 5000 {
			times = append(times, edit(editor, n).Elapsed-<-applying)
		}
		return microseconds(middle(times))
	})
	row("the socket hop: a read of one line over MCP, through an editor less without one", func(editor *Editor) string {
		check(b.WriteFile("../elsewhere/a", "1\n"))
		check(b.WriteFile("a", "1\n"))
		check(editor.Settle())
		read := func(root string) time.Duration {
			agent := must(b.StartAgent(AgentOptions{Command: b.Command("mcp", "--root", root)}))
			var times []time.Duration
			for range 2000 {
				result := agent.Call("read_file", Args{"file_path": "a"})
				check(result.Failure())
				times = append(times, result.Elapsed)
			}
			return middle(times)
		}
		return microseconds(read(".") - read("../elsewhere"))
	})
	for _, size := range []struct {
		name  string
		lines int
	}{{"100 kB", 5000}, {"10 MB", 500_000}} {
		row("the processor time for one didChange in "+size.name, func(editor *Editor) string {
			buffer := open(editor, size.lines)
			start := cpu(editor.Process)
			b.typeInto(editor, buffer, 50_000)
			return microseconds((cpu(editor.Process) - start) / 50_000)
		})
	}
	row("an idle server: memory, and processor time in ten seconds", func(editor *Editor) string {
		memory, start := settled(editor), cpu(editor.Process)
		time.Sleep(10 * time.Second)
		return fmt.Sprintf("%d MB, %s", memory>>20, microseconds(cpu(editor.Process)-start))
	})
	row("memory for 50 MB of open text that is typed in, against its size", func(editor *Editor) string {
		empty, buffer := settled(editor), open(editor, 2_500_000)
		b.typeInto(editor, buffer, 2000)
		return ratio(settled(editor)-empty, len(buffer.Text()))
	})
	row("memory after each million changes and 10,000 commands", func(editor *Editor) string {
		buffer := open(editor, 1000)
		var sizes []string
		for round := range 3 {
			b.typeInto(editor, buffer, 1_000_000)
			for n := range 10_000 {
				edit(editor, round*10_000+n)
			}
			sizes = append(sizes, fmt.Sprint(settled(editor)>>20))
		}
		return strings.Join(sizes, ", ") + " MB"
	})
}
