package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"emend/lsp/command"
	"emend/lsp/policy"
)

// A Sighting is one running editor.
type Sighting struct {
	Name     string
	Folders  []string
	Socket   string
	Concerns bool                 // it has a folder or a file in common with the roots
	Buffers  []command.OpenBuffer // those under the roots
	Problem  error                // why it could not be asked
}

// Survey describes every running editor.
func (r *Router) Survey(ctx context.Context, caller command.Caller) ([]Sighting, error) {
	editors, err := r.directory.editors()
	return survey(ctx, editors, caller), err
}

func survey(ctx context.Context, editors []*editor, caller command.Caller) []Sighting {
	caller.Queued = nil
	sightings := make([]Sighting, len(editors))
	var asking sync.WaitGroup
	for i, e := range editors {
		s := &sightings[i]
		*s = Sighting{Name: e.name(), Folders: e.folders, Socket: e.address.socket(), Concerns: slices.ContainsFunc(caller.Roots, e.concerns)}
		if s.Concerns {
			asking.Go(func() { s.Buffers, s.Problem = e.buffers(ctx, caller) })
		}
	}
	asking.Wait()
	return slices.DeleteFunc(sightings, func(s Sighting) bool { return errors.Is(s.Problem, errGone) })
}

func (e *editor) buffers(ctx context.Context, caller command.Caller) ([]command.OpenBuffer, error) {
	l, err := e.connect(ctx, caller, holderWait)
	if err != nil {
		return nil, e.explain(err)
	}
	defer l.close()
	reply, err := l.run(ctx, "status", nil)
	if err != nil {
		return nil, e.explain(err)
	}
	result, err := reply.Result()
	if err == nil && !result.Success {
		err = errors.New(result.Message)
	}
	return result.Buffers, err
}

// status adds up the answers of all the editors that concern the roots.
func (t *trip) status(ctx context.Context, editors []*editor) Reply {
	result := &command.Result{Success: true, Roots: t.caller.Roots}
	var names, problems []string
	for _, s := range survey(ctx, editors, t.caller) {
		if s.Concerns {
			names, result.Buffers = append(names, s.Name), append(result.Buffers, s.Buffers...)
		}
		if s.Problem != nil {
			problems = append(problems, fmt.Sprintf("The open files of %s can be neither read nor edited now: %v.", s.Name, s.Problem))
		}
	}
	if len(names) == 0 {
		return replyOf(t.local.Run(ctx, t.caller, t.request))
	}
	result.Editor, result.Message = strings.Join(names, ", "), strings.Join(problems, " ")
	return replyOf(result)
}

// Route says in words where an edit of the named file would go, and why.
func (r *Router) Route(ctx context.Context, caller command.Caller, name string) (string, error) {
	editors, err := r.directory.editors()
	if err != nil {
		return "", err
	}
	paths := r.meanings(caller.Roots, name)
	to, err := choose(ctx, editors, caller, paths)
	if err != nil {
		return "", err
	}
	rules := r.rules
	if to.editor != nil {
		if to.link != nil {
			to.link.close()
		}
		if rules, err = to.editor.rules(r.rules.Home); err != nil {
			return "", err
		}
	}
	if _, err := rules.Locate(policy.Scope{Roots: caller.Roots}, name); err != nil {
		return "", err
	}
	switch {
	case len(editors) == 0:
		return "disk, because no editor is running emend", nil
	case to.editor == nil:
		return "disk, because no editor has it open or has its folder", nil
	case to.link == nil:
		return fmt.Sprintf("disk, because it is not open; %s has its folder but does not answer", to.editor), nil
	case len(to.editor.opened(paths)) == 0:
		return fmt.Sprintf("disk, because it is not open; %s has its folder and shows any review", to.editor), nil
	}
	return fmt.Sprintf("the buffer of %s", to.editor), nil
}
