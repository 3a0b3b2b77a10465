// Package snapshot keeps a record of a project's files, and finds how the files differ from it. It knows
// nothing of the history or of authors.
//
// The record covers what git would track, and also nested repositories and folders without git. It is three
// files, in a folder that the caller locks:
//
//   - the index has each folder's names, and each file's stamp and hash;
//   - the pack has the files' bytes, except for those that git's HEAD has;
//   - the list of secrets has their hashes, and the paths of their copies.
//
// A scan first walks the folders and compares stamps (walk.go), then reads the files whose stamps differ
// (compare.go). It changes nothing until it is saved.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Class says how far a name may be recorded. That of a folder holds for all that is in it.
type Class uint8

// The classes, from the most open to the least.
const (
	Ordinary            Class = iota
	SecretUnlessTracked       // recorded only if git tracks it
	Secret                    // never stored, and nor is a copy of its bytes
	Hidden                    // neither entered nor mentioned
)

// Options say which files a snapshot covers, and where it is kept. A limit of zero stands for its default.
type Options struct {
	Root   string // the project; git has a say only from here down
	Folder string // the snapshot's own

	// Judge classes an absolute path by its name alone. A folder's ends in a separator. It is called from
	// several goroutines, and its answers are remembered for as long as Rules stays the same.
	Judge func(path string) Class
	Rules string

	FileBytes   int64 // the largest file to record: 64 MiB
	StoredBytes int64 // the budget for bytes that git does not have: 512 MiB
	Files       int64 // the budget for files: 500,000
	ResultBytes int64 // the most bytes in the differences of one scan: 256 MiB

	// shareAbove is how many bytes a scan must have to read before it asks git which of them HEAD has. Fewer
	// are quicker to copy than git is to start, and a copy outlasts the repository.
	shareAbove int64
}

func (o Options) withDefaults() Options {
	o.Root = filepath.Clean(o.Root)
	o.Folder = filepath.Clean(o.Folder)
	o.FileBytes = cmp.Or(o.FileBytes, 64<<20)
	o.StoredBytes = cmp.Or(o.StoredBytes, 512<<20)
	o.Files = cmp.Or(o.Files, 500_000)
	o.ResultBytes = cmp.Or(o.ResultBytes, 256<<20)
	o.shareAbove = cmp.Or(o.shareAbove, 4<<20)
	if o.Judge == nil {
		o.Judge = func(string) Class { return Ordinary }
	}
	return o
}

// absolute returns the system's path for one of ours. Those are relative to the root and have slashes.
// A folder's ends in one, and the root's is "".
func (o *Options) absolute(path string) string {
	if path == "" {
		return o.Root
	}
	return strings.TrimSuffix(o.Root, separator) + separator + filepath.FromSlash(strings.TrimSuffix(path, "/"))
}

// relative is the inverse of absolute, for a file.
func (o *Options) relative(absolute string) (path string, inside bool) {
	path, err := filepath.Rel(o.Root, absolute)
	return filepath.ToSlash(path), err == nil && path != "." && filepath.IsLocal(path)
}

const separator = string(filepath.Separator)

// ErrDamaged is wrapped by every error that says that a stored file is not as it was written.
var ErrDamaged = errors.New("the snapshot is damaged")

func damaged(path, how string) error { return fmt.Errorf("%w: %s %s", ErrDamaged, path, how) }

// A Snapshot is the record of one project. It is for one goroutine.
type Snapshot struct {
	Note   []byte // the caller's own small state, which is saved with the snapshot
	Damage error  // why the snapshot had to start anew, if it had

	options Options
	index   *index
	pack    *pack
	secrets *secrets
	unsaved *update // what the last scan found
}

// An update is what a scan would change in the snapshot.
type update struct {
	summary summary
	folders map[string]string // the encoded listings that differ, by path; "" for one that is gone
	secrets *secrets
	purge   bool // the pack has the bytes of a file that has since been classed as secret
}

// Exists reports whether a snapshot has been saved in the folder.
func Exists(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, indexName))
	return err == nil
}

