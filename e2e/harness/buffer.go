package harness

import (
	"slices"
	"strings"
	"time"

	"emend/edits"
)

const byteOrderMark = "\uFEFF"

// A Buffer is a file that an Editor holds open. Offsets are in bytes.
type Buffer struct {
	Path, URI string

	editor   *Editor
	text     string
	length   int    // of text, in the units of the editor's encoding
	onDisk   string // as last loaded or saved
	version  int
	readOnly bool
	undo     [][]edits.Edit
	unsent   []Args // content changes held back
	timer    *time.Timer

	mergedHash string // of the file that emend/merged has said the buffer holds
}

// Open opens a file with the text that the disk holds; a missing file is empty.
func (e *Editor) Open(name string) *Buffer {
	text, _ := e.load(name)
	return e.OpenText(name, text)
}

// OpenText opens a file, or an untitled: URI, with the given text in didOpen.
func (e *Editor) OpenText(name, text string) *Buffer {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.open(name, text)
}

// Buffer returns the buffer of a file, or nil if it is not open.
func (e *Editor) Buffer(name string) *Buffer {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.buffers[pathOf(e.workspace.URI(name))]
}

func (e *Editor) open(name, text string) *Buffer {
	uri := e.workspace.URI(name)
	b := &Buffer{Path: pathOf(uri), URI: uri, editor: e, text: text, version: 1}
	b.length = e.options.Encoding.length(text)
	b.onDisk, _ = e.load(name)
	e.buffers[b.Path] = b
	b.didOpen()
	return b
}

func (b *Buffer) didOpen() {
	params := Args{"textDocument": Args{"uri": b.URI, "languageId": "plaintext", "version": b.version, "text": b.text}}
	if b.editor.options.Plugin && b.dirty() {
		params["emend"] = Args{"dirty": true, "changedOnDisk": b.saveWouldAsk()}
	}
	b.editor.Notify("textDocument/didOpen", params)
}

func (e *Editor) load(name string) (text string, exists bool) {
	text, err := e.workspace.ReadFile(name)
	return strings.TrimPrefix(text, byteOrderMark), err == nil
}

// lock takes the editor's lock and returns its release.
func (b *Buffer) lock() func() {
	b.editor.mu.Lock()
	return b.editor.mu.Unlock
}

// Text returns what the user sees.
func (b *Buffer) Text() string {
	defer b.lock()()
	return b.text
}

// Dirty reports whether the buffer has unsaved changes.
func (b *Buffer) Dirty() bool {
	defer b.lock()()
	return b.dirty()
}

func (b *Buffer) dirty() bool { return b.text != b.onDisk }

func (b *Buffer) isAt(version *int) bool { return version != nil && *version == b.version }

// Version returns the LSP version, counting changes that are held back.
func (b *Buffer) Version() int {
	defer b.lock()()
	return b.version
}

// SetReadOnly makes the buffer refuse the server's edits, and the plugin say so.
func (b *Buffer) SetReadOnly(readOnly bool) {
	defer b.lock()()
	b.readOnly = readOnly
}

// Edit is the user making, as one undo step, the change that choose picks for the present text.
func (b *Buffer) Edit(choose func(text string) edits.Edit) {
	defer b.lock()()
	b.step([]edits.Edit{choose(b.text)})
}

// Replace is the user typing over the bytes from start up to end.
func (b *Buffer) Replace(start, end int, typed string) {
	b.Edit(func(string) edits.Edit { return edits.Edit{Start: start, End: end, New: typed} })
}

// Append is the user typing at the end.
func (b *Buffer) Append(typed string) {
	b.Edit(func(text string) edits.Edit { return edits.Edit{Start: len(text), End: len(text), New: typed} })
}

// Retype is the user typing over the first occurrence of old, which must be there.
func (b *Buffer) Retype(old, typed string) {
	b.Edit(func(text string) edits.Edit {
		start := strings.Index(text, old)
		if start < 0 {
			panic("Retype: the buffer lacks " + old)
		}
		return edits.Edit{Start: start, End: start + len(old), New: typed}
	})
}

// Undo takes back the latest step, the user's or the server's, and reports whether there was one.
func (b *Buffer) Undo() bool {
	_, _, undone := b.UndoStep()
	return undone
}

