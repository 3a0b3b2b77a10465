package main

// This file counts what an agent writes and reads for everyday jobs. A model writes some 50 tokens a
// second, so these characters cost far more time than the server does.

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	. "emend/e2e/harness"
)

// A task is one job done in two ways, which must give the same files.
type task struct {
	name         string
	short, plain []Args // entries of multi_edit_files
}

const editedFile, otherFile = "scan.go", "bufio.go"

// declaration returns a function of a Go text, with its comment and its final line ending.
func declaration(text, name string) string {
	file := must(parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments))
	for _, declared := range file.Decls {
		if function, ok := declared.(*ast.FuncDecl); ok && function.Name.Name == name {
			return text[function.Doc.Pos()-file.FileStart : function.End()-file.FileStart+1]
		}
	}
	panic("no function " + name)
}

// uniqueEnd returns the fewest last lines that occur only once in a text.
func uniqueEnd(text string) string {
	start := len(text)
	for strings.Count(text, text[start:]) != 1 {
		start = strings.LastIndex(text[:start-1], "\n") + 1
	}
	return text[start:]
}

func tasks(text, other string) []task {
	entry := func(edit Args) []Args { return []Args{{"file_path": editedFile, "edits": []Args{edit}}} }
	// "token" is also part of longer names, so plain replacement must quote each line that has it.
	word, renamed := regexp.MustCompile(`\btoken\b`), text
	var pairs []string
	for line := range strings.Lines(text) {
		if word.MatchString(line) && strings.Contains(renamed, line) {
			pairs = append(pairs, line, word.ReplaceAllString(line, "item"))
			renamed = strings.ReplaceAll(renamed, line, pairs[len(pairs)-1])
		}
	}
	renames := Edits(pairs...)
	for _, edit := range renames {
		if strings.Count(text, edit["old_string"].(string)) > 1 {
			edit["replace_all"] = true
		}
	}
	moved, deleted := declaration(text, "ScanWords"), declaration(text, "ScanRunes")
	const added = "\n// Done reports whether the scan has ended.\nfunc (s *Scanner) Done() bool { return s.done }\n"
	return []task{
		{
			"a rename",
			entry(Args{
				"old_string": "token", "new_string": "item", "replace_all": true, "whole_word": true,
			}),
			[]Args{{"file_path": editedFile, "edits": renames}},
		},
		{
			"a move to another file",
			entry(Args{
				"old_string": "func ScanWords(", "block": true, "move_to": Args{"file_path": otherFile},
			}),
			[]Args{Batch(editedFile, "\n"+moved, ""), Batch(otherFile, uniqueEnd(other), uniqueEnd(other)+"\n"+moved)},
		},
		{
			"a deletion",
			entry(Args{"old_string": "func ScanRunes(", "block": true, "new_string": ""}),
			[]Args{Batch(editedFile, deleted+"\n", "")},
		},
		{
			"an append",
			entry(Args{"at": "end", "new_string": added}),
			[]Args{Batch(editedFile, uniqueEnd(text), uniqueEnd(text)+added)},
		},
	}
}

// characters does each job on two files of Go's package bufio. Both ways start from the same read,
// which is not counted.
func (b *bench) characters() {
	root := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	folder := filepath.Join(root, "src", "bufio")
	source := func(name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }
	run := func(entries []Args) (sent, received int, files string) {
		agent := must(b.StartAgent(AgentOptions{}))
		defer agent.Kill()
		for _, name := range []string{editedFile, otherFile} {
			check(b.WriteFile(name, source(name)))
			check(agent.Call("read_file", Args{"file_path": name}).Failure())
		}
		command, arguments := "multi_edit_files", Args{"files": entries}
		if len(entries) == 1 {
			command, arguments = "multi_edit", entries[0]
		}
		result := agent.Call(command, arguments)
		check(result.Failure())
		for _, name := range []string{editedFile, otherFile} {
			must(format.Source([]byte(must(b.ReadFile(name)))))
			files += must(b.ReadFile(name))
		}
		return len(must(json.Marshal(arguments))), len(result.Raw), files
	}
	row := b.table("Characters", "Sent", "Received", "Sent by find-and-replace", "Received", "Share")
	cells := func(counts [4]int) (cells []string) {
		for _, count := range counts {
			cells = append(cells, strconv.Itoa(count))
		}
		return append(cells, fmt.Sprintf("%d%%", 100*(counts[0]+counts[1])/(counts[2]+counts[3])))
	}
	measure := func(tasks ...task) (counts [4]int) {
		for _, t := range tasks {
			sent, received, files := run(t.short)
			plainSent, plainReceived, plainFiles := run(t.plain)
			if files != plainFiles {
				check(fmt.Errorf("%s gives other files than find-and-replace does", t.name))
			}
			counts = [4]int{counts[0] + sent, counts[1] + received, counts[2] + plainSent, counts[3] + plainReceived}
		}
		return counts
	}
	all := tasks(source(editedFile), source(otherFile))
	for _, t := range all {
		row(t.name, func() []string { return cells(measure(t)) })
	}
	row("all four", func() []string { return cells(measure(all...)) })
}
