package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"emend/lsp/agents"
	"emend/lsp/policy"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Handle one of an agent's events; the hooks that set-up installs run this",
		Long: `Handle the event on standard input. This always succeeds, and within five seconds, since an
agent would take a failure for a veto. ` + "`emend doctor`" + ` shows the last error.`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, args []string) {
			if len(args) == 0 || agents.Find(args[0]) == nil {
				fmt.Fprintln(os.Stderr, "emend: name the agent: claude, codex, gemini or opencode")
				return
			}
			host := agents.Find(args[0])
			if err := runHookInTime(cmd.Context(), host); err != nil {
				fmt.Fprintf(os.Stderr, "emend: %v\n", err)
				if home, homeErr := policy.Home(); homeErr == nil {
					_ = host.NoteFailure(home, err) // there is nowhere else to keep it
				}
			}
		},
	}
}

// runHookInTime leaves behind a hook that is stuck where it cannot be cancelled, as in a read of its input.
func runHookInTime(ctx context.Context, host *agents.Host) error {
	const grace = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, agents.Deadline-grace)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- runHook(ctx, host)
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(agents.Deadline):
		return fmt.Errorf("the hook gave up after %v", agents.Deadline)
	}
}

// maxEventBytes bounds a hook's memory. An event holds a tool's arguments and result.
const maxEventBytes = 256 << 20

func runHook(ctx context.Context, host *agents.Host) error {
	input, err := io.ReadAll(io.LimitReader(os.Stdin, maxEventBytes))
	if err != nil {
		return err
	}
	s, err := newSession(nil)
	if err != nil {
		return err
	}
	hooks := agents.Hooks{Host: host, Rules: s.rules, Router: s.router, Sandboxed: s.caller.ReadOnly}
	answer, err := hooks.Run(ctx, input)
	_, _ = os.Stdout.Write(answer) // a host that has gone needs none
	return err
}
