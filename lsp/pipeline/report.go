package pipeline

import (
	"emend/lsp/command"
	"fmt"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
)

// preview fills in the result of a dry run.
func (c *call) preview() {
	for _, f := range c.shown() {
		if f.exists {
			f.version = c.versions.keep(f.text)
		}
		if c.IncludeContent && f.present {
			f.final = new(f.proposed())
		}
	}
	files := c.changedFiles()
	c.result.DiffPreview = unified(files)
	if c.caller.InEditor && len(files) > 0 {
		c.result.WorkspaceEdit = c.editor.WorkspaceEdit(c.fileChanges(files))
	}
	c.describe()
}

// report fills in the result of a call that has landed.
func (c *call) report() {
	if files := c.changedFiles(); c.caller.InEditor && len(files) > 0 {
		c.result.AppliedEdit = c.editor.WorkspaceEdit(c.fileChanges(files))
	}
	c.describe()
	var notes []string
	for _, f := range c.shown() {
		if f.notSaved != nil {
			c.result.UnsavedFiles = append(c.result.UnsavedFiles, f.place.Spelled)
			notes = append(notes, fmt.Sprintf("The buffer is not saved, so the disk still holds the older text: %v.", f.notSaved))
		}
		if f.whole && f.merged {
			notes = append(notes, "The text had changed since you last saw it, and those changes were kept, so it may differ from what you sent.")
		}
		if c.IncludeDiagnostics && f.present && f.changed() && !f.diagnosed {
			notes = append(notes, "Diagnostics are known only for files that are open in an editor with emend's plugin.")
		}
	}
	if len(c.changedFiles()) == 0 && !slices.ContainsFunc(c.files, func(f *file) bool { return f.whole && f.merged }) {
		notes = append(notes, "Nothing needed to change.")
	}
	slices.Sort(notes)
	c.result.Message = strings.Join(slices.Compact(notes), " ")
	if c.Several {
		c.result.Message = strings.ReplaceAll(c.result.Message, "The buffer is", "A buffer in unsaved_files is")
	} else {
		c.result.UnsavedFiles = nil
	}
}

func (c *call) describe() {
	r := c.result
	r.DryRun, r.Undone = &c.DryRun, c.undoes
	files := c.shown()
	if !c.Several && len(files) == 1 {
		r.FileResult = c.describeFile(files[0])
		return
	}
	r.FilesEdited, r.Summary = new(len(c.changedFiles())), &command.Totals{TotalFiles: len(files)}
	for _, f := range files {
		r.FileResults = append(r.FileResults, c.describeFile(f))
		r.Summary.TotalEdits += f.count
	}
}

func (c *call) describeFile(f *file) command.FileResult {
	r := command.FileResult{
		FilePath: f.place.Spelled, AppliedTo: where(f.inBuffer()), Created: f.kind() == command.Create, Deleted: !f.present,
		Merged: f.merged || f.whole && f.overtaken, Version: f.version, EditsApplied: f.count, BackupPath: f.backupPath, Diagnostics: f.fresh,
	}
	text, hunks := f.difference()
	r.ChangesSummary = new(diff.Summarize(text, hunks))
	if f.kind() == command.Move {
		r.MovedFrom = f.from.place.Spelled
	}
	if !c.DryRun {
		r.Saved = new(f.notSaved == nil)
	}
	if c.IncludeContent {
		r.FinalContent = f.final
	}
	for _, outcome := range f.outcomes {
		r.Edits = append(r.Edits, command.EditResult{Matched: outcome.Occurrences > 0, OccurrencesReplaced: outcome.Occurrences, Line: outcome.Line, MatchedBy: outcome.MatchedBy})
	}
	return r
}

// difference returns the hunks that a person sees, and the text that they refer to.
func (f *file) difference() (string, []edits.Edit) {
	switch {
	case !f.present:
		return f.text, diff.Lines(f.text, "")
	case f.kind() == command.Create && f.from != nil:
		return "", diff.Lines("", f.proposed())
	}
	return f.base(), f.hunks
}

func (f *file) sides() (before, after diff.Side) {
	before = diff.Side{Path: f.origin().place.Relative}
	if source := f.origin().disk; source != nil {
		before.Executable = source.Mode&0o100 != 0
	}
	after = diff.Side{Path: f.place.Relative, Executable: before.Executable && f.mode == 0 || f.mode&0o100 != 0}
	switch f.kind() {
	case command.Create:
		before = diff.Side{}
	case command.Delete:
		after = diff.Side{}
	case command.Edit, command.Move:
	}
	return before, after
}

// unified returns the plan as a diff that git applies to the files on disk.
func unified(files []*file) string {
	parts := make([]string, len(files))
	for i, f := range files {
		before, after := f.sides()
		text, hunks := f.difference()
		if source := f.origin().disk; before.Path != "" && source != nil && source.Encoding == disk.UTF8BOM {
			marked := ""
			if f.present {
				marked = byteOrderMark + f.proposed()
			}
			text, hunks = byteOrderMark+text, diff.Lines(byteOrderMark+text, marked)
		}
		parts[i] = diff.Unified(before, after, text, hunks)
	}
	return strings.Join(parts, "")
}

func (c *call) fileChanges(files []*file) []FileChange {
	changes := make([]FileChange, len(files))
	for i, f := range files {
		change := FileChange{Kind: f.kind(), Path: f.place.Path, Buffer: f.buffer}
		if change.Kind == command.Move {
			change.Path, change.NewPath, change.Buffer = f.from.place.Path, f.place.Path, f.from.buffer
		}
		text, hunks := f.difference()
		switch {
		case f.change != nil:
			change.Text, change.Edits = text, f.change.Edits
		case f.inBuffer():
			change.Text, change.Edits = text, c.editor.Fit(f.buffer, hunks)
		case f.present:
			change.Text, change.Edits = text, diff.Words(text, hunks)
		}
		changes[i] = change
	}
	return changes
}
