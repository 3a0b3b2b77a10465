package pipeline

// This file words a review for the user.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

func (c *call) describeReview(files plan.Plan) *command.Review {
	review := &command.Review{ID: c.id, Agent: c.caller.Agent, Explanation: c.Explanation, Diff: plan.Unified(files)}
	for _, p := range files {
		shown, named := command.ReviewFile{Kind: p.Kind()}, p.File
		if p.Moved {
			shown.NewLabel, named = c.label(p.File.Place), p.From
		}
		shown.URI, shown.Label = string(uri.File(named.Place.Path)), c.label(named.Place)
		if named.Buffer != nil {
			shown.URI = named.Buffer.URI
		}
		text, hunks := p.Difference()
		shown.Before, shown.After = text, edits.Apply(text, hunks)
		review.Files, review.Warnings = append(review.Files, shown), append(review.Warnings, remarks(p, shown.Label)...)
	}
	if c.Exact {
		review.Warnings = append(review.Warnings,
			"This puts back all that has changed since that prompt, your own work too.")
	}
	switch first := review.Files[0]; {
	case len(files) > 1:
		review.Title = fmt.Sprintf("Change %d files", len(files))
	case first.Kind == command.Move:
		review.Title = "Move " + first.Label + " to " + first.NewLabel
	default:
		review.Title = strings.ToUpper(string(first.Kind[:1])) + string(first.Kind[1:]) + " " + first.Label
	}
	return review
}

// remarks returns what the user should know of a proposal, and no diff shows.
func remarks(p *plan.Proposal, label string) (warnings []string) {
	switch before, after := p.Sides(); {
	case !p.Present || before.Executable == after.Executable:
	case after.Executable:
		warnings = append(warnings, label+" becomes executable.")
	default:
		warnings = append(warnings, label+" is no longer executable.")
	}
	if p.IsBinary() {
		warnings = append(warnings, label+" is a binary file, so its content is not shown.")
	}
	for _, caution := range p.Cautions {
		warnings = append(warnings, fmt.Sprintf(caution, label))
	}
	return warnings
}

// label names a file for a person. With several roots it starts with as much of its root's path as
// tells that root from the others.
func (c *call) label(place policy.Place) string {
	root, inRoot := strings.CutSuffix(place.Path, string(filepath.Separator)+filepath.FromSlash(place.Relative))
	if len(c.caller.Roots) < 2 || !inRoot {
		return place.Relative
	}
	name := filepath.Base(root)
	isNamesake := func(other string) bool { return other != root && filepath.Base(other) == name }
	if slices.ContainsFunc(c.caller.Roots, isNamesake) {
		name = filepath.ToSlash(root)
	}
	return name + "/" + place.Relative
}
