package weave

// This file turns what a revision does to each run into pieces and events.

import (
	"slices"
	"strings"
)

// A recorder writes the events of one revision.
type recorder struct {
	Weave
	revision Revision
}

// A numbered cell knows its first line in the texts before and after the revision.
type numbered struct {
	*cell
	before, after int
}

// record goes through the stretches that lie between the lines which the revision leaves alone.
func (w Weave) record(cells []cell, r Revision) Weave {
	w.Pieces = slices.Clip(w.Pieces)
	rec := &recorder{w, r}
	var stretch []numbered
	before, after := 0, 0
	for i := range cells {
		c := &cells[i]
		if c.was && c.is {
			rec.recordStretch(stretch)
			stretch = stretch[:0]
		} else if c.was || c.is || c.offered {
			stretch = append(stretch, numbered{c, before, after})
		}
		if c.was {
			before += c.Lines
		}
		if c.is {
			after += c.Lines
		}
	}
	rec.recordStretch(stretch)
	rec.Runs = make([]Run, len(cells))
	for i, c := range cells {
		rec.Runs[i] = c.Run
	}
	return rec.Weave
}

func (c numbered) isNew() bool     { return len(c.Events) == 0 }
func (c numbered) comesBack() bool { return c.is && !c.isNew() }
func (c numbered) isDropped() bool { return !c.was && !c.is } // it was offered in vain

func (r *recorder) recordStretch(stretch []numbered) {
	changed := slices.DeleteFunc(slices.Clone(stretch), numbered.isDropped)
	switch by := r.revision.By; {
	case len(changed) == 0:
	case by.isAgent():
		r.addPiece(ByAgent, changed)
	case by != User || changed[0].hunk == 0 && !slices.ContainsFunc(changed, numbered.isNew):
		r.addPiece(Neutral, changed)
	case slices.ContainsFunc(changed, numbered.comesBack):
		r.recordReturn(stretch)
	default:
		for _, hunk := range byHunk(changed) {
			r.addPiece(r.kindOf(hunk), hunk)
		}
	}
}

// recordReturn is for a place where the user has brought earlier lines back. That is no work of theirs, but what they
// have written beside those lines, or in place of some, is.
func (r *recorder) recordReturn(stretch []numbered) {
	var returning []numbered
	var written [][]numbered
	for _, hunk := range byHunk(stretch) {
		isWritten := slices.ContainsFunc(hunk, numbered.isNew)
		for _, c := range hunk {
			if !c.isNew() && (isWritten || !c.isDropped()) {
				returning = append(returning, c)
			}
		}
		if isWritten {
			written = append(written, slices.DeleteFunc(hunk, func(c numbered) bool { return c.was }))
		}
	}
	r.addPiece(Neutral, returning)
	for _, hunk := range written {
		r.addPiece(r.kindOf(hunk), hunk)
	}
}

func byHunk(cells []numbered) (hunks [][]numbered) {
	for i, c := range cells {
		if i == 0 || c.hunk != cells[i-1].hunk {
			hunks = append(hunks, nil)
		}
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], c)
	}
	return hunks
}

// kindOf judges a hunk of the user's.
func (r *recorder) kindOf(hunk []numbered) Kind {
	var removed, added strings.Builder
	touchesPiece, allDisplace := false, true
	for _, c := range hunk {
		if c.isNew() {
			added.WriteString(c.Text)
			continue
		}
		removed.WriteString(c.Text)
		touchesPiece = touchesPiece || r.birth(c.Run).Kind != Neutral
		allDisplace = allDisplace && r.birth(c.Run).Displaces
	}
	before, after := asText(removed.String()), asText(added.String())
	isBlank := strings.TrimSpace(before) == "" && strings.TrimSpace(after) == ""
	switch sameLayout := r.revision.SameLayout; {
	case after == "" && (isBlank || !allDisplace):
		// To delete what an agent only added is to undo it. What it had replaced, though, is still to be decided.
		return Neutral
	case sameLayout != nil && (isBlank || touchesPiece && sameLayout(before, after)):
		return Formatted
	}
	return Typed
}

// addPiece makes each of the cells' runs live if it is dead, and dead if it is live.
func (r *recorder) addPiece(kind Kind, cells []numbered) {
	piece := Piece{Revision: r.revision.Number, Kind: kind, By: r.revision.By}
	for _, c := range cells {
		event := Event{Piece: len(r.Pieces), Line: c.after}
		if c.isLive() {
			event.Line = c.before
			birth := r.birth(c.Run)
			displaces := birth.Displaces || kind == ByAgent && birth.Kind != ByAgent
			piece.Displaces = piece.Displaces || kind != Neutral && displaces
		}
		c.Events = append(slices.Clip(c.Events), event)
	}
	r.Pieces = append(r.Pieces, piece)
}
