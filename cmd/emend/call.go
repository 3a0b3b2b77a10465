package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"emend/lsp/bridge"
	"emend/lsp/command"
)

func callCommand() *cobra.Command {
	var names []string
	var help strings.Builder
	for _, c := range command.For(command.Agents, command.People) {
		names = append(names, cobra.CompletionWithDesc(c.Name, c.Title))
		help.WriteString("\n  " + c.Name + "\n      " + c.Description)
	}
	return withSession(&cobra.Command{
		Use:   "call COMMAND [JSON|-]",
		Short: "Run one command and print its result as JSON",
		Long: "Run one command, with its arguments as JSON or, for -, from standard input.\n\nCommands:" +
			help.String(),
		Example: `  emend call read_file '{"file_path": "main.go"}'
  emend call multi_edit '{"file_path": "main.go", "edits": [{"old_string": "8080", "new_string": "9090"}]}'`,
		ValidArgs: names,
		Args: cobra.MatchAll(cobra.RangeArgs(1, 2), func(cmd *cobra.Command, args []string) error {
			return cobra.OnlyValidArgs(cmd, args[:1])
		}),
	}, func(s *session, cmd *cobra.Command, args []string) error {
		arguments, err := []byte(strings.Join(args[1:], "")), error(nil)
		if string(arguments) == "-" {
			arguments, err = s.readInput(cmd.Context(), os.Stdin)
		}
		var result *command.Result
		if err != nil {
			result = command.Refusal(err)
		} else {
			result = s.call(cmd.Context(), args[0], bytes.TrimPrefix(arguments, []byte("\ufeff")))
		}
		if err := newScreen(os.Stdout).json(result.JSON()); err != nil || result.Success {
			return err
		}
		return errReported
	})
}

// readInput gives way to an interrupt, which a read of a terminal or a pipe would not.
func (s *session) readInput(ctx context.Context, in io.Reader) ([]byte, error) {
	defer context.AfterFunc(ctx, func() { os.Exit(exitRefused) })()
	limit := s.rules.Limits.MessageBytes
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if int64(len(data)) > limit {
		return nil, bridge.TooLarge("the input", limit)
	}
	return data, err
}
