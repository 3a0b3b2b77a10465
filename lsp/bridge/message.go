package bridge

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"emend/edits"
	"emend/lsp/wire"
)

const methodCallTool = "tools/call"

// envelope is a message as it comes in. Arguments are set apart in the same pass.
type envelope struct {
	Version string `json:"jsonrpc"`
	ID      any    `json:"id"`
	Method  string `json:"method"`
	Params  *struct {
		Arguments jsontext.Value `json:"arguments"`
		Rest      jsontext.Value `json:",embed"`
	} `json:"params"`
	Result jsontext.Value `json:"result"`
	Error  *struct {
		Code    int64  `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// decodeMessage returns a message without its `arguments`, which only a tool call has here.
func decodeMessage(line []byte) (message jsonrpc.Message, arguments jsontext.Value, _ *fault) {
	var e envelope
	err := json.Unmarshal(line, &e, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		cause := edits.Fail(edits.ValidationFailed, "the line is not well-formed JSON at byte %d: %.200s", syntax.ByteOffset, syntax.Err.Error())
		return nil, nil, faultIn(line, jsonrpc.CodeParseError, cause)
	}
	id, idErr := jsonrpc.MakeID(e.ID)
	number, _ := e.ID.(float64)
	if err != nil || idErr != nil || number != math.Trunc(number) || e.Version != "2.0" || e.Method == "" && e.Result == nil && e.Error == nil {
		cause := edits.Fail(edits.ValidationFailed, `the line is not a JSON-RPC message: an object with "jsonrpc":"2.0", `+
			`a string "method", an object for any "params", and a string or a whole number for any "id"`)
		return nil, nil, faultIn(line, jsonrpc.CodeInvalidRequest, cause)
	}
	if e.Method == "" {
		response := &jsonrpc.Response{ID: id, Result: []byte(e.Result)}
		if e.Error != nil {
			response.Error = &jsonrpc.Error{Code: e.Error.Code, Message: e.Error.Message}
		}
		return response, nil, nil
	}
	request := &jsonrpc.Request{ID: id, Method: e.Method}
	if e.Params != nil {
		request.Params, arguments = []byte(e.Params.Rest), e.Params.Arguments
	}
	return request, arguments, nil
}

// withArguments adds the member to an object that lacks it.
func withArguments(params []byte, arguments string) []byte {
	if len(params) <= len("{}") {
		return []byte(`{"arguments":` + arguments + "}")
	}
	return slices.Concat([]byte(`{"arguments":`+arguments+","), params[1:])
}

// splitBatch returns nothing for a line that is not an array of messages.
func splitBatch(line []byte) []jsontext.Value {
	var messages []jsontext.Value
	if len(line) == 0 || line[0] != '[' || json.Unmarshal(line, &messages, lenient) != nil {
		return nil
	}
	return messages
}

// An outgoing message may have a tool's text, which goes in quotes between head and tail.
type outgoing struct{ head, text, tail []byte }

// encodeMessage encodes a message, making text, if there is any, the content of its result.
func encodeMessage(message jsonrpc.Message, text []byte) (outgoing, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || text == nil || response.Error != nil {
		line, err := jsonrpc.EncodeMessage(message)
		return outgoing{head: line}, err
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(response.Result, &members); err != nil {
		return outgoing{}, err
	}
	delete(members, "content")
	return encodeToolResult(response.ID.Raw(), members, text)
}

func encodeToolResult(id any, members map[string]jsontext.Value, text []byte) (outgoing, error) {
	rest, restErr := encode(members)
	spelledID, idErr := encode(id)
	if err := errors.Join(restErr, idErr); err != nil {
		return outgoing{}, err
	}
	tail := []byte(`"}]`)
	if len(members) > 0 {
		tail = append(tail, ',')
	}
	head := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"`, []byte(spelledID))
	return outgoing{head, text, append(append(tail, rest[1:]...), '}')}, nil
}

const quotedAtOnce = 32 << 10

// write quotes a long text piece by piece, so that the host reads one while the next is made.
func (o outgoing) write(out *bufio.Writer) {
	_, _ = out.Write(o.head) // Flush reports any error
	var quoted []byte
	for text := o.text; len(text) > 0; {
		size := min(len(text), quotedAtOnce)
		for size < len(text) && !utf8.RuneStart(text[size]) {
			size++
		}
		quoted, _ = jsontext.AppendQuote(quoted[:0], text[:size]) // a result is valid UTF-8
		_, _ = out.Write(quoted[1 : len(quoted)-1])
		text = text[size:]
	}
	_, _ = out.Write(o.tail)
}

// A fault is a message that cannot be passed on.
type fault struct {
	wire.Dropped
	code int64
}

func newFault(head, tail []byte, code int64, cause *edits.Failure) *fault {
	return &fault{wire.NewDropped(head, tail, cause), code}
}

// settle returns the answer to a faulty request or, for a faulty response, a failed one in its
// place. A tool call that is too large gets a refusal, since hosts show those to the model.
func (f *fault) settle() (standIn jsonrpc.Message, answer outgoing) {
	var id any
	if number, ok := f.ID.Number(); ok {
		id = float64(number)
	} else if name, ok := f.ID.StringValue(); ok {
		id = name
	}
	problem := &jsonrpc.Error{Code: f.code, Message: fmt.Sprintf("%s: %s", f.Cause.Code, f.Cause.Message)}
	// Plain values cannot fail to encode.
	switch {
	case f.IsResponse:
		awaited, _ := jsonrpc.MakeID(id)
		return &jsonrpc.Response{ID: awaited, Error: problem}, outgoing{}
	case f.Method == methodCallTool && id != nil && f.Cause.Code == edits.LimitExceeded:
		members := map[string]jsontext.Value{"isError": []byte("true"), "resultType": []byte(`"complete"`)}
		answer, _ = encodeToolResult(id, members, Refusal(f.Cause).JSON)
	default:
		answer.head, _ = encode(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": problem.Code, "message": problem.Message}})
	}
	return nil, answer
}
