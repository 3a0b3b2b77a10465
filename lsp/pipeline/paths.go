package pipeline

import (
	"context"
	"slices"

	"emend/buffers/history"
	"emend/lsp/changes"
	"emend/lsp/command"
)

// This file tells the bridge which files a call is about, so that it can choose an editor.

// Paths returns the files that a request would touch although it does not name them.
func (e *Engine) Paths(ctx context.Context, caller command.Caller, request *command.Request) (paths []string) {
	c := e.newCall(caller, request)
	name := request.Command.Name
	if !slices.Contains([]string{
		command.Undo, command.History, command.Changes, command.Keep, command.Revert, command.Rewind,
	}, name) {
		return nil
	}
	if name == command.Undo {
		if step, found := c.plainEditToUndo(); found {
			return c.reachablePaths(changes.PathsOf(step))
		}
	}
	view, err := c.openTimeline(ctx)
	if err != nil {
		return nil // running it gives the refusal
	}
	request.Damage = view.Damage
	switch turn := c.Selection.Turn; {
	case name == command.Undo:
		for step := range c.undoCandidates(view) {
			paths = append(changes.PathsOf(step), view.Written(step).Paths()...)
			break
		}
	case name == command.History:
		recent, _ := c.recentTransactions(view)
		paths = view.Written(recent...).Paths()
	case name == command.Rewind:
		paths = c.rewoundPaths(view)
	case turn != "":
		paths = c.mayHaveChanges(view) // what is left of a turn is among the undecided steps
	default:
		paths = slices.DeleteFunc(c.mayHaveChanges(view), func(path string) bool { return !c.names(path) })
	}
	return c.reachablePaths(paths)
}

func (c *call) reachablePaths(paths []string) []string {
	return pathsOf(c.reachable(slices.DeleteFunc(paths, func(path string) bool { return !mayReach(c.caller, path) })))
}

// rewoundPaths returns the files that a rewind may write.
func (c *call) rewoundPaths(view *changes.View) (paths []string) {
	turns, err := view.TurnsFrom(c.caller.Roots, c.Selection.Turn)
	if err != nil {
		return nil // running it gives the refusal
	}
	var steps []history.Entry
	for _, turn := range turns {
		steps = append(steps, turn.Steps...)
	}
	paths = view.Written(steps...).Paths()
	if c.Exact {
		_, _ = view.FilesAt(turns[len(turns)-1], func(path string) bool {
			paths = append(paths, path)
			return false // its bytes are not needed
		})
	}
	return paths
}
