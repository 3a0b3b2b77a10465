package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"emend/buffers/disk"
	"emend/lsp/bridge"
)

func statusCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "status [FILE]...",
		Short: "Show the editors that are found, and where an edit of a file would go",
	}, func(s *session, cmd *cobra.Command, files []string) error {
		sightings, err := s.router.Survey(cmd.Context(), s.caller)
		if err != nil {
			return err
		}
		screen := bridge.NewScreen(os.Stdout)
		screen.Status(sightings, s.caller.Roots)
		for _, file := range files {
			path, err := filepath.Abs(file)
			if err != nil {
				return err
			}
			route, err := s.router.Route(cmd.Context(), s.caller, path)
			if err != nil {
				route = "nowhere: " + err.Error()
			}
			screen.Line("An edit of %s goes to %s", file, route)
		}
		return nil
	})
}

func historyCommand() *cobra.Command {
	var most int
	cmd := withSession(&cobra.Command{
		Use:               "history",
		Short:             "List the latest changes under the roots, with the ids that undo takes",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(s *session, _ *cobra.Command, _ []string) error {
		return bridge.NewScreen(os.Stdout).History(disk.Open(s.rules.Home).History(), s.caller.Roots, most)
	})
	cmd.Flags().IntVarP(&most, "limit", "n", 20, "list at most this many; 0 lists all")
	return cmd
}
