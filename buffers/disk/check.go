package disk

// This file refuses changes that could not be carried out. It goes by modes and not by what the system would allow,
// so that read-only holds for root too.

import (
	"cmp"
	"io/fs"
	"path/filepath"

	"emend/edits"
)

// Check refuses the changes of one transaction if it could not be carried out. The failure has the path at fault.
func Check(changes []Change) error {
	deleted := deletedPaths(changes)
	for i := range changes {
		if err := changes[i].check(deleted); err != nil {
			return err
		}
	}
	return nil
}

func deletedPaths(changes []Change) map[string]bool {
	deleted := map[string]bool{}
	for _, change := range changes {
		if change.Delete {
			deleted[change.File.Path] = true
		}
	}
	return deleted
}

func (c *Change) check(deleted map[string]bool) error {
	path := c.File.Path
	restores := c.From != nil && !c.isMove()
	if c.File.Exists && readOnly(c.File.Mode) && !restores {
		return edits.Fail(edits.PermissionDenied, "%s is read-only", path).In(path)
	}
	if refusal := c.source().checkEncoding(c.Edits); refusal != nil && !c.Delete {
		return refusal.In(path)
	}
	if err := c.File.checkObstacle(deleted); err != nil {
		return err
	}
	folder, info, _, err := nearestFolder(cmp.Or(c.File.obstacle, path))
	switch {
	case err != nil:
		return failure(err, "write", path)
	case !info.IsDir():
		return belowFile(path, folder)
	case readOnly(info.Mode()) && foldersHaveModes:
		return edits.Fail(edits.PermissionDenied, "the folder %s is read-only", folder).In(path)
	}
	return nil
}

func readOnly(mode fs.FileMode) bool { return mode&0o222 == 0 }

func belowFile(path, above string) error {
	return edits.Fail(edits.FileExists, "%s cannot be created, because %s is a file", path, above).In(path)
}

// checkObstacle refuses to create a file if the deletions leave something in its way.
func (f *File) checkObstacle(deleted map[string]bool) error {
	if f.isBelowFile() && !deleted[f.obstacle] {
		return belowFile(f.Path, f.obstacle)
	}
	if !f.isFolder() {
		return nil
	}
	left, err := firstFile(f.Path, deleted)
	if err != nil {
		return failure(err, "write", f.Path)
	}
	if left != "" {
		return edits.Fail(edits.FileExists, "%s cannot be created, because it is a folder that holds %s", f.Path, left).
			In(f.Path)
	}
	return nil
}

// checkNesting refuses to leave one file below another.
func checkNesting(changes []*staged) error {
	created := map[string]bool{}
	for _, c := range changes {
		if !c.File.Exists {
			created[c.File.Path] = true
		}
	}
	if len(created) == 0 {
		return nil
	}
	for _, c := range changes {
		path := c.File.Path
		for folder := filepath.Dir(path); !c.Delete && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if created[folder] {
				return edits.Fail(edits.ValidationFailed, "%s would be both a file and a folder", folder).In(path)
			}
		}
	}
	return nil
}
