// Package buffers mirrors the editor's open documents, and hands them out as immutable snapshots.
package buffers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"emend/edits"
)

// A Snapshot is a document at one moment.
type Snapshot struct {
	URI     string // in the editor's own spelling
	Path    string // the file behind it, or the URI again if there is none
	Version int32
	Text    string
	Length  int   // of Text, in the code units of the dialect
	Lost    error // why Text cannot be trusted, if it cannot

	// Saved is the text that the document was last saved or loaded as, or nil if that is unknown.
	// Each save or load gives a new pointer.
	Saved *string
	// New says that the document had no file when it was opened, and has not been saved since.
	New bool
}

// A Change replaces a range of a document, or without one its whole text.
type Change struct {
	Range *protocol.Range
	Text  string
}

// A Store holds the open documents. It is safe for concurrent use.
type Store struct {
	// ImpliedFinalNewline, set before use, says that the editor's changes count on a final newline
	// even in a text that has none.
	ImpliedFinalNewline bool

	dialect Dialect

	mu     sync.Mutex
	byURI  map[string]*document
	byPath map[string][]string // a symlink and its target can be two documents
}

type document struct {
	path    string
	version int32
	text    *rope
	implied string // the end of text that the editor did not send
	lost    error
	watch   *Watch

	saved        *string
	savedVersion *int32 // at the editor's last save
	isNew        bool
}

func (doc *document) String() string { return strings.TrimSuffix(doc.text.String(), doc.implied) }

// NewStore returns an empty store for an editor that counts in the given dialect.
func NewStore(dialect Dialect) *Store {
	return &Store{dialect: dialect, byURI: map[string]*document{}, byPath: map[string][]string{}}
}

// Open begins to mirror a document. If that was open already, it returns the path that it had.
func (s *Store) Open(opened Snapshot) (formerPath string, wasOpen bool) {
	doc := &document{path: opened.Path, version: opened.Version, saved: opened.Saved, isNew: opened.New}
	s.setText(doc, opened.Text)
	doc.lost = opened.Lost
	s.mu.Lock()
	defer s.mu.Unlock()
	formerPath, wasOpen = s.forget(opened.URI)
	s.byURI[opened.URI] = doc
	s.byPath[opened.Path] = append(s.byPath[opened.Path], opened.URI)
	return formerPath, wasOpen
}

func (s *Store) setText(doc *document, text string) {
	doc.implied = ""
	if s.ImpliedFinalNewline && !strings.HasSuffix(text, "\n") {
		doc.implied = cmp.Or(edits.LineEnding(text), "\n")
	}
	doc.text, doc.lost = newRope(s.dialect, text+doc.implied), nil
}

// Close forgets a document, and returns its path if it was open.
func (s *Store) Close(uri string) (path string, wasOpen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.forget(uri)
}

func (s *Store) forget(uri string) (path string, wasOpen bool) {
	doc := s.byURI[uri]
	if doc == nil {
		return "", false
	}
	delete(s.byURI, uri)
	s.byPath[doc.path] = slices.DeleteFunc(s.byPath[doc.path], func(other string) bool { return other == uri })
	if len(s.byPath[doc.path]) == 0 {
		delete(s.byPath, doc.path)
	}
	doc.watch.wake(true)
	return doc.path, true
}

// Change applies the changes in order, and reports whether the document is open. A bad range
// loses it until its whole text comes.
func (s *Store) Change(uri string, version int32, changes []Change) bool {
	return s.update(uri, func(doc *document) {
		doc.version = version
		for _, change := range changes {
			switch {
			case change.Range == nil:
				s.setText(doc, change.Text)
			case doc.lost == nil:
				doc.lost = doc.text.replace(*change.Range, change.Text)
			}
			if doc.lost == nil {
				doc.watch.compare(doc.text)
			}
		}
		doc.watch.wake(doc.lost != nil)
	})
}

// Restore gives a lost document its whole text, and leaves any other alone.
func (s *Store) Restore(uri, text string) {
	s.update(uri, func(doc *document) {
		if doc.lost != nil {
			s.setText(doc, text)
		}
	})
}

// DidSave notes that the editor has just saved or loaded the document as a text, which is its present
// one if nil. The two differ when the user has typed during the save.
func (s *Store) DidSave(uri string, text *string) {
	s.update(uri, func(doc *document) {
		doc.saved, doc.savedVersion, doc.isNew = text, new(doc.version), false
		switch {
		case doc.lost != nil:
		case text == nil || *text == doc.String():
			doc.saved = new(doc.String())
		default:
			*doc.savedVersion--
		}
	})
}

// SetSaved notes that the document, as of a version, holds all of its file, whose text is given.
// If the editor has saved that version or a later one, the file has moved on and nothing is noted.
func (s *Store) SetSaved(uri string, version int32, text string) {
	s.update(uri, func(doc *document) {
		if doc.savedVersion == nil || *doc.savedVersion < version {
			doc.saved, doc.isNew = &text, false
		}
	})
}

// Lose marks a document as out of sync until its whole text comes, and reports whether it is open.
func (s *Store) Lose(uri string, cause error) bool {
	return s.update(uri, func(doc *document) { doc.lose(cause) })
}

// LoseAll is Lose for every document.
func (s *Store) LoseAll(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, doc := range s.byURI {
		doc.lose(cause)
	}
}

func (doc *document) lose(cause error) {
	doc.lost = cause
	doc.watch.wake(true)
}

// update runs change on a document, and reports whether that is open.
func (s *Store) update(uri string, change func(*document)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc := s.byURI[uri]
	if doc != nil {
		change(doc)
	}
	return doc != nil
}

// Snapshot returns a document's present state, if it is open.
func (s *Store) Snapshot(uri string) (snapshot Snapshot, open bool) {
	open = s.update(uri, func(doc *document) {
		snapshot = Snapshot{
			URI: uri, Path: doc.path, Version: doc.version, Text: doc.String(),
			Length: doc.text.units() - len(doc.implied), Lost: doc.lost, Saved: doc.saved, New: doc.isNew,
		}
	})
	return snapshot, open
}

// Size returns the size of a document in bytes, or 0. Unlike Snapshot, it never copies the text.
func (s *Store) Size(uri string) (size int) {
	s.update(uri, func(doc *document) { size = doc.text.size - len(doc.implied) })
	return size
}

// Version returns the version of a document, if it is open.
func (s *Store) Version(uri string) (version int32, open bool) {
	open = s.update(uri, func(doc *document) { version = doc.version })
	return version, open
}

// Path returns the file behind a document, if that is open.
func (s *Store) Path(uri string) (path string, open bool) {
	open = s.update(uri, func(doc *document) { path = doc.path })
	return path, open
}

// URIs returns the documents that show a file.
func (s *Store) URIs(path string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.byPath[path])
}

// Paths returns the open files, sorted.
func (s *Store) Paths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.byPath))
}
