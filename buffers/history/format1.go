package history

// Format 1 stored an entry as JSON lines without a checksum. Such entries are converted as they are read, until
// pruning has taken them all. Upgrading a history therefore rewrites only the file that names its format.

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"emend/edits"
)

const format1 = "1"

func isFormat1(data string) bool { return strings.HasPrefix(data, "{") }

// A format1Line has one of its three fields.
type format1Line struct {
	Entry  *Entry       `json:"entry"`
	File   *format1File `json:"file"`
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

func decodeFormat1(data string) (entry Entry, committed bool, err error) {
	var buffers []File
	for data != "" && err == nil {
		var line format1Line
		var file File
		line, file, data, err = nextFormat1Line(data)
		switch {
		case err != nil:
		case line.Entry != nil:
			entry = *line.Entry
			entry.Agent, entry.Kept = entry.Caller, true
		case line.Commit != nil:
			committed = true
			for i := range entry.Files {
				entry.Files[i].Disk.InPlace = slices.Contains(line.Commit.InPlace, i)
			}
		case file.Buffer:
			buffers = append(buffers, file)
		default:
			file.Disk.Written, file.Disk.Slot = true, len(entry.Files)
			entry.Files = append(entry.Files, file)
		}
	}
	// A transaction that wrote no file had no commit line.
	committed = committed || len(entry.Files) == 0 && (len(buffers) > 0 || entry.Undoes != "") && err == nil
	leadsNowhere := func(file File) bool { return uint(file.MovedTo) > uint(len(entry.Files)) }
	if committed && slices.ContainsFunc(entry.Files, leadsNowhere) {
		err = errors.New("one of its moves leads nowhere")
	}
	entry.Overlay(buffers)
	return entry, committed, err
}

func nextFormat1Line(data string) (line format1Line, file File, rest string, err error) {
	text, rest, whole := strings.Cut(data, "\n")
	if !whole {
		return line, file, "", errCut
	}
	err = json.Unmarshal([]byte(text), &line, json.RejectUnknownMembers(true))
	if err != nil || line == (format1Line{}) {
		return line, file, "", errors.New("one of its lines cannot be read")
	}
	old := line.File
	if old == nil {
		return line, file, rest, nil
	}
	size := int(old.TextBytes) + int(old.EditBytes)
	if size > len(rest) {
		return line, file, "", errCut
	}
	file = File{
		Buffer: old.Buffer, Created: old.Created, Deleted: old.Deleted, MovedTo: old.MovedTo,
		Mode: old.Mode, NewMode: old.NewMode,
		Delta: Delta{
			Reverse: old.Reverse, Unchecked: true, base: rest[:old.TextBytes],
			edits: []string{rest[old.TextBytes:size]},
		},
		Disk: Disk{Before: old.Before, After: old.After, Folders: old.Folders, Beside: old.Beside},
	}
	if old.Buffer {
		file.Delta.Base = VersionOf(file.Delta.base)
	}
	file.Path, err = url.PathUnescape(old.Path)
	return line, file, rest[size:], err
}

// countFormat1Lines supplies the counts that format 1 lacks, where the older text is at hand.
func (s *Store) countFormat1Lines(entry Entry) {
	for i := range entry.Files {
		file := &entry.Files[i]
		text, err := file.Delta.base, error(nil)
		if !file.Buffer && !file.Created {
			text, err = readFile(s.BackupPath(entry.ID, *file))
			text = strings.TrimPrefix(text, "\uFEFF")
		}
		changes, misfit := file.Delta.Edits(len(text))
		if err != nil || misfit != nil {
			continue
		}
		if file.CountLines(text, changes); file.Deleted {
			file.Added, file.Removed = 0, edits.CountLines(text)
		}
	}
	for i, file := range entry.Files {
		if file.MovedTo > 0 {
			moved := &entry.Files[file.MovedTo-1]
			moved.Added, moved.Removed = max(moved.Added-file.Removed, 0), max(file.Removed-moved.Added, 0)
			entry.Files[i].Removed = 0
		}
	}
}

// removeTallies removes the files in which format 1 counted what was added between two prunings.
func (s *Store) removeTallies() {
	names, _ := s.names() // they do no harm if they stay
	for _, name := range names {
		if strings.HasPrefix(name, "tally-") {
			_ = os.Remove(s.Path(name))
		}
	}
}
