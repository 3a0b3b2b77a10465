package git

import (
	"context"
	"io/fs"
	"strings"
)

// A Blob is a file in git. The zero value stands for no file, and for a submodule.
type Blob struct {
	ID   string
	Mode fs.FileMode // 0o644, 0o755 or fs.ModeSymlink|0o777
}

func newBlob(mode, id string) Blob {
	switch mode {
	case "100644":
		return Blob{id, 0o644}
	case "100755":
		return Blob{id, 0o755}
	case "120000":
		return Blob{id, fs.ModeSymlink | 0o777}
	}
	return Blob{}
}

// A Change is how one file differs between two revisions.
type Change struct{ Before, After Blob }

// Diff returns the files that differ between two revisions, by absolute path. A revision that is "" or does
// not exist, such as a root commit's parent, has no files. A rename is a deletion and a creation.
func (r *Repository) Diff(ctx context.Context, from, to string) (map[string]Change, error) {
	changes := map[string]Change{}
	if from == to {
		return changes, nil
	}
	trees, err := r.treeIDs(ctx, from, to)
	if err != nil {
		return nil, err
	}
	output, err := r.run(ctx, "", "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", trees[0], trees[1])
	if err != nil {
		return nil, err
	}
	for output != "" {
		var header, name string // the header is ":MODE MODE ID ID STATUS"
		header, output, _ = strings.Cut(output, "\x00")
		name, output, _ = strings.Cut(output, "\x00")
		fields := strings.Fields(strings.TrimPrefix(header, ":"))
		change := Change{newBlob(fields[0], fields[2]), newBlob(fields[1], fields[3])}
		if change.Before != change.After {
			changes[r.absolute(name)] = change
		}
	}
	return changes, nil
}

// treeIDs returns the tree of each revision, or the empty tree.
func (r *Repository) treeIDs(ctx context.Context, revisions ...string) ([]string, error) {
	input := strings.Join(revisions, "^{tree}\n") + "^{tree}\n"
	output, err := r.run(ctx, input, "cat-file", "--batch-check=%(objectname)")
	ids := make([]string, len(revisions))
	for i := range ids {
		ids[i], output, _ = strings.Cut(output, "\n")
		if !isID(ids[i]) {
			ids[i] = r.hash("tree", nil)
		}
	}
	return ids, err
}

// BlobIDs returns the id of every file in a commit. It does not say whether a partial clone has them all.
func (r *Repository) BlobIDs(ctx context.Context, commit string) (map[string]bool, error) {
	output, err := r.run(ctx, "", "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	ids := make(map[string]bool, strings.Count(output, "\x00"))
	for line := range strings.SplitSeq(output, "\x00") {
		header, _, _ := strings.Cut(line, "\t") // "MODE TYPE ID"
		if _, id, isBlob := strings.Cut(header, " blob "); isBlob {
			ids[id] = true
		}
	}
	return ids, err
}
