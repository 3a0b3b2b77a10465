package command

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/policy"
)

// A Caller is who a call is run for. Its plain fields cross the bridge's socket.
type Caller struct {
	ID     string // keeps one caller's undo and bases apart from another's
	Roots  []string
	Person bool // undo takes anyone's latest call

	// A caller whose calls may run in several engines numbers them, and brings what the others noted.
	Turn  int
	Bases map[string]Base

	InEditor bool     `json:"-"` // calls through executeCommand
	Reviewer Reviewer `json:"-"` // asked when the editor cannot be
	Queued   func()   `json:"-"` // called once the call has its place in the line for its files
	Waiting  func()   `json:"-"` // called when a review opens
}

// An Engine runs commands. It is safe for concurrent use.
type Engine struct {
	rules    *policy.Policy
	editor   Editor // nil: every file is closed
	store    *disk.Store
	turns    turns
	versions *versions
	trace    *slog.Logger
}

// NewEngine returns an engine, after rolling back what a crash left half done.
func NewEngine(rules *policy.Policy, editor Editor) *Engine {
	engine := &Engine{rules: rules, editor: editor, store: disk.Open(rules.Home), versions: newVersions(), trace: openTrace(rules)}
	if err := engine.store.Recover(); err != nil {
		slog.Error("recovery from the journal is incomplete", "cause", err)
	}
	return engine
}

// A call is one run of a command.
type call struct {
	*Engine
	*Request
	ctx    context.Context
	caller Caller
	id     string // in the trace and in reviews
	result *Result

	files      []*file
	targets    []target // of each step
	undoes     string
	reviewed   bool
	committing bool
	staged     bool
	endTurn    func()
	unlock     func()
}

// Run runs a request. A refusal is a result too.
func (e *Engine) Run(ctx context.Context, caller Caller, request *Request) (result *Result) {
	c := &call{Engine: e, Request: request, ctx: ctx, caller: caller, id: newCallID(), result: &Result{Success: true}}
	defer func() {
		c.letGo()
		if fault := recover(); fault != nil {
			slog.Error("panic", "command", request.command.Name, "fault", fault, "stack", string(debug.Stack()))
			code := edits.WriteFailed
			if c.committing {
				code = edits.OutcomeUnknown
			}
			result = Refusal(edits.Fail(code, "internal error in emend: %v", fault))
		}
		c.stage("done", "error_code", result.ErrorCode)
	}()
	c.stage("start", "caller", caller.ID)
	for path, base := range caller.Bases {
		e.versions.note(noteKey{caller.ID, path}, base)
	}
	if err := request.command.run(c); err != nil {
		c.refuse(err)
	}
	return c.result
}

// write is the pipeline.
func (c *call) write() error {
	if err := c.locate(); err != nil {
		return err
	}
	if err := c.takeTurn(); err != nil {
		return err
	}
	if err := c.read(c.files); err != nil {
		return err
	}
	if err := c.plan(); err != nil {
		return err
	}
	if c.DryRun {
		c.preview()
		return nil
	}
	if needed, warnings := c.needsReview(); needed {
		c.letGo() // a pending review blocks no other call
		if err := c.review(warnings); err != nil {
			return err
		}
		if err := c.takeTurn(); err != nil {
			return err
		}
		if err := c.catchUp(c.files); err != nil {
			return err
		}
	}
	known := c.diagnostics(false)
	if err := c.commit(); err != nil {
		return err
	}
	c.follow()
	c.save()
	c.remember()
	c.letGo()
	c.noteNewDiagnostics(known)
	c.report()
	return nil
}

func (c *call) takeTurn() (err error) {
	wait := c.turns.join(c.files)
	if queued := c.caller.Queued; queued != nil {
		c.caller.Queued = nil
		queued()
	}
	c.endTurn, err = wait(c.ctx)
	return err
}

// letGo lets other calls and other processes at the files.
func (c *call) letGo() {
	for _, release := range []*func(){&c.unlock, &c.endTurn} {
		if *release != nil {
			(*release)()
			*release = nil
		}
	}
}

func (c *call) refuse(err error) {
	c.result.refuse(err)
	if atStep, ok := errors.AsType[stepError](err); ok && atStep.index < len(c.targets) {
		f := c.targets[atStep.index].subject()
		c.result.FilePath = f.place.Spelled
		if f.exists {
			c.result.Version = c.versions.keep(f.text)
		}
	}
	if !c.several {
		c.result.FailedFileIndex = nil
	} else if c.result.Rollback == nil {
		c.result.Rollback = new(Rollback)
	}
}

func (e *Engine) plugin() Plugin {
	if e.editor == nil {
		return nil
	}
	return e.editor.Plugin()
}
