package harness

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
)

// Hook returns the process that Claude Code starts for an event, with the event as its input.
func (w *Workspace) Hook(event string, fields Args) *exec.Cmd {
	input := Args{"hook_event_name": event, "session_id": "s", "cwd": w.Root}
	maps.Copy(input, fields)
	cmd := w.Command("hook", "claude")
	cmd.Stdin = strings.NewReader(encode(input))
	return cmd
}

// Event runs a hook, and returns its answer. It is an error if the hook complains.
func (w *Workspace) Event(event string, fields Args) (string, error) {
	var complaints strings.Builder
	cmd := w.Hook(event, fields)
	cmd.Stderr = &complaints
	answer, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		return "", fmt.Errorf("the hook for %s: %s: %s", event, cmd.ProcessState, &complaints)
	}
	return string(answer), nil
}

// ToolCall returns the fields that the events before and after one call of a tool share.
func (w *Workspace) ToolCall(tool string, input Args) Args {
	return Args{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call", w.toolCalls.Add(1))}
}
