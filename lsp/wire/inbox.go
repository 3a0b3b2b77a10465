package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"

	"emend/edits"
)

// An inbox is the reading end of a connection, whatever its framing.
type inbox struct {
	in        *bufio.Reader
	limit     atomic.Int64
	onDropped func(Dropped) jsonrpc2.RawMessage
	ended     context.CancelFunc
}

func newInbox(in io.Reader, messageLimit int64) *inbox {
	box := &inbox{in: bufio.NewReaderSize(in, 64<<10), onDropped: func(Dropped) jsonrpc2.RawMessage { return nil }}
	box.limit.Store(messageLimit)
	return box
}

// drop answers a message that could not be read. For a response to one of our own calls it returns
// a failed one instead, so that the call does not wait in vain.
func (box *inbox) drop(ctx context.Context, out jsonrpc2.Stream, dropped Dropped) jsonrpc2.Message {
	result := box.onDropped(dropped)
	problem := jsonrpc2.Errorf(dropped.code, "%s: %s", dropped.Cause.Code, dropped.Cause.Message)
	response := jsonrpc2.NewResponse(dropped.ID, nil, problem)
	switch {
	case dropped.IsResponse:
		return response
	case result != nil && dropped.ID.IsValid():
		response = jsonrpc2.NewResponse(dropped.ID, result, nil)
	}
	_, _ = out.Write(ctx, response) // a broken pipe shows at the next read
	return nil
}

func tooLarge(head, tail []byte, size, limit int64) Dropped {
	cause := edits.Fail(edits.LimitExceeded, "the message has %d bytes; the limit is %d", size, limit)
	return newDropped(head, tail, jsonrpc2.InvalidRequest, cause.Hint("Split the work into smaller calls."))
}

func malformed(message []byte, err error) Dropped {
	code, expected := jsonrpc2.InvalidRequest, "a JSON-RPC 2.0 request or response"
	if errors.Is(err, jsonrpc2.ErrParse) {
		code, expected = jsonrpc2.ParseError, "a well-formed JSON object"
	}
	return newDropped(message, message, code, edits.Fail(edits.ValidationFailed, "the message is not %s", expected))
}
