package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Head returns the id of the commit that is checked out, or "" on a branch that has none yet.
func (r *Repository) Head(ctx context.Context) (string, error) {
	if r.format().reftable {
		return r.objectID(ctx, "HEAD")
	}
	value, err := readFrom(filepath.Join(r.private, "HEAD"), 0)
	if branch, isSymbolic := strings.CutPrefix(value, "ref: refs/heads/"); isSymbolic {
		value, err = r.readRef("refs/heads/" + strings.TrimSpace(branch))
	}
	if err != nil {
		return "", fmt.Errorf("reading HEAD in %s: %w", r.Root, err)
	}
	value = strings.TrimSpace(value)
	if value != "" && !isID(value) { // a chain of symbolic refs, say
		return r.objectID(ctx, "HEAD")
	}
	return value, nil
}

// readRef returns the value of a ref, loose or packed, or "" if there is none.
func (r *Repository) readRef(name string) (string, error) {
	loose, err := readFrom(filepath.Join(r.common, name), 0)
	if loose != "" || err != nil {
		return loose, err
	}
	packed, err := readFrom(filepath.Join(r.common, "packed-refs"), 0)
	before, _, found := strings.Cut(packed, " "+name+"\n")
	if !found {
		return "", err
	}
	return before[strings.LastIndexByte(before, '\n')+1:], nil
}

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Stashes returns the ids of the stashes' commits, the newest first.
func (r *Repository) Stashes(ctx context.Context) ([]string, error) {
	entries, err := r.readLog(ctx, r.common, "refs/stash", 0)
	var ids []string
	for _, entry := range slices.Backward(entries) {
		ids = append(ids, entry.New)
	}
	return ids, err
}
