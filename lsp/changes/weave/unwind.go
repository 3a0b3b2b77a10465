package weave

// This file works out the text without some pieces. Listing changes, revert, undo and rewind all come down to it.

import "slices"

// A Choice says which pieces are to go.
type Choice struct {
	Takes    func(piece Piece, mark Mark) bool
	IsUnsure func(revision int) bool
}

// A touch is one event, by its place in the weave.
type touch struct{ run, event int }

// A role is the part that a piece plays in an unwinding.
type role uint8

const (
	stays    role = iota
	taken         // some of its events are chosen
	attached      // the user's or a formatter's, on lines that are to go: it goes with them
	covering      // an agent's that stays, on lines that are to go
)

// An unwinder undoes pieces, the newest first, so that each is judged on the text without the later ones.
type unwinder struct {
	Weave
	Choice
	touches [][]touch // of each piece, in the order of the runs
	roles   []role

	live    []bool // of each run, so far
	sealed  []bool // a later piece that stays has decided about it
	rescued []bool // it is back because a sure piece's removal of it was undone
	undone  []undonePiece
}

// An undonePiece is one that was undone, or that covers lines which were to be.
type undonePiece struct {
	piece       int
	first, last int // runs
	touches     []touch
}

// Unwind returns how the text differs from what it would be without the chosen pieces.
func (w Weave) Unwind(choice Choice) *Unwinding {
	u := &unwinder{Weave: w, Choice: choice, touches: w.touchesByPiece(), live: w.liveness()}
	u.sealed, u.rescued = make([]bool, len(w.Runs)), make([]bool, len(w.Runs))
	u.assignRoles()
	oldest := slices.Index(u.roles, taken)
	for piece := len(w.Pieces) - 1; oldest >= 0 && piece >= oldest; piece-- {
		u.unwind(piece)
	}
	return u.result()
}

func (w Weave) touchesByPiece() [][]touch {
	touches := make([][]touch, len(w.Pieces))
	for i, run := range w.Runs {
		for j, event := range run.Events {
			touches[event.Piece] = append(touches[event.Piece], touch{i, j})
		}
	}
	return touches
}

func (u *unwinder) event(t touch) Event { return u.Runs[t.run].Events[t.event] }

func (u *unwinder) takes(t touch) bool {
	event := u.event(t)
	return u.Takes(u.Pieces[event.Piece], event.Mark)
}

// assignRoles goes from the oldest piece on, and follows which lines are to go.
func (u *unwinder) assignRoles() {
	u.roles = make([]role, len(u.Pieces))
	going := make([]bool, len(u.Runs))
	anyGoes := false
	for i, piece := range u.Pieces {
		touches := u.touches[i]
		switch {
		case slices.ContainsFunc(touches, u.takes):
			u.roles[i], anyGoes = taken, true
		case piece.Kind == Neutral:
			continue
		case !anyGoes || !u.liesOn(i, going):
		case piece.Kind == ByAgent:
			u.roles[i] = covering
		default:
			u.roles[i] = attached
		}
		for _, t := range touches {
			if adds(t.event) && (u.roles[i] == taken || !u.onlyBringsBack(t)) {
				going[t.run] = u.roles[i] == attached || u.roles[i] == taken && u.takes(t)
			}
		}
	}
}

// onlyBringsBack reports whether an event makes an earlier piece's run live again, and decides nothing about it. That
// is what an agent's undo does.
func (u *unwinder) onlyBringsBack(t touch) bool {
	return adds(t.event) && t.event > 0 && !u.event(t).Kept
}

// putsBack reports whether an event adds a run whose removal is to go too. Such a line is unchanged, whatever has
// become of the rest of that removal: if one turn deletes a file and the next writes half of it again, that half stays.
func (u *unwinder) putsBack(t touch) bool {
	for earlier := (touch{t.run, t.event - 1}); earlier.event >= 0; earlier.event-- {
		if u.takes(earlier) || u.Pieces[u.event(earlier).Piece].Kind != Neutral {
			return !adds(earlier.event) && u.takes(earlier)
		}
	}
	return false
}

// liesOn reports whether a piece replaces one of the runs, or has put other lines between two of them.
func (u *unwinder) liesOn(piece int, runs []bool) bool {
	touches := u.touches[piece]
	if slices.ContainsFunc(touches, func(t touch) bool { return !adds(t.event) && runs[t.run] }) {
		return true
	}
	if !slices.ContainsFunc(touches, func(t touch) bool { return adds(t.event) && !runs[t.run] }) {
		return false
	}
	before := u.Pieces[piece].Revision - 1
	wasThere := func(run int) bool { return u.wasLive(u.Runs[run], before) }
	above := u.seek(touches[0].run, -1, wasThere)
	below := u.seek(touches[len(touches)-1].run, +1, wasThere)
	return u.has(above) && u.has(below) && runs[above] && runs[below]
}

// seek returns the nearest run in a direction for which found holds. Past either end it is no run.
func (u *unwinder) seek(from, direction int, found func(run int) bool) int {
	run := from + direction
	for u.has(run) && !found(run) {
		run += direction
	}
	return run
}

func (u *unwinder) has(run int) bool { return 0 <= run && run < len(u.Runs) }

func (u *unwinder) unwind(piece int) {
	role := u.roles[piece]
	if role == stays && u.Pieces[piece].Kind == Neutral {
		return
	}
	standing := u.standing(piece)
	for _, t := range u.touches[piece] {
		// An agent's removal that stays is final. If turn 1 makes b of a, turn 2 makes c of b, and the user deletes c,
		// then taking back turn 1 alone must not touch b.
		isLast := t.event == len(u.Runs[t.run].Events)-1
		if isLast && !adds(t.event) && u.Pieces[piece].Kind == ByAgent && !u.takes(t) {
			u.sealed[t.run] = true
		}
	}
	if len(standing) == 0 {
		return
	}
	isSure := u.Pieces[piece].Kind == ByAgent && !u.IsUnsure(u.Pieces[piece].Revision)
	undone := undonePiece{piece: piece, first: standing[0].run, last: standing[len(standing)-1].run}
	for _, t := range standing {
		if role != attached && (role != taken || !u.takes(t)) {
			u.sealed[t.run] = !u.onlyBringsBack(t)
			continue
		}
		u.live[t.run] = !adds(t.event) || u.putsBack(t)
		u.rescued[t.run] = isSure && !adds(t.event)
		undone.touches = append(undone.touches, t)
	}
	if role == covering || len(undone.touches) > 0 {
		u.undone = append(u.undone, undone)
	}
}
