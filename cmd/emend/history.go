package main

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"emend/buffers/history"
	"emend/lsp/command"
	"emend/lsp/display"
)

// mostFilesListed is how many of a transaction's files the history names; show names them all.
const mostFilesListed = 5

func historyCommand() *cobra.Command {
	var limit uint
	var flags pageFlags
	cmd := withSession(&cobra.Command{
		Use:               "history",
		Short:             "List the latest transactions under the roots, with the ids that show and undo take",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(s *session, cmd *cobra.Command, _ []string) error {
		result, err := s.run(cmd.Context(), command.History, object{"limit": cmp.Or(limit, math.MaxInt32)})
		if err != nil {
			return err
		}
		return flags.page(func(out *screen) {
			for _, transaction := range result.History.Transactions {
				out.transaction(transaction, s.caller.Roots, mostFilesListed)
			}
			if len(result.History.Transactions) == 0 {
				out.line("The history has no change under the roots.")
			}
			out.message(result)
		})
	})
	cmd.Flags().UintVarP(&limit, "limit", "n", 20, "list at most this many; 0 lists all")
	flags.addTo(cmd)
	return cmd
}

func showCommand() *cobra.Command {
	var flags pageFlags
	cmd := withSession(&cobra.Command{
		Use:               "show ID",
		Short:             "Print the diff of a turn or a transaction",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeTurns, completeTransactions),
	}, func(s *session, cmd *cobra.Command, args []string) error {
		result, err := s.run(cmd.Context(), command.Show, object{"transaction_id": args[0]})
		if err != nil {
			return err
		}
		return flags.page(func(out *screen) {
			for _, transaction := range result.History.Transactions {
				out.transaction(transaction, s.caller.Roots, math.MaxInt)
			}
			for _, turn := range result.Turns.Turns {
				out.turn(turn, s.caller.Roots, math.MaxInt)
			}
			if result.Message != "" {
				out.line("    %s", result.Message)
			}
			out.line("")
			out.diff(result.DiffPreview)
		})
	})
	flags.addTo(cmd)
	return cmd
}

var stateWords = map[string]string{
	command.Undone:  " (undone)",
	command.Gone:    " (gone: the files no longer have it)",
	command.Damaged: " (damaged: it cannot be shown or undone)",
}

// actionOf says how a transaction was made. What hooks record has a command that is not one that people know.
func actionOf(t command.Transaction) string {
	switch {
	case t.Unsure:
		return "its own tool, or you"
	case t.Command == history.Scan:
		return "its own tool"
	}
	return strings.TrimSpace(t.Command + " " + t.Undoes)
}

func (s *screen) transaction(t command.Transaction, roots []string, mostFiles int) {
	heading := ""
	if !t.Time.IsZero() {
		heading = "  " + t.Time.Local().Format(time.DateTime)
	}
	if t.Agent != "" {
		heading += "  " + t.Agent + ":"
	}
	heading = strings.TrimRight(heading+" "+actionOf(t), " ")
	s.write(s.paint(yellow, t.ID) + s.paint(plain, heading) + s.paint(red, stateWords[t.State]) + "\n")
	if t.Explanation != "" {
		s.line("    %s", display.Reflow(t.Explanation))
	}
	files := slices.Clone(t.Files)
	for i := range files {
		files[i].Gone = files[i].Gone && t.State == "" // the heading has said it
	}
	s.files(files, roots, mostFiles)
}

func (s *screen) files(files []command.TransactionFile, roots []string, most int) {
	for _, file := range files[:min(len(files), most)] {
		line := "    " + s.fileLine(file, roots)
		if file.Gone {
			line += ", gone"
		}
		s.write(line + "\n")
	}
	if more := len(files) - most; more > 0 {
		s.line("    and %s", plural(more, "more file"))
	}
}
