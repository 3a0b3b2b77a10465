package bridge

import (
	"context"
	"errors"
	"slices"
	"sync"

	"emend/lsp/command"
	"emend/lsp/policy"
)

// An EditorStatus is one running editor, and its answer to a command.
type EditorStatus struct {
	Description
	Title    string          // tells it from the others
	Concerns bool            // it has a folder or a file in common with the roots; no other is asked
	Result   *command.Result // its answer, if it was asked and there is no Problem
	Problem  error
}

// Editors returns every running editor with its status, the one nearest to the user first.
func (r *Router) Editors(ctx context.Context, caller command.Caller) ([]EditorStatus, error) {
	editors, err := r.directory.editors()
	if err != nil {
		return nil, err
	}
	request, err := command.Parse(command.Status, nil, r.rules.Limits)
	call := &routedCall{Call: Call{Caller: caller, Request: request}, router: r}
	return call.survey(ctx, editors), err
}

// survey runs the call in each editor that concerns the roots, all at once.
func (r *routedCall) survey(ctx context.Context, editors []*editor) []EditorStatus {
	ctx, cancel := r.withPatience(ctx)
	defer cancel()
	statuses := make([]EditorStatus, len(editors))
	var asking sync.WaitGroup
	for i, e := range slices.SortedStableFunc(slices.Values(editors), nearerToUser) {
		s := &statuses[i]
		*s = EditorStatus{Description: e.Description, Title: e.String(), Concerns: e.concerns(r.Caller.Roots)}
		if !s.Concerns {
			continue
		}
		asking.Go(func() {
			switch s.Result, s.Problem = r.runIn(ctx, e); {
			case errors.Is(s.Problem, errSilent):
				s.Problem = errSilent // without the words that refuse a call
			case s.Problem == nil && !s.Result.Success:
				s.Result, s.Problem = nil, errors.New(s.Result.Message)
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(statuses, func(s EditorStatus) bool { return errors.Is(s.Problem, errGone) })
}

// OpenFiles returns the files under the roots that are open in any editor. It asks none of them.
func (r *Router) OpenFiles(roots []string) ([]string, error) {
	editors, err := r.directory.editors()
	var paths []string
	for _, e := range editors {
		for path := range e.open {
			if policy.Within(path, roots...) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Holder names the editor whose buffer an edit of a file would go to, or returns "" for the disk.
// Its error is what that edit would be refused with.
func (r *Router) Holder(ctx context.Context, roots []string, name string) (string, error) {
	editors, err := r.directory.editors()
	if err != nil {
		return "", err
	}
	paths := r.meanings(roots, name)
	to, err := choose(ctx, editors, paths)
	if err != nil {
		return "", err
	}
	if to.client != nil {
		to.client.close()
	}
	rules := r.rules
	if to.editor != nil {
		if rules, err = to.editor.rules(r.rules.Home); err != nil {
			return "", err
		}
	}
	if _, err := rules.Locate(policy.Scope{Roots: roots}, name); err != nil {
		return "", err
	}
	if to.editor == nil || len(to.editor.opened(paths)) == 0 {
		return "", nil
	}
	return to.editor.String(), nil
}

// Reviewer names the first editor that a review would be sent to, or returns "".
func (r *Router) Reviewer(roots []string) string {
	editors, _ := r.directory.editors() // Editors reports it
	if found := reviewers(editors, roots); len(found) > 0 {
		return found[0].String()
	}
	return ""
}
