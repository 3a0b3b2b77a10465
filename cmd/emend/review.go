package main

import (
	"bufio"
	"context"
	"os"
	"runtime"
	"strings"

	"emend/lsp/command"
	"emend/lsp/display"
)

// terminalReviewer asks only if standard error is a terminal: an agent that runs emend in its own
// terminal captures that, and the prompt would fight its screen for the keys.
type terminalReviewer struct{}

// Review shows the diff and waits for a line.
func (terminalReviewer) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	screen := newScreen(os.Stderr)
	if !screen.terminal {
		return command.Verdict{}, command.ErrNoReviewer
	}
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONIN$"
	}
	keyboard, err := os.Open(device)
	if err != nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	defer func() { _ = keyboard.Close() }()
	screen.diff(review.Diff)
	screen.write("\n" + display.ReviewHeading(review)) // last, or a long diff would push the warnings away
	verdict := make(chan command.Verdict, 1)
	go func() { verdict <- prompt(screen, bufio.NewScanner(keyboard)) }()
	select {
	case answer := <-verdict:
		return answer, nil
	case <-ctx.Done():
		screen.write("\n")
		return command.Verdict{}, ctx.Err()
	}
}

func prompt(screen *screen, lines *bufio.Scanner) command.Verdict {
	for screen.write("[a]ccept, [r]eject or [c]orrect? "); lines.Scan(); screen.write("Type a, r or c: ") {
		switch strings.ToLower(strings.TrimSpace(lines.Text())) {
		case "a", "accept":
			return command.Verdict{Choice: command.Accept}
		case "r", "reject":
			return command.Verdict{Choice: command.Reject}
		case "c", "correct":
			screen.write("What should be different? ")
			lines.Scan()
			return command.Verdict{Choice: command.Correct, Feedback: lines.Text()}
		}
	}
	return command.Verdict{Choice: command.Cancel} // the input ended
}
