package main

import (
	"context"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"emend/edits"
	"emend/lsp/command"
)

// writeFlags are those of the commands that change files and report in words.
type writeFlags struct{ dryRun, review, yes bool }

func (f *writeFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.dryRun, "dry-run", "n", false, "show the diff and change nothing")
	cmd.Flags().BoolVar(&f.review, "review", false, "ask before anything is changed")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask before deleting, or reverting what may be yours")
	cmd.MarkFlagsMutuallyExclusive("review", "yes")
}

func (s *session) write(ctx context.Context, name string, arguments object, flags writeFlags) error {
	if arguments["dry_run"] = flags.dryRun; flags.review || flags.yes {
		arguments["require_confirmation"] = flags.review
	}
	result, err := s.run(ctx, name, arguments)
	if err == nil {
		newScreen(os.Stdout).written(result, s.caller.Roots)
	}
	return err
}

func applyCommand() *cobra.Command {
	var flags writeFlags
	cmd := withSession(&cobra.Command{
		Use:   "apply [PATCH|-]",
		Short: "Apply a patch from a file or standard input, all of it or none",
		Long: `Apply a unified diff, a "*** Begin Patch" patch or SEARCH/REPLACE blocks, all or none.
Files that are open in an editor are changed there.`,
		Example: "  git diff main...fix | emend apply\n  emend apply --dry-run fix.patch",
		Args:    cobra.MaximumNArgs(1),
	}, func(s *session, cmd *cobra.Command, args []string) (err error) {
		in := os.Stdin
		if len(args) == 1 && args[0] != "-" {
			if in, err = os.Open(args[0]); err != nil {
				return usageError{err}
			}
			defer func() { _ = in.Close() }()
		}
		patch, err := s.readInput(cmd.Context(), in)
		if err != nil {
			return err
		}
		if !utf8.Valid(patch) {
			return edits.Fail(edits.InvalidEncoding,
				"the patch is not UTF-8; convert it, or leave out the lines that are not")
		}
		return s.write(cmd.Context(), "apply_patch", object{"patch": string(patch)}, flags)
	})
	flags.addTo(cmd)
	return cmd
}

func undoCommand() *cobra.Command {
	var flags writeFlags
	cmd := withSession(&cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back a change, keeping all later work",
		Long: `Take back the transaction with this id or, without one, the latest under the roots by any
caller, or your latest keep. "emend history" lists the ids.
To bring a change back, undo its undo.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(completeTransactions),
	}, func(s *session, cmd *cobra.Command, args []string) error {
		return s.write(cmd.Context(), command.Undo, object{"transaction_id": append(args, "")[0]}, flags)
	})
	flags.addTo(cmd)
	return cmd
}
