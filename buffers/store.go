// Package buffers mirrors the editor's open documents, and hands them out as immutable snapshots.
package buffers

import (
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
)

// A Snapshot is a document at one moment.
type Snapshot struct {
	URI     string // in the editor's own spelling
	Path    string // the file behind it, or the URI again if there is none
	Version int32
	Text    string
	Lost    error // why Text cannot be trusted, if it cannot
}

// A Change replaces a range of a document, or without one its whole text.
type Change struct {
	Range *protocol.Range `json:"range"`
	Text  string          `json:"text"`
}

// A Store holds the open documents. It is safe for concurrent use.
type Store struct {
	dialect Dialect

	mu     sync.Mutex
	byURI  map[string]*document
	byPath map[string][]string // a symlink and its target can be two documents
}

type document struct {
	path    string
	version int32
	text    *rope
	lost    error
	watch   *Watch
}

// NewStore returns an empty store for an editor that counts in the given dialect.
func NewStore(dialect Dialect) *Store {
	return &Store{dialect: dialect, byURI: map[string]*document{}, byPath: map[string][]string{}}
}

// Open begins to mirror a document that is not open.
func (s *Store) Open(opened Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byURI[opened.URI] = &document{path: opened.Path, version: opened.Version, text: newRope(s.dialect, opened.Text), lost: opened.Lost}
	s.byPath[opened.Path] = append(s.byPath[opened.Path], opened.URI)
}

// Close forgets a document, and returns its path if it was open.
func (s *Store) Close(uri string) (path string, wasOpen bool) {
	s.update(uri, func(doc *document) {
		path, wasOpen = doc.path, true
		delete(s.byURI, uri)
		s.byPath[path] = slices.DeleteFunc(s.byPath[path], func(other string) bool { return other == uri })
		if len(s.byPath[path]) == 0 {
			delete(s.byPath, path)
		}
	})
	return path, wasOpen
}

// Change applies the changes in order. A bad range loses the document until its whole text comes.
func (s *Store) Change(uri string, version int32, changes []Change) {
	s.update(uri, func(doc *document) {
		doc.version = version
		for _, change := range changes {
			switch {
			case change.Range == nil:
				doc.text, doc.lost = newRope(s.dialect, change.Text), nil
			case doc.lost == nil:
				doc.lost = doc.text.replace(*change.Range, change.Text)
			}
			if doc.watch != nil && doc.lost == nil {
				doc.watch.compare(doc.text)
			}
		}
	})
}

// Lose marks a document as out of sync until its whole text comes.
func (s *Store) Lose(uri string, cause error) {
	s.update(uri, func(doc *document) { doc.lost = cause })
}

// update runs change on a document if it is open, and wakes its watch.
func (s *Store) update(uri string, change func(*document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if doc := s.byURI[uri]; doc != nil {
		change(doc)
		doc.watch.wake()
	}
}

// Snapshot returns a document's present state, if it is open.
func (s *Store) Snapshot(uri string) (Snapshot, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc := s.byURI[uri]
	if doc == nil {
		return Snapshot{}, false
	}
	return Snapshot{uri, doc.path, doc.version, doc.text.String(), doc.lost}, true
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
