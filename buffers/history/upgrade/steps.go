package upgrade

// This file converts each entry and each journal by itself.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"emend/buffers/disk"
	"emend/buffers/git"
	"emend/buffers/history"
)

// A step is a transaction of the older history. Its Seq is that of the older index, or 0.
type step struct {
	history.Entry        // without its edits, which would not all fit in memory
	folder, name  string // of its file; "" if that is lost
}

func (s *step) isJournal() bool { return s.folder == "journal" }

// isListed reports whether the index needs a line for the step. Recovery adds that of a journal.
func (s *step) isListed() bool { return !s.isJournal() || s.Seq != 0 }

// convertSteps returns the steps in the order in which they landed, with the unfinished ones last.
func (c *converter) convertSteps(ctx context.Context, index string) ([]*step, error) {
	byID := map[string]*step{}
	for _, folder := range []string{"journal", "entries"} {
		names, err := c.names(folder)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			id, _, _ := strings.Cut(name, ".") // in format 1, the locks of a journal's owner follow
			if history.IsID(id) {
				byID[id] = &step{Entry: history.Entry{ID: id}, folder: folder, name: name}
			}
		}
	}
	oldest := "~"
	for id := range byID {
		oldest = min(oldest, id)
	}
	for id, seq := range history.ListedAt(index) {
		if byID[id] == nil && id > oldest { // format 2 pruned the oldest first, so this one is lost
			byID[id] = &step{Entry: history.Entry{ID: id, Damage: history.ErrDamaged}}
		}
		if byID[id] != nil {
			byID[id].Seq = seq
		}
	}
	steps := inOrder(byID)
	if err := inParallel(ctx, steps, c.convertStep); err != nil {
		return nil, err
	}
	// An interrupted conversion may have left these. It would write them again.
	isAdded := func(s *step) bool { return s.Command == history.Prompt || history.IsKeep(s.ID) }
	return slices.DeleteFunc(steps, isAdded), nil
}

// inOrder goes by the index, and puts the entries that it lacks where their times say.
func inOrder(byID map[string]*step) (steps []*step) {
	var listed, unlisted, unfinished []string
	for id, s := range byID {
		switch {
		case s.Seq != 0:
			listed = append(listed, id)
		case s.isJournal():
			unfinished = append(unfinished, id)
		default:
			unlisted = append(unlisted, id)
		}
	}
	slices.SortFunc(listed, func(a, b string) int { return cmp.Compare(byID[a].Seq, byID[b].Seq) })
	slices.Sort(unfinished)
	for _, id := range append(history.InsertByTime(listed, unlisted), unfinished...) {
		steps = append(steps, byID[id])
	}
	return steps
}

// convertStep rewrites a step's file, unless that has been done. A damaged one stays as it is, and so stays damaged.
func (c *converter) convertStep(s *step) error {
	if s.name == "" {
		return nil
	}
	path := c.Path(s.folder, s.name)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	entry, committed, damage := history.Decode(string(data))
	var old *format1Entry
	if isFormat1(string(data)) {
		old, damage = decodeFormat1(string(data))
		entry, committed = old.Entry, old.committed
	}
	isSound := committed && damage == nil || s.isJournal() && (damage == nil || errors.Is(damage, history.ErrCut))
	if !isSound || entry.ID != s.ID {
		s.Damage = history.ErrDamaged
		return os.Rename(path, c.Path(s.folder, s.ID))
	}
	if entry.Project == "" {
		entry.Project = c.projectOf(entry)
		if old != nil {
			err = c.completeFormat1(&entry, old.bases)
		} else {
			c.completeFormat2(&entry)
		}
		if err != nil {
			return err
		}
		if err := c.put(s, entry, committed); err != nil {
			return err
		}
	}
	entry.Seq, entry.Files = s.Seq, withoutCopies(entry.Files)
	for i := range entry.Files {
		entry.Files[i].Delta = history.Delta{}
	}
	s.Entry = entry
	return nil
}

func (c *converter) put(s *step, entry history.Entry, committed bool) error {
	if !s.isJournal() {
		return c.PutEntry(entry)
	}
	if err := c.PutJournal(entry, committed); err != nil || s.name == s.ID {
		return err
	}
	return os.Remove(c.Path(s.folder, s.name))
}

// withoutCopies leaves out each FILE.bak, as a reader of the history does.
func withoutCopies(files []history.File) []history.File {
	return slices.DeleteFunc(files, func(file history.File) bool { return file.Disk.Beside })
}

// projectOf is never "", so a project tells a converted entry from an older one.
func (c *converter) projectOf(entry history.Entry) string {
	if len(entry.Files) == 0 {
		return filepath.Clean(c.Path())
	}
	folder := filepath.Dir(entry.Files[0].Path)
	if repository := git.Around(folder); repository != nil {
		return repository.Root
	}
	return folder
}

// completeFormat2 gives an entry its author, and what format 2 had in records of their own.
func (c *converter) completeFormat2(entry *history.Entry) {
	// Kept stood for the user's own work too. When a person undid an undo or a revert, it was not set.
	isEditorsUser := strings.HasPrefix(entry.Caller, "editor-") && strings.HasSuffix(entry.Caller, "/user")
	isPerson := entry.Caller == "cli" || isEditorsUser
	if entry.Command == "revert" || entry.Undoes != "" && (entry.Kept || isPerson) {
		entry.Author, entry.Kept = history.ByUser, false
	}
	if entry.Command == "record_writes" {
		entry.Command = history.Scan
	}
	for i, file := range entry.Files {
		if file.Buffer {
			// Without the record, undo refuses an edit that is gone and names the way past it.
			_, _ = c.Get("saved", entry.ID+"\n"+file.Path, &entry.Files[i].Saved)
		}
	}
}

// contents returns one file of a converted step before and after it. now is the file's text, if that is known.
func (c *converter) contents(s *step, index int, now string) (before, after *disk.File, err error) {
	data, err := os.ReadFile(c.Path(s.folder, s.ID))
	if err != nil {
		return nil, nil, err
	}
	entry, _, err := history.Decode(string(data))
	if err != nil {
		return nil, nil, err
	}
	entry.Files = withoutCopies(entry.Files)
	return c.disk.Contents(entry, index, now)
}

// names lists a folder of the history, sorted. A missing one is empty.
func (c *converter) names(folder string) (names []string, err error) {
	files, err := os.ReadDir(c.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names, err
}

// inParallel lets one flush of the file system's own journal serve many fsyncs.
func inParallel[T any](ctx context.Context, items []T, work func(T) error) error {
	var group errgroup.Group
	group.SetLimit(16)
	for _, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(item)
		})
	}
	return group.Wait()
}
