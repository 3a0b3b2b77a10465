package agents

// This file handles the events at the two ends of a turn.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"emend/buffers/git"
	"emend/lsp/changes/authors"
	"emend/lsp/policy"
)

// findProjects returns the folders in which the agent may write: around where its host started, and where it is now.
func (h *hook) findProjects() []string {
	current := authors.ProjectOf(h.event.Cwd)
	started := current
	if h.event.Project() != h.event.Cwd {
		started = authors.ProjectOf(h.event.Project())
	}
	// A repository inside the project, such as a worktree, may be one that the project ignores.
	if authors.IsTooWide(started) || !policy.Within(current, started) || git.At(current) != nil {
		return slices.DeleteFunc(slices.Compact([]string{current, started}), authors.IsTooWide)
	}
	return []string{started}
}

func (h *hook) agent() authors.Agent {
	return authors.Agent{Session: h.session(), Name: h.Host.Title, Turn: h.turn.ID}
}

func (h *hook) startTurn() (err error) {
	h.turn = turn{Prompt: headline(h.event.Prompt)}
	if h.turn.ID, err = h.recorder.StartTurn(h.agent(), h.projects(), h.turn.Prompt); err != nil {
		return err
	}
	return h.history.Put(turnKind, h.session(), h.turn)
}

func (h *hook) openTurn(ctx context.Context) error {
	isFirst := !h.loadTurn()
	// A turn that the user interrupted had no last event.
	report, unfinished := h.recorder.Stop(ctx, h.session(), h.projects())
	unfinished = errors.Join(unfinished, h.follow(ctx, report), h.dropAnnouncements())
	h.tellOmissions()
	if isFirst && report.Partial != "" {
		h.forUser = append(h.forUser, report.Partial)
	}
	if err := h.startTurn(); err != nil {
		return err
	}
	root := authors.ProjectOf(h.event.Cwd)
	if authors.IsTooWide(root) {
		if isFirst {
			h.forUser = append(h.forUser,
				"This folder is too wide to be a project, so shell commands are not recorded.")
		}
		return unfinished
	}
	allowed := permissionsOf(h.Host, h.event.Situation)
	caller := h.caller(root)
	allowed.Restrict(&caller, false)
	h.describeEditor(ctx, caller)
	return errors.Join(unfinished, h.announce(root, allowed), putActivity(h.Rules.Home, h.Host, "prompt", ""))
}

func (h *hook) closeTurn(ctx context.Context) error {
	if !h.loadTurn() {
		return nil
	}
	err := h.closeSession(ctx)
	if !h.Host.MuteAtStop {
		h.tellOmissions()
	}
	if projects := h.projects(); len(projects) > 0 {
		ended := h.call(ctx, h.caller(projects...), "end_turn", object{"warning": strings.Join(h.forUser, " ")})
		if ended.Success && ended.Message != "" {
			h.forUser = append(h.forUser, ended.Message)
		}
	}
	return err
}

// closeSession records what has been written so far, and takes all of the conversation's tools for ended.
func (h *hook) closeSession(ctx context.Context) error {
	report, err := h.recorder.Stop(ctx, h.session(), h.projects())
	return errors.Join(err, h.follow(ctx, report), h.dropAnnouncements())
}

// tellOmissions names what the last turn changed that cannot be reverted.
func (h *hook) tellOmissions() {
	const mostNamed = 8
	omissions := h.recorder.TakeOmissions(h.session())
	var names []string
	for _, omission := range omissions[:min(len(omissions), mostNamed)] {
		name := omission.Path
		if relative, err := filepath.Rel(h.event.Cwd, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		names = append(names, fmt.Sprintf("%s (%s)", name, strings.TrimSuffix(omission.Reason, ".")))
	}
	if len(omissions) > mostNamed {
		names = append(names, fmt.Sprint(len(omissions)-mostNamed, " more"))
	}
	if len(names) > 0 {
		h.forUser = append(h.forUser, "Not recorded, so it cannot be reverted: "+strings.Join(names, ", ")+".")
	}
}
