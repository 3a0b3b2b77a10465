package pipeline

// This file words the result of a write.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/command"
	"emend/lsp/plan"
)

// longestKeptChanges bounds the diff of others' changes in a result, in bytes.
const longestKeptChanges = 8 << 10

// preview returns the result of a dry run.
func (c *call) preview(p plan.Plan) *command.Result {
	var rows []command.FileResult
	var notes []string
	var changes []FileChange
	for _, file := range p.Shown() {
		row := describe(file)
		if file.File.Exists && !file.IsBinary() {
			row.Version = c.keepVersion(file.File.Text)
		}
		if c.IncludeContent && file.Present {
			row.FinalContent = new(file.Text())
		}
		if c.caller.InEditor && file.Changes() {
			changes = append(changes, c.workspaceChange(fileOutcome{Proposal: file}))
		}
		rows, notes = append(rows, row), append(notes, matchNotes(file, row)...)
	}
	result := c.summarize(p, rows, notes)
	if result.DiffPreview = plan.Unified(p.ShownChanges()); len(changes) > 0 {
		result.WorkspaceEdit = c.editor.WorkspaceEdit(changes)
	}
	return result
}

// report returns the result of a transaction that has landed.
func (c *call) report(t transaction, fresh diagnostics) *command.Result {
	var p plan.Plan
	var rows []command.FileResult
	var unsaved []string
	var changes []FileChange
	notes := t.warnings
	for _, o := range t.files {
		if !o.IsShown() {
			continue
		}
		row := c.describeOutcome(o)
		if row.Diagnostics = fresh[o.File.Place.Path]; !*row.Saved {
			unsaved = append(unsaved, row.FilePath)
		}
		if c.caller.InEditor && o.Changes() {
			changes = append(changes, c.workspaceChange(o))
		}
		p, rows = append(p, o.Proposal), append(rows, row)
		notes = append(append(notes, matchNotes(o.Proposal, row)...), c.outcomeNotes(o, row)...)
	}
	if t.id == "" {
		notes = append(notes, "Nothing needed to change.")
	}
	result := c.summarize(p, rows, notes)
	if result.TransactionID = t.id; len(result.FileResults) > 0 {
		result.UnsavedFiles = unsaved
	}
	if len(changes) > 0 {
		result.AppliedEdit = c.editor.WorkspaceEdit(changes)
	}
	return result
}

// summarize makes a result of one row for each file that is shown. Equal notes are given once.
func (c *call) summarize(p plan.Plan, rows []command.FileResult, notes []string) *command.Result {
	const mostNotes = 12
	var distinct []string
	for _, note := range notes {
		if len(distinct) < mostNotes && !slices.Contains(distinct, note) {
			distinct = append(distinct, note)
		}
	}
	result := &command.Result{DryRun: &c.DryRun, Message: sentences(distinct...)}
	if !c.Several && len(rows) == 1 {
		result.FileResult = rows[0]
		return result
	}
	result.FileResults, result.FilesEdited = rows, new(len(p.ShownChanges()))
	result.Summary = &command.Totals{TotalFiles: len(rows)}
	for _, row := range rows {
		result.Summary.TotalEdits += row.EditsApplied
	}
	return result
}

func describe(p *plan.Proposal) command.FileResult {
	row := command.FileResult{
		FilePath: p.File.Name(), AppliedTo: where(p.InBuffer()),
		Created: p.Kind() == command.Create, Deleted: !p.Present,
		Merged: p.Merged || p.Sent != nil && p.Overtaken, EditsApplied: p.Count, SyntaxError: p.SyntaxError(),
		ChangesSummary: new(diff.Summarize(p.Difference())),
	}
	if p.Moved {
		row.MovedFrom = p.From.Name()
	}
	for _, outcome := range p.Outcomes {
		row.Edits = append(row.Edits, command.EditResult{
			Matched: outcome.Occurrences > 0, OccurrencesReplaced: outcome.Occurrences,
			Line: outcome.Line, MatchedBy: outcome.MatchedBy,
		})
	}
	return row
}

// describeCommitted adds to describe the version of a closed file, which nothing but the plan decides.
func describeCommitted(p *plan.Proposal, isClosed bool) command.FileResult {
	row := describe(p)
	if isClosed && p.Present && !p.IsBinary() {
		row.Version = history.VersionAfter(p.Base(), p.Hunks)
	}
	return row
}

