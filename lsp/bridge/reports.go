package bridge

// This file words results for a person at the command line.

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/lsp/command"
)

// short spells a path from the root, if there is just one.
func short(path string, roots []string) string {
	if len(roots) == 1 && within(roots[0], path) {
		if relative, err := filepath.Rel(roots[0], path); err == nil {
			return relative
		}
	}
	return path
}

// Success prints a line for each file or, after a dry run, the diff.
func (s Screen) Success(result *command.Result, roots []string) {
	if result.DiffPreview != "" {
		s.Diff(result.DiffPreview)
		return
	}
	if result.TransactionID == "" {
		s.Line("Nothing needs to change.")
		return
	}
	files := result.FileResults
	if result.FilePath != "" {
		files = append(files, result.FileResult)
	}
	for _, file := range files {
		verb, name, place := "edited", short(file.FilePath, roots), ""
		switch {
		case file.Created:
			verb = "created"
		case file.Deleted:
			verb = "deleted"
		case file.MovedFrom != "":
			verb, name = "moved", short(file.MovedFrom, roots)+" to "+name
		}
		if file.AppliedTo == "buffer" {
			place = map[bool]string{true: ", in the editor", false: ", in the editor, not saved"}[*file.Saved]
		}
		lines := file.ChangesSummary
		s.Line("%-7s %s (+%d -%d)%s", verb, name, lines.Added+lines.Modified, lines.Removed+lines.Modified, place)
	}
	if result.Message != "" {
		s.Line("%s", result.Message)
	}
	s.Line("To take it back: emend undo %s", result.TransactionID)
}

// Refusal prints the cause, the text that a match came nearest to, and the hints.
func (s Screen) Refusal(result *command.Result) {
	place := ""
	if result.FilePath != "" && !strings.Contains(result.Message, result.FilePath) {
		place = result.FilePath + ": "
	}
	s.Line("emend: %s: %s%s", result.ErrorCode, place, result.Message)
	if result.Feedback != "" {
		s.Line("feedback: %s", result.Feedback)
	}
	if context := result.Context; context != nil {
		number := context.Line
		for line := range strings.Lines(context.Snippet) {
			s.Line("%6d | %s", number, strings.TrimRight(line, "\r\n"))
			number++
		}
		for _, location := range context.MatchLocations {
			s.Line("  at line %d", location.Line)
		}
	}
	for _, hint := range result.RecoveryHints {
		s.Line("hint: %s", strings.NewReplacer("context.snippet", "The above", "require_confirmation:false", "--yes").Replace(hint))
	}
}

// Status prints the roots and the editors.
func (s Screen) Status(sightings []Sighting, roots []string) {
	s.Line("Roots: %s", strings.Join(roots, ", "))
	for _, editor := range sightings {
		s.Line("Editor: %s, in %s", editor.Name, cmp.Or(strings.Join(editor.Folders, ", "), "no folder"))
		switch {
		case !editor.Concerns:
			s.Line("  It has no folder or file in common with the roots.")
		case editor.Problem != nil:
			s.Line("  Its open files can be neither read nor edited now: %v.", editor.Problem)
		case len(editor.Buffers) == 0:
			s.Line("  It has no file under the roots open.")
		}
		for _, buffer := range editor.Buffers {
			s.Line("  %-7s %s", map[bool]string{true: "unsaved", false: "open"}[buffer.Dirty], short(buffer.FilePath, roots))
			if buffer.Problem != "" {
				s.Line("          %s", buffer.Problem)
			}
		}
	}
	if len(sightings) == 0 {
		s.Line("No editor is running emend, so every edit goes to disk.")
	} else {
		s.Line("An edit of a file that is open in no editor goes to disk.")
	}
}

const mostFilesListed = 3

// History prints up to most of the entries that have a file under the roots; 0 is all.
func (s Screen) History(entries iter.Seq2[disk.Entry, error], roots []string, most int) error {
	count := 0
	for entry, err := range entries {
		if err != nil {
			return err
		}
		var names []string
		for _, file := range entry.Files {
			if slices.ContainsFunc(roots, func(root string) bool { return within(root, file.Path) }) {
				names = append(names, short(file.Path, roots))
			}
		}
		if len(names) == 0 {
			continue
		}
		names = names[:min(len(names), mostFilesListed)]
		if more := len(entry.Files) - len(names); more > 0 {
			names = append(names, fmt.Sprintf("%d more", more))
		}
		s.Line("%s  %s  %s by %s: %s%s", entry.ID, entry.Time.Local().Format(time.DateTime), strings.TrimSpace(entry.Command+" "+entry.Undoes),
			entry.Caller, strings.Join(names, ", "), map[bool]string{true: " (undone)"}[entry.Undone])
		if count++; count == most {
			break
		}
	}
	if count == 0 {
		s.Line("The history has no change under the roots.")
	}
	return nil
}
