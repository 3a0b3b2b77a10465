package harness

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// An Output is what a finished program left.
type Output struct {
	Stdout, Stderr string
	Code           int // -1 if it did not start or was killed; Stderr then says why
	Elapsed        time.Duration
}

func (o Output) String() string {
	return fmt.Sprintf("exit %d\nstdout: %.4000s\nstderr: %.4000s", o.Code, o.Stdout, o.Stderr)
}

// Run runs a program to its end, with the given standard input.
func Run(cmd *exec.Cmd, input string) Output {
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	start := time.Now()
	err := cmd.Start()
	if err == nil {
		watchdog := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
		err = cmd.Wait()
		watchdog.Stop()
	}
	code := cmd.ProcessState.ExitCode()
	if code < 0 {
		fmt.Fprintln(&stderr, err)
	}
	return Output{stdout.String(), stderr.String(), code, time.Since(start)}
}

// Run runs `emend args...` with no input.
func (w *Workspace) Run(args ...string) Output { return Run(w.Command(args...), "") }

// Call runs a command through `emend call`, and checks that the exit code agrees with the result.
func (w *Workspace) Call(name string, arguments any) *Result {
	out := Run(w.Command("call", name, "-"), encode(arguments))
	result := ParseResult([]byte(out.Stdout), out.Elapsed)
	if result.Err != nil || result.Success != (out.Code == 0) {
		result.Err = fmt.Errorf("emend call %s: %s", name, out)
	}
	return result
}
