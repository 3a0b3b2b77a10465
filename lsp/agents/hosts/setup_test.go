package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (f *fixture) homeFiles() map[string]string {
	files := map[string]string{}
	must(f.t, filepath.WalkDir(f.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readText(path)
		}
		return err
	}))
	return files
}

func (f *fixture) install(host *Host, binary string) {
	f.t.Helper()
	_, err := host.Install(binary)
	must(f.t, err)
	equal(f.t, "the state", host.State(binary), SetUp)
}

func TestSetUpRepeatsMovesAndRemoves(t *testing.T) {
	for _, host := range All {
		t.Run(host.Name, func(t *testing.T) {
			f := newFixture(t, "../.codex/config.toml", "# mine\nmodel = 'm'\n")
			before := f.homeFiles()
			equal(t, "the first state", host.State("/bin/emend"), NotSetUp)
			f.install(host, "/bin/emend")
			once := f.homeFiles()
			f.install(host, "/bin/emend")
			equal(t, "the files after a second run", f.homeFiles(), once)
			equal(t, "found", host.Found(), true)
			equal(t, "the problems", host.Problems(), nil)

			const moved = `/it's "$1"/emend`
			equal(t, "the state for another binary", host.State(moved), Outdated)
			f.install(host, moved)
			for path, text := range f.homeFiles() {
				if strings.Contains(text, "/bin/emend") {
					t.Errorf("%s still names the old binary", path)
				}
			}
			removed, err := host.Remove()
			must(t, err)
			equal(t, "nothing was removed", len(removed) == 0, false)
			equal(t, "the files at the end", f.homeFiles(), before)
		})
	}
}

func TestCodexsOwnSettingsAreKept(t *testing.T) {
	const hooks = `{"description": "mine", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "own"}]}]}}`
	for name, config := range map[string]string{
		"none": "", "plain": "model = 'm' # why\n\n[mcp_servers.other]\ncommand = 'x'\n", "no final newline": "a = 1",
		"CRLF and a mark": "\ufeffa = 1\r\n", "the user's own server": "[mcp_servers.emend]\ncommand = 'emend'\n",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "../dotfiles/config.toml", config, "../.codex/hooks.json", hooks)
			must(t, os.Symlink(f.path("../dotfiles/config.toml"), f.path("../.codex/config.toml")))
			f.install(codex, "/bin/emend")
			installed := f.read("../dotfiles/config.toml")
			contains(t, installed, config, "[mcp_servers.emend]")
			contains(t, f.read("../.codex/hooks.json"), `"mine"`, `"own"`, "hook codex")
			_, err := codex.Remove()
			must(t, err)
			equal(t, "config.toml", f.read("../dotfiles/config.toml"), config)
			var got, want any
			readJSON(f.path("../.codex/hooks.json"), &got)
			f.write("hooks", hooks)
			readJSON(f.path("hooks"), &want)
			equal(t, "hooks.json", got, want)
		})
	}
}

func TestWhatCodexAddsLaterIsKept(t *testing.T) {
	f := newFixture(t, "../.codex/config.toml", "a = 1\n")
	f.install(codex, "/bin/emend")
	const later = "\n# trust\n[projects.p]\ntrust_level = 'trusted'\n"
	const approval = "\n[mcp_servers.emend.tools.undo]\napproval_mode = 'approve'\n"
	f.write("../.codex/config.toml", f.read("../.codex/config.toml")+later+approval)
	f.install(codex, "/usr/bin/emend")
	contains(t, f.read("../.codex/config.toml"), later+approval)
	_, err := codex.Remove()
	must(t, err)
	equal(t, "config.toml", f.read("../.codex/config.toml"), "a = 1\n"+later)
}

func TestSetUpLeavesWhatItDoesNotUnderstand(t *testing.T) {
	for name, c := range map[string]struct {
		host *Host
		text string
	}{
		".codex/hooks.json":                  {codex, "{ broken"},
		".codex/config.toml":                 {codex, "mcp_servers = { other = { command = 'x' } }\n"},
		".claude/skills/emend/SKILL.md":      {claude, "mine"},
		".config/opencode/plugins/emend.js":  {opencode, "mine"},
		".gemini/extensions/emend/GEMINI.md": {gemini, "mine"},
	} {
		f := newFixture(t, "../"+name, c.text)
		if _, err := c.host.Install("/bin/emend"); err == nil {
			t.Errorf("%s was accepted", name)
		}
		_, err := c.host.Remove()
		must(t, err)
		equal(t, name, f.read("../"+name), c.text)
	}
}

func TestSettingsThatWorkAgainstEmendAreNamed(t *testing.T) {
	newFixture(t,
		"../.claude/settings.json", `{"permissions": {"allow": ["mcp__emend"], "deny": ["Edit", "Write"]},
			"disableAllHooks": true, "enabledPlugins": {"emend@skills-dir": false}}`,
		"../.claude.json", `{"mcpServers": {"emend": {}}}`,
		"../.codex/config.toml", "[features]\nhooks = false\n",
		"../.gemini/policies/emend.toml", "",
		"../.gemini/settings.json", `{"mcpServers": {"emend": {}}, /* off */ "hooksConfig": {"enabled": false}}`,
		"../.config/opencode/opencode.json", `{"mcp": {"emend": {}}, "permission": {"edit": "deny"}}`)
	for host, phrases := range map[*Host][]string{
		claude:   {`"deny"`, "disableAllHooks", "plugin enable", "mcp remove"},
		codex:    {"/hooks", "[features]"},
		gemini:   {"emend.toml", "mcpServers", "hooksConfig"},
		opencode: {`"edit": "deny"`},
	} {
		contains(t, strings.Join(host.Steps(), "\n"), phrases...)
	}
}
