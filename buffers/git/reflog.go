package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// A Move is one move of HEAD.
type Move struct {
	Old, New string    // commit ids; "" for no commit
	Time     time.Time // what it records was written by then
	Message  string    // the reflog's; "" for a move that it does not have
	IsCommit bool      // `git commit`, `git revert` or `git am` made it: it is new work
}

const (
	firstLookBack = 30 * 24 * time.Hour
	clockTick     = 10 * time.Millisecond // a file's time can lag behind the clock by this much
	tailBytes     = 4096
)

// A logEntry is a line of a reflog.
type logEntry struct {
	Move
	position
}

// A position names an entry of a reflog in a way that outlasts the log's rewriting.
type position struct {
	offset int64  // where its line starts; in a reftable, its number
	second int64  // when it was made
	hash   uint64 // of what expiry leaves alone: all but the old id
}

// A logMark is the state of HEAD at some time: its commit, and the last entry of its reflog.
type logMark struct {
	head string
	last position
}

const markFormat = "%q %d %d %x"

func (m logMark) String() string {
	return fmt.Sprintf(markFormat, m.head, m.last.offset, m.last.second, m.last.hash)
}

func parseMark(text string) (m logMark, valid bool) {
	_, err := fmt.Sscanf(text, markFormat, &m.head, &m.last.offset, &m.last.second, &m.last.hash)
	return m, err == nil
}

// Mark returns an opaque name for the present end of HEAD's reflog. It differs whenever HEAD has moved.
// It starts git only for a reftable, and is "" if the repository cannot be read.
func (r *Repository) Mark() string {
	ctx := context.Background()
	head, err := r.Head(ctx)
	if err != nil {
		return ""
	}
	var tail int64
	if info, err := os.Stat(filepath.Join(r.private, "logs", "HEAD")); err == nil {
		tail = max(0, info.Size()-tailBytes)
	}
	entries, err := r.readLog(ctx, r.private, "HEAD", tail)
	if len(entries) == 0 && tail > 0 { // the last line is longer than the tail
		entries, err = r.readLog(ctx, r.private, "HEAD", 0)
	}
	if err != nil {
		return ""
	}
	return markAt(head, entries).String()
}

func markAt(head string, entries []logEntry) logMark {
	if len(entries) == 0 {
		return logMark{head: head}
	}
	return logMark{head, entries[len(entries)-1].position}
}

// IsReset reports whether `git reset` has taken HEAD to another commit.
func (m Move) IsReset() bool { return m.Old != m.New && strings.HasPrefix(m.Message, "reset:") }

// Reflog returns the moves of HEAD since a mark, the oldest first, and the mark that follows them. Without a
// mark it returns those of the last 30 days. If HEAD is not where the reflog leaves it, as when reflogs are
// off or after `git checkout --orphan`, a last move leads there.
func (r *Repository) Reflog(ctx context.Context, since string) (moves []Move, mark string, err error) {
	from, marked := parseMark(since)
	if !marked {
		from = logMark{last: position{second: time.Now().Add(-firstLookBack).Unix()}}
	}
	entries, err := r.readLog(ctx, r.private, "HEAD", from.last.offset)
	if from.last.offset > 0 && (len(entries) == 0 || entries[0].position != from.last) {
		entries, err = r.readLog(ctx, r.private, "HEAD", 0)
	}
	if err != nil {
		return nil, since, err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return nil, since, err
	}
	if marked && from == (logMark{}) && r.format().reftable && len(entries) > 1 {
		// git prints no log for an unborn branch, so the mark does not say which entries are new.
		entries = entries[len(entries)-1:]
		entries[0].Old = ""
	}
	reached := from.head
	for _, entry := range entriesAfter(entries, from.last) {
		if r.format().reftable && entry.offset == 0 { // the entry that gave its old id has expired
			entry.Old = reached
		}
		// Renaming the branch is logged as a move to no commit, and one back.
		if !strings.HasPrefix(entry.Message, "Branch: renamed ") {
			moves = append(moves, r.withExactTime(entry.Move))
			reached = entry.New
		}
	}
	if marked && reached != head {
		moves = append(moves, Move{Old: reached, New: head, Time: time.Now()})
	}
	return moves, markAt(head, entries).String(), nil
}

