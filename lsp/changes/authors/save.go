package authors

import (
	"cmp"
	"context"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// This file records an editor's saves while a tool runs.

// NoteSave keeps an editor's save of a file from being taken for the work of a tool. While none is open, it costs one
// look into a folder. before is the text of the last save or load, and after the one that was saved, if they are known.
func (r *Recorder) NoteSave(ctx context.Context, path string, before, after *string) error {
	tools := r.openTools()
	i := slices.IndexFunc(tools, func(open *Tool) bool { return open.mayWrite(path) })
	if i < 0 || before != nil && after != nil && *before == *after {
		return nil
	}
	project := tools[i].projectOf(path)
	onDisk, omitted, err := r.read(ctx, project, path)
	if omitted != "" || err != nil {
		return err
	}
	after = cmp.Or(after, &fileOf(path, onDisk).Text)
	// Without the older text, the whole file is the user's.
	saved := disk.BufferChange{Path: path}
	if before != nil {
		saved.Before = *before
	}
	saved.Edits = diff.Lines(saved.Before, *after)
	entry := history.Entry{Command: history.Save, Author: history.ByUser, Project: project}
	transaction, err := r.disk.Stage(entry, nil)
	if err != nil {
		return err
	}
	return transaction.Commit([]disk.BufferChange{saved})
}

func (t *Tool) projectOf(path string) string {
	if i := slices.IndexFunc(t.Roots, func(root string) bool { return policy.Within(path, root) }); i >= 0 {
		return t.Roots[i]
	}
	return t.Named[path].Project
}
