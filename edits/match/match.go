// Package match turns an agent's find-and-replace specs and patch hunks into edits. It forgives
// the layout of the quoted text, never its words; docs/matching.md gives the rules.
package match

import (
	"strings"

	"emend/edits"
)

// A Spec asks for Old to be replaced with New: at its one place, or with All at every place.
type Spec struct {
	Old, New string
	All      bool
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
}

// Batch applies specs in order, each to the result of the one before, and returns the sum as
// edits of the original text. The text need not be valid UTF-8. An error is an *edits.Failure.
func Batch(text string, specs []Spec, options Options) ([]edits.Edit, []Outcome, error) {
	var sum []edits.Edit
	outcomes := make([]Outcome, len(specs))
	for i, spec := range specs {
		if spec.Old == "" {
			return nil, nil, at(i, edits.Fail(edits.ValidationFailed, "old_string is empty"))
		}
		old, by, ending := spec.Old, "exact", ""
		if !options.Exact {
			ending = edits.LineEnding(text)
			if folded := edits.WithLineEnding(old, ending); folded != old && strings.Contains(text, folded) {
				old, by = folded, "line_endings"
			}
		}
		var changes []edits.Edit
		replacement := edits.WithLineEnding(spec.New, ending)
		for start := range occurrences(text, old) {
			if len(changes) == 0 || !spec.All || start >= changes[len(changes)-1].End {
				changes = append(changes, edits.Edit{Start: start, End: start + len(old), New: replacement})
			}
		}
		switch {
		case len(changes) == 0:
			return nil, nil, at(i, edits.Fail(edits.MatchNotFound, "old_string was not found"))
		case len(changes) > 1 && !spec.All:
			return nil, nil, at(i, edits.Fail(edits.AmbiguousMatch, "old_string matches %d places", len(changes)))
		case options.MaxSize > 0 && edits.Size(len(text), changes) > options.MaxSize:
			return nil, nil, at(i, edits.Fail(edits.LimitExceeded, "the file would grow past %d bytes", options.MaxSize))
		}
		outcomes[i] = Outcome{len(changes), edits.LineAt(text, changes[0].Start), by}
		sum = compose(sum, changes, text)
		text = edits.Apply(text, changes)
	}
	return sum, outcomes, nil
}

func at(index int, failure *edits.Failure) error {
	failure.EditIndex = &index
	return failure
}
