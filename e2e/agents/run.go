// Package agents runs the real Claude Code, Codex, Gemini CLI and opencode on a scripted model. Each gets the
// workspace's home, an environment built from nothing and a made-up key, and can reach only loopback.
package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/e2e/harness"
)

// Names are the agents, as `emend setup` takes them.
var Names = []string{"claude", "codex", "gemini", "opencode"}

// A Step is one tool call of the model. Each agent has its own spelling of it.
type Step struct {
	Read     string // a file, with the agent's own tool
	Edit     string // a file, with the agent's own tool: the line Old becomes New
	Old, New string
	Shell    string
	Emend    string // one of emend's MCP tools, with Args
	Own      string // any tool by the agent's own name for it, with Args
	Args     object
	Finish   bool // no call, but the last word of a subagent

	Before func() `json:"-"` // runs while the agent waits for the model
}

// A Script is one prompt's worth of work. Every tool is approved beforehand, emend's too.
type Script struct {
	Agent string
	Steps []Step
	Plan  bool     // in plan mode or, for Codex, the read-only sandbox
	Flags []string // more of the command line
	Deny  string   // a file that the agent's own rules keep it from reading
}

// A Transcript is what the model was shown.
type Transcript struct {
	Prompt  string   // the first request
	Results []string // what was new after each step
	Output  string   // of the program
}

// patience is for a whole run on a loaded machine.
const patience = 3 * time.Minute

// Run runs the agent to the end of its script. `emend setup` for it must come first.
func Run(w *harness.Workspace, script Script) (Transcript, error) {
	profile, ok := profiles[script.Agent]
	if !ok {
		return Transcript{}, fmt.Errorf("there is no agent %q", script.Agent)
	}
	m := startModel(func(index int) *toolCall {
		if index >= len(script.Steps) || script.Steps[index].Finish {
			return nil
		}
		step := script.Steps[index]
		if step.Before != nil {
			step.Before()
		}
		call := profile.spell(w, step)
		return &call
	})
	defer m.Close()
	launch := profile.launch(m.URL, script)
	if err := launch.writeFiles(w); err != nil {
		return Transcript{}, err
	}

	program, environment, err := locate(w, script.Agent)
	if err != nil {
		return Transcript{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, slices.Concat(launch.arguments, script.Flags)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Root, slices.Concat(environment, launch.environment), 5*time.Second
	output, err := cmd.CombinedOutput()
	news := m.news()
	if err != nil || len(news) != len(script.Steps)+1 {
		failure := fmt.Errorf("%d requests came for %d steps:\n%.6000s", len(news), len(script.Steps), output)
		return Transcript{}, errors.Join(failure, err)
	}
	return Transcript{news[0], news[1:], string(output)}, nil
}

func (l launch) writeFiles(w *harness.Workspace) (err error) {
	for name, text := range l.files {
		err = errors.Join(err, w.WriteFile(filepath.Join(w.Scratch, name), text))
	}
	return err
}

// locate returns the pinned program, and an environment that has nothing of the user's but PATH.
func locate(w *harness.Workspace, name string) (program string, environment []string, err error) {
	checkout, err := harness.Checkout()
	if err != nil {
		return "", nil, err
	}
	program, err = exec.LookPath(filepath.Join(checkout, "e2e", "agents", "node_modules", ".bin", name))
	if err != nil {
		return "", nil, fmt.Errorf("%w (`make e2e/agents/node_modules` fetches it)", err)
	}
	node, err := harness.Tool("node")
	temporary := filepath.Join(w.Scratch, "tmp")
	path := []string{filepath.Dir(w.Binary), filepath.Dir(node), os.Getenv("PATH")}
	environment = []string{
		"HOME=" + w.Scratch, "EMEND_HOME=" + w.Home, "PWD=" + w.Root, "TMPDIR=" + temporary,
		"LANG=C.UTF-8", "TERM=xterm", "PATH=" + strings.Join(path, string(os.PathListSeparator)),
	}
	return program, environment, errors.Join(err, os.MkdirAll(temporary, 0o700))
}
