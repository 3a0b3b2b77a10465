package plan

// This file defines a plan, and moves one over what has changed since it was made.

import (
	"errors"
	"io/fs"
	"slices"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/edits/match"
	"emend/lsp/command"
)

// A Plan has one proposal for each of the files that it was made from, in their order.
type Plan []*Proposal

// A Proposal says what one file is to become.
type Proposal struct {
	File  *File
	Hunks []edits.Edit // of Base()

	Present   bool        // the file exists afterwards
	From      *File       // it is a copy of this file or, with Moved, its new name
	Moved     bool        // see From
	MovedAway bool        // the proposal for its new name reports for it
	Like      *disk.File  // it takes this file's encoding, mode and owner
	Mode      fs.FileMode // it is to have, unless 0

	origin // what the caller asked for

	Overtaken bool // the text changed after the plan was made
	Reviewed  bool
	retyped   bool // the user changed the proposal in the review
}

// An origin holds what a review and a result say about the parts behind a proposal.
type origin struct {
	part     int // the first that names the file
	Count    int // of edits; 0 if the file is only read
	Outcomes []match.Outcome
	Merged   bool // the caller's base was not the present text

	Sent          *string // the whole content, if the caller sent that
	Blind         bool    // it replaces a text that the caller is not known to have seen
	RemovesUnseen bool    // it removes lines that a partial read never showed
	MadeByMove    bool    // it is created to hold lines from another file

	// Cautions say what of the user's own a restoration may take with it. They make it ask.
	Cautions []string
}

// Unchanged returns the plan that leaves each file as it is.
func Unchanged(files []*File) Plan {
	p := make(Plan, len(files))
	for i, file := range files {
		p[i] = &Proposal{File: file, Present: file.Exists}
	}
	return p
}

// Clone copies the proposals, but not their files or hunks.
func (p Plan) Clone() Plan {
	clone := make(Plan, len(p))
	for i, original := range p {
		clone[i] = new(*original)
	}
	return clone
}

// Source returns the file whose text the hunks refer to.
func (p *Proposal) Source() *File {
	if p.From != nil {
		return p.From
	}
	return p.File
}

// Base returns the text that the hunks refer to.
func (p *Proposal) Base() string { return p.Source().Text }

// Text returns what the file is to hold.
func (p *Proposal) Text() string { return edits.Apply(p.Base(), p.Hunks) }

// Propose plans that the file hold exactly text.
func (p *Proposal) Propose(text string) {
	p.Present, p.MovedAway, p.Hunks = true, false, diff.Lines(p.Base(), text)
}

// MoveFrom plans that the file be the new name of another.
func (p *Proposal) MoveFrom(former *Proposal) {
	p.Present, p.From, p.Moved = true, former.File, true
	former.Present, former.MovedAway, former.Count = false, true, max(1, former.Count)
}

// Kind names what happens to the file.
func (p *Proposal) Kind() command.Kind {
	switch {
	case !p.Present:
		return command.Delete
	case p.Moved:
		return command.Move
	case !p.File.Exists:
		return command.Create
	}
	return command.Edit
}

// Changes reports whether the proposal does anything.
func (p *Proposal) Changes() bool {
	return p.Present != p.File.Exists || p.Present && (len(p.Hunks) > 0 || p.Mode != 0 || p.Like != nil)
}

// IsBinary reports whether the file holds no text, before or after.
func (p *Proposal) IsBinary() bool {
	return p.Source().IsBinary() || p.Like != nil && p.Like.Encoding == disk.Binary
}

// InBuffer reports whether the proposal is carried out in the file's buffer.
func (p *Proposal) InBuffer() bool { return p.File.Buffer != nil && p.Present }

// IsShown reports whether a person or a result speaks of the file. To them a move is one file.
func (p *Proposal) IsShown() bool {
	return !p.MovedAway && p.Count > 0 && (p.Present || p.File.Exists)
}

