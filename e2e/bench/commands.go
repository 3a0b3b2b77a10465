package main

import (
	"slices"
	"sync"

	"emend/e2e/harness"
)

// commands times each command through each interface. Each has a home of its own, so that a call
// on the disk is not sent to another one's editor.
func (b *bench) commands() {
	var routes []func() (*bench, route)
	var homes []*bench
	defer func() {
		for _, home := range homes {
			check(home.Close())
		}
	}()
	for _, start := range []func(*bench) route{
		(*bench).overLSP,
		func(b *bench) route { return b.onDisk(must(b.StartAgent(harness.AgentOptions{}))) },
		func(b *bench) route { return b.onDisk(b.Workspace) },
		(*bench).inNeovim,
		(*bench).inVSCode,
	} {
		routes = append(routes, sync.OnceValues(func() (*bench, route) {
			own := &bench{Workspace: must(harness.NewWorkspace(b.Binary))}
			homes = append(homes, own)
			return own, start(own)
		}))
	}
	row := b.table("Command", "LSP", "MCP", "CLI", "Neovim", "VS Code")
	for _, j := range slices.Concat(b.everyCommand("2,000 lines", 2000, 20, 3),
		b.everyCommand("100,000 lines", 100_000, 5000, 30)) {
		row(j.name, func() (cells []string) {
			for _, start := range routes {
				own, r := start()
				cells = append(cells, ms(own.time(r, j)))
			}
			return cells
		})
	}
}
