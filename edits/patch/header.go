package patch

import (
	"strings"

	"emend/edits"
)

// A header is what stands above a file's hunks in a unified diff.
type header struct {
	git, old, new          string
	oldAtEpoch, newAtEpoch bool
	from, to               string // of a rename or a copy, without prefixes
	copies                 bool
	created, deleted       bool
	binary                 bool
	executable             *bool
}

func (r *reader) readFileHeader() (h header, err error) {
	if strings.HasPrefix(r.rest, gitHeader) {
		h.git = strings.TrimSuffix(r.take()[len(gitHeader):], "\r")
		if err := r.readGitFields(&h); err != nil {
			return h, err
		}
	}
	line := *r
	switch {
	case strings.HasPrefix(r.rest, "--- ") && r.atFileHeader():
		h.old, h.oldAtEpoch = fileName(r.take()[len("--- "):])
		h.new, h.newAtEpoch = fileName(r.take()[len("+++ "):])
	case strings.HasPrefix(r.rest, binaryFiles):
		r.take()
		h.binary = true
		old, deleted := strings.CutSuffix(line.line(), " and "+noFile+" differ")
		if deleted && h.git == "" {
			h.old, h.new = unquote(strings.TrimPrefix(old, binaryFiles)), noFile
		}
		h.deleted = h.deleted || deleted
	case r.line() == "GIT binary patch":
		r.take()
		h.binary = true
		r.skipBinaryData()
	}
	if h.binary && !h.deleted {
		failure := line.fail("changes a binary file, and emend can only move or delete one")
		failure.Code = edits.InvalidEncoding
		return h, failure.Hint("Leave that file out of the patch.")
	}
	return h, nil
}

// skipBinaryData passes the paragraphs in which git encodes a binary change and its reverse.
func (r *reader) skipBinaryData() {
	for strings.HasPrefix(r.rest, "literal ") || strings.HasPrefix(r.rest, "delta ") {
		r.take()
		for r.line() != "" && !strings.Contains(r.line(), " ") {
			r.take()
		}
		r.skipBlank()
	}
}

var gitKeys = []string{
	"index ", "old mode ", "new mode ", "new file mode ", "deleted file mode ",
	"similarity index ", "dissimilarity index ", "rename from ", "rename to ", "copy from ", "copy to ",
}

func (r *reader) readGitFields(h *header) error {
	for ; ; r.take() {
		key, value := gitField(strings.TrimSuffix(r.raw(), "\r"))
		// A name keeps a final space only if the "diff --git" line has it too.
		if !strings.Contains(h.git+" ", value+" ") {
			value = strings.TrimSpace(value)
		}
		switch key {
		case "":
			return nil
		case "rename from ", "copy from ":
			h.from, h.copies = unquote(value), key == "copy from "
		case "rename to ", "copy to ":
			h.to = unquote(value)
		case "new file mode ", "deleted file mode ", "new mode ", "old mode ", "index ":
			if strings.HasSuffix(" "+value, " 120000") || strings.HasSuffix(" "+value, " 160000") {
				return r.fail("changes a symbolic link or a submodule, and emend edits only files")
			}
			h.created, h.deleted = h.created || key == "new file mode ", h.deleted || key == "deleted file mode "
			if executable := value == "100755"; key == "new mode " || key == "new file mode " && executable {
				h.executable = &executable
			}
		}
	}
}

func gitField(line string) (key, value string) {
	for _, key := range gitKeys {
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