// Open loads a snapshot, or starts one. A damaged one starts anew, with Damage set.
func Open(options Options) (*Snapshot, error) {
	s := &Snapshot{options: options.withDefaults()}
	err := s.load()
	if errors.Is(err, ErrDamaged) {
		s.Damage = err
		err = s.startAnew()
	}
	if err != nil {
		return nil, err
	}
	s.Note = []byte(s.index.note)
	return s, nil
}

// load reads the list of secrets first, so that it outlasts damage to the other files.
func (s *Snapshot) load() (err error) {
	folder := s.options.Folder
	s.secrets, err = loadSecrets(folder)
	if err != nil {
		return err
	}
	s.index, err = loadIndex(folder)
	if err != nil {
		return err
	}
	if s.index.hasSecrets && s.secrets.isEmpty() {
		err = damaged(filepath.Join(folder, secretsName), "is missing")
	} else {
		s.pack, err = openPack(folder, s.index.packNumber, s.index.packLength)
	}
	if err != nil {
		s.index.close()
	}
	return err
}

func (s *Snapshot) startAnew() (err error) {
	folder := s.options.Folder
	if s.secrets == nil {
		s.secrets = newSecrets()
		s.secrets.changed = true
	}
	s.index = newIndex(folder)
	// The index goes first: it must not name a pack that is being written over.
	err = os.Remove(s.index.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	removePacks(folder, "")
	s.pack, err = openPack(folder, 0, 0)
	return err
}

// Close releases the snapshot without saving it.
func (s *Snapshot) Close() error {
	s.index.close()
	return s.pack.close()
}

// Scanned returns when the last saved scan began, or the zero time before the first.
func (s *Snapshot) Scanned() time.Time {
	if s.index.scanned == 0 {
		return time.Time{}
	}
	return time.Unix(0, s.index.scanned)
}

// Save makes the last scan, and Note, the snapshot's state. Until then, scans report the same differences
// again. It is atomic but not durable: a power cut can leave damage, which Open finds.
func (s *Snapshot) Save() error {
	next := cmp.Or(s.unsaved, &update{summary: s.index.summary, secrets: s.secrets})
	if err := os.MkdirAll(s.options.Folder, 0o700); err != nil {
		return err
	}
	if err := next.secrets.save(s.options.Folder); err != nil {
		return err
	}
	s.secrets = next.secrets
	next.summary.hasSecrets = !s.secrets.isEmpty()
	next.summary.note = string(s.Note)

	var err error
	if next.purge || isMostlyGarbage(next.summary.packLength, next.summary.usage.bytes, packSlack) {
		err = s.saveWithNewPack(next)
	} else {
		err = s.index.save(next.summary, next.folders)
	}
	if err == nil {
		s.unsaved = nil
	}
	return err
}

// isMostlyGarbage reports whether a file that only grows is worth writing anew. The slack spares small ones.
func isMostlyGarbage(length, live, slack int64) bool { return length > 2*live+slack }

// saveWithNewPack copies the bytes that are still needed into the next pack, and then has the index name it.
func (s *Snapshot) saveWithNewPack(next *update) error {
	summary := next.summary
	summary.packNumber++
	fresh, err := openPack(s.options.Folder, summary.packNumber, 0)
	if err != nil {
		return err
	}
	folders := maps.Clone(s.index.folders)
	maps.Copy(folders, next.folders)
	err = s.pack.copyLive(fresh, folders)
	if err == nil {
		summary.packLength = fresh.length
		err = s.index.save(summary, folders)
	}
	if err != nil {
		return errors.Join(err, fresh.close())
	}
	err = s.pack.close()
	s.pack = fresh
	removePacks(s.options.Folder, fresh.path)
	return err
}

// Verify reads all that is stored in the folder, and returns what is wrong with it.
func Verify(folder string) []error {
	s := &Snapshot{options: Options{Folder: folder}}
	if err := s.load(); err != nil {
		return []error{err}
	}
	defer s.Close()
	return s.pack.verify(s.index.folders)
}
