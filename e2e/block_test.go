package e2e_test

import (
	"strings"
	"testing"

	. "emend/e2e/harness"
)

const (
	blockOne   = "// One is first.\nfunc One() int {\n\treturn 1\n}\n"
	blocksFile = "package a\n\n" + blockOne + "\nfunc Two() {\n}\n"
	withoutOne = "package a\n\nfunc Two() {\n}\n"
)

func editing(path string, edits ...Args) Args { return Args{"file_path": path, "edits": edits} }

func deleting(start string) Args { return Args{"old_string": start, "block": true, "new_string": ""} }

func moving(start string, to any) Args {
	return Args{"old_string": start, "block": true, "move_to": to}
}

func TestAMoveBetweenFilesIsOneTransaction(t *testing.T) {
	t.Parallel()
	const other = "package a\r\n\r\nfunc First() {}\r\n\r\nfunc Last() {}"
	f := New(t, "a.go", blocksFile, "b.go", other)
	agent, before := f.Agent(AgentOptions{}), f.Tree()
	agent.Call("read_file", Args{"file_path": "a.go"}).OK(t)

	move := func(to any) *Result { return agent.Call("multi_edit", editing("a.go", moving("func One(", to))) }
	refused := move(Args{"file_path": "b.go", "after": "func No("})
	Equal(t, "the file at fault", refused.Refused(t, "MATCH_NOT_FOUND", "move_to.after").FilePath, f.Path("b.go"))
	move(Args{"file_path": "c.go", "after": "func First("}).Refused(t, "FILE_NOT_FOUND")
	move(Args{"file_path": ".env"}).Refused(t, "PROTECTED_PATH")
	Equal(t, "the files", f.Tree(), before)

	move(`{"file_path": "b.go", "after": "func First("}`).OK(t)
	f.Want("a.go", withoutOne)
	f.Want("b.go", strings.Replace(other, "func Last", strings.ReplaceAll(blockOne+"\n", "\n", "\r\n")+"func Last", 1))
	agent.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), before)

	agent.Call("multi_edit_files", Args{"files": []Args{
		{"file_path": "c.go", "new_content": "package a\n"},
		editing("a.go",
			moving("func Two(", Args{"file_path": "c.go"}), moving("func One(", Args{"file_path": "./c.go"})),
		Batch("c.go", "return 1", "return 2"),
	}}).OK(t)
	f.Want("a.go", "package a\n")
	f.Want("c.go", withoutOne+"\n"+strings.Replace(blockOne, "1", "2", 1))
}

func TestAMoveCreatesItsFile(t *testing.T) {
	t.Parallel()
	f := New(t, "a.go", blocksFile)
	agent, before := f.Agent(AgentOptions{}), f.Tree()
	agent.Call("read_file", Args{"file_path": "a.go"}).OK(t)
	agent.Call("multi_edit", editing("a.go", moving("func One(", Args{"file_path": "Makefile"}))).
		Refused(t, "REVIEW_UNAVAILABLE")
	result := agent.Call("multi_edit", editing("a.go", moving("func One(", Args{"file_path": "c.go"}))).OK(t)
	Contains(t, "the message", result.Message, "c.go is new")
	f.Want("a.go", withoutOne)
	f.Want("c.go", blockOne)
	agent.Call("undo", Args{}).OK(t)
	Equal(t, "the files", f.Tree(), before)
}

func TestABlockMustHaveBeenSeenAsItIs(t *testing.T) {
	t.Parallel()
	f := New(t, "a.go", blocksFile)
	agent := f.Agent(AgentOptions{})
	agent.Call("read_file", Args{"file_path": "a.go", "offset": 8}).OK(t)
	refused := agent.Call("multi_edit", editing("a.go", deleting("func One("))).Refused(t, "CONFLICT", "lines 4 to 6")
	Equal(t, "the snippet", refused.Context.Snippet, "func One() int {\n\treturn 1\n}\n")

	f.Write("a.go", "// New.\n"+strings.Replace(blocksFile, "return 1", "return theirs", 1))
	refused = agent.Call("multi_edit", editing("a.go", deleting("func One("))).Refused(t, "CONFLICT")
	Contains(t, "the snippet", refused.Context.Snippet, "theirs")

	// The lines of the second block were read, and the caller itself changes them.
	agent.Call("multi_edit", editing("a.go",
		deleting("func One("), Args{"old_string": "Two() {", "new_string": "Two() {\n\tx()"}, deleting("func Two("),
	)).OK(t)
	f.Want("a.go", "// New.\npackage a\n")
}

