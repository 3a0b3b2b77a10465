// Package disk reads closed files and writes them in transactions that survive a crash. It records each
// transaction in the history.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unsafe"

	"emend/edits"
)

// A File is what was on disk at one moment.
type File struct {
	Path     string // canonical
	Text     string // without a byte order mark; UTF-8 unless Encoding is Legacy
	Exists   bool
	Encoding Encoding
	Mode     fs.FileMode // 0 if it is not known
	// FromBuffer says that only a buffer's text is known, and neither Encoding nor Mode.
	FromBuffer bool

	raw   string
	model string // has its owner and attributes, if Path no longer does
	info  fs.FileInfo
	// obstacle is what ReadEntry found in the way of a missing file: a folder at Path, or a file above it.
	obstacle string
}

func (f *File) isFolder() bool { return f.obstacle != "" && f.obstacle == f.Path }

func (f *File) isBelowFile() bool { return f.obstacle != "" && f.obstacle != f.Path }

// Read reads a text file of at most limit bytes. A missing file is no error.
func Read(path string, limit int64) (*File, error) {
	file, err := ReadAny(path, limit)
	if err == nil && file.Encoding == Binary {
		_, _, cause := decode(file.raw)
		return nil, edits.Fail(edits.InvalidEncoding, "%s %w", path, cause).In(path)
	}
	return file, err
}

// ReadAny is Read for a file that may be Binary, whose Text is then its bytes.
func ReadAny(path string, limit int64) (*File, error) {
	raw, info, err := readRegular(path, limit)
	if isMissing(err) {
		return &File{Path: path}, nil
	}
	if err != nil {
		return nil, failure(err, "read", path)
	}
	file := FromBytes(path, raw, modeOf(info))
	file.info = info
	return file, nil
}

// FromBytes returns the file that ReadAny would make of some bytes. It cannot be the File of a Change.
func FromBytes(path, raw string, mode fs.FileMode) *File {
	text, encoding, _ := decode(raw) // the encoding says that it failed
	return &File{Path: path, Text: text, Exists: true, Encoding: encoding, Mode: mode, raw: raw}
}

// FromText returns the file whose bytes are a text in an encoding. Its Encoding is what those bytes prove, which may be
// another. It cannot be the File of a Change.
func FromText(path, text string, encoding Encoding, mode fs.FileMode) *File {
	return FromBytes(path, encode(text, encoding), mode)
}

// Bytes returns the file's real bytes, with any byte order mark.
func (f *File) Bytes() string { return encode(f.Text, f.Encoding) }

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// modeOf drops the mark that Windows gives the files of OneDrive and other cloud folders, which are plain files to a
// program that opens them. It also drops a link's permissions, which mean nothing.
func modeOf(info fs.FileInfo) fs.FileMode {
	if isLink(info.Mode()) {
		return LinkMode
	}
	return info.Mode() &^ fs.ModeIrregular
}

// anySize is the limit for files that were within the limit when a transaction read them.
const anySize = 1 << 40

func readRegular(path string, limit int64) (string, fs.FileInfo, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > limit {
		return "", nil, edits.Fail(edits.LimitExceeded, "%s has %d bytes; the limit is %d",
			path, info.Size(), limit).Hint("Ask the user to make this change.")
	}
	// A file that grows meanwhile fails the comparison before it is replaced.
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return "", nil, err
	}
	return unsafe.String(unsafe.SliceData(data), n), info, nil // data is never written again
}

// openRegular looks before it opens, since opening a pipe or a device can block or act.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, nil, err
	}
	if !modeOf(info).IsRegular() {
		return nil, nil, irregular(path, modeOf(info))
	}
	file, err := os.OpenFile(path, os.O_RDONLY|openPlainly, 0)
	if err != nil {
		return nil, nil, err
	}
	if info, err = file.Stat(); err == nil && !modeOf(info).IsRegular() {
		err = irregular(path, modeOf(info))
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func irregular(path string, mode fs.FileMode) error {
	kind, known := map[fs.FileMode]string{
		fs.ModeDir: "folder", fs.ModeNamedPipe: "named pipe", fs.ModeSocket: "socket",
		fs.ModeSymlink: "symbolic link",
	}[mode.Type()]
	if !known {
		kind = "device"
	}
	return edits.Fail(edits.ValidationFailed, "%s is a %s, not a file", path, kind).Hint("Name a text file.")
}

// looksUnchanged goes by what the system notes of the file, which two writes within one tick of the clock share.
func (f *File) looksUnchanged() bool {
	info, err := os.Lstat(f.Path)
	return err == nil && os.SameFile(info, f.info) && info.Size() == f.info.Size() &&
		info.ModTime().Equal(f.info.ModTime()) && modeOf(info) == f.Mode
}

func (f *File) unchanged() bool { return f.isAt(f.Path) }

// isAt reports whether the file at path is this very file, with the same bytes.
func (f *File) isAt(path string) bool {
	if isLink(f.Mode) {
		return f.isLinkAt(path)
	}
	file, info, err := openRegular(path)
	if err != nil {
		return !f.Exists && errors.Is(err, fs.ErrNotExist)
	}
	defer func() { _ = file.Close() }()
	if !f.Exists || !os.SameFile(info, f.info) || modeOf(info) != f.Mode || info.Size() != int64(len(f.raw)) {
		return false
	}
	chunk := make([]byte, min(len(f.raw), chunkSize))
	for rest := f.raw; rest != ""; {
		n, _ := file.Read(chunk)
		if n == 0 || n > len(rest) || string(chunk[:n]) != rest[:n] {
			return false
		}
		rest = rest[n:]
	}
	return true
}

// failure gives an error of the system its code, and names the user's file in place of ours.
func failure(err error, verb, path string) error {
	if coded, ok := errors.AsType[*edits.Failure](err); ok {
		return coded.In(path)
	}
	code := edits.WriteFailed
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		code = edits.PermissionDenied
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return edits.Fail(code, "cannot %s %s: %w", verb, path, err).In(path)
}
