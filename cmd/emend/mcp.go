package main

import (
	"os"

	"github.com/spf13/cobra"

	"emend/lsp/bridge"
)

func mcpCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "mcp",
		Short: "Offer the commands to an agent as MCP tools; agents start this",
		Long: `Offer the commands as MCP tools over standard input and output. Each call goes to the
editor that has its files open, or to the disk if none does.`,
		Example:           "  claude mcp add emend -- emend mcp",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(s *session, cmd *cobra.Command, _ []string) error {
		server := &bridge.MCPServer{Router: s.router, Roots: s.caller.Roots, Version: buildVersion()}
		return server.Serve(cmd.Context(), os.Stdin, os.Stdout)
	})
}
