// Package harness drives the built emend binary as its users do: as an editor over LSP, as an
// agent over MCP, from a shell, and from real Neovim.
//
// Tests, the demo and the benchmark share it, so only fixture.go knows about package testing.
// File names are relative to the workspace's root unless they are absolute.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

var (
	plainBuild = sync.OnceValues(func() (string, error) { return build(false) })
	raceBuild  = sync.OnceValues(func() (string, error) { return build(true) })
)

// Binary returns the program under test: $EMEND, or else a build of the checkout that has the
// race detector if the caller has it.
func Binary() (string, error) {
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return raceBuild()
	}
	return plainBuild()
}

// PlainBinary is Binary without the race detector, for measuring time or memory.
func PlainBinary() (string, error) { return plainBuild() }

// Checkout returns the root of the source tree that holds the current folder.
var Checkout = sync.OnceValues(func() (string, error) {
	folder, err := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, missing := os.Stat(filepath.Join(folder, "go.mod")); missing == nil {
			return folder, nil
		}
	}
	return "", errors.Join(errors.New("run this inside emend's checkout"), err)
})

// Tool returns the path of a program, preferring the copy that `make tools` fetched.
func Tool(name string) (string, error) {
	if checkout, err := Checkout(); err == nil {
		if path, err := exec.LookPath(filepath.Join(checkout, ".tools", "bin", name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w (`make tools` fetches it)", err)
	}
	return path, nil
}

// build links into a fixed place, so that an unchanged checkout is not linked again.
func build(race bool) (string, error) {
	if path := os.Getenv("EMEND"); path != "" {
		return filepath.Abs(path)
	}
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(checkout, "bin", ".e2e", "plain")
	if race {
		folder = filepath.Join(checkout, "bin", ".e2e", "race")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(folder + ".lock") // `go test` runs packages side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	binary := filepath.Join(folder, "emend")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	compile := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-o", binary, "./cmd/emend")
	compile.Dir = checkout
	if !race { // as it is released; loading the C library would add a millisecond to every start
		compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if out, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building emend: %w\n%s", err, out)
	}
	return binary, nil
}
