package main

import (
	"github.com/spf13/cobra"

	"emend/lsp/bridge"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// A session is what every command that works on files starts from.
type session struct {
	rules  *policy.Policy
	router *bridge.Router
	caller command.Caller
}

// withSession gives a command its --root flag, and runs it with a session.
func withSession(cmd *cobra.Command, run func(s *session, cmd *cobra.Command, args []string) error) *cobra.Command {
	folders := cmd.Flags().StringArray("root", nil, "work on the files under `DIR`, which may be repeated (default: the current folder)")
	_ = cmd.MarkFlagDirname("root") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		roots, err := policy.DefaultRoots(*folders)
		if err != nil {
			return usageError{err}
		}
		home, err := policy.Home()
		if err != nil {
			return err
		}
		rules, err := policy.Load(home, nil)
		if err != nil {
			return err
		}
		caller := command.Caller{ID: "cli", Roots: roots, Person: true, Reviewer: bridge.Terminal{}}
		return run(&session{rules, bridge.NewRouter(rules), caller}, cmd, args)
	}
	return cmd
}
