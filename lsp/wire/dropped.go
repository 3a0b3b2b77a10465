package wire

import (
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"

	"emend/edits"
)

// ExcerptSize is how much of each end of an unreadable message NewDropped needs.
const ExcerptSize = 8 << 10

// Dropped is what is known of a message that was too large or malformed.
type Dropped struct {
	ID         jsonrpc2.ID // not valid for a notification, or if it was not found
	Method     string
	IsResponse bool
	Excerpt    []byte // the message's two ends
	Cause      *edits.Failure
}

// The envelope's own members stand before or after the one large value, in any order.
var envelope = sync.OnceValues(func() (leading, trailing *regexp.Regexp) {
	const member = `\s*"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[-\w]+)\s*`
	return regexp.MustCompile(`^\s*\{((?:` + member + `,)*)\s*("result"|"error")?`),
		regexp.MustCompile(`((?:,` + member + `)+)\}\s*$`)
})

// NewDropped recovers the id and the method of a message from its first and last bytes.
func NewDropped(head, tail []byte, cause *edits.Failure) Dropped {
	dropped := Dropped{Excerpt: slices.Concat(head, tail), Cause: cause}
	leading, trailing := envelope()
	var members struct {
		ID     any    `json:"id"`
		Method string `json:"method"`
	}
	// A member of the wrong type only leaves us knowing less.
	if found := leading.FindSubmatch(head); found != nil {
		_ = json.Unmarshal(slices.Concat([]byte("{"), found[1], []byte(`"":0}`)), &members)
		dropped.IsResponse = found[2] != nil
	}
	if found := trailing.FindSubmatch(tail); found != nil {
		_ = json.Unmarshal(slices.Concat([]byte(`{"":0`), found[1], []byte("}")), &members)
	}
	dropped.Method = members.Method
	switch id := members.ID.(type) {
	case float64:
		dropped.ID = jsonrpc2.NewNumberID(int64(id))
	case string:
		dropped.ID = jsonrpc2.NewStringID(id)
	}
	return dropped
}
