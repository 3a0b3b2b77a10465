package buffers

// This file owns every conversion between the two kinds of position.
//
// An offset counts bytes from the start of a text; all of emend works in offsets. An LSP position
// is a line and a character, both from 0, where the editor decides what a character is (a UTF-8,
// UTF-16 or UTF-32 code unit) and whether a lone CR ends a line.

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"emend/edits"
)

// A Dialect is one editor's way of counting.
type Dialect struct {
	Encoding protocol.PositionEncodingKind
	OnlyLF   bool // CR is an ordinary character, against the LSP's rule
}

// TextEdits converts edits of text into the editor's terms, in one pass.
func (d Dialect) TextEdits(text string, changes []edits.Edit) []protocol.TextEdit {
	converted := make([]protocol.TextEdit, len(changes))
	var position protocol.Position
	done := 0
	for i, change := range changes {
		start := advance(position, d.extent(text[done:change.Start]))
		position, done = advance(start, d.extent(text[change.Start:change.End])), change.End
		converted[i] = protocol.TextEdit{Range: protocol.Range{Start: start, End: position}, NewText: change.New}
	}
	return converted
}

// extent returns the position of the end of text.
func (d Dialect) extent(text string) protocol.Position {
	lines, last := strings.Count(text, "\n"), strings.LastIndexByte(text, '\n')
	if !d.OnlyLF && strings.IndexByte(text, '\r') >= 0 {
		lines += strings.Count(text, "\r") - strings.Count(text, "\r\n")
		last = max(last, strings.LastIndexByte(text, '\r'))
	}
	return protocol.Position{Line: uint32(lines), Character: uint32(d.length(text[last+1:]))}
}

// length returns the size of text in code units.
func (d Dialect) length(text string) (units int) {
	if d.Encoding == protocol.PositionEncodingKindUTF8 {
		return len(text)
	}
	for _, r := range text {
		units += d.units(r)
	}
	return units
}

// offset returns the place of a position that lies within the extent of text. A character past
// the end of its line means that end. It reports false for the middle of a character.
func (d Dialect) offset(text string, position protocol.Position) (int, bool) {
	start := 0
	end, next := d.lineEnd(text)
	for range position.Line {
		start += next
		end, next = d.lineEnd(text[start:])
	}
	remaining := int(position.Character)
	for i, r := range text[start : start+end] {
		if remaining <= 0 {
			return start + i, remaining == 0
		}
		remaining -= d.units(r)
	}
	return start + end, remaining >= 0
}

// lineEnd returns where the first line of text ends, without and with its line ending.
func (d Dialect) lineEnd(text string) (end, next int) {
	end = strings.IndexByte(text, '\n')
	next = end + 1
	if end < 0 {
		end, next = len(text), len(text)
	}
	if d.OnlyLF {
		return end, next
	}
	switch cr := strings.IndexByte(text[:end], '\r'); {
	case cr < 0:
		return end, next
	case cr == end-1:
		return cr, next
	default:
		return cr, cr + 1
	}
}

func (d Dialect) units(r rune) int {
	switch d.Encoding {
	case protocol.PositionEncodingKindUTF8:
		return utf8.RuneLen(r)
	case protocol.PositionEncodingKindUTF32:
		return 1
	default:
		return utf16.RuneLen(r)
	}
}

// advance returns the position at the end of a text of the given extent that begins at from.
func advance(from, extent protocol.Position) protocol.Position {
	if extent.Line == 0 {
		return protocol.Position{Line: from.Line, Character: from.Character + extent.Character}
	}
	return protocol.Position{Line: from.Line + extent.Line, Character: extent.Character}
}

// distance is the inverse of advance.
func distance(from, to protocol.Position) protocol.Position {
	if from.Line == to.Line {
		return protocol.Position{Character: to.Character - from.Character}
	}
	return protocol.Position{Line: to.Line - from.Line, Character: to.Character}
}

func before(a, b protocol.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Character < b.Character
}
