package history

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"emend/edits"
)

// VersionOf names a text by its hash.
func VersionOf(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

// VersionAfter is the version of the text that the changes make of text. It does not build that
// text, which the speed row "1 edit, 10 MB" would feel.
func VersionAfter(text string, changes []edits.Edit) string {
	return VersionOfPieces(edits.Pieces(text, changes))
}

// VersionOfPieces is VersionOf for a text that is in pieces.
func VersionOfPieces(pieces iter.Seq[string]) string {
	hasher := xxh3.New()
	for piece := range pieces {
		_, _ = hasher.WriteString(piece) // it cannot fail
	}
	return fmt.Sprintf("%016x", hasher.Sum64())
}

const versionLength = 16

func isVersion(name string) bool {
	return len(name) == versionLength && strings.Trim(name, "0123456789abcdef") == ""
}

var (
	// ErrCut reports a frame that ends early, which is what a crash leaves of one.
	ErrCut      = errors.New("it is cut short")
	errChecksum = errors.New("its checksum is wrong")
)

// encodeFrame returns the unit of storage: a line with the checksum and the length of the rest, a line of JSON, and
// then the payload. It is in pieces, so that a large payload is not copied.
func encodeFrame(header any, payload ...string) ([]string, error) {
	line, err := json.Marshal(header, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	frame := append([]string{"", string(line) + "\n"}, payload...)
	frame[0] = VersionOfPieces(slices.Values(frame)) + " " + strconv.Itoa(totalLength(frame)) + "\n"
	return frame, nil
}

func totalLength(pieces []string) (length int) {
	for _, piece := range pieces {
		length += len(piece)
	}
	return length
}

func writePieces(file *os.File, pieces []string) error {
	out := bufio.NewWriterSize(file, min(totalLength(pieces), 64<<10))
	for _, piece := range pieces {
		_, _ = out.WriteString(piece) // Flush reports it
	}
	return out.Flush()
}

// decodeFrame checks the first frame of data, decodes its JSON into header, and returns what follows it too.
func decodeFrame(data string, header any) (payload, rest string, err error) {
	line, rest, whole := strings.Cut(data, "\n")
	if !whole {
		return "", "", ErrCut
	}
	checksum, digits, _ := strings.Cut(line, " ")
	size, err := strconv.Atoi(digits)
	if size > len(rest) {
		return "", "", ErrCut
	}
	if err != nil || size < 0 || VersionOf(rest[:size]) != checksum {
		return "", "", errChecksum
	}
	line, payload, _ = strings.Cut(rest[:size], "\n")
	return payload, rest[size:], json.Unmarshal([]byte(line), header)
}

// decodeOnlyFrame is decodeFrame for a file that holds one frame.
func decodeOnlyFrame(data string, header any) (payload string, err error) {
	payload, rest, err := decodeFrame(data, header)
	if err == nil && rest != "" {
		err = errors.New("it goes on after its end")
	}
	return payload, err
}

// encodeEdits returns a line with the start, end and new length of each edit, and then their new texts.
func encodeEdits(changes []edits.Edit) []string {
	var numbers []byte
	pieces := make([]string, 1, 1+len(changes))
	for _, change := range changes {
		for _, number := range [...]int{change.Start, change.End, len(change.New)} {
			numbers = append(strconv.AppendInt(numbers, int64(number), 10), ' ')
		}
		pieces = append(pieces, change.New)
	}
	pieces[0] = string(append(numbers, '\n'))
	return pieces
}

// decodeEdits reads what encodeEdits wrote, for a text of the given length.
func decodeEdits(data string, length int) ([]edits.Edit, error) {
	misfit := fmt.Errorf("a list of edits %w", ErrDamaged)
	line, texts, _ := strings.Cut(data, "\n")
	var numbers []int
	for field := range strings.FieldsSeq(line) {
		number, err := strconv.Atoi(field)
		if err != nil || number < 0 {
			return nil, misfit
		}
		numbers = append(numbers, number)
	}
	var changes []edits.Edit
	for done := 0; len(numbers) >= 3; numbers = numbers[3:] {
		start, end, size := numbers[0], numbers[1], numbers[2]
		if start < done || end < start || end > length || size > len(texts) {
			return nil, misfit
		}
		changes = append(changes, edits.Edit{Start: start, End: end, New: texts[:size]})
		texts, done = texts[size:], end
	}
	if len(numbers) > 0 || texts != "" {
		return nil, misfit
	}
	return changes, nil
}
