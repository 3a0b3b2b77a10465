package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Verify reads every stored file but those of the snapshots, and returns an error that names each damaged one. It
// mends the index, and nothing else.
func (s *Store) Verify() []error {
	v := &verifier{Store: &Store{root: s.root}} // it has no text in memory
	state, err := v.readFormat()
	if err != nil {
		return []error{err}
	}
	if state == formatDamaged {
		v.report(v.damagedFormat())
	}
	v.verifyEntries()
	v.verifyJournals()
	v.verifyTexts()
	v.verifyRecords()
	v.verifyProjects()
	// A damaged text is met once for each delta that starts from it.
	slices.SortFunc(v.problems, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return slices.CompactFunc(v.problems, func(a, b error) bool { return a.Error() == b.Error() })
}

type verifier struct {
	*Store
	problems []error
}

// report passes over a file that another process has just removed.
func (v *verifier) report(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.problems = append(v.problems, err)
	}
}

func (v *verifier) reportFile(path string, cause error) {
	v.report(fmt.Errorf("%s %w: %w", path, ErrDamaged, cause))
}

func (v *verifier) list(folder ...string) []string {
	names, err := v.names(folder...)
	v.report(err)
	return names
}

func (v *verifier) verifyEntries() {
	all, damage, err := v.mendIndex()
	v.report(damage)
	if err != nil {
		v.report(err)
		return
	}
	for _, cursor := range all.cursors() {
		entry, err := v.read(cursor.ID)
		switch {
		case errors.Is(err, errPruned) || isExpired(cursor.ID):
		case err != nil && IsKeep(cursor.ID):
			v.reportFile(v.Path(entriesFolder, cursor.ID), err)
			v.reportFile(v.Path(keepsFolder, cursor.ID), errors.New("the keep has no sound copy left"))
		case err != nil:
			v.reportFile(v.Path(entriesFolder, cursor.ID), err)
		default:
			v.report(entry.Mended)
			v.verifyFiles(entry)
		}
	}
}

// verifyFiles checks an entry's backups, and that the texts which it names are there.
func (v *verifier) verifyFiles(entry Entry) {
	mayBePruned := entry.Author == ByUser || entry.Author == ByGit
	for i, file := range entry.Files {
		for _, version := range file.versions() {
			path := v.Path(textsFolder, version)
			if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && !mayBePruned {
				v.reportFile(path, errMissing)
			}
		}
		if !file.Disk.Written || file.Created {
			continue
		}
		path := v.BackupPath(entry.ID, file)
		data, err := readFile(path)
		_, isSound := TrimAppended(data, file.Disk.Before)
		switch {
		case err == nil && !isSound:
			v.reportFile(path, errChecksum)
		case errors.Is(err, fs.ErrNotExist) && needsBackup(entry, i) && !mayBePruned:
			v.reportFile(path, errMissing)
		default:
			v.report(err)
		}
	}
}

// needsBackup reports whether some edits of an entry refer to the backup of one of its files.
func needsBackup(entry Entry, index int) bool {
	file := entry.Files[index]
	if file.Disk.BackedUp {
		return true
	}
	if file.MovedTo > 0 {
		return entry.Files[file.MovedTo-1].Delta.From == index+1
	}
	return !file.Deleted && !file.Stored && file.Delta.Base == "" && file.Delta.Reverse == ""
}

func (v *verifier) verifyJournals() {
	names, err := v.Journals()
	v.report(err)
	for _, name := range names {
		journal, err := v.ReadJournal(name)
		v.report(err)
		if err == nil && journal.Damage != nil {
			v.reportFile(journal.Path(), errChecksum)
		}
	}
}

func (v *verifier) verifyTexts() {
	for _, version := range v.list(textsFolder) {
		_, err := v.loadText(version)
		if !errors.Is(err, ErrNotFound) {
			v.report(err)
			continue
		}
		// Unless the text itself has just been pruned, its chain is broken.
		if base := v.baseOf(version); base != "" {
			v.reportFile(v.Path(textsFolder, version), fmt.Errorf("it starts from a text that is missing: %w", err))
		}
	}
}

func (v *verifier) verifyRecords() {
	for _, kind := range v.list(recordsFolder) {
		for _, err := range v.List(kind, "") {
			v.report(err)
		}
	}
}

func (v *verifier) verifyProjects() {
	for _, project := range v.list(projectsFolder) {
		paths := []string{v.Path(projectsFolder, project, nameFile)}
		caches := filepath.Join(projectsFolder, project, cachesFolder)
		for _, name := range v.list(caches) {
			paths = append(paths, v.Path(caches, name))
		}
		for _, path := range paths {
			_, err := readBlob(path)
			v.report(err)
		}
	}
}
