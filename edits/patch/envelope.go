package patch

// This file reads the format that starts with "*** Begin Patch".

import "strings"

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	deleteFile = "*** Delete File:"
	updateFile = "*** Update File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

func startsEnvelope(line string) bool {
	line = strings.TrimSpace(line)
	return line == beginPatch || strings.HasPrefix(line, addFile) || strings.HasPrefix(line, deleteFile) || strings.HasPrefix(line, updateFile)
}

func atMarker(r *reader) bool { return strings.HasPrefix(r.rest, "*** ") }

func parseEnvelope(r *reader) (files []File, err error) {
	for {
		if err := r.skipProse(func() bool { return startsEnvelope(r.line()) }); err != nil || !r.more() {
			return files, err
		}
		if strings.TrimSpace(r.line()) != beginPatch {
			return nil, r.fail("comes before any %q", beginPatch)
		}
		r.take()
		for r.skipBlank(); strings.TrimSpace(r.line()) != endPatch; r.skipBlank() {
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
		r.strict = true
	}
}

func (r *reader) readSection() (file File, err error) {
	if err := r.countFile(); err != nil {
		return file, err
	}
	header, ok := *r, false
	if file.Path, ok = r.cut(addFile); ok {
		file.Kind = Add
		file.Content, err = r.readAdded()
	} else if file.Path, ok = r.cut(deleteFile); ok {
		file.Kind = Delete
	} else if file.Path, ok = r.cut(updateFile); ok {
		if err = r.readUpdate(&file); err == nil && len(file.hunks) == 0 && file.MoveTo == "" {
			err = header.fail("is followed by no change")
		}
	} else if r.more() {
		err = r.fail("is none of %q, %q, %q and %q", addFile, deleteFile, updateFile, endPatch)
	} else {
		err = r.fail("comes before %q, so the patch may have been cut off", endPatch)
	}
	if err == nil && file.Path == "" {
		err = header.fail("names no file")
	}
	return file, err
}

// readAdded takes an empty line among the others for one that has lost its plus sign.
func (r *reader) readAdded() (string, error) {
	var content strings.Builder
	for range r.uncountedLines(atMarker) {
		line, added := strings.CutPrefix(r.raw(), "+")
		if !added && r.line() != "" {
			return "", r.fail(`is in an added file, but does not start with "+"`)
		}
		content.WriteString(line)
		content.WriteByte('\n')
		r.take()
	}
	return content.String(), nil
}

func (r *reader) readUpdate(file *File) error {
	header := *r
	if target, moves := r.cut(moveTo); moves {
		if file.MoveTo = target; target == "" {
			return header.fail("names no file")
		}
	}
	for r.skipEmpty(); r.more() && !atMarker(r); r.skipEmpty() {
		hunk, err := r.readHunk(atMarker)
		if err != nil {
			return err
		}
		r.skipEmpty()
		_, atEnd := r.cut(endOfFile)
		hunk.AtEnd = hunk.AtEnd || atEnd
		if err := r.addHunk(file, hunk); err != nil {
			return err
		}
	}
	return nil
}

// skipEmpty stops at a line of spaces, which in a hunk is context.
func (r *reader) skipEmpty() {
	for r.more() && isEmpty(r.raw()) {
		r.take()
	}
}
