package main

import (
	"os"

	"github.com/spf13/cobra"

	"emend/lsp/agents"
	"emend/lsp/mcp"
	"emend/lsp/policy"
)

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the commands to an agent as MCP tools; agents start this",
		Long: `Offer the commands as MCP tools over standard input and output. Each call goes to the
editor that has its files open, or to the disk if none does.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	folders := addRootFlag(cmd, "the host's roots, else the current folder")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := newSession(nil)
		if err != nil {
			return err
		}
		server := &mcp.Server{Router: s.router, Limits: s.rules.Limits, Version: buildVersion()}
		server.Prepare = func(call *mcp.Call) error {
			call.Caller.ReadOnly = s.caller.ReadOnly
			agents.Bind(s.rules.Home, call.Caller, call.Request.Command, call.Arguments, call.Meta)
			return nil
		}
		if len(*folders) > 0 {
			if server.Roots, err = policy.DefaultRoots(*folders); err != nil {
				return usageError{err}
			}
		}
		server.Serve(cmd.Context(), os.Stdin, os.Stdout)
		return nil
	}
	return cmd
}
