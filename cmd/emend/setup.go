package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"emend/editors"
)

func setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup nvim",
		Short: "Install the Neovim plugin",
		Long: `Install the Neovim plugin as a start package under Neovim's data folder. It needs no
configuration. Run this again after you upgrade or move emend.`,
		ValidArgs: []string{"nvim"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(*cobra.Command, []string) error {
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			folder, err := editors.InstallNeovim(binary)
			if err == nil {
				fmt.Printf("Installed the plugin in %s\nStart Neovim and run :checkhealth emend\n", folder)
			}
			return err
		},
	}
}
