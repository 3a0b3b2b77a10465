package pipeline

// This file tells an agent, once, what the user has reverted. It would otherwise build on it.

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"emend/lsp/changes"
	"emend/lsp/command"
)

const (
	revertedRecords   = "reverted" // by agent and path
	mostRevertedNamed = 8
)

// A revertedFile is what an agent is still to be told of one file.
type revertedFile struct {
	Explanations []string
	Transactions []string // the reverts and undos
}

func revertedKey(agent, path string) string { return agent + "\n" + path }

func (e *Engine) noteRevertedPicks(transaction string, picks []changes.Pick) {
	for _, pick := range picks {
		explanations := map[string][]string{} // by agent
		if by := pick.Change.Operation; pick.Operation {
			explanations[by.Agent] = []string{by.Explanation}
		}
		for _, hunk := range pick.Hunks {
			explanations[hunk.Agent] = append(explanations[hunk.Agent], hunk.Explanation)
		}
		for agent, given := range explanations {
			e.noteReverted(transaction, agent, pick.Change.Path, given...)
		}
	}
}

func (e *Engine) noteReverted(transaction, agent, path string, explanations ...string) {
	var file revertedFile
	_, _ = e.history.Get(revertedRecords, revertedKey(agent, path), &file) // a damaged one is replaced
	file.Transactions = append(file.Transactions, transaction)
	for _, explanation := range explanations {
		if explanation != "" && len(file.Explanations) < 2 && !slices.Contains(file.Explanations, explanation) {
			file.Explanations = append(file.Explanations, explanation)
		}
	}
	if err := e.history.Put(revertedRecords, revertedKey(agent, path), file); err != nil {
		slog.Warn("the agent will not be told of the revert", "cause", err)
	}
}

// forgetReverted keeps agents from being told of a revert that has been undone.
func (e *Engine) forgetReverted(transaction string) {
	for record, err := range e.history.List(revertedRecords, "") {
		var file revertedFile
		if err != nil || record.Decode(&file) != nil || !slices.Contains(file.Transactions, transaction) {
			continue
		}
		file.Transactions = slices.DeleteFunc(file.Transactions, func(id string) bool { return id == transaction })
		if len(file.Transactions) == 0 {
			_ = e.history.Delete(revertedRecords, record.Key) // at worst the agent reads the file again
		} else {
			_ = e.history.Put(revertedRecords, record.Key, file)
		}
	}
}

// takeReverted returns what the caller has not yet been told, or "".
func (c *call) takeReverted() string {
	prefix := revertedKey(c.caller.Agent, "")
	var keys, names []string
	for record, err := range c.history.List(revertedRecords, prefix) {
		path := strings.TrimPrefix(record.Key, prefix)
		if err != nil || !mayReach(c.caller, path) {
			continue
		}
		var file revertedFile
		if place, err := c.locate(c.scope(), path); err == nil && record.Decode(&file) == nil {
			name := place.Relative
			if len(file.Explanations) > 0 {
				name += fmt.Sprintf(" (%.60s)", strings.Join(file.Explanations, "; "))
			}
			keys, names = append(keys, record.Key), append(names, name)
		}
	}
	for _, key := range keys {
		_ = c.history.Delete(revertedRecords, key) // at worst it is told again
	}
	if slices.Sort(names); len(names) > mostRevertedNamed {
		names = append(names[:mostRevertedNamed], counted(len(names)-mostRevertedNamed, "more file"))
	}
	if len(names) == 0 {
		return ""
	}
	return "The user has reverted changes of yours in " + strings.Join(names, ", ") +
		". Read those files again, and do not redo the changes unless asked."
}

func (c *call) tellReverted(context.Context) (*command.Result, error) {
	c.queued()
	return &command.Result{Message: c.takeReverted()}, nil
}
