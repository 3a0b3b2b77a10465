package history

// This file says when the history is pruned, and removes what has grown old. budget.go bounds its size.

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	keptFor = 30 * 24 * time.Hour
	// leastCost is a block of the disk, which is what any file takes.
	leastCost = 4 << 10
	// pruneAfter is how much is added to the history between two prunings, on average.
	pruneAfter = 64 << 20
	// grace spares what a running call may be about to refer to, and covers coarse time stamps.
	grace = 2 * time.Minute
)

// pruneIfDue prunes once a day, and otherwise by a chance that grows with the bytes just added. Thus no process needs
// to know what the others have added. The format file's time stamp is that of the last pruning.
func (s *Store) pruneIfDue(added int64) {
	now := time.Now()
	s.mu.Lock()
	looksAtClock := now.Sub(s.pruneCheck) > time.Hour
	if looksAtClock {
		s.pruneCheck = now
	}
	s.mu.Unlock()
	due := rand.Int64N(pruneAfter) < added
	if !due && looksAtClock {
		info, err := os.Stat(s.Path(formatFile))
		due = err == nil && now.Sub(info.ModTime()).Abs() > 24*time.Hour
	}
	if due && !s.isConverting && touch(s.Path(formatFile)) == nil {
		s.prune(projectBudget)
	}
}

// An item is one file of the history, as pruning sees it.
type item struct {
	path, name string
	time       time.Time // when it was last needed
	size       int64
}

func (i item) cost() int64 { return max(i.size, leastCost) }

func (s *Store) items(folder ...string) (items []item) {
	names, _ := s.names(folder...)
	for _, name := range names {
		path := s.Path(append(folder, name)...)
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			items = append(items, item{path, name, info.ModTime(), info.Size()})
		}
	}
	return items
}

// prune removes what is older than keptFor, and then what exceeds the budgets. What it cannot remove stays.
func (s *Store) prune(budget int64) {
	transactions, err := s.pruneTransactions()
	if err != nil {
		return
	}
	expiry := time.Now().Add(-keptFor)
	viewed, held := s.pruneRecords(expiry)
	s.pruneProjects(expiry)
	for _, draft := range s.items(draftsFolder) {
		if time.Since(draft.time) > time.Hour {
			_ = os.Remove(draft.path)
		}
	}
	// An entry's texts are never older than the entry.
	texts := s.removeTexts(slices.Concat(viewed, held), func(text item) bool {
		return text.time.Before(expiry.Add(-grace))
	})
	s.pruneToBudget(budget, transactions, texts, viewed, held)
}

// pruneTransactions removes the expired transactions, and returns the files of the others by their ids. It passes
// over any that has a journal.
func (s *Store) pruneTransactions() (map[string][]item, error) {
	// The oldest go first, so that no step outlasts the keep of its lines.
	files := slices.Concat(s.items(backupsFolder), s.items(entriesFolder), s.items(keepsFolder))
	slices.SortStableFunc(files, func(a, b item) int { return strings.Compare(a.name, b.name) })
	journals, err := s.Journals()
	if err != nil {
		return nil, err
	}
	transactions := map[string][]item{}
	for _, file := range files {
		id, _, _ := strings.Cut(file.name, "-")
		switch {
		case !IsID(id) || slices.Contains(journals, id):
		case isExpired(id):
			_ = os.Remove(file.path)
		case file.name != id || file.size != int64(len(tombstone)):
			transactions[id] = append(transactions[id], file)
		}
	}
	return transactions, nil
}

// pruneRecords removes the records from before a time. It returns the versions that the remaining views keep, and
// those that the other records do.
func (s *Store) pruneRecords(before time.Time) (viewed, held []string) {
	kinds, _ := s.names(recordsFolder)
	for _, kind := range kinds {
		for _, file := range s.items(recordsFolder, kind) {
			if file.time.Before(before) {
				_ = os.Remove(file.path)
				continue
			}
			record, _ := readRecord(file.path) // a damaged one keeps nothing
			if kind == ViewRecords {
				viewed = append(viewed, record.keep...)
			} else {
				held = append(held, record.keep...)
			}
		}
	}
	return viewed, held
}

// pruneProjects removes the folders of the projects in which everything is from before a time.
func (s *Store) pruneProjects(before time.Time) {
	names, _ := s.names(projectsFolder)
	for _, name := range names {
		folder, isUsed := s.Path(projectsFolder, name), false
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			info, err := os.Lstat(path)
			isUsed = err != nil || info.ModTime().After(before)
			if isUsed {
				return fs.SkipAll
			}
			return nil
		})
		if !isUsed {
			_ = os.RemoveAll(folder)
		}
	}
}

// removeTexts removes the unwanted texts, but for the kept ones and those that a remaining delta starts from. It
// returns the texts that remain.
func (s *Store) removeTexts(kept []string, isUnwanted func(item) bool) []item {
	texts := s.items(textsFolder)
	if !slices.ContainsFunc(texts, isUnwanted) {
		return texts
	}
	alive := map[string]bool{}
	keepChain := func(version string) {
		for ; isVersion(version) && !alive[version]; version = s.baseOf(version) {
			alive[version] = true
		}
	}
	for _, version := range kept {
		keepChain(version)
	}
	for _, text := range texts {
		if !isUnwanted(text) {
			keepChain(text.name)
		}
	}
	return slices.DeleteFunc(texts, func(text item) bool {
		if alive[text.name] {
			return false
		}
		// Another process may have renewed it meanwhile.
		info, err := os.Lstat(text.path)
		return err == nil && info.ModTime().Equal(text.time) && os.Remove(text.path) == nil
	})
}

// baseOf returns the version that a delta starts from, or "".
func (s *Store) baseOf(version string) string {
	file, err := openFile(s.Path(textsFolder, version))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start, _ := readAt(file, 0, int64(len(deltaMark)+versionLength))
	from, _, _ := parseDelta(start)
	return from
}
