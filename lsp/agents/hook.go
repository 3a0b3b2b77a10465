// Package agents connects terminal agents to emend while they keep their own tools. It turns their hooks' events
// into turns and recorded changes, and holds emend's MCP tools to the host's own permissions. A hook is a short
// process, so all state is in the history's records.
package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/history/upgrade"
	"emend/lsp/agents/hosts"
	"emend/lsp/command"
	"emend/lsp/policy"
)

// The kinds of record that hooks keep in the history.
const (
	turnKind     = "agent-turn"     // by session
	noteKind     = "agent-note"     // by session and tool call
	saveKind     = "agent-save"     // by time
	callKind     = "agent-call"     // by host and the call's arguments
	filesKind    = "agent-files"    // by root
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
	event   *event
	disk    *disk.Store
	history *history.Store
	turn    turn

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
	h := &hook{Hooks: hooks, event: e, disk: store, history: store.History()}
	switch phase := phases[e.Name]; {
	case phase == atProbe:
		return h.call(ctx, h.caller(rootOf(e.Cwd)), "status", object{}).JSON(), nil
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

func (h *hook) startTurn() error {
	h.turn = turn{ID: strings.ToLower(rand.Text()[:8]), Prompt: headline(h.event.Prompt)}
	return h.history.Put(turnKind, h.session(), h.turn)
}

func (h *hook) openTurn(ctx context.Context) error {
	isFirst := !h.loadTurn()
	// A turn that the user interrupted had no last event.
	unfinished := h.finishNotes(ctx, func(n *note) bool { return time.Since(n.Time) < toolPatience })
	if err := h.startTurn(); err != nil {
		return err
	}
	root := rootOf(h.event.Cwd)
	if isTooWide(root) {
		return unfinished
	}
	if isFirst && repositoryOf(root) == "" {
		h.forUser = append(h.forUser, outsideGit)
		h.forModel = append(h.forModel, outsideGit)
	}
	allowed := permissionsOf(h.Host, h.event.Situation)
	caller := h.caller(root)
	allowed.Restrict(&caller, false)
	h.describeEditor(ctx, caller)
	return errors.Join(unfinished, h.announce(root, allowed), putActivity(h.Rules.Home, h.Host, "prompt", ""))
}

const outsideGit = "This folder is not in a git repository, so emend records only the changes to files that are " +
	"open in an editor or that an edit tool names."

func (h *hook) beforeTool(ctx context.Context) error {
	if !h.loadTurn() { // the hooks were installed after the prompt
		if err := h.startTurn(); err != nil {
			return err
		}
	}
	err := h.checkNotes(ctx)
	if tool, ok := h.ownTool(); ok {
		allowed := permissionsOf(h.Host, h.event.Situation)
		return errors.Join(err, h.announce(callKey(tool, h.event.Input), allowed))
	}
	return errors.Join(err, h.takeNote(ctx))
}

// ownTool returns the name of the event's tool if it is emend's, which records its writes by itself.
func (h *hook) ownTool() (string, bool) {
	for _, prefix := range h.Host.OwnTools {
		if name, ok := strings.CutPrefix(h.event.Tool, prefix); ok {
			return name, true
		}
	}
	return "", false
}

func (h *hook) afterTool(ctx context.Context) error {
	h.loadTurn()
	// A command in the background goes on writing, so it is looked at again when the turn ends.
	err := h.record(ctx, h.noteKey(), h.event.input().inBackground())
	return errors.Join(err, h.checkNotes(ctx))
}

func (h *hook) closeTurn(ctx context.Context) error {
	if !h.loadTurn() {
		return nil
	}
	err := h.finishNotes(ctx, func(*note) bool { return true })
	if root := rootOf(h.event.Cwd); !isTooWide(root) {
		h.call(ctx, h.caller(root), "end_turn", object{})
	}
	return err
}

// checkNotes records what the session's tools have written that have had no event after them. Such a tool
// has failed or is still running, so its note stays.
func (h *hook) checkNotes(ctx context.Context) (err error) {
	for key, n := range records[note](h.history, noteKind, h.session()) {
		if !n.Checked {
			err = errors.Join(err, h.record(ctx, key, true))
		}
	}
	return err
}

// finishNotes records the session's notes that are wanted, and clears away all that the turn has left.
func (h *hook) finishNotes(ctx context.Context, wanted func(*note) bool) (err error) {
	for key, n := range records[note](h.history, noteKind, h.session()) {
		if wanted(n) {
			err = errors.Join(err, h.record(ctx, key, false))
		}
		err = errors.Join(err, h.history.Delete(noteKind, key))
	}
	return errors.Join(err, h.dropAnnouncements(), dropStale(h.history))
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
