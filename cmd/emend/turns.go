package main

import (
	"cmp"
	"math"
	"time"

	"github.com/spf13/cobra"

	"emend/lsp/command"
	"emend/lsp/display"
	"emend/lsp/policy"
)

func turnsCommand() *cobra.Command {
	var limit uint
	var flags pageFlags
	cmd := withSession(&cobra.Command{
		Use:               "turns",
		Short:             "List your latest prompts and what each changed, with the ids that show and rewind take",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(s *session, cmd *cobra.Command, _ []string) error {
		result, err := s.run(cmd.Context(), command.Turns, object{"limit": cmp.Or(limit, math.MaxInt32)})
		if err != nil {
			return err
		}
		return flags.page(func(out *screen) {
			for _, turn := range result.Turns.Turns {
				out.turn(turn, s.caller.Roots, mostFilesListed)
			}
			if len(result.Turns.Turns) == 0 {
				out.line("There has been no turn under the roots.")
			}
			out.message(result)
		})
	})
	cmd.Flags().UintVarP(&limit, "limit", "n", 20, "list at most this many; 0 lists all")
	flags.addTo(cmd)
	return cmd
}

func (s *screen) turn(turn command.Turn, roots []string, mostFiles int) {
	heading := "  " + turn.Time.Local().Format(time.DateTime) + "  " + turn.Agent
	state := ""
	switch {
	case turn.TakenBack:
		state = " (taken back)"
	case turn.Unsure:
		state = " (unsure: some of it may be your own work)"
	}
	s.write(s.paint(yellow, turn.ID) + s.paint(plain, heading) + s.paint(red, state) + "\n")
	if turn.Prompt != "" {
		s.line("    %s", display.Reflow(turn.Prompt))
	}
	s.files(turn.Files, roots, mostFiles)
}

func rewindCommand() *cobra.Command {
	var flags writeFlags
	var exact bool
	cmd := withSession(&cobra.Command{
		Use:   "rewind TURN",
		Short: "Take back a turn and all later ones, keeping your own work",
		Long: `Take back a turn and all later ones, even what you have kept or committed of them. Your own
work stays, unless you give --exact. "emend turns" lists the ids, and "emend undo" takes a
rewind back. Nothing in git changes.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: firstArgument(completeTurns),
	}, func(s *session, cmd *cobra.Command, args []string) error {
		return s.write(cmd.Context(), command.Rewind, object{"turn": args[0], "exact": exact}, flags)
	})
	cmd.Flags().BoolVar(&exact, "exact", false, "put every file back as it was at that prompt, your own work too")
	flags.addTo(cmd)
	return cmd
}

// recall runs a command for the shell's completion, which can show no error.
func recall(cmd *cobra.Command, name string) *command.Result {
	folders, _ := cmd.Flags().GetStringArray("root") // each of these commands has the flag
	roots, err := policy.DefaultRoots(folders)
	if err != nil {
		return new(command.Result)
	}
	s, err := newSession(roots)
	if err != nil {
		return new(command.Result)
	}
	return s.call(cmd.Context(), name, nil)
}

const inTheirOrder = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

func completion(id, agent, about string) cobra.Completion {
	return cobra.CompletionWithDesc(id, display.EscapeLine(agent+": "+display.Reflow(about)))
}

func completeTurns(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, turn := range recall(cmd, command.Turns).Turns.Turns {
		ids = append(ids, completion(turn.ID, turn.Agent, turn.Prompt))
	}
	return ids, inTheirOrder
}

func completeTransactions(
	cmd *cobra.Command, _ []string, _ string,
) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, transaction := range recall(cmd, command.History).History.Transactions {
		what := cmp.Or(transaction.Explanation, transaction.Command)
		ids = append(ids, completion(transaction.ID, transaction.Agent, what))
	}
	return ids, inTheirOrder
}

// firstArgument completes a command's only argument from some sources, in their order.
func firstArgument(sources ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (all []cobra.Completion, _ cobra.ShellCompDirective) {
		for _, source := range sources {
			if len(args) == 0 {
				ids, _ := source(cmd, args, typed)
				all = append(all, ids...)
			}
		}
		return all, inTheirOrder
	}
}
