package agents_test

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"emend/e2e/agents"
	. "emend/e2e/harness"
)

// TestMain builds before it gives up the network. The agents take the time here, so the binary has no race
// detector, whose slow start would only eat into a hook's deadline.
func TestMain(m *testing.M) {
	binary, err := PlainBinary()
	if err := cmp.Or(err, os.Setenv("EMEND", binary), agents.Isolate()); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

type steps = []agents.Step

// running keeps the agents, which are heavy, from starving each other into their hooks' deadlines.
var running = make(chan struct{}, 2)

// A project is a repository with everything committed.
type project struct {
	*Fixture
	t *testing.T
}

func newProject(t *testing.T, files ...string) project {
	t.Parallel()
	running <- struct{}{}
	t.Cleanup(func() { <-running })
	p := project{New(t, files...), t}
	p.shell("git init -q && git config user.name a && git config user.email a@b && git add . && git commit -qm first")
	return p
}

func eachAgent(t *testing.T, run func(t *testing.T, agent string)) {
	t.Parallel()
	for _, agent := range agents.Names {
		t.Run(agent, func(t *testing.T) { run(t, agent) })
	}
}

func (p project) must(out Output) string {
	p.t.Helper()
	if out.Code != 0 {
		p.t.Fatalf("%s", out)
	}
	return out.Stdout
}

func (p project) shell(line string) string {
	p.t.Helper()
	return p.must(Run(p.Program("sh", "-c", line), ""))
}

func (p project) run(script agents.Script) agents.Transcript {
	p.t.Helper()
	p.must(p.Run("setup", script.Agent))
	transcript, err := agents.Run(p.Workspace, script)
	Must(p.t, err)
	return transcript
}

// lua is for a step's Before, which runs outside the test's goroutine.
func (p project) lua(n *Neovim, chunk string) func() {
	return func() {
		if err := n.Lua(nil, chunk); err != nil {
			p.t.Error(err)
		}
	}
}

// changes returns a line for each pending change, and the turns that made them.
func (p project) changes(flags ...string) (lines, turns []string) {
	p.t.Helper()
	var result struct {
		Files []struct {
			Path      string `json:"file_path"`
			MovedFrom string `json:"moved_from"`
			Hunks     []struct {
				Old  string `json:"old"`
				New  string `json:"new"`
				Turn string `json:"turn"`
			} `json:"hunks"`
		} `json:"files"`
	}
	Must(p.t, json.Unmarshal([]byte(p.must(p.Run(append([]string{"call", "changes"}, flags...)...))), &result))
	for _, file := range result.Files {
		name := filepath.Base(file.Path)
		if file.MovedFrom != "" {
			lines = append(lines, name+" from "+filepath.Base(file.MovedFrom))
		}
		for _, hunk := range file.Hunks {
			if hunk.Old != hunk.New {
				lines = append(lines, name+": "+strings.TrimSpace(hunk.Old)+">"+strings.TrimSpace(hunk.New))
				turns = append(turns, hunk.Turn)
			}
		}
	}
	slices.Sort(lines)
	slices.Sort(turns)
	return lines, slices.Compact(turns)
}

// history returns each transaction as its agent and its files, the oldest first.
func (p project) history() (lines []string) {
	p.t.Helper()
	var result struct {
		Transactions []struct {
			Agent string `json:"agent"`
			Files []struct {
				Path string `json:"file_path"`
			} `json:"files"`
		} `json:"transactions"`
	}
	Must(p.t, json.Unmarshal([]byte(p.must(p.Run("call", "history"))), &result))
	for _, transaction := range slices.Backward(result.Transactions) {
		line := transaction.Agent + ":"
		for _, file := range transaction.Files {
			line += " " + filepath.Base(file.Path)
		}
		lines = append(lines, line)
	}
	return lines
}

func lacks(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if at := strings.Index(text, phrase); at >= 0 {
			t.Fatalf("%s has %q: %.400s", what, phrase, text[max(0, at-200):])
		}
	}
}

func replace(file, old, replacement string) Args {
	return Args{"file_path": file, "edits": []Args{{"old_string": old, "new_string": replacement}}}
}

