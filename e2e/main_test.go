// Package e2e_test checks the built binary from outside, by the routes that its users take.
package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "emend/e2e/harness"
)

var full = flag.Bool("full", false, "run the long tests at their full size")

// size picks between the quick sample and the full run.
func size(quick, whole int) int {
	if *full {
		return whole
	}
	return quick
}

// TestMain builds first, so that a compile error is printed once and not by every test.
func TestMain(m *testing.M) {
	if _, err := Binary(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// numbered returns count lines that all differ.
func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "line %d of the file\n", i+1)
	}
	return text.String()
}

func rewrite(file, content string) Args {
	return Args{"file_path": file, "new_content": content, "require_confirmation": false}
}

func single(file, old, replacement string) Args {
	return Args{"file_path": file, "old_string": old, "new_string": replacement}
}

func files(entries ...Args) Args { return Args{"files": entries} }

func envelope(lines ...string) Args {
	return Args{"patch": "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n",
		"require_confirmation": false}
}

// each runs a parallel subtest for each case.
func each[C any](t *testing.T, cases map[string]C, run func(t *testing.T, c C)) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, c)
		})
	}
}

var editorKinds = map[string]EditorOptions{"plain": {}, "plugin": {Plugin: true}}

var routes = map[string]func(*Fixture) Caller{
	"lsp": func(f *Fixture) Caller { return f.Editor(EditorOptions{}) },
	"mcp": func(f *Fixture) Caller { return f.Agent(AgentOptions{}) },
	"cli": func(f *Fixture) Caller { return f.Workspace },
}
