package mcp

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"emend/edits"
	"emend/lsp/policy"
)

// How long a host may take to list its roots.
const (
	rootsWait      = 3 * time.Second
	rootsAgainWait = 20 * time.Millisecond // if it has been asked before, and has never answered
)

// A rootsRecord is how a host has dealt with requests for its roots.
type rootsRecord struct {
	answered, silent atomic.Bool

	once     sync.Once
	fallback []string // the folder that the server started in
	problem  error
}

// roots asks the host at each call, because Claude Code enters a worktree without saying so.
func (c *toolCall) roots(ctx context.Context) ([]string, error) {
	if fixed := c.session.Roots; len(fixed) > 0 {
		return fixed, nil
	}
	record := &c.session.roots
	if c.client.Roots == nil {
		return record.startingFolder()
	}
	wait := rootsWait
	if record.silent.Load() && !record.answered.Load() && c.rounds == nil {
		wait = rootsAgainWait
	}
	bounded, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var answer struct {
		Roots []root `json:"roots"`
	}
	err := c.ask(bounded, methodListRoots, object{}, &answer)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		record.answered.Store(true)
		return record.usable(answer.Roots)
	case record.answered.Load():
		// Its last answer may be out of date, and a relative path would then mean another checkout.
		return nil, edits.Fail(edits.Cancelled, "the agent's host did not say which folders it works in: %w", err).
			Hint("Call again. If this goes on, ask the user to start `emend mcp` with --root.")
	}
	record.silent.Store(true)
	return record.startingFolder()
}

type root struct {
	URI string `json:"uri"`
}

// usable leaves out the roots that are missing or too wide, and refuses if none is left.
func (r *rootsRecord) usable(listed []root) ([]string, error) {
	var folders []string
	var problem error
	for _, root := range listed {
		if !strings.HasPrefix(root.URI, "file:") {
			continue
		}
		folder, err := policy.ProjectRoot(root.URI)
		if problem = cmp.Or(problem, err); err == nil {
			folders = append(folders, folder)
		}
	}
	switch {
	case len(folders) > 0:
		return policy.DefaultRoots(folders)
	case problem != nil:
		return nil, noProject(problem)
	}
	return r.startingFolder()
}

func (r *rootsRecord) startingFolder() ([]string, error) {
	r.once.Do(func() {
		if r.fallback, r.problem = policy.DefaultRoots(nil); r.problem != nil {
			r.problem = noProject(r.problem)
		}
	})
	return r.fallback, r.problem
}

func noProject(cause error) error {
	return edits.Fail(edits.OutsideWorkspace, "emend has no project to work in: %w", cause).
		Hint("Ask the user to start the agent in the project's folder.")
}
