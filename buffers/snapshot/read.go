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

// readFile returns a regular file's bytes, which last until the buffer is used again. What is appended
// meanwhile changes the stamp, and is left to the next scan.
func readFile(path string, limit int64, buffer *bytes.Buffer) ([]byte, error) {
	file, size, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, errTooLarge
	}
	buffer.Reset()
	buffer.Grow(int(size))
	data := buffer.AvailableBuffer()[:size]
	length, err := io.ReadFull(file, data)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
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