func (c *call) describeOutcome(o fileOutcome) command.FileResult {
	row := o.row()
	row.BackupPath, row.Saved = o.backupPath, new(o.notOnDisk == nil && !o.besideTyping)
	if !*row.Saved && o.Changes() {
		row.OnDisk = new(o.notOnDisk == nil)
	}
	if !o.Present || o.IsBinary() {
		return row
	}
	switch {
	case o.formatted != nil:
		row.Version = c.keepVersion(*o.formatted) // the transaction's entry has any other text
	case o.buffer != nil:
		row.Version = history.VersionOf(o.landedText())
	}
	if c.IncludeContent {
		row.FinalContent = new(o.finalText())
	}
	if o.Sent != nil && row.Merged {
		row.KeptChanges = keptChanges(o.File, *o.Sent, o.landedText())
	}
	return row
}

// keptChanges shows how a file differs from the content that the caller sent.
func keptChanges(file *plan.File, sent, text string) string {
	side := diff.Side{Path: file.Place.Relative}
	return shorten(diff.Unified(side, side, sent, diff.Rewrite(sent, text)), longestKeptChanges)
}

// shorten cuts a text after its last whole line within a number of bytes, and says so.
func shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	kept := text[:edits.LineStart(text, longest)]
	if kept == "" {
		kept = strings.ToValidUTF8(text[:longest], "") + "\n"
	}
	return fmt.Sprintf("%s[%d more bytes]\n", kept, len(text)-len(kept))
}

func matchNotes(p *plan.Proposal, row command.FileResult) (notes []string) {
	if broken := row.SyntaxError; broken != nil {
		notes = append(notes, fmt.Sprintf("%s no longer parses: see syntax_error.", p.File.Place.Relative))
	}
	if p.MadeByMove {
		notes = append(notes, p.File.Place.Relative+" is new: add any package line or imports that the moved lines "+
			`need, with at:"start".`)
	}
	for _, outcome := range p.Outcomes {
		if outcome.Note != "" {
			notes = append(notes, outcome.Note)
		}
	}
	return notes
}

func (c *call) outcomeNotes(o fileOutcome, row command.FileResult) (notes []string) {
	name := o.File.Place.Relative
	switch {
	case o.notOnDisk == nil:
	case o.waitsForUser() && o.Changes():
		notes = append(notes, fmt.Sprintf("%s is not saved, so the disk still holds the older text: %v. "+
			"Ask the user to save it before you build or test.", name, o.notOnDisk))
	case len(c.Parts) > 1:
		notes = append(notes, fmt.Sprintf(
			"A buffer in unsaved_files is not saved, so the disk still holds the older text: %v.", o.notOnDisk))
	default:
		notes = append(notes, fmt.Sprintf(
			"The buffer is not saved, so the disk still holds the older text: %v.", o.notOnDisk))
	}
	if row.KeptChanges != "" {
		notes = append(notes, "The text had changed since you saw it, and those changes were kept: see kept_changes.")
	}
	if _, others := o.formatting(); len(others) > 0 {
		notes = append(notes, fmt.Sprintf("As %s was saved, a formatter also changed it in %s beyond your edit.",
			name, counted(len(others), "place")))
	}
	if c.IncludeDiagnostics && o.Present && o.Changes() && row.Diagnostics == nil {
		notes = append(notes, fmt.Sprintf("Nothing checked %s: diagnostics are known only for a file that is open "+
			"in an editor with emend's plugin and a language server.", name))
	}
	return notes
}

// describeRefusal returns the details of a plan's refusal: the version of the file at fault, and
// what the caller needs to see of it.
func (c *call) describeRefusal(files []*plan.File, err error) *command.Result {
	atPart, ok := errors.AsType[command.PartError](err)
	if !ok {
		return nil
	}
	place, _ := c.locate(c.scope(), atPart.Path)
	i := slices.IndexFunc(files, func(file *plan.File) bool { return file.Place.Path == place.Path })
	if i < 0 {
		return nil
	}
	file, result := files[i], new(command.Result)
	if result.FilePath = file.Name(); file.Exists {
		result.Version = history.VersionOf(file.Text)
	}
	if overwrite, ok := errors.AsType[plan.OverwriteError](err); ok {
		result.KeptChanges = keptChanges(file, overwrite.Content, file.Text)
		c.noteView(file.Place.Path, plan.View{Text: file.Text, Refused: history.VersionOf(overwrite.Content)})
	} else if unseen, ok := errors.AsType[plan.UnseenError](err); ok {
		c.noteShown(unseen.File, unseen.Shown...)
	} else if context := edits.AsFailure(err, "").Context; context != nil {
		c.noteSnippet(file, context.Snippet)
	}
	return result
}

func where(inBuffer bool) string {
	if inBuffer {
		return "buffer"
	}
	return "disk"
}
