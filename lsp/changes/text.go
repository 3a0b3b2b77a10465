package changes

import (
	"encoding/base64"
	"regexp"
	"strings"

	"emend/buffers/history"
	"emend/edits"
)

var binaryLine = regexp.MustCompile(`^\(binary file [0-9a-z]+\)\n$`)

// TextOf returns a file's content or, for a binary file, one line that stands for it. A change of
// its bytes is then a hunk like any other.
func TextOf(content string) string {
	if strings.IndexByte(content, 0) >= 0 {
		return "(binary file " + history.VersionOf(content) + ")\n"
	}
	return content
}

// IsBinary reports whether a text stands for a binary file.
func IsBinary(text string) bool { return binaryLine.MatchString(text) }

// ConvertedEnding returns the ending of every line of after, if every line of before had the other one.
func ConvertedEnding(before, after string) string {
	from, to := edits.LineEnding(before), edits.LineEnding(after)
	if from == to || from == "" || edits.WithLineEnding(before, from) != before {
		return ""
	}
	if edits.WithLineEnding(after, to) != after {
		return ""
	}
	return to
}

// A Text is stored in base64, since a file need not be UTF-8.
type Text string

// MarshalText encodes the text.
func (t Text) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(t)), nil
}

// UnmarshalText decodes the text.
func (t *Text) UnmarshalText(data []byte) error {
	decoded, err := base64.StdEncoding.AppendDecode(nil, data)
	*t = Text(decoded)
	return err
}
