package changes

// This file remembers who had made the changes that a transaction may end, such as a revert. If that
// is undone, they come back as theirs, and not as the work of whoever undid it.

import (
	"log/slog"
	"slices"
)

const endedRecords = "changes-ended" // by transaction and path

// endedChanges is a file's changes just before a transaction.
type endedChanges struct {
	File      File                  // without its hunks
	Revisions map[string][]Revision // by the version that each hunk had
}

func (u *update) noteEnded(transaction string, f File) {
	if f.IsEmpty() {
		return
	}
	ended := endedChanges{f, map[string][]Revision{}}
	ended.File.Hunks = nil
	for _, h := range f.Hunks {
		ended.Revisions[f.version(h)] = h.Revisions
	}
	if err := u.history.Put(endedRecords, transaction+"\n"+f.Path, ended); err != nil {
		slog.Warn("an undo will not know who made the changes", "cause", err)
	}
}

// endedBy returns nothing for the transaction "".
func (u *update) endedBy(transaction, path string) (ended endedChanges) {
	if transaction != "" {
		_, _ = u.history.Get(endedRecords, transaction+"\n"+path, &ended) // without it, the undo is their author
	}
	return ended
}

// follow returns the file after the user's own transaction. Where that only takes back later work, so
// that every hunk is one that was there before, those are changes again.
func (e endedChanges) follow(f File, text string, by Author) File {
	if len(e.Revisions) > 0 && !f.Deleted {
		next := e.credit(f.Write(text, by), by.Transaction)
		if !slices.ContainsFunc(next.Hunks, func(h Hunk) bool { return h.Latest().Transaction == by.Transaction }) {
			return next
		}
	}
	return f.followTo(Current{Text: text, Exists: true})
}

// credit returns the file with what an undo has brought back ascribed to its first authors.
func (e endedChanges) credit(f File, undo string) File {
	f.Hunks = slices.Clone(f.Hunks)
	for i, h := range f.Hunks {
		if h.Latest().Transaction == undo && e.Revisions[f.version(h)] != nil {
			f.Hunks[i].Revisions = e.Revisions[f.version(h)]
		}
	}
	was := e.File
	isSameOperation := f.Operation.Transaction == undo && was.HasOperation() && was.Deleted == f.Deleted
	if isSameOperation || was.IsRecreated() && !f.HasOperation() {
		f.Operation, f.Recreation, f.Last = was.Operation, was.Recreation, was.Last
	}
	return f
}
