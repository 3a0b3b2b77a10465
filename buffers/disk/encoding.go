package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"emend/edits"
)

// An Encoding is what a file's bytes prove about it. Nothing is guessed.
type Encoding int

// The encodings. The history stores their numbers.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
	Legacy // not UTF-8: its ASCII is text, and its other bytes are kept as they are
	Binary // not text: it can be moved, deleted and restored, but not edited
)

var marks = [...]string{UTF8BOM: "\xef\xbb\xbf", UTF16LE: "\xff\xfe", UTF16BE: "\xfe\xff", Binary: ""}

var utf16 = map[Encoding]encoding.Encoding{
	UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// decode returns the text in some bytes. With an error they are Binary, and come back as they are.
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
			return raw, Binary, errors.New("starts with the byte order mark of UTF-16, but is not valid UTF-16")
		}
	}
	switch {
	case strings.IndexByte(text, 0) >= 0:
		return raw, Binary, errors.New("holds NUL bytes: it is binary, UTF-32, or UTF-16 without a byte order mark")
	case utf8.ValidString(text):
		return text, kind, nil
	}
	return raw, Legacy, nil
}

// encode is the inverse of decode. Like that, it leaves what is not UTF-8 text as it is.
func encode(text string, kind Encoding) string {
	if marks[kind] == "" || strings.IndexByte(text, 0) >= 0 || !utf8.ValidString(text) {
		return text
	}
	if codec := utf16[kind]; codec != nil {
		text, _ = codec.NewEncoder().String(text) // it takes all of Unicode
	}
	return marks[kind] + text
}

// hasMark reports whether the file starts with a byte order mark. Without one, its Text is its bytes.
func (f *File) hasMark() bool { return marks[f.Encoding] != "" }

// A content is the bytes of a file, in pieces, so that a large one is never copied whole.
type content = iter.Seq[string]

func whole(raw string) content { return slices.Values([]string{raw}) }

// edited returns the bytes that the file has after the changes to its text.
func (f *File) edited(changes []edits.Edit) content {
	if utf16[f.Encoding] != nil {
		return whole(encode(edits.Apply(f.Text, changes), f.Encoding))
	}
	return func(yield func(string) bool) {
		if yield(marks[f.Encoding]) {
			edits.Pieces(f.Text, changes)(yield)
		}
	}
}

// checkEncoding refuses changes that would leave a file that cannot be read back as it was meant.
func (f *File) checkEncoding(changes []edits.Edit) *edits.Failure {
	if f.Encoding == Binary && len(changes) > 0 {
		return edits.Fail(edits.InvalidEncoding, "%s is binary, so it can be moved or deleted but not edited", f.Path)
	}
	for _, change := range changes {
		if strings.IndexByte(change.New, 0) >= 0 {
			return edits.Fail(edits.InvalidEncoding,
				"the new text for %s holds a NUL character, which would make it a binary file", f.Path).
				Hint(`Write it as an escape, such as \0.`)
		}
		if f.Encoding != Legacy && !utf8.ValidString(change.New) {
			return edits.Fail(edits.InvalidEncoding, "the new text for %s is not UTF-8", f.Path)
		}
	}
	if f.Encoding == Legacy && !slices.Equal(beyondASCII(whole(f.Text)), beyondASCII(f.edited(changes))) {
		return edits.Fail(edits.InvalidEncoding, "%s is not UTF-8 and emend guesses no encoding, "+
			"so only its ASCII text can be changed, and only to ASCII", f.Path)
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

// Holds reports whether a buffer has the file's text, but for what editors change as they load one: line endings,
// an empty file as one empty line, and the bytes beyond ASCII of a file that is not UTF-8.
func (f *File) Holds(bufferText string) bool {
	if f.Encoding == Binary {
		return false
	}
	if f.Text == bufferText {
		return true
	}
	text, buffer := f.comparable(f.Text), f.comparable(bufferText)
	return text == buffer || text == "" && buffer == "\n"
}

func (f *File) comparable(text string) string {
	if f.Encoding == Legacy {
		text = string(slices.DeleteFunc([]byte(text), func(c byte) bool { return c >= utf8.RuneSelf }))
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Digest returns the SHA-256 of the file's bytes, in hex.
func (f *File) Digest() string { return digestOf(f.edited(nil)) }

func digestOf(pieces content) string {
	hasher := sha256.New()
	for piece := range pieces {
		_, _ = hasher.Write(unsafe.Slice(unsafe.StringData(piece), len(piece))) // it only reads, and cannot fail
	}
	return hex.EncodeToString(hasher.Sum(nil))
}
