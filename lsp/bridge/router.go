package bridge

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/pipeline"
	"emend/lsp/policy"
	"emend/lsp/queue"
)

// A Router runs calls where their files are. It is safe for concurrent use.
type Router struct {
	rules     *policy.Policy
	directory *directory
	local     func() *pipeline.Engine // for closed files
	standIns  sync.Map                // an editor's settings → a *pipeline.Engine that has them
	queue     queue.Queue
}

// NewRouter returns a router. It touches nothing until it is used.
func NewRouter(rules *policy.Policy) *Router {
	r := &Router{rules: rules, directory: &directory{folder: SocketFolder(rules.Home)}}
	r.local = sync.OnceValue(func() *pipeline.Engine { return pipeline.NewEngine(rules, nil, r.directory) })
	return r
}

// A Call is a command on its way in.
type Call struct {
	Caller    command.Caller // its Reviewer is asked when no editor can be
	Request   *command.Request
	Arguments []byte // that Request was parsed from

	// Waiting, if set, hears where a review waits: in the named editor or, for "", with Caller.Reviewer.
	Waiting func(editor string)
	// Patience, if set, is how long an editor may take. After that the call runs without it.
	Patience time.Duration
}

// Call parses and runs a command.
func (r *Router) Call(ctx context.Context, caller command.Caller, name string, arguments []byte) *command.Result {
	return r.CallWithin(ctx, 0, caller, name, arguments)
}

// CallWithin is Call with a Patience, for hooks. Their commands change no file, so they can do
// without an editor that is frozen.
func (r *Router) CallWithin(
	ctx context.Context, patience time.Duration, caller command.Caller, name string, arguments []byte,
) *command.Result {
	request, err := command.Parse(name, arguments, r.rules.Limits)
	if err != nil {
		return command.Refusal(err)
	}
	return r.Run(ctx, Call{Caller: caller, Request: request, Arguments: arguments, Patience: patience})
}

// TooLarge is the refusal of an input that is past the limit on messages.
func TooLarge(what string, limit int64) error {
	return edits.Fail(edits.LimitExceeded, "%s has more than the limit of %d bytes", what, limit)
}

// A routedCall is a Call with what the router keeps about it.
type routedCall struct {
	Call
	router     *Router
	paths      func() []string // canonical; never worked out while no editor runs
	ticket     *queue.Ticket
	acceptedBy *client // the editor in which the user accepted its review
}

// Run runs a call. Calls on one file take effect in the order in which they report Caller.Queued,
// wherever they run.
func (r *Router) Run(ctx context.Context, call Call) *command.Result {
	editors, err := r.directory.editors()
	if err != nil {
		return command.Refusal(err)
	}
	routed := &routedCall{Call: call, router: r}
	routed.paths = sync.OnceValue(func() []string { return routed.locate(ctx) })
	if routed.Waiting == nil {
		routed.Waiting = func(string) {}
	}
	switch {
	case call.Request.Command.Name == command.Undo && call.Request.TransactionID == "":
		// Its files, and so its route, depend on what the caller's earlier calls do.
		routed.ticket = r.queue.Barrier(call.Caller.ID)
	case len(editors) == 0:
		// The local engine keeps the order of each file, so it is enough to reach it in order.
		routed.ticket = r.queue.Join(call.Caller.ID, []string{""})
	default:
		routed.ticket = r.queue.Join(call.Caller.ID, routed.paths())
	}
	defer routed.ticket.Leave()
	if call.Caller.Queued != nil {
		call.Caller.Queued()
	}
	if routed.ticket.Waits() {
		if err = routed.ticket.Wait(ctx); err == nil {
			editors, err = r.directory.editors()
		}
		if err != nil {
			return command.Refusal(err)
		}
	}
	result := routed.dispatch(ctx, editors)
	routed.tellOutcome(result)
	return result
}

func (r *routedCall) dispatch(ctx context.Context, editors []*editor) *command.Result {
	if len(editors) == 0 {
		return r.runLocally(ctx, r.router.local())
	}
	switch r.Request.Command.Name {
	case command.Status, command.SaveAll:
		return r.runEverywhere(ctx, editors)
	case command.EndTurn:
		return r.runNearUser(ctx, editors)
	case command.History:
		// An editor only adds which changes are gone from its buffers, so the list can do without it.
		r.Patience = holderWait
		if result := r.runWithFiles(ctx, editors, r.paths()); result.ErrorCode != edits.Conflict {
			return result
		}
		return r.runLocally(ctx, r.router.local())
	case command.Changes, command.Keep, command.Revert, command.Rewind, command.FollowWrites:
		return r.runInEachHolder(ctx, editors)
	}
	return r.runWithFiles(ctx, editors, r.paths())
}