func TestAScriptDeletesNoTypingOnAnotherScriptsRead(t *testing.T) {
	t.Parallel()
	f := New(t, "a.go", blocksFile)
	editor := f.Editor(EditorOptions{Plugin: true})
	buffer := editor.Open("a.go")
	editor.Call("multi_edit", With(Batch("a.go", "return 1", "return typed"), "save", "never")).OK(t)
	f.Call("read_file", Args{"file_path": "a.go"}).OK(t)
	call := editing("a.go", deleting("func One("))
	refused := f.Call("multi_edit", call).Refused(t, "CONFLICT")
	f.Call("multi_edit", call).Refused(t, "CONFLICT")
	f.Call("multi_edit", With(call, "base_version", refused.Version)).OK(t)
	Equal(t, "the buffer", buffer.Text(), withoutOne)
}

func TestTheFieldsOfAnEdit(t *testing.T) {
	t.Parallel()
	f := New(t, "a.go", "id := ids\n")
	agent := f.Agent(AgentOptions{})
	for phrase, edit := range map[string]Args{
		"at must be":         {"at": "middle", "new_string": "x"},
		"at takes":           {"at": "end", "old_string": "id", "new_string": "x"},
		"replace_all cannot": With(deleting("id :="), "replace_all", true),
		"in place of":        With(moving("id :=", Args{"after": "x"}), "new_string", "x"),
		"both empty":         With(deleting("id :="), "move_to", Args{}),
		"has no argument":    moving("id :=", Args{"before": "x"}),
		"must be an object":  moving("id :=", "b.go"),
	} {
		agent.Call("multi_edit", editing("a.go", edit)).Refused(t, "VALIDATION_FAILED", phrase)
	}
	unused := Args{"old_string": "", "block": false, "at": "", "move_to": Args{"file_path": "", "after": nil}}
	agent.Call("multi_edit", editing("a.go",
		With(With(unused, "at", "start"), "new_string", "top"),
		Args{"old_string": "id", "new_string": "key", "replace_all": true, "whole_word": "true", "move_to": ""},
		Args{"old_string": "top", "move_to": Args{}},
	)).OK(t)
	f.Want("a.go", "key := ids\ntop\n")
}

func TestANotebookIsEditedThroughItsCells(t *testing.T) {
	t.Parallel()
	const text = `{"cells": [
 {"cell_type": "code", "outputs": [{"text": ["printed\n"]}], "source": ["def f():\n", "    pass\n", "x = 1"]},
 {"cell_type": "code", "source": ["y = 2"]}
], "metadata": {"name": "old"}, "nbformat": 4}
`
	f := New(t, "n.ipynb", text)
	agent := f.Agent(AgentOptions{})
	agent.Call("multi_edit", editing("n.ipynb", deleting("def f("))).Refused(t, "CONFLICT")
	Equal(t, "the content", agent.Call("read_file", Args{"file_path": "n.ipynb"}).OK(t).Content,
		"--- cell 1 (code) ---\ndef f():\n    pass\nx = 1\n--- cell 2 (code) ---\ny = 2\n")
	agent.Call("multi_edit", Batch("n.ipynb", "printed", "x")).Refused(t, "MATCH_NOT_FOUND")
	agent.Call("multi_edit", Batch("n.ipynb", "1\n--- cell 2 (code) ---\n", "1\n")).
		Refused(t, "VALIDATION_FAILED", "marker")
	agent.Call("multi_edit", Batch("n.ipynb", `"name": "old"`, `"name": `)).Refused(t, "VALIDATION_FAILED", "break")
	f.Want("n.ipynb", text)

	agent.Call("multi_edit", Batch("n.ipynb", "y = 2", "y = 2\nprint(\"y\")")).OK(t)
	agent.Call("multi_edit", editing("n.ipynb", deleting("def f("))).OK(t)
	agent.Call("multi_edit", Batch("n.ipynb", `"name": "old"`, `"name": "new"`)).OK(t)
	agent.Call("apply_patch", envelope("*** Update File: n.ipynb", "-x = 1", "+x = 3")).OK(t)
	f.Want("n.ipynb", strings.NewReplacer(
		`"y = 2"`, `"y = 2\n","print(\"y\")"`, `"def f():\n", "    pass\n", "x = 1"`, `"x = 3"`, "old", "new",
	).Replace(text))
}

func TestTheDocsBlocksRun(t *testing.T) {
	t.Parallel()
	f := New(t, "a.go", "func Parse() {\n}\nfunc unused() {\n}\nfunc helper() {\n}\n", "other.go", "func First() {}\n")
	f.Call("read_file", Args{"file_path": "a.go"}).OK(t)
	f.Call("multi_edit", Args{"file_path": "a.go", "edits": fenced(t, "docs/matching.md", "json")[0]}).OK(t)
	f.Want("a.go", "func Parse() {}\n\nfunc Last() {}\n")
	f.Want("other.go", "func First() {}\n\nfunc helper() {\n}\n")
}
