package authors

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// This file records those of an editor's saves that a scan would misread.

// A Save is an editor's write of a file.
type Save struct {
	Path          string
	Before, After *string // the text of the last save or load, and the one that was saved, if they are known
	Overwrites    bool    // the file had been written since, and the buffer lacked that
}

// NoteSave keeps a save from being taken for the work of a tool, or for an edit of lines that the buffer never had.
// Other saves are left to the next scan, and cost one look into a folder.
func (r *Recorder) NoteSave(ctx context.Context, save Save) error {
	entry := history.Entry{Command: history.Save, Author: history.ByUser}
	entry.Overwrites = save.Overwrites && save.Before != nil
	tools := r.openTools()
	i := slices.IndexFunc(tools, func(open *Tool) bool { return open.mayWrite(save.Path) })
	switch {
	case entry.Overwrites:
		entry.Project = ProjectOf(filepath.Dir(save.Path))
	case i < 0 || save.Before != nil && save.After != nil && *save.Before == *save.After:
		return nil
	default:
		entry.Project = tools[i].projectOf(save.Path)
	}
	onDisk, omitted, err := r.read(ctx, entry.Project, save.Path)
	if omitted != "" || err != nil {
		return err
	}
	// Without the older text, the whole file is the user's.
	saved := disk.BufferChange{Path: save.Path, Before: *cmp.Or(save.Before, new(string))}
	saved.Edits = diff.Lines(saved.Before, *cmp.Or(save.After, &fileOf(save.Path, onDisk).Text))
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