func TestOwnToolsMakeOneTurn(t *testing.T) {
	eachAgent(t, func(t *testing.T, agent string) {
		p := newProject(t, "a.txt", "one\ntwo\nthree\nfour\nfive\n", "b.txt", "alpha\nbeta\n", "c.txt", "gamma\n",
			"old.txt", "moving\n", "notes.txt", "mine\n", ".env", "KEY=1\n", ".gitignore", "*.log\n")
		before := p.Tree()
		n := p.Neovim(NeovimOptions{Plugin: true})
		for _, name := range []string{"notes.txt", ".env", "a.txt"} {
			Must(t, n.Open(name))
		}
		Must(t, n.Lua(nil, `vim.fn.setbufline('.env', 1, 'KEY=hunter2') vim.fn.setline(1, 'one UNSAVED')`))

		transcript := p.run(agents.Script{Agent: agent, Steps: steps{
			{Read: "a.txt"},
			{Edit: "a.txt", Old: "three", New: "THREE", Before: p.lua(n, `vim.fn.setline(5, 'five TYPED')`)},
			{Edit: "a.txt", Old: "no such line", New: "fails"},
			{Shell: "sed -i s/beta/BETA/ b.txt; mv old.txt new.txt; echo made >made.txt; " +
				"echo x >x.log; echo A=2 >b.env"},
			{Shell: "sed -i s/gamma/GAMMA/ c.txt; exit 3", Before: p.lua(n, `
				vim.fn.setbufline('notes.txt', 1, 'mine SAVED')
				vim.api.nvim_buf_call(vim.fn.bufnr('notes.txt'), function() vim.cmd.write() end)`)},
			{Emend: "multi_edit", Args: replace("b.txt", "alpha", "ALPHA")},
		}})

		Contains(t, "the prompt", transcript.Prompt, "cursor is in a.txt", "+one UNSAVED")
		lacks(t, "the prompt", transcript.Prompt, "hunter2")
		n.WantText(t, "a.txt", "one UNSAVED\ntwo\nTHREE\nfour\nfive TYPED\n")
		p.Want("a.txt", "one\ntwo\nTHREE\nfour\nfive\n")
		changes, turns := p.changes()
		Equal(t, "the changes", changes, []string{
			"a.txt: three>THREE", "b.txt: alpha>ALPHA", "b.txt: beta>BETA", "c.txt: gamma>GAMMA",
			"made.txt: >made", "new.txt from old.txt",
		})
		Equal(t, "the number of turns", len(turns), 1)
		Equal(t, "the number of transactions", len(p.history()), 4)
		Eventually(t, "the editor's word on the turn", func() bool {
			return strings.Contains(Eval[string](t, n, "vim.fn.execute('messages')"), ":Emend changes")
		})

		p.must(p.Run("revert", "--turn"))
		n.WantText(t, "a.txt", "one UNSAVED\ntwo\nthree\nfour\nfive TYPED\n")
		for _, name := range []string{"a.txt", "b.txt", "c.txt", "old.txt"} {
			p.Want(name, before[name])
		}
		Equal(t, "what is left", p.shell("git status --short --ignored"), " M notes.txt\n?? b.env\n!! x.log\n")
		Must(t, n.Lua(nil, "vim.cmd.write()"))
		p.Want("a.txt", "one UNSAVED\ntwo\nthree\nfour\nfive TYPED\n")
	})
}

