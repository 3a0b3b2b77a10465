package pipeline

// This file declares what the pipeline needs of an editor.

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

// An Editor holds the open files.
type Editor interface {
	Name() string
	Can() Abilities
	// OpenPaths returns the files that are open, and the URIs of untitled documents.
	OpenPaths() []string
	// Buffers returns the present state of each place, or nil where it is closed. A clean buffer
	// that was older than its file has been reloaded.
	Buffers(ctx context.Context, places []policy.Place) ([]*Buffer, error)
	// Fit returns the edits that the editor will be sent for some hunks of a buffer.
	Fit(buffer *Buffer, hunks []edits.Edit) []edits.Edit
	// Apply sends the changes and sets the Outcome of each. Its error is ErrStale if a buffer
	// had moved on, so that planning again may succeed.
	Apply(ctx context.Context, changes []*BufferChange) error
	// WorkspaceEdit spells changes in the editor's terms.
	WorkspaceEdit(changes []FileChange) jsontext.Value
	// Tell shows the user a message, without waiting.
	Tell(message string, warning bool)
	command.Reviewer

	// Each of the following is called only if the editor has that ability.

	// Load opens a closed file as a buffer, if it can. An error says that the file must not be
	// written on disk either, as when a crashed session has left unsaved work for it.
	Load(ctx context.Context, path string) error
	// Save saves buffers that are still at their version, and returns why not for each that it did not.
	Save(ctx context.Context, buffers []*Buffer) []error
	// Merged tells that dirty buffers hold all that their files do, which become their Saved texts.
	Merged(ctx context.Context, merges []Merge) error
	// Follow tells of files that were created, moved or deleted on disk.
	Follow(ctx context.Context, changes []FileChange) error
	// Diagnostics returns those of each buffer, or nil for one that nothing checks. With wait it
	// gives the checkers time to follow the last change.
	Diagnostics(ctx context.Context, buffers []*Buffer, wait bool) ([][]command.Diagnostic, error)
	// Active returns where the user is, with a canonical path, or nil.
	Active(ctx context.Context) *command.Active
}

// Abilities are what an editor has declared that it can do, beyond applying edits.
type Abilities struct {
	Load, Save, Merge, Follow, Diagnostics, Active bool

	ChangesHint string // how its user looks at the changes, such as ":Emend changes"
	// SwapFiles, by canonical path, are where crashed sessions have left unsaved changes.
	SwapFiles map[string]string
}

// Peers are the editors other than an engine's own.
type Peers interface {
	// Open returns those of the paths that another editor has open. It asks no editor.
	Open(paths []string) []string
	// Check refuses paths of which another editor has, or may have, unsaved changes.
	Check(ctx context.Context, paths []string) error
}

// ErrStale reports that the editor refused an edit because the user had typed meanwhile.
var ErrStale = errors.New("the buffer changed before the edit arrived")

// A Buffer is an open file at one moment.
type Buffer = plan.Buffer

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
	Alone   bool   // its call is of no other file
	Outcome Outcome
	Version int32 // the buffer's, if it held exactly After when the edit was confirmed; else -1
}

// A Merge says which bytes of its file a dirty buffer includes.
type Merge struct {
	Buffer *Buffer
	Text   string // of the file
	Digest string // SHA-256 of the file's bytes, in hex
}

// A FileChange is what a call does to one file.
type FileChange struct {
	Kind    command.Kind
	Path    string
	NewPath string  // of a move
	Buffer  *Buffer // nil for a closed file
	Text    string
	Edits   []edits.Edit

	Merge *Merge // of a move: the dirty buffer takes its text to the new name, whose file this describes
	Show  bool   // of a creation: the user accepted it, and expects to see it
}
