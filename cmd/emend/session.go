package main

import (
	"context"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"emend/lsp/agents/hosts"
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

type object = map[string]any

func newSession(roots []string) (*session, error) {
	home, err := policy.Home()
	if err != nil {
		return nil, err
	}
	rules, err := policy.Load(home, nil)
	if err != nil {
		return nil, err
	}
	caller := command.Caller{
		ID: "cli", Agent: "command line", Roots: roots, Shared: true, Person: true, Reviewer: terminalReviewer{},
		ReadOnly: hosts.Sandboxed(bridge.SocketFolder(home)),
	}
	return &session{rules, bridge.NewRouter(rules), caller}, nil
}

func addRootFlag(cmd *cobra.Command, fallback string) *[]string {
	usage := "work on the files under `DIR`, which may be repeated (default: " + fallback + ")"
	folders := cmd.Flags().StringArray("root", nil, usage)
	_ = cmd.MarkFlagDirname("root") // the flag exists
	return folders
}

// withSession gives a command its --root flag, and runs it with a session.
func withSession(cmd *cobra.Command, run func(s *session, cmd *cobra.Command, args []string) error) *cobra.Command {
	folders := addRootFlag(cmd, "the current folder")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		roots, err := policy.DefaultRoots(*folders)
		if err != nil {
			return usageError{err}
		}
		s, err := newSession(roots)
		if err != nil {
			return err
		}
		return run(s, cmd, args)
	}
	return cmd
}

// call runs a command, and says where any review waits, since the user may not be looking there.
func (s *session) call(ctx context.Context, name string, arguments []byte) *command.Result {
	request, err := command.Parse(name, arguments, s.rules.Limits)
	if err != nil {
		return command.Refusal(err)
	}
	waiting := func(editor string) {
		if editor != "" {
			newScreen(os.Stderr).line("Waiting for your review in %s", editor)
		}
	}
	return s.router.Run(ctx, bridge.Call{Caller: s.caller, Request: request, Arguments: arguments, Waiting: waiting})
}

// run runs a command whose result is to be printed in words. It prints a refusal itself.
func (s *session) run(ctx context.Context, name string, arguments object) (*command.Result, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	s.caller.Terminal = true
	result := s.call(ctx, name, encoded)
	if !result.Success {
		newScreen(os.Stderr).refusal(result)
		return nil, errReported
	}
	return result, nil
}
