package pipeline

import (
	"context"
	"errors"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
	"emend/lsp/queue"
)

// mostAttempts bounds how often a plan is moved over changes that keep coming.
const mostAttempts = 25

// A job is what one transaction is to do: a call's parts, an undo or a revert.
type job struct {
	places []policy.Place
	plan   func(files []*plan.File) (plan.Plan, error) // given the file at each place
	ticket *queue.Ticket                               // whose turn has come

	restores  bool            // it takes changes back, so its files may be links, or have folders in their place
	onDisk    map[string]bool // the files that get bytes which no buffer could hold
	readsDisk bool            // it may delete, move or chmod a file, and so needs even a clean buffer's
	entry     history.Entry   // what it adds to the history's entry
	title     string          // leads the review's title
}

// write is the pipeline: read, plan, review, commit, report. A ticket orders it among this process's
// calls on the same files, and the lock that read takes keeps other processes from those files.
func (c *call) write(ctx context.Context, j job) (result *command.Result, err error) {
	files, unlock, err := c.read(ctx, j)
	defer func() { unlock() }()
	if err != nil {
		return nil, err
	}
	p, err := c.checkedPlan(j, files)
	if err != nil {
		return c.describeRefusal(files, err), err
	}
	if c.DryRun {
		return c.preview(p), nil
	}

	var answer approval
	if needed, warnings := c.needsReview(p); needed {
		unlock() // a pending review blocks no other call
		j.ticket.Release()
		p, answer, err = c.review(ctx, j.title, p, warnings)
		defer func() { result = answer.finish(result, err) }()
		if err != nil {
			return nil, err
		}
		// It joins under the call's own id, or it would wait for a later undo that waits for it.
		j.ticket = c.queue.Join(c.id, pathsOf(j.places))
		defer j.ticket.Leave()
		if err := j.ticket.Wait(ctx); err != nil {
			return nil, err
		}
		if p, unlock, err = c.readAndRebase(ctx, j, p); err != nil {
			return nil, err
		}
	}

	oldDiagnostics := c.diagnostics(ctx, p, false)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // from here on, stopping half way would be worse than finishing
	if p, err = c.openInEditor(ctx, p); err != nil {
		return nil, err
	}
	landed, err := c.commit(ctx, j.entry, p)
	for attempt := 1; isOvertaken(err) && attempt < mostAttempts; attempt++ {
		unlock()
		if p, unlock, err = c.readAndRebase(ctx, j, p); err != nil {
			return c.describeRollback(landed), err
		}
		landed, err = c.commit(ctx, j.entry, p)
	}
	if err != nil {
		return c.describeRollback(landed), staleAsConflict(err)
	}
	unlock()

	landed = c.save(ctx, c.notifyEditor(ctx, landed))
	c.noteWritten(landed)
	c.noteUnbacked(ctx, landed)
	j.ticket.Release()
	return c.report(landed, c.newDiagnostics(ctx, p, oldDiagnostics)), nil
}

func (c *call) checkedPlan(j job, files []*plan.File) (plan.Plan, error) {
	p, err := j.plan(files)
	if err != nil {
		return nil, err
	}
	c.trace("plan")
	return p, c.check(p)
}

// readAndRebase reads the files again, and moves the plan over whatever has changed.
func (c *call) readAndRebase(ctx context.Context, j job, earlier plan.Plan) (p plan.Plan, unlock func(), err error) {
	files, unlock, err := c.read(ctx, j)
	if err != nil {
		return nil, unlock, err
	}
	p, err = earlier.Rebase(files)
	if errors.Is(err, plan.ErrOverlap) && earlier.MayBeSoughtAgain() {
		if again, err := j.plan(files); err == nil {
			return again, unlock, c.check(again)
		}
	}
	if err != nil {
		return nil, unlock, err
	}
	return p, unlock, c.check(p)
}

// isOvertaken reports that a commit changed nothing because typing or another program came first.
func isOvertaken(err error) bool { return errors.Is(err, ErrStale) || errors.Is(err, disk.ErrChanged) }

// staleAsConflict words the refusal of a commit that typing has overtaken at every attempt.
func staleAsConflict(err error) error {
	atPart, ok := errors.AsType[command.PartError](err)
	if !ok || !errors.Is(err, ErrStale) {
		return err
	}
	atPart.Err = edits.Fail(edits.Conflict, "%s kept changing while the edit was on its way", atPart.Path).
		Hint("Call again in a moment.")
	return atPart
}

// writeParts runs the commands that are made of parts: edits, whole content and patches.
func (c *call) writeParts(ctx context.Context) (*command.Result, error) {
	places, targets, err := c.locateParts()
	if err != nil {
		return nil, err
	}
	j := job{places: places, ticket: c.queue.Join(c.caller.ID, pathsOf(places))}
	defer j.ticket.Leave()
	if err := c.wait(ctx, j.ticket); err != nil {
		return nil, err
	}
	for _, part := range c.Parts {
		j.readsDisk = j.readsDisk || part.Deletes || part.Source != "" || part.Executable != nil
	}
	j.plan = func(files []*plan.File) (plan.Plan, error) {
		return plan.Parts(c.Request, targets, files, c.knowledge(targets, files), c.rules.Limits)
	}
	return c.write(ctx, j)
}
