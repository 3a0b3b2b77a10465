package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A journal is all that is needed to end a transaction, in its own process or after a crash.
type journal struct {
	Entry
	store   *Store
	name    string
	inPlace []int // the files that are overwritten rather than replaced
	spared  []int // those whose backups outlive a rollback
}

func (j *journal) temporary(r EntryFile) string {
	return filepath.Join(filepath.Dir(r.Path), fmt.Sprintf(".emend-%s-%d.tmp", j.ID, r.index))
}

// returning is the temporary file of a rollback.
func (j *journal) returning(r EntryFile) string { return j.temporary(r) + ".old" }

func (j *journal) backup(r EntryFile) string {
	return j.store.path(backupsFolder, fmt.Sprintf("%s-%d.bak", j.ID, r.index))
}

// finish turns the journal of a transaction that has landed into an entry of the history.
func (j *journal) finish() (err error) {
	for _, i := range j.inPlace {
		err = errors.Join(err, remove(j.temporary(j.Files[i])))
	}
	if err == nil {
		err = os.Rename(j.store.path(journalFolder, j.name), j.store.path(entriesFolder, j.ID))
	}
	for _, r := range j.Files {
		if !r.Buffer && !r.Created {
			_ = os.Chmod(j.backup(r), 0o600) // the folder is private in any case
		}
	}
	return err
}

// discard removes all that the transaction made, and the journal last.
func (j *journal) discard() (err error) {
	for _, r := range j.Files {
		err = errors.Join(err, remove(j.temporary(r)), remove(j.returning(r)))
		if !slices.Contains(j.spared, r.index) {
			err = errors.Join(err, remove(j.backup(r)))
		}
	}
	removeFolders(j.Files)
	if err != nil {
		return err
	}
	return remove(j.store.path(journalFolder, j.name))
}

// remove takes a file that is not there as removed, even where it could not have been.
func remove(path string) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) || !exists(path) {
		return nil
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// madeFolders returns the folders that were made for a file, deepest first.
func madeFolders(r EntryFile) []string {
	folders := []string{r.Path}
	for range r.Folders {
		folders = append(folders, filepath.Dir(folders[len(folders)-1]))
	}
	return folders[1:]
}

// removeFolders removes the folders that were made for the files, if they are empty again.
func removeFolders(files []EntryFile) {
	for _, r := range files {
		for _, folder := range madeFolders(r) {
			_ = syscall.Rmdir(folder)
		}
	}
}

// syncFolders makes the names of the files durable, with one fsync for each folder.
func syncFolders(files []EntryFile) error {
	var folders []string
	for _, r := range files {
		for _, path := range append(madeFolders(r), r.Path) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	slices.Sort(folders)
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, folder := range slices.Compact(folders) {
		group.Go(func() error {
			// A folder that we may write but not list cannot be opened to be synced.
			if err := syncFolder(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return failure(err, "write", folder)
			}
			return nil
		})
	}
	return group.Wait()
}
