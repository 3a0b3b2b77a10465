package disk

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	keptFor   = 30 * 24 * time.Hour
	keptBytes = 512 << 20
	// leastCost is what any transaction counts for, which bounds their number too.
	leastCost = 64 << 10
	// pruneAfter is how much may be added to the history between two prunings.
	pruneAfter  = 64 << 20
	tallyAfter  = 1 << 20
	tallyPrefix = "tally-"
)

// account notes what a transaction added, and prunes on the first write of a day and whenever
// enough has come together. The tally is the size of a file, which all processes can add to.
func (s *Store) account(cost int64) {
	s.mu.Lock()
	s.untold += max(cost, leastCost)
	due := !s.tallied || s.untold >= tallyAfter
	if due {
		cost, s.untold, s.tallied = s.untold, 0, true
	}
	s.mu.Unlock()
	if !due {
		return
	}
	now := time.Now()
	name := tallyPrefix + now.UTC().Format(time.DateOnly)
	tally, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	marks, _ := tally.WriteString(strings.Repeat(".", int(cost/leastCost)))
	total, _ := tally.Seek(0, io.SeekCurrent)
	_ = tally.Close()
	if total > int64(marks) && total < pruneAfter/leastCost {
		return
	}
	_ = os.Truncate(s.path(name), 1)
	names, _ := s.names("")
	for _, other := range names {
		if strings.HasPrefix(other, tallyPrefix) && other != name {
			_ = os.Remove(s.path(other))
		}
	}
	s.prune(now.Add(-keptFor), keptBytes)
}

// prune removes the transactions from before a time, and the oldest of those that exceed size.
// It spares the newest one, however large, and any that has a journal. What it cannot remove stays.
func (s *Store) prune(before time.Time, size int64) {
	paths, costs := map[string][]string{}, map[string]int64{}
	for _, folder := range []string{entriesFolder, backupsFolder} {
		names, _ := s.names(folder)
		for _, name := range names {
			path := s.path(folder, name)
			if info, err := os.Lstat(path); err == nil && len(name) >= idLength {
				id := name[:idLength]
				paths[id], costs[id] = append(paths[id], path), costs[id]+info.Size()
			}
		}
	}
	journals, err := s.names(journalFolder)
	if err != nil {
		return
	}
	for _, name := range journals {
		delete(paths, strings.TrimSuffix(name, filepath.Ext(name)))
	}
	ids := slices.Sorted(maps.Keys(paths))
	for i, id := range slices.Backward(ids) {
		if size -= max(costs[id], leastCost); id < idAt(before.UnixMicro()) || size < 0 && i < len(ids)-1 {
			for _, path := range paths[id] {
				_ = os.Remove(path)
			}
		}
	}
}
