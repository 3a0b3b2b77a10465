package harness

import (
	"slices"
	"time"

	"emend/edits"
)

// A WorkspaceEdit changes several documents.
type WorkspaceEdit struct {
	DocumentChanges []DocumentChange      `json:"documentChanges"`
	Changes         map[string][]TextEdit `json:"changes"`
}

// A DocumentChange is the edits of one document or, with a Kind, an operation on a file.
type DocumentChange struct {
	Kind         string     `json:"kind"`
	URI          string     `json:"uri"`
	TextDocument Document   `json:"textDocument"`
	Edits        []TextEdit `json:"edits"`
}

// A Document names a buffer, at a version unless that is nil.
type Document struct {
	URI     string `json:"uri"`
	Version *int   `json:"version"`
}

// ApplyParams are the parameters of workspace/applyEdit.
type ApplyParams struct {
	Label    string        `json:"label"`
	Edit     WorkspaceEdit `json:"edit"`
	Deadline int64         `json:"deadline"`
}

// Applied is the answer to workspace/applyEdit.
type Applied struct {
	Applied       bool   `json:"applied"`
	FailureReason string `json:"failureReason,omitzero"`
	Code          string `json:"code,omitzero"`
}

func (e *Editor) applyEdit(request *Message) (any, error) {
	var params ApplyParams
	if err := request.Decode(&params); err != nil {
		return nil, err
	}
	if e.options.Plugin && params.Deadline != 0 && time.Now().UnixMilli() > params.Deadline {
		return e.refusal("EDITOR_REFUSED", "the edit came after its deadline"), nil
	}
	return e.Apply(params.Edit), nil
}

// Apply makes all of the edit, as one undo step a buffer, or none of it.
func (e *Editor) Apply(edit WorkspaceEdit) Applied {
	e.mu.Lock()
	defer e.mu.Unlock()
	documents := slices.Clone(edit.DocumentChanges)
	for uri, spelled := range edit.Changes {
		documents = append(documents, DocumentChange{TextDocument: Document{URI: uri}, Edits: spelled})
	}
	steps := map[*Buffer][]edits.Edit{}
	for _, change := range documents {
		b := e.buffers[pathOf(change.TextDocument.URI)]
		switch {
		case b == nil:
			return e.refusal("CONFLICT", "the document is not open")
		case b.readOnly:
			return e.refusal("PERMISSION_DENIED", "the buffer is read-only")
		case steps[b] != nil:
			return e.refusal("EDITOR_REFUSED", "the document is named twice")
		case change.TextDocument.Version != nil && *change.TextDocument.Version != b.version:
			return e.refusal("CONFLICT", "the document has changed")
		}
		changes, err := e.options.Encoding.Resolve(b.text, change.Edits)
		if err != nil {
			return e.refusal("EDITOR_REFUSED", err.Error())
		}
		steps[b] = changes
	}
	for b, changes := range steps {
		if e.options.Plugin { // a plugin keeps the edit apart from typing, and reports it at once
			b.flush()
			defer b.flush()
		}
		b.step(changes)
	}
	return Applied{Applied: true}
}

func (e *Editor) refusal(code, reason string) Applied {
	if !e.options.Plugin {
		code = ""
	}
	return Applied{FailureReason: reason, Code: code}
}
