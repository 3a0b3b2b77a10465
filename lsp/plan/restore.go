package plan

// This file plans undo, revert and rewind, for which package changes has said what each file is to become.

import (
	"cmp"
	"io/fs"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
)

// A Restoration is one file's way back.
type Restoration struct {
	From, To int // the indexes of its names now and afterwards

	Existed bool
	Listed  string // the text that it was worked out from

	Exists bool
	Text   string
	Mode   fs.FileMode // unless 0
	Exact  *disk.File  // if set, it gets these very bytes, and this mode

	Count    int      // of changes; 0 for as many as there are hunks
	Cautions []string // each with a %s for the file's name
}

// Leaves reports whether the file gives up its present name.
func (r Restoration) Leaves() bool { return r.Existed && (!r.Exists || r.From != r.To) }

func (r Restoration) arrives() bool { return r.Exists && (!r.Existed || r.From != r.To) }

// Restore returns the plan for the restorations, moved over what has happened to the files since they were worked out.
func Restore(restorations []Restoration, files []*File) (Plan, error) {
	p := Unchanged(files)
	vacated, claimed := map[int]bool{}, map[int]int{}
	for _, r := range restorations {
		if r.Leaves() {
			vacated[r.From] = true
			p[r.From].Present = false
		}
		if r.arrives() {
			claimed[r.To]++
		}
	}
	for _, r := range restorations {
		source, target := p[r.From], p[r.To]
		hunks, err := r.hunks(source.File)
		if err != nil {
			return nil, source.Blame(err)
		}
		isTaken := r.arrives() && (target.File.Exists && !vacated[r.To] || claimed[r.To] > 1)
		switch {
		case !r.Exists:
			target = source
		case isTaken && r.Existed && target.File.Text == edits.Apply(source.File.Text, hunks):
			target = source // `git checkout` has brought the former name back
		case isTaken:
			return nil, target.Blame(inTheWay(target.File))
		case r.arrives() && r.Existed && !target.File.Exists && claimed[r.From] == 0:
			target.MoveFrom(source)
			r.fill(target, hunks)
		case r.arrives():
			r.replace(target, source.File, hunks)
			source.Count = max(1, source.Count)
		default:
			r.fill(target, hunks)
		}
		target.Count = cmp.Or(r.Count, len(hunks))
		target.Cautions = append(target.Cautions, r.Cautions...)
	}
	return p, nil
}

// hunks returns the restoration as hunks of the file's text now.
func (r Restoration) hunks(file *File) ([]edits.Edit, error) {
	if !r.Existed {
		return nil, nil
	}
	isWhole := !r.Exists || r.Exact != nil
	hunks, ok := diff.Merge3(r.Listed, diff.Lines(r.Listed, r.Text), file.Text)
	if !file.Exists || !ok || isWhole && file.Text != r.Listed {
		return nil, Overlapped(file)
	}
	return hunks, nil
}

func (r Restoration) fill(p *Proposal, hunks []edits.Edit) {
	p.Hunks, p.Like = hunks, r.Exact
	if source := p.Source(); r.Exact == nil && source.HasFile() && source.Disk.Mode != r.Mode {
		p.Mode = r.Mode
	}
}

// replace puts the file where it cannot be moved: under a name that another file leaves, or from nothing.
func (r Restoration) replace(p *Proposal, source *File, hunks []edits.Edit) {
	p.Like = r.Exact
	if r.Exact != nil {
		p.Propose(r.Exact.Text)
		return
	}
	p.Propose(edits.Apply(source.Text, hunks))
	if p.File.Buffer == nil && source.Buffer == nil {
		p.Like = source.Disk
	}
	if r.Mode != 0 {
		p.Mode = r.Mode
	}
}

func inTheWay(file *File) error {
	if file.Buffer != nil && !file.HasFile() {
		return Conflict(file, "is still open in the editor; nothing was changed").Hint("Ask the user to close it.")
	}
	return Conflict(file, "has been created again since; nothing was changed").Hint("Move that file away first.")
}
