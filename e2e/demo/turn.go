package main

import (
	"errors"
	"fmt"
	"strings"

	"emend/e2e/harness"
)

const (
	settings  = "settings.toml"
	original  = "timeout = 10\nretries = 3\n"
	rewritten = "timeout = 60\nretries = 3\n"
	usersLine = "verbose = true\n"
	prompt    = "Wait longer"
)

// rewindATurn plays a terminal agent, whose shell command emend learns of only through hooks.
func rewindATurn(w *harness.Workspace) error {
	event := func(name string, fields harness.Args) error {
		_, err := w.Event(name, fields)
		return err
	}
	call := w.ToolCall("Bash", harness.Args{"command": "sed -i s/10/60/ " + settings})
	fmt.Printf("\nThe user tells a terminal agent %q, and it rewrites %s from its shell.\n", prompt, settings)
	fmt.Printf("The user then adds a line there.\n")
	err := errors.Join(
		w.WriteFile(settings, original),
		event("UserPromptSubmit", harness.Args{"prompt": prompt}),
		event("PreToolUse", call),
		w.WriteFile(settings, rewritten),
		event("PostToolUse", call),
		event("Stop", nil),
		w.WriteFile(settings, rewritten+usersLine),
	)
	if err != nil {
		return err
	}
	printIndented(rewritten + usersLine)

	turns, err := runInTerminal(w, []string{"turns", "-n", "1"}, prompt, "edited  "+settings+" (+1 -1)")
	if err != nil {
		return err
	}
	if _, err := runInTerminal(w, []string{"rewind", strings.Fields(turns)[0]}, "emend undo"); err != nil {
		return err
	}
	text, err := w.ReadFile(settings)
	if err != nil || text != original+usersLine {
		return errors.Join(fmt.Errorf("the demo did not go as told: the rewind left %q", text), err)
	}
	fmt.Println("\nThe turn is taken back, and the user's line is still there.")
	printIndented(text)
	return nil
}

// runInTerminal shows a command and its output, which must have each phrase.
func runInTerminal(w *harness.Workspace, args []string, phrases ...string) (string, error) {
	out := w.Run(args...)
	fmt.Printf("\n$ emend %s\n%s", strings.Join(args, " "), out.Stdout)
	for _, phrase := range phrases {
		if out.Code != 0 || !strings.Contains(out.Stdout, phrase) {
			return "", fmt.Errorf("the demo did not go as told: want %q, got %s", phrase, out)
		}
	}
	return out.Stdout, nil
}

func printIndented(text string) {
	for line := range strings.Lines(text) {
		fmt.Print("    ", line)
	}
}
