package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"emend/edits"
)

// format is the version of everything under the history's folder.
const format = "1"

// stampTick is the time after which a change to a folder is sure to change its time stamp.
const stampTick = 2 * time.Second

// The folders of the history.
const (
	journalFolder = "journal"
	entriesFolder = "entries"
	backupsFolder = "backups"
	locksFolder   = "locks"
)

// A Store is the history in one emend home. Any number of processes may share it.
type Store struct {
	root string

	mu       sync.Mutex
	lastTick int64
	prepared time.Time // the folder's time stamp when it was last found in order
	untold   int64     // what was added to the history and is not yet in its tally
	tallied  bool
}

// Open touches nothing, so that a process that only reads leaves no trace.
func Open(home string) *Store { return &Store{root: filepath.Join(home, "history")} }

func (s *Store) path(parts ...string) string {
	return s.root + string(filepath.Separator) + filepath.Join(parts...)
}

// checkFormat returns fs.ErrNotExist for a history that has not been started.
func (s *Store) checkFormat() error {
	data, err := os.ReadFile(s.path("format"))
	found := strings.TrimSpace(string(data))
	switch {
	case err != nil:
		return err
	case found == "":
		return fs.ErrNotExist
	case found != format:
		return edits.Fail(edits.WriteFailed, "the history in %s has format %.20q, and this emend knows only format %s", s.root, found, format).
			Hint("Ask the user to upgrade emend.")
	}
	return nil
}

// prepare runs before every write, since the user may delete the history at any time.
func (s *Store) prepare() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, missing := os.Stat(s.root)
	private := missing != nil || info.Mode().Perm() == 0o700 || !foldersHaveModes
	if missing == nil && private && info.ModTime().Equal(s.prepared) {
		return nil
	}
	unknown := s.checkFormat()
	if unknown != nil && !errors.Is(unknown, fs.ErrNotExist) {
		return s.fault(unknown)
	}
	for _, folder := range []string{journalFolder, entriesFolder, backupsFolder, locksFolder} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return s.fault(err)
		}
	}
	if !private {
		if err := os.Chmod(s.root, 0o700); err != nil {
			return s.fault(err)
		}
	}
	if unknown != nil {
		return s.fault(os.WriteFile(s.path("format"), []byte(format+"\n"), 0o600))
	}
	if missing == nil && time.Since(info.ModTime()) > stampTick {
		s.prepared = info.ModTime()
	}
	return nil
}

// fault words an error of the history itself.
func (s *Store) fault(err error) error {
	if _, coded := errors.AsType[*edits.Failure](err); coded || err == nil {
		return err
	}
	return edits.Fail(edits.WriteFailed, "the history in %s cannot be used: %w", s.root, err)
}

// names lists a folder of the history, in no order. A missing one is empty.
func (s *Store) names(folder string) ([]string, error) {
	file, err := os.Open(s.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, s.fault(err)
	}
	names, err := file.Readdirnames(0)
	return names, s.fault(errors.Join(err, file.Close()))
}

// An id is the time in microseconds, in base 36 so that ids sort by it, and three random characters.
const (
	tickDigits = 10
	idLength   = tickDigits + 3
)

func (s *Store) newID(now time.Time) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastTick = max(s.lastTick+1, now.UnixMicro())
	return idAt(s.lastTick) + strings.ToLower(rand.Text()[:idLength-tickDigits])
}

func idAt(tick int64) string { return fmt.Sprintf("%0*s", tickDigits, strconv.FormatInt(tick, 36)) }
