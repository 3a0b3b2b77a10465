package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"emend/edits"
)

// A Position is a line and a column, both from 0, in the units of an Encoding.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Range is the text from Start up to End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A TextEdit replaces a range.
type TextEdit struct {
	Range        Range  `json:"range"`
	NewText      string `json:"newText"`
	AnnotationID string `json:"annotationId,omitzero"`
}

// An Encoding is the unit of a column. The arithmetic here shares nothing with the server's,
// so that each checks the other.
type Encoding string

// The encodings of LSP.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

func (e Encoding) width(character rune) int {
	switch e {
	case UTF8:
		return utf8.RuneLen(character)
	case UTF32:
		return 1
	default:
		return utf16.RuneLen(character)
	}
}

func (e Encoding) length(text string) (units int) {
	for _, character := range text {
		units += e.width(character)
	}
	return units
}

// lineStarts returns the offset of each line. LF, CRLF and a lone CR all end one.
func lineStarts(text string) []int {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// TextEdits spells edits in byte offsets as LSP does.
func (e Encoding) TextEdits(text string, changes []edits.Edit) []TextEdit {
	starts := lineStarts(text)
	position := func(offset int) Position {
		next, _ := slices.BinarySearch(starts, offset+1)
		at := Position{Line: next - 1}
		for _, character := range text[starts[at.Line]:offset] {
			at.Character += e.width(character)
		}
		return at
	}
	spelled := make([]TextEdit, len(changes))
	for i, change := range changes {
		spelled[i] = TextEdit{Range: Range{position(change.Start), position(change.End)}, NewText: change.New}
	}
	return spelled
}

// Resolve turns TextEdits into sorted edits in byte offsets. It refuses edits that overlap, run
// backwards or split a character, where a real editor might corrupt the text.
func (e Encoding) Resolve(text string, spelled []TextEdit) ([]edits.Edit, error) {
	starts := lineStarts(text)
	changes := make([]edits.Edit, len(spelled))
	for i, edit := range spelled {
		start, startOK := e.offset(text, starts, edit.Range.Start)
		end, endOK := e.offset(text, starts, edit.Range.End)
		if !startOK || !endOK || end < start {
			return nil, fmt.Errorf("bad range %v", edit.Range)
		}
		changes[i] = edits.Edit{Start: start, End: end, New: edit.NewText}
	}
	slices.SortStableFunc(changes, func(a, b edits.Edit) int { return cmp.Compare(a.Start, b.Start) })
	for i := 1; i < len(changes); i++ {
		if changes[i].Start < changes[i-1].End {
			return nil, fmt.Errorf("edits overlap at byte %d", changes[i].Start)
		}
	}
	return changes, nil
}

func (e Encoding) offset(text string, starts []int, at Position) (offset int, ok bool) {
	if at.Line < 0 || at.Line >= len(starts) {
		return len(text), at.Line == len(starts)
	}
	offset, left := starts[at.Line], at.Character
	for left > 0 && offset < len(text) && text[offset] != '\n' && text[offset] != '\r' {
		character, size := utf8.DecodeRuneInString(text[offset:])
		offset, left = offset+size, left-e.width(character)
	}
	return offset, left >= 0
}
