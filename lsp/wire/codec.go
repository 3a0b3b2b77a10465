package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// lspCodec knows the LSP's union types, and passes raw JSON through untouched.
type lspCodec struct{}

func (lspCodec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

func (lspCodec) Unmarshal(data []byte, value any) error {
	if raw, ok := value.(*jsonrpc2.RawMessage); ok {
		*raw = data
		return nil
	}
	return protocol.Unmarshal(data, value)
}

// lenient lets a command's arguments through as they came, so that the refusal of bad ones can
// name the argument.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type plainCodec struct{}

// Marshal sorts the members of maps, so that a host's cache of a prompt with the tool list stays valid.
func (plainCodec) Marshal(value any) ([]byte, error) {
	return json.Marshal(value, lenient, json.Deterministic(true))
}

func (plainCodec) Unmarshal(data []byte, value any) error {
	return json.Unmarshal(data, value, lenient)
}

// Params decodes a request's parameters, if it has any. Its error can be sent as the answer.
func Params[T any](request *jsonrpc2.Request) (params T, err error) {
	if len(request.Params()) == 0 {
		return params, nil
	}
	if err := json.Unmarshal(request.Params(), &params, lenient); err != nil {
		return params, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s: %.300v", request.Method(), err)
	}
	return params, nil
}

// ParseID reads the id of a request without rounding it. Anything else gives the invalid ID.
func ParseID(value jsontext.Value) jsonrpc2.ID {
	var name string
	var number int64
	switch {
	case value.Kind() == '"' && json.Unmarshal(value, &name) == nil:
		return jsonrpc2.NewStringID(name)
	case value.Kind() == '0' && json.Unmarshal(value, &number) == nil:
		return jsonrpc2.NewNumberID(number)
	}
	return jsonrpc2.ID{}
}
