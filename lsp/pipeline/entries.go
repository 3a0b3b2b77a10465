package pipeline

// This file looks entries of the history up for a call of many files, and reads each only once.

import (
	"iter"

	"emend/buffers/history"
)

// mostEarlierEntries bounds the search for an earlier text of a file.
const mostEarlierEntries = 200

// An entryCache reads the history from its newest entry, as far back as it is asked. It must be closed.
type entryCache struct {
	history *history.Store
	next    func() (history.Entry, error, bool) // nil until the first entry is needed
	stop    func()

	entries []cachedEntry
	byID    map[string]int
}

type cachedEntry struct {
	history.Entry
	byPath     map[string]int // the index of each file
	departures map[int]int
}

func (e *Engine) newEntryCache() *entryCache {
	return &entryCache{history: e.history, byID: map[string]int{}}
}

func (c *entryCache) close() {
	if c.stop != nil {
		c.stop()
	}
}

// readNext reports false at the end of the history, or of what can be read of it.
func (c *entryCache) readNext() bool {
	if c.next == nil {
		c.next, c.stop = iter.Pull2(c.history.Entries())
	}
	entry, err, ok := c.next()
	if !ok || err != nil {
		return false
	}
	byPath := make(map[string]int, len(entry.Files))
	for i, file := range entry.Files {
		byPath[file.Path] = i
	}
	c.byID[entry.ID], c.entries = len(c.entries), append(c.entries, cachedEntry{entry, byPath, departures(entry)})
	return true
}

// position returns how many entries are newer than one.
func (c *entryCache) position(id string) (int, bool) {
	for {
		if i, found := c.byID[id]; found || !c.readNext() {
			return i, found
		}
	}
}

func (c *entryCache) entry(id string) (cachedEntry, error) {
	i, found := c.position(id)
	if !found {
		return cachedEntry{}, unknownTransaction(id)
	}
	if entry := c.entries[i]; entry.Damage != nil {
		return entry, damaged(entry.Entry)
	}
	return c.entries[i], nil
}

// earlierFiles yields the entries before one that wrote a path, the latest first, each with the index
// of that file. Without an id it starts with the latest of all.
func (c *entryCache) earlierFiles(id, path string) iter.Seq2[history.Entry, int] {
	return func(yield func(history.Entry, int) bool) {
		first := 0
		if id != "" {
			newer, found := c.position(id)
			if first = newer + 1; !found {
				return
			}
		}
		for i := first; i < first+mostEarlierEntries && (i < len(c.entries) || c.readNext()); i++ {
			if index, found := c.entries[i].byPath[path]; found && !yield(c.entries[i].Entry, index) {
				return
			}
		}
	}
}

// departures gives, for the index of each moved file's new name, that of its former one.
func departures(entry history.Entry) map[int]int {
	departures := map[int]int{}
	for i, file := range entry.Files {
		if file.MovedTo > 0 {
			departures[file.MovedTo-1] = i
		}
	}
	return departures
}
