package buffers

import "sync/atomic"

// A Watch tells whether a document has passed through an expected text, however briefly. That is
// the only proof that an editor applied an edit.
type Watch struct {
	// Stop ends the watch.
	Stop func()

	want       string
	difference int // the chunk at which the last comparison failed
	changed    chan struct{}

	seen, touched, broken atomic.Bool
}

// Watch looks out for want in a document, and reports whether that is still as in from. A document
// has one watch at a time.
func (s *Store) Watch(from Snapshot, want string) (watch *Watch, unchanged bool) {
	watch = &Watch{want: want, changed: make(chan struct{}, 1)}
	watch.Stop = func() { s.update(from.URI, func(doc *document) { doc.watch = nil }) }
	s.update(from.URI, func(doc *document) {
		doc.watch, watch.want = watch, want+doc.implied
		// The version alone would not do: it starts again when a document is reopened.
		unchanged = doc.version == from.Version && doc.lost == nil && doc.String() == from.Text
	})
	return watch, unchanged
}

// Seen reports whether the document has held the expected text.
func (w *Watch) Seen() bool { return w.seen.Load() }

// Touched reports whether the document has changed in any way.
func (w *Watch) Touched() bool { return w.touched.Load() }

// Broken reports whether the document was closed, opened anew or lost, so that changes were missed.
func (w *Watch) Broken() bool { return w.broken.Load() }

// Changed receives a value after the document has changed.
func (w *Watch) Changed() <-chan struct{} { return w.changed }

func (w *Watch) compare(text *rope) {
	if w == nil || w.Seen() || text.size != len(w.want) {
		return
	}
	if w.difference = text.firstDifference(w.want, w.difference); w.difference < 0 {
		text.share(w.want)
		w.seen.Store(true)
	}
}

func (w *Watch) wake(broken bool) {
	if w == nil {
		return
	}
	if broken {
		w.broken.Store(true)
	}
	w.touched.Store(true)
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
