package changes

// This file applies the history's transactions to the files' changes.

import (
	"cmp"
	"log/slog"
	"math"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// revertCommand is how the history names a revert. Any other entry that is Kept and no undo was reviewed.
const revertCommand = "revert"

// fold applies one transaction. What it made counts as the user's own if it is Kept.
func (u *update) fold(entry history.Entry) {
	arrivals := map[int]bool{}
	for _, file := range entry.Files {
		arrivals[file.MovedTo-1] = true
	}
	for i, file := range entry.Files {
		var err error
		switch {
		case arrivals[i]:
		case file.MovedTo > 0:
			err = u.foldMove(entry, i)
		case file.Deleted:
			u.foldDeletion(entry, i)
		default:
			err = u.foldWrite(entry, i)
		}
		if err != nil {
			slog.Warn("a change cannot be listed", "transaction", entry.ID, "cause", err)
		}
	}
}

func authorOf(entry history.Entry, index int) Author {
	return Author{
		Transaction: entry.ID, Index: index, Time: entry.Time,
		Agent: entry.Agent, Explanation: entry.Explanation, Turn: cmp.Or(entry.Turn, entry.ID),
	}
}

// foldWrite applies an edit or a creation.
func (u *update) foldWrite(entry history.Entry, index int) error {
	path, creates := entry.Files[index].Path, entry.Files[index].Created
	ended := u.endedBy(entry.Undoes, path)
	// Whoever undoes the deletion of a file that an agent had created or moved, that is a change again.
	bringsOperationBack := creates && ended.File.HasOperation()
	isUsers := entry.Kept && !bringsOperationBack
	if isUsers && u.load(path).IsEmpty() && len(ended.Revisions) == 0 {
		return nil
	}
	before, after, err := u.texts(entry, index)
	if err != nil {
		return err
	}
	if creates && !isUsers {
		u.splitMoveFrom(path)
	}
	f := u.at(path, Current{Text: before, Exists: !creates})
	switch {
	case isUsers && !creates && entry.Undoes == "" && entry.Command != revertCommand:
		f = f.accept(after)
	case isUsers:
		u.noteEnded(entry.ID, f)
		f = ended.follow(f, after, authorOf(entry, index))
	case creates:
		f = f.created(after, authorOf(entry, index))
	default:
		next := f.Write(after, authorOf(entry, index))
		if len(next.Hunks) < len(f.Hunks) {
			u.noteEnded(entry.ID, f)
		}
		f = next
	}
	u.put(ended.credit(f, entry.ID))
	return nil
}

func (u *update) foldDeletion(entry history.Entry, index int) {
	path, by := entry.Files[index].Path, authorOf(entry, index)
	if entry.Kept && u.load(path).IsEmpty() {
		return
	}
	_, text, err := u.texts(entry, index) // with any typing that its buffer had
	f := u.at(path, Current{Text: text, Exists: true})
	if err != nil { // no backup was kept; the deletion is listed all the same
		f = File{Path: path, Created: u.load(path).Created, MovedFrom: u.load(path).MovedFrom}
	}
	u.noteEnded(entry.ID, f)
	if entry.Kept {
		u.put(f.followTo(Current{}))
		return
	}
	// A moved file that is deleted is missed under its former name.
	if f = f.deleted(by); f.MovedFrom != "" && u.load(f.MovedFrom).IsEmpty() {
		u.put(File{Path: path})
		f = f.renamed(f.MovedFrom)
	}
	u.put(u.endedBy(entry.Undoes, path).credit(f, entry.ID))
}

func (u *update) foldMove(entry history.Entry, departure int) error {
	arrival := entry.Files[departure].MovedTo - 1
	from, to := entry.Files[departure].Path, entry.Files[arrival].Path
	if !entry.Kept && u.load(from).MovedFrom != to {
		u.splitMoveFrom(to)
	}
	// One name has one base. So where either has a deleted file's, the move is a deletion and a creation.
	if former := u.load(from); u.load(to).Deleted || former.IsRecreated() || entry.Kept && former.IsEmpty() {
		u.foldDeletion(entry, departure)
		return u.foldWrite(entry, arrival)
	}
	_, after, err := u.texts(entry, arrival)
	if err != nil {
		return err
	}
	_, before, err := u.texts(entry, departure)
	if err != nil {
		return err
	}
	f, by := u.at(from, Current{Text: before, Exists: true}), authorOf(entry, arrival)
	if entry.Kept {
		u.noteEnded(entry.ID, f)
		f = f.Follow(after, true).renamed(to)
	} else {
		f = u.endedBy(entry.Undoes, to).credit(f.Write(after, by).moved(to, by), entry.ID)
	}
	u.put(File{Path: from})
	u.put(f)
	return nil
}

// at returns a file's changes as of what a transaction found there.
func (u *update) at(path string, found Current) File {
	f := u.withText(u.load(path), found.Text)
	stored := u.records[path]
	stored.File = f
	f, _ = u.follow(stored, found)
	return f
}

// splitMoveFrom gives up a move whose former name is being taken, since it could no longer be reverted as one.
func (u *update) splitMoveFrom(path string) {
	if u.movedTo == nil {
		u.movedTo = map[string]string{}
		for _, stored := range u.storedPaths() {
			u.load(stored)
		}
		for _, stored := range u.records {
			u.movedTo[stored.MovedFrom] = stored.Path
		}
	}
	if to, found := u.movedTo[path]; found && u.load(to).MovedFrom == path && !u.load(to).Deleted {
		// A move that has been committed meanwhile is no change any more.
		if f := u.at(to, Current{Text: u.withText(u.load(to), "").Text, Exists: true}); f.MovedFrom == path {
			former, created := f.splitMove()
			u.put(former)
			u.put(created)
		}
	}
}

// texts returns a file's text before and after a transaction.
func (u *update) texts(entry history.Entry, index int) (before, after string, err error) {
	file, after, err := u.disk.Texts(entry, index, "")
	if err != nil { // without a backup, the history can only lead back from today's text
		if now, readErr := disk.Read(entry.Files[index].Path, math.MaxInt32); readErr == nil {
			file, after, err = u.disk.Texts(entry, index, now.Text)
		}
	}
	if err != nil {
		return "", "", err
	}
	return TextOf(file.Text), TextOf(after), nil
}
