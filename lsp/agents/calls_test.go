package agents

import (
	"slices"
	"testing"

	"emend/lsp/agents/hosts"
	"emend/lsp/command"
)

// bound returns the caller of an MCP tool as the host's permissions leave it.
func (f *fixture) bound(host *hosts.Host, tool, arguments string, meta object) command.Caller {
	caller := command.Caller{Agent: host.Title, Roots: []string{f.root}}
	i := slices.IndexFunc(command.Table, func(c command.Command) bool { return c.Name == tool })
	Bind(f.rules.Home, &caller, &command.Table[i], []byte(arguments), meta)
	return caller
}

func TestCallsAreHeldToWhatTheyAndThePromptSay(t *testing.T) {
	f := newRepository(t)
	meta := object{"x-codex-turn-metadata": object{"sandbox_mode": "read-only"}}
	contains(t, f.bound(codex, "multi_edit", "{}", meta).ReadOnly, "read-only")

	s := f.session(opencode, "s")
	s.extra["permissions"] = []object{{"permission": "edit", "pattern": "a", "action": "deny"}}
	s.prompt()
	reader, writer := f.bound(opencode, "read_file", "{}", nil), f.bound(opencode, "multi_edit", "{}", nil)
	equal(t, "reading is denied", reader.Denies(f.path("a")), false)
	equal(t, "writing is denied", writer.Denies(f.path("a")), true)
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
