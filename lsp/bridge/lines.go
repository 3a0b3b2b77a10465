package bridge

import (
	"bufio"
	"bytes"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"emend/edits"
	"emend/lsp/wire"
)

// A lineReader reads lines of any length while holding no more than limit bytes of one.
type lineReader struct {
	in    *bufio.Reader
	limit int64
}

// next returns the next line that is not blank, or a fault for one that is too long.
func (r lineReader) next() ([]byte, *fault, error) {
	for {
		var pieces [][]byte
		var size int64
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var piece []byte
			piece, err = r.in.ReadSlice('\n')
			piece = bytes.TrimSuffix(piece, []byte("\n"))
			if size += int64(len(piece)); size > r.limit && len(pieces) > 2 {
				pieces = [][]byte{pieces[0], pieces[len(pieces)-1]} // the ends tell whom to answer
			}
			pieces = append(pieces, bytes.Clone(piece))
		}
		line := pieces[0]
		if len(pieces) > 1 {
			line = slices.Concat(pieces...)
		}
		if size > r.limit {
			return nil, faultIn(line, jsonrpc.CodeInvalidRequest, TooLarge("the message", r.limit)), nil
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			return line, nil, nil
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// TooLarge is the refusal of an input that is past the limit on messages.
func TooLarge(what string, limit int64) *edits.Failure {
	return edits.Fail(edits.LimitExceeded, "%s has more than the limit of %d bytes", what, limit)
}

func faultIn(line []byte, code int64, cause *edits.Failure) *fault {
	return newFault(line[:min(len(line), wire.ExcerptSize)], line[max(0, len(line)-wire.ExcerptSize):], code, cause)
}
