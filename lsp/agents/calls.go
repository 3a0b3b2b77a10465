package agents

// This file ties the calls of emend's own MCP tools to the turn and the permissions that only a hook learns.

import (
	"context"
	"errors"
	"time"

	"emend/buffers/history"
	"emend/buffers/history/upgrade"
	"emend/lsp/agents/hosts"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
)

// An announcement is what a hook leaves for the MCP server. No id is known to both, so one for a call is kept
// under the call's arguments. One from the prompt, under the project's root, serves if that is missed.
type announcement struct {
	Session, Turn string
	Time          time.Time
	Permissions   hosts.Permissions
}

// announcementLife keeps what a crashed session left from binding a later one that has no hooks.
const announcementLife = 12 * time.Hour

func (h *hook) announce(key string, allowed hosts.Permissions) error {
	return h.history.Put(callKind, h.Host.Name+" "+key, announcement{h.session(), h.turn.ID, time.Now(), allowed})
}

func (h *hook) dropAnnouncements() (err error) {
	for key, a := range records[announcement](h.history, callKind, h.Host.Name) {
		if a.Session == h.session() || time.Since(a.Time) > announcementLife {
			err = errors.Join(err, h.history.Delete(callKind, key))
		}
	}
	return err
}

func permissionsOf(host *hosts.Host, situation hosts.Situation) hosts.Permissions {
	situation.Root = authors.ProjectOf(situation.Cwd)
	return host.Permissions(situation)
}

// Bind puts an MCP call into its agent's open turn, and under its host's permissions. The host is known by
// caller.Agent; with another one the caller stays as it is.
func Bind(home string, caller *command.Caller, tool *command.Command, arguments []byte, meta map[string]any) {
	host := hosts.Find(caller.Agent)
	if host == nil || len(caller.Roots) == 0 {
		return
	}
	writes := !tool.ReadOnly
	// What the host's settings and the call itself say holds even where no hook runs.
	permissionsOf(host, hosts.Situation{Cwd: caller.Roots[0], Meta: meta}).Restrict(caller, writes)

	_ = upgrade.Run(context.Background(), home) // the call itself reports a history that is not converted
	store := history.Open(home)
	for _, key := range []string{callKey(tool.Name, arguments), authors.ProjectOf(caller.Roots[0])} {
		var a announcement
		if found, _ := store.Get(callKind, host.Name+" "+key, &a); found && time.Since(a.Time) < announcementLife {
			caller.Turn = a.Turn
			a.Permissions.Restrict(caller, writes)
			return
		}
	}
}
