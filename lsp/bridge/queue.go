package bridge

import (
	"slices"
	"sync"
)

// A queue keeps calls that share a lane in order until an engine has them, so that a call that
// waits for a frozen editor holds up only those on its own files.
type queue struct {
	mu    sync.Mutex
	tails map[string]chan struct{}
}

// join returns the calls to wait for. The caller waits for all of them, and then leaves.
func (q *queue) join(lanes []string) (ahead []chan struct{}, leave func()) {
	left := make(chan struct{})
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.tails == nil {
		q.tails = map[string]chan struct{}{}
	}
	for _, lane := range lanes {
		if tail := q.tails[lane]; tail != nil && tail != left {
			ahead = append(ahead, tail)
		}
		q.tails[lane] = left
	}
	return slices.Compact(ahead), sync.OnceFunc(func() {
		close(left)
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, lane := range lanes {
			if q.tails[lane] == left {
				delete(q.tails, lane)
			}
		}
	})
}
