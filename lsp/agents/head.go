package agents

// This file finds a shell command's writes to the files that no note holds, because git's HEAD does.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"emend/buffers/disk"
	"emend/lsp/policy"
)

// addGitWrites adds the files that were as HEAD had them, and takes what a moved HEAD brought out of all.
func (h *hook) addGitWrites(ctx context.Context, n *note, writes map[string]*write) error {
	repo := n.Git.Repository
	if !h.mayAsk(ctx, repo) {
		return nil
	}
	status, err := repo.status(ctx)
	if err != nil {
		return err
	}
	if status.unmerged && !n.Git.Unmerged { // a merge or a rebase has stopped half way
		clear(writes)
		return nil
	}
	moved, err := repo.difference(ctx, n.Git.Head, status.head)
	if err != nil {
		return err
	}

	original := map[string]blob{} // as the old HEAD had them
	room := int64(noteBytes)
	for _, path := range h.newlyChanged(n, status) {
		if now, err := disk.ReadAny(path, min(commandFileBytes, room)); err == nil {
			room -= int64(len(now.Text))
			writes[path], original[path] = &write{now: now}, status.changed[path]
			if change, ok := moved[path]; ok {
				original[path] = change.before
			}
		}
	}
	var wanted []checkout
	for path := range writes {
		for _, b := range []blob{original[path], moved[path].before, moved[path].after} {
			if b.id != "" && b.mode.IsRegular() {
				wanted = append(wanted, checkout{b.id, path})
			}
		}
	}
	contents, err := repo.contents(ctx, wanted, noteBytes)
	if err != nil {
		return err
	}
	for path, w := range writes {
		if b, ok := original[path]; ok {
			w.before = b.file(path, w.now, contents)
		}
		if change, ok := moved[path]; ok && w.before != nil {
			before, after := change.before.file(path, w.now, contents), change.after.file(path, w.now, contents)
			w.leaveOut(otherChange{before: before, after: after, mayBeAbsent: true})
		}
		w.movedFrom = status.renamed[path]
	}
	return nil
}

// mayAsk reports whether git may be run in a repository. The user chose the one that the host started in.
func (h *hook) mayAsk(ctx context.Context, repo repository) bool {
	return repo == repositoryOf(h.event.Project()) || !repo.runsPrograms(ctx)
}

// file returns the blob as the file that it was, or nil if its content is not at hand.
func (b blob) file(path string, now *disk.File, contents map[checkout]string) *disk.File {
	if b.id == "" {
		return &disk.File{Path: path}
	}
	raw, ok := contents[checkout{b.id, path}]
	if !ok {
		return nil
	}
	// Of a mode git keeps only this bit, and a revert must not open a private file to all.
	const executable = 0o100
	if now.Exists && now.Mode&executable == b.mode&executable {
		return disk.FromBytes(path, raw, now.Mode)
	}
	return disk.FromBytes(path, raw, b.mode)
}

// newlyChanged returns the files that git reports and the note has not, those that HEAD has first.
func (h *hook) newlyChanged(n *note, status *gitStatus) []string {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(status.changed)), func(path string) bool {
		_, noted := n.Files[path]
		// A file that has only stopped being ignored is not new, and a revert must not delete it.
		return noted || policy.Within(path, n.Git.Ignored...) || !reachable(h.Rules, n.Roots, path)
	})
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Compare(len(status.changed[b].id), len(status.changed[a].id))
	})
	if most := h.Rules.Limits.Files; len(paths) > most {
		h.forUser = append(h.forUser, fmt.Sprintf("Of %d changed files only %d are recorded.", len(paths), most))
		return paths[:most]
	}
	return paths
}
