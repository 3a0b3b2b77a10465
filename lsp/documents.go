package lsp

// This file keeps the mirror in step with the editor's notifications.

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/lsp/command"
	"emend/lsp/policy"
	"emend/lsp/wire"
)

// documentParams holds all four notifications. The protocol package's own didChange type takes a
// change with a bad range for the whole text.
type documentParams struct {
	TextDocument struct {
		URI     string  `json:"uri"`
		Version int32   `json:"version"`
		Text    *string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  *string         `json:"text"`
	} `json:"contentChanges"`
	Text *string `json:"text"`
}

// An editor may hold bytes and lone surrogates that are not Unicode. They become U+FFFD in the
// mirror, which is why that is never written to disk.
var anyText = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var errNoText = errors.New("its text is missing")

func (s *server) syncDocument(method string, raw []byte) error {
	var params documentParams
	err := json.Unmarshal(raw, &params, anyText)
	if err == nil {
		err = s.mirror(method, &params)
	}
	if err != nil {
		s.miss(method, raw, fmt.Errorf("%s could not be read: %.200s", method, err.Error()))
	}
	return err
}

func (s *server) mirror(method string, params *documentParams) error {
	store, document := s.editor.store, params.TextDocument
	switch method {
	case protocol.MethodTextDocumentDidOpen:
		if document.Text == nil {
			return errNoText
		}
		s.open(buffers.Snapshot{URI: document.URI, Version: document.Version, Text: *document.Text})
	case protocol.MethodTextDocumentDidClose:
		s.close(document.URI)
	case protocol.MethodTextDocumentDidSave:
		if params.Text != nil {
			store.Restore(document.URI, *params.Text)
		}
	default:
		changes := make([]buffers.Change, len(params.ContentChanges))
		for i, change := range params.ContentChanges {
			if change.Text == nil {
				return errNoText
			}
			changes[i] = buffers.Change{Range: change.Range, Text: *change.Text}
		}
		if !store.Change(document.URI, document.Version, changes) && s.editor.plainNeovim {
			// After :file NAME the changes of some buffer come under its new name.
			renamed := errors.New("a buffer was renamed")
			store.LoseAll(renamed)
			s.open(buffers.Snapshot{URI: document.URI, Lost: renamed})
		}
	}
	return nil
}

func (s *server) open(document buffers.Snapshot) {
	document.Path = document.URI
	if !isUntitled(document.URI) {
		path, err := policy.Canonical(document.URI)
		if err != nil || !strings.HasPrefix(document.URI, "file:") {
			return // no caller could name it
		}
		document.Path = path
	}
	// Announced first, so that a file that is opened again never seems closed to the bridge.
	if !isUntitled(document.URI) {
		s.listener.Opened(document.Path)
	}
	if former, wasOpen := s.editor.store.Open(document); wasOpen {
		s.announceClosed(former)
	}
}

func (s *server) close(uri string) {
	if path, wasOpen := s.editor.store.Close(uri); wasOpen {
		s.announceClosed(path)
	}
}

func (s *server) announceClosed(path string) {
	if !isUntitled(path) {
		s.listener.Closed(path)
	}
}

func isUntitled(uri string) bool { return strings.HasPrefix(uri, "untitled:") }

// Inside a JSON string the quotes would be escaped, so this finds only a real member.
var uriMember = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"uri"\s*:\s*("(?:[^"\\]|\\.)*")`) })

// miss makes sure that a notification that could not be read leads to no wrong edit, and to no
// write behind the editor's back.
func (s *server) miss(method string, excerpt []byte, cause error) {
	var uri string
	if found := uriMember().FindSubmatch(excerpt); found != nil {
		_ = json.Unmarshal(found[1], &uri) // a URI that is not text stays unknown
	}
	switch {
	case method == protocol.MethodTextDocumentDidOpen:
		s.open(buffers.Snapshot{URI: uri, Lost: cause})
	case method != protocol.MethodTextDocumentDidChange:
	case !s.editor.store.Lose(uri, cause):
		s.editor.store.LoseAll(cause)
	}
}

// dropped hears of a message that was too large or malformed.
func (s *server) dropped(message wire.Dropped) jsonrpc2.RawMessage {
	method := message.Method
	switch {
	case s.editor == nil:
		return nil
	case method == protocol.MethodWorkspaceExecuteCommand:
		return command.Refusal(message.Cause).JSON()
	case method == "" && bytes.Contains(message.Excerpt, []byte(`"contentChanges"`)):
		method = protocol.MethodTextDocumentDidChange
	case method == "" && bytes.Contains(message.Excerpt, []byte(`"languageId"`)):
		method = protocol.MethodTextDocumentDidOpen
	}
	s.miss(method, message.Excerpt, message.Cause)
	return nil
}
