package block

import (
	"strings"

	"emend/edits"
	"emend/edits/lex"
	"emend/edits/match"
)

// removal removes some lines, and the blank line after them or else the one before.
func (s *source) removal(start, end int) edits.Edit {
	if end < len(s.text) && s.lineAt(end).blank {
		end = s.lineAt(end).end
	} else if start > 0 && s.lineAt(start-1).blank {
		start = s.lineAt(start - 1).start
	}
	return edits.Edit{Start: start, End: end}
}

// wholeLines returns the lines of a match, which must fill them.
func (s *source) wholeLines(from, to int) (start, end int, err error) {
	if s.text[from] == '\r' || s.text[from] == '\n' {
		from = min(to-1, edits.LineEnd(s.text, from))
	}
	start, end = edits.LineStart(s.text, from), edits.LineEnd(s.text, to-1)
	if !isBlank(s.text[start:from]) || !isBlank(s.text[to:end]) {
		err = edits.Fail(edits.ValidationFailed, "only whole lines can be moved, and old_string is part of one").
			Hint("Quote the whole lines, or add block:true to move the block that old_string starts.")
	}
	return start, end, err
}

// shallowest returns the least indentation among some lines.
func (s *source) shallowest(start, end int) string {
	least, found := "", false
	for text := range strings.Lines(s.text[start:end]) {
		hasNoMargin := isBlank(text) || s.kindAt(start) == lex.String
		start += len(text)
		if !hasNoMargin && (!found || len(indentOf(text)) < len(least)) {
			least, found = indentOf(text), true
		}
	}
	return least
}

// paste puts a clip after the block that after starts, at that block's depth.
func (s *source) paste(clip Clip, after string, options match.Options) (edits.Edit, error) {
	offset, indent := len(s.text), ""
	if after != "" {
		from, to, _, err := match.Locate(s.text, match.Spec{Old: after}, "move_to.after", options)
		if err != nil {
			return edits.Edit{}, edits.AsFailure(err, "").
				Hint("move_to.after must start a block that is not itself moved.")
		}
		offset, indent = edits.LineEnd(s.text, to-1), indentOf(s.text[edits.LineStart(s.text, from):])
		if s.known {
			e, err := s.extentAt(from, to)
			if err != nil {
				return edits.Edit{}, err
			}
			offset, indent = e.tail, s.lineAt(e.start).indent
		}
	}
	lines, err := clip.indented(indent, s.step())
	if clip.isBlock && offset > 0 && !s.lineAt(offset-1).blank {
		lines = edits.LineEnding(s.text) + lines
	}
	if clip.isBlock && offset < len(s.text) {
		if next := s.lineAt(offset); !next.blank && len(next.indent) >= len(indent) {
			lines += edits.LineEnding(s.text)
		}
	}
	return edits.Edit{Start: offset, End: offset, New: lines}, err
}
