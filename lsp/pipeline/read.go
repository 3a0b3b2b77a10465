package pipeline

import (
	"emend/lsp/command"
	"slices"
	"strings"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/policy"
)

func (e *Engine) scope(caller command.Caller) policy.Scope {
	scope := policy.Scope{Roots: caller.Roots}
	if caller.InEditor && len(caller.Roots) == 0 {
		scope.Files = e.editor.OpenPaths()
	}
	return scope
}

// place judges a path. An untitled document has none, and belongs to its editor's own callers.
func (c *call) place(scope policy.Scope, name string) (policy.Place, error) {
	if title, ok := strings.CutPrefix(name, "untitled:"); ok && c.caller.InEditor {
		if !slices.Contains(c.editor.OpenPaths(), name) {
			return policy.Place{}, edits.Fail(edits.FileNotFound, "%.200s is not open", name)
		}
		return policy.Place{Path: name, Spelled: name, Relative: title}, nil
	}
	return c.rules.Locate(scope, name)
}

// read takes each file's text from its buffer or, if it has none, from the disk.
func (c *call) read(files []*file) error {
	if err := c.readBuffers(files); err != nil {
		return err
	}
	if err := c.lock(); err != nil {
		return err
	}
	for _, f := range files {
		if err := c.readText(f); err != nil {
			return f.fault(err)
		}
	}
	c.stage("read", "files", len(files))
	return nil
}

func (c *call) readBuffers(files []*file) error {
	if c.editor == nil {
		return nil
	}
	places := make([]policy.Place, len(files))
	for i, f := range files {
		places[i] = f.place
	}
	buffers, err := c.editor.Buffers(c.ctx, places)
	for i, buffer := range buffers {
		files[i].buffer = buffer
	}
	return err
}

// lock keeps other processes from the files that the call may change on disk.
func (c *call) lock() (err error) {
	// A journal whose locks are free counts as abandoned, so those of a staged one are never let go.
	if c.Command.ReadOnly || c.DryRun || c.staged {
		return nil
	}
	if c.unlock != nil {
		c.unlock()
		c.unlock = nil
	}
	openToo := slices.ContainsFunc(c.Steps, func(s command.Step) bool { return s.Deletes || s.Executable != nil || c.reverts != nil })
	var paths []string
	for _, f := range c.files {
		if f.buffer == nil || openToo {
			paths = append(paths, f.place.Path)
		}
	}
	if len(paths) > 0 {
		c.unlock, err = c.store.Lock(c.ctx, paths)
	}
	return err
}

func (c *call) readText(f *file) error {
	f.disk, f.exists, f.text = nil, false, ""
	switch {
	case f.buffer == nil:
		if err := c.readDisk(f); err != nil {
			return err
		}
		f.exists, f.text = f.disk.Exists, f.disk.Text
	case f.buffer.Problem != nil:
		return f.buffer.Problem
	case int64(len(f.buffer.Text)) > c.rules.Limits.FileBytes:
		return c.tooLarge(f, len(f.buffer.Text))
	default:
		f.exists, f.text = true, f.buffer.Text
	}
	return nil
}

func (e *Engine) readDisk(f *file) (err error) {
	if f.disk == nil {
		f.disk, err = disk.Read(f.place.Path, e.rules.Limits.FileBytes)
	}
	return err
}

func (e *Engine) tooLarge(f *file, size int) error {
	return edits.Fail(edits.LimitExceeded, "%s would hold %d bytes; the limit is %d", f.place.Spelled, size, e.rules.Limits.FileBytes)
}

// savedText returns what the disk holds of a buffer's file, or "".
func (e *Engine) savedText(f *file) string {
	if strings.HasPrefix(f.place.Path, "untitled:") || e.readDisk(f) != nil {
		return ""
	}
	return f.disk.Text
}

// dirty reports whether a file has unsaved changes. A plain client does not tell, so its buffer
// is compared with the disk, less what editors change as they load a file.
func (e *Engine) dirty(f *file) bool {
	if f.buffer == nil {
		return false
	}
	if f.buffer.Dirty != nil {
		return *f.buffer.Dirty
	}
	saved, text := e.savedText(f), f.buffer.Text
	if saved == text || saved == "" && text == "\n" {
		return false
	}
	if f.disk != nil && f.disk.Encoding == disk.Legacy {
		saved, text = asciiOf(saved), asciiOf(text)
	}
	return edits.WithLineEnding(saved, "\n") != edits.WithLineEnding(text, "\n")
}

func asciiOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0x7f {
			return -1
		}
		return r
	}, text)
}

// holdsTyping reports whether a buffer has unsaved changes that are not all emend's.
func (e *Engine) holdsTyping(f *file) bool {
	return f.buffer != nil && e.versions.noted(noteKey{path: f.place.Path}) != versionOf(f.text) && e.dirty(f)
}

func notFound(f *file) error {
	return edits.Fail(edits.FileNotFound, "%s does not exist", f.place.Spelled)
}

func invalid(format string, args ...any) *edits.Failure {
	return edits.Fail(edits.ValidationFailed, format, args...)
}
