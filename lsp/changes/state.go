package changes

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"emend/buffers/disk"
	"emend/buffers/history"
)

// A State is a file at one moment.
type State struct {
	Path   string
	Exists bool
	Text   string      // of a link, its target; of a binary file, one line that stands for its bytes
	Mode   fs.FileMode // 0 if it is not known, as of a buffer
	// Encoding is given as far as the text does not show it: UTF8, or one with a byte order mark. It may be unknown.
	Encoding *disk.Encoding
}

// StateOf returns the state of a file that was read or is in the history.
func StateOf(file *disk.File) State {
	state := State{Path: file.Path, Exists: file.Exists}
	if !file.Exists {
		return state
	}
	state.Text, state.Mode = file.Text, file.Mode
	if file.Encoding == disk.Binary || strings.Contains(file.Text, "\x00") {
		state.Text = binaryPrefix + history.VersionOf(file.Text) + ")\n"
	}
	switch {
	case file.FromBuffer:
	case file.Encoding == disk.Legacy || file.Encoding == disk.Binary:
		state.Encoding = new(disk.UTF8)
	default:
		state.Encoding = new(file.Encoding)
	}
	return state
}

// binaryPrefix starts the line that stands for a binary file. A change of its bytes is then a hunk like any other.
const binaryPrefix = "(binary file "

// IsBinary reports whether the text stands for other bytes.
func (s State) IsBinary() bool {
	return strings.HasPrefix(s.Text, binaryPrefix) && len(s.Text) == len(binaryPrefix+history.VersionOf("")+")\n")
}

// IsLink reports whether the file is a symbolic link.
func (s State) IsLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// SameKind reports whether a file can go from one state to the other by an edit of its text, and a change of mode.
func (s State) SameKind(other State) bool {
	sameEncoding := s.Encoding == nil || other.Encoding == nil || *s.Encoding == *other.Encoding
	return sameEncoding && !s.IsBinary() && !other.IsBinary() && !s.IsLink() && !other.IsLink()
}

// Equal takes what either state does not know for equal.
func (s State) Equal(other State) bool {
	if !s.Exists || !other.Exists {
		return s.Exists == other.Exists
	}
	sameMode := s.Mode == 0 || other.Mode == 0 || s.Mode == other.Mode
	sameEncoding := s.Encoding == nil || other.Encoding == nil || *s.Encoding == *other.Encoding
	return s.Path == other.Path && s.Text == other.Text && sameMode && sameEncoding
}

// partCount is the number of history.Parts.
const partCount = 4

// part spells one part of a state as a text, so that a weave can follow it. A file that is absent has no name and no
// text, and its other parts are not known.
func (s State) part(part history.Part) (text string, known bool) {
	switch {
	case part == history.TextPart:
		return s.Text, true
	case !s.Exists:
		return "", part == history.NamePart
	case part == history.NamePart:
		return strconv.Quote(s.Path) + "\n", true
	case part == history.ModePart:
		return fmt.Sprintln(uint32(s.Mode)), s.Mode != 0
	case s.Encoding == nil:
		return "", false
	}
	return fmt.Sprintln(int(*s.Encoding)), true
}

// stateFrom is the inverse of part. A part that is not one well-formed line is not known.
func stateFrom(parts [partCount]string) State {
	line := func(part history.Part) string { return strings.TrimSuffix(parts[part], "\n") }
	state := State{Text: parts[history.TextPart]}
	if path, err := strconv.Unquote(line(history.NamePart)); err == nil {
		state.Path, state.Exists = path, true
	}
	if mode, err := strconv.ParseUint(line(history.ModePart), 10, 32); err == nil {
		state.Mode = fs.FileMode(mode)
	}
	if mark, err := strconv.Atoi(line(history.EncodingPart)); err == nil {
		state.Encoding = new(disk.Encoding(mark))
	}
	return state
}

// Current is a file as it is today, in its buffer if it has one.
type Current struct {
	State
	Typed bool // it has unsaved edits of the user's
	// OnDisk is the file's own text, where its clean buffer shows that in another encoding or with other line endings.
	OnDisk *string
	// TypedOn is the text that the edits were typed on, if the file has been written since.
	TypedOn *string
}

// SeenAs returns the state in the form in which the timeline last saw the file, so that the form is taken for no edit.
func (c Current) SeenAs(inBuffer bool) State {
	if c.OnDisk != nil && !inBuffer {
		c.Text = *c.OnDisk
	}
	return c.State
}
