package disk

// This file reads whatever has a name, for steps that turn files, symbolic links and folders into one another.

import (
	"io/fs"
	"os"
	"path/filepath"
)

// LinkMode is the Mode of every symbolic link.
const LinkMode = fs.ModeSymlink | 0o777

func isLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }

// ReadEntry is ReadAny for a path that need not be a file. A symbolic link is a File with LinkMode, whose Text is its
// target. A folder, and a path below a file or a link, are a File that does not exist. A transaction can create that
// one if its deletions clear the way.
func ReadEntry(path string, limit int64) (*File, error) {
	if above := FileAbove(path); above != "" {
		return &File{Path: path, obstacle: above}, nil
	}
	info, err := os.Lstat(path)
	switch {
	case err == nil && info.IsDir():
		return &File{Path: path, obstacle: path}, nil
	case err != nil || !isLink(info.Mode()):
		return ReadAny(path, limit)
	}
	target, err := os.Readlink(path)
	if err != nil {
		return nil, failure(err, "read", path)
	}
	link := FromBytes(path, target, LinkMode)
	link.info = info
	return link, nil
}

// FileAbove returns the highest ancestor of path that is a file or a link, or "".
func FileAbove(path string) (highest string) {
	for above := filepath.Dir(path); above != filepath.Dir(above); above = filepath.Dir(above) {
		// Windows calls a mounted folder irregular.
		info, err := os.Lstat(above)
		if err == nil && info.Mode()&(fs.ModeDir|fs.ModeIrregular) == 0 {
			highest = above
		}
	}
	return highest
}

// isLinkAt is isAt for a link.
func (f *File) isLinkAt(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && target == f.raw
}
