package changes

// This file answers what a View is asked: which changes there are, and what keeping or taking them back comes to.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/changes/weave"
)

// A source is what a change was worked out from.
type source struct {
	id      string // of the file
	now     State
	typed   bool
	typedOn *string
	chosen  choice
	worked  *difference // nil until it is needed
}

func newSource(id string, now State, current Current, chosen choice) *source {
	return &source{id: id, now: now, typed: current.Typed, typedOn: current.TypedOn, chosen: chosen}
}

// Paths returns the files that may have changes, in order.
func (v *View) Paths() []string {
	var paths []string
	for _, pending := range v.pendingFiles() {
		paths = append(paths, pending.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (v *View) pendingFiles() (files []*pendingFile) {
	oldest := time.Now().Add(-undecidedFor).UnixMicro()
	for _, pending := range v.summary.Pending {
		if pending.Last >= oldest {
			files = append(files, pending)
		}
	}
	return files
}

// Missing returns the files that have changes and were last seen to exist, but do not.
func (v *View) Missing() (paths []string) {
	for _, pending := range v.pendingFiles() {
		if pending.Exists && pending.holdsChange() && !IsUntitled(pending.Path) && !disk.Exists(pending.Path) {
			paths = append(paths, pending.Path)
		}
	}
	return paths
}

// Vanished returns those of the Paths that had no change and no file when they were last seen, and still have no file.
func (v *View) Vanished() map[string]bool {
	vanished := map[string]bool{}
	for _, pending := range v.pendingFiles() {
		if !pending.Exists && !pending.holdsChange() && !disk.Exists(pending.Path) {
			vanished[pending.Path] = true
		}
	}
	for _, pending := range v.pendingFiles() { // two files can have had one name
		if pending.Exists || pending.holdsChange() {
			delete(vanished, pending.Path)
		}
	}
	return vanished
}

// LastSeen returns the text that the timeline last has of a file with changes, and when that was.
func (v *View) LastSeen(path string) (State, time.Time, bool) {
	for id, pending := range v.summary.Pending {
		if pending.Path != path || !pending.Exists {
			continue
		}
		if f := v.file(id); f != nil {
			return f.latest(), time.UnixMicro(f.Revisions[len(f.Revisions)-1].Time), true
		}
	}
	return State{}, time.Time{}, false
}

// Changes returns the undecided changes of those Paths that today has, in the order of their paths.
func (v *View) Changes(today map[string]Current) []Change {
	now := time.Now()
	var changes []Change
	for _, pending := range v.pendingFiles() {
		current, isWanted := today[pending.Path]
		if !isWanted {
			continue
		}
		state := v.stateOf(pending.Path, pending.Exists, current.SeenAs(pending.InBuffer))
		from := newSource(pending.ID, state, current, undecided(now))
		change := pending.Change
		change.Hunks = slices.Clone(change.Hunks) // they are about to be linked
		if !pending.isAt(state) || now.UnixMicro() > pending.Expires {
			change = v.describe(from)
		}
		change.source = from
		changes = append(changes, change)
	}
	return arrange(slices.DeleteFunc(changes, Change.IsEmpty), today)
}

// stateOf keeps a deleted file from being taken for another one that has been moved to its name.
func (v *View) stateOf(path string, existed bool, today State) State {
	if !existed && today.Exists && v.owner(path) != "" {
		return State{Path: path}
	}
	return today
}

func (v *View) describe(from *source) Change {
	if d := v.difference(from); d != nil {
		return d.describe()
	}
	return Change{}
}

// difference returns nil if damage has taken the file.
func (v *View) difference(from *source) *difference {
	if from.worked == nil {
		if f := v.file(from.id); f != nil {
			if from.typedOn != nil { // or else the typing would seem to have replaced what the buffer never had
				earlier := from.now
				earlier.Text = *from.typedOn
				f = f.at(earlier, false)
			}
			from.worked = f.unwind(from.now, from.typed, from.chosen)
		}
	}
	return from.worked
}

// arrange sorts changes, and links moved code. A file that was moved and then deleted is missed under its former name.
func arrange(changes []Change, today map[string]Current) []Change {
	for i, change := range changes {
		former := change.Operation.MovedFrom
		if _, isTaken := today[former]; change.Operation.Kind == Deleted && former != "" && !isTaken {
			changes[i].Path, changes[i].Operation.MovedFrom = former, ""
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.source.id, b.source.id))
	})
	linkMoves(changes)
	return changes
}

// Written is the files that some steps wrote.
type Written struct {
	view  *View
	steps map[string]bool
	files map[string]*file // by id
}

// Written finds the files of some steps, whatever their names are today.
func (v *View) Written(steps ...history.Entry) Written {
	w := Written{v, map[string]bool{}, map[string]*file{}}
	paths := map[string]bool{}
	for _, step := range steps {
		w.steps[step.ID] = true
		for _, written := range step.Files {
			paths[written.Path] = true
		}
	}
	for path := range paths {
		for _, f := range v.everNamed(path) {
			if slices.ContainsFunc(f.Revisions, func(r revision) bool { return w.steps[r.Step] }) {
				w.files[f.ID] = f
			}
		}
	}
	return w
}

// Has reports whether the file that the steps wrote under a name is among them. Damage may have taken it.
func (w Written) Has(path string) bool {
	return slices.ContainsFunc(w.view.everNamed(path), func(f *file) bool { return w.files[f.ID] != nil })
}

// Paths returns the files' names today, in order.
func (w Written) Paths() []string {
	paths := map[string]bool{}
	for _, f := range w.files {
		paths[f.Path] = true
	}
	return slices.Sorted(maps.Keys(paths))
}

// Changes returns the difference that the steps make to each file that today has, with or without what the user has
// kept of them. One that is empty is among them if it is Covered.
func (w Written) Changes(today map[string]Current, withKept bool) []Change {
	chosen := func(r revision, kind weave.Kind, mark weave.Mark) bool {
		return w.steps[r.Step] && (withKept || kind == weave.ByAgent && !mark.Kept)
	}
	var changes []Change
	for _, f := range w.files {
		current, isKnown := today[f.Path]
		if !isKnown {
			continue
		}
		state := w.view.stateOf(f.Path, f.latest().Exists, current.SeenAs(f.InBuffer))
		from := newSource(f.ID, state, current, chosen)
		change := w.view.describe(from)
		change.source = from
		if !change.IsEmpty() || change.Covered {
			changes = append(changes, change)
		}
	}
	return arrange(changes, today)
}

// Names returns all that the changed file has had, of a change that Written gave.
func (c Change) Names() (names []string) {
	for _, r := range c.source.worked.Revisions {
		names = append(names, r.Path)
	}
	return names
}

// TodaysPath returns the name under which today's file was looked for, which Path need not be.
func (c Change) TodaysPath() string { return c.source.now.Path }

// Lines names the chosen changes for a keep.
func (v *View) Lines(picks []Pick) (lines []history.Lines, _ error) {
	for _, pick := range picks {
		d := v.difference(pick.Change.source)
		if d == nil {
			return nil, lostToDamage(pick.Change.Path)
		}
		lines = append(lines, d.lines(pick)...)
	}
	return lines, nil
}

func lostToDamage(path string) error {
	return edits.Fail(edits.Conflict, "the history of %s is damaged; nothing was changed", path).
		Hint("`emend doctor` says more.")
}

// TakeBack returns what each file becomes without the chosen changes.
func (v *View) TakeBack(picks []Pick) (reversals []Reversal, _ error) {
	for _, pick := range picks {
		d := v.difference(pick.Change.source)
		if d == nil {
			return nil, lostToDamage(pick.Change.Path)
		}
		reversal := d.takeBack(pick)
		if reversal.Now.Equal(reversal.Then) {
			continue
		}
		var err error
		if reversal.Original, err = v.original(d, reversal); err != nil {
			return nil, edits.Fail(edits.Conflict, "%s cannot be brought back, since %w", pick.Change.Path, err).
				In(pick.Change.Path).Hint("Keep that change to take it off the list, and then revert the others.")
		}
		reversals = append(reversals, reversal)
	}
	return reversals, nil
}

func (v *View) original(d *difference, r Reversal) (*disk.File, error) {
	if at, isStored := d.Binaries[r.Then.Text]; isStored && r.Then.Text != r.Now.Text {
		return v.read(at)
	}
	if r.Then.IsBinary() && r.Then.Text != r.Now.Text {
		return nil, errors.New("the history does not have its bytes")
	}
	if r.Now.Exists || !r.Then.Exists {
		return nil, nil
	}
	for _, deletion := range slices.Backward(d.Revisions) {
		switch {
		case deletion.Lost:
			return nil, disk.ErrNoBackup
		case deletion.Deletes:
			original, _ := v.read(side{Step: deletion.Step, Index: deletion.Index}) // its owner can be done without
			return original, nil
		}
	}
	return nil, nil
}

func (v *View) read(at side) (*disk.File, error) {
	entry := history.Entry{ID: at.Step, Files: v.history.Files(at.Step)}
	if at.Index >= len(entry.Files) {
		return nil, fmt.Errorf("the history's step %s is pruned or damaged", at.Step)
	}
	before, after, err := v.disk.Contents(entry, at.Index, "")
	if at.After {
		return after, err
	}
	return before, err
}
