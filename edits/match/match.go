// Package match turns an agent's find-and-replace specs and patch hunks into edits. It forgives
// the layout of the quoted text, never its words; docs/matching.md gives the rules.
//
// A search (find.go) first compares bytes, and then tokens. A match by tokens takes these steps:
//
//  1. Find candidates, which have the right words (candidates.go, ends.go).
//  2. Cut the old text and the file's into tokens, each as it reads in that place (surroundings.go, tokens.go), and
//     mark where statements end and which tokens are optional (statements.go, parentheses.go, prose.go).
//  3. Line the two up (align.go), and judge whether all that differs is layout (equivalence.go, nesting.go).
//  4. Make the agent's change in the file's layout (rewrite.go, writer.go), and check the result by steps 2 and 3.
//
// The text need not be valid UTF-8. Every error is an *edits.Failure.
package match

import (
	"slices"
	"sort"
	"strings"

	"emend/edits"
)

// A Spec asks for Old to be replaced with New: at its one place, or with All at every place.
type Spec struct {
	Old, New  string
	All       bool
	WholeWord bool // a match neither starts nor ends inside an identifier
	Lines     bool // Old and New are whole lines, each with its line ending
}

// Options are the same for all the specs or hunks of one file.
type Options struct {
	Path    string // picks the language's rules
	Exact   bool   // forgive nothing, and write new text byte for byte
	MaxSize int    // of the result; 0 is no limit
}

// An Outcome says how one spec or hunk matched.
type Outcome struct {
	Occurrences int
	Line        int    // of the first occurrence, from 1
	MatchedBy   string // "exact", or what was forgiven
	Note        string // a sentence for the agent, where the edit may not have done what it expects
}

// Batch applies specs in order, each to the result of the one before, and returns the sum as
// edits of the original text.
func Batch(text string, specs []Spec, options Options) ([]edits.Edit, []Outcome, error) {
	if slices.ContainsFunc(specs, func(spec Spec) bool { return spec.Lines }) {
		return asWholeLines(text, func(text string) ([]edits.Edit, []Outcome, error) {
			return batch(text, specs, options)
		})
	}
	return batch(text, specs, options)
}

func batch(text string, specs []Spec, options Options) ([]edits.Edit, []Outcome, error) {
	m, outcomes, missed := run(text, specs, options)
	if missed == nil {
		return m.changes(), outcomes, nil
	}
	index := len(outcomes)
	failure := m.explain(specs[index].query(), missed)
	if cause, ok := causeOfMiss(text, specs[:index], specs[index], options); ok && missed.tooLarge == 0 {
		failure.Hints = append([]string{blame(cause)}, failure.Hints...)
		failure.Message += "; it did match before an earlier edit of this call"
	}
	return nil, nil, at(index, failure)
}

// run stops at the first spec that fails, which is the one after the last outcome.
func run(text string, specs []Spec, options Options) (*matcher, []Outcome, *miss) {
	queries := make([]query, len(specs))
	for i, spec := range specs {
		queries[i] = spec.query()
	}
	m := newMatcher(text, queries, options)
	outcomes := make([]Outcome, 0, len(specs))
	for _, q := range queries {
		changes, outcome, missed := m.replace(q)
		if q.old == q.new {
			changes, missed = nil, nil
		}
		if missed != nil {
			return m, outcomes, missed
		}
		outcomes = append(outcomes, outcome)
		if m.apply(changes); len(changes) > 0 && changes[0].Start <= m.restart {
			m.restart = 0
		}
	}
	return m, outcomes, nil
}

func (s Spec) query() query {
	q := query{
		old: s.Old, new: s.New, all: s.All, wholeWord: s.WholeWord, lines: s.Lines,
		within: everywhere, preferred: -1, noun: "old_string",
	}
	if s.Lines {
		q.noun = "the SEARCH text"
	}
	return q
}

// causeOfMiss finds the earlier spec after which a spec stopped matching, if it ever did match.
func causeOfMiss(text string, earlier []Spec, spec Spec, options Options) (int, bool) {
	failsAfter := func(count int) bool {
		_, _, missed := run(text, append(earlier[:count:count], spec), options)
		return missed != nil
	}
	if len(earlier) == 0 || failsAfter(0) {
		return 0, false
	}
	return sort.Search(len(earlier)-1, func(i int) bool { return failsAfter(i + 1) }), true
}

// asWholeLines runs find on a text with the final line ending that it may lack, and takes that off the result.
func asWholeLines(text string, find func(string) ([]edits.Edit, []Outcome, error)) ([]edits.Edit, []Outcome, error) {
	if text == "" || strings.HasSuffix(text, "\n") {
		return find(text)
	}
	added := edits.Edit{Start: len(text), End: len(text), New: edits.WithLineEnding("\n", edits.LineEnding(text))}
	ended := text + added.New
	changes, outcomes, err := find(ended)
	if err != nil || len(changes) == 0 || changes[len(changes)-1].End <= len(text) {
		return changes, outcomes, err
	}
	result := edits.Apply(ended, changes)
	removed := edits.Edit{Start: len(trimEnding(result)), End: len(result)}
	return compose(compose([]edits.Edit{added}, changes, ended), []edits.Edit{removed}, result), outcomes, nil
}

func trimEnding(text string) string {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

func at(index int, failure *edits.Failure) error {
	failure.EditIndex = &index
	return failure
}
