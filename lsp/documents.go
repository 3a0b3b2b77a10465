package lsp

// This file keeps the mirror in step with the editor's notifications.

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"emend/buffers"
	"emend/buffers/disk"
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
	Text  *string `json:"text"`
	Emend struct {
		Dirty         bool `json:"dirty"`
		ChangedOnDisk bool `json:"changedOnDisk"`
		Loaded        bool `json:"loaded"`
		Copy          bool `json:"copy"`
	} `json:"emend"`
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
	switch method {
	case protocol.MethodTextDocumentDidOpen:
		return s.didOpen(params)
	case protocol.MethodTextDocumentDidChange:
		return s.didChange(params)
	case protocol.MethodTextDocumentDidSave:
		s.didSave(params)
	case protocol.MethodTextDocumentDidClose:
		s.close(params.TextDocument.URI)
	}
	return nil
}

func (s *server) didOpen(params *documentParams) error {
	document := params.TextDocument
	if document.Text == nil {
		return errNoText
	}
	path, nameable := s.pathToOpen(document.URI)
	if !nameable {
		return nil
	}
	opened := buffers.Snapshot{URI: document.URI, Path: path, Version: document.Version, Text: *document.Text}
	switch {
	case !s.editor.hasPlugin || isUntitled(path) || params.Emend.ChangedOnDisk:
	case params.Emend.Dirty:
		if file, err := readFile(path); err == nil && file.Encoding != disk.Legacy {
			opened.Saved, opened.New = &file.Text, !file.Exists
		}
	default:
		_, err := os.Lstat(path)
		opened.Saved, opened.New = document.Text, isMissing(err) && opened.Text == ""
	}
	s.open(opened)
	return nil
}

func (s *server) didChange(params *documentParams) error {
	editor, uri := s.editor, params.TextDocument.URI
	changes := make([]buffers.Change, len(params.ContentChanges))
	for i, change := range params.ContentChanges {
		if change.Text == nil {
			return errNoText
		}
		changes[i] = buffers.Change{Range: change.Range, Text: *change.Text}
	}
	if !editor.store.Change(uri, params.TextDocument.Version, changes) {
		if editor.plainNeovim {
			// After :file NAME the changes of some buffer come under its new name.
			renamed := errors.New("a buffer was renamed")
			editor.store.LoseAll(renamed)
			s.openLost(uri, renamed)
		}
		return nil
	}
	path, _ := editor.store.Path(uri)
	s.feed.touched(path)
	if editor.undos.changed(uri, path, editor.store.Size(uri)) {
		s.feed.update.after(typingDelay)
	}
	// A change that comes while an edit is on its way may be that edit, and not the user's typing.
	if !editor.can(canTellFocus) && editor.applying.Load() == 0 {
		editor.presence.didType()
	}
	return nil
}

func (s *server) didSave(params *documentParams) {
	store, uri := s.editor.store, params.TextDocument.URI
	if params.Emend.Copy {
		s.didSaveCopy(uri)
		return
	}
	before, _ := store.Snapshot(uri)
	if s.editor.hasPlugin {
		store.DidSave(uri, params.Text)
	} else if params.Text != nil {
		store.Restore(uri, *params.Text)
	}
	now, open := store.Snapshot(uri)
	if open && !params.Emend.Loaded {
		if err := s.engine.NoteSave(s.alive, now.Path, before.Saved, &now.Text); err != nil {
			slog.Warn("a save may be taken for an agent's change", "cause", err)
		}
	}
	s.feed.touched(now.Path)
}

// didSaveCopy is for a file that the editor has written from another document, as with "Save As".
func (s *server) didSaveCopy(uri string) {
	path, err := pathOf(uri)
	if err == nil {
		err = s.engine.NoteSave(s.alive, path, nil, nil)
	}
	if err != nil {
		slog.Warn("a save may be taken for an agent's change", "cause", err)
	}
}

// pathOf returns the name by which callers know a document.
func pathOf(uri string) (string, error) {
	switch {
	case isUntitled(uri):
		return uri, nil
	case len(uri) > len("file:") && strings.EqualFold(uri[:len("file:")], "file:"):
		return policy.Canonical(uri)
	case uriScheme().MatchString(uri):
		return "", errNotAFile
	}
	return "", errors.New("that is not a URI")
}

var (
	errNotAFile = errors.New("it is not a file on this machine")
	uriScheme   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z][-+.\w]+:`) })
)

// pathToOpen is pathOf for a didOpen. A file that emend cannot follow would count as closed, and
// be written behind its buffer, so the user is told.
func (s *server) pathToOpen(uri string) (path string, nameable bool) {
	path, err := pathOf(uri)
	switch {
	case errors.Is(err, errNotAFile): // no caller can name it, as with a git: or an output: document
		slog.Info("a document is not followed", "uri", shorten(uri, maxShownURI), "cause", err)
	case err != nil:
		s.editor.Tell(fmt.Sprintf("Agents cannot see the open document %q: %s. They may write its file behind it.",
			shorten(uri, maxShownURI), shorten(err.Error(), maxShownURI)), true)
	}
	return path, err == nil
}

// maxShownURI is the most that a message shows of a URI, in characters.
const maxShownURI = 200

// openLost opens a document whose text is unknown, so that its file is neither read nor written.
func (s *server) openLost(uri string, cause error) {
	if path, nameable := s.pathToOpen(uri); nameable {
		s.open(buffers.Snapshot{URI: uri, Path: path, Lost: cause})
	}
}

func (s *server) open(document buffers.Snapshot) {
	// Announced first, so that a file that is opened again never seems closed to the bridge.
	if !isUntitled(document.URI) {
		s.listener.Opened(document.Path)
	}
	if former, wasOpen := s.editor.store.Open(document); wasOpen {
		s.forget(document.URI, former)
	}
	s.feed.touched(document.Path)
}

func (s *server) close(uri string) {
	if path, wasOpen := s.editor.store.Close(uri); wasOpen {
		s.forget(uri, path)
		s.feed.touched(path)
	}
}

// forget drops what is known of a document beside its text.
func (s *server) forget(uri, path string) {
	s.editor.files.forget(uri)
	s.editor.diagnostics.forget(uri)
	s.editor.undos.forget(uri)
	if !isUntitled(path) {
		s.listener.Closed(path)
	}
}

func isUntitled(uri string) bool { return strings.HasPrefix(uri, "untitled:") }

// Inside a JSON string the quotes would be escaped, so this finds only a real member.
var uriMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"uri"\s*:\s*("(?:[^"\\]|\\.)*")`)
})

// miss makes sure that a notification that could not be read leads to no wrong edit, and to no
// write behind the editor's back.
func (s *server) miss(method string, excerpt []byte, cause error) {
	var uri string
	if found := uriMember().FindSubmatch(excerpt); found != nil {
		_ = json.Unmarshal(found[1], &uri) // a URI that is not text stays unknown
	}
	switch {
	case method == protocol.MethodTextDocumentDidOpen:
		s.openLost(uri, cause)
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
