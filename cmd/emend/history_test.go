package main

import (
	"testing"

	"emend/lsp/command"
)

func TestHistorySaysHowATransactionWasMade(t *testing.T) {
	for want, transaction := range map[string]command.Transaction{
		"its own tool": {Command: "scan"},
		"revert":       {Command: command.Revert},
		"undo abc":     {Command: command.Undo, Undoes: "abc"},
	} {
		if got := actionOf(transaction); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
