package command

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/lsp/policy"
)

// An Editor holds the open files.
type Editor interface {
	Name() string
	// OpenPaths returns the files that are open, and the URIs of untitled documents.
	OpenPaths() []string
	// Buffers returns the present state of each place, or nil where it is closed.
	Buffers(ctx context.Context, places []policy.Place) ([]*Buffer, error)
	// Fit returns the edits that the editor will be sent for some hunks of a buffer.
	Fit(buffer *Buffer, hunks []edits.Edit) []edits.Edit
	// Apply sends the changes and sets the Outcome of each. Its error is ErrStale if a buffer
	// had moved on, so that planning again may succeed.
	Apply(ctx context.Context, changes []*BufferChange) error
	// WorkspaceEdit spells changes in the editor's terms.
	WorkspaceEdit(changes []FileChange) jsontext.Value
	// Plugin returns nil for a plain LSP client.
	Plugin() Plugin
	Reviewer
}

// A Plugin is what emend's own plugins do beyond the LSP.
type Plugin interface {
	// Load opens a closed file as a buffer, if it can.
	Load(ctx context.Context, path string)
	// Save saves buffers that are still at their version, and returns why not for each that it did not.
	Save(ctx context.Context, buffers []*Buffer) []error
	// Diagnostics returns those of each buffer, with settled only once they follow its last change.
	Diagnostics(ctx context.Context, buffers []*Buffer, settled bool) ([][]Diagnostic, error)
	// Follow tells of files that were created, moved or deleted on disk.
	Follow(ctx context.Context, changes []FileChange)
}

// ErrStale reports that the editor refused an edit because the user had typed meanwhile.
var ErrStale = errors.New("the buffer changed before the edit arrived")

// A Buffer is an open file at one moment.
type Buffer struct {
	URI      string
	Version  int32
	Text     string
	Dirty    *bool // nil where the editor does not tell
	ReadOnly bool
	Problem  error // why the buffer can be neither read nor edited
}

// An Outcome is what became of a change to a buffer.
type Outcome int

// The outcomes.
const (
	NotApplied Outcome = iota
	Applied            // didChange showed it
	Unknown
)

// A BufferChange is an edit on its way to the editor.
type BufferChange struct {
	Buffer  *Buffer
	Edits   []edits.Edit
	After   string // the text that the edits give
	Outcome Outcome
	Version int32 // the buffer's, if it held exactly After when the edit was confirmed; else -1
}

// A FileChange is what a call does to one file.
type FileChange struct {
	Kind    Kind
	Path    string
	NewPath string  // of a move
	Buffer  *Buffer // nil for a closed file
	Text    string
	Edits   []edits.Edit
}

// A Kind says what happens to a file.
type Kind string

// The kinds.
const (
	Edit   Kind = "edit"
	Create Kind = "create"
	Delete Kind = "delete"
	Move   Kind = "move"
)

// A Diagnostic is an error or a warning that the editor shows.
type Diagnostic struct {
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source,omitzero"`
}
