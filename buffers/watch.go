package buffers

import "sync/atomic"

// A Watch tells whether a document has passed through an expected text, however briefly. That is
// the only proof that an editor applied an edit.
type Watch struct {
	want       string
	difference int // the chunk at which the last comparison failed
	seen       atomic.Bool
	changed    chan struct{}
}

// Watch looks out for want in a document until stop is called. A document has one watch at a time.
func (s *Store) Watch(uri, want string) (watch *Watch, stop func()) {
	watch = &Watch{want: want, changed: make(chan struct{}, 1)}
	s.update(uri, func(doc *document) { doc.watch = watch })
	return watch, func() { s.update(uri, func(doc *document) { doc.watch = nil }) }
}

// Seen reports whether the document has held the expected text.
func (w *Watch) Seen() bool { return w.seen.Load() }

// Changed receives a value after the document may have changed or closed.
func (w *Watch) Changed() <-chan struct{} { return w.changed }

func (w *Watch) compare(text *rope) {
	if w.Seen() || text.length != len(w.want) {
		return
	}
	if w.difference = text.firstDifference(w.want, w.difference); w.difference < 0 {
		text.share(w.want)
		w.seen.Store(true)
	}
}

func (w *Watch) wake() {
	if w == nil {
		return
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
