package pipeline_test

import (
	"strings"
	"testing"

	"emend/edits"
)

func blockEdit(name, start, field string, value any) args {
	return args{"file_path": name, "edits": []args{{"old_string": start, "block": true, field: value}}}
}

func TestABlockIsRefusedOnceAfterTypingInIt(t *testing.T) {
	w := newWorld(t, "a.js", "f({ one }) g({ two })", "b.js", "h()")
	w.open("a.js")
	w.read("a.js", 0, 0)
	w.typeIn("a.js", "top f({ one }) g({ two typed })")
	w.call("multi_edit", blockEdit("a.js", "f(", "move_to", args{"file_path": "b.js"})).ok()
	w.wantDisk("b.js", "h() f({ one })")
	deletion := blockEdit("a.js", "g(", "new_string", "")
	w.contains(w.call("multi_edit", deletion).refused(edits.Conflict).Context.Snippet, "typed")
	w.call("multi_edit", deletion).ok()
	w.wantBuffer("a.js", "top")
}

func TestABlockTooLongToShowMustBeRead(t *testing.T) {
	w := newWorld(t, "a.js", "f({ "+strings.Repeat("member, ", 5000)+"}) g()")
	deletion := blockEdit("a.js", "f(", "new_string", "")
	w.call("multi_edit", deletion).refused(edits.Conflict, "lines 1 to 5002")
	w.read("a.js", 1, 3000)
	w.call("multi_edit", deletion).refused(edits.Conflict)
	w.read("a.js", 3001, 0)
	w.call("multi_edit", deletion).ok()
	w.wantDisk("a.js", "g()")
}

func TestReadingANotebookShowsNoOutputs(t *testing.T) {
	const text = "{\"nbformat\": 4, \"cells\": [{\"cell_type\": \"code\",\n\"outputs\": [1],\n\"source\": \"x\"}]}\n"
	w := newWorld(t)
	w.writeBytes("n.ipynb", text)
	w.equal("the content", *w.read("n.ipynb", 0, 0).Read.Content, "--- cell 1 (code) ---\nx\n")
	rewrite := args{"file_path": "n.ipynb", "new_content": strings.Replace(text, "[1]", "[]", 1)}
	w.call("replace_file_contents", with(rewrite, "require_confirmation", false)).refused(edits.ReviewUnavailable)
	w.edit("n.ipynb", "x", "y").ok()
	w.equal("the file", w.bytes("n.ipynb"), strings.Replace(text, `"x"`, `"y"`, 1))
}

func TestANotebookStaysOne(t *testing.T) {
	const text = `{"nbformat": 4, "cells": [
{"cell_type": "markdown", "source": "## A\nprose (\n## B\n\"\"\""},
{"cell_type": "code", "outputs": [{"data": {"k": 1}}], "source": "def f():\n  x()\ny = 1"}]}`
	w := newWorld(t)
	w.writeBytes("n.ipynb", text)
	w.read("n.ipynb", 0, 0)
	for old, replacement := range map[string]string{`"cells":`: `"cels":`, `"source": "def`: `"s": "def`} {
		w.call("multi_edit", args{"file_path": "n.ipynb", "edits": args{"old_string": old, "new_string": replacement}}).
			refused(edits.ValidationFailed, "would break")
	}
	inOutput := args{"old_string": `{"k": 1}`, "new_string": `{"k": 2}`}
	w.call("multi_edit", args{"file_path": "n.ipynb", "edits": inOutput}).refused(edits.MatchNotFound)
	w.call("replace_file_contents", args{"file_path": "m.ipynb", "new_content": "--- cell 1 (code) ---\nx\n"}).
		refused(edits.ValidationFailed, "would break")

	w.call("multi_edit", blockEdit("n.ipynb", "## A", "new_string", "")).ok()
	w.call("multi_edit", blockEdit("n.ipynb", "def f(", "new_string", "")).ok()
	w.equal("the file", w.bytes("n.ipynb"),
		strings.NewReplacer(`## A\nprose (\n`, "", `def f():\n  x()\n`, "").Replace(text))
}
