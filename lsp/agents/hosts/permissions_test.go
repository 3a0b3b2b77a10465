package hosts

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
)

func (f *fixture) permissions(host *Host, s Situation) Permissions {
	s.Cwd, s.Root = f.root, f.root
	return host.Permissions(s)
}

// wantAccess takes the files that are denied altogether, those that are only read, and those that are written.
func (f *fixture) wantAccess(host *Host, s Situation, denied, read, written string) {
	f.t.Helper()
	var reader, writer command.Caller
	allowed := f.permissions(host, s)
	allowed.Restrict(&reader, false)
	allowed.Restrict(&writer, true)
	for want, names := range map[[2]bool]string{{true, true}: denied, {false, true}: read, {false, false}: written} {
		for name := range strings.FieldsSeq(names) {
			got := [2]bool{reader.Denies(f.path(name)), writer.Denies(f.path(name))}
			equal(f.t, "denials of reading and writing "+name, got, want)
		}
	}
}

func TestClaudeCodesRules(t *testing.T) {
	f := newFixture(t,
		".claude/settings.json", `{"permissions": {"deny": ["Read(./a.txt)", "Read(keys/**)", "Edit(/docs/*.md)",
			"Read(*.sec)", "Read(!open.sec)", "Read(v[0-9].?)", "Bash(rm *)"], "ask": ["Edit(asked)"]}}`,
		".claude/settings.local.json", `{"permissions": {"deny": ["Read(link)"]}}`)
	f.write("../.claude/settings.json", Encode(object{"permissions": object{
		"deny": []string{"Read(~/project/home)", "Read(/" + f.path("absolute") + ")"},
	}}))
	f.wantAccess(claude, Situation{}, "a.txt keys/deep/k sub/x.sec v1.a home absolute/x link", "docs/a.md asked",
		"a.txt.new monkeys/k open.sec vv.a docs/deep/a.md sub/docs/a.md sub/home")

	f.write("../.claude/settings.json", `{"permissions": {"deny": ["Edit", "Write"]}}`)
	f.wantAccess(claude, Situation{}, "", "b", "")
	f.write("../.claude/settings.json", `{"permissions": {"allow": ["mcp__emend"], "deny": ["Edit", "Write"]}}`)
	f.wantAccess(claude, Situation{}, "", "", "b")
}

func TestClaudeCodesFlags(t *testing.T) {
	f := newFixture(t, "own.json", `{"permissions": {"deny": ["Read(d)"]}}`)
	var denied []string
	for _, settings := range claudeFlags([]string{
		"claude", "--allowedTools", "Read(no)", "--disallowedTools", "Read(a b),Edit", "Read(c)", "--print", "Read(no)",
		"--settings", "own.json", `--settings={"permissions": {"deny": ["Read(e)"]}}`,
	}, f.root) {
		denied = append(denied, settings.Permissions.Deny...)
	}
	equal(t, "the rules", denied, []string{"Read(a b)", "Edit", "Read(c)", "Read(d)", "Read(e)"})
}

func TestCodexsRules(t *testing.T) {
	f := newFixture(t)
	profile := strings.ReplaceAll(`{"type": "managed", "file_system": {"type": "restricted", "entries": [
		{"path": {"type": "glob_pattern", "pattern": "ROOT/**/*.sec"}, "access": "deny"},
		{"path": {"type": "path", "path": "ROOT/docs"}, "access": "read"},
		{"path": {"type": "path", "path": "ROOT/private"}, "access": "deny"},
		{"path": {"type": "special", "value": {"kind": "project_roots"}}, "access": "write"},
		{"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}]}}`, "ROOT", f.root)
	var meta object
	must(t, json.Unmarshal([]byte(`{"codex/sandbox-state-meta": {"permissionProfile": `+profile+"}}"), &meta))
	f.wantAccess(codex, Situation{Meta: meta}, "private a.sec sub/a.sec", "docs/a ../outside", "a docs2")

	meta = object{"x-codex-turn-metadata": object{"sandbox_mode": "read-only"}}
	contains(t, f.permissions(codex, Situation{Meta: meta}).ReadOnly, "read-only")

	started := func(mode string) string {
		return `{"type":"event_msg","payload":{"type":"task_started","collaboration_mode_kind":"` + mode + "\"}}\n"
	}
	f.write("../transcript", started("default")+started("plan")+
		`{"type":"turn_context","payload":{"permission_profile":`+strings.ReplaceAll(profile, "\n", "")+"}}\n")
	s := Situation{Transcript: f.path("../transcript")}
	f.wantAccess(codex, s, "private", "docs/a", "a")
	contains(t, f.permissions(codex, s).ReadOnly, "plan mode")
}

func TestGeminisRules(t *testing.T) {
	f := newFixture(t, ".geminiignore", "# data\n/top\ndata/\n*.sec\n!open.sec\n",
		"../.gemini/policies/emend.toml", "[[rule]]\ntoolName = ['replace', 'write_file']\ndecision = 'deny'\n",
		"../.gemini/policies/own.toml", `rule = [
			{toolName = "read_file", argsPattern = 'private/open', decision = "allow", priority = 9},
			{toolName = "read_file", argsPattern = '"file_path":".*/private/', decision = "deny", priority = 5},
			{toolName = ["write_file"], argsPattern = '\.md"', decision = "ask_user"},
			{toolName = "replace", decision = "ask_user"},
			{toolName = "replace", decision = "deny", modes = ["plan"]},
			{toolName = "read_file", mcpName = "other", decision = "deny"}]`)
	f.wantAccess(gemini, Situation{}, "top sub/data/x a.sec private/a", "a.md", "sub/top open.sec private/open a")
}

func TestOpencodesRules(t *testing.T) {
	f := newFixture(t)
	rules := []opencodeRule{
		{"*", "*", "allow"}, {"read", "*.sec", "ask"}, {"read", "b.txt", "deny"}, {"bash", "*", "deny"},
		{"edit", "*", "deny"}, {"edit", "src/*", "allow"},
	}
	f.wantAccess(opencode, Situation{Rules: rules}, "b.txt src/deep/a.sec", "a sub/b.txt", "src/deep/a")
}
