package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"emend/lsp/display"
)

// A screen prints for the command line. It spells out the control characters that an agent or a
// file put in the text; only a diff or JSON that goes to another program is left byte for byte.
type screen struct {
	out              io.Writer
	terminal, colour bool
}

// newScreen colours a terminal, unless NO_COLOR is set.
func newScreen(out *os.File) *screen {
	terminal := term.IsTerminal(int(out.Fd()))
	return &screen{out, terminal, terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// A colour is the terminal's code for one. They are used as git uses them.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

func (s *screen) write(text string) { _, _ = io.WriteString(s.out, text) } // there is nowhere to report it

// line prints one line.
func (s *screen) line(format string, args ...any) {
	s.write(s.paint(plain, fmt.Sprintf(format, args...)) + "\n")
}

// paint returns a piece of a line, ready for write.
func (s *screen) paint(c colour, text string) string {
	if text = display.EscapeLine(text); !s.colour || c == plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[m"
}

// diff prints a unified diff.
func (s *screen) diff(diff string) {
	if !s.terminal && !s.colour {
		s.write(diff)
		return
	}
	var shown strings.Builder
	inHeader := true
	for line := range strings.Lines(diff) {
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && line[0] != '@'
		c := lineColours[line[0]]
		if inHeader {
			c = bold
		}
		shown.WriteString(s.paint(c, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) + "\n")
	}
	s.write(shown.String())
}

// lineColours goes by the first byte of a line of a diff.
var lineColours = map[byte]colour{'+': green, '-': red, '@': cyan}

// json prints a value on one line or, for a person, indented.
func (s *screen) json(value jsontext.Value) error {
	if s.terminal && value.Indent(jsontext.WithIndent("  ")) == nil {
		var escaped bytes.Buffer
		for _, r := range string(value) {
			if display.IsControl(r) {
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
