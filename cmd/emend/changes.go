package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/display"
)

func changesCommand() *cobra.Command {
	var stat bool
	var turn string
	var flags pageFlags
	cmd := withSession(&cobra.Command{
		Use:   "changes [FILE]",
		Short: "Show what agents changed that you have not yet kept or reverted",
		Args:  cobra.MaximumNArgs(1),
	}, func(s *session, cmd *cobra.Command, args []string) (err error) {
		arguments := object{"include_base": !stat, "turn": turn}
		if len(args) == 1 {
			if arguments["file_path"], err = filepath.Abs(args[0]); err != nil {
				return err
			}
		}
		result, err := s.run(cmd.Context(), command.Changes, arguments)
		if err != nil {
			return err
		}
		return flags.page(func(out *screen) {
			if result.Turn != "" {
				out.write(out.paint(yellow, "# turn "+result.Turn) + "\n")
			}
			switch {
			case len(result.Changes.Files) == 0 && out.terminal:
				out.line("No changes.")
			case len(result.Changes.Files) > 0 && stat:
				out.stat(result.Changes.Files, s.caller.Roots)
			default:
				for _, file := range result.Changes.Files {
					out.authors(file, s.caller.Roots)
					out.diff(diffOf(file, s.caller.Roots))
				}
			}
			out.message(result)
		})
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files with their line counts, in place of the diff")
	addTurnFlag(cmd, &turn)
	flags.addTo(cmd)
	return cmd
}

func (s *screen) stat(files []command.ChangedFile, roots []string) {
	var hunks, added, removed int
	for _, file := range files {
		row := command.TransactionFile{
			FilePath: file.FilePath, Kind: kindOf(file.Created, file.Deleted, file.MovedFrom),
			MovedFrom: file.MovedFrom, LinesAdded: file.LinesAdded, LinesRemoved: file.LinesRemoved,
		}
		s.write(s.fileLine(row, roots) + s.paint(plain, remarksOn(file)) + "\n")
		hunks, added, removed = hunks+max(1, len(file.Hunks)), added+file.LinesAdded, removed+file.LinesRemoved
	}
	s.line("%s in %s (+%d -%d)", plural(hunks, "change"), plural(len(files), "file"), added, removed)
}

// authors prints who made a file's changes and why, with the lines that keep and revert take. Each
// line starts with #, so that no explanation can pass for a part of the diff.
func (s *screen) authors(file command.ChangedFile, roots []string) {
	var authors []string
	lines := map[string][]string{}
	if what := describeOperation(file, roots); what != "" {
		author := file.Caller + marks(file.Unsure, file.Committed) + ": " + what
		s.write(s.paint(yellow, "# "+short(file.FilePath, roots)) + "  " + s.paint(plain, author) + "\n")
	}
	for _, hunk := range file.Hunks {
		author := hunk.Caller
		if hunk.Edited {
			author += " and you"
		}
		author += marks(hunk.Unsure, hunk.Committed)
		if from := hunk.MovedFrom; from != nil {
			author += fmt.Sprintf(" (moved from %s:%d)", short(from.FilePath, roots), from.Line)
		}
		if to := hunk.MovedTo; to != nil {
			author += fmt.Sprintf(" (moved to %s:%d)", short(to.FilePath, roots), to.Line)
		}
		if hunk.Explanation != "" {
			author += ": " + display.Reflow(hunk.Explanation)
		}
		if lines[author] == nil {
			authors = append(authors, author)
		}
		lines[author] = append(lines[author], strconv.Itoa(hunk.Line))
	}
	for _, author := range authors {
		place := fmt.Sprintf("# %s:%s", short(file.FilePath, roots), strings.Join(lines[author], ","))
		s.write(s.paint(yellow, place) + "  " + s.paint(plain, author) + "\n")
	}
}

func marks(unsure, committed bool) (text string) {
	if unsure {
		text += " (unsure: it may be yours)"
	}
	if committed {
		text += " (committed)"
	}
	return text
}

// remarksOn returns what a file's line counts do not show.
func remarksOn(file command.ChangedFile) (text string) {
	unsure, committed := file.Unsure, file.Committed
	for _, hunk := range file.Hunks {
		unsure, committed = unsure || hunk.Unsure, committed || hunk.Committed
	}
	if file.Mode != "" {
		text = ", mode " + file.OldMode + " to " + file.Mode
	}
	return text + marks(unsure, committed)
}

// describeOperation words what has happened to a file that none of its hunks stands for.
func describeOperation(file command.ChangedFile, roots []string) string {
	var parts []string
	if kind := kindOf(file.Created, file.Deleted, ""); kind != command.Edit && len(file.Hunks) == 0 {
		parts = append(parts, verbs[kind])
	}
	if file.MovedFrom != "" {
		parts = append(parts, "moved from "+short(file.MovedFrom, roots))
	}
	if file.Mode != "" {
		parts = append(parts, "mode "+file.OldMode+" to "+file.Mode)
	}
	if file.Reencoded {
		parts = append(parts, "another encoding or byte order mark")
	}
	return strings.Join(parts, ", ")
}

// diffOf returns the unified diff from a file's base to its present text.
func diffOf(file command.ChangedFile, roots []string) string {
	base := ""
	if file.Base != nil {
		base = *file.Base
	}
	// A hunk's line counts in the present text, so the base is walked with that count.
	var hunks []edits.Edit
	offset, line := 0, 1
	skip := func(count int) int {
		for ; count > 0 && offset < len(base); count-- {
			offset = edits.LineEnd(base, offset)
		}
		return offset
	}
	for _, hunk := range file.Hunks {
		start := skip(hunk.Line - line)
		if end := skip(edits.CountLines(hunk.Old)); start < end || hunk.New != "" {
			hunks = append(hunks, edits.Edit{Start: start, End: end, New: hunk.New})
		}
		line = hunk.Line + edits.CountLines(hunk.New)
	}
	name := func(path string) string { return strings.TrimPrefix(filepath.ToSlash(short(path, roots)), "/") }
	before, after := diff.Side{Path: name(file.FilePath)}, diff.Side{Path: name(file.FilePath)}
	before.Executable, after.Executable = isExecutable(file.OldMode), isExecutable(file.Mode)
	switch kindOf(file.Created, file.Deleted, file.MovedFrom) {
	case command.Move:
		before.Path = name(file.MovedFrom)
	case command.Create:
		before.Path = ""
	case command.Delete:
		after.Path = ""
	}
	return diff.Unified(before, after, base, hunks)
}

func isExecutable(mode string) bool {
	bits, _ := strconv.ParseUint(mode, 8, 32) // one that has not changed is empty
	return bits&0o100 != 0
}
