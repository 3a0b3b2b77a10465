package patch

import (
	"cmp"
	"strings"
)

const (
	gitHeader   = "diff --git "
	binaryFiles = "Binary files "
)

// atFileHeader reports whether the next lines start a file of a unified diff.
func (r *reader) atFileHeader() bool {
	if strings.HasPrefix(r.rest, binaryFiles) && strings.HasSuffix(r.line(), " differ") {
		return true
	}
	if !strings.HasPrefix(r.rest, "--- ") {
		return strings.HasPrefix(r.rest, gitHeader) && strings.HasPrefix(r.line(), gitHeader)
	}
	ahead := *r
	ahead.take()
	return strings.HasPrefix(ahead.rest, "+++ ")
}

// atCaption reports whether the next line is one that diff or svn print above a file's header.
func (r *reader) atCaption() bool {
	ahead := *r
	switch line := ahead.take(); {
	case strings.HasPrefix(line, "Index: "):
		ahead.take()
	case !strings.HasPrefix(line, "diff ") && !strings.HasPrefix(line, "====="):
		return false
	}
	return ahead.atFileHeader() && !r.atFileHeader()
}

// atSignature reports whether the next lines end a mail from git format-patch.
func (r *reader) atSignature() bool {
	version, ok := strings.CutPrefix(r.rest, "-- \n")
	return ok && version != "" && '0' <= version[0] && version[0] <= '9'
}

func (r *reader) atCommit() bool {
	fields := strings.SplitN(r.raw(), " ", 3)
	return len(fields) > 1 && (fields[0] == "From" || fields[0] == "commit") && len(fields[1]) >= 40
}

func endsUnifiedHunk(r *reader) bool {
	switch r.rest[0] {
	case ' ', '+':
		return false
	case '-':
		return r.atFileHeader()
	}
	return r.atFileHeader() || r.atCaption() || isFence(r.rest) || r.atCommit()
}

func parseUnified(r *reader) (files []File, err error) {
	for prose := true; ; {
		r.skipBlank()
		switch {
		case !r.more():
			return files, nil
		case r.atFileHeader():
			file, err := r.readFile()
			if err != nil {
				return nil, err
			}
			files, prose = append(files, file), false
		case r.atCaption():
			r.take()
		case r.atCommit(): // its message may hold anything
			for r.take(); r.more() && !r.atFileHeader(); {
				r.take()
			}
		case r.atSignature():
			r.take()
			r.take()
		case prose || isFence(r.rest) && r.fenced:
			r.strict = !prose
			startsDiff := func() bool { return r.atFileHeader() || r.atCaption() || r.atCommit() }
			if err := r.skipProse(startsDiff); err != nil {
				return nil, err
			}
		default:
			return nil, r.fail("belongs to no hunk").Hint("Start each hunk with a line of @@.")
		}
	}
}

func (r *reader) readFile() (File, error) {
	if err := r.countFile(); err != nil {
		return File{}, err
	}
	start := *r
	h, err := r.readFileHeader()
	if err != nil {
		return File{}, err
	}
	file, ok := h.file()
	if !ok {
		return file, start.fail("names no file, or two").
			Hint("To rename a file, use git's `rename from` and `rename to` lines, or `*** Move to:`.")
	}
	file.Padding = paddingOf(start.rest[:len(start.rest)-len(r.rest)], file.Path)
	// The first hunk may lack its @@ line.
	atFirstLine := func() bool { return len(file.hunks) == 0 && h.new != "" && r.more() && !endsUnifiedHunk(r) }
	for r.skipEmpty(); r.atHunk() || atFirstLine(); r.skipEmpty() {
		hunk, err := r.readHunk(endsUnifiedHunk)
		if hunk != nil {
			hunk.Unified = true
		}
		if err = cmp.Or(err, r.addHunk(&file, hunk)); err != nil {
			return file, err
		}
	}
	// A file that exists may have the time stamp of a missing one, so its lines must agree.
	if file.Kind == Update && len(file.hunks) == 1 {
		if hunk := file.hunks[0]; h.oldAtEpoch && !h.newAtEpoch && hunk.Old == "" && hunk.Line == 1 {
			file.Kind = Add
		} else if h.newAtEpoch && !h.oldAtEpoch && hunk.New == "" {
			file.Kind = Delete
		}
	}
	switch {
	case file.Kind == Add && !addsOnly(file.hunks), file.Kind == Delete && !removesOnly(file.hunks):
		return file, start.fail("starts a new or deleted file, whose lines must all be added or all be removed")
	case file.Kind == Add:
		var content strings.Builder
		for _, hunk := range file.hunks {
			content.WriteString(hunk.New)
		}
		file.Content, file.hunks = content.String(), nil
	case file.Kind == Delete:
		file.listed = len(file.hunks) > 0 || h.old == "" && !h.binary
	case len(file.hunks) == 0 && file.MoveTo == "" && file.CopyFrom == "" && file.Executable == nil:
		return file, start.fail("is followed by no change")
	default:
		file.FromNothing = len(file.hunks) == 1 && file.hunks[0].Old == "" && file.hunks[0].Line == 1
	}
	return file, nil
}
