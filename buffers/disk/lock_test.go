package disk

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"emend/buffers/history"
	"emend/edits"
)

func (f *fixture) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, f.path(name))
	}
	return paths
}

func (f *fixture) lock(names ...string) (unlock func()) {
	f.t.Helper()
	unlock, err := f.Lock(f.t.Context(), f.paths(names))
	must(f.t, err)
	return unlock
}

// isFree tries the locks without waiting.
func (f *fixture) isFree(names ...string) bool {
	impatient, cancel := context.WithCancel(f.t.Context())
	cancel()
	unlock, err := Open(f.home).Lock(impatient, f.paths(names))
	if errors.Is(err, context.Canceled) {
		return false
	}
	must(f.t, err)
	unlock()
	return true
}

func TestNoTwoFilesShareALock(t *testing.T) {
	f := newFixture(t, nil)
	var ours, theirs []string
	for i := range 2000 {
		ours, theirs = append(ours, fmt.Sprint("ours", i)), append(theirs, fmt.Sprint("theirs", i))
	}
	unlock := f.lock(append(ours, ours[0])...)
	equal(t, "the others are free", f.isFree(theirs...), true)
	equal(t, "one of ours is free", f.isFree("theirs0", "ours1999"), false)
	equal(t, "what a refused call wanted is free", f.isFree("theirs0"), true)
	unlock()
	equal(t, "ours are free", f.isFree(ours...), true)
}

func TestCallersWithOverlappingFilesTakeTurns(t *testing.T) {
	f := newFixture(t, tree{"0": "", "1": "", "2": ""})
	appendTo := func(paths []string) error {
		unlock, err := f.Lock(t.Context(), paths)
		if err != nil {
			return err
		}
		defer unlock()
		var changes []Change
		for _, path := range paths {
			file, err := Read(path, anySize)
			if err != nil {
				return err
			}
			changes = append(changes, Change{File: file, Edits: []edits.Edit{{New: "x"}}})
		}
		transaction, err := f.Stage(history.Entry{}, changes)
		if err != nil {
			return err
		}
		return transaction.Commit(nil)
	}
	var callers sync.WaitGroup
	for caller := range 6 {
		callers.Go(func() {
			for range 3 {
				names := []string{strconv.Itoa(caller % 3), strconv.Itoa((caller + 1) % 3)}
				if err := appendTo(f.paths(names)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	const twelve = "xxxxxxxxxxxx"
	f.want(tree{"0": twelve, "1": twelve, "2": twelve})
}
