package authors

// This file takes out of a difference what git brought: a checkout, a pull, a reset, a stash that was popped.

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"emend/buffers/git"
	"emend/buffers/history"
	"emend/buffers/snapshot"
	"emend/lsp/policy"
)

// A gitState is a repository as of a scan.
type gitState struct {
	Mark    string
	Stashes []string
	Stopped bool
	// ByAgents are the commits up to HEAD that commands have made in a row, after the one that they started from.
	ByAgents []string
	Merging  []string // the files that a merge had written when it stopped
}

// A gitActivity is what has happened in a repository since the last scan.
type gitActivity struct {
	repository *git.Repository
	was, is    gitState
	moves      []git.Move
	events     []gitEvent // in order
	unread     bool       // git has failed
	mayClash   bool       // a merge or a stash may have left conflicts
}

// A gitEvent offers the difference between two trees.
type gitEvent struct {
	kind    eventKind
	changes map[string]git.Change
}

type eventKind int

const (
	checkedOut eventKind = iota // git brought it, and overwrote no uncommitted work
	brought                     // git brought it
	leftBehind                  // a commit that HEAD then left: its author had written it
	discarded                   // an agent has left its own commits, which may hold the user's work
	popped                      // git brought it, whatever a command then did to it
	stashed                     // its author had written it, and then took it away
)

type gitActivities []*gitActivity

// stashing is what the commands' texts say. git leaves no sign of an apply, nor one that tells a pop from a drop.
type stashing struct{ uses, pops bool }

// mostStashes bounds how many stashes are tried for a command that may have applied one.
const mostStashes = 4

// readGit returns an activity for each repository that the last scan knew.
func (s *scan) readGit(ctx context.Context, known map[string]gitState) (activities gitActivities) {
	var stashing stashing
	for _, tool := range s.tools() {
		stashing.uses = stashing.uses || tool.UsesStash
		stashing.pops = stashing.pops || tool.PopsStash
	}
	for _, root := range slices.Sorted(maps.Keys(known)) {
		a := &gitActivity{repository: git.At(root), was: known[root]}
		if a.repository == nil {
			continue
		}
		if err := a.read(ctx, stashing, s.duringCommand); err != nil {
			slog.Warn("git does not tell what it did", "repository", root, "cause", err)
			a = &gitActivity{repository: a.repository, unread: true}
		}
		activities = append(activities, a)
	}
	return activities
}

// doubtUnread makes a tool's writes unsure where it is not known which of them git brought.
func (s *scan) doubtUnread(activities gitActivities) {
	for _, a := range activities {
		for path, t := range s.trails {
			if a.unread && t.author.tool != nil && policy.Within(path, a.repository.Root) {
				t.author.Author = history.Unsure
				t.author.mayBeGits = true
			}
		}
	}
}

// readClones returns an activity for each clone or worktree that was made since the last scan.
func (s *scan) readClones(ctx context.Context, all []*git.Repository, known map[string]gitState) gitActivities {
	var clones gitActivities
	for _, repository := range all {
		if _, isKnown := known[repository.Root]; isKnown || s.since.IsZero() {
			continue
		}
		moves, _, _ := repository.Reflog(ctx, "") // without them it is like any new folder
		if len(moves) == 0 || moves[0].Old != "" || moves[0].Time.Before(s.since) {
			continue
		}
		a := &gitActivity{repository: repository}
		a.was.Stashes, _ = repository.Stashes(ctx) // a worktree shares them
		if a.read(ctx, stashing{}, s.duringCommand) == nil {
			clones = append(clones, a)
		}
	}
	return clones
}

