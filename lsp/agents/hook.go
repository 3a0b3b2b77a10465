// Package agents connects terminal agents to emend while they keep their own tools. It turns their hooks' events
// into turns and recorded changes, and holds emend's MCP tools to the host's own permissions. A hook is a short
// process, so all state is in the history's records.
package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/history/upgrade"
	"emend/lsp/agents/hosts"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// The kinds of record that hooks keep in the history.
const (
	turnKind     = "agent-turn"     // by session
	callKind     = "agent-call"     // by host and the call's arguments
	heldKind     = "agent-held"     // by session and time
	activityKind = "agent-activity" // by host
)

const (
	// Deadline is how long a hook may take in all. Only recording thousands of files comes near it.
	Deadline = 8 * time.Second
	// editorWait is how long a hook waits for an editor before it does without.
	editorWait = time.Second
)

type object = map[string]any

// A Router runs commands where their files are.
type Router interface {
	CallWithin(ctx context.Context, wait time.Duration, caller command.Caller, name string, args []byte) *command.Result
	OpenFiles(roots []string) ([]string, error)
}

// Hooks answer one host's events.
type Hooks struct {
	Host      *hosts.Host
	Rules     *policy.Policy
	Router    Router
	Sandboxed string // what hosts.Sandboxed said
}

// A turn is what an agent does for one prompt.
type turn struct {
	ID     string
	Prompt string // its start, which explains the edits
}

// A hook is the handling of one event.
type hook struct {
	Hooks
	event    *event
	recorder *authors.Recorder
	history  *history.Store
	turn     turn
	projects func() []string

	forModel, forUser []string
}

// Run handles an event and returns what to print for the host, which is of use even after an error. It never
// vetoes a tool, and changes neither its arguments nor its result.
func (hooks Hooks) Run(ctx context.Context, input []byte) ([]byte, error) {
	e, err := parseEvent(input)
	if err != nil {
		return nil, err
	}
	if err := upgrade.Run(ctx, hooks.Rules.Home); err != nil && hooks.Sandboxed == "" {
		return nil, err
	}
	store := disk.Open(hooks.Rules.Home)
	h := &hook{Hooks: hooks, event: e, recorder: authors.NewRecorder(store, hooks.Rules), history: store.History()}
	h.projects = sync.OnceValue(h.findProjects)
	switch phase := phases[e.Name]; {
	case phase == atProbe:
		return h.call(ctx, h.caller(authors.ProjectOf(e.Cwd)), "status", object{}).JSON(), nil
	case h.Sandboxed != "" && phase == atPrompt:
		h.forUser = []string{h.Sandboxed + ". This session's changes are not recorded."}
		h.forModel = []string{h.Sandboxed + ". Ask the user to save before you edit a file that they may have open."}
	case h.Sandboxed != "":
	case phase == atPrompt && e.Subagent == "":
		err = h.openTurn(ctx)
	case phase == beforeTool:
		err = h.beforeTool(ctx)
	case phase == afterTool:
		err = h.afterTool(ctx)
	case phase == atStop:
		err = h.closeTurn(ctx)
	case phase == atEnd:
		err = h.closeSession(ctx)
	}
	return h.answer(), err
}

// session is the caller's id, and starts the keys of the session's records.
func (h *hook) session() string { return h.Host.Name + "#" + history.VersionOf(h.event.Session)[:8] }

func (h *hook) caller(roots ...string) command.Caller {
	return command.Caller{ID: h.session(), Agent: h.Host.Title, Turn: h.turn.ID, Roots: roots}
}

func (h *hook) call(ctx context.Context, caller command.Caller, name string, arguments object) *command.Result {
	encoded, err := json.Marshal(arguments, hosts.Lenient)
	if err != nil {
		return command.Refusal(err)
	}
	return h.Router.CallWithin(ctx, editorWait, caller, name, encoded)
}

// loadTurn reports whether the session has had a turn.
func (h *hook) loadTurn() bool {
	found, _ := h.history.Get(turnKind, h.session(), &h.turn) // a damaged one is put anew
	return found
}

// tell gives the model a message now if that leaves a tool's result alone, and else at the next prompt.
func (h *hook) tell(message string) error {
	phase := phases[h.event.Name]
	if phase == atPrompt || h.Host.AddsContext && phase != atStop {
		h.forModel = append(h.forModel, message)
		return nil
	}
	return h.history.Put(heldKind, fmt.Sprint(h.session(), time.Now().UnixNano()), message)
}

func (h *hook) answer() []byte {
	answer := object{}
	if len(h.forModel) > 0 {
		answer["hookSpecificOutput"] = object{
			"hookEventName": h.event.Name, "additionalContext": fit(slices.Concat([]string{"From emend:"}, h.forModel)),
		}
	}
	if len(h.forUser) > 0 {
		answer["systemMessage"] = "emend: " + strings.Join(h.forUser, " ")
	}
	if len(answer) == 0 {
		return nil
	}
	return []byte(hosts.Encode(answer))
}
