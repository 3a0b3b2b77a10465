package agents

// This file takes out of a tool's writes what others changed while it ran: the user, emend, or another agent.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// An otherChange is a change to a file that the tool did not make.
type otherChange struct {
	path          string
	time          time.Time
	before, after *disk.File // nil if they are not known
	// mayBeAbsent is set for a change that need not have reached the file, such as one to a buffer.
	mayBeAbsent bool
}

// leaveOut makes the change part of what the file was before. In doubt it leaves nothing to the tool, since a
// revert would otherwise take back someone else's work.
func (w *write) leaveOut(change otherChange) {
	if w.before == nil || sameContent(w.before, w.now) && change.mayBeAbsent {
		return
	}
	if change.before == nil || change.after == nil {
		w.before = nil
		return
	}
	if !change.before.Exists || !change.after.Exists || !w.before.Exists {
		if !change.mayBeAbsent || change.after.Exists == w.now.Exists {
			w.before = &disk.File{
				Path: w.before.Path, Text: change.after.Text, Exists: change.after.Exists,
				Encoding: w.now.Encoding, Mode: cmp.Or(w.now.Mode, w.before.Mode, 0o644),
			}
		}
		return
	}
	from, to := change.before.Text, change.after.Text
	if ending := edits.LineEnding(w.before.Text); ending != edits.LineEnding(from) { // as an editor has them
		from, to = edits.WithLineEnding(from, ending), edits.WithLineEnding(to, ending)
	}
	hunks := diff.Lines(from, to)
	if change.mayBeAbsent {
		if missing, ok := diff.Merge3(from, hunks, w.now.Text); ok && len(missing) > 0 {
			return
		}
	}
	moved, ok := diff.Merge3(from, hunks, w.before.Text)
	if !ok {
		w.before = nil
		return
	}
	w.before = &disk.File{
		Path: w.before.Path, Text: edits.Apply(w.before.Text, moved), Exists: true,
		Encoding: w.before.Encoding, Mode: w.before.Mode,
	}
}

func (h *hook) leaveOutOthers(n *note, writes map[string]*write) error {
	if len(writes) == 0 {
		return nil
	}
	changes, err := h.recordedSince(n, writes)
	if err != nil {
		return err
	}
	for _, s := range records[save](h.history, saveKind, "") {
		if writes[s.Path] != nil && s.Time.After(n.Time) {
			changes = append(changes, otherChange{s.Path, s.Time, h.stored(s.Before), h.stored(s.After), false})
		}
	}
	slices.SortStableFunc(changes, func(a, b otherChange) int { return a.time.Compare(b.time) })
	for _, change := range changes {
		writes[change.path].leaveOut(change)
	}

	for _, other := range records[note](h.history, noteKind, "") {
		if other.Session == n.Session || time.Since(other.Time) > toolPatience {
			continue
		}
		for path := range writes {
			if !n.names(path) && other.names(path) && other.willFind(path) {
				delete(writes, path)
			}
		}
	}
	return nil
}

// recordedSince returns what the history's entries since the note did to the files.
func (h *hook) recordedSince(n *note, writes map[string]*write) ([]otherChange, error) {
	var changes []otherChange
	for entry, err := range h.history.Since(n.Seq) {
		if err != nil {
			return nil, err
		}
		for i, file := range entry.Files {
			w := writes[file.Path]
			if w == nil || w.before == nil {
				continue
			}
			change := otherChange{path: file.Path, time: entry.Time, mayBeAbsent: file.Buffer}
			if before, after, err := h.disk.Texts(entry, i, w.now.Text); err == nil {
				change.before, change.after = before, &disk.File{Text: after, Exists: true}
				if file.Deleted {
					change.after = new(disk.File)
				}
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// names reports whether the tool was aimed at the file. While two agents' tools run, nothing else tells whose
// write it is.
func (n *note) names(path string) bool {
	if n.Command == "" {
		_, named := n.Files[path]
		return named
	}
	return strings.Contains(n.Command, filepath.Base(path))
}

// willFind reports whether the file's present state is news to the note.
func (n *note) willFind(path string) bool {
	if noted, ok := n.Files[path]; ok {
		return noted.Stamp != stampOf(path)
	}
	return n.Git != nil && repositoryOf(filepath.Dir(path)) == n.Git.Repository
}

// A save is the user's own write of a file while some agent's tool ran.
type save struct {
	Path          string
	Time          time.Time
	Before, After string // versions
}

func (h *hook) stored(version string) *disk.File {
	text, err := h.history.Text(version)
	if err != nil {
		return nil
	}
	return &disk.File{Text: text, Exists: true}
}

// NoteSave keeps an editor's save of a file from being taken for the work of a tool that is running. While none
// is, it costs one look into a folder. before is the text of the last save or load, if that is known.
func NoteSave(ctx context.Context, rules *policy.Policy, path string, before *string, after string) error {
	store := history.Open(rules.Home)
	var watched bool
	for _, n := range records[note](store, noteKind, "") {
		_, named := n.Files[path]
		watched = watched || (named || n.Git != nil) && reachable(rules, n.Roots, path)
	}
	if !watched || before != nil && *before == after || len(ignored(ctx, []string{path})) > 0 {
		return nil
	}
	s := save{Path: path, Time: time.Now()}
	var errBefore, errAfter error
	if before != nil {
		s.Before, errBefore = store.PutText(*before)
	}
	s.After, errAfter = store.PutText(after)
	// A save without its texts still keeps the file out of the agent's changes.
	err := store.Put(saveKind, fmt.Sprint(s.Time.UnixNano(), path), s, s.Before, s.After)
	return errors.Join(errBefore, errAfter, err)
}
