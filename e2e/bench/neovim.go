package main

// This file measures what the plugin costs someone who works in Neovim. It reads Linux's /proc.

import (
	"fmt"
	"time"

	. "emend/e2e/harness"
)

// keyCost returns Neovim's processor time for one key in a file with that many changes. The keys
// come at a fast typist's pace, so that the syncs and the new marks between them are counted.
func (b *bench) keyCost(n *Neovim, changes int) time.Duration {
	const keys = 100
	j, name := b.batch("", 10_000, changes), fmt.Sprint("typed", changes)
	check(b.WriteFile(name, j.before))
	check(n.Open(name))
	if changes > 0 {
		check(b.Call("multi_edit", Batch(name, j.pairs...)).Failure())
		check(n.WaitFor("require('emend').statusline() ~= ''"))
	}
	check(n.Keys("100Go"))
	start := cpu(n.Process)
	for i := range keys {
		check(n.Input("some words\n"[i%11:][:1]))
		time.Sleep(80 * time.Millisecond)
	}
	defer func() { check(n.Keys("<Esc>")) }()
	return (cpu(n.Process) - start) / keys
}

// editTime returns the time of one edit to an open buffer of that many lines.
func (b *bench) editTime(n *Neovim, lines int) time.Duration {
	name, edits := fmt.Sprint("edited", lines), 0
	check(b.WriteFile(name, joined(b.source(lines/2))+"<0>\n"+joined(b.source(lines/2))))
	check(n.Open(name))
	return median(func() time.Duration {
		edits++
		result := n.Call("multi_edit", Batch(name, fmt.Sprint("<", edits-1, ">"), fmt.Sprint("<", edits, ">")))
		check(result.Failure())
		return result.Elapsed
	})
}

func (b *bench) neovim() {
	table := b.table("Neovim", "Small", "Large", "Ratio")
	row := func(name string, measure func(n *Neovim, size int) time.Duration, small, large int) {
		table(name, func() []string {
			n := must(b.StartNeovim(NeovimOptions{Plugin: true}))
			defer n.Kill()
			first, second := measure(n, small), measure(n, large)
			return []string{ms(first), ms(second), ratio(second, first)}
		})
	}
	row("processor time for a key, with no change and with 500", b.keyCost, 0, 500)
	row("one edit, in 2,000 and in 100,000 lines", b.editTime, 2000, 100_000)
}
