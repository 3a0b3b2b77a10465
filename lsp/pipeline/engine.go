package pipeline

import (
	"context"
	"emend/lsp/command"
	"errors"
	"log/slog"
	"runtime/debug"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/policy"
)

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
func NewEngine(rules *policy.Policy, editor Editor, _ Peers) *Engine {
	engine := &Engine{rules: rules, editor: editor, store: disk.Open(rules.Home), versions: newVersions(), trace: openTrace(rules)}
	if err := engine.store.Recover(); err != nil {
		slog.Error("recovery from the journal is incomplete", "cause", err)
	}
	return engine
}

// A call is one run of a command.
type call struct {
	*Engine
	*command.Request
	ctx    context.Context
	caller command.Caller
	id     string // in the trace and in reviews
	result *command.Result

	files      []*file
	targets    []target // of each step
	reverts    []func(*file) error
	undoes     string
	reviewed   bool
	committing bool
	staged     bool
	endTurn    func()
	unlock     func()
}

// Run runs a request. A refusal is a result too.
func (e *Engine) Run(ctx context.Context, caller command.Caller, request *command.Request) (result *command.Result) {
	c := &call{Engine: e, Request: request, ctx: ctx, caller: caller, id: newCallID(), result: &command.Result{Success: true}}
	defer func() {
		c.letGo()
		if fault := recover(); fault != nil {
			slog.Error("panic", "command", request.Command.Name, "fault", fault, "stack", string(debug.Stack()))
			code := edits.WriteFailed
			if c.committing {
				code = edits.OutcomeUnknown
			}
			result = command.Refusal(edits.Fail(code, "internal error in emend: %v", fault))
		}
		c.stage("done", "error_code", result.ErrorCode)
	}()
	c.stage("start", "caller", caller.ID)
	run := map[string]func() error{"read_file": c.readFile, "undo": c.undo, "status": c.status}[request.Command.Name]
	if run == nil {
		run = c.write
	}
	if err := run(); err != nil {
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
	c.result.Refuse(err)
	if atStep, ok := errors.AsType[command.StepError](err); ok && atStep.Index < len(c.targets) {
		f := c.targets[atStep.Index].subject()
		c.result.FilePath = f.place.Spelled
		if f.exists {
			c.result.Version = c.versions.keep(f.text)
		}
	}
	if !c.Several {
		c.result.FailedFileIndex = nil
	} else if c.result.Rollback == nil {
		c.result.Rollback = new(command.Rollback)
	}
}

func (e *Engine) plugin() Editor {
	if e.editor == nil || !e.editor.Can().Save {
		return nil
	}
	return e.editor
}
