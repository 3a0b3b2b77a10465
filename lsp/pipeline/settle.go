package pipeline

// This file holds what follows a commit: the editor follows and saves, and the versions are noted.

import (
	"emend/lsp/command"
	"errors"
	"log/slog"
	"slices"

	"emend/buffers/disk"
	"emend/edits"
	"emend/edits/diff"
	"emend/lsp/policy"
)

// Why a buffer was not saved.
var (
	errSaveNotAsked = errors.New("it was not to be saved")
	errUserWork     = errors.New("it holds the user's unsaved work")
	errCannotSave   = errors.New("this editor cannot be asked to save")
)

func (c *call) follow() {
	plugin := c.plugin()
	if plugin == nil {
		return
	}
	files := slices.DeleteFunc(c.changedFiles(), func(f *file) bool { return f.kind() == command.Edit })
	if len(files) > 0 {
		_ = plugin.Follow(c.ctx, c.fileChanges(files))
	}
}

func (c *call) save() {
	wanted := c.Save == command.IfClean || c.Save == "" && !c.caller.InEditor
	var files []*file
	var buffers []*Buffer
	for _, f := range c.shown() {
		switch {
		case !f.inBuffer():
		case f.change == nil && !c.dirty(f):
		case !wanted:
			f.notSaved = errSaveNotAsked
		case c.plugin() == nil:
			f.notSaved = errCannotSave
		case f.change == nil && c.holdsTyping(f), f.change != nil && (f.typedIn || f.change.Version < 0):
			f.notSaved = errUserWork
		case f.change == nil:
			files, buffers = append(files, f), append(buffers, f.buffer)
		default:
			files, buffers = append(files, f), append(buffers, &Buffer{URI: f.buffer.URI, Version: f.change.Version})
		}
	}
	if len(files) == 0 {
		return
	}
	places := make([]policy.Place, len(files))
	for i, err := range c.plugin().Save(c.ctx, buffers) {
		files[i].notSaved, places[i] = err, files[i].place
	}
	c.stage("save", "buffers", len(files))
	// A formatter may have run. If the editor no longer answers, the text is as the edit left it.
	buffers, _ = c.editor.Buffers(c.ctx, places)
	for i, buffer := range buffers {
		f := files[i]
		if buffer != nil && buffer.Problem == nil && f.notSaved == nil && !*buffer.Dirty {
			f.final = &buffer.Text
		}
	}
	c.recordFormatting(files)
}

// recordFormatting counts what a formatter did to the call's own lines as part of the call. Undo
// would otherwise take it for later work, and refuse.
func (c *call) recordFormatting(files []*file) {
	var amended []disk.BufferChange
	for _, f := range files {
		if f.change == nil || f.final == nil || *f.final == f.change.After {
			continue
		}
		landed := f.change.After
		own := diff.Align(landed, edits.Invert(f.text, f.change.Edits))
		formatting := slices.DeleteFunc(diff.Lines(landed, *f.final), func(hunk edits.Edit) bool {
			for len(own) > 0 && own[0].End < hunk.Start {
				own = own[1:]
			}
			return len(own) == 0 || hunk.End < own[0].Start
		})
		if len(formatting) > 0 {
			amended = append(amended, disk.BufferChange{Path: f.place.Path, Before: f.text, Edits: diff.Lines(f.text, edits.Apply(landed, formatting))})
		}
	}
	if len(amended) > 0 {
		if err := c.store.Amend(c.result.TransactionID, amended); err != nil {
			slog.Warn("undo will not know of the formatter's changes", "cause", err)
		}
	}
}

// landed returns the text as the edit left it.
func (f *file) landed() string {
	switch {
	case f.change != nil:
		return f.change.After
	case f.inBuffer():
		return f.text
	}
	return f.proposed()
}

// remember notes each file's new version, and what the caller now believes the file to hold:
// that, and not the file, is the base of its next whole content.
func (c *call) remember() {
	for _, f := range c.files {
		if !f.present {
			c.noteBase(f, "")
			continue
		}
		landed := f.landed()
		if f.final == nil {
			f.final = &landed
		}
		f.version = c.versions.keep(*f.final)
		if f.change != nil && !f.typedIn {
			c.versions.note(noteKey{path: f.place.Path}, Base{Version: f.version})
		}
		if believed, ok := c.belief(f, c.versions.noted(noteKey{c.caller.ID, f.place.Path}), landed); ok && believed == landed {
			c.noteBase(f, f.version)
		} else if ok {
			c.noteBase(f, c.versions.keep(believed))
		}
	}
}

// belief returns the text that the caller expects, given the version that it knew before the call.
func (c *call) belief(f *file, known, landed string) (text string, ok bool) {
	switch {
	case c.IncludeContent:
		return landed, true
	case f.sent != nil && !f.merged && !f.overtaken && c.result.UserEdits == "":
		return landed, true
	case f.sent != nil:
		return edits.Apply(landed, diff.Rewrite(landed, *f.sent)), true
	case known == "" || f.from != nil:
		return "", false
	case known == versionOf(f.text):
		return landed, true
	}
	if text, ok = c.versions.text(known); !ok {
		return "", false
	}
	hunks, ok := diff.Move(f.text, f.hunks, text)
	return edits.Apply(text, hunks), ok
}

// diagnostics returns those of the buffers that the call changes, if the caller wants them.
func (c *call) diagnostics(settled bool) map[*file][]command.Diagnostic {
	if !c.IncludeDiagnostics || c.plugin() == nil {
		return nil
	}
	files := slices.DeleteFunc(c.changedFiles(), func(f *file) bool { return !f.inBuffer() })
	if len(files) == 0 {
		return nil
	}
	buffers := make([]*Buffer, len(files))
	for i, f := range files {
		buffers[i] = f.buffer
	}
	lists, err := c.plugin().Diagnostics(c.ctx, buffers, settled)
	if err != nil {
		return nil
	}
	found := map[*file][]command.Diagnostic{}
	for i, f := range files {
		found[f] = lists[i]
	}
	return found
}

// noteNewDiagnostics compares without lines, since the edit has moved them. Of equal ones, those
// away from the edit count as the old ones.
func (c *call) noteNewDiagnostics(known map[*file][]command.Diagnostic) {
	for f, now := range c.diagnostics(true) {
		old := map[command.Diagnostic]int{}
		for _, diagnostic := range known[f] {
			diagnostic.Line = 0
			old[diagnostic]++
		}
		if len(f.hunks) > 0 {
			line := edits.LineAt(f.text, f.hunks[0].Start)
			away := func(d command.Diagnostic) int { return max(d.Line-line, line-d.Line) }
			slices.SortStableFunc(now, func(a, b command.Diagnostic) int { return away(b) - away(a) })
		}
		f.fresh = slices.DeleteFunc(now, func(diagnostic command.Diagnostic) bool {
			diagnostic.Line = 0
			old[diagnostic]--
			return old[diagnostic] >= 0
		})
		slices.SortStableFunc(f.fresh, func(a, b command.Diagnostic) int { return a.Line - b.Line })
		f.diagnosed = true
	}
}
