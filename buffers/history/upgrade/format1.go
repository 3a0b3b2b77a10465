package upgrade

// Format 1 stored an entry as JSON lines without a checksum: one for the entry, one for each file, and one for the
// commit. Reading a closed file's texts checks them against the hashes of its bytes, so damage to those still shows.

import (
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"emend/buffers/disk"
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

func isFormat1(data string) bool { return strings.HasPrefix(data, "{") }

// A format1Line has one of its three fields.
type format1Line struct {
	Entry  *history.Entry `json:"entry"`
	File   *format1File   `json:"file"`
	Commit *struct {
		InPlace []int `json:"in_place"`
	} `json:"commit"`
}

// A format1File is followed by TextBytes of a buffer's older text, and then by EditBytes of edits.
type format1File struct {
	Path      string      `json:"path"`
	Buffer    bool        `json:"buffer"`
	Created   bool        `json:"created"`
	Deleted   bool        `json:"deleted"`
	MovedTo   int         `json:"moved_to"`
	Mode      fs.FileMode `json:"mode"`
	NewMode   fs.FileMode `json:"new_mode"`
	Before    string      `json:"before"`
	After     string      `json:"after"`
	Folders   int         `json:"folders"`
	Beside    bool        `json:"beside"`
	Reverse   string      `json:"reverse"`
	TextBytes uint32      `json:"text_bytes"`
	EditBytes uint32      `json:"edit_bytes"`
}

type format1Entry struct {
	history.Entry
	committed bool
	buffers   []history.File
	bases     []string // the older texts of the buffers
}

// decodeFormat1 returns, with an error, what it has read until then.
func decodeFormat1(data string) (e *format1Entry, err error) {
	e = new(format1Entry)
	for data != "" && err == nil {
		data, err = e.decodeLine(data)
	}
	// A transaction that wrote no file had no commit line.
	if err == nil && len(e.Files) == 0 && (len(e.buffers) > 0 || e.Undoes != "") {
		e.committed = true
	}
	leadsNowhere := func(file history.File) bool { return uint(file.MovedTo) > uint(len(e.Files)) }
	if e.committed && slices.ContainsFunc(e.Files, leadsNowhere) {
		err = errors.New("one of its moves leads nowhere")
	}
	e.Overlay(e.buffers)
	return e, err
}

func (e *format1Entry) decodeLine(data string) (rest string, err error) {
	text, rest, isWhole := strings.Cut(data, "\n")
	if !isWhole {
		return "", history.ErrCut
	}
	var line format1Line
	err = json.Unmarshal([]byte(text), &line, json.RejectUnknownMembers(true))
	switch {
	case err != nil || line == (format1Line{}):
		return "", errors.New("one of its lines cannot be read")
	case line.Entry != nil:
		e.Entry = *line.Entry
	case line.Commit != nil:
		e.committed = true
		for i := range e.Files {
			e.Files[i].Disk.InPlace = slices.Contains(line.Commit.InPlace, i)
		}
	default:
		return e.decodeFile(line.File, rest)
	}
	return rest, nil
}

func (e *format1Entry) decodeFile(old *format1File, data string) (rest string, err error) {
	size := int(old.TextBytes) + int(old.EditBytes)
	if size > len(data) {
		return "", history.ErrCut
	}
	path, err := url.PathUnescape(old.Path)
	if err != nil {
		return "", err
	}
	file := history.File{
		Path: path, Buffer: old.Buffer, Created: old.Created, Deleted: old.Deleted, MovedTo: old.MovedTo,
		Mode: old.Mode, NewMode: old.NewMode, Delta: history.Delta{Reverse: old.Reverse},
		Disk: history.Disk{Before: old.Before, After: old.After, Folders: old.Folders, Beside: old.Beside},
	}
	file.Delta.SetEncodedEdits(data[old.TextBytes:size])
	if old.Buffer {
		base := data[:old.TextBytes]
		file.Delta.Base = history.VersionOf(base)
		e.buffers, e.bases = append(e.buffers, file), append(e.bases, base)
	} else {
		file.Disk.Written, file.Disk.Slot = true, len(e.Files)
		e.Files = append(e.Files, file)
	}
	return data[size:], nil
}

// completeFormat1 stores the older texts of an entry's buffers, and supplies what format 1 lacks.
func (c *converter) completeFormat1(entry *history.Entry, bases []string) error {
	for _, base := range bases {
		if _, err := c.PutText(base); err != nil {
			return err
		}
	}
	entry.Agent = entry.Caller
	entry.Kept = true // it had no changes to decide
	for i := range entry.Files {
		c.countLines(entry, i)
	}
	return nil
}

// countLines also notes the file's encoding. Without a backup, it leaves both unknown.
func (c *converter) countLines(entry *history.Entry, index int) {
	file := &entry.Files[index]
	if uint(file.MovedTo) > uint(len(entry.Files)) { // its journal is cut short
		return
	}
	before, after, err := c.disk.Contents(*entry, index, "")
	if err != nil {
		return
	}
	file.Disk.Encoding = int(before.Encoding)
	if former := formerName(entry.Files, index); former >= 0 {
		before, _, err = c.disk.Contents(*entry, former, "")
	}
	switch {
	case err != nil || file.MovedTo > 0 || before.Encoding == disk.Binary || after.Encoding == disk.Binary:
	case file.Deleted:
		file.Removed = edits.CountLines(before.Text)
	default:
		file.CountLines(before.Text, diff.Lines(before.Text, after.Text))
	}
}

// formerName returns the index of the file that was moved to the given one, or -1.
func formerName(files []history.File, index int) int {
	if !files[index].Created {
		return -1
	}
	return slices.IndexFunc(files, func(file history.File) bool { return file.MovedTo == index+1 })
}