// UndoStep is Undo that also returns the texts before and after it.
func (b *Buffer) UndoStep() (before, after string, undone bool) {
	defer b.lock()()
	before, last := b.text, len(b.undo)-1
	if last >= 0 {
		b.change(b.undo[last])
		b.undo = b.undo[:last]
	}
	return before, b.text, last >= 0
}

// SaveWouldAsk reports whether a real editor would meet a save with "the file has changed".
func (b *Buffer) SaveWouldAsk() bool {
	defer b.lock()()
	return b.saveWouldAsk()
}

func (b *Buffer) saveWouldAsk() bool {
	bytes, err := b.editor.workspace.ReadFile(b.Path)
	return err == nil && strings.TrimPrefix(bytes, byteOrderMark) != b.onDisk && hashOf(bytes) != b.mergedHash
}

// SaveUnlessAsked is a user who cancels the save at that question. It returns the text that was saved.
func (b *Buffer) SaveUnlessAsked() (text string, saved bool, err error) {
	defer b.lock()()
	if b.saveWouldAsk() {
		return "", false, nil
	}
	return b.text, true, b.save()
}

// Revert drops the unsaved changes and loads the file again, as :e! does.
func (b *Buffer) Revert() {
	defer b.lock()()
	b.reload()
}

// Save writes the buffer to disk, whatever the file holds.
func (b *Buffer) Save() error {
	defer b.lock()()
	return b.save()
}

// Resend sends the whole text as a didChange.
func (b *Buffer) Resend() {
	defer b.lock()()
	b.resend()
}

// Close closes the buffer without saving it.
func (b *Buffer) Close() {
	defer b.lock()()
	b.close()
}

func (b *Buffer) step(changes []edits.Edit) {
	b.undo = append(b.undo, edits.Invert(b.text, changes))
	b.change(changes)
}

func (b *Buffer) rewrite(text string) {
	if text != b.text {
		b.step([]edits.Edit{{End: len(b.text), New: text}})
	}
}

func (b *Buffer) change(changes []edits.Edit) {
	encoding := b.editor.options.Encoding
	// Last to first, so that each range still holds when its turn comes.
	for _, edit := range slices.Backward(encoding.TextEdits(b.text, changes)) {
		b.unsent = append(b.unsent, Args{"range": edit.Range, "text": edit.NewText})
	}
	for _, change := range changes {
		b.length += encoding.length(change.New) - encoding.length(b.text[change.Start:change.End])
	}
	b.text = edits.Apply(b.text, changes)
	b.version++
	if delay := b.editor.options.Debounce; delay == 0 {
		b.flush()
	} else if b.timer == nil {
		b.timer = time.AfterFunc(delay, func() { defer b.lock()(); b.flush() })
	}
}

func (b *Buffer) flush() {
	if b.timer != nil {
		b.timer.Stop()
	}
	if len(b.unsent) > 0 {
		b.editor.Notify("textDocument/didChange", Args{
			"textDocument": Args{"uri": b.URI, "version": b.version}, "contentChanges": b.unsent,
		})
		if b.editor.watchesDiagnostics && b.editor.options.Diagnose != nil {
			b.editor.Notify("emend/didChangeDiagnostics", Args{"uris": []string{b.URI}})
		}
	}
	b.unsent, b.timer = nil, nil
}

func (b *Buffer) resend() {
	b.version++
	b.unsent = []Args{{"text": b.text}}
	b.flush()
}

func (b *Buffer) save() error {
	mark := ""
	if old, _ := b.editor.workspace.ReadFile(b.Path); strings.HasPrefix(old, byteOrderMark) {
		mark = byteOrderMark
	}
	if err := b.editor.workspace.WriteFile(b.Path, mark+b.text); err != nil {
		return err
	}
	b.didSave()
	return nil
}

func (b *Buffer) reload() {
	if text, exists := b.editor.load(b.Path); exists {
		b.rewrite(text)
		b.didSave()
	}
}

func (b *Buffer) didSave() {
	b.flush()
	b.onDisk, b.mergedHash = b.text, ""
	b.editor.Notify("textDocument/didSave", Args{"textDocument": Args{"uri": b.URI}})
}

func (b *Buffer) close() {
	b.flush()
	delete(b.editor.buffers, b.Path)
	b.editor.Notify("textDocument/didClose", Args{"textDocument": Args{"uri": b.URI}})
}
