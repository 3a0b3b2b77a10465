package history

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gofrs/flock"
)

// A Journal is the record of a transaction that is under way. It becomes an entry by being renamed.
type Journal struct {
	Entry
	// Committed says that the entry is complete, and that the user's files may have been touched since.
	Committed bool

	store *Store
	file  *os.File // nil unless this process is writing it
	size  int64
}

// NewJournal returns the journal of a stamped entry. It has no file before its first Write.
func (s *Store) NewJournal(entry Entry) *Journal {
	return &Journal{Entry: entry, store: s}
}

// Journals returns the ids of all journals, those of running processes included.
func (s *Store) Journals() ([]string, error) {
	if err := s.checkFormat(); err != nil {
		return nil, err
	}
	names, err := s.names(journalFolder)
	return slices.DeleteFunc(names, func(name string) bool { return !IsID(name) }), err
}

// ReadJournal returns the last state of a journal that is whole, since a crash may have cut its end off. Any other
// flaw is its Damage.
func (s *Store) ReadJournal(id string) (*Journal, error) {
	data, err := readFile(s.Path(journalFolder, id))
	if err != nil {
		return nil, err
	}
	j := &Journal{store: s}
	j.Entry, j.Committed, err = decodeEntry(data)
	j.ID = id
	if err != nil && !errors.Is(err, ErrCut) {
		j.Damage = damage(j.ID, err)
	}
	return j, nil
}

// Path returns where the journal is until it is published.
func (j *Journal) Path() string { return j.store.Path(journalFolder, j.ID) }

// BackupPath returns where the older bytes of a file of a transaction belong.
func (s *Store) BackupPath(id string, file File) string {
	return s.Path(backupsFolder, fmt.Sprintf("%s-%d.bak", id, file.Disk.Slot))
}

// Write appends the journal's present state to its file.
func (j *Journal) Write() error {
	frame, err := encodeEntry(j.Entry, j.Committed)
	if err == nil && j.file == nil {
		j.file, err = createFile(j.Path())
	}
	if err == nil {
		j.size += int64(totalLength(frame))
		err = writePieces(j.file, frame)
	}
	return j.store.Failure(err)
}

// Sync makes what has been written durable.
func (j *Journal) Sync() error { return j.store.Failure(j.file.Sync()) }

// Close ends the writing. It can be called again.
func (j *Journal) Close() error {
	file := j.file
	if j.file = nil; file == nil {
		return nil
	}
	return j.store.Failure(file.Close())
}

// Remove deletes the journal of a transaction that left no change.
func (j *Journal) Remove() error {
	_ = j.Close() // its bytes no longer matter
	return j.store.Failure(removeFile(j.Path()))
}

// Publish turns the journal into an entry, and prunes the history if that is due. backupBytes is the size of the
// transaction's backups.
func (j *Journal) Publish(backupBytes int64) error {
	err := j.Close()
	if err == nil {
		err = j.land()
	}
	if err == nil && IsKeep(j.ID) {
		err = j.store.syncKeep(j.ID)
	}
	if err == nil {
		j.store.pruneIfDue(max(j.size+backupBytes, leastCost))
	}
	return j.store.Failure(err)
}

// land lists the journal, and moves it among the entries. Each step can be repeated after a crash.
func (j *Journal) land() error {
	s := j.store
	unlock, err := s.lockIndex((*flock.Flock).TryRLockContext)
	if err != nil {
		return err
	}
	defer unlock()
	isOwn := j.size > 0
	if isOwn || !s.isListed(j.ID) { // its owner may have died just after it added the line
		if err := s.appendToIndex(j.ID); err != nil {
			return err
		}
	}
	if IsKeep(j.ID) {
		if err := s.copyKeep(j.Path(), j.ID); err != nil {
			return err
		}
	}
	return rename(j.Path(), s.Path(entriesFolder, j.ID))
}

// copyKeep stores a keep for the second time. A hard link would share any damage.
func (s *Store) copyKeep(path, id string) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	return s.put(s.Path(keepsFolder, id), data)
}

// syncKeep makes a keep durable, since a power cut would otherwise bring kept changes back.
func (s *Store) syncKeep(id string) error {
	entry, twin := s.Path(entriesFolder, id), s.Path(keepsFolder, id)
	return errors.Join(syncFile(entry), syncFile(twin), syncFile(s.Path(indexFile)))
}

// Amend replaces what an entry says of some of its buffers.
func (s *Store) Amend(id string, buffers []File) error {
	entry, err := s.read(id)
	if err != nil {
		return s.Failure(damage(id, err))
	}
	entry.Overlay(buffers)
	frame, err := encodeEntry(entry, true)
	if err != nil {
		return s.Failure(err)
	}
	path := s.Path(entriesFolder, id)
	if err := s.put(path, frame...); err != nil || !IsKeep(id) {
		return err
	}
	return s.Failure(errors.Join(s.copyKeep(path, id), s.syncKeep(id)))
}

// Files returns the files of an entry that can be trusted, without the cost of finding out whether it is undone.
func (s *Store) Files(id string) []File {
	entry, _ := s.read(id)
	return entry.Files
}
