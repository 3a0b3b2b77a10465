package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"emend/lsp"
)

func lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server; editors start this",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return lsp.Serve(command.Context(), struct {
				io.Reader
				io.WriteCloser
			}{os.Stdin, os.Stdout}, buildVersion())
		},
	}
	command.Flags().Bool("stdio", true, "talk over standard input and output, as it always does")
	command.Flags().Int("clientProcessId", 0, "ignored: the server ends when its input does")
	return command
}
