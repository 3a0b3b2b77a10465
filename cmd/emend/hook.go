package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"emend/lsp/agents"
	"emend/lsp/agents/hosts"
	"emend/lsp/policy"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Handle one of an agent's events; the hooks that set-up installs run this",
		Long: `Handle the event on standard input. This always succeeds, and within eight seconds, since an
agent would take a failure for a veto. ` + "`emend doctor`" + ` shows the last error.`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		ValidArgsFunction:  cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, args []string) {
			if len(args) == 0 || hosts.Find(args[0]) == nil {
				fmt.Fprintln(os.Stderr, "emend: name the agent: claude, codex, gemini or opencode")
				return
			}
			debug.SetGCPercent(300) // a scan of 50,000 files then ends before the first collection
			host := hosts.Find(args[0])
			if err := runHook(cmd.Context(), host); err != nil {
				fmt.Fprintf(os.Stderr, "emend: %v\n", err)
				if home, homeErr := policy.Home(); homeErr == nil {
					_ = agents.NoteFailure(home, host, err) // there is nowhere else to keep it
				}
			}
		},
	}
}

// within runs work, and leaves it behind if it takes too long: a read of a pipe or a file cannot be cancelled.
func within(limit time.Duration, what string, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(limit):
		return fmt.Errorf("%s took over %v", what, limit)
	}
}

const (
	// maxEventBytes bounds a hook's memory. An event holds a tool's arguments and result.
	maxEventBytes = 256 << 20
	inputWait     = 2 * time.Second
)

func runHook(ctx context.Context, host *hosts.Host) error {
	return within(agents.Deadline, "the hook", func() error {
		// What can be cancelled ends in order, just before the rest is left behind.
		ctx, cancel := context.WithTimeout(ctx, agents.Deadline-500*time.Millisecond)
		defer cancel()
		var input []byte
		if err := within(inputWait, "reading the event", func() (err error) {
			input, err = io.ReadAll(io.LimitReader(os.Stdin, maxEventBytes))
			return err
		}); err != nil {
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
	})
}