func TestEmendsToolsFollowTheHostsRules(t *testing.T) {
	var large strings.Builder
	for line := 1; large.Len() < 200_000; line++ {
		fmt.Fprintf(&large, "line %d of a file that is too large for one result\n", line)
	}
	eachAgent(t, func(t *testing.T, agent string) {
		p := newProject(t, "large.txt", large.String(), "private.txt", "swordfish\n", "a.txt", "one\n")
		n := p.Neovim(NeovimOptions{Plugin: true})
		Must(t, n.Open("a.txt"))
		Must(t, n.Lua(nil, `vim.fn.setline(1, 'one UNSAVED')`))
		Must(t, n.Open("private.txt"))
		Must(t, n.Lua(nil, `vim.fn.setline(1, 'swordfish too')`))

		script := agents.Script{Agent: agent, Deny: "private.txt", Steps: steps{
			{Emend: "read_file", Args: Args{"file_path": "a.txt"}},
			{Emend: "read_file", Args: Args{"file_path": "private.txt"}},
			{Emend: "multi_edit", Args: replace("private.txt", "swordfish", "fish")},
			{Emend: "status", Args: Args{}},
		}}
		pages := len(script.Steps)
		for offset := 1; offset <= strings.Count(large.String(), "\n"); offset += 450 { // of about 27 kB
			arguments := Args{"file_path": "large.txt", "offset": offset, "limit": 450}
			script.Steps = append(script.Steps, agents.Step{Emend: "read_file", Args: arguments})
		}
		script.Steps = append(script.Steps, agents.Step{Emend: "read_file", Args: Args{"file_path": "large.txt"}})
		transcript := p.run(script)

		Contains(t, "the read", transcript.Results[0], "one UNSAVED")
		Contains(t, "the denied read", transcript.Results[1], "PROTECTED_PATH")
		Contains(t, "the denied edit", transcript.Results[2], "PROTECTED_PATH")
		lacks(t, "what the model saw", transcript.Prompt+transcript.Results[1]+transcript.Results[3], "swordfish")
		n.WantText(t, "private.txt", "swordfish too\n")

		last := len(transcript.Results) - 1
		read := strings.Join(transcript.Results[pages:last], "")
		Equal(t, "the lines that reached the model", strings.Count(read, " too large for one result"),
			strings.Count(large.String(), "\n"))
		// A read with no limit gives one page, which the host must pass on without a gap.
		page := transcript.Results[last]
		count := strings.Count(page, " too large for one result")
		Contains(t, "the first page", page, "line 400 of", fmt.Sprintf("line %d of", count),
			fmt.Sprintf(`"next_offset":%d`, count+1))
	})
}

func TestPlanModeWritesNothing(t *testing.T) {
	eachAgent(t, func(t *testing.T, agent string) {
		p := newProject(t, "a.txt", "readable\n")
		transcript := p.run(agents.Script{Agent: agent, Plan: true, Steps: steps{
			{Emend: "read_file", Args: Args{"file_path": "a.txt"}},
			{Emend: "multi_edit", Args: replace("a.txt", "readable", "written")},
			{Emend: "replace_file_contents", Args: Args{"file_path": "new.txt", "new_content": "written\n"}},
		}})
		Contains(t, "the read", transcript.Results[0], "readable")
		reason := map[string]string{
			"claude": "plan mode", "codex": "read-only", "gemini": "policy", "opencode": "plan agent",
		}
		Contains(t, "the refusal", transcript.Results[1], reason[agent])
		Equal(t, "the changed files", p.shell("git status --short"), "")
	})
}

func TestWorktree(t *testing.T) {
	p := newProject(t, "a.txt", "one\n", "b.txt", "two\n", "c.txt", "three\n", ".gitignore", ".claude/\n")
	worktree := p.Path(".claude/worktrees/side")
	p.run(agents.Script{Agent: "claude", Steps: steps{
		{Own: "EnterWorktree", Args: Args{"name": "side"}},
		{Emend: "multi_edit", Args: replace("a.txt", "one", "ONE")},
		{Shell: "sed -i s/two/TWO/ b.txt"},
		{Read: filepath.Join(worktree, "c.txt")},
		{Edit: filepath.Join(worktree, "c.txt"), Old: "three", New: "THREE"},
	}})
	Equal(t, "the main checkout", p.shell("git status --short"), "")
	changes, turns := p.changes("--root", worktree)
	Equal(t, "the changes", changes, []string{"a.txt: one>ONE", "b.txt: two>TWO", "c.txt: three>THREE"})
	Equal(t, "the number of turns", len(turns), 1)
}

func TestASubagentsWorkIsPartOfTheTurn(t *testing.T) {
	p := newProject(t, "a.txt", "one\n", "b.txt", "two\n", "c.txt", "three\n")
	p.run(agents.Script{Agent: "opencode", Steps: steps{
		{Own: "task", Args: Args{"description": "Shout", "prompt": "Shout.", "subagent_type": "general"}},
		{Edit: "a.txt", Old: "one", New: "ONE"},
		{Emend: "multi_edit", Args: replace("b.txt", "two", "TWO")},
		{Finish: true},
		{Shell: "sed -i s/three/THREE/ c.txt"},
	}})
	changes, turns := p.changes()
	Equal(t, "the changes", changes, []string{"a.txt: one>ONE", "b.txt: two>TWO", "c.txt: three>THREE"})
	Equal(t, "the number of turns", len(turns), 1)
}

