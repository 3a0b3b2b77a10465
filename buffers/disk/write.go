package disk

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/pkg/xattr"
)

const chunkSize = 64 << 10

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, chunkSize) }}

func writeContent(file *os.File, pieces content) error {
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	out.Reset(file)
	for piece := range pieces {
		_, _ = out.WriteString(piece) // Flush reports it
	}
	return out.Flush()
}

// create writes a new file durably. It takes the owner and the extended attributes of the file at
// like, if there is one, and reports whether it could. Without one, the umask applies to mode.
func create(path string, pieces content, mode fs.FileMode, like string) (faithful bool, err error) {
	model, missing := os.Lstat(like)
	first := mode
	if missing == nil {
		first = 0o600 // until it has the right group
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openPlainly, first)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := writeContent(file, pieces); err != nil {
		return false, err
	}
	// The mode comes last, since a new owner clears set-id bits and an access list sets others.
	faithful = missing != nil ||
		errors.Join(copyOwner(file, model), copyAttributes(file, like), file.Chmod(mode)) == nil
	return faithful, file.Sync()
}

func copyAttributes(file *os.File, like string) error {
	wanted, err := xattr.List(like)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	inherited, listErr := xattr.FList(file)
	err = errors.Join(err, listErr)
	for _, name := range inherited {
		if !slices.Contains(wanted, name) {
			err = errors.Join(err, xattr.FRemove(file, name))
		}
	}
	for _, name := range wanted {
		value, getErr := xattr.Get(like, name)
		// A security label is mostly right already, and may not be ours to set.
		if has, hasErr := xattr.FGet(file, name); getErr == nil && (hasErr != nil || !bytes.Equal(has, value)) {
			getErr = xattr.FSet(file, name, value)
		}
		err = errors.Join(err, getErr)
	}
	return err
}

// overwrite changes a file in place. It truncates last, so that putting the older bytes back
// needs no more room on the disk. With no pieces it changes only the mode.
func overwrite(path string, pieces content, mode fs.FileMode) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|openPlainly, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if pieces != nil {
		if err := writeContent(file, pieces); err != nil {
			return err
		}
		if err := file.Truncate(sizeOf(pieces)); err != nil {
			return err
		}
	}
	if info, err := file.Stat(); err != nil || modeOf(info) != mode {
		if err := file.Chmod(mode); err != nil {
			return err
		}
	}
	return file.Sync()
}

func sizeOf(pieces content) (size int64) {
	for piece := range pieces {
		size += int64(len(piece))
	}
	return size
}

// renameToFree renames a file unless the new name is taken, which is fs.ErrExist.
func renameToFree(from, to string) error {
	if os.Link(from, to) == nil {
		return os.Remove(from)
	}
	if Exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to) // the file system has no hard links
}
