package changes

// This file keeps the changes in the history's records, where every emend process finds them.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// The kinds of record: one for each file, by its path, and one for how far the history has been folded.
const (
	fileRecords   = "changes"
	cursorRecords = "changes-cursor"
)

// ErrOutdated reports that the changes have moved on since they were listed.
var ErrOutdated = errors.New("the changes have moved on since they were listed")

// A Store holds the changes of one emend home.
type Store struct {
	disk     *disk.Store
	history  *history.Store
	lockName string
}

// NewStore touches nothing.
func NewStore(store *disk.Store, home string) *Store {
	return &Store{disk: store, history: store.History(), lockName: filepath.Join(home, "changes")}
}

// Current is a file as it is now.
type Current struct {
	Text   string
	Exists bool
	Typed  bool // it has unsaved edits of the user's
	Unsure bool // it may not be the text that the user has, so no change ends for good by it
}

// A record is a File as it is stored.
type record struct {
	File
	Version string    // of its text
	Checked time.Time `json:",omitzero"` // the move of HEAD that it has been compared with
	Absent  absence   `json:",omitzero"`
	Stamp   int64     // differs after each write
}

// A List is the changes of some files at one moment.
type List struct {
	Files []File // in the order of their paths

	cursor  int64
	records map[string]record
}

// Paths returns the files that may have changes, in order.
func (s *Store) Paths(ctx context.Context) ([]string, error) {
	if err := s.CatchUp(ctx); err != nil {
		return nil, err
	}
	return s.storedPaths(), nil
}

func (s *Store) storedPaths() (paths []string) {
	for stored, err := range s.history.List(fileRecords, "") {
		if err == nil {
			paths = append(paths, stored.Key)
		}
	}
	slices.Sort(paths)
	return paths
}

// List returns the changes of the files, of which look tells what each is now.
func (s *Store) List(ctx context.Context, paths []string, look func() ([]Current, error)) (List, error) {
	u := s.newUpdate()
	defer u.repositories.close()
	list := List{cursor: s.cursor(), records: u.records}
	for _, path := range paths {
		u.load(path)
	}
	now, err := look()
	if err != nil {
		return List{}, err
	}
	var changed []record
	for i, path := range paths {
		stored := u.records[path]
		stored.File = u.withText(stored.File, now[i].Text)
		f, next := u.follow(stored, now[i])
		if !f.IsEmpty() {
			list.Files = append(list.Files, f)
		}
		// Typing alone is not stored, since following it again costs less.
		differs := !next.Absent.sameAs(stored.Absent) || !next.Checked.Equal(stored.Checked) || next.IsEmpty()
		if differs && !now[i].Unsure {
			changed = append(changed, next)
		}
	}
	if err := s.replace(ctx, list, changed); err != nil && !errors.Is(err, ErrOutdated) {
		slog.Warn("changes that have ended are still stored", "cause", err)
	}
	return list, nil
}

// Replace stores files in place of those of a list, unless that is outdated.
func (s *Store) Replace(ctx context.Context, list List, files []File) error {
	records := make([]record, len(files))
	for i, f := range files {
		records[i].File = f
	}
	return s.replace(ctx, list, records)
}

func (s *Store) replace(ctx context.Context, list List, records []record) error {
	if len(records) == 0 {
		return nil
	}
	unlock, err := s.disk.Lock(ctx, []string{s.lockName})
	if err != nil {
		return err
	}
	defer unlock()
	isListed := func(file history.File) bool { return list.records[file.Path].Stamp != 0 }
	for entry := range s.history.Since(list.cursor) {
		if slices.ContainsFunc(entry.Files, isListed) {
			return ErrOutdated
		}
	}
	u := s.newUpdate()
	for _, r := range records {
		if u.load(r.Path); u.records[r.Path].Stamp != list.records[r.Path].Stamp {
			return ErrOutdated
		}
		u.records[r.Path], u.written[r.Path] = r, true
	}
	err = u.save()
	maps.Copy(list.records, u.records)
	return err
}

