package disk

// This file turns changes into what the history stores of them, and contents.go turns that back into files.

import (
	"emend/buffers/history"
	"emend/edits"
	"emend/edits/diff"
)

// describe completes the journal's files with the hashes that recovery needs and the edits that Contents needs.
func describe(files []history.File, changes []*staged) {
	places := map[*File]int{}
	for i, c := range changes {
		places[c.File] = i + 1
	}
	for i, c := range changes {
		file := &files[i]
		if c.File.Exists {
			file.Disk.Before = history.VersionOf(c.File.raw)
		}
		if !c.Delete {
			file.Disk.After = history.VersionOfPieces(c.bytes)
		}
		switch source := places[c.From]; {
		case file.Disk.Beside:
		case c.Delete:
			if file.MovedTo == 0 {
				file.Removed = c.File.lines()
			}
		case c.From == nil:
			describeEdits(file, c, c.Edits)
		case source == 0 || c.File.Exists:
			describeEdits(file, c, diff.Lines(c.File.Text, edits.Apply(c.From.Text, c.Edits)))
		default:
			describeMove(file, c, source, changes[source-1].keepsBackup)
			if former := &files[source-1]; former.Deleted {
				former.MovedTo, former.Removed = i+1, 0
				if !changes[source-1].keepsBackup {
					describeWayBack(former, c.From.Text, c.Edits)
				}
			}
		}
	}
}

func describeEdits(file *history.File, c *staged, changes []edits.Edit) {
	if c.File.Encoding != Binary && c.source().Encoding != Binary {
		file.CountLines(c.File.Text, changes)
	}
	if c.File.Exists && !c.keepsBackup {
		describeWayBack(file, c.File.Text, changes)
	} else {
		file.Delta.SetEdits(changes)
	}
}

// describeWayBack is for a text of which no backup is kept. It stores the edits that undo the changes.
func describeWayBack(file *history.File, text string, changes []edits.Edit) {
	file.Delta.Reverse = history.VersionAfter(text, changes)
	file.Delta.SetEdits(edits.Invert(text, changes))
}

// describeMove stores only what changed on the way, if the former name has a backup.
func describeMove(file *history.File, c *staged, source int, hasBackup bool) {
	file.CountLines(c.From.Text, c.Edits)
	if hasBackup {
		file.Delta.From = source
		file.Delta.SetEdits(c.Edits)
	} else {
		file.Delta.SetEdits([]edits.Edit{{New: edits.Apply(c.From.Text, c.Edits)}})
	}
}

func (f *File) lines() int {
	if f.Encoding == Binary {
		return 0
	}
	return edits.CountLines(f.Text)
}

// describeBuffers puts the buffers' older texts into the history, and returns the files that refer to them.
func (s *Store) describeBuffers(buffers []BufferChange) ([]history.File, error) {
	files := make([]history.File, len(buffers))
	for i, buffer := range buffers {
		file := &files[i]
		if buffer.Saved != "" {
			saved, err := s.history.PutText(buffer.Saved)
			if err != nil {
				return nil, err
			}
			file.Saved = saved
		}
		version, err := s.history.PutText(buffer.Before)
		if err != nil {
			return nil, err
		}
		if text := buffer.OnDisk; text != nil {
			file.OnDisk = history.VersionOf(*text)
			if err := s.history.PutEdited(file.OnDisk, version, diff.Lines(buffer.Before, *text), *text); err != nil {
				return nil, err
			}
		}
		file.Path, file.Buffer, file.Deleted, file.Delta.Base = buffer.Path, true, buffer.Deleted, version
		file.Delta.SetEdits(history.Narrow(buffer.Before, buffer.Edits))
		file.CountLines(buffer.Before, buffer.Edits)
		if buffer.Deleted {
			file.Added, file.Removed = 0, edits.CountLines(buffer.Before)
		}
	}
	return files, nil
}

// Amend replaces what an entry says of some of its buffers.
func (s *Store) Amend(id string, buffers []BufferChange) error {
	files, err := s.describeBuffers(buffers)
	if err != nil {
		return err
	}
	return s.history.Amend(id, files)
}
