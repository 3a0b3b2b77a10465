package wire

import (
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"emend/edits"
)

// excerptSize is how much is kept of each end of a message that cannot be read.
const excerptSize = 8 << 10

// Dropped is what is known of a message that was too large or malformed.
type Dropped struct {
	ID         jsonrpc2.ID // not valid for a notification, or if it was not found
	Method     string
	IsResponse bool
	Excerpt    []byte // the message's two ends
	Cause      *edits.Failure

	code jsonrpc2.Code
}

// No parser takes a message whose middle is missing or broken. These patterns find its small
// members, which stand before or after the one large value, in any order.
var smallMembers = sync.OnceValues(func() (leading, trailing *regexp.Regexp) {
	const member = `\s*"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[-\w]+)\s*`
	return regexp.MustCompile(`^\s*\{((?:` + member + `,)*)\s*("result"|"error")?`),
		regexp.MustCompile(`((?:,` + member + `)+)\}\s*$`)
})

// newDropped recovers the id and the method of a message from its first and last bytes.
func newDropped(head, tail []byte, code jsonrpc2.Code, cause *edits.Failure) Dropped {
	head, tail = head[:min(len(head), excerptSize)], tail[max(0, len(tail)-excerptSize):]
	dropped := Dropped{Excerpt: slices.Concat(head, tail), Cause: cause, code: code}
	leading, trailing := smallMembers()
	var members struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	// A member of the wrong type only leaves us knowing less.
	if found := leading.FindSubmatch(head); found != nil {
		_ = json.Unmarshal(slices.Concat([]byte("{"), found[1], []byte(`"":0}`)), &members)
		dropped.IsResponse = found[2] != nil
	}
	if found := trailing.FindSubmatch(tail); found != nil {
		_ = json.Unmarshal(slices.Concat([]byte(`{"":0`), found[1], []byte("}")), &members)
	}
	dropped.ID, dropped.Method = ParseID(members.ID), members.Method
	return dropped
}
