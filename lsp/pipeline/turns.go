package pipeline

import (
	"context"
	"sync"
)

// turns lets calls on one file run one at a time, in the order in which they came. A call joins
// the lines of all its files at once, so no two calls can wait for each other.
type turns struct {
	mu   sync.Mutex
	last map[string]chan struct{} // closed when the last call in line for the path has ended
}

// join takes a place in line, and returns the function that waits for the turn.
func (t *turns) join(files []*file) func(context.Context) (end func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.last = map[string]chan struct{}{}
	}
	ended := make(chan struct{})
	var ahead []chan struct{}
	for _, f := range files {
		if other := t.last[f.place.Path]; other != nil {
			ahead = append(ahead, other)
		}
		t.last[f.place.Path] = ended
	}
	end := func() {
		for _, other := range ahead {
			<-other
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, f := range files {
			if t.last[f.place.Path] == ended {
				delete(t.last, f.place.Path)
			}
		}
		close(ended)
	}
	return func(ctx context.Context) (func(), error) {
		for _, other := range ahead {
			select {
			case <-other:
			case <-ctx.Done():
				go end() // those behind must still wait for those ahead
				return nil, ctx.Err()
			}
		}
		return end, nil
	}
}
