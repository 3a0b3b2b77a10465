package bridge

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/wire"
)

// The socket's methods. A connection carries one call at a time, so none of them needs to say
// which, and a caller that dies cancels its call just by doing so.
const (
	methodPing    = "ping"    // → null
	methodUnsaved = "unsaved" // paths → the dirty ones
	methodRun     = "run"     // runParams → Reply
	methodCancel  = "cancel"  // notification

	// From the server to the caller:
	methodQueued  = "queued"  // notification: Caller.Queued
	methodWaiting = "waiting" // notification: Caller.Waiting
	methodReview  = "review"  // reviewParams → reviewAnswer, or null if nobody can be asked
)

type runParams struct {
	Caller    command.Caller `json:"caller"`
	Command   string         `json:"command"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
}

// reviewParams is a review without the files' whole texts, which only an editor shows.
type reviewParams struct {
	Title       string   `json:"title"`
	Explanation string   `json:"explanation"`
	Warnings    []string `json:"warnings"`
	Diff        string   `json:"diff"`
}

// A reviewAnswer is the verdict, or why there is none.
type reviewAnswer struct {
	Verdict command.Verdict `json:"verdict"`
	Code    edits.Code      `json:"code"`
	Message string          `json:"message"`
}

// A Reply is a command's result, still encoded: most callers only pass it on.
type Reply struct {
	Refusal edits.Code     `json:"refusal,omitzero"` // empty for a success
	JSON    jsontext.Value `json:"result"`
}

func replyOf(result *command.Result) Reply {
	return Reply{result.ErrorCode, result.JSON()}
}

// Refusal returns the reply for an error.
func Refusal(err error) Reply { return replyOf(command.Refusal(err)) }

// Result decodes the reply.
func (r Reply) Result() (*command.Result, error) {
	var result command.Result
	return &result, json.Unmarshal(r.JSON, &result, lenient)
}

// lenient leaves it to command.Parse to judge the arguments that a message carries.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func encode(value any) (jsonrpc2.RawMessage, error) { return json.Marshal(value, lenient) }

func decodeParams(request *jsonrpc2.Request, into any) error {
	if err := json.Unmarshal(request.Params(), into, lenient); err != nil {
		return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s: %v", request.Method(), err)
	}
	return nil
}

func call(ctx context.Context, conn *wire.Conn, method string, params, result any) error {
	encoded, err := encode(params)
	if err != nil {
		return err
	}
	var answer jsonrpc2.RawMessage
	if _, err := conn.Call(ctx, method, encoded, &answer); err != nil || len(answer) == 0 {
		return err
	}
	return json.Unmarshal(answer, result, lenient)
}
