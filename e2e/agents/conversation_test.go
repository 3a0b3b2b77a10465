package agents_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"emend/e2e/agents"
	. "emend/e2e/harness"
)

// marks returns the files that have changes, each with "unsure", "committed" or "".
func (p project) marks() map[string]string {
	p.t.Helper()
	marks := map[string]string{}
	for _, file := range p.Changes() {
		name := filepath.Base(file.FilePath)
		marks[name] = ""
		for _, hunk := range file.Hunks {
			if hunk.Unsure {
				marks[name] += "unsure"
			}
			if hunk.Committed {
				marks[name] += "committed"
			}
		}
	}
	return marks
}

// turns returns each turn as its prompt and its files, the oldest first.
func (p project) turns() (lines []string) {
	p.t.Helper()
	for _, turn := range slices.Backward(p.Turns()) {
		line := turn.Prompt + ": " + strings.Join(turn.Names(), " ")
		if turn.Unsure {
			line += " (unsure)"
		}
		lines = append(lines, line)
	}
	return lines
}

// A talk is a conversation, with what emend should list of it by now.
type talk struct {
	project
	*agents.Conversation
	wantMarks map[string]string
	wantTurns []string
}

func (k *talk) check(moment string) {
	k.t.Helper()
	Equal(k.t, "the changes "+moment, k.marks(), k.wantMarks)
	Equal(k.t, "the turns "+moment, k.turns(), k.wantTurns)
}

func (k *talk) turn(prompt string, work ...agents.Step) {
	k.t.Helper()
	Must(k.t, k.Prompt(prompt, work...))
	Must(k.t, k.AwaitReply(prompt, "Finished."))
}

func (k *talk) edit(prompt, name string) {
	k.t.Helper()
	k.turn(prompt, agents.Step{Read: name}, agents.Step{Edit: name, Old: "old", New: "new"})
	k.wantMarks[name] = ""
	k.wantTurns = append(k.wantTurns, prompt+": "+name)
	k.check("after an edit")
}

func (k *talk) deny() {
	const prompt = "Remove a file"
	Must(k.t, k.Prompt(prompt, agents.Step{Shell: "rm first"}))
	k.Answer(k.t, "1. Yes", "Escape")
	Must(k.t, k.AwaitReply(prompt, "nterrupted"))
	k.Write("mine", "written after a denial\n")
	k.wantMarks["mine"] = "unsure"
	k.wantTurns = append(k.wantTurns, prompt+": mine (unsure)")
	k.check("after a denial")
}

func (k *talk) commit() {
	const prompt = "Commit something"
	k.turn(prompt, agents.Step{Shell: "echo new >committed && git commit -qm second committed"})
	k.Write("notes", "written between turns\n")
	k.wantMarks["committed"] = "committed"
	k.wantTurns = append(k.wantTurns, prompt+": committed")
	k.check("after a commit")
}

// rewindInClaudeCode uses its /rewind, which writes files with no event.
func (k *talk) rewindInClaudeCode() {
	const prompt = "Edit in vain"
	k.edit(prompt, "rewound")
	Must(k.t, k.Enter("/rewind"))
	k.Answer(k.t, "❯ (current)", "Up")
	k.Answer(k.t, "  (current)", "Enter")
	k.Answer(k.t, "1. Restore code and conversation", "Enter")
	// The prompt is then offered for editing.
	Eventually(k.t, "the rewind", func() bool {
		screen, err := k.Screen()
		return err != nil || !strings.Contains(screen, "Restore") && strings.Contains(screen, prompt)
	})
	Must(k.t, k.Keys("C-u"))
	k.Want("rewound", "old\n")
	delete(k.wantMarks, "rewound")
	k.check("after /rewind")
}

func (k *talk) interrupt() {
	const prompt = "Work slowly"
	command := "echo new >interrupted; touch ../running; while [ -e ../running ]; do sleep 0.1; done"
	Must(k.t, k.Prompt(prompt, agents.Step{Shell: command}))
	Eventually(k.t, "the command", func() bool { _, err := k.ReadFile("../running"); return err == nil })
	k.Answer(k.t, "esc to interrupt", "Escape")
	Must(k.t, k.AwaitReply(prompt, "nterrupted"))
	k.wantMarks["interrupted"] = "unsure"
	k.wantTurns = append(k.wantTurns, prompt+": interrupted (unsure)")
	k.check("after an interrupt")
}

// clear starts a new conversation. Only Claude Code tells emend that the old one, with its command, has ended.
func (k *talk) clear(agent string) {
	if agent == "claude" {
		Must(k.t, k.Enter("/clear"))
	} else {
		Must(k.t, k.Enter("/new"))
		k.Answer(k.t, "Use current Git worktree", "Enter")
	}
	Eventually(k.t, "the new conversation", func() bool {
		screen, err := k.Screen()
		return err != nil || !strings.Contains(screen, "Work slowly")
	})
	k.Write("later", "written in a new conversation\n")
	if agent == "codex" {
		k.wantMarks["later"] = "unsure"
		k.wantTurns[len(k.wantTurns)-1] = "Work slowly: interrupted later (unsure)"
	}
	k.check("in a new conversation")
}

func TestTheListStaysTrueThroughAConversation(t *testing.T) {
	t.Parallel()
	for agent, ready := range map[string]string{"claude": "accept edits on", "codex": "default · "} {
		t.Run(agent, func(t *testing.T) {
			p := newProject(t, "first", "old\n", "committed", "old\n", "rewound", "old\n", "interrupted", "old\n",
				"last", "old\n")
			p.must(p.Run("setup", agent))
			conversation, err := agents.Converse(p.Workspace, agent)
			Must(t, err)
			t.Cleanup(func() { Must(t, conversation.Close()) })
			k := &talk{project: p, Conversation: conversation, wantMarks: map[string]string{}}
			k.Answer(t, ready)

			k.edit("Edit a file", "first")
			first := p.Turns()[0].ID
			k.deny()
			k.commit()
			if agent == "claude" {
				k.rewindInClaudeCode()
			}
			k.interrupt()
			k.clear(agent)
			k.edit("Edit another", "last")

			Contains(t, "the report", p.Prints("rewind", first), "Left in interrupted", "mine", "HEAD has not moved")
			Equal(t, "the files", p.shell("cat first committed last interrupted mine notes later"),
				"old\nold\nold\nnew\nwritten after a denial\nwritten between turns\nwritten in a new conversation\n")
			for _, name := range []string{"first", "committed", "last"} {
				delete(k.wantMarks, name)
			}
			k.check("after emend's rewind")
		})
	}
}
