package plan

// This file defines what a plan is made from.

import (
	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/policy"
)

// A File is one file at one moment.
type File struct {
	Place  policy.Place
	Buffer *Buffer    // nil if the file is closed
	Disk   *disk.File // nil for a buffer whose file is not needed or cannot be read
	Exists bool
	Text   string

	Dirty   bool  // the buffer differs from its file
	Typed   bool  // and not only by emend's own edits
	Problem error // why the file can be neither read nor written
}

// A Buffer is an open file at one moment.
type Buffer struct {
	URI      string
	Version  int32
	Text     string
	Saved    *string // the text that it was last saved or loaded as, or merged with; nil if unknown
	Dirty    *bool   // nil where the editor does not tell
	ReadOnly bool
	MaxEdits int   // for Fit: the editor's limit for this buffer, if it has named one
	Problem  error // why the buffer can be neither read nor edited
}

// Name returns the path as the caller spelled it.
func (f *File) Name() string { return f.Place.Spelled }

// IsBinary reports whether the file is closed and holds no text.
func (f *File) IsBinary() bool { return f.Buffer == nil && f.Disk.Encoding == disk.Binary }

// HasFile reports whether the disk was read and has the file.
func (f *File) HasFile() bool { return f.Disk != nil && f.Disk.Exists }

// SavedText returns the text that a buffer's unsaved changes started from, as far as that is known.
func (f *File) SavedText() string {
	switch {
	case f.Buffer.Saved != nil && f.Buffer.Dirty != nil:
		return *f.Buffer.Saved
	case f.Disk != nil:
		return f.Disk.Text
	}
	return ""
}

// RequireText refuses a file that has no text to read or edit.
func (f *File) RequireText() error {
	if f.Exists && f.IsBinary() {
		return edits.Fail(edits.InvalidEncoding,
			"%s holds NUL bytes or is not valid UTF-16: it is binary, UTF-32, or UTF-16 without a byte order mark",
			f.Name())
	}
	return nil
}

// HasPlainFile reports whether the buffer's text and its file's can be compared line by line.
func (f *File) HasPlainFile() bool {
	return f.HasFile() && f.Disk.Encoding != disk.Legacy && f.Disk.Encoding != disk.Binary
}

// IsBehindItsFile reports whether the file holds a write that the dirty buffer lacks.
func (f *File) IsBehindItsFile() bool {
	return f.Dirty && f.HasPlainFile() && f.Buffer.Saved != nil && !f.Disk.Holds(*f.Buffer.Saved)
}

// HasUnknownBase reports whether the file may hold such a write, and there is no text to merge it from.
func (f *File) HasUnknownBase() bool {
	return f.Dirty && f.HasPlainFile() && f.Buffer.Saved == nil && !f.Disk.Holds(f.Text)
}

// NotFound refuses a file that does not exist.
func NotFound(f *File) error {
	return edits.Fail(edits.FileNotFound, "%s does not exist", f.Name())
}

// TooLarge refuses a size that is over the limit.
func TooLarge(f *File, size int, limits policy.Limits) error {
	return edits.Fail(edits.LimitExceeded, "%s would hold %d bytes; the limit is %d", f.Name(), size, limits.FileBytes)
}

// Conflict returns a failure whose message is the file's name and then cause.
func Conflict(file *File, cause string) *edits.Failure {
	return edits.Fail(edits.Conflict, "%s %s", file.Name(), cause)
}
