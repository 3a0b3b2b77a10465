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
)

// longestKeptChanges bounds the diff of others' changes in a result, in bytes.
const longestKeptChanges = 8 << 10

// preview returns the result of a dry run.
func (c *call) preview(p plan) *command.Result {
	var rows []command.FileResult
	var notes []string
	var changes []FileChange
	for _, file := range p.shown() {
		row := describe(file)
		if file.file.exists && !file.isBinary() {
			row.Version = c.keepVersion(file.file.text)
		}
		if c.IncludeContent && file.present {
			row.FinalContent = new(file.text())
		}
		if c.caller.InEditor && file.changes() {
			changes = append(changes, c.workspaceChange(fileOutcome{proposal: file}))
		}
		rows, notes = append(rows, row), append(notes, matchNotes(file, row)...)
	}
	result := c.summarize(p, rows, notes)
	if result.DiffPreview = unified(p.shownChanges()); len(changes) > 0 {
		result.WorkspaceEdit = c.editor.WorkspaceEdit(changes)
	}
	return result
}

// report returns the result of a transaction that has landed.
func (c *call) report(t transaction, fresh diagnostics) *command.Result {
	var p plan
	var rows []command.FileResult
	var unsaved []string
	var changes []FileChange
	notes := t.warnings
	for _, o := range t.files {
		if !o.isShown() {
			continue
		}
		row := c.describeOutcome(o)
		if row.Diagnostics = fresh[o.file.place.Path]; !*row.Saved {
			unsaved = append(unsaved, row.FilePath)
		}
		if c.caller.InEditor && o.changes() {
			changes = append(changes, c.workspaceChange(o))
		}
		p, rows = append(p, o.proposal), append(rows, row)
		notes = append(append(notes, matchNotes(o.proposal, row)...), c.outcomeNotes(o, row)...)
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
func (c *call) summarize(p plan, rows []command.FileResult, notes []string) *command.Result {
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
	result.FileResults, result.FilesEdited = rows, new(len(p.shownChanges()))
	result.Summary = &command.Totals{TotalFiles: len(rows)}
	for _, row := range rows {
		result.Summary.TotalEdits += row.EditsApplied
	}
	return result
}

func describe(p *proposal) command.FileResult {
	row := command.FileResult{
		FilePath: p.file.name(), AppliedTo: where(p.inBuffer()),
		Created: p.kind() == command.Create, Deleted: !p.present,
		Merged: p.merged || p.sent != nil && p.overtaken, EditsApplied: p.count, SyntaxError: p.syntaxError(),
		ChangesSummary: new(diff.Summarize(p.difference())),
	}
	if p.moved {
		row.MovedFrom = p.from.name()
	}
	for _, outcome := range p.outcomes {
		row.Edits = append(row.Edits, command.EditResult{
			Matched: outcome.Occurrences > 0, OccurrencesReplaced: outcome.Occurrences,
			Line: outcome.Line, MatchedBy: outcome.MatchedBy,
		})
	}
	return row
}

// describeCommitted adds to describe the version of a closed file, which nothing but the plan decides.
func describeCommitted(p *proposal, isClosed bool) command.FileResult {
	row := describe(p)
	if isClosed && p.present && !p.isBinary() {
		row.Version = history.VersionAfter(p.base(), p.hunks)
	}
	return row
}

func (c *call) describeOutcome(o fileOutcome) command.FileResult {
	row := o.row()
	row.BackupPath, row.Saved = o.backupPath, new(o.notOnDisk == nil && !o.besideTyping)
	if !*row.Saved && o.changes() {
		row.OnDisk = new(o.notOnDisk == nil)
	}
	if !o.present || o.isBinary() {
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
	if o.sent != nil && row.Merged {
		row.KeptChanges = keptChanges(o.file, *o.sent, o.landedText())
	}
	return row
}

// differsFromSent reports whether more than the caller's content went into the file.
func (p *proposal) differsFromSent() bool { return p.merged || p.overtaken || p.retyped }

// keptChanges shows how a file differs from the content that the caller sent.
func keptChanges(file *snapshot, sent, text string) string {
	side := diff.Side{Path: file.place.Relative}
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

func matchNotes(p *proposal, row command.FileResult) (notes []string) {
	if broken := row.SyntaxError; broken != nil {
		notes = append(notes, fmt.Sprintf("%s no longer parses: see syntax_error.", p.file.place.Relative))
	}
	if p.madeByMove {
		notes = append(notes, p.file.place.Relative+" is new: add any package line or imports that the moved lines "+
			`need, with at:"start".`)
	}
	for _, outcome := range p.outcomes {
		if outcome.Note != "" {
			notes = append(notes, outcome.Note)
		}
	}
	return notes
}

func (c *call) outcomeNotes(o fileOutcome, row command.FileResult) (notes []string) {
	name := o.file.place.Relative
	switch {
	case o.notOnDisk == nil:
	case o.waitsForUser() && o.changes():
		notes = append(notes, fmt.Sprintf("%s is not saved, so the disk still holds the older text: %v. "+
			"Ask the user to save it before you build or test.", name, o.notOnDisk))
	case len(c.Steps) > 1:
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
	if c.IncludeDiagnostics && o.present && o.changes() && row.Diagnostics == nil {
		notes = append(notes, fmt.Sprintf("Nothing checked %s: diagnostics are known only for a file that is open "+
			"in an editor with emend's plugin and a language server.", name))
	}
	return notes
}

// describeRefusal returns the details of a plan's refusal: the version of the file at fault, and
// what the caller needs to see of it.
func (c *call) describeRefusal(files []*snapshot, err error) *command.Result {
	atStep, ok := errors.AsType[command.StepError](err)
	if !ok {
		return nil
	}
	place, _ := c.locate(c.scope(), atStep.Path)
	i := slices.IndexFunc(files, func(file *snapshot) bool { return file.place.Path == place.Path })
	if i < 0 {
		return nil
	}
	file, result := files[i], new(command.Result)
	if result.FilePath = file.name(); file.exists {
		result.Version = history.VersionOf(file.text)
	}
	if overwrite, ok := errors.AsType[overwriteError](err); ok {
		result.KeptChanges = keptChanges(file, overwrite.content, file.text)
		c.noteView(file.place.Path, view{text: file.text, Refused: history.VersionOf(overwrite.content)})
	} else if unseen, ok := errors.AsType[unseenError](err); ok {
		c.noteShown(unseen.file, unseen.shown...)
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
