package history

import (
	"cmp"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	keptFor   = 30 * 24 * time.Hour
	keptBytes = 512 << 20
	// leastCost is what any transaction counts for, which bounds their number too.
	leastCost = 64 << 10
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
	if due && touch(s.Path(formatFile)) == nil {
		s.prune(now, keptBytes)
	}
}

// An item is one file of the history, as pruning sees it.
type item struct {
	path, name string
	time       time.Time // when it was last needed
	cost       int64
}

// prune removes what is older than keptFor, and the oldest of what exceeds size. It spares the newest transaction
// however large, any that has a journal, and the texts that records keep. What it cannot remove stays.
func (s *Store) prune(now time.Time, size int64) {
	transactions, texts, err := s.inventory()
	if err != nil {
		return
	}
	cutoff := cutoffFor(transactions, texts, now.Add(-keptFor), size)
	for _, file := range transactions {
		switch {
		case !file.time.Before(cutoff):
		case isID(file.name) && !isExpired(file.name):
			_ = s.replace(file.path, tombstone)
		default:
			_ = os.Remove(file.path)
		}
	}
	s.pruneTexts(texts, cutoff.Add(-grace), s.pruneRecords(now.Add(-keptFor)))
	for _, draft := range s.items(draftsFolder) {
		if now.Sub(draft.time) > time.Hour {
			_ = os.Remove(draft.path)
		}
	}
}

func (s *Store) items(folder ...string) (items []item) {
	names, _ := s.names(folder...)
	for _, name := range names {
		path := s.Path(append(folder, name)...)
		if info, err := os.Lstat(path); err == nil && info.Mode().Type()&fs.ModeDir == 0 {
			items = append(items, item{path, name, info.ModTime(), info.Size()})
		}
	}
	return items
}

// inventory returns the entries and backups of the transactions that have ended, the oldest first, and the texts.
func (s *Store) inventory() (transactions, texts []item, err error) {
	files := slices.Concat(s.items(entriesFolder), s.items(keepsFolder), s.items(backupsFolder))
	journals, err := s.Journals()
	underWay := map[string]bool{}
	for _, name := range journals {
		underWay[journalID(name)] = true
	}
	// A text with the size and the time stamp of a backup is a second name of it, and takes no more room.
	backups := map[[2]int64]bool{}
	for _, file := range files {
		id, _, isBackup := strings.Cut(file.name, "-")
		if isBackup {
			backups[[2]int64{file.cost, file.time.UnixNano()}] = true
		} else {
			file.cost = max(file.cost, leastCost)
		}
		if file.time = time.UnixMicro(tickOf(id)); isID(id) && !underWay[id] {
			transactions = append(transactions, file)
		}
	}
	slices.SortFunc(transactions, func(a, b item) int { return cmp.Compare(a.name, b.name) })
	texts = s.items(textsFolder)
	for i, text := range texts {
		if backups[[2]int64{text.cost, text.time.UnixNano()}] {
			texts[i].cost = 0
		}
	}
	return transactions, texts, err
}

// cutoffFor returns the earliest time, from oldest on, since which the items fit into size.
func cutoffFor(transactions, texts []item, oldest time.Time, size int64) time.Time {
	all := slices.Concat(transactions, texts)
	slices.SortFunc(all, func(a, b item) int { return b.time.Compare(a.time) })
	for _, file := range all {
		if size -= file.cost; size >= 0 {
			continue
		}
		cutoff := file.time.Add(time.Microsecond)
		if n := len(transactions); n > 0 && transactions[n-1].time.Before(cutoff) {
			cutoff = transactions[n-1].time
		}
		if cutoff.After(oldest) {
			return cutoff
		}
		break
	}
	return oldest
}

// pruneRecords removes the records from before a time, and returns the versions that the others keep.
func (s *Store) pruneRecords(before time.Time) (kept []string) {
	kinds, _ := s.names(recordsFolder)
	for _, kind := range kinds {
		for _, file := range s.items(recordsFolder, kind) {
			if file.time.Before(before) {
				_ = os.Remove(file.path)
			} else if record, err := readRecord(file.path); err == nil {
				kept = append(kept, record.keep...)
			}
		}
	}
	return kept
}

// pruneTexts removes the texts from before a time, but for the kept ones and those that a living delta starts from.
// An entry's texts are never older than the entry.
func (s *Store) pruneTexts(texts []item, before time.Time, kept []string) {
	isOld := func(text item) bool { return text.time.Before(before) }
	if !slices.ContainsFunc(texts, isOld) {
		return
	}
	for _, text := range texts {
		if !isOld(text) {
			kept = append(kept, text.name)
		}
	}
	alive := map[string]bool{}
	for _, version := range kept {
		for ; isVersion(version) && !alive[version]; version = s.baseOf(version) {
			alive[version] = true
		}
	}
	for _, text := range texts {
		if alive[text.name] {
			continue
		}
		// Another process may have renewed it meanwhile.
		if info, err := os.Lstat(text.path); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(text.path)
		}
	}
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
