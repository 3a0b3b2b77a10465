package harness

import (
	"bufio"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
)

// A framing cuts a stream into messages.
type framing struct {
	wrap func(body string) string
	read func(*bufio.Reader) ([]byte, error)
}

var (
	headerFraming = framing{Frame, readFrame}
	lineFraming   = framing{
		func(body string) string { return body + "\n" },
		func(stream *bufio.Reader) ([]byte, error) { return stream.ReadBytes('\n') },
	}
)

// Frame puts an LSP header in front of a body.
func Frame(body string) string {
	return "Content-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body
}

func readFrame(stream *bufio.Reader) ([]byte, error) {
	header, err := textproto.NewReader(stream).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("bad header %q: %w", header, err)
	}
	body := make([]byte, length)
	_, err = io.ReadFull(stream, body)
	return body, err
}
