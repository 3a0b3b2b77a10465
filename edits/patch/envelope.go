package patch

// This file reads the format that starts with "*** Begin Patch".

import (
	"slices"
	"strings"

	"emend/edits/match"
)

// The markers, as messages spell them.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	deleteFile = "*** Delete File:"
	updateFile = "*** Update File:"
	moveFile   = "*** Move File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

// markerOf returns the marker that a line spells, or "", and the text after its colon.
func markerOf(line string) (marker, value string) {
	line, ok := strings.CutPrefix(strings.TrimSpace(line), "***")
	if !ok {
		return "", ""
	}
	name, value, _ := strings.Cut(strings.TrimSuffix(line, "***"), ":")
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "begin patch":
		marker = beginPatch
	case "end patch", "end of patch":
		marker = endPatch
	case "add file", "create file", "new file":
		marker = addFile
	case "delete file", "remove file":
		marker = deleteFile
	case "update file", "edit file", "modify file":
		marker = updateFile
	case "move file", "rename file":
		marker = moveFile
	case "move to", "rename to":
		marker = moveTo
	case "end of file":
		marker = endOfFile
	}
	return marker, strings.TrimSpace(value)
}

func (r *reader) marker() string {
	marker, _ := markerOf(r.raw())
	return marker
}

// cutMarker takes the next line if it is the given marker, and returns the path on it.
func (r *reader) cutMarker(wanted string) (path string, ok bool) {
	marker, value := markerOf(r.raw())
	if marker != wanted {
		return "", false
	}
	r.take()
	return unquote(value), true
}

func startsEnvelope(line string) bool {
	marker, _ := markerOf(line)
	return slices.Contains([]string{beginPatch, addFile, deleteFile, updateFile, moveFile}, marker)
}

// endsSection takes an indented marker for context, unless it ends the whole text.
func endsSection(r *reader) bool {
	if r.rest[0] == '*' {
		return strings.HasPrefix(r.rest, "*** ") || r.marker() != ""
	}
	return r.atLastMarker()
}

// atLastMarker reports whether the text ends with the next line, an end marker. Models often give
// it the mark of the line before.
func (r *reader) atLastMarker() bool {
	marker, _ := markerOf(strings.TrimPrefix(r.raw(), "+"))
	return marker == endPatch && strings.TrimSpace(r.rest[len(r.raw()):]) == ""
}

// withoutCommonIndent returns a patch that was indented as a whole without that indentation.
func withoutCommonIndent(text string) string {
	first := strings.TrimLeft(text, "\r\n")
	indent := first[:len(first)-len(strings.TrimLeft(first, " \t"))]
	if indent == "" {
		return text
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		rest, indented := strings.CutPrefix(line, indent)
		if !indented && strings.TrimSpace(line) != "" {
			return text
		}
		plain.WriteString(rest)
	}
	return plain.String()
}

func parseEnvelope(r *reader) (files []File, err error) {
	for {
		if err := r.skipProse(func() bool { return startsEnvelope(r.line()) }); err != nil || !r.more() {
			return files, err
		}
		for r.skipMarkers(beginPatch); r.marker() != endPatch && !r.atLastMarker(); r.skipMarkers(beginPatch) {
			file, err := r.readSection()
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
		if len(files) == 0 {
			return nil, r.fail("ends a patch that changes no file")
		}
		r.take()
		r.skipMarkers(endPatch)
		r.strict = true
	}
}

// skipMarkers passes blank lines, and any number of one marker.
func (r *reader) skipMarkers(marker string) {
	for r.skipBlank(); r.marker() == marker; r.skipBlank() {
		r.take()
	}
}

func (r *reader) readSection() (file File, err error) {
	header := *r
	marker, value := markerOf(r.raw())
	switch {
	case !r.more():
		return file, r.fail("comes before %q, so the patch may have been cut off", endPatch)
	case !startsEnvelope(r.raw()):
		return file, r.fail("is none of %q, %q, %q and %q", addFile, deleteFile, updateFile, endPatch)
	}
	if err := r.countFile(); err != nil {
		return file, err
	}
	r.take()
	if marker == moveFile {
		if from, to, ok := strings.Cut(value, " -> "); ok {
			value, file.MoveTo = strings.TrimSpace(from), unquote(strings.TrimSpace(to))
		}
	}
	if file.Path = unquote(value); file.Path == "" {
		return file, header.fail("names no file")
	}
	file.Padding = paddingOf(header.raw(), file.Path)
	r.skipRepeatedHeader(file.Path)
	if marker == addFile {
		file.Kind = Add
		file.Content, err = r.readAdded()
		return file, err
	}
	if err := r.readUpdate(&file); err != nil {
		return file, err
	}
	switch {
	case marker == deleteFile && (file.MoveTo != "" || !removesOnly(file.hunks)):
		return file, header.fail("is followed by other changes than the removal of lines")
	case marker == deleteFile:
		file.Kind, file.listed = Delete, len(file.hunks) > 0
	case marker == moveFile && file.MoveTo == "":
		return file, header.fail("does not say where to").Hint("Follow it with `" + moveTo + " PATH`.")
	case len(file.hunks) == 0 && file.MoveTo == "":
		return file, header.fail("is followed by no change")
	}
	return file, nil
}

// skipRepeatedHeader passes the "---" and "+++" lines of a unified diff, if they name the same file.
func (r *reader) skipRepeatedHeader(path string) {
	if !r.atFileHeader() {
		return
	}
	ahead := *r
	h, err := ahead.readFileHeader()
	if old, current := h.names(); err == nil && h.new != "" && h.from == "" && (old == path || current == path) {
		*r = ahead
	}
}

// readAdded reads the lines of a new file. Either all have a plus sign, except for empty ones, or
// none has.
func (r *reader) readAdded() (string, error) {
	r.readHeader(new(match.Hunk))
	var content side
	first := *r
	first.skipEmpty()
	marked := mark(first.raw()) != 0
	for range r.uncountedLines(endsSection) {
		line, added := r.raw(), strings.HasPrefix(r.rest, "+")
		switch {
		case marked && mark(line) == '\\' && !content.unended:
			content.unended = true
			r.take()
			continue
		case content.unended:
			return "", r.fail("follows the line that is marked as the last of the file")
		case added != marked && r.line() != "":
			return "", r.fail(`is in an added file, whose lines must all start with "+"`)
		}
		content.text.WriteString(strings.TrimPrefix(line, "+"))
		content.text.WriteByte('\n')
		r.take()
	}
	r.skipMarkers(endOfFile)
	return content.String(), nil
}

func (r *reader) readUpdate(file *File) error {
	for r.skipEmpty(); r.more(); r.skipEmpty() {
		header := *r
		switch marker := r.marker(); {
		case marker == moveTo && file.MoveTo == "" && (endsSection(r) || len(file.hunks) == 0):
			if file.MoveTo, _ = r.cutMarker(moveTo); file.MoveTo == "" {
				return header.fail("names no file")
			}
			continue
		case endsSection(r), len(file.hunks) == 0 && r.atPaddedSection():
			return nil
		}
		hunk, err := r.readHunk(endsSection)
		if err != nil {
			return err
		}
		r.skipEmpty()
		if _, atEnd := r.cutMarker(endOfFile); atEnd && hunk != nil {
			hunk.AtEnd = true
		}
		if err := r.addHunk(file, hunk); err != nil {
			return err
		}
	}
	return nil
}

// atPaddedSection reports whether only white space comes before the next marker.
func (r reader) atPaddedSection() bool {
	r.skipBlank()
	return r.marker() != ""
}
