// Command emend applies coding agents' edits to the text that the user has in the editor.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"emend/lsp/display"
)

const (
	exitRefused = 1
	exitUsage   = 2
)

// errReported ends the program with exitRefused after a command has printed its own refusal.
var errReported = errors.New("refused")

// A usageError is a mistake in the command line that only the command itself can see.
type usageError struct{ error }

func rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "emend",
		Short: "Apply coding agents' edits to the text in your editor",
		Long: `emend applies coding agents' edits to the text that you really have in the editor, with
undo and unsaved changes intact. Closed files are written atomically, and can be undone too.

Settings, sockets and history live in $EMEND_HOME, by default ~/.emend.
Exit status: 0 success, 1 refused or failed, 2 wrong usage.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(hookCommand())
	if len(args) > 0 && args[0] == "hook" { // it runs twice for each of an agent's tools
		return root
	}
	root.AddCommand(
		setupCommand(), doctorCommand(),
		lspCommand(), mcpCommand(), callCommand(), applyCommand(), statusCommand(), versionCommand(), toolsCommand(),
		changesCommand(), keepCommand(), revertCommand(), historyCommand(), showCommand(), undoCommand(),
		turnsCommand(), rewindCommand(),
	)
	return root
}

func main() {
	// A signal, or a caller that has gone, must not stop a commit half way. A second signal does.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:]))
}

// execute runs a command line, and returns the exit status.
func execute(ctx context.Context, args []string) int {
	root := rootCommand(args)
	root.SetArgs(args)
	accepted := false // cobra has found nothing wrong with the command line
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) { accepted = cmd.ValidateFlagGroups() == nil }
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case misused || !accepted:
		fmt.Fprintf(os.Stderr, "emend: %s\n", display.Escape(err.Error()))
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	default:
		newScreen(os.Stderr).line("emend: %v", err)
	}
	return exitRefused
}
