package changes

// This file carries a file's changes through its deletion, creation and move.

import "slices"

// lastState is a file as it was when it was deleted. Its hunks are changes again if the file comes back.
type lastState struct {
	Text  Text
	Hunks []Hunk
}

// followTo returns the file after the user has made it what it is now.
func (f File) followTo(now Current) File {
	switch {
	case now.Exists && f.Deleted:
		return f.undeleted().Follow(now.Text, !now.Typed)
	case !now.Exists && f.IsRecreated() && len(f.Hunks) > 0: // that leaves the agent's earlier deletion
		return f.undeleted().deleted(f.Operation)
	case !now.Exists && !f.Deleted:
		return File{Path: f.Path}
	}
	return f.Follow(now.Text, !now.Typed)
}

// deleted returns the file with one hunk, which removes all of its base.
func (f File) deleted(by Author) File {
	base := f.Base()
	if f.Created && base == "" {
		return File{Path: f.Path}
	}
	next := File{Path: f.Path, Deleted: true, MovedFrom: f.MovedFrom, Operation: by}
	if len(f.Hunks) > 0 {
		next.Last = &lastState{Text(f.Text), f.Hunks}
	}
	if base != "" {
		h := Hunk{ID: by.hunkID(0), Old: Text(base)}
		h.Revisions = f.ancestryOf(f.Hunks).revise(versionOf(h.Old, ""), &by)
		next.Hunks = []Hunk{h}
	}
	return next
}

// undeleted returns the file as it was before its deletion.
func (f File) undeleted() File {
	if f.Last == nil {
		return File{Path: f.Path, Text: f.Base()}
	}
	return File{Path: f.Path, Text: string(f.Last.Text), Hunks: f.Last.Hunks}
}

func (f File) created(text string, by Author) File {
	if f.Deleted {
		next := f.undeleted().Write(text, by)
		next.Recreation, next.Operation, next.Last = by, f.Operation, f.Last
		return next
	}
	f = f.Write(text, by)
	f.Created, f.Operation = true, by
	return f
}

func (f File) moved(path string, by Author) File {
	if !f.HasOperation() {
		f.MovedFrom, f.Operation, f.Recreation = f.Path, by, Author{}
	}
	return f.renamed(path)
}

func (f File) renamed(path string) File {
	if f.Path = path; f.MovedFrom == path {
		f.MovedFrom = ""
	}
	return f
}

// splitMove tells a move as the deletion of the former name and the creation of the new one.
func (f File) splitMove() (former, created File) {
	by := f.Operation
	former = f.renamed(f.MovedFrom).deleted(by)
	created = File{Path: f.Path}.created(f.Text, by)
	for i := range created.Hunks { // there is one, unless the file is empty
		h := &created.Hunks[i]
		h.ID += ".new"
		h.Revisions[0].Edited = slices.ContainsFunc(f.Hunks, f.IsEdited)
	}
	return former, created
}