// Stamp returns a value that differs whenever the changes of the wanted files may, for any reason
// but typing. It is cheap enough to be polled.
func (s *Store) Stamp(wanted func(path string) bool) string {
	latest, _ := s.history.Latest() // an error shows when the changes are listed
	parts, repositories := []string{fmt.Sprint(latest)}, repositories{}
	for stored, err := range s.history.List(fileRecords, "") {
		var r struct{ Stamp int64 }
		if err != nil || !wanted(stored.Key) || stored.Decode(&r) != nil {
			continue
		}
		part := fmt.Sprint(r.Stamp)
		if info, err := os.Stat(stored.Key); err == nil {
			part += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
		if repository := repositories.of(filepath.Dir(stored.Key)); repository != nil {
			part += fmt.Sprint(" ", repository.movedAt.UnixNano())
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return history.VersionOf(strings.Join(parts, "\n"))
}

func (s *Store) cursor() (seq int64) {
	_, _ = s.history.Get(cursorRecords, "", &seq) // without it, the history is folded from its start
	return seq
}

// CatchUp folds the transactions that have landed since the last time.
func (s *Store) CatchUp(ctx context.Context) error {
	if latest, err := s.history.Latest(); err != nil || latest <= s.cursor() {
		return err
	}
	unlock, err := s.disk.Lock(ctx, []string{s.lockName})
	if err != nil {
		return err
	}
	defer unlock()
	u, seq := s.newUpdate(), s.cursor()
	defer u.repositories.close()
	for entry, err := range s.history.Since(seq) {
		if err != nil {
			return err
		}
		if seq = entry.Seq; entry.Damage == nil {
			u.fold(entry)
		}
	}
	if err := u.save(); err != nil {
		return err
	}
	return s.history.Put(cursorRecords, "", seq)
}

// An update reads each record once, and writes those that were put at its end.
type update struct {
	*Store
	repositories repositories
	records      map[string]record
	written      map[string]bool
	movedTo      map[string]string // a former name → that of the moved file; nil until it is needed
}

func (s *Store) newUpdate() *update {
	return &update{s, repositories{}, map[string]record{}, map[string]bool{}, nil}
}

// load returns a file's changes. Unless it has been put, its text is still to be fetched by withText.
func (u *update) load(path string) File {
	stored, loaded := u.records[path]
	if !loaded {
		if _, err := u.history.Get(fileRecords, path, &stored); err != nil {
			slog.Warn("a file's changes are lost", "cause", err)
			stored = record{}
		}
		stored.Path = path
		u.records[path] = stored
	}
	return stored.File
}

// withText gives a loaded file its text, which most often is the likely one.
func (u *update) withText(f File, likely string) File {
	version := u.records[f.Path].Version
	switch {
	case f.IsEmpty():
		return File{Path: f.Path, Text: likely}
	case u.written[f.Path]:
	case version == history.VersionOf(likely):
		f.Text = likely
	default:
		var err error
		if f.Text, err = u.history.Text(version); err != nil {
			slog.Warn("a file's changes are lost", "cause", err)
			return File{Path: f.Path, Text: likely}
		}
	}
	return f
}

// follow brings a file up to date with the user's edits and commits, whichever came first. It also
// returns the record to store, which still has the changes that are only absent.
func (u *update) follow(stored record, now Current) (File, record) {
	head, movedAt := u.headOf(stored)
	if !movedAt.IsZero() {
		stored.Checked = movedAt
	}
	if head != nil {
		stored.File = stored.keepCommitted(head, movedAt)
	}
	followed := stored.Absent.follow(stored.File, now)
	f := followed
	if head != nil {
		f = followed.keepCommitted(head, movedAt)
	}
	switch absent := absenceOf(stored.File, f); {
	case !absenceOf(followed, f).isEmpty(): // the user has edited changes, and committed them
		return f, record{File: f, Checked: stored.Checked}
	case !absent.sameAs(stored.Absent):
		stored.Absent = absent
	case !absent.isEmpty() && time.Since(stored.Absent.Since) > absentFor:
		return f, record{File: f, Checked: stored.Checked}
	}
	return f, stored
}

// headOf returns when HEAD moved, if that may have ended changes and the file has not been compared with
// it yet. head is then the file as HEAD has it, unless git knows nothing of it.
func (u *update) headOf(stored record) (head *disk.File, movedAt time.Time) {
	repository := u.repositories.of(filepath.Dir(stored.Path))
	if repository == nil || !stored.mayBeCommitted(repository.movedAt) || stored.Checked.Equal(repository.movedAt) {
		return nil, time.Time{}
	}
	head, err := repository.file("HEAD", stored.Path)
	if err != nil {
		slog.Warn("git does not tell what was committed", "cause", err)
		return nil, time.Time{}
	}
	if stored.Deleted && !head.Exists && !repository.tracked(stored.Path, stored.Operation.Time) {
		head = nil
	}
	return head, repository.movedAt
}

func (u *update) put(f File) {
	u.records[f.Path], u.written[f.Path] = record{File: f}, true
	if u.movedTo != nil {
		u.movedTo[f.MovedFrom] = f.Path
	}
}

func (u *update) save() (err error) {
	for path := range u.written {
		stored := u.records[path]
		stored.Stamp = time.Now().UnixNano()
		if stored.IsEmpty() {
			err = u.history.Delete(fileRecords, path)
		} else if stored.Version, err = u.history.PutText(stored.Text); err == nil {
			err = u.history.Put(fileRecords, path, stored, stored.Version)
		}
		if err != nil {
			return err
		}
		u.records[path] = stored
	}
	return nil
}
