package disk

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"emend/edits"
)

// A Change is what a transaction does to one file.
type Change struct {
	File   *File // as it was read; it need not exist
	Edits  []edits.Edit
	Delete bool
	From   *File       // gives the file its identity and its encoding, and the text that Edits refer to
	Mode   fs.FileMode // unless 0
	Backup Backup
}

// Backup says where the older bytes of a file are kept.
type Backup int

// The kinds of backup.
const (
	BackupPrivate Backup = iota // in the history
	BackupBeside                // and as FILE.bak
	BackupNone
)

// A BufferChange is an edit that an editor has applied, for the history. For the new name of a move, Before is the
// text of the old name's buffer.
type BufferChange struct {
	Path, Before string
	Edits        []edits.Edit
	Deleted      bool
}

// Digest returns the SHA-256, in hex, of the file's bytes after the change.
func (c *Change) Digest() string { return digestOf(c.source().edited(c.Edits)) }

func (c *Change) source() *File { return cmp.Or(c.From, c.File) }

// Check refuses a change that could not be carried out. It goes by the mode and not by what the
// system would allow, so that read-only holds for root too.
func (c *Change) Check() error {
	path := c.File.Path
	if c.File.Exists && readOnly(c.File.Mode) {
		return edits.Fail(edits.PermissionDenied, "%s is read-only", path).In(path)
	}
	if refusal := c.source().checkEncoding(c.Edits); refusal != nil && !c.Delete {
		return refusal.In(path)
	}
	folder, info, _, err := nearestFolder(path)
	switch {
	case err != nil:
		return failure(err, "write", path)
	case !info.IsDir():
		return edits.Fail(edits.FileExists, "%s cannot be created, because %s is a file", path, folder).In(path)
	case readOnly(info.Mode()) && foldersHaveModes:
		return edits.Fail(edits.PermissionDenied, "the folder %s is read-only", folder).In(path)
	}
	return nil
}

func readOnly(mode fs.FileMode) bool { return mode&0o222 == 0 }

// nearestFolder returns the closest ancestor of path that exists, and the missing ones, deepest first.
func nearestFolder(path string) (folder string, info fs.FileInfo, missing []string, err error) {
	for folder = filepath.Dir(path); ; folder = filepath.Dir(folder) {
		info, err = os.Stat(folder)
		if !isMissing(err) || folder == filepath.Dir(folder) {
			return folder, info, missing, err
		}
		missing = append(missing, folder)
	}
}

// newMode returns the mode after the change. That of a file made from nothing is before the umask.
func (c *Change) newMode() fs.FileMode { return cmp.Or(c.Mode, c.source().Mode, NewFileMode) }

// NewFileMode is the mode of a file that is made from nothing, before the umask.
const NewFileMode fs.FileMode = 0o666
