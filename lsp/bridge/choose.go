package bridge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"emend/edits"
	"emend/lsp/command"
)

// A destination is where a call runs: over the link, or without one in this process. An editor
// without a link has the folder but none of the files open, and does not answer.
type destination struct {
	editor *editor
	link   *link
}

// choose picks the editor that has the files open, else one whose folders hold them, else none.
func choose(ctx context.Context, editors []*editor, caller command.Caller, paths []string) (destination, error) {
	var holders, bystanders []*editor
	for _, e := range ranked(editors, paths) {
		if len(e.opened(paths)) > 0 {
			holders = append(holders, e)
		} else {
			bystanders = append(bystanders, e)
		}
	}
	if len(holders) > 0 {
		holder, err := chooseHolder(ctx, holders, paths)
		if err != nil {
			return destination{}, err
		}
		l, err := holder.connect(ctx, caller, holderWait)
		if err != nil {
			return destination{}, unreachable(holder, holder.explain(err))
		}
		return destination{holder, l}, nil
	}
	var frozen *editor
	for _, e := range bystanders {
		l, err := e.knock(ctx, caller)
		if err == nil {
			return destination{e, l}, nil
		}
		if !errors.Is(err, errGone) {
			frozen = cmp.Or(frozen, e)
		}
	}
	return destination{editor: frozen}, ctx.Err()
}

// ranked returns the editors that have a part in the paths: first by how many they have open,
// then by how closely their folders hold them, then by which opened or closed a file last.
func ranked(editors []*editor, paths []string) []*editor {
	open, depth := map[*editor]int{}, map[*editor]int{}
	var involved []*editor
	for _, e := range editors {
		open[e] = len(e.opened(paths))
		for _, path := range paths {
			depth[e] += e.depth(path)
		}
		if open[e]+depth[e] > 0 {
			involved = append(involved, e)
		}
	}
	slices.SortStableFunc(involved, func(a, b *editor) int {
		return cmp.Or(open[b]-open[a], depth[b]-depth[a], b.stamp.ModTime().Compare(a.stamp.ModTime()))
	})
	return involved
}

// chooseHolder prefers the one with unsaved changes. With a single holder nobody is asked.
func chooseHolder(ctx context.Context, holders []*editor, paths []string) (*editor, error) {
	if len(holders) == 1 {
		return holders[0], nil
	}
	unsaved := make([][]string, len(holders))
	group, ctx := errgroup.WithContext(ctx)
	for i, e := range holders {
		group.Go(func() (err error) {
			unsaved[i], err = e.unsaved(ctx, e.opened(paths))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	chosen := 0
	for i, files := range unsaved {
		if len(files) == 0 || i == chosen {
			continue
		}
		if theirs := unsaved[chosen]; len(theirs) > 0 {
			return nil, edits.Fail(edits.Conflict, "two editors have unsaved changes: %s to %s, and %s to %s",
				holders[chosen], theirs[0], holders[i], files[0]).
				In(files[0]).Hint("Ask the user to save or discard the changes in one of them.")
		}
		chosen = i
	}
	return holders[chosen], nil
}

func (e *editor) unsaved(ctx context.Context, paths []string) (unsaved []string, err error) {
	l, err := e.connect(ctx, command.Caller{}, holderWait)
	if err != nil {
		return nil, unreachable(e, e.explain(err))
	}
	defer l.close()
	if err = l.ask(ctx, silence, methodUnsaved, paths, &unsaved); err == nil {
		return unsaved, nil
	}
	if l.leaving(ctx) {
		err = errGone
	}
	return nil, unreachable(e, err)
}

// knock connects to a server that the call can do without, and so waits little.
func (e *editor) knock(ctx context.Context, caller command.Caller) (*link, error) {
	wait := bystanderWait
	if e.asleep.Load() {
		wait = sleeperWait
	}
	l, err := e.connect(ctx, caller, wait)
	e.asleep.Store(errors.Is(err, errSilent))
	if err != nil {
		return nil, e.explain(err)
	}
	return l, nil
}

// explain tells a server that is dead or leaving from one that is alive but out of reach.
func (e *editor) explain(err error) error {
	_, undialled := errors.AsType[dialError](err)
	switch {
	case errors.Is(err, errSilent) || errors.Is(err, context.Canceled):
		return err
	case sweep(e.address) || !undialled:
		return errGone
	}
	return err
}

func unreachable(e *editor, cause error) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	return edits.Fail(edits.EditorRefused, "%s has a file of this call open, but %w; nothing was changed", e, cause).
		Hint("Ask the user to resume or close that editor. Do not write the file on disk.")
}
