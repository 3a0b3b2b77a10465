package changes

// This file applies the history's transactions to the files' changes.

import (
	"cmp"
	"log/slog"
	"math"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// fold applies one transaction. What it made counts as the user's own if it is Kept.
func (u *update) fold(entry history.Entry) {
	arrivals := map[int]bool{}
	for _, file := range entry.Files {
		arrivals[file.MovedTo-1] = true
	}
	for i, file := range entry.Files {
		if arrivals[i] || entry.Kept && u.load(file.Path).IsEmpty() {
			continue
		}
		if err := u.foldFile(entry, i); err != nil {
			slog.Warn("a change cannot be listed", "transaction", entry.ID, "cause", err)
		}
	}
}

func (u *update) foldFile(entry history.Entry, index int) error {
	recorded := entry.Files[index]
	before, after, err := u.texts(entry, index)
	if err != nil {
		return err
	}
	if recorded.Deleted {
		before, after = after, "" // with any typing that its buffer had
	}
	path := recorded.Path
	if recorded.MovedTo > 0 {
		index = recorded.MovedTo - 1
		if _, after, err = u.texts(entry, index); err != nil {
			return err
		}
		path = entry.Files[index].Path
	}
	by := Author{
		Transaction: entry.ID, Index: index, Time: entry.Time,
		Agent: entry.Agent, Explanation: entry.Explanation, Turn: cmp.Or(entry.Turn, entry.ID),
	}
	f := u.followTo(u.withText(u.load(recorded.Path), before), Current{Text: before, Exists: !recorded.Created})
	switch {
	case entry.Kept && recorded.MovedTo == 0:
		f = f.followTo(Current{Text: after, Exists: !recorded.Deleted})
	case entry.Kept:
		f = f.Follow(after, true).renamed(path)
	case recorded.MovedTo > 0:
		f = f.Write(after, by).moved(path, by)
	case recorded.Deleted:
		f = f.Write("", by).deleted(by)
	case recorded.Created:
		f = f.Write(after, by).created(by)
	default:
		f = f.Write(after, by)
	}
	// A moved file that is deleted is missed under its former name, unless that has been taken.
	if f.Deleted && f.MovedFrom != "" && u.load(f.MovedFrom).IsEmpty() {
		f = f.renamed(f.MovedFrom)
	}
	if f.Path != recorded.Path {
		u.put(File{Path: recorded.Path})
	}
	u.put(f)
	return nil
}

// texts returns a file's text before and after a transaction. A binary file has none.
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

// followTo returns the file after the user has made it what it is now.
func (f File) followTo(now Current) File {
	if now.Exists == f.Deleted { // they have deleted it, or brought it back
		return File{Path: f.Path, Text: now.Text}
	}
	return f.Follow(now.Text, !now.Typed)
}

func (f File) renamed(path string) File {
	if f.Path = path; f.MovedFrom == path {
		f.MovedFrom = ""
	}
	return f
}

func (f File) moved(path string, by Author) File {
	if !f.HasOperation() {
		f.MovedFrom, f.Operation = f.Path, by
	}
	return f.renamed(path)
}

func (f File) deleted(by Author) File {
	isNothingLost := f.Created && len(f.Hunks) == 0
	f.Created, f.Deleted, f.Operation = false, !isNothingLost, by
	return f
}

func (f File) created(by Author) File {
	f.Created, f.Deleted, f.Operation = !f.Deleted, false, by
	return f
}
