package pipeline

import (
	"unicode/utf8"

	"emend/buffers/disk"
	"emend/lsp/changes"
	"emend/lsp/plan"
)

// This file chooses the bytes and the mode with which a file is taken back.

func restorationOf(reversal changes.Reversal, file *plan.File) plan.Restoration {
	now, then := reversal.Now, reversal.Then
	r := plan.Restoration{
		Existed: now.Exists, Listed: now.Text, Exists: then.Exists, Text: then.Text, Mode: then.Mode,
		Count: reversal.Count, Cautions: cautionsOf(reversal),
	}
	if now.IsBinary() && file.HasFile() {
		r.Listed = file.Disk.Text
	}
	isText := now.SameKind(then) && utf8.ValidString(now.Text) && utf8.ValidString(then.Text)
	isReadOnly := now.Mode&0o222 == 0 && now.Mode != 0 && then.Mode&0o222 != 0
	switch {
	case !then.Exists:
	case now.Exists && now.IsBinary() && then.Text == now.Text:
		r.Text = r.Listed
	case !now.Exists || !isText || isReadOnly:
		r.Exact = exactFile(reversal)
		r.Text = r.Exact.Text
	}
	return r
}

// exactFile returns the very bytes and the mode that a file is to have.
func exactFile(reversal changes.Reversal) *disk.File {
	then, original := reversal.Then, reversal.Original
	encoding, mode := disk.UTF8, then.Mode
	if then.Encoding != nil {
		encoding = *then.Encoding
	}
	if mode == 0 {
		mode = 0o644 // only a buffer of it was ever seen
	}
	bytes := disk.FromText(then.Path, then.Text, encoding, mode).Bytes()
	if then.IsBinary() && original != nil {
		bytes = original.Bytes()
	}
	if original != nil && original.Mode == mode && original.Bytes() == bytes {
		return original // with its owner and attributes
	}
	return disk.FromBytes(then.Path, bytes, mode)
}

func cautionsOf(reversal changes.Reversal) (cautions []string) {
	if reversal.Flags.Edited {
		cautions = append(cautions, "You have edited a change in %s, and reverting it takes your edits too.")
	}
	if reversal.Flags.Doubtful {
		cautions = append(cautions,
			"A change in %s may be your own: it was made while a command was denied, interrupted or in the background.")
	}
	if reversal.Flags.MovedIn {
		cautions = append(cautions, "%s seems to have been moved in, and this may delete its only copy.")
	}
	return cautions
}
