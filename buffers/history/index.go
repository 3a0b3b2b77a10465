package history

// The index has a line for each entry, in the order of their appearance. The system makes each append atomic, so a
// line's position orders the entries of all processes without a lock. An entry's Seq is that position plus the time
// of the first line, which keeps it rising after the folder has been deleted.

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
)

const (
	lineLength = len("\n") + idLength + len(" ") + 8
	// indexWindow is how much of the index's end is read. It holds more lines than pruning leaves entries.
	indexWindow = 4 * keptBytes / leastCost * int64(lineLength)
)

// indexLine starts with the line break, so that a line that was cut does not spoil the next.
func indexLine(id string) string { return fmt.Sprintf("\n%s %08x", id, crc32.ChecksumIEEE([]byte(id))) }

func (s *Store) appendToIndex(id string) error {
	file, err := os.OpenFile(s.Path(indexFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND|noPolling, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(indexLine(id))
	return errors.Join(err, file.Close())
}

// A listing is one line of the index.
type listing struct {
	id  string
	seq int64
}

// An indexTail is the lines at the end of the index.
type indexTail struct {
	lines string
	end   int64 // the Seq of the last one
}

// readIndex returns the lines whose Seq is above the given one.
func (s *Store) readIndex(after int64) (indexTail, error) {
	file, err := openFile(s.Path(indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return indexTail{}, nil
	}
	if err != nil {
		return indexTail{}, s.Failure(err)
	}
	defer func() { _ = file.Close() }()
	size, sizeErr := sizeOf(file) // first, since the first line may be written at this moment
	first, err := readAt(file, 1, 1+idLength)
	if err = errors.Join(sizeErr, err); err != nil || size == 0 {
		return indexTail{}, s.Failure(err)
	}
	origin := tickOf(first)
	lines, err := readAt(file, min(max(after-origin, size-indexWindow, 0), size), size)
	return indexTail{lines, origin + size}, s.Failure(err)
}

// backward yields the listings, the newest first. A damaged line has no id.
func (t indexTail) backward(yield func(listing) bool) {
	for t.lines != "" {
		line := t.lines[max(strings.LastIndexByte(t.lines, '\n'), 0):]
		found := listing{seq: t.end}
		if len(line) == lineLength && isID(line[1:1+idLength]) && line == indexLine(line[1:1+idLength]) {
			found.id = line[1 : 1+idLength]
		}
		if !yield(found) {
			return
		}
		t.lines, t.end = t.lines[:len(t.lines)-len(line)], t.end-int64(len(line))
	}
}

// Latest returns the Seq of the newest entry, or 0.
func (s *Store) Latest() (int64, error) {
	tail, err := s.readIndex(1 << 62)
	return tail.end, err
}
