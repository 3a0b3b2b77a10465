package history

// Each project has a folder for what can be worked out again: its caches and its snapshot.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"
)

// The names in a project's folder.
const (
	nameFile     = "name"
	cachesFolder = "caches"
)

// ProjectFolder returns the path of a project's own folder, which AddProject makes. It is pruned whole once nothing
// has touched it for 30 days.
func (s *Store) ProjectFolder(project string) string {
	return s.Path(projectsFolder, VersionOf(project))
}

// AddProject has Projects list a project, and marks it as in use.
func (s *Store) AddProject(project string) error {
	path := filepath.Join(s.ProjectFolder(project), nameFile)
	if name, err := readBlob(path); err == nil && name == project {
		return s.Failure(touch(path))
	}
	return s.putBlob(path, project)
}

// Projects returns the projects that have been added, sorted. With an error it still returns those that it can read.
func (s *Store) Projects() ([]string, error) {
	folders, problems := s.names(projectsFolder)
	var projects []string
	for _, folder := range folders {
		project, err := readBlob(s.Path(projectsFolder, folder, nameFile))
		if err == nil {
			projects = append(projects, project)
		} else if errors.Is(err, ErrDamaged) {
			problems = errors.Join(problems, err)
		}
	}
	slices.Sort(projects)
	return projects, s.Failure(problems)
}

func (s *Store) cachePath(project, name string) string {
	return filepath.Join(s.ProjectFolder(project), cachesFolder, fileName(name))
}

// PutCache replaces one of a project's caches, without waiting for the disk.
func (s *Store) PutCache(project, name string, data []byte) error {
	return s.putBlob(s.cachePath(project, name), unsafe.String(unsafe.SliceData(data), len(data)))
}

// GetCache returns one of a project's caches. A damaged one is an ErrDamaged until it is put again or dropped.
func (s *Store) GetCache(project, name string) (data []byte, found bool, err error) {
	blob, err := readBlob(s.cachePath(project, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return []byte(blob), true, nil
}

// DropCache removes all of a project's caches.
func (s *Store) DropCache(project string) error {
	return s.Failure(os.RemoveAll(filepath.Join(s.ProjectFolder(project), cachesFolder)))
}

// putBlob stores bytes as the payload of a frame.
func (s *Store) putBlob(path, data string) error {
	frame, err := encodeFrame(struct{}{}, data)
	if err != nil {
		return s.Failure(err)
	}
	return s.put(path, frame...)
}

func readBlob(path string) (string, error) {
	data, err := readFile(path)
	if err != nil {
		return "", err
	}
	blob, err := decodeOnlyFrame(data, &struct{}{})
	if err != nil {
		return "", fmt.Errorf("%s %w: %w", path, ErrDamaged, err)
	}
	return blob, nil
}
