// Package patch parses the three formats in which agents write patches. It is lenient about their
// framing and strict about their content: a line that it cannot place is refused, never dropped.
package patch

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/match"
)

// A Kind is what a patch does to a file.
type Kind int

// The kinds.
const (
	Update Kind = iota
	Add
	Delete
)

// A File is a patch's part for one file.
type File struct {
	Kind        Kind
	Path        string
	Padding     string // spaces that followed Path, and were taken to be no part of it
	MoveTo      string
	CopyFrom    string
	Content     string // of an added file
	Executable  *bool
	FromNothing bool // an update of no lines at the very start, which also creates a missing file

	hunks  []match.Hunk
	blocks []match.Spec
	listed bool // a deletion that spells out all that the file holds
}

// Count returns the number of hunks or blocks.
func (f File) Count() int { return len(f.hunks) + len(f.blocks) }

// Opaque reports whether the entry moves or deletes a file without regard to its text, so that the
// file may be binary.
func (f File) Opaque() bool {
	return f.Count() == 0 && !f.listed && (f.Kind == Delete || f.MoveTo != "")
}

func removesOnly(hunks []match.Hunk) bool {
	return !slices.ContainsFunc(hunks, func(hunk match.Hunk) bool { return strings.TrimSpace(hunk.New) != "" })
}

func addsOnly(hunks []match.Hunk) bool {
	return !slices.ContainsFunc(hunks, func(hunk match.Hunk) bool { return strings.TrimSpace(hunk.Old) != "" })
}

// Edits returns the edits of the file's text. For a deletion it checks what the patch says is there.
func (f File) Edits(text string, options match.Options) ([]edits.Edit, []match.Outcome, error) {
	if len(f.blocks) > 0 {
		return match.Batch(text, f.blocks, options)
	}
	changes, outcomes, err := match.Hunks(text, f.hunks, options)
	if err != nil && edits.EndsLinesInCR(text) {
		err = edits.AsFailure(err, edits.MatchNotFound).
			Hint("The file's lines end in CR alone, so it reads as one line. Edit it with multi_edit.")
	}
	if err == nil && f.listed && strings.TrimSpace(edits.Apply(text, changes)) != "" {
		return nil, nil, edits.Fail(edits.MatchNotFound,
			"the patch deletes %.200s, which holds more lines than the patch lists", f.Path).
			Hint("Read the file. To delete it whatever it holds, use `*** Delete File:` alone, " +
				"between `*** Begin Patch` and `*** End Patch`.")
	}
	return changes, outcomes, err
}

const byteOrderMark = "\ufeff"

// Limits bound the entries of a patch, and its hunks and blocks. An entry without any counts as one edit.
type Limits struct{ Files, Edits int }

// Parse recognises the format by the first line that belongs to one, and stops as soon as a
// limit is passed. An error is an *edits.Failure.
func Parse(text string, limits Limits) ([]File, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	if edits.EndsLinesInCR(text) {
		return nil, edits.Fail(edits.ValidationFailed, "the patch's lines end in CR alone; end them in LF or CRLF")
	}
	for in := newReader(text, limits); in.more(); in.take() {
		var parse func(*reader) ([]File, error)
		switch line := in.line(); {
		case startsEnvelope(line):
			parse, text = parseEnvelope, withoutCommonIndent(text)
		case isSearch(line):
			parse = parseBlocks
		case in.atFileHeader():
			parse = parseUnified
		default:
			continue
		}
		// Where even the framing ends in CRLF, no line's ending says anything about a file.
		if strings.HasSuffix(in.raw(), "\r") {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		}
		if files, err := parse(newReader(text, limits)); len(files) > 0 || err != nil {
			return files, err
		}
		break
	}
	return nil, edits.Fail(edits.ValidationFailed, "the patch names no file in a known format").Hint(
		"Send a unified diff with `--- a/PATH` and `+++ b/PATH` lines, " +
			"a patch between `*** Begin Patch` and `*** End Patch`, " +
			"or `<<<<<<< SEARCH`, `=======`, `>>>>>>> REPLACE` blocks under a file name.")
}
