package changes

// This file reads the timeline as steps and turns.

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"emend/buffers/history"
	"emend/edits"
	"emend/lsp/policy"
)

// TurnOf returns the turn of an agent's step.
func TurnOf(entry history.Entry) string { return cmp.Or(entry.Turn, entry.ID) }

// IsAgents reports whether a step is, or may be, an agent's.
func IsAgents(entry history.Entry) bool {
	return entry.Damage == nil && (entry.Author == history.ByAgent || entry.Author == history.Unsure)
}

// PathsOf returns the files that a step wrote or decided about.
func PathsOf(entry history.Entry) (paths []string) {
	for _, written := range entry.Files {
		paths = append(paths, written.Path)
	}
	for _, lines := range slices.Concat(entry.Keeps, entry.Releases) {
		paths = append(paths, lines.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Steps yields the steps of all projects, the newest first, each with the author that it is known to have by now.
func (v *View) Steps() iter.Seq2[history.Entry, error] {
	return func(yield func(history.Entry, error) bool) {
		confirmed := map[string]history.Entry{}
		for entry, err := range v.history.Entries() {
			v.Report(entry.Mended)
			for _, id := range entry.Confirms {
				confirmed[id] = entry
			}
			if by, found := confirmed[entry.ID]; found {
				entry.Author, entry.Caller, entry.Agent = by.Author, by.Caller, by.Agent
				entry.Turn, entry.Explanation = by.Turn, by.Explanation
			}
			if !yield(entry, err) {
				return
			}
		}
	}
}

// IsTransaction reports whether a step is one that history lists and undo takes: not a prompt, and not what the user
// or git did by their own means.
func IsTransaction(entry history.Entry) bool {
	decides := len(entry.Keeps)+len(entry.Releases) > 0 && entry.Command != history.Commit && entry.Caller != "upgrade"
	return entry.Damage != nil || decides || len(entry.Files) > 0 && !isOutside(entry)
}

// A Turn is all that an agent did for one prompt. Without hooks, each call is a turn.
type Turn struct {
	ID     string
	Time   time.Time
	Agent  string
	Prompt string
	Steps  []history.Entry // the oldest first

	// TakenBack says that a revert, a rewind or an undo of all of it stands.
	TakenBack bool
	// Damage is that of the steps since its start. They may have been anyone's.
	Damage error

	start string // its first step, which is its prompt if it has one
}

// Wrote reports whether the turn wrote a file.
func (t Turn) Wrote() bool {
	return slices.ContainsFunc(t.Steps, func(step history.Entry) bool { return len(step.Files) > 0 })
}

// Omitted reports whether the turn changed a file that is not recorded.
func (t Turn) Omitted() bool {
	return slices.ContainsFunc(t.Steps, func(step history.Entry) bool { return step.Omitted })
}

// Turns yields those that began or wrote under the roots, the newest first.
func (v *View) Turns(roots []string) iter.Seq2[Turn, error] {
	isNear := func(path string) bool { return len(roots) == 0 || policy.Within(path, roots...) }
	return func(yield func(Turn, error) bool) {
		open := map[string]*Turn{} // those whose start is still to come
		takenBack := map[string]bool{}
		var damage error
		finish := func(turn *Turn) bool {
			delete(open, turn.ID)
			slices.Reverse(turn.Steps)
			stands := func(step history.Entry) bool { return len(step.Files) > 0 && !step.Undone }
			turn.TakenBack = takenBack[turn.ID] || turn.Wrote() && !slices.ContainsFunc(turn.Steps, stands)
			turn.Damage = damage
			return yield(*turn, nil)
		}
		for entry, err := range v.Steps() {
			if err != nil {
				yield(Turn{}, err)
				return
			}
			damage = cmp.Or(damage, entry.Damage)
			for _, id := range entry.TakesBack {
				takenBack[id] = takenBack[id] || !entry.Undone
			}
			if !IsAgents(entry) {
				continue
			}
			id, isPrompt := TurnOf(entry), entry.Command == history.Prompt
			isRoot := func(root string) bool { return policy.Within(root, entry.Project) }
			wroteNear := slices.ContainsFunc(slices.Concat(PathsOf(entry), entry.Folders), isNear)
			isInProject := open[id] != nil || isNear(entry.Project) || slices.ContainsFunc(roots, isRoot)
			if !wroteNear && (!isInProject || !isPrompt && !entry.Omitted) {
				continue
			}
			turn := cmp.Or(open[id], &Turn{ID: id})
			open[id] = turn
			turn.Time, turn.Agent, turn.Prompt, turn.start = entry.Time, entry.Agent, entry.Explanation, entry.ID
			if !isPrompt {
				turn.Steps = append(turn.Steps, entry)
			}
			if (isPrompt || entry.Turn == "") && !finish(turn) {
				return
			}
		}
		// The prompts of the rest have been pruned.
		newestFirst := func(a, b *Turn) int { return b.Time.Compare(a.Time) }
		for _, turn := range slices.SortedFunc(maps.Values(open), newestFirst) {
			if !finish(turn) {
				return
			}
		}
	}
}

// TurnsFrom returns a turn and all later ones, the newest first.
func (v *View) TurnsFrom(roots []string, id string) (turns []Turn, _ error) {
	for turn, err := range v.Turns(roots) {
		if err != nil {
			return nil, err
		}
		turns = append(turns, turn)
		if turn.ID == id {
			return turns, nil
		}
	}
	return nil, edits.Fail(edits.ValidationFailed, "there is no turn %.40q here; it may have been pruned", id).
		Hint("`emend turns` lists them.")
}
