package bridge

import (
	"bufio"
	"context"
	"os"
	"runtime"
	"strings"

	"emend/lsp/command"
)

// Terminal reviews on the terminal. It asks only if standard error is one: an agent that runs
// emend in its own terminal captures that, and the prompt would fight its screen for the keys.
type Terminal struct{}

// Review shows the diff and waits for a line.
func (Terminal) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	screen := NewScreen(os.Stderr)
	if !screen.terminal {
		return command.Verdict{}, command.ErrNoReviewer
	}
	keyboard, err := os.Open(map[bool]string{true: "CONIN$", false: "/dev/tty"}[runtime.GOOS == "windows"])
	if err != nil {
		return command.Verdict{}, command.ErrNoReviewer
	}
	defer func() { _ = keyboard.Close() }()
	screen.Diff(review.Diff)
	screen.write("\n" + Heading(review)) // last, so that a long diff does not push the warnings away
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

func prompt(screen Screen, lines *bufio.Scanner) command.Verdict {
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
	return command.Verdict{Choice: command.Reject}
}
