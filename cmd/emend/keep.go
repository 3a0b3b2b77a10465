package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"emend/lsp/command"
)

const selectionHelp = `

Name files, or lines of them as in main.go:12, main.go:12-20 and main.go:12,40. Or give --turn
for all that an agent did for your last prompt, or --all.`

// selectionFlags choose changes, together with the arguments.
type selectionFlags struct {
	turn string
	all  bool
}

func (f *selectionFlags) addTo(cmd *cobra.Command) {
	addTurnFlag(cmd, &f.turn)
	cmd.Flags().BoolVar(&f.all, "all", false, "every change under the roots")
	cmd.MarkFlagsMutuallyExclusive("turn", "all")
}

func addTurnFlag(cmd *cobra.Command, turn *string) {
	cmd.Flags().StringVar(turn, "turn", "", "the changes of the last turn or, with --turn=`ID`, of that one")
	cmd.Flags().Lookup("turn").NoOptDefVal = command.LastTurn
	_ = cmd.RegisterFlagCompletionFunc("turn", completeTurns) // the flag exists
}

func (f *selectionFlags) arguments(args []string) (object, error) {
	switch {
	case len(args) > 0 == (f.all || f.turn != ""):
		return nil, usageError{errors.New("name files, or give --turn or --all, but not both")}
	case f.all:
		return object{"all": true}, nil
	case f.turn != "":
		return object{"turn": f.turn}, nil
	}
	var files []command.Lines
	for _, arg := range args {
		lines, err := parseLines(arg)
		if err != nil {
			return nil, usageError{err}
		}
		files = append(files, lines...)
	}
	return object{"files": files}, nil
}

// parseLines reads FILE or FILE:LINES. The name of a file that exists is never split.
func parseLines(arg string) ([]command.Lines, error) {
	name, ranges := arg, ""
	if _, err := os.Lstat(arg); err != nil {
		if parts := regexp.MustCompile(`(?s)^(.+):(\d[\d,-]*)$`).FindStringSubmatch(arg); parts != nil {
			name, ranges = parts[1], parts[2]
		}
	}
	path, err := filepath.Abs(name)
	if err != nil || ranges == "" {
		return []command.Lines{{FilePath: path}}, err
	}
	var lines []command.Lines
	for span := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if cmp.Or(firstErr, lastErr) != nil || first < 1 || last < first {
			return nil, fmt.Errorf("%q in %q is not a line or a range of lines, counted from 1", span, arg)
		}
		lines = append(lines, command.Lines{FilePath: path, Line: first, EndLine: last})
	}
	return lines, nil
}

func keepCommand() *cobra.Command {
	var selection selectionFlags
	cmd := withSession(&cobra.Command{
		Use:   "keep [FILE[:LINE]]...",
		Short: "Keep agents' changes, which takes them off the list",
		Long: `Keep changes: they leave the list that "emend changes" shows, and no file changes.
"emend undo" lists them again.` + selectionHelp,
	}, func(s *session, cmd *cobra.Command, args []string) error {
		arguments, err := selection.arguments(args)
		if err != nil {
			return err
		}
		result, err := s.run(cmd.Context(), command.Keep, arguments)
		if err != nil {
			return err
		}
		out := newScreen(os.Stdout)
		if result.Hunks > 0 {
			out.line("Kept %s.", plural(result.Hunks, "change"))
		}
		out.message(result)
		return nil
	})
	selection.addTo(cmd)
	return cmd
}

func revertCommand() *cobra.Command {
	var selection selectionFlags
	var flags writeFlags
	cmd := withSession(&cobra.Command{
		Use:   "revert [FILE[:LINE]]...",
		Short: "Take agents' changes back, keeping your own",
		Long:  `Take changes back, in a transaction that "emend undo" can take back in turn.` + selectionHelp,
	}, func(s *session, cmd *cobra.Command, args []string) error {
		arguments, err := selection.arguments(args)
		if err != nil {
			return err
		}
		return s.write(cmd.Context(), command.Revert, arguments, flags)
	})
	selection.addTo(cmd)
	flags.addTo(cmd)
	return cmd
}