// locate leaves out the paths that every engine refuses.
func (r *routedCall) locate(ctx context.Context) []string {
	var paths []string
	for _, name := range append(r.Request.Paths(), r.router.local().Paths(ctx, r.Caller, r.Request)...) {
		paths = append(paths, r.router.meanings(r.Caller.Roots, name)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// meanings returns the file that name means. An editor's own settings may lift a protection that
// ours has, so for a protected name it returns every file that it could mean.
func (r *Router) meanings(roots []string, name string) []string {
	place, err := r.rules.Locate(policy.Scope{Roots: roots}, name)
	if err == nil {
		return []string{place.Path}
	}
	if edits.AsFailure(err, "").Code != edits.ProtectedPath {
		return nil
	}
	var paths []string
	for _, root := range roots {
		absolute := name
		if !filepath.IsAbs(name) && !strings.HasPrefix(name, "file:") {
			absolute = root + string(filepath.Separator) + name
		}
		if path, err := policy.Canonical(absolute); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// runWithFiles runs the call where the paths are. If that editor turns out to be leaving, it chooses again.
func (r *routedCall) runWithFiles(ctx context.Context, editors []*editor, paths []string) *command.Result {
	result, err := r.deliver(ctx, editors, paths)
	for deadline := time.Now().Add(holderWait); errors.Is(err, errGone) && time.Now().Before(deadline); {
		time.Sleep(reprobeWait)
		if editors, err = r.router.directory.editors(); err == nil {
			result, err = r.deliver(ctx, editors, paths)
		}
	}
	if err != nil {
		result = command.Refusal(err)
	}
	if r.Patience > 0 && wasTurnedAway(result) && ctx.Err() == nil {
		return r.runLocally(ctx, r.router.local())
	}
	return result
}

func (r *routedCall) deliver(ctx context.Context, editors []*editor, paths []string) (*command.Result, error) {
	bounded, cancel := r.withPatience(ctx)
	defer cancel()
	to, err := choose(bounded, editors, paths)
	if err != nil {
		return nil, err
	}
	if to.client != nil {
		return r.send(bounded, to.client)
	}
	engine, err := r.router.standIn(to.editor)
	if err != nil {
		return nil, err
	}
	return r.runLocally(ctx, engine), nil
}

func (r *routedCall) withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Patience == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, r.Patience)
}

// standIn returns the engine for closed files. One that acts for an editor takes its settings, so
// that freezing an editor lifts no protection and no review.
func (r *Router) standIn(e *editor) (*pipeline.Engine, error) {
	if e == nil {
		return r.local(), nil
	}
	engine, ok := r.standIns.Load(e.settings)
	if !ok {
		rules, err := e.rules(r.rules.Home)
		if err != nil {
			return nil, err
		}
		engine, _ = r.standIns.LoadOrStore(e.settings, pipeline.NewEngine(rules, nil, r.directory))
	}
	return engine.(*pipeline.Engine), nil
}

func (r *routedCall) runLocally(ctx context.Context, engine *pipeline.Engine) *command.Result {
	caller := r.Caller
	caller.Reviewer, caller.Queued = r, r.ticket.Release // from then on the engine keeps the order
	return engine.Run(ctx, caller, r.Request)
}

// send runs the call in an editor's server, and closes the client. Its error is errGone only where
// nothing can have changed and the user was not asked.
func (r *routedCall) send(ctx context.Context, c *client) (*command.Result, error) {
	defer c.close()
	c.reviewer.Store(new(command.Reviewer(r)))
	params := runParams{Caller: r.Caller, Command: r.Request.Command.Name, Turn: r.Request.Selection.Turn}
	if len(r.Arguments) > 0 {
		params.Arguments = r.Arguments
	}
	result := new(command.Result)
	err := c.await(ctx, methodRun, params, result)
	switch {
	case err == nil && wasTurnedAway(result) && ctx.Err() == nil && !c.reviewed.Load() && c.isLeaving(ctx):
		return nil, c.to.unreachable(errGone)
	case err == nil && wasTurnedAway(result) && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, c.to.unreachable(errSilent)
	case err == nil:
		return result, nil
	case r.Request.Command.ReadOnly || r.Request.DryRun:
		return nil, c.to.unreachable(c.to.explain(err))
	case !errors.Is(err, errSilent):
		err = errors.New("the connection to it broke")
	}
	return nil, edits.Fail(edits.OutcomeUnknown, "%s took the call, but %w; the change may or may not have been made",
		c.to, err)
}

// wasTurnedAway reports whether a call was refused for the state of an editor, and changed nothing.
func wasTurnedAway(result *command.Result) bool {
	return result.ErrorCode == edits.EditorRefused || result.ErrorCode == edits.Cancelled
}