func (a *gitActivity) read(ctx context.Context, stashing stashing, duringCommand func(git.Move) bool) (err error) {
	if a.moves, a.is.Mark, err = a.repository.Reflog(ctx, a.was.Mark); err != nil {
		return err
	}
	if a.is.Stashes, err = a.repository.Stashes(ctx); err != nil {
		return err
	}
	a.is.Stopped = a.repository.Stopped()
	if a.is.Stopped {
		a.is.Merging = a.was.Merging
	}
	add := func(kind eventKind, ranges ...[2]string) {
		event := gitEvent{kind, map[string]git.Change{}}
		for _, trees := range ranges {
			if err == nil && trees[0] != trees[1] {
				var changes map[string]git.Change
				changes, err = a.repository.Diff(ctx, trees[0], trees[1])
				maps.Copy(event.changes, changes)
			}
		}
		if len(event.changes) > 0 {
			a.events = append(a.events, event)
		}
	}
	addStash := func(kind eventKind, id string) { add(kind, [2]string{id + "^1", id}, [2]string{"", id + "^3"}) }

	made := without(a.is.Stashes, a.was.Stashes)
	slices.Reverse(made)
	// `git stash` leaves a reset to the same commit in the reflog, which gives its place among the other moves.
	isStash := func(move git.Move) bool { return move.Old == move.New && strings.HasPrefix(move.Message, "reset:") }
	for marks := countFunc(a.moves, isStash); len(made) > marks; made = made[1:] {
		addStash(stashed, made[0])
	}
	a.is.ByAgents = a.was.ByAgents
	for i := 0; i < len(a.moves); i++ {
		move := a.moves[i]
		start := a.is.follow(move, duringCommand(move))
		add(discarded, [2]string{move.Old, start})
		switch {
		case isStash(move) && len(made) > 0:
			addStash(stashed, made[0])
			made = made[1:]
		case move.IsCommit && slices.ContainsFunc(a.moves[i:], leavesCommit):
			add(leftBehind, [2]string{move.Old, move.New})
		case leavesCommit(move):
			for i+1 < len(a.moves) && leavesCommit(a.moves[i+1]) {
				i++ // only where a row of moves ends matters, as in a rebase
				a.is.ByAgents = nil
			}
			kind := checkedOut
			if slices.ContainsFunc(a.moves, git.Move.IsReset) {
				kind = brought
			}
			add(kind, [2]string{start, a.moves[i].New})
		}
	}
	applied := without(a.was.Stashes, a.is.Stashes)
	kind := brought
	if stashing.pops && len(applied) == 1 {
		kind = popped
	}
	if stashing.uses && len(applied) == 0 {
		applied = a.is.Stashes
	}
	for _, id := range applied[:min(len(applied), mostStashes)] {
		addStash(kind, id)
	}
	a.mayClash = len(applied) > 0 || a.is.Stopped && (!a.was.Stopped || len(a.moves) > 0)
	return err
}

// follow brings ByAgents over a move. It returns the commit from which the move is git's work.
func (s *gitState) follow(move git.Move, duringCommand bool) (start string) {
	row := s.ByAgents
	if len(row) == 0 || row[len(row)-1] != move.Old {
		row = []string{move.Old}
	}
	switch {
	case move.Old == move.New:
	case move.IsCommit && duringCommand:
		s.ByAgents = append(slices.Clip(row), move.New)
	case (move.IsReset() || strings.HasPrefix(move.Message, "checkout:")) && duringCommand:
		s.ByAgents = row[:max(0, slices.Index(row, move.New))+1]
		return s.ByAgents[len(s.ByAgents)-1]
	default:
		s.ByAgents = nil
	}
	return move.Old
}

func leavesCommit(move git.Move) bool {
	return !move.IsCommit && move.Old != move.New && move.New != ""
}

func countFunc[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool { return slices.Contains(some, id) })
}

// putAwayPaths returns the files that may have been written and restored since the last scan.
func (activities gitActivities) putAwayPaths() (paths []string) {
	for _, a := range activities {
		for _, event := range a.events {
			if event.kind == leftBehind || event.kind == stashed || event.kind == popped {
				paths = slices.AppendSeq(paths, maps.Keys(event.changes))
			}
		}
	}
	return paths
}

// duringCommand reports whether a command may have made a move. The scan before it has read all earlier ones.
func (s *scan) duringCommand(move git.Move) bool { return s.authorOf(s.project, move.Time).tool != nil }

func (s *scan) commitsOfCommands(a *gitActivity) (ids []string) {
	for _, move := range a.moves {
		if move.IsCommit && s.duringCommand(move) {
			ids = append(ids, move.New)
		}
	}
	return ids
}

// gitStates returns where the next scan is to go on in each repository.
func gitStates(ctx context.Context, repositories []*git.Repository, activities gitActivities) map[string]gitState {
	states := map[string]gitState{}
	for _, a := range activities {
		if !a.unread {
			states[a.repository.Root] = a.is
		}
	}
	for _, repository := range repositories {
		if _, isRead := states[repository.Root]; !isRead {
			stashes, _ := repository.Stashes(ctx) // the next scan reports it
			states[repository.Root] = gitState{Mark: repository.Mark(), Stashes: stashes, Stopped: repository.Stopped()}
		}
	}
	return states
}

var byGit = author{Author: history.ByGit}

// A gitReader gives a repository's files as states.
type gitReader struct {
	*git.Objects
	limit int64
	index func() map[string]git.IndexEntry
}

func (r gitReader) offer(change git.Change) (o offer, ok bool) {
	var foundBefore, foundAfter bool
	o.before, foundBefore = r.state(change.Before)
	o.after, foundAfter = r.state(change.After)
	return o, foundBefore && foundAfter
}

func (r gitReader) state(blob git.Blob) (snapshot.State, bool) {
	if blob.ID == "" {
		return snapshot.State{}, true
	}
	data, found, _ := r.Read(blob.ID, r.limit) // one that is too large, or not fetched, offers nothing
	return snapshot.State{Exists: true, Bytes: data, Mode: blob.Mode}, found
}

