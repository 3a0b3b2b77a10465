package history

// This file is what package upgrade needs to write the current format. It alone knows the older ones.

import (
	"errors"
	"os"
	"strconv"
	"strings"
)

// A Conversion is a store that may use a history of an older format. It never prunes, and what it writes is durable
// before it is in place.
type Conversion struct{ *Store }

// OpenConversion touches nothing.
func OpenConversion(home string) Conversion {
	store := Open(home)
	store.isConverting = true
	return Conversion{store}
}

// IsDue reports whether the history has an older format, or is being converted.
func (c Conversion) IsDue() (bool, error) {
	state, err := c.detectFormat()
	return state == formatOlder, err
}

// Stage returns what SetStage was last given, if the conversion has begun.
func (c Conversion) Stage() (string, error) {
	text, err := c.formatText()
	stage, begun := strings.CutPrefix(text, strconv.Itoa(format)+" ")
	if !begun {
		return "", err
	}
	return stage, nil
}

// SetStage makes all that was written durable, and notes in the format file how far the conversion has got. No
// emend, older or not, uses a history while it has a stage.
func (c Conversion) SetStage(stage string) error {
	if err := c.Prepare(); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := syncFolder(c.Path(folder)); err != nil {
			return err
		}
	}
	if err := c.replace(c.Path(formatFile), strings.TrimSpace(strconv.Itoa(format)+" "+stage)+"\n"); err != nil {
		return err
	}
	return syncFolder(c.root)
}

// Finish opens the history to every process.
func (c Conversion) Finish() error {
	if err := c.SetStage(""); err != nil {
		return err
	}
	return os.MkdirAll(c.Path(formatMark), 0o700)
}

// PutEntry writes an entry under the id that it has, without listing it.
func (c Conversion) PutEntry(entry Entry) error {
	frame, err := encodeEntry(entry, true)
	if err != nil {
		return err
	}
	err = c.replace(c.Path(entriesFolder, entry.ID), frame...)
	if IsKeep(entry.ID) {
		err = errors.Join(err, c.replace(c.Path(keepsFolder, entry.ID), frame...))
	}
	return err
}

// PutJournal writes the journal of an unfinished transaction.
func (c Conversion) PutJournal(entry Entry, committed bool) error {
	frame, err := encodeEntry(entry, committed)
	if err != nil {
		return err
	}
	return c.replace(c.Path(journalFolder, entry.ID), frame...)
}

// PutIndex lists the entries, the oldest first.
func (c Conversion) PutIndex(ids []string) error { return c.writeIndex(ids) }

// ListedAt returns the Seq of each sound line of an index file, by its id.
func ListedAt(index string) map[string]int64 {
	origin := tickOf(parseLine(index[:min(lineLength, int64(len(index)))]))
	seqs := map[string]int64{}
	for end, id := range soundLines(index) {
		seqs[id] = origin + end
	}
	return seqs
}

// Decode reads the file of an entry or a journal. With an error it still returns the last state that is whole.
func Decode(data string) (entry Entry, committed bool, err error) { return decodeEntry(data) }

// SetEncodedEdits is SetEdits for edits in their stored form, which all formats share.
func (d *Delta) SetEncodedEdits(data string) { d.edits = []string{data} }

// IDBefore returns an id that sorts just before another, and is always the same.
func IDBefore(id string) string { return idAt(tickOf(id)-1) + id[tickDigits:] }

// KeepIDAfter returns a keep's id that sorts just after another id, and is always the same.
func KeepIDAfter(id string) string { return idAt(tickOf(id)+1) + keepMark + id[tickDigits+1:] }
