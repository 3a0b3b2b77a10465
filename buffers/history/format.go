package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"emend/edits"
)

// format is the version of everything under the history's folder.
const format = 3

// A formatState is what a history's format file, and failing that its folder, says of it.
type formatState int

const (
	formatAbsent formatState = iota // the history has not been started
	formatCurrent
	formatDamaged // the folder is of the current format, and the file does not say so
	formatOlder   // or a conversion is under way
)

// detectFormat refuses a later format. It costs one small read if the format is the current one.
func (s *Store) detectFormat() (formatState, error) {
	text, err := s.formatText()
	if err != nil {
		return 0, err
	}
	if text == strconv.Itoa(format) {
		return formatCurrent, nil
	}
	first, _, _ := strings.Cut(text, " ")
	if number, err := strconv.Atoi(first); err == nil && number > format {
		return 0, edits.Fail(edits.WriteFailed,
			"%s says that the history has format %.20q, and this emend knows only formats up to %d",
			s.Path(formatFile), text, format).
			Hint("Ask the user to upgrade emend or, if that is the latest, to delete the folder.")
	}
	isUsed := text != "" || hasNames(s.Path(entriesFolder)) || hasNames(s.Path(journalFolder))
	_, err = os.Lstat(s.Path(formatMark))
	isMarked := err == nil
	if !isUsed && !isMarked {
		return formatAbsent, nil
	}
	// Another process may have started the history meanwhile. It writes the format before all of these.
	again, err := s.formatText()
	switch {
	case err != nil || again == strconv.Itoa(format):
		return formatCurrent, err
	case isMarked:
		return formatDamaged, nil
	}
	return formatOlder, nil
}

func (s *Store) formatText() (string, error) {
	data, err := readFile(s.Path(formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(data), s.Failure(err)
}

func hasNames(path string) bool {
	folder, err := openFile(path)
	if err != nil {
		return false
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(1)
	return len(names) > 0
}

// readFormat refuses any history that is not of the current format, unless the store is converting it.
func (s *Store) readFormat() (formatState, error) {
	if s.isConverting {
		return formatOlder, nil
	}
	state, err := s.detectFormat()
	if state == formatOlder {
		err = edits.Fail(edits.WriteFailed, "the history in %s has an older format, and is not yet converted", s.root).
			Hint("Ask the user to run `emend doctor`, which converts it or says why it cannot.")
	}
	s.isReadable.Store(err == nil)
	return state, err
}

// checkFormat is readFormat for a read that is too small to pay for it each time.
func (s *Store) checkFormat() error {
	if s.isReadable.Load() {
		return nil
	}
	_, err := s.readFormat()
	return err
}

func (s *Store) damagedFormat() error {
	return fmt.Errorf("%s %w: it does not say %d", s.Path(formatFile), ErrDamaged, format)
}
