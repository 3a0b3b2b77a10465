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
)

// errGone reports that a server went away without having changed anything.
var errGone = errors.New("its server is shutting down")

// A Router runs calls where their files are. It is safe for concurrent use.
type Router struct {
	rules     *policy.Policy
	local     *pipeline.Engine
	directory directory
	queue     queue
	standIns  sync.Map // an editor's settings → *pipeline.Engine
}

// NewRouter returns a router, after rolling back what a crash left half done.
func NewRouter(rules *policy.Policy) *Router {
	return &Router{
		rules: rules, local: pipeline.NewEngine(rules, nil, nil), directory: directory{folder: socketFolder(rules.Home)},
	}
}

// A trip is one call on its way.
type trip struct {
	*Router
	caller    command.Caller
	name      string
	arguments []byte
	request   *command.Request
	paths     func() []string // canonical; not worked out while no editor runs
	reviewer  command.Reviewer

	known   []*editor // as the route was chosen
	carrier address   // of the one that runs the call
}

// Call runs a command. Calls on one file take effect in the order in which they report
// caller.Queued, wherever they run.
func (r *Router) Call(ctx context.Context, caller command.Caller, name string, arguments []byte) Reply {
	request, err := command.Parse(name, arguments, r.rules.Limits)
	if err != nil {
		return Refusal(err)
	}
	t := &trip{Router: r, caller: caller, name: name, arguments: arguments, request: request}
	t.paths = sync.OnceValue(t.locate)
	if t.reviewer = caller.Reviewer; t.reviewer != nil {
		t.caller.Reviewer = t
	}
	reply, err := t.travel(ctx)
	if err != nil {
		return Refusal(err)
	}
	return reply
}

func (t *trip) travel(ctx context.Context) (Reply, error) {
	editors, err := t.directory.editors()
	if err != nil {
		return Reply{}, err
	}
	lanes := []string{""} // with no editor nothing is slow, and one lane will do
	if len(editors) > 0 {
		lanes = t.paths()
	}
	ahead, leave := t.queue.join(lanes)
	defer leave()
	if t.caller.Queued != nil {
		t.caller.Queued()
	}
	t.caller.Queued = leave // from then on the engine keeps the order
	for _, earlier := range ahead {
		<-earlier
	}

	outdated := len(ahead) > 0
	for deadline := time.Now().Add(holderWait); ; outdated = true {
		if outdated {
			if editors, err = t.directory.editors(); err != nil {
				return Reply{}, err
			}
		}
		reply, err := t.deliver(ctx, editors)
		if !errors.Is(err, errGone) || time.Now().After(deadline) {
			return reply, err
		}
		time.Sleep(sleeperWait)
	}
}

// Review asks the caller's own reviewer. That takes time, in which the route may have become wrong.
func (t *trip) Review(ctx context.Context, review *command.Review) (command.Verdict, error) {
	verdict, err := t.reviewer.Review(ctx, review)
	if err != nil || verdict.Choice != command.Accept {
		return verdict, err
	}
	editors, err := t.directory.editors()
	for _, now := range editors {
		opened := now.opened(t.paths())
		if i := slices.IndexFunc(t.known, func(e *editor) bool { return e.address == now.address }); i >= 0 {
			opened = slices.DeleteFunc(opened, func(path string) bool { return t.known[i].open[path] > 0 })
		}
		if len(opened) > 0 && now.address != t.carrier {
			return verdict, edits.Fail(edits.Conflict, "%s opened %s during the review; nothing was applied", now, opened[0]).Hint("Call again.")
		}
	}
	return verdict, err
}

// locate leaves out the paths that every engine refuses.
func (t *trip) locate() []string {
	var paths []string
	for _, name := range append(t.request.Paths(), t.local.Paths(t.caller, t.request)...) {
		paths = append(paths, t.meanings(t.caller.Roots, name)...)
	}
	return paths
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

func (t *trip) deliver(ctx context.Context, editors []*editor) (Reply, error) {
	if t.name == "status" {
		return t.status(ctx, editors), nil
	}
	t.known, t.carrier = editors, ""
	if len(editors) == 0 {
		return replyOf(t.local.Run(ctx, t.caller, t.request)), nil
	}
	to, err := choose(ctx, editors, t.caller, t.paths())
	if err != nil {
		return Reply{}, err
	}
	if to.link != nil {
		defer to.link.close()
		t.carrier = to.editor.address
		return t.send(ctx, to.editor, to.link)
	}
	engine, err := t.standIn(to.editor)
	if err != nil {
		return Reply{}, err
	}
	return replyOf(engine.Run(ctx, t.caller, t.request)), nil
}

// standIn returns the engine for closed files. One that acts for a frozen server takes its
// settings, so that freezing an editor lifts no protection and no review.
func (r *Router) standIn(frozen *editor) (*pipeline.Engine, error) {
	if frozen == nil {
		return r.local, nil
	}
	engine, ok := r.standIns.Load(frozen.settings)
	if !ok {
		rules, err := frozen.rules(r.rules.Home)
		if err != nil {
			return nil, err
		}
		engine, _ = r.standIns.LoadOrStore(frozen.settings, pipeline.NewEngine(rules, nil, nil))
	}
	return engine.(*pipeline.Engine), nil
}

// send runs the call in an editor's server. It asks for another route only where nothing can
// have changed and the user was not asked.
func (t *trip) send(ctx context.Context, to *editor, l *link) (Reply, error) {
	reply, err := l.run(ctx, t.name, t.arguments)
	if err == nil {
		turnedAway := reply.Refusal == edits.EditorRefused || reply.Refusal == edits.Cancelled
		if turnedAway && ctx.Err() == nil && !l.reviewed.Load() && l.leaving(ctx) {
			return Reply{}, unreachable(to, errGone)
		}
		return reply, nil
	}
	reads := slices.ContainsFunc(command.Table, func(c command.Command) bool { return c.Name == t.name && c.ReadOnly })
	if reads || t.request.DryRun {
		return Reply{}, unreachable(to, to.explain(err))
	}
	if !errors.Is(err, errSilent) {
		err = errors.New("the connection to it broke")
	}
	return Reply{}, edits.Fail(edits.OutcomeUnknown, "%s took the call, but %w; the change may or may not have been made", to, err)
}
