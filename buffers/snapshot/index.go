package snapshot

// The index is a header and then frames. Each save appends a frame, with the summary and the listings that
// changed, and then writes the new length into the header. What lies past that length was never saved.

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

const (
	indexName   = "index"
	indexFormat = "emend snapshot 1"
	indexSlack  = 64 << 10
)

// A summary is all of the snapshot's state that belongs to no one folder.
type summary struct {
	scanned    int64 // when the last scan began, in nanoseconds
	walked     int64 // when the last one began that saw every folder; until there is one, the first
	note       string
	packNumber int64
	packLength int64
	usage      usage
	hasSecrets bool
	heads      map[string]string // by the path of a repository, the commit that has every blob shared with it
}

type index struct {
	summary
	folders map[string]string // encoded listings, by path

	path   string
	length int64  // of the file; zero if there is none
	close  func() // its texts lie in the mapped file, and must not be used afterwards
}

func newIndex(folder string) *index {
	return &index{path: filepath.Join(folder, indexName), folders: map[string]string{}, close: func() {}}
}

func loadIndex(folder string) (*index, error) {
	x := newIndex(folder)
	data, release, err := mapFile(x.path)
	if errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	if err != nil {
		return nil, err
	}
	x.close = sync.OnceFunc(release)
	if err := x.decode(newDecoder(data)); err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *index) decode(in decoder) error {
	size := int64(len(in.rest))
	header, intact := in.frame()
	if !intact || header.text() != indexFormat {
		return damaged(x.path, "has no valid header")
	}
	x.length = int64(header.word())
	if size < x.length {
		return damaged(x.path, "is cut short")
	}
	in.rest = in.rest[:x.length-headerLength]
	x.folders = make(map[string]string, size>>10)
	for in.more() {
		body, intact := in.frame()
		if !intact {
			return damaged(x.path, "does not match its checksum")
		}
		x.summary = body.summary()
		for body.more() {
			setListing(x.folders, body.text(), body.text())
		}
	}
	return nil
}

func setListing(folders map[string]string, path, encoded string) {
	if encoded == "" {
		delete(folders, path)
	} else {
		folders[path] = encoded
	}
}

// headerLength is that of a frame's two words, the format as a text, and the file's length.
const headerLength = int64(16 + 1 + len(indexFormat) + 8)

func encodeHeader(length int64) encoder {
	var body, out encoder
	body.text(indexFormat)
	body.word(uint64(length))
	out.frame(body)
	return out
}

// save stores a summary and the listings that changed. If it fails, the index stays as it was.
func (x *index) save(next summary, changed map[string]string) error {
	live := encodedLength(x.folders)
	var err error
	if x.length == 0 || next.packNumber != x.packNumber || isMostlyGarbage(x.length, live, indexSlack) {
		err = x.rewrite(next, changed)
	} else {
		err = x.append(encodeFrame(next, changed))
	}
	if err != nil {
		return err
	}
	x.summary = next
	for path, encoded := range changed {
		setListing(x.folders, path, encoded)
	}
	return nil
}

func (x *index) rewrite(next summary, changed map[string]string) error {
	folders := maps.Clone(x.folders)
	for path, encoded := range changed {
		setListing(folders, path, encoded)
	}
	frame := encodeFrame(next, folders)
	length := headerLength + int64(len(frame))
	if err := replaceFile(x.path, append(encodeHeader(length), frame...)); err != nil {
		return err
	}
	x.length = length
	return nil
}

func (x *index) append(frame encoder) error {
	file, err := os.OpenFile(x.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	length := x.length + int64(len(frame))
	_, err = file.WriteAt(frame, x.length)
	if err == nil {
		_, err = file.WriteAt(encodeHeader(length), 0)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	x.length = length
	return nil
}

// encodedLength returns about how many bytes the listings take in a frame, and not fewer.
func encodedLength(folders map[string]string) (length int64) {
	for path, encoded := range folders {
		length += int64(len(path) + len(encoded) + 8)
	}
	return length
}

func encodeFrame(s summary, folders map[string]string) encoder {
	var body, out encoder
	body.summary(s)
	body = slices.Grow(body, int(encodedLength(folders)))
	for path, encoded := range folders {
		body.text(path)
		body.text(encoded)
	}
	out.frame(body)
	return out
}

func (e *encoder) summary(s summary) {
	e.number(s.scanned)
	e.number(s.walked)
	e.text(s.note)
	e.number(s.packNumber)
	e.number(s.packLength)
	e.number(s.usage.names)
	e.number(s.usage.files)
	e.number(s.usage.bytes)
	e.number(s.usage.refused)
	e.flag(s.hasSecrets)
	e.number(int64(len(s.heads)))
	for path, head := range s.heads {
		e.text(path)
		e.text(head)
	}
}

func (d *decoder) summary() summary {
	s := summary{
		scanned: d.number(), walked: d.number(), note: d.text(), packNumber: d.number(), packLength: d.number(),
		usage:      usage{names: d.number(), files: d.number(), bytes: d.number(), refused: d.number()},
		hasSecrets: d.flag(),
		heads:      map[string]string{},
	}
	for range d.number() {
		path := d.text()
		s.heads[path] = d.text()
	}
	return s
}
