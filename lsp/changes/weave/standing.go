package weave

// This file tells whether a piece is in the text, or away.

import "slices"

// standing returns those of a piece's events that are in effect. One that added lines stands while any of them is
// live. One that only removed lines has nothing to show for it, and is judged by the place where they were.
//
//	an agent makes   a B c   of   a b c
//	today            a B c   it stands
//	                 a b c   it is away
//	an agent makes   a c     of   a b c
//	today            a c     it stands
//	                 x y     it is away, with both neighbours
func (u *unwinder) standing(piece int) []touch {
	touches := u.touches[piece]
	// What an agent has removed, though the user may have written it, must be able to come back.
	isUnsure := u.Pieces[piece].Kind == ByAgent && u.IsUnsure(u.Pieces[piece].Revision)
	isDecided := func(t touch) bool {
		broughtBack := adds(t.event) && t.event > 0
		return u.sealed[t.run] || isUnsure && adds(t.event) && u.rescued[t.run] || broughtBack && u.isUsersNow(t)
	}
	if slices.ContainsFunc(touches, func(t touch) bool { return adds(t.event) && u.live[t.run] && !isDecided(t) }) {
		return slices.DeleteFunc(slices.Clone(touches), isDecided)
	}
	// None of its added lines is left to judge it by. It still counts as a removal if those were kept, or if only some
	// of the removed lines are back: after "b c" to "X" and then to "b", c is still missing.
	isOpen := func(t touch) bool { return adds(t.event) && (u.roles[piece] != taken || u.takes(t)) }
	isBack := func(t touch) bool { return !adds(t.event) && u.live[t.run] }
	if slices.ContainsFunc(touches, isOpen) && !slices.ContainsFunc(touches, isBack) {
		return nil
	}
	removals := slices.DeleteFunc(slices.Clone(touches), func(t touch) bool { return adds(t.event) })
	return slices.DeleteFunc(u.standingRemovals(piece, removals), isDecided)
}

// standingRemovals judges each stretch of the removed lines by itself, since some of them may be back.
func (u *unwinder) standingRemovals(piece int, touches []touch) (standing []touch) {
	for start := 0; start < len(touches); {
		end := start
		for end < len(touches) && !u.live[touches[end].run] {
			end++
		}
		if end > start {
			standing = append(standing, u.stillRemoved(piece, touches, start, end)...)
		}
		start = end + 1
	}
	return standing
}

// stillRemoved judges the dead runs of a piece's touches from start up to end, by the lines that were their
// neighbours and by what lies between those today.
func (u *unwinder) stillRemoved(piece int, touches []touch, start, end int) []touch {
	revision := u.Pieces[piece].Revision
	first, last := touches[start].run, touches[end-1].run
	isNeighbour := func(run int) bool {
		if start > 0 && run == touches[start-1].run || end < len(touches) && run == touches[end].run {
			return true // it was removed too, and is back
		}
		// Another change that has been reverted since says nothing about this one.
		isOtherChange := u.birth(u.Runs[run]).Kind == ByAgent && !u.areSiblings(run, first) && !u.areSiblings(run, last)
		return u.wasLive(u.Runs[run], revision) && (u.live[run] || !isOtherChange)
	}
	above, below := u.seek(first, -1, isNeighbour), u.seek(last, +1, isNeighbour)
	hasNoNeighbour := !u.has(above) && !u.has(below)
	hasBeenBack := slices.ContainsFunc(touches[start:end], func(t touch) bool {
		return t.event < len(u.Runs[t.run].Events)-1
	})
	// Where the lines have been back, or their file is gone, new lines in their place are someone else's decision. If
	// an agent removes b, the user undoes that and then types x over b, reverting must not put b beside x.
	mustBeVacant := hasBeenBack || hasNoNeighbour && u.Pieces[piece].By == AgentDeleting
	writtenAreAway := u.wentWith(first, above) || u.wentWith(last, below)
	for run := above + 1; run < below; run++ {
		if !u.live[run] {
			continue
		}
		if birth := u.birth(u.Runs[run]); mustBeVacant && birth.Revision > revision && birth.Kind != ByAgent {
			return nil
		}
		writtenAreAway = writtenAreAway || u.gaveWayTo(run, first) || u.gaveWayTo(run, last)
	}
	if !hasNoNeighbour && !u.holdsPlace(above) && !u.holdsPlace(below) {
		return nil
	}
	// If one turn adds "x y" and the next removes y, and a stash then takes x away, y must not come back alone.
	return slices.DeleteFunc(slices.Clone(touches[start:end]), func(t touch) bool {
		return writtenAreAway && u.birth(u.Runs[t.run]).Kind == ByAgent || u.isUsersNow(t)
	})
}

// isUsersNow reports whether git has reversed an event, and the user has then repeated it. That is so after an agent's
// stash and its pop, if the user happens to do some of what the stash did. An editor's undo and redo would both be the
// user's, and after the user's own stash it is git that repeats the event.
func (u *unwinder) isUsersNow(t touch) bool {
	events := u.Runs[t.run].Events
	for i := t.event + 1; i+1 < len(events); i += 2 {
		reverser, repeater := u.Pieces[events[i].Piece].By, u.Pieces[events[i+1].Piece].By
		if reverser == Git && (repeater == User || repeater == Restorer) {
			return true
		}
	}
	return false
}

// areSiblings reports whether one piece of an agent's wrote both runs.
func (u *unwinder) areSiblings(a, b int) bool {
	birth := u.Runs[a].Events[0].Piece
	return u.Pieces[birth].Kind == ByAgent && u.Runs[b].Events[0].Piece == birth
}

// gaveWayTo reports whether a later run had taken an older one's place, in any number of steps, and the older one has
// been brought back.
func (u *unwinder) gaveWayTo(older, later int) bool {
	if u.Pieces[u.Runs[older].lastPiece()].Kind != Neutral {
		return false
	}
	visited := map[int]bool{}
	for pending := []int{later}; len(pending) > 0; pending = pending[1:] {
		birth := u.Runs[pending[0]].Events[0].Piece
		if visited[birth] || u.Pieces[birth].Kind == Neutral {
			continue
		}
		visited[birth] = true
		for _, t := range u.touches[birth] {
			if !adds(t.event) && t.run == older {
				return true
			}
			if !adds(t.event) {
				pending = append(pending, t.run)
			}
		}
	}
	return false
}

// holdsPlace reports whether a neighbour is there, or has been rewritten rather than taken away.
func (u *unwinder) holdsPlace(run int) bool {
	return u.has(run) && (u.live[run] || u.Pieces[u.Runs[run].lastPiece()].Kind != Neutral)
}

// wentWith reports whether a removed run was part of an agent's piece that has since been taken away.
func (u *unwinder) wentWith(removed, neighbour int) bool {
	return u.has(neighbour) && !u.holdsPlace(neighbour) && u.areSiblings(removed, neighbour)
}
