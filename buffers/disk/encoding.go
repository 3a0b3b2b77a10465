package disk

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"emend/edits"
)

// An Encoding is what a file's bytes prove about it. Nothing is guessed.
type Encoding int

// The encodings.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
	Legacy // not UTF-8: its ASCII is text, and its other bytes are kept as they are
)

var marks = [...]string{UTF8BOM: "\xef\xbb\xbf", UTF16LE: "\xff\xfe", UTF16BE: "\xfe\xff", Legacy: ""}

var utf16 = map[Encoding]encoding.Encoding{
	UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func decode(raw string) (string, Encoding, error) {
	kind := UTF8
	for _, marked := range []Encoding{UTF8BOM, UTF16LE, UTF16BE} {
		if strings.HasPrefix(raw, marks[marked]) {
			kind = marked
		}
	}
	body := raw[len(marks[kind]):]
	text := body
	if codec := utf16[kind]; codec != nil {
		text, _ = codec.NewDecoder().String(body) // it replaces what it cannot decode
		if again, _ := codec.NewEncoder().String(text); again != body {
			return "", 0, errors.New("starts with the byte order mark of UTF-16, but is not valid UTF-16")
		}
	}
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return "", 0, errors.New("holds NUL bytes: it is binary, UTF-32, or UTF-16 without a byte order mark")
	case utf8.ValidString(text):
		return text, kind, nil
	}
	return raw, Legacy, nil
}

// A content is the bytes of a file, in pieces, so that a large one is never copied whole.
type content = iter.Seq[string]

func whole(raw string) content { return slices.Values([]string{raw}) }

// edited returns the bytes that the file has after the changes to its text.
func (f *File) edited(changes []edits.Edit) content {
	if codec := utf16[f.Encoding]; codec != nil {
		body, _ := codec.NewEncoder().String(edits.Apply(f.Text, changes)) // it takes all of Unicode
		return whole(marks[f.Encoding] + body)
	}
	return func(yield func(string) bool) {
		more, done := yield(marks[f.Encoding]), 0
		for _, change := range changes {
			more = more && yield(f.Text[done:change.Start]) && yield(change.New)
			done = change.End
		}
		_ = more && yield(f.Text[done:])
	}
}

// checkEncoding refuses changes that would leave a file that cannot be read back as it was meant.
func (f *File) checkEncoding(changes []edits.Edit) *edits.Failure {
	for _, change := range changes {
		if strings.IndexByte(change.New, 0) >= 0 {
			return edits.Fail(edits.InvalidEncoding, "the new text for %s holds a NUL character, which would make it a binary file", f.Path).
				Hint(`Write it as an escape, such as \0.`)
		}
		if f.Encoding != Legacy && !utf8.ValidString(change.New) {
			return edits.Fail(edits.InvalidEncoding, "the new text for %s is not UTF-8", f.Path)
		}
	}
	if f.Encoding == Legacy && !slices.Equal(beyondASCII(whole(f.Text)), beyondASCII(f.edited(changes))) {
		return edits.Fail(edits.InvalidEncoding, "%s is not UTF-8 and emend guesses no encoding, so only its ASCII text can be changed, and only to ASCII", f.Path)
	}
	return nil
}

func beyondASCII(pieces content) (others []byte) {
	for piece := range pieces {
		for _, c := range []byte(piece) {
			if c >= utf8.RuneSelf {
				others = append(others, c)
			}
		}
	}
	return others
}
