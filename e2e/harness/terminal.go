package harness

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// A Terminal is a program on a real terminal, in a tmux server of its own.
type Terminal struct {
	workspace    *Workspace
	tmux, socket string
}

// StartTerminal runs a program, and keeps its screen once it has ended.
func (w *Workspace) StartTerminal(program string, args ...string) (*Terminal, error) {
	tmux, err := Tool("tmux")
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(w.Scratch, "tmux")
	if err != nil {
		return nil, err
	}
	term := &Terminal{w, tmux, folder + "/socket"}
	w.atClose(func() error { _, err := term.run("kill-server"); return err })
	script := `trap : INT; "$@"; echo "exit status $?"; exec cat`
	_, err = term.run(append([]string{"new-session", "-d", "-x", "110", "-y", "30", "sh", "-c", script, "sh", program},
		args...)...)
	return term, err
}

func (term *Terminal) run(args ...string) (string, error) {
	out := Run(term.workspace.Program(term.tmux,
		append([]string{"-u", "-f", os.DevNull, "-S", term.socket}, args...)...), "")
	if out.Code != 0 {
		return "", errors.New("tmux: " + out.Stderr)
	}
	return out.Stdout, nil
}

// Keys sends keys as tmux names them, such as "Enter"; any other word is typed as it is.
func (term *Terminal) Keys(keys ...string) error {
	_, err := term.run(append([]string{"send-keys"}, keys...)...)
	return err
}

// Paste sends text as a paste. A program may take quick keys for one too, and then the Enter after them.
func (term *Terminal) Paste(text string) error {
	_, err := term.run("set-buffer", text, ";", "paste-buffer", "-p")
	return err
}

// Screen returns the text on the screen.
func (term *Terminal) Screen() (string, error) { return term.run("capture-pane", "-p", "-J") }

// Await returns the screen, with the escapes for its colours, once it shows a phrase.
func (term *Terminal) Await(phrase string) (string, error) {
	var screen string
	var err error
	if !Until(func() bool {
		screen, err = term.Screen()
		return err != nil || strings.Contains(screen, phrase)
	}) {
		return "", fmt.Errorf("the screen never showed %q:\n%s", phrase, screen)
	}
	return term.run("capture-pane", "-p", "-J", "-e")
}
