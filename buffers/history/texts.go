package history

// A text is stored under its version, which is its checksum: whole, or as a delta with the edits that lead to it from
// another text. A file's time stamp says when the text was last needed, which is what pruning goes by.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"emend/edits"
	"emend/edits/diff"
)

const (
	// longestChain bounds how many deltas must be applied to get a text back.
	longestChain = 64
	// endlessChain is the length at which a chain is taken for a cycle. It is far above longestChain, since two
	// writers that put one text at once may leave it deeper than one of them knows.
	endlessChain = 64 * longestChain
	// deltaMark starts a delta. A whole text that starts so is told from one by its hash.
	deltaMark = "\x00from "
	// smallText is the size up to which a whole text takes one block of the disk, as a delta would.
	smallText = 4 << 10
)

// A storedText is a text that is known to be in the history.
type storedText struct {
	version, text string
	depth         int // the deltas between it and a whole text
}

// Text returns the text of a version, checked against its hash. The error is ErrNotFound or ErrDamaged, unless the
// system fails.
func (s *Store) Text(version string) (string, error) {
	if stored, found := s.recent.get(version); found {
		return stored.text, nil
	}
	stored, err := s.loadText(version)
	if err == nil {
		s.recent.add(stored)
	}
	return stored.text, err
}

// loadText reads a text from the disk. However long its chain of deltas, it copies and hashes the text once.
func (s *Store) loadText(version string) (storedText, error) {
	base, deltas, err := s.readChain(version)
	if err != nil || len(deltas) == 0 {
		return base, err
	}
	pieces := []string{base.text}
	for _, encoded := range slices.Backward(deltas) {
		changes, err := decodeEdits(encoded, totalLength(pieces))
		if err != nil {
			return storedText{}, s.damagedText(version)
		}
		pieces = applyToPieces(pieces, changes)
	}
	text := strings.Join(pieces, "")
	if VersionOf(text) != version {
		return storedText{}, s.damagedText(version)
	}
	return storedText{version, text, base.depth + len(deltas)}, nil
}

func (s *Store) damagedText(version string) error {
	return fmt.Errorf("the history's text %s %w", s.Path(textsFolder, version), ErrDamaged)
}

// readChain follows deltas, the newest first, back to a text that is whole or in memory.
func (s *Store) readChain(version string) (base storedText, deltas []string, err error) {
	for isVersion(version) {
		if base, found := s.recent.get(version); found {
			return base, deltas, nil
		}
		data, err := readFile(s.Path(textsFolder, version))
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil || VersionOf(data) == version {
			return storedText{version: version, text: data}, deltas, s.Failure(err)
		}
		from, encoded, isDelta := parseDelta(data)
		if !isDelta && len(data) > smallText { // it may be a backup too
			if text, found := TrimAppended(data, version); found {
				return storedText{version: version, text: text}, deltas, nil
			}
		}
		if !isDelta || len(deltas) == endlessChain {
			return storedText{}, nil, s.damagedText(version)
		}
		version, deltas = from, append(deltas, encoded)
	}
	return storedText{}, nil, fmt.Errorf("the text %.40q %w", version, ErrNotFound)
}

// TrimAppended returns the start of data that has the given version. A backup grows if a program had the file open
// for appending as it was replaced. Nothing says how long it was, so each length is tried.
func TrimAppended(data, version string) (text string, found bool) {
	if VersionOf(data) == version {
		return data, true
	}
	wanted, err := strconv.ParseUint(version, 16, 64)
	if err != nil {
		return "", false
	}
	hasher := xxh3.New()
	for length := range len(data) {
		if hasher.Sum64() == wanted {
			return data[:length], true
		}
		_, _ = hasher.WriteString(data[length : length+1]) // it cannot fail
	}
	return "", false
}

