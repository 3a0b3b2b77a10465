package pipeline

// This file lists and keeps the agents' changes. Package changes has the logic; this gives it today's texts.

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// undecided returns the changes under the roots. An editor's marks for one file need only that file.
func (c *call) undecided(ctx context.Context, view *changes.View) ([]changes.Change, today, error) {
	paths := c.mayHaveChanges(view)
	if c.SkipsScan {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !c.names(path) })
	}
	now, err := c.today(ctx, paths)
	return view.Changes(now.states), now, err
}

// mayHaveChanges leaves out the files that have been taken back and are nowhere to be seen. There can be thousands.
func (c *call) mayHaveChanges(view *changes.View) []string {
	vanished := view.Vanished()
	for path := range c.openElsewhere(slices.Collect(maps.Keys(vanished))) {
		delete(vanished, path)
	}
	if c.editor != nil {
		for _, path := range c.editor.OpenPaths() {
			delete(vanished, path)
		}
	}
	return slices.DeleteFunc(view.Paths(), func(path string) bool { return vanished[path] })
}

// A namedPlace is a file or folder that a request names, with the lines that it names of it.
type namedPlace struct {
	command.Lines
	path string
}

func (c *call) namedPlaces() (named []namedPlace, _ error) {
	scope := c.scope()
	for _, lines := range c.Selection.Files {
		place, err := c.locate(scope, lines.FilePath)
		link, linkErr := c.locateEntry(scope, policy.CanonicalEntry(scope, lines.FilePath))
		if linkErr == nil && link.Path != place.Path { // the name is a link's, and it may be the link that has changed
			named = append(named, namedPlace{lines, link.Path})
		} else if err != nil {
			return nil, err
		}
		if err == nil {
			named = append(named, namedPlace{lines, place.Path})
		}
	}
	return named, nil
}

// names reports whether the request is about a file: it names none, or that one, or a folder above it.
func (c *call) names(path string) bool {
	named, _ := c.named() // picks reports it
	return len(c.Selection.Files) == 0 ||
		slices.ContainsFunc(named, func(place namedPlace) bool { return policy.Within(path, place.path) })
}

// pickNamed chooses those of a file's changes that the request names.
func pickNamed(change changes.Change, named []namedPlace) changes.Pick {
	var ranges []changes.Range
	for _, place := range named {
		isNamed := policy.Within(change.Path, place.path) || change.Operation.MovedFrom == place.path
		switch {
		case isNamed && place.Line == 0:
			return change.PickAll()
		case change.Path == place.path:
			ranges = append(ranges, changes.Range{First: place.Line, Last: place.EndLine})
		}
	}
	return change.PickLines(ranges)
}

// pick returns the request's choice among each file's changes. turn stands for the one that it names.
func (c *call) pick(all []changes.Change, turn string) ([]changes.Pick, error) {
	named, err := c.named()
	if err != nil {
		return nil, err
	}
	picks := make([]changes.Pick, len(all))
	for i, change := range all {
		picks[i] = change.PickAll()
		if c.Selection.HunkID != "" {
			picks[i] = change.PickHunk(c.Selection.HunkID)
		}
		if len(c.Selection.Files) > 0 {
			picks[i] = pickNamed(change, named)
		}
		if c.Selection.Turn != "" {
			picks[i] = change.PickTurn(turn)
		}
	}
	return picks, nil
}

// withoutOthers leaves out the picks that are empty, or are another editor's.
func (c *call) withoutOthers(picks []changes.Pick) []changes.Pick {
	return slices.DeleteFunc(picks, func(pick changes.Pick) bool {
		return pick.IsEmpty() || slices.Contains(c.caller.Skip, pick.Change.TodaysPath())
	})
}

// decide returns the changes that a keep or a revert is about. A choice that names something must find it.
func (c *call) decide(all []changes.Change, turn string) ([]changes.Pick, error) {
	picks, err := c.pick(all, turn)
	if err != nil {
		return nil, err
	}
	picks = c.withoutOthers(changes.WithPartners(picks))
	const listHint = "`emend changes` lists them."
	switch {
	case len(picks) > 0 || len(c.caller.Skip) > 0: // another editor may have them
	case c.Selection.HunkID != "":
		return nil, invalid("there is no change %.60q; it may have been kept or reverted", c.Selection.HunkID).
			Hint(listHint)
	case len(c.Selection.Files) > 0:
		return nil, invalid("there is no change in %s", describeLines(c.Selection.Files[0])).Hint(listHint)
	case c.Selection.Turn != "" && c.Selection.Turn != command.LastTurn:
		return nil, invalid("turn %.60q has no changes", c.Selection.Turn).Hint(listHint)
	}
	return picks, nil
}

func describeLines(lines command.Lines) string {
	if lines.Line == 0 {
		return lines.FilePath
	}
	return fmt.Sprintf("%s at line %d", lines.FilePath, lines.Line)
}

