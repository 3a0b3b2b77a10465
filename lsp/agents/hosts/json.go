package hosts

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient takes what hosts really send, such as half a surrogate pair in a command's output.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type object = map[string]any

// Encode returns plain values as JSON for people to read.
func Encode(value any) string {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), Lenient)
	if err != nil {
		panic(err)
	}
	return string(data) + "\n"
}
