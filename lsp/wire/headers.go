package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"go.lsp.dev/jsonrpc2"

	"emend/edits"
)

// A frame that announces more than this is taken to be lying, and its body is not waited for.
const believableLength = 1 << 30

// A headerStream carries messages behind Content-Length headers, and answers those that it cannot read.
type headerStream struct {
	*inbox
	*outbox
}

func (s *headerStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, err := s.next(ctx)
		if err != nil {
			s.ended()
			return nil, 0, err
		}
		if message != nil {
			return message, 0, nil
		}
	}
}

// next reads one frame. It returns no message for one that was dropped.
func (s *headerStream) next(ctx context.Context) (jsonrpc2.Message, error) {
	length, err := s.readHeader(ctx)
	if err != nil {
		return nil, err
	}
	if limit := s.limit.Load(); length > limit {
		var head, tail []byte
		if length <= max(believableLength, 2*limit) {
			if head, tail, err = s.skip(length); err != nil {
				return nil, err
			}
		}
		return s.drop(ctx, s, tooLarge(head, tail, length, limit)), nil
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return s.drop(ctx, s, malformed(body, err)), nil
	}
	return message, nil
}

// readHeader returns the length of the next body. It finds a header again after any garbage,
// such as the rest of a body whose length was wrong: JSON strings hold no raw line breaks.
func (s *headerStream) readHeader(ctx context.Context) (int64, error) {
	const name = "content-length:"
	length, answered := int64(-1), false
	for {
		spelled, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		line := bytes.ToLower(bytes.TrimSpace(spelled))
		at := bytes.LastIndex(line, []byte(name))
		if at >= 0 {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(line[at+len(name):])), 10, 64); err != nil {
				length = -1
			}
		}
		if len(line) == 0 && length >= 0 {
			return length, nil
		}
		isExpected := length >= 0 || len(line) == 0 || bytes.HasPrefix(line, []byte("content-type:"))
		if isExpected && at <= 0 {
			continue
		}
		cause := edits.Fail(edits.ValidationFailed, "a message must begin with a valid Content-Length header")
		garbage := Dropped{Excerpt: spelled, Cause: cause, code: jsonrpc2.ParseError}
		if answered {
			s.onDropped(garbage) // one answer is enough, but any line may be the body
		} else {
			s.drop(ctx, s, garbage)
		}
		answered = true
	}
}

// skip passes over a body and returns its two ends.
func (s *headerStream) skip(length int64) (head, tail []byte, err error) {
	head = make([]byte, min(length, excerptSize))
	tail = make([]byte, min(length-int64(len(head)), excerptSize))
	if _, err = io.ReadFull(s.in, head); err == nil {
		_, err = s.in.Discard(int(length) - len(head) - len(tail))
	}
	if err == nil {
		_, err = io.ReadFull(s.in, tail)
	}
	if length <= 2*excerptSize {
		tail = append(bytes.Clone(head), tail...)
	}
	return head, tail, err
}
