package main

// This file words results for a person.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"emend/lsp/command"
	"emend/lsp/policy"
)

// short spells a path from the root, if there is just one.
func short(path string, roots []string) string {
	if len(roots) == 1 && policy.Within(path, roots[0]) {
		if relative, err := filepath.Rel(roots[0], path); err == nil {
			return relative
		}
	}
	return path
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

func kindOf(created, deleted bool, movedFrom string) command.Kind {
	switch {
	case movedFrom != "":
		return command.Move
	case created:
		return command.Create
	case deleted:
		return command.Delete
	}
	return command.Edit
}

var verbs = map[command.Kind]string{
	command.Edit: "edited", command.Create: "created", command.Delete: "deleted", command.Move: "moved",
}

// fileLine returns a line such as "edited  main.go (+2 -1)", ready for write but for its end.
func (s *screen) fileLine(file command.TransactionFile, roots []string) string {
	name := short(file.FilePath, roots)
	if file.MovedFrom != "" {
		name = short(file.MovedFrom, roots) + " to " + name
	}
	if file.Kind == command.Kept {
		return s.paint(plain, name)
	}
	return fmt.Sprintf("%-7s %s (%s %s)", verbs[file.Kind], s.paint(plain, name),
		s.paint(green, fmt.Sprint("+", file.LinesAdded)), s.paint(red, fmt.Sprint("-", file.LinesRemoved)))
}

// written prints a line for each file that a call wrote or, after a dry run, the diff.
func (s *screen) written(result *command.Result, roots []string) {
	if result.DiffPreview != "" && result.TransactionID == "" {
		s.diff(result.DiffPreview)
		if result.Turn != "" || len(result.Left) > 0 {
			newScreen(os.Stderr).message(result)
		}
		return
	}
	if result.TransactionID == "" {
		s.line("%s", cmp.Or(result.Message, "Nothing needs to change."))
		return
	}
	for _, file := range result.EachFile() {
		row := command.TransactionFile{
			FilePath: file.FilePath, MovedFrom: file.MovedFrom,
			Kind: kindOf(file.Created, file.Deleted, file.MovedFrom),
		}
		if lines := file.ChangesSummary; lines != nil {
			row.LinesAdded, row.LinesRemoved = lines.Added+lines.Modified, lines.Removed+lines.Modified
		}
		s.write(s.fileLine(row, roots) + placeOf(file) + "\n")
	}
	s.message(result)
	s.line("To take it back: emend undo %s", result.TransactionID)
}

func (s *screen) message(result *command.Result) {
	if result.Message != "" {
		s.line("%s", result.Message)
	}
}

func placeOf(file command.FileResult) string {
	switch {
	case file.AppliedTo != "buffer":
		return ""
	case file.Saved != nil && *file.Saved:
		return ", in the editor"
	case file.OnDisk != nil && *file.OnDisk:
		return ", in the editor and on disk"
	}
	return ", in the editor, not saved"
}

// refusal prints the cause, the text that a match came nearest to, and the hints.
func (s *screen) refusal(result *command.Result) {
	place := ""
	if result.FilePath != "" && !strings.Contains(result.Message, result.FilePath) {
		place = result.FilePath + ": "
	}
	s.line("emend: %s: %s%s", result.ErrorCode, place, result.Message)
	if result.Feedback != "" {
		s.line("feedback: %s", result.Feedback)
	}
	if context := result.Context; context != nil {
		number := context.Line
		for line := range strings.Lines(context.Snippet) {
			s.line("%6d | %s", number, strings.TrimRight(line, "\r\n"))
			number++
		}
		for _, location := range context.MatchLocations {
			s.line("  at line %d", location.Line)
		}
	}
	for _, hint := range result.RecoveryHints {
		s.line("hint: %s", hint)
	}
}
