package bridge

// This file runs the commands that concern more than one editor.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"emend/edits"
	"emend/lsp/command"
)

// runEverywhere adds up the answers of all the editors that concern the roots.
func (r *routedCall) runEverywhere(ctx context.Context, editors []*editor) *command.Result {
	total := &command.Result{Success: true, Status: command.StatusResult{Roots: r.Caller.Roots}}
	statuses := slices.DeleteFunc(r.survey(ctx, editors), func(s EditorStatus) bool { return !s.Concerns })
	if len(statuses) == 0 {
		return r.runLocally(ctx, r.router.local())
	}
	var names []string
	for _, s := range statuses {
		names = append(names, s.Title)
		if s.Problem != nil {
			problem := fmt.Sprintf("The open files of %s can be neither read nor edited now: %v.", s.Title, s.Problem)
			addMessage(total, problem)
			continue
		}
		addMessage(total, s.Result.Message)
		total.Status.Buffers = append(total.Status.Buffers, s.Result.Status.Buffers...)
		if !s.Transient && !s.Suspended {
			total.Status.Active = cmp.Or(total.Status.Active, s.Result.Status.Active)
		}
	}
	total.Status.Editor = strings.Join(names, ", ")
	if len(statuses) == 1 {
		total.Status.Editor = statuses[0].Name
	}
	return total
}

// runNearUser runs the call in the editor that the user is in.
func (r *routedCall) runNearUser(ctx context.Context, editors []*editor) *command.Result {
	bounded, cancel := r.withPatience(ctx)
	defer cancel()
	for _, e := range attended(editors, r.Caller.Roots) {
		if result, err := r.runIn(bounded, e); err == nil {
			return result
		}
	}
	return r.runLocally(ctx, r.router.local())
}

func (r *routedCall) runIn(ctx context.Context, e *editor) (*command.Result, error) {
	c, err := e.connect(ctx, holderWait)
	if err != nil {
		return nil, err
	}
	return r.send(ctx, c)
}

// runInEachHolder runs the call once in each editor that has some of its files, for those files.
func (r *routedCall) runInEachHolder(ctx context.Context, editors []*editor) *command.Result {
	holders, _ := rank(editors, r.paths())
	if len(holders) < 2 {
		return r.runWithFiles(ctx, editors, r.paths())
	}
	bounded, cancel := r.withPatience(ctx)
	defer cancel()
	unsaved, _ := unsavedIn(bounded, holders, r.paths()) // an editor that cannot say refuses its own part
	owner := func(path string) int {
		if i := slices.IndexFunc(unsaved, func(files []string) bool { return slices.Contains(files, path) }); i >= 0 {
			return i
		}
		// The first editor also takes the closed files.
		return max(0, slices.IndexFunc(holders, func(e *editor) bool { return e.open[path] > 0 }))
	}
	var total *command.Result
	selection := &r.Request.Selection
	for i, e := range holders {
		own := slices.DeleteFunc(slices.Clone(r.paths()), func(path string) bool { return owner(path) != i })
		if len(own) == 0 {
			continue
		}
		r.Caller.Skip = slices.DeleteFunc(slices.Clone(r.paths()), func(path string) bool { return owner(path) == i })
		result := r.runWithFiles(ctx, []*editor{e}, own)
		r.tellOutcome(result)
		if total = combine(total, result, e); !total.Success {
			return total
		}
		if selection.Turn == command.LastTurn {
			selection.Turn = cmp.Or(result.Turn, selection.Turn) // by now another may be the last
		}
	}
	namesChanges := selection.HunkID != "" || len(selection.Files) > 0 && !r.Request.Command.ReadOnly
	if namesChanges && isEmpty(total) {
		return command.Refusal(edits.Fail(edits.ValidationFailed, "there is no such change").
			Hint("`emend changes` lists them."))
	}
	return total
}

func isEmpty(result *command.Result) bool {
	return result.Success && result.Hunks == 0 && len(result.Changes.Files) == 0 && result.TransactionID == ""
}

// combine adds the result of one editor's part to that of the parts before it.
func combine(total, part *command.Result, e *editor) *command.Result {
	switch {
	case total == nil || isEmpty(total):
		return part
	case isEmpty(part):
		return total
	case !part.Success && total.Hunks > 0 && total.DiffPreview == "":
		part.Message = fmt.Sprintf("%d changes outside %s are done, but in it: %s", total.Hunks, e, part.Message)
		part.TransactionID, part.Hunks = total.TransactionID, total.Hunks
		return part
	case !part.Success:
		return part
	}
	if total.TransactionID != "" && part.TransactionID != "" {
		addMessage(total, fmt.Sprintf("The part in %s is a transaction of its own, %s.", e, part.TransactionID))
	}
	addMessage(total, part.Message)
	total.TransactionID = cmp.Or(total.TransactionID, part.TransactionID)
	total.Hunks += part.Hunks
	total.DiffPreview += part.DiffPreview
	total.FileResults = append(total.EachFile(), part.EachFile()...)
	total.FileResult, total.FilesEdited, total.Summary = command.FileResult{}, nil, nil
	total.Left = append(total.Left, part.Left...)
	total.UnsavedFiles = append(total.UnsavedFiles, part.UnsavedFiles...)
	total.Changes.Files = append(total.Changes.Files, part.Changes.Files...)
	byPath := func(a, b command.ChangedFile) int { return cmp.Compare(a.FilePath, b.FilePath) }
	slices.SortFunc(total.Changes.Files, byPath)
	return total
}

func addMessage(result *command.Result, message string) {
	result.Message = strings.TrimSpace(result.Message + " " + message)
}