func TestRulesOnClaudeCodesCommandLineHold(t *testing.T) {
	p := newProject(t, "private.txt", "swordfish\n")
	transcript := p.run(agents.Script{
		Agent: "claude", Flags: []string{"--disallowedTools", "Read(private.txt)"},
		Steps: steps{{Emend: "read_file", Args: Args{"file_path": "private.txt"}}},
	})
	// Only Linux shows the command line to emend.
	Equal(t, "refused", strings.Contains(transcript.Results[0], "PROTECTED_PATH"), runtime.GOOS == "linux")
}

// Codex's whole turn falls within one of Claude Code's shell commands.
func TestTwoAgentsAtOnce(t *testing.T) {
	p := newProject(t, "a.txt", "one\n", "b.txt", "two\n", "c.txt", "three\n", "d.txt", "four\n")
	p.must(p.Run("setup", "claude", "codex"))
	var both sync.WaitGroup
	run := func(script agents.Script) {
		if _, err := agents.Run(p.Workspace, script); err != nil {
			t.Error(err)
		}
	}
	both.Go(func() {
		run(agents.Script{Agent: "claude", Steps: steps{
			{Shell: "sed -i s/one/ONE/ a.txt; touch ../begun; until [ -e ../go ]; do sleep 0.1; done"},
		}})
	})
	Eventually(t, "the first agent's command", func() bool { _, err := p.ReadFile("../begun"); return err == nil })
	run(agents.Script{Agent: "codex", Steps: steps{
		{Edit: "b.txt", Old: "two", New: "TWO"},
		{Shell: "sed -i s/three/THREE/ c.txt"},
		{Emend: "multi_edit", Args: replace("d.txt", "four", "FOUR")},
	}})
	p.Write("../go", "")
	both.Wait()

	Equal(t, "the history", p.history(), []string{"Claude Code: a.txt", "Codex: b.txt", "Codex: c.txt", "Codex: d.txt"})
	Equal(t, "the changes", p.marks(), map[string]string{"a.txt": "", "b.txt": "", "c.txt": "", "d.txt": ""})
	p.must(p.Run("revert", "--turn")) // Codex's, whose prompt was the last
	changes, _ := p.changes()
	Equal(t, "the changes", changes, []string{"a.txt: one>ONE"})
}

func TestMissingBinaryDoesNotStopTheAgent(t *testing.T) {
	eachAgent(t, func(t *testing.T, agent string) {
		p := newProject(t, "a.txt", "one\n")
		p.shell(`cp "$(command -v emend)" "../it's emend" && "../it's emend" setup ` + agent + ` && rm "../it's emend"`)
		transcript, err := agents.Run(p.Workspace, agents.Script{Agent: agent, Steps: steps{
			{Read: "a.txt"}, {Edit: "a.txt", Old: "one", New: "ONE"}, {Shell: "echo two >>a.txt"},
		}})
		Must(t, err)
		p.Want("a.txt", "ONE\ntwo\n")
		lacks(t, "what the model saw", strings.Join(transcript.Results, ""), "it's emend")
	})
}

func TestCommandLineInCodexsSandboxWritesNothing(t *testing.T) {
	p := newProject(t, "a.txt", "one\n")
	n := p.Neovim(NeovimOptions{Plugin: true})
	Must(t, n.Open("a.txt"))
	Must(t, n.Lua(nil, `vim.fn.setline(1, 'one UNSAVED')`))
	const call = `emend call multi_edit '{"file_path": "a.txt", "edits": [{"old_string": "one", "new_string": "1"}]}'`
	transcript := p.run(agents.Script{Agent: "codex", Steps: steps{
		{Shell: call}, {Shell: "EMEND_HOME=$TMPDIR/own " + call},
	}})
	for _, result := range transcript.Results {
		Contains(t, "the refusal", result, "sandbox")
	}
	p.Want("a.txt", "one\n")
	n.WantText(t, "a.txt", "one UNSAVED\n")
}
