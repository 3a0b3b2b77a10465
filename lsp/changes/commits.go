package changes

// This file compares git's commits with the changes. The user's commit keeps what it holds. An agent's only marks it.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/git"
	"emend/buffers/history"
	"emend/buffers/snapshot"
	"emend/lsp/changes/authors"
	"emend/lsp/changes/weave"
)

// largestBlob bounds what is read of a committed file. The changes of a larger one stay listed.
const largestBlob = 256 << 20

// repositories returns those that hold files with undecided steps, by their roots.
func (v *View) repositories() map[string]*git.Repository {
	found := map[string]*git.Repository{}
	seen := map[string]bool{}
	for _, path := range v.Paths() {
		for folder := filepath.Dir(path); !seen[folder] && !IsUntitled(path); folder = filepath.Dir(folder) {
			seen[folder] = true
			if repository := git.At(folder); repository != nil {
				found[folder] = repository
				break
			}
		}
	}
	return found
}

// Stamp differs whenever the changes may, for any reason but typing. It is cheap enough to be polled.
func (v *View) Stamp() string {
	parts := []string{fmt.Sprint(v.summary.Cursor)}
	for _, path := range v.Paths() {
		stamp, _ := snapshot.StampOf(path) // a missing file's is zero
		parts = append(parts, fmt.Sprint(stamp))
	}
	for _, repository := range v.repositories() {
		parts = append(parts, repository.Mark())
	}
	slices.Sort(parts)
	return history.VersionOf(strings.Join(parts, "\n"))
}

// SettleCommits takes in the commits that have been made since it last ran.
func (v *View) SettleCommits(ctx context.Context) error {
	moved := v.repositories()
	maps.DeleteFunc(moved, func(root string, r *git.Repository) bool { return r.Mark() == v.summary.ReflogAt[root] })
	if len(moved) == 0 {
		return nil
	}
	return v.update(ctx, func() (err error) {
		for _, repository := range moved {
			err = errors.Join(err, v.settle(ctx, repository))
		}
		if v.isBroken {
			return v.catchUp(ctx)
		}
		return err
	})
}

func (v *View) settle(ctx context.Context, repository *git.Repository) error {
	moves, mark, err := repository.Reflog(ctx, v.summary.ReflogAt[repository.Root])
	if err != nil {
		return err
	}
	objects := repository.Objects(ctx)
	defer objects.Close()
	doubtful, err := authors.MovesDuringCommands(ctx, v.history, repository)
	if err != nil {
		return err
	}
	isFinal := true
	for _, move := range moves {
		if move.IsReset() {
			v.settleReset(repository, objects, move)
		}
		if !move.IsCommit {
			continue
		}
		lines, err := v.committedLines(ctx, repository, objects, move)
		if err != nil {
			return err
		}
		isSame := func(other git.Move) bool { return other.IsCommit && other.New == move.New }
		switch {
		case slices.ContainsFunc(doubtful, isSame):
			isFinal = false // the command's own writes may not have been recorded yet
			v.mark(lines, committed(true))
		case v.catalogue().Commits[move.New]:
			v.mark(lines, committed(true))
		case len(lines) > 0:
			keep := history.Entry{
				Command: history.Commit, Author: history.ByUser, Project: repository.Root, Keeps: lines,
			}
			if _, err := v.disk.Record(keep, nil); err != nil {
				return err
			}
			if err := v.catchUp(ctx); err != nil {
				return err
			}
		}
	}
	if v.summary.ReflogAt == nil {
		v.summary.ReflogAt = map[string]string{}
	}
	if isFinal {
		v.summary.ReflogAt[repository.Root] = mark
	}
	return nil
}

// settleReset takes the mark from what an agent had committed, if the commit that HEAD was reset to lacks it.
func (v *View) settleReset(repository *git.Repository, objects *git.Objects, reset git.Move) {
	isCommitted := func(_ revision, _ weave.Kind, mark weave.Mark) bool { return mark.Committed }
	linesIn := func(commit string, f *file) []history.Lines {
		state, _, err := committedState(f, nil, objects, commit)
		if err != nil {
			return nil // it is too large, or git has pruned it
		}
		d := f.unwind(state, false, isCommitted)
		if change := d.describe(); !change.IsEmpty() {
			return d.lines(change.PickAll())
		}
		return nil
	}
	for _, f := range v.pendingIn(repository) {
		dropped, left := linesIn(reset.Old, f), linesIn(reset.New, f)
		v.mark(dropped, committed(false))
		v.mark(left, committed(true))
	}
}

// pendingIn returns those of a repository's files that have undecided steps.
func (v *View) pendingIn(repository *git.Repository) (files []*file) {
	v.summarizeTouched()
	for _, pending := range v.pendingFiles() {
		around := git.Around(filepath.Dir(pending.Path))
		if IsUntitled(pending.Path) || around == nil || around.Root != repository.Root {
			continue
		}
		if f := v.file(pending.ID); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// committedLines returns the undecided lines that a commit holds.
func (v *View) committedLines(
	ctx context.Context, repository *git.Repository, objects *git.Objects, commit git.Move,
) (lines []history.Lines, err error) {
	// A step that came after the commit may well bring a file back to what that has, and is a change all the same.
	isEarlier := func(r revision) bool { return r.Step != "" && r.Began < commit.Time.UnixMicro() }
	isUndecided := undecided(time.Now())
	var changed map[string]git.Change
	for _, f := range v.pendingIn(repository) {
		if !slices.ContainsFunc(f.Revisions, isEarlier) {
			continue
		}
		if changed == nil {
			if changed, err = repository.Diff(ctx, commit.New+"^", commit.New); err != nil {
				return nil, err
			}
		}
		state, isChanged, err := committedState(f, changed, objects, commit.New)
		if _, isTooLarge := errors.AsType[*git.TooLargeError](err); isTooLarge {
			continue
		}
		if err != nil {
			return nil, err
		}
		// Any commit lacks the uncommitted lines that an agent destroyed. Only one that changes their file keeps that.
		d := f.unwind(state, false, func(r revision, kind weave.Kind, mark weave.Mark) bool {
			return isUndecided(r, kind, mark) && isEarlier(r) && (isChanged || mark.Committed)
		})
		if change := d.describe(); !change.IsEmpty() {
			lines = append(lines, d.lines(change.PickAll())...)
		}
	}
	return lines, nil
}

// committedState returns a file as a commit has it, under whichever of its names the commit changes.
func committedState(
	f *file, changed map[string]git.Change, objects *git.Objects, commit string,
) (state State, isChanged bool, err error) {
	path := f.Path
	for _, r := range f.Revisions {
		change, found := changed[r.Path]
		isChanged = isChanged || found
		if change.After.ID != "" {
			path = r.Path
		}
	}
	data, found, err := objects.File(commit, path, largestBlob)
	if err != nil || !found {
		return State{Path: path}, isChanged, err
	}
	state = StateOf(disk.FromBytes(path, data, 0))
	if mode := changed[path].After.Mode; mode != 0 && mode&git.ModeBits != f.latest().Mode&git.ModeBits {
		state.Mode = mode
	}
	return state, isChanged, nil
}
