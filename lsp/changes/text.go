package changes

import "encoding/base64"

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
