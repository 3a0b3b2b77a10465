package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// timeLimit is how long git may take over one answer.
const timeLimit = 10 * time.Second

// command prepares git. Hooks run outside the agent's sandbox, in a repository whose settings the agent may
// have written. So only commands that apply no filter, textconv or diff driver may be given here, and the
// other ways in which a setting starts a program are turned off.
func (r *Repository) command(ctx context.Context, arguments ...string) *exec.Cmd {
	safely := []string{
		"--no-pager", "--no-optional-locks", "--no-replace-objects", "--literal-pathspecs",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "log.showSignature=false",
	}
	cmd := exec.CommandContext(ctx, "git", append(safely, arguments...)...)
	cmd.Dir = r.Root
	cmd.WaitDelay = 100 * time.Millisecond
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToUpper(variable), "GIT_")
	})
	cmd.Env = append(cmd.Env,
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=", // for a git that does not know the above; no setting overrides it
		// A broken repository must not give way to an outer one.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(r.Root),
	)
	return cmd
}

// run returns what a git command prints.
func (r *Repository) run(ctx context.Context, input string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	cmd := r.command(ctx, arguments...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	output, err := cmd.Output()
	if err == nil {
		return string(output), nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(failed.Stderr))
	}
	return "", fmt.Errorf("git %s in %s: %w", arguments[0], r.Root, err)
}

// lookUp runs a command that exits with status 1 to say that there is no such thing, and then returns "".
func (r *Repository) lookUp(ctx context.Context, arguments ...string) (string, error) {
	output, err := r.run(ctx, "", arguments...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSuffix(output, "\n"), err
}

// objectID returns the id of the object that a name such as HEAD^ stands for, or "" if there is none.
func (r *Repository) objectID(ctx context.Context, name string) (string, error) {
	return r.lookUp(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
}
