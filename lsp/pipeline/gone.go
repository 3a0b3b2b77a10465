package pipeline

// This file tells whether a past transaction still stands in today's files.

import (
	"iter"
	"slices"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/plan"
)

// A record is what a past transaction did to one file.
type record struct {
	history.File
	index  int        // among the job's files
	before *disk.File // the file as it was
	after  string     // the text that it was given or, if it was deleted, that it had
	gone   bool       // today's file no longer has the change
}

// records fetches an entry's files from the history. indexes gives the job's file for each.
func (e *Engine) records(past *entryCache, entry pastEntry, indexes []int, files []*plan.File) ([]record, error) {
	records := make([]record, len(entry.Files))
	for i, file := range entry.Files {
		now := files[indexes[i]]
		before, after, err := e.disk.Texts(entry.Entry, i, now.Text)
		if err != nil {
			return nil, err
		}
		records[i] = record{File: file, index: indexes[i], before: before, after: after}
		records[i].gone = e.isGone(past, entry.ID, records[i], now)
	}
	for i, r := range records {
		if r.MovedTo > 0 { // a move is gone only if both of its names are as they were
			arrival := &records[r.MovedTo-1]
			wasMovedBack := arrival.index == r.index
			arrival.gone = wasMovedBack || arrival.gone && r.gone
			records[i].gone = arrival.gone
		}
	}
	return records, nil
}

func (e *Engine) isGone(past *entryCache, id string, r record, now *plan.File) bool {
	switch {
	case r.Created:
		return !now.Exists
	case r.MovedTo > 0:
		return now.Exists && isRelated(r.after, now.Text)
	case r.Deleted:
		return now.Exists && (sameText(now.Text, r.after) || sameText(now.Text, r.before.Text))
	case !now.Exists:
		// It may have been renamed, with the edit in it. It is gone if its creation is.
		for earlier, index := range past.earlierFiles(id, r.Path) {
			if earlier.Files[index].Created {
				return true
			}
		}
		return false
	case r.restoresMode(now) || r.restoresEncoding(now):
		return false
	case now.Text == r.before.Text || now.Text == r.after: // most often, and without a diff
		return now.Text == r.before.Text
	}
	inverse := diff.Lines(r.after, r.before.Text)
	if left, ok := diff.Merge3(r.after, inverse, now.Text); ok {
		return len(left) == 0
	}
	if isRestored(r, now.Text) {
		return true
	}
	edited := plan.SpansOf(inverse)
	for earlier := range e.earlierTexts(past, id, r.Path) {
		back := slices.DeleteFunc(diff.Lines(r.after, earlier), func(hunk edits.Edit) bool {
			return !plan.MeetsAny(plan.SpanOf(hunk), edited)
		})
		if left, ok := diff.Merge3(r.after, back, now.Text); ok && len(back) > 0 && len(left) == 0 {
			return true
		}
	}
	return false
}

// earlierTexts yields the texts that `:e!` or `git checkout` may bring a file back to: the one that
// was saved when a transaction changed unsaved typing, and those before each earlier transaction.
func (e *Engine) earlierTexts(past *entryCache, id, path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var version string
		if found, _ := e.history.Get(savedRecords, savedKey(id, path), &version); found {
			if saved, err := e.history.Text(version); err == nil && !yield(saved) {
				return
			}
		}
		for earlier, index := range past.earlierFiles(id, path) {
			if before, _, err := e.disk.Texts(earlier, index, ""); err != nil || !yield(before.Text) {
				return
			}
		}
	}
}

// savedRecords hold the version of a file's saved text, by transaction and path.
const savedRecords = "saved"

func savedKey(id, path string) string { return id + "\n" + path }

// noteSavedTexts remembers those of the buffers in which a transaction has changed unsaved typing.
func (e *Engine) noteSavedTexts(t transaction) {
	for _, l := range t.files {
		if l.change == nil || l.notOnDisk == nil || !l.File.Typed || !touchesTyping(l.Proposal) {
			continue
		}
		// Without the record, undo refuses an edit that is gone and names the way past it.
		if version, err := e.history.PutText(l.File.SavedText()); err == nil {
			_ = e.history.Put(savedRecords, savedKey(t.id, l.File.Place.Path), version, version)
		}
	}
}

// isRestored reports whether every line that a change replaced is back, although the lines beside
// it differ, as when `:e!` has dropped both the change and the typing next to it.
func isRestored(r record, now string) bool {
	forward := diff.Lines(r.before.Text, r.after)
	onlyInserts := func(hunk edits.Edit) bool { return hunk.Start == hunk.End }
	again, ok := diff.Merge3(r.before.Text, forward, now)
	return ok && len(again) == len(forward) && !slices.ContainsFunc(forward, onlyInserts)
}

func sameText(a, b string) bool { return len(diff.Rewrite(a, b)) == 0 }
