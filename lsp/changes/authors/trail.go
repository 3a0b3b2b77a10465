package authors

// This file leads a file from the state that was last seen toward the one that is found, one known change at a time.

import (
	"io/fs"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/git"
	"emend/buffers/snapshot"
	"emend/edits"
	"emend/edits/diff"
)

// A trail is one file on that way.
type trail struct {
	path         string
	state, found snapshot.State
	movedTo      *trail // if it is missing, and seems to have another name now
	author       author // of whatever nothing else explains

	changed    time.Time
	formerName string // if it is known to have been moved
	movedIn    bool
}

// moveTo makes the way to a state part of an author's step.
func (t *trail) moveTo(state snapshot.State, by author, into *steps) {
	if state == t.state {
		return
	}
	s := into.of(by)
	s.writes = append(s.writes, write{t, t.state, state})
	if s.earliest.IsZero() || t.changed.Before(s.earliest) {
		s.earliest = t.changed
	}
	t.state = state
}

// An offer is a change that may have reached a file, from git or from a buffer. Its line endings, its encoding and all
// but one bit of its mode may not be the file's.
type offer struct{ before, after snapshot.State }

// accept returns the state with as much of an offer as fits it. Unless it is forced, that leaves out whatever leads
// away from what was found.
func (t *trail) accept(o offer, forced bool) snapshot.State {
	if t.movedTo != nil && t.state.Exists && o.after.Exists { // the change may have reached it before the move
		before := *t
		before.found, before.movedTo = t.movedTo.found, nil
		return before.accept(o, forced)
	}
	switch {
	case !o.after.Exists && (forced || !t.found.Exists) && t.holds(o.before):
		return snapshot.State{}
	case !o.after.Exists || !forced && !t.found.Exists:
		return t.state
	case t.holds(o.before) && sameText(t.found, o.after):
		return t.withModeOf(o, t.found)
	case !t.state.Exists && !o.before.Exists:
		return t.like(o.after)
	case !t.state.Exists || !o.before.Exists:
		return t.state
	}
	now, before, after := fileOf(t.path, t.state), fileOf(t.path, o.before), fileOf(t.path, o.after)
	if !isText(now) || !isText(before) || !isText(after) {
		if forced && t.holds(o.before) {
			return t.like(o.after)
		}
		return t.state
	}
	hunks := fitting(before.Text, after.Text, now.Text)
	if !forced {
		hunks = leadingToward(now.Text, hunks, fileOf(t.path, t.found).Text)
	}
	return t.withModeOf(o, stateOf(disk.FromText(t.path, edits.Apply(now.Text, hunks), now.Encoding, now.Mode)))
}

func (t *trail) holds(state snapshot.State) bool { return sameText(t.state, state) }

func isText(file *disk.File) bool {
	return file.Encoding != disk.Binary && file.Mode&fs.ModeSymlink == 0
}

// sameText reports whether a file has another state's text, whatever git or an editor did to its form.
func sameText(file, other snapshot.State) bool {
	if !file.Exists || !other.Exists || file.Bytes == other.Bytes {
		return file.Exists == other.Exists
	}
	return fileOf("", file).Holds(fileOf("", other).Text)
}

// withModeOf gives a state the mode that was found, if the offer accounts for that, and else the one so far. To write
// a file anew, as git does, resets the bits that it does not know.
func (t *trail) withModeOf(o offer, state snapshot.State) snapshot.State {
	state.Mode = t.state.Mode
	isRewritten := state.Bytes == t.found.Bytes || o.before.Mode&git.ModeBits != o.after.Mode&git.ModeBits
	explainsMode := o.after.Mode != 0 && o.after.Mode&git.ModeBits == t.found.Mode&git.ModeBits
	if !t.state.Exists || t.found.Exists && isRewritten && explainsMode {
		state.Mode = t.found.Mode
	}
	return state
}

// like returns an offered state in the form that the file has on disk.
func (t *trail) like(state snapshot.State) snapshot.State {
	for _, model := range []snapshot.State{t.found, t.state} {
		if !state.Exists || !model.Exists {
			continue
		}
		if sameText(model, state) {
			state.Bytes = model.Bytes
		} else if isText(fileOf(t.path, state)) && isText(fileOf(t.path, model)) {
			state.Bytes = withEndingsOf(model.Bytes, state.Bytes)
		}
		if state.Mode == 0 || state.Mode&git.ModeBits == model.Mode&git.ModeBits {
			state.Mode = model.Mode
		}
		break
	}
	if state.Exists && state.Mode == 0 {
		state.Mode = 0o644
	}
	return state
}

func withEndingsOf(model, text string) string {
	if ending := edits.LineEnding(model); ending != edits.LineEnding(text) {
		return edits.WithLineEnding(text, ending)
	}
	return text
}

// fitting returns those hunks from before to after whose old lines a text has, as hunks of that text.
func fitting(before, after, text string) (moved []edits.Edit) {
	before, after = withEndingsOf(text, before), withEndingsOf(text, after)
	others := diff.Lines(before, text)
	shift := 0 // by the others that have been passed
	for _, hunk := range diff.Lines(before, after) {
		for len(others) > 0 && others[0].End < hunk.Start {
			shift += others[0].Growth()
			others = others[1:]
		}
		if placed, ok := edits.Rebase([]edits.Edit{hunk}, others); ok && len(placed) == 1 {
			moved = append(moved, edits.Edit{Start: placed[0].Start + shift, End: placed[0].End + shift, New: hunk.New})
		}
	}
	return moved
}

// leadingToward leaves out the hunks after which a text would have fewer lines in common with a goal.
func leadingToward(text string, hunks []edits.Edit, goal string) (kept []edits.Edit) {
	lacking := map[string]int{} // how often the goal has each line more than the text
	count := func(lines string, sign int) (gain int) {
		for line := range strings.Lines(lines) {
			was := lacking[line]
			lacking[line] += sign
			gain += max(was, -was) - max(lacking[line], -lacking[line])
		}
		return gain
	}
	for _, hunk := range diff.Lines(text, goal) {
		count(text[hunk.Start:hunk.End], -1)
		count(hunk.New, +1)
	}
	for _, hunk := range hunks {
		old := text[hunk.Start:hunk.End]
		if count(old, +1)+count(hunk.New, -1) >= 0 {
			kept = append(kept, hunk)
			continue
		}
		count(old, -1)
		count(hunk.New, +1)
	}
	return kept
}
