package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// A lineStream carries one message on each line, and answers those that it cannot read. Having
// ReadFrame and WriteFrame makes jsonrpc2 take batches too, which MCP 2025-03-26 allows.
type lineStream struct {
	*inbox
	drain func()

	writing sync.Mutex
	out     io.Writer
}

// ReadFrame returns only lines that jsonrpc2 can decode, since any other would end the connection.
func (s *lineStream) ReadFrame(ctx context.Context) ([]byte, int64, error) {
	for {
		line, size, err := s.readLine()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		var failedResponse jsonrpc2.Message
		switch limit := s.limit.Load(); {
		case size > limit:
			failedResponse = s.drop(ctx, s, tooLarge(line, line, size, limit))
		case len(line) > 0:
			problem := checkLine(line)
			if problem == nil {
				return line, size, nil
			}
			failedResponse = s.drop(ctx, s, malformed(line, problem))
		case err != nil:
			s.drain()
			s.ended()
			return nil, 0, err
		}
		if failedResponse != nil {
			return jsonrpc2.AppendMessage(nil, failedResponse), size, nil
		}
	}
}

// readLine returns a line and its size. Of one that is over the limit it keeps only the two ends,
// which tell whom to answer.
func (s *lineStream) readLine() (line []byte, size int64, err error) {
	var pieces [][]byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = s.in.ReadSlice('\n')
		piece = bytes.TrimSuffix(piece, []byte("\n"))
		if size += int64(len(piece)); size > s.limit.Load() && len(pieces) > 2 {
			pieces = [][]byte{pieces[0], pieces[len(pieces)-1]}
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
	return slices.Concat(pieces...), size, err
}

func checkLine(line []byte) (err error) {
	if line[0] == '[' {
		_, err = jsonrpc2.ParseRequests(line)
	} else {
		_, err = jsonrpc2.DecodeMessage(line)
	}
	return err
}

// WriteFrame writes from the caller's goroutine: with one peer, there is nobody else to hold up.
func (s *lineStream) WriteFrame(_ context.Context, frame []byte) (int64, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	written, err := s.out.Write(append(frame, '\n'))
	return int64(written), err
}

func (s *lineStream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	return s.WriteFrame(ctx, jsonrpc2.AppendMessage(nil, message))
}

// Read completes jsonrpc2.Stream. A connection calls ReadFrame in its place.
func (s *lineStream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	return nil, 0, errors.ErrUnsupported
}

func (s *lineStream) Close() error { return nil }
