package lsp

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"emend/lsp/command"
	"emend/lsp/pipeline"
)

const editLabel = "Emend"

func (e *editor) WorkspaceEdit(changes []pipeline.FileChange) jsontext.Value {
	// Only a command's result holds operations on files, and the older form has no words for them.
	isOperation := func(change pipeline.FileChange) bool { return change.Kind != command.Edit }
	spell := e.documentChanges
	if !e.takesDocumentChanges && !slices.ContainsFunc(changes, isOperation) {
		spell = e.unversionedChanges
	}
	data, err := protocol.Marshal(spell(changes))
	if err != nil {
		panic(err) // every field is a plain value
	}
	return data
}

func (e *editor) unversionedChanges(changes []pipeline.FileChange) *protocol.WorkspaceEdit {
	edit := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}
	for _, change := range changes {
		edit.Changes[uri.URI(uriOf(change))] = e.dialect.TextEdits(change.Text, change.Edits)
	}
	return edit
}

func (e *editor) documentChanges(changes []pipeline.FileChange) *protocol.WorkspaceEdit {
	edit := new(protocol.WorkspaceEdit)
	for _, change := range changes {
		file := uri.URI(uriOf(change))
		if change.Kind == command.Create {
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: file})
		}
		if len(change.Edits) > 0 {
			edit.DocumentChanges = append(edit.DocumentChanges, e.documentEdit(file, change))
		}
		switch change.Kind {
		case command.Delete:
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.DeleteFile{Kind: "delete", URI: file})
		case command.Move:
			edit.DocumentChanges = append(edit.DocumentChanges, &protocol.RenameFile{
				Kind: "rename", OldURI: file, NewURI: uri.File(change.NewPath),
			})
		case command.Edit, command.Create:
		}
	}
	if e.AnnotateEdits {
		edit.ChangeAnnotations = map[protocol.ChangeAnnotationIdentifier]protocol.ChangeAnnotation{
			editLabel: {Label: editLabel},
		}
	}
	return edit
}

func (e *editor) documentEdit(file uri.URI, change pipeline.FileChange) *protocol.TextDocumentEdit {
	textEdits := e.dialect.TextEdits(change.Text, change.Edits)
	edit := &protocol.TextDocumentEdit{Edits: make([]protocol.TextDocumentEditElement, len(textEdits))}
	edit.TextDocument.URI = file
	if change.Buffer != nil {
		edit.TextDocument.Version = new(change.Buffer.Version)
		// Neovim checks no version 0, which a fresh buffer has; its first change makes it 2 or more.
		if e.plainNeovim && change.Buffer.Version == 0 {
			edit.TextDocument.Version = new(int32(1))
		}
	}
	for i := range textEdits {
		edit.Edits[i] = &textEdits[i]
		if e.AnnotateEdits {
			edit.Edits[i] = &protocol.AnnotatedTextEdit{TextEdit: textEdits[i], AnnotationID: editLabel}
		}
	}
	return edit
}

// uriOf spells an open file as the editor does.
func uriOf(change pipeline.FileChange) string {
	if change.Buffer != nil {
		return change.Buffer.URI
	}
	return string(uri.File(change.Path))
}
