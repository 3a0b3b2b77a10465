package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"emend/lsp/command"
)

// bound returns the caller of an MCP tool as the host's permissions leave it.
func (f *fixture) bound(host *Host, tool, arguments string, meta object) command.Caller {
	caller := command.Caller{Agent: host.Title, Roots: []string{f.root}}
	i := slices.IndexFunc(command.Table, func(c command.Command) bool { return c.Name == tool })
	Bind(f.rules.Home, &caller, &command.Table[i], []byte(arguments), meta)
	return caller
}

// wantAccess takes the files that are denied altogether, those that are only read, and those that are written.
func (f *fixture) wantAccess(host *Host, meta object, denied, read, written string) {
	f.t.Helper()
	reader, writer := f.bound(host, "read_file", "{}", meta), f.bound(host, "multi_edit", "{}", meta)
	for want, names := range map[[2]bool]string{{true, true}: denied, {false, true}: read, {false, false}: written} {
		for name := range strings.FieldsSeq(names) {
			got := [2]bool{reader.Denies(f.path(name)), writer.Denies(f.path(name))}
			equal(f.t, "denials of reading and writing "+name, got, want)
		}
	}
}

func TestClaudeCodesRules(t *testing.T) {
	f := newRepository(t,
		".claude/settings.json", `{"permissions": {"deny": ["Read(./a.txt)", "Read(keys/**)", "Edit(/docs/*.md)",
			"Read(*.sec)", "Read(!open.sec)", "Read(v[0-9].?)", "Bash(rm *)"], "ask": ["Edit(asked)"]}}`,
		".claude/settings.local.json", `{"permissions": {"deny": ["Read(link)"]}}`)
	f.write("../.claude/settings.json", encode(object{"permissions": object{
		"deny": []string{"Read(~/project/home)", "Read(/" + f.path("absolute") + ")"},
	}}))
	f.wantAccess(claude, nil, "a.txt keys/deep/k sub/x.sec v1.a home absolute/x link", "docs/a.md asked",
		"a.txt.new monkeys/k open.sec vv.a docs/deep/a.md sub/docs/a.md sub/home")

	f.write("../.claude/settings.json", `{"permissions": {"deny": ["Edit", "Write"]}}`)
	f.wantAccess(claude, nil, "", "b", "")
	f.write("../.claude/settings.json", `{"permissions": {"allow": ["mcp__emend"], "deny": ["Edit", "Write"]}}`)
	f.wantAccess(claude, nil, "", "", "b")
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
	f := newRepository(t)
	profile := strings.ReplaceAll(`{"type": "managed", "file_system": {"type": "restricted", "entries": [
		{"path": {"type": "glob_pattern", "pattern": "ROOT/**/*.sec"}, "access": "deny"},
		{"path": {"type": "path", "path": "ROOT/docs"}, "access": "read"},
		{"path": {"type": "path", "path": "ROOT/private"}, "access": "deny"},
		{"path": {"type": "special", "value": {"kind": "project_roots"}}, "access": "write"},
		{"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}]}}`, "ROOT", f.root)
	var meta object
	must(t, json.Unmarshal([]byte(`{"codex/sandbox-state-meta": {"permissionProfile": `+profile+"}}"), &meta))
	f.wantAccess(codex, meta, "private a.sec sub/a.sec", "docs/a ../outside", "a docs2")

	meta = object{"x-codex-turn-metadata": object{"sandbox_mode": "read-only"}}
	contains(t, f.bound(codex, "multi_edit", "{}", meta).ReadOnly, "read-only")

	started := func(mode string) string {
		return `{"type":"event_msg","payload":{"type":"task_started","collaboration_mode_kind":"` + mode + "\"}}\n"
	}
	f.write("../transcript", started("default")+started("plan")+
		`{"type":"turn_context","payload":{"permission_profile":`+strings.ReplaceAll(profile, "\n", "")+"}}\n")
	s := f.session(codex, "s")
	s.extra["transcript_path"] = f.path("../transcript")
	s.prompt()
	f.wantAccess(codex, nil, "private", "docs/a", "a")
	contains(t, f.bound(codex, "multi_edit", "{}", nil).ReadOnly, "plan mode")
}

func TestGeminisRules(t *testing.T) {
	f := newRepository(t, ".geminiignore", "# data\n/top\ndata/\n*.sec\n!open.sec\n",
		"../.gemini/policies/emend.toml", "[[rule]]\ntoolName = ['replace', 'write_file']\ndecision = 'deny'\n",
		"../.gemini/policies/own.toml", `rule = [
			{toolName = "read_file", argsPattern = 'private/open', decision = "allow", priority = 9},
			{toolName = "read_file", argsPattern = '"file_path":".*/private/', decision = "deny", priority = 5},
			{toolName = ["write_file"], argsPattern = '\.md"', decision = "ask_user"},
			{toolName = "replace", decision = "ask_user"},
			{toolName = "replace", decision = "deny", modes = ["plan"]},
			{toolName = "read_file", mcpName = "other", decision = "deny"}]`)
	f.wantAccess(gemini, nil, "top sub/data/x a.sec private/a", "a.md", "sub/top open.sec private/open a")
}

func TestOpencodesRules(t *testing.T) {
	f := newRepository(t)
	s := f.session(opencode, "s")
	s.extra["permissions"] = []opencodeRule{
		{"*", "*", "allow"}, {"read", "*.sec", "ask"}, {"read", "b.txt", "deny"}, {"bash", "*", "deny"},
		{"edit", "*", "deny"}, {"edit", "src/*", "allow"},
	}
	s.prompt()
	f.wantAccess(opencode, nil, "b.txt src/deep/a.sec", "a sub/b.txt", "src/deep/a")
}

func TestCallsBelongToTheSessionThatAnnouncedThem(t *testing.T) {
	f := newRepository(t)
	planner, builder := f.session(claude, "planner"), f.session(claude, "builder")
	planner.extra["permission_mode"] = "plan"
	planner.prompt()
	builder.prompt()
	planner.begin("mcp__plugin_emend_emend__multi_edit", object{"file_path": "é", "dry_run": false})
	builder.begin("mcp__emend__multi_edit", object{"file_path": "b"})

	planned := f.bound(claude, "multi_edit", `{"file_path":"\u00e9","dry_run":false}`, nil)
	built := f.bound(claude, "multi_edit", `{"file_path":"b"}`, nil)
	contains(t, planned.ReadOnly, "plan mode")
	equal(t, "why the builder may not write", built.ReadOnly, "")
	if planned.Turn == "" || built.Turn == "" || planned.Turn == built.Turn {
		t.Errorf("the turns are %q and %q", planned.Turn, built.Turn)
	}
	builder.send("Stop", nil)
	equal(t, "the turn after its end", f.bound(claude, "multi_edit", `{"file_path":"b"}`, nil).Turn, "")
}
