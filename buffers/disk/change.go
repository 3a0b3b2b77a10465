package disk

import (
	"cmp"
	"io/fs"

	"emend/edits"
)

// A Change is what a transaction does to one file.
type Change struct {
	File   *File // as it was read; it need not exist
	Edits  []edits.Edit
	Delete bool
	// From gives the file its encoding, its exact mode, and the text that Edits refer to. If it was read from another
	// path, the file takes its owner and attributes too, as in a move. Any other From restores a state: the file
	// stays the same file, and may be read-only.
	From   *File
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
	Saved        string  // the buffer's saved text, if the edit touched unsaved typing
	OnDisk       *string // or else if there is such typing beside it
}

// Digest returns the SHA-256, in hex, of the file's bytes after the change.
func (c *Change) Digest() string { return digestOf(c.source().edited(c.Edits)) }

func (c *Change) source() *File { return cmp.Or(c.From, c.File) }

// isMove reports whether another file on disk takes this one's name.
func (c *Change) isMove() bool {
	return c.From != nil && c.From.info != nil && c.From.Path != c.File.Path
}

// keepsIdentity reports whether the file stays the same file, with other bytes or another mode.
func (c *Change) keepsIdentity() bool {
	return c.File.Exists && !c.Delete && !c.isMove() && !isLink(c.File.Mode) && !isLink(c.newMode())
}

// keepsBytes reports whether nothing changes about an existing file but its mode.
func (c *Change) keepsBytes() bool {
	return len(c.Edits) == 0 && (c.From == nil || c.From.Bytes() == c.File.raw)
}

// model returns the path whose owner and attributes the file is to have, or "".
func (c *Change) model() string {
	switch {
	case c.keepsIdentity():
		return c.File.Path
	case c.isMove():
		return c.From.Path
	}
	return c.source().model
}

// newMode returns the mode after the change. That of a file made from nothing is before the umask.
func (c *Change) newMode() fs.FileMode { return cmp.Or(c.Mode, c.inheritedMode(), NewFileMode) }

// obeysUmask reports whether the file is made from nothing, and so has no mode to keep.
func (c *Change) obeysUmask() bool { return c.inheritedMode() == 0 }

// inheritedMode is that of From if that is known, else the file's own, or 0.
func (c *Change) inheritedMode() fs.FileMode {
	if mode := c.source().Mode; mode != 0 || isLink(c.File.Mode) {
		return mode
	}
	return c.File.Mode
}

// NewFileMode is the mode of a file that is made from nothing, before the umask.
const NewFileMode fs.FileMode = 0o666
