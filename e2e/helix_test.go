package e2e_test

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

// helixOn starts real Helix, set up as docs/editors.md says, and waits until emend has its buffer.
func helixOn(t *testing.T, text string) (*Fixture, *Terminal, *Agent) {
	t.Helper()
	f := New(t, "a.toml", text)
	f.Write("../.config/helix/languages.toml", fenced(t, "docs/editors.md", "toml")[0])
	program, err := Tool("hx")
	Must(t, err)
	helix, agent := f.Terminal(program, "a.toml"), f.Agent(AgentOptions{})
	Eventually(t, "the buffer", func() bool {
		return agent.Call("read_file", Args{"file_path": "a.toml"}).Source == "buffer"
	})
	return f, helix, agent
}

func awaitText(t *testing.T, agent *Agent, text string) {
	t.Helper()
	Eventually(t, "the text "+text, func() bool {
		return agent.Call("read_file", Args{"file_path": "a.toml"}).Content == text
	})
}

func TestHelixWorksAsAPlainClient(t *testing.T) {
	t.Parallel()
	f, helix, agent := helixOn(t, "size = 1 # 😀\n")
	helix.Answer(t, "size = 1", "i", "typed_")
	awaitText(t, agent, "typed_size = 1 # 😀\n")
	helix.Answer(t, "typed_size", "Escape")
	helix.Answer(t, "NOR")
	Equal(t, "applied_to", agent.Call("multi_edit", Batch("a.toml", "1 # 😀", "2 # 😀!")).OK(t).AppliedTo, "buffer")
	helix.Answer(t, "typed_size = 2", "u")
	helix.Answer(t, "typed_size = 1")
	agent.Call("edit_file", single("a.toml", "1", "3")).Refused(t, "REVIEW_UNAVAILABLE")
	f.Want("a.toml", "size = 1 # 😀\n")
}

func TestHelixKeepsAndRevertsByCodeActions(t *testing.T) {
	t.Parallel()
	f, helix, agent := helixOn(t, "a = 1\n\nb = 1\n\nc = 1\n")
	agent.Call("multi_edit", Batch("a.toml", "a = 1", "a = 2", "b = 1", "b = 2", "c = 1", "c = 2")).OK(t)
	awaitChanges := func(count int) {
		t.Helper()
		Eventually(t, "the changes", func() bool {
			return strings.Count(f.Call("changes", Args{}).OK(t).String(), `"id"`) == count
		})
	}

	helix.Answer(t, "c = 2", "gg", "Space", "a")
	helix.Answer(t, "Keep all 3 changes in this file", "Enter")
	awaitChanges(2)
	helix.Answer(t, "b = 2", "3G", "Space", "a")
	helix.Answer(t, "Keep all 2 changes in this file", "Down", "Enter")
	awaitText(t, agent, "a = 2\n\nb = 1\n\nc = 2\n")

	helix.Answer(t, "b = 1", "5G", "A", "34")
	helix.Answer(t, "c = 234", "Escape")
	helix.Answer(t, "NOR", "Space", "a")
	helix.Answer(t, "and your typing in it", "Down", "Enter")
	awaitText(t, agent, "a = 2\n\nb = 1\n\nc = 1\n")
	awaitChanges(0)
}

func TestHelixSaysWhenItsUndoLeavesAClosedFileChanged(t *testing.T) {
	t.Parallel()
	f, helix, agent := helixOn(t, "size = 1\n")
	f.Write("b.txt", "one\n")
	agent.Call("multi_edit_files", files(Batch("a.toml", "1", "22"), Batch("b.txt", "one", "two"))).OK(t)
	helix.Answer(t, "size = 22", "u")
	helix.Answer(t, "You undid an edit in a.toml, but the same call also changed b.txt")
	if out := Run(f.Command("undo"), ""); out.Code != 0 {
		t.Fatal(out)
	}
	f.Want("b.txt", "one\n")
}
