package agents

// This file finds what a tool has written since its note, and has it recorded.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/lsp/command"
)

// A write is a file that is no longer as it was noted.
type write struct {
	before, now *disk.File // with no before, it is only brought into its buffer
	movedFrom   string
}

// record records the writes since the note with that key, and then keeps the note or deletes it.
func (h *hook) record(ctx context.Context, key string, keep bool) error {
	n := new(note)
	if found, err := h.history.Get(noteKind, key, n); !found {
		return err
	}
	// Two hooks must not both take a write for their own. The second one finds it in the history.
	unlock, err := h.disk.Lock(ctx, []string{filepath.Join(h.Rules.Home, "hooks", history.VersionOf(n.Roots[0]))})
	if err != nil {
		return err
	}
	defer unlock()
	// The note is put away first, so that one that takes too long does not hold up every later hook.
	if n.Checked = true; keep {
		err = h.putNote(noteKind, key, n)
	} else {
		err = h.history.Delete(noteKind, key)
	}
	if err != nil {
		return err
	}
	writes, err := h.findWrites(ctx, n)
	if err != nil {
		return err
	}
	if err := h.leaveOutOthers(n, writes); err != nil {
		return err
	}
	return h.send(ctx, n, writes)
}

// findWrites returns the writes by their paths.
func (h *hook) findWrites(ctx context.Context, n *note) (map[string]*write, error) {
	writes := map[string]*write{}
	for path, noted := range n.Files {
		if n.isUntouched(path) {
			continue
		}
		if noted.Version == "" && !noted.Missing {
			if n.Command == "" {
				writes[path] = new(write)
			}
			continue
		}
		now, err := disk.ReadAny(path, h.Rules.Limits.FileBytes)
		if err != nil || now.Exists && history.VersionOf(now.Text) == noted.Version {
			continue // what cannot be read now, such as a link or a folder, is no change of text
		}
		before := &disk.File{Path: path, Exists: !noted.Missing, Encoding: noted.Encoding, Mode: noted.Mode}
		if before.Exists {
			if before.Text, err = h.history.Text(noted.Version); err != nil {
				return nil, err
			}
		}
		writes[path] = &write{before: before, now: now}
	}
	if n.Command == "" {
		return writes, nil
	}
	if n.Git != nil {
		if err := h.addGitWrites(ctx, n, writes); err != nil {
			return nil, err
		}
	}
	open, _ := h.Router.OpenFiles(n.Roots) // without the editors there is no buffer to bring anything into
	for _, path := range open {
		if writes[path] == nil && time.Unix(0, stampOf(path).Modified).After(n.Time.Add(-clockTick)) {
			writes[path] = new(write)
		}
	}
	return writes, nil
}

// pairMoves joins each created file with a deleted one that git names as its source, or that had its text.
func pairMoves(writes map[string]*write) {
	deleted := map[string]string{} // text → path
	paths := slices.Sorted(maps.Keys(writes))
	for _, path := range paths {
		if w := writes[path]; w.deletes() && w.before.Text != "" {
			deleted[w.before.Text] = path
		}
	}
	for _, path := range paths {
		w := writes[path]
		if w == nil {
			continue
		}
		source := w.movedFrom
		if w.movedFrom = ""; w.before == nil || w.before.Exists || !w.now.Exists {
			continue
		}
		if source = cmp.Or(source, deleted[w.now.Text]); writes[source].deletes() {
			w.before, w.movedFrom = writes[source].before, source
			delete(writes, source)
		}
	}
}

func (w *write) deletes() bool {
	return w != nil && w.before != nil && w.before.Exists && !w.now.Exists
}

func (h *hook) send(ctx context.Context, n *note, writes map[string]*write) (err error) {
	for path, w := range writes {
		w.movedFrom = cmp.Or(w.movedFrom, n.Moves[path])
	}
	pairMoves(writes)
	lostUnrecorded := sync.OnceValue(n.lostUnrecorded)
	var files []command.OutsideWrite
	for _, path := range slices.Sorted(maps.Keys(writes)) {
		w, file := writes[path], command.OutsideWrite{FilePath: path}
		switch {
		case w.before == nil || w.movedFrom == "" && sameContent(w.before, w.now):
		case !w.before.Exists:
			// An old file under a new name may be the only copy of a secret one, which a revert would delete.
			isOld := stampOf(path).Modified < n.Time.UnixNano()
			file.Created = !isOld || !lostUnrecorded()
		default:
			file.Encoding, file.Mode, file.MovedFrom = w.before.Encoding, w.before.Mode, w.movedFrom
			if file.Before, err = h.history.PutText(w.before.Text); err != nil {
				return err
			}
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil
	}
	caller := h.caller(n.Roots...)
	caller.Turn = n.Turn
	result := h.call(ctx, caller, "record_writes", object{"explanation": n.Explanation, "files": files})
	switch {
	case !result.Success:
		return errors.New("a tool's writes were not recorded: " + result.Message)
	case result.Message != "":
		return h.tell(result.Message)
	}
	return nil
}

func sameContent(a, b *disk.File) bool { return a.Exists == b.Exists && a.Text == b.Text }
