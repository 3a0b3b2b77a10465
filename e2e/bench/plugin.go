package main

// This file measures the server's own share of what a plugin's user feels. It reads Linux's /proc.

import (
	"fmt"
	"strings"
	"time"

	. "emend/e2e/harness"
	"emend/edits"
)

func (b *bench) plugin() {
	table := b.table("The server beside a plugin", "Processor time")
	row := func(name string, measure func(editor *Editor) time.Duration) {
		table(name, func() []string {
			editor := must(b.StartEditor(EditorOptions{Plugin: true, Encoding: UTF8}))
			defer editor.Kill()
			defer editor.CallAs("user", "keep", Args{"all": true})
			return []string{microseconds(measure(editor))}
		})
	}
	row("a key, typing among 500 changes in 10,000 lines", b.keyAmongChanges)
	for _, lines := range []int{1000, 100_000} {
		row(fmt.Sprintf("1 edit to a buffer of %d lines", lines), func(editor *Editor) time.Duration {
			return b.editInBuffer(editor, lines)
		})
	}
	for _, files := range []int{0, 200} {
		row(fmt.Sprintf("ten idle seconds with changes in %d files", files), func(editor *Editor) time.Duration {
			return b.idleWithChanges(editor, files)
		})
	}
}

func awaitList(editor *Editor, holds func(files []ChangedFile) bool) {
	if !Until(func() bool { return holds(editor.Changes()) }) {
		check(fmt.Errorf("the list of changes is wrong: %.500v", editor.Changes()))
	}
}

// keyAmongChanges types as a person does: eight keys a second, with a pause after every tenth.
func (b *bench) keyAmongChanges(editor *Editor) time.Duration {
	const changes, keys = 500, 100
	var text strings.Builder
	var pairs []string
	for n := range changes {
		fmt.Fprintf(&text, "%s<%d>\n", joined(b.source(19)), n)
		pairs = append(pairs, fmt.Sprint("<", n, ">"), fmt.Sprint("[", n, "]"))
	}
	check(b.WriteFile("typed", text.String()))
	buffer := editor.Open("typed")
	check(editor.Call("multi_edit", Batch("typed", pairs...)).Failure())
	isCurrent := func(files []ChangedFile) bool {
		return len(files) == 1 && len(files[0].Hunks) == changes && *files[0].Version == buffer.Version()
	}
	awaitList(editor, isCurrent)
	start := cpu(editor.Process)
	for key := 1; key <= keys; key++ {
		buffer.Edit(func(string) edits.Edit { return edits.Edit{Start: key - 1, End: key - 1, New: "x"} })
		if time.Sleep(time.Second / 8); key%10 == 0 {
			awaitList(editor, isCurrent)
		}
	}
	return (cpu(editor.Process) - start) / keys
}

func (b *bench) editInBuffer(editor *Editor, lines int) time.Duration {
	const calls = 100
	name := fmt.Sprint("edited", lines)
	check(b.WriteFile(name, joined(b.source(lines))+"<0>\n"))
	editor.Open(name)
	check(editor.Settle())
	start := cpu(editor.Process)
	for n := range calls {
		check(editor.Call("multi_edit", Batch(name, fmt.Sprint("<", n, ">"), fmt.Sprint("<", n+1, ">"))).Failure())
	}
	return (cpu(editor.Process) - start) / calls
}

func (b *bench) idleWithChanges(editor *Editor, files int) time.Duration {
	for n := range files {
		name := fmt.Sprint("idle", n)
		check(b.WriteFile(name, "one\n"))
		check(editor.Call("multi_edit", Batch(name, "one", "two")).Failure())
	}
	awaitList(editor, func(listed []ChangedFile) bool { return len(listed) == files })
	time.Sleep(12 * time.Second) // for the first poll, which lists them once more
	start := cpu(editor.Process)
	time.Sleep(10 * time.Second)
	return cpu(editor.Process) - start
}
