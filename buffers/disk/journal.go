package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"emend/buffers/history"
)

// A journal is all that is needed to end a transaction, in its own process or after a crash. Whoever works on one
// holds the lock of its id, so a journal whose lock is free has been abandoned.
type journal struct {
	*history.Journal
	store  *Store
	spared []int // the slots of the files whose backups outlive a rollback
}

// written returns the files that the transaction writes on disk, in the order in which it does. Deletions come first,
// since on a disk that ignores case a new name may be a deleted one in other letters.
func (j *journal) written() []history.File {
	var deleted, others []history.File
	for _, file := range j.Files {
		if file.Disk.Written && file.Deleted {
			deleted = append(deleted, file)
		} else if file.Disk.Written {
			others = append(others, file)
		}
	}
	return append(deleted, others...)
}

// temporary is where a file's new bytes are staged: beside it, or beside the file that is in the way of its folder.
func (j *journal) temporary(file history.File) string {
	folder := filepath.Dir(file.Path)
	if file.Disk.BelowFile {
		for range file.Disk.Folders {
			folder = filepath.Dir(folder)
		}
	}
	return filepath.Join(folder, fmt.Sprintf(".emend-%s-%d.tmp", j.ID, file.Disk.Slot))
}

// displaced is where the folder that had a file's name waits for the transaction to end.
func (j *journal) displaced(file history.File) string { return j.temporary(file) + ".folder" }

// rollbackTemporary is where a rollback stages a file's older bytes.
func (j *journal) rollbackTemporary(file history.File) string { return j.temporary(file) + ".old" }

func (j *journal) backup(file history.File) string { return j.store.history.BackupPath(j.ID, file) }

// finish turns the journal of a transaction that has landed into an entry of the history.
func (j *journal) finish(backupBytes int64) (err error) {
	for _, file := range j.written() {
		if file.Disk.InPlace {
			err = errors.Join(err, remove(j.temporary(file)))
		}
		if !file.Created {
			_ = os.Chmod(j.backup(file), 0o600) // the folder is private in any case
		}
	}
	if err != nil {
		return err
	}
	j.removeDisplacedFolders()
	return j.Publish(backupBytes)
}

// discard removes all that the transaction made. The journal goes after the temporary files, which nothing else
// names, and before the backups, which a second rollback would need.
func (j *journal) discard() (err error) {
	files := j.written()
	for _, file := range files {
		err = errors.Join(err, remove(j.temporary(file)), remove(j.rollbackTemporary(file)))
	}
	removeMadeFolders(files)
	j.removeDisplacedFolders()
	if err == nil {
		err = j.Remove()
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		if !slices.Contains(j.spared, file.Disk.Slot) {
			_ = os.Remove(j.backup(file)) // pruning removes it otherwise
		}
	}
	return nil
}

// remove takes a file that is not there as removed, even where it could not have been.
func remove(path string) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) || !Exists(path) {
		return nil
	}
	return err
}

// Exists reports whether anything has this name, a dangling link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// syncFolders makes the names of the files durable, with one fsync for each folder.
func syncFolders(files []history.File) error {
	var folders []string
	for _, file := range files {
		for _, path := range append(madeFolders(file), file.Path) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	slices.Sort(folders)
	return inParallel(slices.Compact(folders), func(folder string) error {
		// A folder that we may write but not list cannot be opened to be synced, nor can one that has gone.
		err := syncFolder(folder)
		if err == nil || errors.Is(err, fs.ErrPermission) || !isFolder(folder) {
			return nil
		}
		return failure(err, "write", folder)
	})
}

// parallelWrites lets one flush of the file system's own journal serve many fsyncs.
const parallelWrites = 16

// inParallel does the work for every item, and returns the first error.
func inParallel[T any](items []T, work func(T) error) error {
	if len(items) == 1 {
		return work(items[0])
	}
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
