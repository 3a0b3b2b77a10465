package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"emend/editors"
	"emend/lsp/agents/hosts"
	"emend/lsp/bridge"
	"emend/lsp/policy"
)

const neovim = "nvim"

func setupCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "setup [nvim|claude|codex|gemini|opencode]...",
		Short: "Connect an editor or an agent, or list them with their state",
		Long: `Install Neovim's plugin, or an agent's hooks and emend's MCP server. The agent keeps its own
tools, prompts and permissions. Run this again after you upgrade or move emend.

With no name, list the editors and agents that are found.`,
		Example:   "  emend setup nvim claude\n  emend setup codex --remove",
		ValidArgs: []string{neovim},
		Args:      cobra.OnlyValidArgs,
	}
	for _, host := range hosts.All {
		cmd.ValidArgs = append(cmd.ValidArgs, host.Name)
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take away what was installed")
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		binary, err := installedBinary()
		if err != nil {
			return err
		}
		out := newScreen(os.Stdout)
		if len(names) == 0 && remove {
			return usageError{errors.New("name the editor or agent to remove emend from")}
		} else if len(names) == 0 {
			listInstallations(out, binary)
		}
		for _, name := range names {
			if remove {
				err = errors.Join(err, removeFrom(out, name))
			} else {
				err = errors.Join(err, installIn(out, name, binary))
			}
		}
		return err
	}
	return cmd
}

// installedBinary returns this program's path. It prefers the name on PATH, which outlives an upgrade where it
// is a package manager's link.
func installedBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("emend"); err == nil && filepath.IsAbs(named) {
		own, _ := os.Stat(binary)
		if other, err := os.Stat(named); err == nil && os.SameFile(own, other) {
			return named, nil
		}
	}
	return binary, nil
}

func installIn(out *screen, name, binary string) error {
	if name == neovim {
		folder, err := editors.InstallNeovim(binary)
		if err == nil {
			out.line("Installed the plugin in %s", folder)
			out.line("Start Neovim and run :checkhealth emend")
		}
		return err
	}
	home, err := policy.Home()
	if err != nil {
		return err
	}
	// A process in a sandbox tells by this folder whether it can see the editors.
	if err := os.MkdirAll(bridge.SocketFolder(home), 0o700); err != nil {
		return err
	}
	host := hosts.Find(name)
	locations, err := host.Install(binary)
	if err != nil {
		return err
	}
	out.line("Installed emend's hooks and MCP server for %s in:", host.Title)
	for _, location := range locations {
		out.line("  %s", location)
	}
	out.line("Its permissions are unchanged. Left for you:")
	for _, step := range append(host.Steps(), "Start "+host.Title+" anew. `emend doctor` checks the connection.") {
		out.line("  - %s", step)
	}
	return nil
}

func removeFrom(out *screen, name string) error {
	var locations []string
	var err error
	if name != neovim {
		locations, err = hosts.Find(name).Remove()
	} else if folder, failure := editors.RemoveNeovim(); folder != "" {
		locations = []string{folder}
	} else {
		err = failure
	}
	for _, location := range locations {
		out.line("Removed emend from %s", location)
	}
	if len(locations) == 0 && err == nil {
		out.line("Nothing was installed for %s.", name)
	}
	return err
}

func agentInstallation(host *hosts.Host, binary string) editors.Installation {
	state := host.State(binary)
	return editors.Installation{
		Name: host.Name, Title: host.Title, Found: host.Found(), SetUp: state != hosts.NotSetUp,
		Outdated: state == hosts.Outdated, Advice: "run `emend setup " + host.Name + "`",
	}
}

func describeInstallation(i editors.Installation) string {
	switch {
	case i.Outdated:
		return "set up by another version or copy of emend: " + i.Advice
	case i.SetUp:
		return "set up"
	case i.Found:
		return "not set up: " + i.Advice
	}
	return "not found"
}

func listInstallations(out *screen, binary string) {
	out.line("Editors")
	for _, editor := range editors.Installations(binary) {
		out.line("  %-12s %s", editor.Title, describeInstallation(editor))
	}
	out.line("Agents")
	for _, host := range hosts.All {
		state := describeInstallation(agentInstallation(host, binary))
		if host.State(binary) == hosts.SetUp && (host.Untrusted() != "" || len(host.Problems()) > 0) {
			state += ", with a step left for you: see `emend doctor`"
		}
		out.line("  %-12s %s", host.Title, state)
	}
}