// withExactTime narrows a commit's time from the second that the reflog has to that of its object, while that is loose.
func (r *Repository) withExactTime(move Move) Move {
	if !move.IsCommit || move.New == "" {
		return move
	}
	info, err := os.Stat(filepath.Join(r.common, "objects", move.New[:2], move.New[2:]))
	if err == nil && info.ModTime().Nanosecond() != 0 && info.ModTime().Before(move.Time) {
		move.Time = info.ModTime()
	}
	return move
}

// entriesAfter finds its place by the entry itself, or by its time if it has expired.
func entriesAfter(entries []logEntry, last position) []logEntry {
	for i, entry := range slices.Backward(entries) {
		// Expiry moves an entry only toward the start, so a twin further on is a new move.
		if entry.hash == last.hash && entry.offset <= last.offset {
			return entries[i+1:]
		}
	}
	for i, entry := range slices.Backward(entries) {
		if entry.second < last.second {
			return entries[i+1:]
		}
	}
	return entries
}

// readLog returns the entries of a ref's log that start at the offset or later, the oldest first.
func (r *Repository) readLog(ctx context.Context, folder, ref string, offset int64) ([]logEntry, error) {
	if r.format().reftable {
		entries, err := r.askForLog(ctx, ref)
		return entries[min(offset, int64(len(entries))):], err
	}
	path := filepath.Join(folder, "logs", ref)
	text, err := readFrom(path, offset)
	if text == "" {
		return nil, err
	}
	written := time.Now()
	if info, err := os.Stat(path); err == nil {
		written = info.ModTime().Add(tickAt(info.ModTime()))
	}
	var entries []logEntry
	for line := range strings.Lines(text) {
		// OLD NEW NAME <ADDRESS> SECOND ZONE, a tab, and the message.
		header, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(header)
		if strings.HasSuffix(line, "\n") && len(fields) >= 5 && isID(fields[0]) && len(fields[0]) == len(fields[1]) {
			entries = append(entries, newEntry(fields[0], fields[1], fields[len(fields)-2], message, offset, written))
		}
		offset += int64(len(line))
	}
	return entries, nil
}

// tickAt returns how much later than its time a file may have been written.
func tickAt(modified time.Time) time.Duration {
	if modified.Nanosecond() == 0 {
		return 2 * time.Second
	}
	return clockTick
}

// askForLog has git print a ref's log. That leaves out the old ids, so each is taken from the entry before.
func (r *Repository) askForLog(ctx context.Context, ref string) ([]logEntry, error) {
	output, err := r.run(ctx, "", "log", "--walk-reflogs", "--ignore-missing", "--date=unix",
		"--format=%H %gd %gs", ref, "--")
	var entries []logEntry
	old := ""
	for _, line := range slices.Backward(slices.Collect(strings.Lines(output))) {
		id, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		_, rest, _ = strings.Cut(rest, "@{")
		second, message, _ := strings.Cut(rest, "} ")
		if strings.HasPrefix(message, "commit (initial)") {
			old = ""
		}
		entries = append(entries, newEntry(old, id, second, message, int64(len(entries)), time.Now()))
		old = id
	}
	return entries, err
}

// newEntry makes an entry of a log that was last written at the given time.
func newEntry(oldID, newID, second, message string, offset int64, written time.Time) logEntry {
	entry := logEntry{Move: Move{Old: idOrNone(oldID), New: idOrNone(newID), Message: message}}
	entry.offset = offset
	entry.second, _ = strconv.ParseInt(second, 10, 64) // a time that is none is long ago
	entry.hash = xxh3.HashString(newID + " " + second + " " + message)
	entry.Time = time.Unix(entry.second+1, 0)
	if written.Before(entry.Time) {
		entry.Time = written
	}
	entry.IsCommit = slices.ContainsFunc([]string{"commit:", "commit (", "revert:", "am:"}, func(start string) bool {
		return strings.HasPrefix(message, start)
	})
	return entry
}

// idOrNone turns git's id of zeros into "".
func idOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}