// Shown returns the proposals for which IsShown holds.
func (p Plan) Shown() Plan {
	return slices.DeleteFunc(slices.Clone(p), func(p *Proposal) bool { return !p.IsShown() })
}

// ShownChanges returns those of the shown proposals that do anything.
func (p Plan) ShownChanges() Plan {
	return slices.DeleteFunc(p.Shown(), func(p *Proposal) bool { return !p.Changes() })
}

// Difference returns the hunks that a person sees, and the text that they refer to.
func (p *Proposal) Difference() (string, []edits.Edit) {
	switch {
	case p.IsBinary():
		return "", nil
	case !p.Present:
		return p.File.Text, diff.Lines(p.File.Text, "")
	case p.From != nil && !p.Moved:
		return "", diff.Lines("", p.Text())
	}
	return p.Base(), p.Hunks
}

// Blame names the file and its part in a failure.
func (p *Proposal) Blame(err error) error {
	return command.PartError{Err: err, Index: p.part, Path: p.File.Name()}
}

// ErrOverlap reports that a plan cannot be moved over a later change.
var ErrOverlap = errors.New("was changed meanwhile, on lines that this call changes too")

// Overlapped is the refusal for ErrOverlap.
func Overlapped(file *File) error {
	return edits.Fail(edits.Conflict, "%s %w; nothing was applied", file.Name(), ErrOverlap)
}

// Rebase returns the plan that makes the same change to its files as they are now.
func (p Plan) Rebase(files []*File) (Plan, error) {
	newer := make(map[*File]*File, len(files))
	for i, earlier := range p {
		newer[earlier.File] = files[i]
	}
	rebased := p.Clone()
	for i, now := range rebased {
		earlier := p[i]
		now.File, now.From = newer[earlier.File], newer[earlier.From]
		switch {
		case now.File.Exists && !earlier.File.Exists:
			return nil, now.Blame(Conflict(now.File, "was created by someone else meanwhile"))
		case !now.File.Exists && earlier.File.Exists:
			return nil, now.Blame(Conflict(now.File, "was deleted or closed unsaved meanwhile"))
		case now.Base() == earlier.Base() || now.Count == 0 || now.MovedAway: // a copy or a new name carries the change
			continue
		}
		hunks, ok := diff.Merge3(earlier.Base(), earlier.Hunks, now.Base())
		if !ok || !now.Present {
			return nil, now.Blame(Overlapped(now.Source()))
		}
		now.Hunks, now.Overtaken = hunks, true
	}
	return rebased, nil
}

// MayBeSoughtAgain reports whether the plan is only of edits that nobody has reviewed. Those can
// simply be found again in a newer text.
func (p Plan) MayBeSoughtAgain() bool {
	return !slices.ContainsFunc(p, func(p *Proposal) bool {
		return p.Reviewed || p.Sent != nil || p.File.Exists && !p.Present
	})
}

// DiffersFromSent reports whether others' changes have a part in the proposal.
func (p *Proposal) DiffersFromSent() bool { return p.Merged || p.Overtaken || p.retyped }

// Drop leaves a file as it is, and the former name of a moved one too.
func (p Plan) Drop(dropped *Proposal) {
	former := dropped.From
	if !dropped.Moved {
		former = nil
	}
	for _, file := range p {
		if file == dropped || file.File == former {
			*file = Proposal{File: file.File, Present: file.File.Exists, Reviewed: true}
		}
	}
}

// Retype takes the user's text for the proposal, and returns the difference as a diff.
func (p *Proposal) Retype(text string) string {
	if !p.Present || p.IsBinary() {
		return ""
	}
	proposed, side := p.Text(), diff.Side{Path: p.File.Place.Relative}
	theirs := diff.Rewrite(proposed, text)
	if len(theirs) > 0 {
		p.Propose(edits.Apply(proposed, theirs))
		p.retyped = true
	}
	return diff.Unified(side, side, proposed, theirs)
}
