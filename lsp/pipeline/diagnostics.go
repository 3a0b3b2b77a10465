package pipeline

// This file finds the errors and warnings that a call has brought to its buffers.

import (
	"context"
	"slices"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
)

// diagnostics holds a list for the path of each file that something checks.
type diagnostics map[string][]command.Diagnostic

// diagnostics returns those of the buffers that the plan changes, if the caller wants them.
func (c *call) diagnostics(ctx context.Context, p plan.Plan, wait bool) diagnostics {
	if !c.IncludeDiagnostics || !c.can().Diagnostics {
		return nil
	}
	files := slices.DeleteFunc(p.ShownChanges(), func(p *plan.Proposal) bool { return !p.InBuffer() })
	if len(files) == 0 {
		return nil
	}
	buffers := make([]*Buffer, len(files))
	for i, p := range files {
		buffers[i] = p.File.Buffer
	}
	lists, _ := c.editor.Diagnostics(ctx, buffers, wait) // after an error, nothing was checked
	found := diagnostics{}
	for i, list := range lists {
		if list != nil {
			found[files[i].File.Place.Path] = list
		}
	}
	return found
}

// newDiagnostics returns those that were not known before the plan was carried out.
func (c *call) newDiagnostics(ctx context.Context, p plan.Plan, known diagnostics) diagnostics {
	found := c.diagnostics(ctx, p, true)
	for _, file := range p {
		if path := file.File.Place.Path; len(found[path]) > 0 && len(file.Hunks) > 0 {
			found[path] = without(found[path], known[path], edits.LineAt(file.Base(), file.Hunks[0].Start))
		}
	}
	return found
}

// without compares diagnostics without their lines, since the edit has moved them. Of equal ones,
// those furthest from the edit count as the old ones.
func without(now, known []command.Diagnostic, editLine int) []command.Diagnostic {
	old := map[command.Diagnostic]int{}
	for _, diagnostic := range known {
		diagnostic.Line = 0
		old[diagnostic]++
	}
	distance := func(d command.Diagnostic) int { return max(d.Line-editLine, editLine-d.Line) }
	slices.SortStableFunc(now, func(a, b command.Diagnostic) int { return distance(b) - distance(a) })
	now = slices.DeleteFunc(now, func(diagnostic command.Diagnostic) bool {
		diagnostic.Line = 0
		old[diagnostic]--
		return old[diagnostic] >= 0
	})
	slices.SortStableFunc(now, func(a, b command.Diagnostic) int { return a.Line - b.Line })
	return now
}
