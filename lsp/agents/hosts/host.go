// Package hosts knows each terminal agent: how emend is set up in it, what its tools are called, and what its
// settings let them do. Each has a file of its name, and a place in All.
package hosts

import (
	"os"
	"path/filepath"
	"slices"
)

// A Host is one agent program. What differs between them is here, and in the file of each.
type Host struct {
	Name  string // of its program, and in `emend setup NAME`
	Title string // for people

	EditTools []string // those that name their files; any other tool that is hooked may write anywhere
	OwnTools  []string // the prefixes of emend's MCP tools
	// AddsContext is set where a hook can tell the model something after a tool, apart from the tool's result.
	AddsContext bool
	// MuteAtStop is set where the user is not shown what a hook says as the agent stops.
	MuteAtStop bool
	// CorrectsPaths is set where an edit tool may write another file than the one that it names.
	CorrectsPaths bool

	folder func() string // of the user's settings
	parts  func(folder, binary string) []part
	// trust is the step with which the user lets the hooks run, if there is one, and trusted whether it was taken.
	trust   string
	trusted func(folder string) bool
	// problems finds the user's settings that work against emend, and words what to do about each.
	problems    func(folder string) []string
	permissions func(folder string, s Situation) Permissions
}

// All lists the agents that emend can set up.
var All = []*Host{claude, codex, gemini, opencode}

// Find returns the host with that name or title, or nil.
func Find(name string) *Host {
	if i := slices.IndexFunc(All, func(h *Host) bool { return h.Name == name || h.Title == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Folder returns where the user's settings for the host are.
func (h *Host) Folder() string { return h.folder() }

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
