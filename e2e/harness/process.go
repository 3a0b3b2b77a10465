package harness

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A Process is a running child that is spoken to over its standard streams.
type Process struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output io.ReadCloser
	log    string // the file that takes its standard error
	exited chan struct{}
}

var crashReport = regexp.MustCompile(`(?m)^(panic: |fatal error: |goroutine \d+ \[running)`)

func (w *Workspace) start(cmd *exec.Cmd) (*Process, error) {
	log, err := os.CreateTemp(w.Scratch, "stderr")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// Not StdoutPipe: Wait would close it while the last replies are still unread.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOutput.Close()
	cmd.Stdout, cmd.Stderr = childOutput, log
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	p := &Process{cmd: cmd, input: input, output: output, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		close(p.exited)
	}()
	w.atClose(p.stop)
	return p, nil
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Memory returns a size in bytes from the process's status on Linux, such as VmRSS or VmHWM, or 0.
func (p *Process) Memory(field string) (bytes int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	_, value, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(value, &bytes)
	return bytes << 10
}

// Signal sends a signal, such as SIGSTOP to freeze the process.
func (p *Process) Signal(signal os.Signal) error { return p.cmd.Process.Signal(signal) }

// Kill ends the process at once, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// CloseInput hangs up, as a client that goes away does.
func (p *Process) CloseInput() { _ = p.input.Close() }

// Wait returns the exit code once the process has ended by itself.
func (p *Process) Wait() (int, error) {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.ExitCode(), nil
	case <-time.After(Patience):
		return 0, fmt.Errorf("%s is still running", p.cmd)
	}
}

// Stderr returns what the process has logged so far.
func (p *Process) Stderr() string {
	text, _ := os.ReadFile(p.log) // gone once the workspace is closed
	return string(text)
}

func (p *Process) stop() error {
	p.CloseInput()
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
		p.Kill()
	}
	_ = p.output.Close()
	if log := p.Stderr(); crashReport.MatchString(log) {
		return fmt.Errorf("%s panicked:\n%.8000s", p.cmd, log)
	}
	return nil
}
