package bridge

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
)

// A Screen prints for the command line. Whatever an agent or a file put in the text is shown and
// not obeyed; only a diff or JSON that goes to another program is left byte for byte.
type Screen struct {
	out              *os.File
	terminal, colour bool
}

// NewScreen colours a terminal, unless NO_COLOR is set.
func NewScreen(out *os.File) Screen {
	terminal := term.IsTerminal(int(out.Fd()))
	return Screen{out, terminal, terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Line prints one line.
func (s Screen) Line(format string, args ...any) {
	s.write(VisibleLine(fmt.Sprintf(format, args...)) + "\n")
}

func (s Screen) write(text string) { _, _ = s.out.WriteString(text) } // there is nowhere to report it

// diffColours gives the terminal's code for a line of a diff, by its first byte.
var diffColours = [256]string{'+': "32", '-': "31", '@': "36", 'd': "1"}

// Diff prints a unified diff.
func (s Screen) Diff(diff string) {
	if !s.terminal {
		s.write(diff)
		return
	}
	var shown strings.Builder
	for line := range strings.Lines(Visible(strings.ReplaceAll(diff, "\r\n", "\n"))) {
		code := diffColours[line[0]]
		if s.colour && code != "" {
			line = "\x1b[" + code + "m" + strings.TrimSuffix(line, "\n") + "\x1b[m\n"
		}
		shown.WriteString(line)
	}
	s.write(shown.String())
}

// JSON prints a value on one line or, for a person, indented.
func (s Screen) JSON(value jsontext.Value) error {
	if s.terminal && value.Indent(jsontext.WithIndent("  ")) == nil {
		var escaped bytes.Buffer
		for _, r := range string(value) {
			if Obeyed(r) {
				fmt.Fprintf(&escaped, `\u%04x`, r)
			} else {
				escaped.WriteRune(r)
			}
		}
		value = escaped.Bytes()
	}
	_, err := s.out.Write(append(value, '\n'))
	return err
}
