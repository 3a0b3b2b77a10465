// Package history keeps what changed, by whom and why, and the texts that undo, merges and changes need. Any number
// of processes share it without waiting: a file appears whole, by a rename, and is checked whenever it is read.
// docs/history.md describes the format.
package history

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"emend/edits"
)

// The names in the history's folder.
const (
	formatFile     = "format"
	formatMark     = "format-3" // an empty folder, which tells the format if the file is damaged
	indexFile      = "index"
	countFile      = "count"
	indexLockFile  = "index.lock"
	journalFolder  = "journal"
	entriesFolder  = "entries"
	keepsFolder    = "keeps"
	backupsFolder  = "backups"
	textsFolder    = "texts"
	recordsFolder  = "records"
	projectsFolder = "projects"
	draftsFolder   = "tmp"
)

// folders are those that a transaction needs.
var folders = []string{journalFolder, entriesFolder, keepsFolder, backupsFolder, textsFolder, draftsFolder}

// noPolling spares each open the four system calls with which package os tries a file on its poller.
const noPolling = syscall.O_NONBLOCK

var (
	// ErrNotFound reports a text that the history does not hold, or no longer.
	ErrNotFound = errors.New("is not in the history")
	// ErrDamaged reports stored bytes that are not those that were written.
	ErrDamaged = errors.New("is damaged")
)

// A Store is the history in one emend home. Goroutines and processes may share it.
type Store struct {
	root         string
	recent       recentTexts
	isConverting bool
	isReadable   atomic.Bool // its format has been checked
	isWritable   atomic.Bool // it has been prepared

	mu         sync.Mutex
	lastTick   int64
	prepared   time.Time // the folder's time stamp when it was last found complete
	pruneCheck time.Time // when this process last looked whether the day's pruning is due
}

// Open touches nothing, so that a process that only reads leaves no trace.
func Open(home string) *Store { return &Store{root: filepath.Join(home, "history")} }

// Path returns the path of a name in the history's folder.
func (s *Store) Path(names ...string) string {
	return s.root + string(filepath.Separator) + filepath.Join(names...)
}

// Prepare makes the folder ready for writing. It is due before every transaction, since the user may delete the
// history at any time.
func (s *Store) Prepare() error {
	found, err := s.readFormat()
	s.isWritable.Store(err == nil)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Stat(s.root)
	isPrivate := err != nil || info.Mode().Perm() == 0o700 || runtime.GOOS == "windows"
	if err == nil && isPrivate && found == formatCurrent && info.ModTime().Equal(s.prepared) {
		return nil
	}
	if err == nil {
		s.prepared = info.ModTime()
	}
	if err := s.lay(found, isPrivate); err != nil {
		s.prepared = time.Time{}
		return s.Failure(err)
	}
	return nil
}

// lay makes what is missing of the folder. Each step can be repeated, after a crash or by a second process.
func (s *Store) lay(found formatState, isPrivate bool) error {
	for _, folder := range folders {
		if err := os.MkdirAll(s.Path(folder), 0o700); err != nil {
			return err
		}
	}
	if !isPrivate {
		if err := os.Chmod(s.root, 0o700); err != nil {
			return err
		}
	}
	if s.isConverting {
		return nil
	}
	if found == formatDamaged {
		slog.Warn("the history's format file is written anew", "cause", s.damagedFormat())
	}
	if found != formatCurrent {
		if err := s.replace(s.Path(formatFile), strconv.Itoa(format)+"\n"); err != nil {
			return err
		}
	}
	return os.MkdirAll(s.Path(formatMark), 0o700)
}

// Failure words an error of the history itself for the caller of a command.
func (s *Store) Failure(err error) error {
	if _, coded := errors.AsType[*edits.Failure](err); coded || err == nil {
		return err
	}
	return edits.Fail(edits.WriteFailed, "the history in %s cannot be used: %w", s.root, err)
}

// put is replace for a caller that may be the first to write to the history, or to the file's folder.
func (s *Store) put(path string, data ...string) error {
	err := fs.ErrNotExist
	if s.isWritable.Load() {
		err = s.replace(path, data...)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.Prepare(); err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), s.replace(path, data...))
		}
	}
	return s.Failure(err)
}

// replace writes a file so that a reader finds either its older bytes or all of the new ones.
func (s *Store) replace(path string, data ...string) error {
	draft := s.Path(draftsFolder, rand.Text())
	file, err := createFile(draft)
	if err != nil {
		return err
	}
	err = writePieces(file, data)
	if s.isConverting { // it takes the place of the only copy
		err = errors.Join(err, file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // pruning removes it otherwise
	}
	return err
}

// syncFile makes a file and its name durable.
func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|noPolling, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close(), syncFolder(filepath.Dir(path)))
}

// syncFolder makes the names in a folder durable, where its file system can.
func syncFolder(path string) error {
	folder, err := openFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	err = folder.Sync()
	if runtime.GOOS == "windows" || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func createFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, 0o600)
}

func openFile(path string) (file *os.File, err error) {
	err = whenFree(func() (err error) {
		file, err = os.OpenFile(path, os.O_RDONLY|noPolling, 0)
		return err
	})
	return file, err
}

func rename(from, to string) error { return whenFree(func() error { return os.Rename(from, to) }) }

func removeFile(path string) error {
	if err := whenFree(func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// whenFree repeats an operation that Windows refuses while another process reads or renames the file.
func whenFree(operation func() error) error {
	const sharingViolation = syscall.Errno(32)
	for pause := time.Millisecond; ; pause *= 2 {
		err := operation()
		isBusy := runtime.GOOS == "windows" && (errors.Is(err, fs.ErrPermission) || errors.Is(err, sharingViolation))
		if !isBusy || pause > time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

func readFile(path string) (string, error) {
	file, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	size, err := sizeOf(file)
	if err != nil {
		return "", err
	}
	return readAt(file, 0, size)
}

func sizeOf(file *os.File) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// readAt returns the bytes from start to end, or as many of them as there are.
func readAt(file *os.File, start, end int64) (string, error) {
	data := make([]byte, end-start)
	n, err := file.ReadAt(data, start)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	return unsafe.String(unsafe.SliceData(data), n), nil // data is never written again
}

// names lists a folder of the history, in no order. A missing one is empty.
func (s *Store) names(folder ...string) ([]string, error) {
	file, err := openFile(s.Path(folder...))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, s.Failure(err)
	}
	names, err := file.Readdirnames(0)
	return names, s.Failure(errors.Join(err, file.Close()))
}
