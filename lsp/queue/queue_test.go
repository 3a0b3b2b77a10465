package queue_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"emend/lsp/queue"
)

// waiting starts to wait for a ticket, and returns a function that tells whether its turn has come.
func waiting(t *testing.T, ticket *queue.Ticket) func() bool {
	done := make(chan error, 1)
	go func() { done <- ticket.Wait(t.Context()) }()
	return func() bool {
		synctest.Wait()
		return len(done) > 0
	}
}

func TestOnlyCallsThatShareAKeyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue.Queue
		first := q.Join("x", []string{"a", "b", "a"})
		same, other := waiting(t, q.Join("y", []string{"b"})), waiting(t, q.Join("x", []string{"c"}))
		if !waiting(t, first)() || same() || !other() {
			t.Fatal("the wrong calls run")
		}
		if first.Release(); !same() {
			t.Fatal("a released key is still held")
		}
	})
}

func TestABarrierOrdersItsOwnersCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue.Queue
		earlier, barrier := q.Join("x", []string{"a"}), q.Barrier("x")
		barrierRuns, later := waiting(t, barrier), waiting(t, q.Join("x", []string{"b"}))
		if !waiting(t, q.Join("y", []string{"c"}))() {
			t.Fatal("another owner waits")
		}
		if earlier.Release(); barrierRuns() {
			t.Fatal("the barrier went ahead of a call that has not ended")
		}
		if earlier.Leave(); !barrierRuns() || later() {
			t.Fatal("the barrier is not next")
		}
		if barrier.Leave(); !later() {
			t.Fatal("the later call still waits")
		}
	})
}

func TestACallThatGivesUpKeepsTheOthersInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue.Queue
		key := []string{"a"}
		first, second := q.Join("", key), q.Join("", key)
		third := waiting(t, q.Join("", key))
		cancelled, cancel := context.WithCancel(t.Context())
		if cancel(); second.Wait(cancelled) == nil {
			t.Fatal("a cancelled call got its turn")
		}
		if second.Leave(); third() {
			t.Fatal("the third call overtook the first")
		}
		if first.Leave(); !third() {
			t.Fatal("the third call still waits")
		}
	})
}

func TestCallsOnOneKeyRunInTheOrderOfJoining(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q queue.Queue
		var mu sync.Mutex
		var running sync.WaitGroup
		ran := map[string][]int{}
		keySets := rapid.SliceOf(rapid.SliceOfDistinct(rapid.StringMatching("[a-d]"), rapid.ID)).Draw(t, "keys")
		for i, keys := range keySets {
			ticket := q.Join("x", keys)
			running.Go(func() {
				defer ticket.Leave()
				_ = ticket.Wait(context.Background())
				mu.Lock()
				defer mu.Unlock()
				for _, key := range keys {
					ran[key] = append(ran[key], i)
				}
			})
		}
		running.Wait()
		for key, order := range ran {
			if !slices.IsSorted(order) {
				t.Fatalf("%s: %v", key, order)
			}
		}
	})
}
