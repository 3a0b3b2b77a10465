package disk

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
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

// createFresh writes a new file durably, and returns what the umask has left of mode.
func createFresh(path string, pieces content, mode fs.FileMode) (fs.FileMode, error) {
	err := writeNew(path, pieces, mode, func(file *os.File) error {
		info, err := file.Stat()
		if err == nil {
			mode = modeOf(info)
		}
		return err
	})
	return mode, err
}

// create writes a new file durably. It gives it exactly that mode, and the owner and the extended attributes of the
// file at like if there is one, and reports whether it could. With LinkMode it makes a link, which becomes durable
// with its folder.
func create(path string, pieces content, mode fs.FileMode, like string) (keptMetadata bool, err error) {
	if isLink(mode) {
		return true, os.Symlink(strings.Join(slices.Collect(pieces), ""), path)
	}
	const private = 0o600 // until it has the right group
	err = writeNew(path, pieces, private, func(file *os.File) error {
		var lost error
		if model, err := os.Lstat(like); err == nil && modeOf(model).IsRegular() {
			lost = errors.Join(copyOwner(file, model), copyAttributes(file, like))
		}
		// The mode comes last, since a new owner clears set-id bits and an access list sets others.
		keptMetadata = errors.Join(lost, file.Chmod(mode)) == nil
		return nil
	})
	return keptMetadata, err
}

// writeNew calls complete between writing the bytes and waiting for the disk.
func writeNew(path string, pieces content, mode fs.FileMode, complete func(*os.File) error) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openPlainly, mode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := writeContent(file, pieces); err != nil {
		return err
	}
	if err := complete(file); err != nil {
		return err
	}
	return file.Sync()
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
	if info, err := os.Lstat(path); err == nil && readOnly(info.Mode()) {
		if err := os.Chmod(path, unlocked(modeOf(info))); err != nil {
			return err
		}
	}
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

// unlocked returns the mode that a read-only file has while it is overwritten.
func unlocked(mode fs.FileMode) fs.FileMode { return mode | 0o200 }

func sizeOf(pieces content) (size int64) {
	for piece := range pieces {
		size += int64(len(piece))
	}
	return size
}

// renameToFree renames a file unless the new name is taken, which is fs.ErrExist.
func renameToFree(from, to string) error {
	if hardLink(from, to) == nil {
		return os.Remove(from)
	}
	if Exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to) // the file system has no hard links
}
