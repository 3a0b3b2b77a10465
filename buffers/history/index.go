package history

// The index has a line for each entry, in the order of their appearance. The system makes each append atomic, so a
// line's position orders the entries of all processes. An entry's Seq is that position plus the time of the first
// line, which keeps it rising after the folder has been deleted.
//
// The count file grows by a byte after each line. It shows that the index has lost whole lines, for which a reader
// would otherwise have to list all entries.

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lineLength = int64(len("\n") + idLength + len(" ") + 8)

// indexLine starts with the line break, so that a line that was cut does not spoil the next.
func indexLine(id string) string { return fmt.Sprintf("\n%s %08x", id, crc32.ChecksumIEEE([]byte(id))) }

// parseLine returns the id in a line of the index, or "" if the line is damaged.
func parseLine(line string) string {
	if int64(len(line)) != lineLength {
		return ""
	}
	id := line[1 : 1+idLength]
	if !IsID(id) || line != indexLine(id) {
		return ""
	}
	return id
}

// soundLines yields the end and the id of each line that is not damaged.
func soundLines(lines string) iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		for end := lineLength; end <= int64(len(lines)); end++ {
			if lines[end-lineLength] != '\n' {
				continue
			}
			id := parseLine(lines[end-lineLength : end])
			if id != "" && !yield(end, id) {
				return
			}
		}
	}
}

// lockIndex takes the index's lock. Those who append share it, and so wait only for a process that is mending.
func (s *Store) lockIndex(try func(*flock.Flock, context.Context, time.Duration) (bool, error)) (func(), error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock := flock.New(s.Path(indexLockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR|noPolling))
	if _, err := try(lock, ctx, time.Millisecond); err != nil {
		return nil, fmt.Errorf("%s cannot be locked: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

// appendToIndex is for a caller that shares the index's lock.
func (s *Store) appendToIndex(id string) error {
	if err := appendToFile(s.Path(indexFile), indexLine(id)); err != nil {
		return err
	}
	_ = appendToFile(s.Path(countFile), "\x00") // a count that is too low does no harm
	return nil
}

func appendToFile(path, data string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|noPolling, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(data)
	return errors.Join(err, file.Close())
}

// An index is the index file as of when it was opened.
type index struct {
	file   *os.File // nil if there is none
	size   int64
	origin int64 // the Seq before the first line
	isCut  bool
}

func (s *Store) openIndex() (*index, error) {
	if _, err := s.readFormat(); err != nil {
		return nil, err
	}
	// The count is read first, since it is written last.
	var count int64
	if info, err := os.Stat(s.Path(countFile)); err == nil {
		count = info.Size()
	}
	file, err := openFile(s.Path(indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return &index{isCut: count > 0}, nil
	}
	if err != nil {
		return nil, s.Failure(err)
	}
	x := &index{file: file}
	x.size, err = sizeOf(file)
	first, readErr := x.read(0, lineLength)
	if err = errors.Join(err, readErr); err != nil {
		x.close()
		return nil, s.Failure(err)
	}
	x.origin = tickOf(parseLine(first))
	x.isCut = x.size%lineLength != 0 || x.size/lineLength < count
	return x, nil
}

func (x *index) close() {
	if x.file != nil {
		_ = x.file.Close() // it was only read
	}
}

func (x *index) read(start, end int64) (string, error) {
	end = min(end, x.size)
	if start >= end {
		return "", nil
	}
	return readAt(x.file, start, end)
}

// cursors returns the lines between two offsets. It is ErrCursorLost unless all of them are sound.
func (x *index) cursors(start, end int64) ([]Cursor, error) {
	if x.isCut || start < 0 || start%lineLength != 0 || start > end {
		return nil, ErrCursorLost
	}
	lines, err := x.read(start, end)
	if err != nil {
		return nil, err
	}
	cursors := make([]Cursor, 0, (end-start)/lineLength)
	for at := start; at < end; at += lineLength {
		line := lines[:min(lineLength, int64(len(lines)))]
		lines = lines[len(line):]
		id := parseLine(line)
		if id == "" {
			return nil, ErrCursorLost
		}
		cursors = append(cursors, Cursor{Seq: x.origin + at + lineLength, ID: id})
	}
	return cursors, nil
}

// isListed reports whether the index has a line for an entry.
func (s *Store) isListed(id string) bool {
	lines, _ := readFile(s.Path(indexFile)) // if it cannot be read, appending gives the cause
	return strings.Contains(lines, indexLine(id))
}
