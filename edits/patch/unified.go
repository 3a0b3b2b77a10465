package patch

import (
	"strings"

	"emend/edits"
)

const gitHeader = "diff --git "

// atFileHeader reports whether the next lines start a file of a unified diff.
func (r *reader) atFileHeader() bool {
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
			if err := r.skipProse(func() bool { return r.atFileHeader() || r.atCaption() || r.atCommit() }); err != nil {
				return nil, err
			}
		default:
			return nil, r.fail("belongs to no hunk").Hint("Start each hunk with a line of @@.")
		}
	}
}

// A header is what stands above a file's hunks.
type header struct {
	git, old, new    string
	from, to         string // of a rename or a copy, without prefixes
	copies           bool
	created, deleted bool
	executable       *bool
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
		return file, start.fail("names no file, or two").Hint("To rename a file, use git's `rename from` and `rename to` lines, or `*** Move to:`.")
	}
	for r.skipEmpty(); strings.HasPrefix(r.rest, "@@") || len(file.hunks) == 0 && h.new != "" && r.more() && !endsUnifiedHunk(r); r.skipEmpty() {
		hunk, err := r.readHunk(endsUnifiedHunk)
		if err != nil {
			return file, err
		}
		hunk.Unified = true
		if file.Kind == Add && hunk.Old != "" && strings.TrimSpace(hunk.Old) != "" || file.Kind == Delete && strings.TrimSpace(hunk.New) != "" {
			return file, start.fail("starts a new or deleted file, whose lines must all be added or all be removed")
		}
		if err := r.addHunk(&file, hunk); err != nil {
			return file, err
		}
	}
	switch {
	case file.Kind == Add:
		var content strings.Builder
		for _, hunk := range file.hunks {
			content.WriteString(hunk.New)
		}
		file.Content, file.hunks = content.String(), nil
	case file.Kind == Delete:
		file.listed = len(file.hunks) > 0 || h.old == ""
	case len(file.hunks) == 0 && file.MoveTo == "" && file.CopyFrom == "" && file.Executable == nil:
		return file, start.fail("is followed by no change")
	default:
		file.FromNothing = len(file.hunks) == 1 && file.hunks[0].Old == "" && file.hunks[0].Line == 1
	}
	return file, nil
}

func (r *reader) readFileHeader() (h header, err error) {
	h.git, _ = r.cut(gitHeader)
	for h.git != "" {
		line := *r
		key, value := gitField(r.line())
		if key == "" {
			break
		}
		r.take()
		switch key {
		case "rename from ", "copy from ":
			h.from, h.copies = unquote(value), key == "copy from "
		case "rename to ", "copy to ":
			h.to = unquote(value)
		case "Binary files ", "GIT binary patch":
			failure := line.fail("changes a binary file, and emend edits only text")
			failure.Code = edits.InvalidEncoding
			return h, failure.Hint("Leave that file out of the patch.")
		case "new file mode ", "deleted file mode ", "new mode ", "old mode ", "index ":
			if strings.HasSuffix(" "+value, " 120000") || strings.HasSuffix(" "+value, " 160000") {
				return h, line.fail("changes a symbolic link or a submodule, and emend edits only files")
			}
			h.created, h.deleted = h.created || key == "new file mode ", h.deleted || key == "deleted file mode "
			if executable := value == "100755"; key == "new mode " || key == "new file mode " && executable {
				h.executable = &executable
			}
		}
	}
	if strings.HasPrefix(r.rest, "--- ") && r.atFileHeader() {
		h.old, h.new = fileName(r.take()[len("--- "):]), fileName(r.take()[len("+++ "):])
	}
	return h, nil
}

func gitField(line string) (key, value string) {
	for _, key := range []string{
		"index ", "old mode ", "new mode ", "new file mode ", "deleted file mode ", "similarity index ", "dissimilarity index ",
		"rename from ", "rename to ", "copy from ", "copy to ", "Binary files ", "GIT binary patch",
	} {
		if value, ok := strings.CutPrefix(line, key); ok {
			return key, value
		}
	}
	return "", ""
}

func (h header) file() (file File, ok bool) {
	file.Executable = h.executable
	old, current := h.names()
	switch {
	case h.copies:
		file.Path, file.CopyFrom = h.to, h.from
	case h.from != "" || h.to != "":
		file.Path, file.MoveTo = h.from, h.to
	case h.created || h.old == noFile:
		file.Kind, file.Path = Add, current
	case h.deleted || h.new == noFile:
		file.Kind, file.Path = Delete, old
	case old == current || isBackupOf(old, current):
		file.Path = current
	case isBackupOf(current, old):
		file.Path = old
	}
	return file, file.Path != "" && file.Path != noFile && (h.from == "") == (h.to == "")
}