func (c *call) listChanges(ctx context.Context, view *changes.View) (*command.Result, error) {
	result := &command.Result{Changes: command.ChangesResult{Files: []command.ChangedFile{}}}
	all, now, err := c.undecided(ctx, view)
	if err != nil {
		return nil, err
	}
	if c.Selection.Turn != "" {
		chosen, err := c.chooseTurn(ctx, view)
		if err != nil {
			return nil, err
		}
		result.Turn = chosen.ID
	}
	picks, err := c.pick(all, result.Turn)
	for _, pick := range c.withoutOthers(picks) {
		change := pick.AsChange()
		result.Changes.Files = append(result.Changes.Files, c.describeChange(change, now.files[change.TodaysPath()]))
	}
	for _, path := range view.Paths() {
		if file := now.files[path]; file != nil && file.Problem != nil && c.names(path) && file.Buffer == nil {
			problem := fmt.Sprintf("A file's changes are not listed: %v.", file.Problem)
			result.Message = sentences(result.Message, problem)
		}
	}
	return result, err
}

func (c *call) describeChange(change changes.Change, now *plan.File) command.ChangedFile {
	operation := change.Operation
	row := command.ChangedFile{
		FilePath: change.Path, Created: operation.Kind == changes.Created, Deleted: operation.Kind == changes.Deleted,
		MovedFrom: operation.MovedFrom, OldMode: spellMode(operation.OldMode), Mode: spellMode(operation.Mode),
		Reencoded: operation.Reencoded, Caller: operation.Agent, Turn: operation.Turn,
		Unsure: operation.Doubtful, Committed: operation.Committed, Hunks: make([]command.Hunk, len(change.Hunks)),
	}
	if now.Buffer != nil {
		row.BufferVersion = &now.Buffer.Version
	}
	if c.IncludeBase {
		row.Base = new(change.Base())
	}
	for i, hunk := range change.Hunks {
		row.Hunks[i] = command.Hunk{
			ID: hunk.ID, Line: hunk.Line, Old: hunk.Old, New: hunk.New,
			Caller: hunk.Agent, Explanation: hunk.Explanation, Turn: hunk.Turn,
			Edited: hunk.Edited, Unsure: hunk.Doubtful, Committed: hunk.Committed,
			MovedTo: describePlace(hunk.MovedTo), MovedFrom: describePlace(hunk.MovedFrom),
		}
	}
	row.LinesAdded, row.LinesRemoved = changes.CountLines(change.Hunks)
	return row
}

func describePlace(place *changes.Place) *command.HunkPlace {
	if place == nil {
		return nil
	}
	return &command.HunkPlace{FilePath: place.Path, Line: place.Line, ID: place.ID}
}

func spellMode(mode fs.FileMode) string {
	switch {
	case mode == 0:
		return ""
	case mode&fs.ModeSymlink != 0:
		return "120000"
	}
	return fmt.Sprintf("100%03o", mode.Perm())
}

func countChanges(picks []changes.Pick) (count int) {
	for _, pick := range picks {
		count += pick.Count()
	}
	return count
}

func (c *call) keep(ctx context.Context, view *changes.View) (*command.Result, error) {
	all, _, err := c.undecided(ctx, view)
	if err != nil {
		return nil, err
	}
	result := &command.Result{Turn: c.Selection.Turn}
	if result.Turn == command.LastTurn {
		turn, err := c.lastTurnOf(view, all)
		if err != nil {
			return nil, err
		}
		result.Turn = turn.ID
		result.Message = "That is " + describeTurn(turn) + "."
	}
	picks, err := c.decide(all, result.Turn)
	if err != nil || len(picks) == 0 {
		result.Message = "There are no changes to keep."
		return result, err
	}
	result.Hunks = countChanges(picks)
	keep := history.Entry{Author: history.ByUser, Project: c.projectOf(picks[0].Change.Path)}
	if keep.Keeps, err = view.Lines(picks); err != nil {
		return nil, err
	}
	result.TransactionID, err = c.disk.Record(c.entry(keep, nil), nil)
	return result, err
}

// lastTurnOf returns the latest turn that has a part in the changes, or the zero Turn.
func (c *call) lastTurnOf(view *changes.View, all []changes.Change) (changes.Turn, error) {
	if len(all) == 0 {
		return changes.Turn{}, nil
	}
	for turn, err := range view.Turns(c.caller.Roots) {
		hasPart := func(change changes.Change) bool { return !change.PickTurn(turn.ID).IsEmpty() }
		if err != nil || slices.ContainsFunc(all, hasPart) {
			return turn, err
		}
	}
	return changes.Turn{}, nil
}

// endTurn tells the user how much the caller's turn has changed, and how to look.
func (c *call) endTurn(ctx context.Context, view *changes.View) (*command.Result, error) {
	if c.editor != nil && c.Explanation != "" {
		c.editor.Tell(c.Explanation, true)
	}
	all, _, err := c.undecided(ctx, view)
	var files, added, removed int
	for _, change := range all {
		pick := change.PickTurn(c.caller.Turn)
		if !pick.IsEmpty() {
			files++
		}
		plus, minus := changes.CountLines(pick.Hunks)
		added, removed = added+plus, removed+minus
	}
	if err == nil && files > 0 && c.editor != nil {
		hint := cmp.Or(c.can().ChangesHint, "`emend changes`")
		c.editor.Tell(fmt.Sprintf("%s changed %s (+%d -%d). To look: %s",
			c.agentName(), counted(files, "file"), added, removed, hint), false)
	}
	return nil, err
}
