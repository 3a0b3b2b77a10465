package bridge

// This file makes a directory the pipeline.Peers of an engine.

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"emend/edits"
)

// Open returns those of the paths that an editor has open.
func (d *directory) Open(paths []string) []string {
	editors, _ := d.editors() // Check reports it
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.ContainsFunc(editors, func(e *editor) bool { return e.open[path] > 0 })
	})
}

// Check refuses paths of which an editor has unsaved changes, or cannot say whether it has.
func (d *directory) Check(ctx context.Context, paths []string) error {
	editors, err := d.editors()
	if err != nil {
		return err
	}
	unsaved, err := unsavedIn(ctx, editors, paths)
	if err != nil {
		return err
	}
	for i, files := range unsaved {
		if len(files) > 0 {
			return edits.Fail(edits.Conflict, "%s has unsaved changes to %s; nothing was changed",
				editors[i], files[0]).In(files[0]).
				Hint("Call again. If this is refused too, ask the user to save or discard those changes.")
		}
	}
	return nil
}

// unsavedIn returns, for each editor, those of the paths that it has unsaved changes to.
func unsavedIn(ctx context.Context, editors []*editor, paths []string) ([][]string, error) {
	unsaved := make([][]string, len(editors))
	var asking errgroup.Group
	for i, e := range editors {
		if open := e.opened(paths); len(open) > 0 {
			asking.Go(func() (err error) {
				if unsaved[i], err = e.unsaved(ctx, open); err == nil || errors.Is(err, errGone) {
					return nil
				}
				return e.unreachable(err)
			})
		}
	}
	return unsaved, asking.Wait()
}

func (e *editor) unsaved(ctx context.Context, paths []string) (unsaved []string, err error) {
	c, err := e.connect(ctx, holderWait)
	if err != nil {
		return nil, err
	}
	defer c.close()
	err = c.await(ctx, methodUnsaved, paths, &unsaved)
	if err != nil && ctx.Err() == nil && c.isLeaving(ctx) {
		return nil, errGone
	}
	return unsaved, err
}
