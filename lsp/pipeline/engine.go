// Package pipeline runs commands. Every write goes through one function, write, whose stages take
// values and return values: read gives files, package plan turns them into proposals, review may
// change those, and commit carries them out.
package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"sync"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/buffers/history/upgrade"
	"emend/edits"
	"emend/lsp/changes"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/queue"
)

// An Engine runs commands. It is safe for concurrent use.
type Engine struct {
	rules    *policy.Policy
	editor   Editor // nil: every file is closed
	peers    Peers  // nil: there is no other editor
	disk     *disk.Store
	history  *history.Store
	timeline *changes.Timeline
	recorder *authors.Recorder
	queue    queue.Queue
	log      *slog.Logger // of the trace setting, or nil

	projects    sync.Map // a root → the project around it
	noUserEdits sync.Map // path → the version of a dirty buffer that holds emend's edits and no typing
	warned      sync.Map // path → the version of the file whose clash with the buffer the user was told of
}

// NewEngine returns an engine, after rolling back what a crash left half done.
func NewEngine(rules *policy.Policy, editor Editor, peers Peers) *Engine {
	if err := upgrade.Run(context.Background(), rules.Home); err != nil {
		slog.Error("the history is not converted", "cause", err)
	}
	store := disk.Open(rules.Home)
	if err := store.Recover(); err != nil {
		slog.Error("recovery from the journal is incomplete", "cause", err)
	}
	recorder := authors.NewRecorder(store, rules)
	if editor != nil {
		if err := recorder.ShareProtection(rules.Protect); err != nil {
			slog.Error("the hooks do not know which files this editor protects", "cause", err)
		}
	}
	return &Engine{
		rules: rules, editor: editor, peers: peers, log: openTrace(rules),
		disk: store, history: store.History(), timeline: changes.NewTimeline(store), recorder: recorder,
	}
}

// A call is one run of a command.
type call struct {
	*Engine
	*command.Request
	caller command.Caller
	id     string // in the trace and in reviews

	named  func() ([]namedPlace, error) // the files of its selection
	ticket *queue.Ticket                // of a command that decides about changes
}

// A handler runs a command. With an error it may return a result too, which adds details to the refusal.
type handler func(*call, context.Context) (*command.Result, error)

// handlers holds the commands that are more than steps to write.
var handlers = map[string]handler{
	command.ReadFile:     (*call).readFile,
	command.Status:       (*call).status,
	command.Undo:         withTimeline((*call).undo),
	command.History:      withTimeline((*call).listTransactions),
	command.Show:         withTimeline((*call).show),
	command.Changes:      withTimeline((*call).listChanges),
	command.Keep:         withTimeline((*call).keep),
	command.Revert:       withTimeline((*call).revert),
	command.Turns:        withTimeline((*call).listTurns),
	command.Rewind:       withTimeline((*call).rewind),
	command.FollowWrites: (*call).followWrites,
	command.SaveAll:      (*call).saveAll,
	command.EndTurn:      withTimeline((*call).endTurn),
	command.TakeReverted: (*call).tellReverted,
}

// Run runs a request. A refusal is a result too.
func (e *Engine) Run(ctx context.Context, caller command.Caller, request *command.Request) (result *command.Result) {
	c := e.newCall(caller, request)
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "command", request.Command.Name, "cause", cause, "stack", string(debug.Stack()))
			code := edits.OutcomeUnknown
			if !c.writes() {
				code = edits.WriteFailed
			}
			result = command.Refusal(edits.Fail(code, "internal error in emend: %v", cause))
		}
		c.trace("done", "error_code", result.ErrorCode)
	}()
	c.trace("start", "caller", caller.ID)
	result, err := c.run(ctx)
	if result == nil {
		result = new(command.Result)
	}
	if result.Success = true; err != nil {
		c.refuse(result, err)
	}
	if request.Command.Audience == command.Agents && !caller.Person {
		result.Message = sentences(result.Message, c.takeReverted())
	}
	return result
}

func (e *Engine) newCall(caller command.Caller, request *command.Request) *call {
	c := &call{Engine: e, Request: new(*request), caller: caller, id: fmt.Sprintf("%012x", rand.Uint64()>>16)}
	c.named = sync.OnceValues(c.namedPlaces)
	return c
}

func (c *call) run(ctx context.Context) (*command.Result, error) {
	if c.caller.ReadOnly != "" && c.writes() && c.Command.Audience == command.Agents {
		return nil, edits.Fail(edits.PermissionDenied, "nothing was changed: %s", c.caller.ReadOnly).
			Hint("Describe the change, and make it once the user allows edits.")
	}
	if run := handlers[c.Command.Name]; run != nil {
		return run(c, ctx)
	}
	return c.writeParts(ctx)
}

func (c *call) refuse(result *command.Result, err error) {
	path := result.FilePath
	if result.Refuse(err); path != "" {
		result.FilePath = path
	}
	if !c.Several {
		result.FailedFileIndex = nil
	} else if result.Rollback == nil {
		result.Rollback = new(command.Rollback)
	}
}

func (c *call) writes() bool { return !c.Command.ReadOnly && !c.DryRun }

// wantsDisk reports whether an edit of an open file is to reach the disk too.
func (c *call) wantsDisk() bool {
	return c.Save == command.IfClean || c.Save == "" && (!c.caller.InEditor || c.caller.Person)
}

func (e *Engine) can() Abilities {
	if e.editor == nil {
		return Abilities{}
	}
	return e.editor.Can()
}

// wait returns once it is the ticket's turn. The caller's next call may start at once.
func (c *call) wait(ctx context.Context, ticket *queue.Ticket) error {
	c.queued()
	return ticket.Wait(ctx)
}

func (c *call) queued() {
	if c.caller.Queued != nil {
		c.caller.Queued()
	}
}

// sentences joins the parts of a message that are not empty.
func sentences(parts ...string) string {
	var message strings.Builder
	for _, part := range parts {
		switch text := message.String(); {
		case part == "" || text == "":
		case strings.HasSuffix(text, "."):
			message.WriteString(" ")
		default:
			message.WriteString(". ")
		}
		message.WriteString(part)
	}
	return message.String()
}

func invalid(format string, args ...any) *edits.Failure {
	return edits.Fail(edits.ValidationFailed, format, args...)
}

// counted spells a number with its noun: "1 file", "2 files".
func counted(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}