// applyToPieces is edits.Apply for a text that is in pieces, which it consumes. The changes must fit the text.
func applyToPieces(pieces []string, changes []edits.Edit) (result []string) {
	done := 0
	advance := func(to int, keeps bool) {
		for done < to {
			size := min(len(pieces[0]), to-done)
			if keeps {
				result = append(result, pieces[0][:size])
			}
			if pieces[0], done = pieces[0][size:], done+size; pieces[0] == "" {
				pieces = pieces[1:]
			}
		}
	}
	for _, change := range changes {
		advance(change.Start, true)
		advance(change.End, false)
		result = append(result, change.New)
	}
	return append(result, pieces...)
}

// parseDelta returns the version that a delta starts from, and its encoded edits.
func parseDelta(data string) (from, encoded string, isDelta bool) {
	rest, isDelta := strings.CutPrefix(data, deltaMark)
	if !isDelta {
		return "", "", false
	}
	from, encoded, _ = strings.Cut(rest, "\n")
	return from, encoded, isVersion(from)
}

// renew marks a text as needed now, and returns it if the history holds it intact.
func (s *Store) renew(version string) (storedText, error) {
	if !isVersion(version) || touch(s.Path(textsFolder, version)) != nil {
		return storedText{}, ErrNotFound
	}
	if stored, found := s.recent.get(version); found {
		return stored, nil
	}
	stored, err := s.loadText(version)
	if err != nil {
		return storedText{}, ErrDamaged
	}
	s.recent.add(stored)
	return stored, nil
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

// PutText stores a text, as a delta if it resembles one that this process has just handled.
func (s *Store) PutText(text string) (version string, err error) {
	version = VersionOf(text)
	_, err = s.renew(version)
	if errors.Is(err, ErrNotFound) {
		if like, found := s.recent.similar(text); found {
			return version, s.PutEdited(version, like.version, diff.Lines(like.text, text), text)
		}
	}
	if err != nil {
		err = s.putText(storedText{version: version, text: text}, text)
	}
	return version, err
}

// PutEdited stores the text that the changes make of the text from, as a delta if it can.
func (s *Store) PutEdited(version, from string, changes []edits.Edit, text string) error {
	if !isVersion(version) {
		return s.Failure(fmt.Errorf("%.40q is not a version", version))
	}
	_, err := s.renew(version)
	if err == nil {
		return nil
	}
	// A damaged text is written whole, since from may itself be a delta that starts from it.
	if errors.Is(err, ErrNotFound) && len(text) > smallText {
		base, err := s.renew(from)
		if err == nil && base.depth < longestChain && edits.Size(len(base.text), changes) == len(text) {
			delta := append([]string{deltaMark + from + "\n"}, encodeEdits(Narrow(base.text, changes))...)
			if totalLength(delta) < len(text)/2 {
				return s.putText(storedText{version, text, base.depth + 1}, delta...)
			}
		}
	}
	return s.putText(storedText{version: version, text: text}, text)
}

func (s *Store) putText(stored storedText, data ...string) error {
	if err := s.put(s.Path(textsFolder, stored.version), data...); err != nil {
		return err
	}
	s.recent.add(stored)
	s.pruneIfDue(int64(totalLength(data)))
	return nil
}

// Narrow returns changes with the same effect, in which a word of a very long line does not cost the whole line.
func Narrow(text string, changes []edits.Edit) []edits.Edit {
	hasLongLines := func(change edits.Edit) bool {
		return len(change.New) > smallText && len(change.New)/edits.CountLines(change.New) > smallText
	}
	if slices.ContainsFunc(changes, hasLongLines) {
		return diff.Words(text, changes)
	}
	return changes
}

// ShareBackup gives a backup a second name among the texts, so that putting its text later copies nothing. The
// backup's bytes must be the text. Where there are no hard links, nothing happens.
func (s *Store) ShareBackup(backupPath, version, text string) {
	if len(text) <= smallText || strings.HasPrefix(text, deltaMark) { // once it has grown, it would pass for a delta
		return
	}
	path := s.Path(textsFolder, version)
	if os.Link(backupPath, path) == nil {
		_ = touch(path) // its time is still that of the user's file
		s.recent.add(storedText{version: version, text: text})
	}
}
