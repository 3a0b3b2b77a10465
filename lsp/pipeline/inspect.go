package pipeline

import (
	"context"
	"emend/lsp/command"
	"slices"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/policy"
)

func (c *call) readFile() error {
	if err := c.locate(); err != nil {
		return err
	}
	if err := c.takeTurn(); err != nil {
		return err
	}
	if err := c.read(c.files); err != nil {
		return err
	}
	f := c.files[0]
	if !f.exists {
		return f.fault(notFound(f))
	}
	total := edits.CountLines(f.text)
	if c.Offset > max(1, total) {
		return f.fault(invalid("offset %d is past the end of the file, which has %d lines", c.Offset, total))
	}
	content := f.text[skipLines(f.text, c.Offset-1):]
	if c.Limit > 0 {
		content = content[:skipLines(content, c.Limit)]
	}
	r := c.result
	r.FilePath, r.Version, r.Source = f.place.Spelled, c.versions.keep(f.text), where(f.buffer != nil)
	r.Content, r.Dirty, r.TotalLines = &content, new(c.dirty(f)), &total
	if f.buffer == nil && f.disk.Encoding == disk.Legacy {
		r.Message = "The file is not UTF-8: its other bytes are shown as U+FFFD, and it takes only edits in ASCII."
	}
	if len(content) == len(f.text) {
		c.noteBase(f, r.Version)
	}
	return nil
}

func skipLines(text string, count int) int {
	offset := 0
	for ; count > 0 && offset < len(text); count-- {
		offset = edits.LineEnd(text, offset)
	}
	return offset
}

func where(inBuffer bool) string {
	if inBuffer {
		return "buffer"
	}
	return "disk"
}

func (c *call) status() error {
	c.result.Roots = c.caller.Roots
	if c.editor == nil {
		c.result.Message = "No editor runs emend for these roots, so files are read and written on disk."
		return nil
	}
	c.result.Editor = c.editor.Name()
	scope := c.scope(c.caller)
	for _, path := range c.editor.OpenPaths() {
		if place, err := c.place(scope, path); err == nil {
			c.files = append(c.files, &file{place: place})
		}
	}
	if err := c.takeTurn(); err != nil {
		return err
	}
	if err := c.readBuffers(c.files); err != nil {
		return err
	}
	for _, f := range slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return f.buffer == nil }) {
		row := command.OpenBuffer{FilePath: f.place.Spelled, Dirty: c.dirty(f)}
		if f.buffer.Problem != nil {
			row.Problem = f.buffer.Problem.Error()
		}
		c.result.Buffers = append(c.result.Buffers, row)
	}
	return nil
}

// Unsaved returns those of the open files that have unsaved changes.
func (e *Engine) Unsaved(ctx context.Context, paths []string) ([]string, error) {
	c := &call{Engine: e, ctx: ctx}
	for _, path := range paths {
		c.files = append(c.files, &file{place: policy.Place{Path: path, Spelled: path}})
	}
	err := c.readBuffers(c.files)
	var unsaved []string
	for _, f := range c.files {
		if e.dirty(f) {
			unsaved = append(unsaved, f.place.Path)
		}
	}
	return unsaved, err
}
