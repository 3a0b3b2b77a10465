package main

import (
	"encoding/json"
	"os"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"

	"emend/lsp/command"
)

func toolsCommand() *cobra.Command {
	type row struct {
		Name        string             `json:"name"`
		Title       string             `json:"title"`
		Description string             `json:"description"`
		ReadOnly    bool               `json:"readOnly"`
		InputSchema *jsonschema.Schema `json:"inputSchema"`
	}
	return &cobra.Command{
		Use:    "tools",
		Short:  "Print the command table as JSON, for the VS Code extension's manifest",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var rows []row
			for _, c := range command.For(command.Agents) {
				rows = append(rows, row{c.Name, c.Title, c.Description, c.ReadOnly, c.Schema()})
			}
			encoder := json.NewEncoder(os.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(rows)
		},
	}
}
