package pipeline

import (
	"log/slog"
	"os"
	"path/filepath"

	"emend/lsp/policy"
)

func openTrace(rules *policy.Policy) *slog.Logger {
	if !rules.Trace {
		return nil
	}
	_ = os.MkdirAll(rules.Home, 0o700) // if this fails, so does the next line
	log, err := os.OpenFile(filepath.Join(rules.Home, "trace.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		slog.Error("the trace log cannot be written", "cause", err)
		return nil
	}
	return slog.New(slog.NewJSONHandler(log, nil))
}

// trace adds a line to the trace log. It must never be given a file's content.
func (c *call) trace(stage string, details ...any) {
	if c.log != nil {
		c.log.Info(stage, append([]any{"call", c.id, "command", c.Command.Name}, details...)...)
	}
}
