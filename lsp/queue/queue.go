// Package queue orders calls: those that share a key run one at a time, in the order in which they came.
package queue

import (
	"context"
	"sync"
)

// A Queue hands out tickets. A call joins the lines of all its keys at once, so no two calls can
// wait for each other. The zero value is ready to use.
type Queue struct {
	mu     sync.Mutex
	last   map[string]*Ticket          // the last in line for each key
	owners map[string]map[*Ticket]bool // each owner's tickets that have not left; true for a barrier
}

// A Ticket is one call's place in line.
type Ticket struct {
	queue *Queue
	owner string
	keys  []string
	ahead []chan struct{}

	released, left chan struct{}
	release, leave sync.Once
}

// Join takes a place behind the earlier calls with any of the keys, and behind the owner's barriers.
func (q *Queue) Join(owner string, keys []string) *Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.add(owner, keys, false)
	for _, key := range keys {
		if other := q.last[key]; other != nil && other != t {
			t.ahead = append(t.ahead, other.released)
		}
		q.last[key] = t
	}
	return t
}

// Barrier takes a place behind all of the owner's earlier calls, and ahead of all its later ones.
// It is for a call whose keys depend on what the earlier ones do.
func (q *Queue) Barrier(owner string) *Ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.add(owner, nil, true)
}

func (q *Queue) add(owner string, keys []string, barrier bool) *Ticket {
	if q.last == nil {
		q.last, q.owners = map[string]*Ticket{}, map[string]map[*Ticket]bool{}
	}
	if q.owners[owner] == nil {
		q.owners[owner] = map[*Ticket]bool{}
	}
	t := &Ticket{queue: q, owner: owner, keys: keys, released: make(chan struct{}), left: make(chan struct{})}
	for other, otherIsBarrier := range q.owners[owner] {
		if barrier {
			t.ahead = append(t.ahead, other.left)
		} else if otherIsBarrier {
			t.ahead = append(t.ahead, other.released)
		}
	}
	q.owners[owner][t] = barrier
	return t
}

// Wait returns once it is the ticket's turn, or ctx has ended. Either way the ticket must leave.
func (t *Ticket) Wait(ctx context.Context) error {
	for ; len(t.ahead) > 0; t.ahead = t.ahead[1:] {
		select {
		case <-t.ahead[0]:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Waits reports whether the ticket had others ahead of it, until Wait has returned.
func (t *Ticket) Waits() bool { return len(t.ahead) > 0 }

// Release lets the calls behind go on. A later barrier of the same owner still waits for Leave.
func (t *Ticket) Release() {
	t.release.Do(func() {
		if len(t.ahead) == 0 {
			t.free(nil)
		} else {
			go t.free(t.ahead) // it gave up waiting, but those behind must still wait for those ahead
		}
	})
}

func (t *Ticket) free(ahead []chan struct{}) {
	for _, other := range ahead {
		<-other
	}
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	for _, key := range t.keys {
		if t.queue.last[key] == t {
			delete(t.queue.last, key)
		}
	}
	close(t.released)
}

// Leave ends the call. It may be called more than once.
func (t *Ticket) Leave() {
	t.Release()
	t.leave.Do(func() {
		t.queue.mu.Lock()
		defer t.queue.mu.Unlock()
		delete(t.queue.owners[t.owner], t)
		if len(t.queue.owners[t.owner]) == 0 {
			delete(t.queue.owners, t.owner)
		}
		close(t.left)
	})
}
