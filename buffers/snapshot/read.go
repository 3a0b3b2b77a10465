package snapshot

import (
	"bytes"
	"errors"
	"io"
	"os"
)

var (
	errTooLarge = errors.New("the file is too large")
	errNotAFile = errors.New("not a regular file")
)

// readFile returns a regular file's bytes, which last until the buffer is used again.
func readFile(path string, limit int64, buffer *bytes.Buffer) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|openPlainly, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&^os.ModeIrregular&os.ModeType != 0: // OneDrive's placeholders are irregular
		return nil, errNotAFile
	case info.Size() > limit:
		return nil, errTooLarge
	}
	// What is appended meanwhile changes the stamp, and is left to the next scan.
	buffer.Reset()
	buffer.Grow(int(info.Size()))
	data := buffer.AvailableBuffer()[:info.Size()]
	length, err := file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:length], nil
}

// readContent returns a file's bytes, or a link's target.
func readContent(path string, stamp Stamp, limit int64, buffer *bytes.Buffer) ([]byte, error) {
	if stamp.isLink() {
		target, err := os.Readlink(path)
		return []byte(target), err
	}
	return readFile(path, limit, buffer)
}
