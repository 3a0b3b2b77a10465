package bridge

// This file runs the commands that concern more than one editor.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"emend/lsp/command"
)

// runEverywhere adds up the answers of all the editors that concern the roots.
func (r *routedCall) runEverywhere(ctx context.Context, editors []*editor) *command.Result {
	total := &command.Result{Success: true, Roots: r.Caller.Roots}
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
		total.Buffers = append(total.Buffers, s.Result.Buffers...)
		if !s.Transient && !s.Suspended {
			total.Active = cmp.Or(total.Active, s.Result.Active)
		}
	}
	if total.Editor = strings.Join(names, ", "); len(statuses) == 1 {
		total.Editor = statuses[0].Name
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
// The first also takes the closed ones.
func (r *routedCall) runInEachHolder(ctx context.Context, editors []*editor) *command.Result {
	shares := r.share(ctx, editors)
	if len(shares) < 2 || r.Request.Selection.HunkID != "" {
		return r.runWithFiles(ctx, editors, r.paths())
	}
	var total *command.Result
	for _, share := range shares {
		r.Caller.Skip = slices.DeleteFunc(slices.Clone(r.paths()), func(path string) bool { return share.paths[path] })
		result := r.runWithFiles(ctx, []*editor{share.editor}, slices.Sorted(maps.Keys(share.paths)))
		if total = combine(total, result, share.editor); !total.Success {
			break
		}
		if selection := &r.Request.Selection; selection.Turn == command.LastTurn {
			selection.Turn = cmp.Or(result.Turn, selection.Turn) // by now another may be the last
		}
	}
	return total
}

// A share is the files of a call that one editor handles.
type share struct {
	editor *editor
	paths  map[string]bool
}

// share gives each open file to an editor that has unsaved changes to it, else to the first that has it.
func (r *routedCall) share(ctx context.Context, editors []*editor) []share {
	holders, _ := rank(editors, r.paths())
	if len(holders) < 2 {
		return nil
	}
	bounded, cancel := r.withPatience(ctx)
	defer cancel()
	unsaved, err := unsavedIn(bounded, holders, r.paths())
	if err != nil {
		return nil // run as one, the call meets the same editor and is refused
	}
	shares := make([]share, len(holders))
	for i, e := range holders {
		shares[i] = share{e, map[string]bool{}}
	}
	for _, path := range r.paths() {
		owner := slices.IndexFunc(unsaved, func(files []string) bool { return slices.Contains(files, path) })
		if owner < 0 {
			owner = max(0, slices.IndexFunc(holders, func(e *editor) bool { return e.open[path] > 0 }))
		}
		shares[owner].paths[path] = true
	}
	return slices.DeleteFunc(shares, func(s share) bool { return len(s.paths) == 0 })
}

// combine adds the result of one editor's part to that of the parts before it.
func combine(total, part *command.Result, e *editor) *command.Result {
	if total == nil {
		return part
	}
	if !part.Success {
		if total.Hunks > 0 {
			part.Message = fmt.Sprintf("%d changes outside %s are done, but in it: %s", total.Hunks, e, part.Message)
			part.TransactionID, part.Hunks = total.TransactionID, total.Hunks
		}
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
	total.UnsavedFiles = append(total.UnsavedFiles, part.UnsavedFiles...)
	total.Files = append(total.Files, part.Files...)
	slices.SortFunc(total.Files, func(a, b command.ChangedFile) int { return cmp.Compare(a.FilePath, b.FilePath) })
	return total
}

func addMessage(result *command.Result, message string) {
	result.Message = strings.TrimSpace(result.Message + " " + message)
}
