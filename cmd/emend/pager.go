package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// pageFlags are those of the commands whose output may be long.
type pageFlags struct {
	colour  string
	noPager bool
}

var colourChoices = []string{"auto", "always", "never"}

func (f *pageFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.colour, "color", "auto", "`WHEN` to colour: auto, always or never")
	cmd.Flags().Lookup("color").NoOptDefVal = "always"
	cmd.Flags().BoolVar(&f.noPager, "no-pager", false, "do not page the output")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(colourChoices, f.colour) {
			return usageError{fmt.Errorf("--color must be auto, always or never, not %q", f.colour)}
		}
		return nil
	}
}

// page shows what render prints, on a terminal through the user's pager.
func (f *pageFlags) page(render func(*screen)) error {
	var text bytes.Buffer
	s := newScreen(os.Stdout)
	s.out, s.colour = &text, f.colour == "always" || f.colour == "auto" && s.colour
	render(s)
	if s.terminal && !f.noPager && runPager(text.Bytes()) {
		return nil
	}
	if _, err := os.Stdout.Write(text.Bytes()); !isBrokenPipe(err) {
		return err
	}
	return nil
}

// isBrokenPipe reports that the reader, such as head, has had enough.
func isBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// runPager reports whether there was a pager to run.
func runPager(text []byte) bool {
	line := "less"
	for _, name := range []string{"PAGER", "GIT_PAGER", "EMEND_PAGER"} {
		if value, isSet := os.LookupEnv(name); isSet {
			line = value
		}
	}
	if line == "" || line == "cat" {
		return false
	}
	pager := exec.Command("sh", "-c", line)
	if fields := strings.Fields(line); len(fields) == 1 || len(fields) > 1 && runtime.GOOS == "windows" {
		pager = exec.Command(fields[0], fields[1:]...)
	}
	// As under git, less keeps colours, and quits at once if one screen is enough.
	pager.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "FRX"))
	pager.Stdin, pager.Stdout, pager.Stderr = bytes.NewReader(text), os.Stdout, os.Stderr
	const commandNotFound = 127
	_ = pager.Run() // the user may well quit it early
	return pager.ProcessState != nil && pager.ProcessState.ExitCode() != commandNotFound
}