// isCheckoutOf reports whether git has written a blob to a file, and nobody has since. With a filter at work, that is
// the only way to know what the blob looks like on disk.
func (r gitReader) isCheckoutOf(path string, blob git.Blob) bool {
	entry := r.index()[path]
	stamp, err := snapshot.StampOf(path)
	return err == nil && blob.ID != "" && entry.ID == blob.ID && entry.Size == stamp.Size &&
		entry.Modified.Equal(time.Unix(0, stamp.Modified))
}

func (s *scan) followGit(ctx context.Context, a *gitActivity) {
	reader := gitReader{a.repository.Objects(ctx), s.rules.Limits.FileBytes, nil}
	defer reader.Close()
	reader.index = sync.OnceValue(func() map[string]git.IndexEntry {
		index, _ := a.repository.Index(ctx) // without it, less is git's
		return index
	})
	for _, event := range a.events {
		s.followEvent(event, a, reader)
	}
	s.steps.next()
	if a.mayClash {
		s.followStop(a, reader)
	}
	if a.was.Stopped && !a.is.Stopped {
		s.followAbort(a, reader)
	}
}

func (s *scan) followEvent(event gitEvent, a *gitActivity, reader gitReader) {
	s.steps.next()
	takenAway := map[string]snapshot.State{}
	for _, path := range slices.Sorted(maps.Keys(event.changes)) {
		t := s.trails[path]
		if t == nil || t.state == t.found && event.kind == brought {
			continue
		}
		o, ok := reader.offer(event.changes[path])
		switch {
		case !ok:
		case !o.after.Exists && event.kind != stashed && a.isRenamedByUser(t):
			// A move must be one step, or its changes are lost.
		case event.kind == stashed:
			t.moveTo(t.like(o.after), t.author, &s.steps)
			takenAway[path] = o.before
		case event.kind == popped:
			t.moveTo(t.accept(o, t.state == t.found), byGit, &s.steps)
		case event.kind == discarded:
			t.moveTo(t.accept(o, false), t.author, &s.steps)
		case event.kind == leftBehind:
			t.moveTo(t.accept(o, true), t.author, &s.steps)
		case event.kind == checkedOut && !sameText(t.found, o.after) &&
			reader.isCheckoutOf(path, event.changes[path].After):
			t.moveTo(t.found, byGit, &s.steps)
		default:
			t.moveTo(t.accept(o, false), byGit, &s.steps)
		}
	}
	s.steps.next()
	for _, path := range slices.Sorted(maps.Keys(takenAway)) {
		t := s.trails[path]
		t.moveTo(t.like(takenAway[path]), t.author, &s.steps)
	}
}

// isRenamedByUser reports whether the user seems to have given a file a name that git has not touched.
func (a *gitActivity) isRenamedByUser(t *trail) bool {
	return t.movedTo != nil && t.author.tool == nil && !slices.ContainsFunc(a.events, func(event gitEvent) bool {
		_, isGits := event.changes[t.movedTo.path]
		return isGits
	})
}

// followStop gives git what a merge had written when it stopped: its conflicts, and what it has staged.
func (s *scan) followStop(a *gitActivity, reader gitReader) {
	for _, path := range slices.Sorted(maps.Keys(s.trails)) {
		t := s.trails[path]
		entry, isIndexed := reader.index()[path]
		switch {
		case t.state == t.found || !strings.HasPrefix(path, a.repository.Root):
			continue
		case entry.Unmerged && !slices.Contains(a.was.Merging, path):
			t.moveTo(t.found, byGit, &s.steps)
		case a.is.Stopped:
			data, inHead, _ := reader.File("HEAD", path, reader.limit)
			staged, ok := reader.state(entry.Blob)
			if !ok || !isIndexed && !inHead {
				continue
			}
			t.moveTo(t.accept(offer{snapshot.State{Exists: inHead, Bytes: data}, staged}, false), byGit, &s.steps)
		default:
			continue
		}
		a.is.Merging = append(a.is.Merging, path)
	}
}

// followAbort gives git the files of a stopped merge that are again as HEAD has them, with no commit made.
func (s *scan) followAbort(a *gitActivity, reader gitReader) {
	if slices.ContainsFunc(a.moves, func(move git.Move) bool { return move.IsCommit }) {
		return
	}
	for _, path := range a.was.Merging {
		if t := s.trails[path]; t != nil {
			data, inHead, _ := reader.File("HEAD", path, reader.limit)
			if sameText(t.found, snapshot.State{Exists: inHead, Bytes: data}) {
				t.moveTo(t.found, byGit, &s.steps)
			}
		}
	}
}
