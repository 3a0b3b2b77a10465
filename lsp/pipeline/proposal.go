package pipeline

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

// A plan has one proposal for each of a job's places, in their order.
type plan []*proposal

// A proposal says what one file is to become.
type proposal struct {
	file  *snapshot
	hunks []edits.Edit // of base()

	present   bool        // the file exists afterwards
	from      *snapshot   // it is a copy of this file or, with moved, its new name
	moved     bool        // see from
	movedAway bool        // the proposal for its new name reports for it
	like      *disk.File  // it takes this file's encoding, mode and owner
	mode      fs.FileMode // it is to have, unless 0

	origin // what the caller asked for

	overtaken bool // the text changed after the plan was made
	reviewed  bool
	retyped   bool // the user changed the proposal in the review
}

// An origin holds what a review and a result say about the steps behind a proposal.
type origin struct {
	step     int // the first that names the file
	count    int // of edits; 0 if the file is only read
	outcomes []match.Outcome
	merged   bool // the caller's base was not the present text

	sent          *string // the whole content, if the caller sent that
	blind         bool    // it replaces a text that the caller is not known to have seen
	removesUnseen bool    // it removes lines that a partial read never showed
	madeByMove    bool    // it is created to hold lines from another file
	dropsTyping   bool    // a revert takes edits of the user's own with it
}

func unchanged(files []*snapshot) plan {
	p := make(plan, len(files))
	for i, file := range files {
		p[i] = &proposal{file: file, present: file.exists}
	}
	return p
}

func (p plan) clone() plan {
	clone := make(plan, len(p))
	for i, original := range p {
		clone[i] = new(*original)
	}
	return clone
}

// source returns the file whose text the hunks refer to.
func (p *proposal) source() *snapshot {
	if p.from != nil {
		return p.from
	}
	return p.file
}

func (p *proposal) base() string { return p.source().text }

func (p *proposal) text() string { return edits.Apply(p.base(), p.hunks) }

// propose plans that the file hold exactly text.
func (p *proposal) propose(text string) {
	p.present, p.movedAway, p.hunks = true, false, diff.Lines(p.base(), text)
}

// moveFrom plans that the file be the new name of another.
func (p *proposal) moveFrom(former *proposal) {
	p.present, p.from, p.moved = true, former.file, true
	former.present, former.movedAway, former.count = false, true, max(1, former.count)
}

func (p *proposal) kind() command.Kind {
	switch {
	case !p.present:
		return command.Delete
	case p.moved:
		return command.Move
	case !p.file.exists:
		return command.Create
	}
	return command.Edit
}

func (p *proposal) changes() bool {
	return p.present != p.file.exists || p.present && (len(p.hunks) > 0 || p.mode != 0 || p.like != nil)
}

func (p *proposal) isBinary() bool {
	return p.source().isBinary() || p.like != nil && p.like.Encoding == disk.Binary
}

// inBuffer reports whether the proposal is carried out in the file's buffer.
func (p *proposal) inBuffer() bool { return p.file.buffer != nil && p.present }

// isShown reports whether a person or a result speaks of the file. To them a move is one file.
func (p *proposal) isShown() bool {
	return !p.movedAway && p.count > 0 && (p.present || p.file.exists)
}

func (p plan) shown() plan {
	return slices.DeleteFunc(slices.Clone(p), func(p *proposal) bool { return !p.isShown() })
}

func (p plan) shownChanges() plan {
	return slices.DeleteFunc(p.shown(), func(p *proposal) bool { return !p.changes() })
}

// difference returns the hunks that a person sees, and the text that they refer to.
func (p *proposal) difference() (string, []edits.Edit) {
	switch {
	case p.isBinary():
		return "", nil
	case !p.present:
		return p.file.text, diff.Lines(p.file.text, "")
	case p.from != nil && !p.moved:
		return "", diff.Lines("", p.text())
	}
	return p.base(), p.hunks
}

// blame names the file and its step in a failure.
func (p *proposal) blame(err error) error {
	return command.StepError{Err: err, Index: p.step, Path: p.file.name()}
}

var errOverlap = errors.New("was changed meanwhile, on lines that this call changes too")

func overlapped(file *snapshot) error {
	return edits.Fail(edits.Conflict, "%s %w; nothing was applied", file.name(), errOverlap)
}

func conflict(file *snapshot, cause string) *edits.Failure {
	return edits.Fail(edits.Conflict, "%s %s", file.name(), cause)
}

// rebase returns the plan that makes the same change to newer snapshots of its files.
func (p plan) rebase(files []*snapshot) (plan, error) {
	newer := make(map[*snapshot]*snapshot, len(files))
	for i, earlier := range p {
		newer[earlier.file] = files[i]
	}
	rebased := p.clone()
	for i, now := range rebased {
		earlier := p[i]
		now.file, now.from = newer[earlier.file], newer[earlier.from]
		switch {
		case now.file.exists && !earlier.file.exists:
			return nil, now.blame(conflict(now.file, "was created by someone else meanwhile"))
		case !now.file.exists && earlier.file.exists:
			return nil, now.blame(conflict(now.file, "was deleted or closed unsaved meanwhile"))
		case now.base() == earlier.base() || now.count == 0 || now.movedAway: // a copy or a new name carries the change
			continue
		}
		hunks, ok := diff.Merge3(earlier.base(), earlier.hunks, now.base())
		if !ok || !now.present {
			return nil, now.blame(overlapped(now.source()))
		}
		now.hunks, now.overtaken = hunks, true
	}
	return rebased, nil
}

// mayBeSoughtAgain reports whether the plan is only of edits that nobody has reviewed. Those can
// simply be found again in a newer text.
func (p plan) mayBeSoughtAgain() bool {
	return !slices.ContainsFunc(p, func(p *proposal) bool {
		return p.reviewed || p.sent != nil || p.file.exists && !p.present
	})
}
