package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"

	"emend/edits"
)

// A frame that announces more than this is taken to be lying, and its body is not waited for.
const believableLength = 1 << 30

// A stream reads frames, and answers those that it cannot read.
type stream struct {
	*outbox
	in        *bufio.Reader
	limit     atomic.Int64
	onDropped func(Dropped) jsonrpc2.RawMessage
	ended     context.CancelFunc
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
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
func (s *stream) next(ctx context.Context) (jsonrpc2.Message, error) {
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
		cause := edits.Fail(edits.LimitExceeded, "the message has %d bytes; the limit is %d", length, limit)
		return s.drop(ctx, NewDropped(head, tail, cause.Hint("Split the work into smaller calls.")), jsonrpc2.InvalidRequest), nil
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err == nil {
		return message, nil
	}
	code, problem := jsonrpc2.InvalidRequest, "a JSON-RPC 2.0 request or response"
	if errors.Is(err, jsonrpc2.ErrParse) {
		code, problem = jsonrpc2.ParseError, "a well-formed JSON object"
	}
	head := body[:min(len(body), ExcerptSize)]
	tail := body[max(0, len(body)-ExcerptSize):]
	return s.drop(ctx, NewDropped(head, tail, edits.Fail(edits.ValidationFailed, "the message is not %s", problem)), code), nil
}

// readHeader returns the length of the next body. It finds a header again after any garbage,
// such as the rest of a body whose length was wrong: JSON strings hold no raw line breaks.
func (s *stream) readHeader(ctx context.Context) (int64, error) {
	const name = "content-length:"
	length, garbage := int64(-1), false
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		spelled := line
		line = bytes.ToLower(bytes.TrimSpace(line))
		at := bytes.LastIndex(line, []byte(name))
		if at >= 0 {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(line[at+len(name):])), 10, 64); err != nil {
				length = -1
			}
		}
		if len(line) == 0 && length >= 0 {
			return length, nil
		}
		bad := at > 0 || length < 0 && len(line) > 0 && !bytes.HasPrefix(line, []byte("content-type:"))
		if !bad {
			continue
		}
		dropped := Dropped{Excerpt: spelled, Cause: edits.Fail(edits.ValidationFailed, "a message must begin with a valid Content-Length header")}
		if !garbage {
			garbage = true
			s.drop(ctx, dropped, jsonrpc2.ParseError)
		} else if s.onDropped != nil {
			s.onDropped(dropped) // one answer is enough, but any line may be the body
		}
	}
}

// skip passes over a body and returns its two ends.
func (s *stream) skip(length int64) (head, tail []byte, err error) {
	head = make([]byte, min(length, ExcerptSize))
	tail = make([]byte, min(length-int64(len(head)), ExcerptSize))
	if _, err = io.ReadFull(s.in, head); err == nil {
		_, err = s.in.Discard(int(length) - len(head) - len(tail))
	}
	if err == nil {
		_, err = io.ReadFull(s.in, tail)
	}
	if length <= 2*ExcerptSize {
		tail = append(bytes.Clone(head), tail...)
	}
	return head, tail, err
}

// drop answers a message that could not be read. A response to one of our own calls is
// returned as a failed one instead, so that the call does not wait in vain.
func (s *stream) drop(ctx context.Context, dropped Dropped, code jsonrpc2.Code) jsonrpc2.Message {
	var result jsonrpc2.RawMessage
	if s.onDropped != nil {
		result = s.onDropped(dropped)
	}
	response := jsonrpc2.NewResponse(dropped.ID, nil, jsonrpc2.Errorf(code, "%s: %s", dropped.Cause.Code, dropped.Cause.Message))
	switch {
	case dropped.IsResponse:
		return response
	case result != nil && dropped.ID.IsValid():
		response = jsonrpc2.NewResponse(dropped.ID, result, nil)
	}
	_, _ = s.Write(ctx, response) // a broken pipe shows at the next read
	return nil
}
