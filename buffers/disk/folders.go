package disk

// This file makes, displaces and removes the folders of a transaction.

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"emend/buffers/history"
	"emend/edits"
)

// nearestFolder returns the closest ancestor of path that exists, and how many are missing below that.
func nearestFolder(path string) (folder string, info fs.FileInfo, missing int, err error) {
	for folder = filepath.Dir(path); ; folder = filepath.Dir(folder) {
		info, err = os.Stat(folder)
		if !isMissing(err) || folder == filepath.Dir(folder) {
			return folder, info, missing, err
		}
		missing++
	}
}

// missingFolders returns how many of a file's ancestors do not exist. known holds the answer for each folder seen.
func missingFolders(path string, known map[string]int) (int, error) {
	parent := filepath.Dir(path)
	if count, seen := known[parent]; seen {
		return count, nil
	}
	folder, _, missing, err := nearestFolder(path)
	if err != nil {
		return 0, err
	}
	// The path was judged before any review, which may have taken minutes.
	if resolved, err := filepath.EvalSymlinks(folder); err != nil || resolved != folder {
		return 0, edits.Fail(edits.Conflict, "the folder %s was moved or replaced meanwhile; nothing was changed",
			folder)
	}
	known[parent] = missing
	return missing, nil
}

// foldersToMake returns how many of a file's ancestors are missing once its obstacle, if it has one, has gone.
func foldersToMake(file *File, known map[string]int) (int, error) {
	path, cleared := file.Path, 0
	for file.isBelowFile() && path != file.obstacle {
		path = filepath.Dir(path)
		cleared++
	}
	missing, err := missingFolders(path, known)
	return cleared + missing, err
}

// madeFolders returns the folders that were made for a file, deepest first.
func madeFolders(file history.File) []string {
	folders := []string{file.Path}
	for range file.Disk.Folders {
		folders = append(folders, filepath.Dir(folders[len(folders)-1]))
	}
	return folders[1:]
}

// removeMadeFolders removes the folders that were made for the files, if they are empty again.
func removeMadeFolders(files []history.File) {
	for _, file := range files {
		for _, folder := range madeFolders(file) {
			if isFolder(folder) && FileAbove(folder) == "" {
				_ = syscall.Rmdir(folder)
			}
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// firstFile returns the first thing in a folder's tree that is neither a folder nor ignored, or "".
func firstFile(folder string, ignored map[string]bool) (found string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || ignored[path] {
			return err
		}
		found = path
		return fs.SkipAll
	})
	return found, err
}

// removeEmptyTree removes a folder and those in it, as far as they hold no file.
func removeEmptyTree(folder string) {
	if !isFolder(folder) {
		return
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed stays
	for _, entry := range entries {
		removeEmptyTree(filepath.Join(folder, entry.Name()))
	}
	_ = syscall.Rmdir(folder)
}

// restoreFolders takes back what the transaction did to folders, so that its deleted files can return.
func (j *journal) restoreFolders() error {
	files := j.written()
	removeMadeFolders(files)
	for _, file := range files {
		if file.Disk.Displaces && Exists(j.displaced(file)) && !Exists(file.Path) {
			if err := os.Rename(j.displaced(file), file.Path); err != nil {
				return failure(err, "restore", file.Path)
			}
		}
	}
	return nil
}

// removeDisplacedFolders drops the folders whose names files have taken.
func (j *journal) removeDisplacedFolders() {
	for _, file := range j.Files {
		if file.Disk.Displaces {
			removeEmptyTree(j.displaced(file))
		}
	}
}
