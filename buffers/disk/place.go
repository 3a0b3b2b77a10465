package disk

// This file puts one staged change in place, unless another program has written the file. An editor that saves by
// itself may do that at any moment, so where it can, it compares the file after taking it out of the way.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// place returns ErrChanged or fs.ErrExist if another program came first. The file is then as that left it.
func (c *staged) place() error {
	if err := c.clearWay(); err != nil {
		return err
	}
	path := c.File.Path
	comparesLater := c.File.Exists && !c.inPlace && c.File.looksUnchanged()
	switch {
	case !comparesLater && !c.File.unchanged():
		return ErrChanged
	case c.Delete:
		return c.delete()
	case !c.File.Exists:
		return renameToFree(c.temporary, path)
	case !c.inPlace:
		return c.replace()
	case c.keepsBytes():
		return overwrite(path, nil, c.mode)
	default:
		return overwrite(path, c.bytes, c.mode)
	}
}

// clearWay does what had to wait for the deletions: it makes a new file's folders, or sets aside the folder that has
// its name. After an error a rollback puts the folders right.
func (c *staged) clearWay() error {
	switch {
	case c.File.isBelowFile() && FileAbove(c.File.Path) != "":
		return ErrChanged
	case c.File.isBelowFile():
		return os.MkdirAll(filepath.Dir(c.File.Path), 0o777)
	case !c.File.isFolder():
		return nil
	case !isFolder(c.File.Path):
		return ErrChanged
	}
	if err := os.Rename(c.File.Path, c.displaced); err != nil {
		return err
	}
	left, err := firstFile(c.displaced, nil)
	if left != "" {
		return ErrChanged
	}
	return err
}

func (c *staged) replace() error {
	if exchange(c.File.Path, c.temporary) != nil {
		if !c.File.unchanged() {
			return ErrChanged
		}
		return os.Rename(c.temporary, c.File.Path)
	}
	return c.dropDisplaced(func() error { return exchange(c.File.Path, c.temporary) })
}

func (c *staged) delete() error {
	err := os.Rename(c.File.Path, c.temporary)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	return c.dropDisplaced(func() error { return renameToFree(c.temporary, c.File.Path) })
}

// dropDisplaced removes the file that now has the temporary name, or puts it back if it is not as it was read.
func (c *staged) dropDisplaced(putBack func() error) error {
	if c.File.isAt(c.temporary) {
		return os.Remove(c.temporary)
	}
	if err := putBack(); err != nil {
		return err
	}
	return ErrChanged
}
