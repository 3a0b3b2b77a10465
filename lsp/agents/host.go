// Package agents connects terminal agents to emend while they keep their own tools. It installs each
// host's hooks, turns their events into turns and recorded changes, and holds emend's MCP tools to the
// host's own permissions. A hook is a short process, so all state is in the history's records.
package agents

import (
	"os"
	"path/filepath"
	"slices"
)

// A Host is one agent program. What differs between them is here, and in the file of each.
type Host struct {
	Name  string // of its program, and in `emend setup NAME`
	Title string // for people

	folder func() string // of the user's settings
	parts  func(folder, binary string) []part
	// trust is the step with which the user lets the hooks run, if there is one, and trusted whether it was taken.
	trust   string
	trusted func(folder string) bool
	// problems finds the user's settings that work against emend, and words what to do about each.
	problems func(folder string) []string

	editTools   []string // those that name their files; any other tool that is hooked may write anywhere
	ownTools    []string // the prefixes of emend's MCP tools
	permissions func(folder string, e *event) permissions
	// addsContext is set where a hook can tell the model something after a tool, apart from the tool's result.
	addsContext bool
}

// Hosts are the agents that emend can set up.
var Hosts = []*Host{claude, codex, gemini, opencode}

// Find returns the host with that name or title, or nil.
func Find(name string) *Host {
	if i := slices.IndexFunc(Hosts, func(h *Host) bool { return h.Name == name || h.Title == name }); i >= 0 {
		return Hosts[i]
	}
	return nil
}

// userFolder returns the folder that the variable names, or else that path under the user's home.
func userFolder(variable string, path ...string) string {
	if folder := os.Getenv(variable); folder != "" {
		return folder
	}
	return filepath.Join(userHome(), filepath.Join(path...))
}

func userHome() string {
	home, _ := os.UserHomeDir() // without one the host's folder is relative, which set-up refuses
	return home
}
