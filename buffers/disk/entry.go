package disk

// This file holds the format of a journal, which becomes an entry of the history by being renamed.

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"emend/edits"
)

// An Entry is one transaction of the history.
type Entry struct {
	ID      string      `json:"id"`
	Time    time.Time   `json:"time"`
	Command string      `json:"command"`
	Caller  string      `json:"caller"`
	Undoes  string      `json:"undoes,omitzero"`
	Undone  bool        `json:"-"`
	Files   []EntryFile `json:"-"`
}

// An EntryFile is what a transaction did to one file.
type EntryFile struct {
	Path    string `json:"path"`
	Buffer  bool   `json:"buffer,omitzero"`
	Created bool   `json:"created,omitzero"`
	Deleted bool   `json:"deleted,omitzero"`

	MovedTo int `json:"moved_to,omitzero"` // of a deleted file: its new name's place among the files, from 1

	Mode    fs.FileMode `json:"mode,omitzero"`
	NewMode fs.FileMode `json:"new_mode,omitzero"`
	Before  string      `json:"before,omitzero"` // hashes of the bytes on disk
	After   string      `json:"after,omitzero"`
	Folders int         `json:"folders,omitzero"` // how many of its ancestors were made for it
	Beside  bool        `json:"beside,omitzero"`  // it is a FILE.bak, which undo leaves alone
	Reverse string      `json:"reverse,omitzero"` // with no backup: the hash of the text that the edits lead back from

	// After the line come this many bytes of a buffer's older text, and then of edits.
	TextBytes int64 `json:"text_bytes,omitzero"`
	EditBytes int64 `json:"edit_bytes,omitzero"`

	index  int   // among the files of the journal
	offset int64 // of what comes after the line
}

// A line is one of a journal's three kinds of line.
type line struct {
	Entry  *Entry     `json:"entry,omitzero"`
	File   *EntryFile `json:"file,omitzero"`
	Commit *commit    `json:"commit,omitzero"`
}

// A commit line says that all is staged, and that the user's files may have been touched since.
type commit struct {
	InPlace []int `json:"in_place,omitempty"`
}

func (l line) String() string {
	data, err := json.Marshal(l, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // every field is a plain value
	}
	return string(data) + "\n"
}

// fileRecord returns the pieces that record a file. Its path is escaped, since it need not be UTF-8.
func fileRecord(file EntryFile, text string, changes []edits.Edit) []string {
	var heads []byte
	pieces := make([]string, 3, 3+len(changes))
	for _, change := range changes {
		for _, number := range []int{change.Start, change.End, len(change.New)} {
			heads = append(strconv.AppendInt(heads, int64(number), 10), ' ')
		}
		pieces = append(pieces, change.New)
		file.EditBytes += int64(len(change.New))
	}
	heads = append(heads, '\n')
	file.Path = (&url.URL{Path: file.Path}).EscapedPath()
	file.TextBytes, file.EditBytes = int64(len(text)), file.EditBytes+int64(len(heads))
	pieces[0], pieces[1], pieces[2] = line{File: &file}.String(), text, string(heads)
	return pieces
}

func bufferRecords(buffers []BufferChange) (pieces []string) {
	for _, buffer := range buffers {
		pieces = append(pieces, fileRecord(EntryFile{Path: buffer.Path, Buffer: true, Deleted: buffer.Deleted}, buffer.Before, buffer.Edits)...)
	}
	return pieces
}

var errDamaged = errors.New("it is damaged")

// parseEdits reads what fileRecord wrote, for a text of the given length.
func parseEdits(data string, length int) ([]edits.Edit, error) {
	heads, texts, _ := strings.Cut(data, "\n")
	var numbers []int
	for field := range strings.FieldsSeq(heads) {
		number, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return nil, errDamaged
		}
		numbers = append(numbers, int(number))
	}
	var changes []edits.Edit
	for done := 0; len(numbers) >= 3; numbers = numbers[3:] {
		start, end, size := numbers[0], numbers[1], numbers[2]
		if start < done || end < start || end > length || size > len(texts) {
			return nil, errDamaged
		}
		changes, texts, done = append(changes, edits.Edit{Start: start, End: end, New: texts[:size]}), texts[size:], end
	}
	return changes, nil
}

// readJournal returns all that is whole of a journal, whose end a crash may have cut off.
func readJournal(path string) (entry Entry, committed *commit, err error) {
	file, info, err := openRegular(path)
	if err != nil {
		return Entry{}, nil, err
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReader(file)
	for offset := int64(0); ; {
		data, err := in.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return Entry{}, nil, err
		}
		var l line
		if err != nil || json.Unmarshal(data, &l) != nil {
			return entry, committed, nil // this is the end of what is whole
		}
		offset += int64(len(data))
		switch {
		case l.Entry != nil:
			entry = *l.Entry
		case l.Commit != nil:
			committed = l.Commit
		case l.File != nil:
			recorded, size := *l.File, l.File.TextBytes+l.File.EditBytes
			recorded.index, recorded.offset = len(entry.Files), offset
			recorded.Path, err = url.PathUnescape(recorded.Path)
			if offset += size; err != nil || min(recorded.TextBytes, recorded.EditBytes) < 0 || offset > info.Size() {
				return entry, committed, nil
			}
			entry.Files = append(entry.Files, recorded)
			if size <= int64(in.Buffered()) {
				_, _ = in.Discard(int(size))
			} else {
				in.Reset(io.NewSectionReader(file, offset, info.Size()))
			}
		}
	}
}

// readRecord returns the text and the edits that follow a file's line.
func readRecord(path string, recorded EntryFile) (text, changes string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = file.Close() }()
	var data strings.Builder
	data.Grow(int(recorded.TextBytes + recorded.EditBytes))
	if _, err := io.CopyN(&data, io.NewSectionReader(file, recorded.offset, anySize), recorded.TextBytes+recorded.EditBytes); err != nil {
		return "", "", err
	}
	return data.String()[:recorded.TextBytes], data.String()[recorded.TextBytes:], nil
}

func hashOf(pieces content) string {
	hasher := xxh3.New()
	for piece := range pieces {
		_, _ = hasher.WriteString(piece) // it cannot fail
	}
	return fmt.Sprintf("%016x", hasher.Sum64())
}
