package command

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
	"emend/edits/match"
)

// mostListItems bounds the memory that decoding takes, before the settings' limits are applied.
const mostListItems = 200_000

// A Request is a command with checked arguments.
type Request struct {
	command *Command
	steps   []step
	options
	several       bool // the result lists its files
	opensFile     bool // a closed file is opened in the editor, so that undo works there
	offset, limit int
	transactionID string
}

// A step is what a call asks of one file. Steps apply in order.
type step struct {
	path        string
	source      string // the file that path is copied from or, with deletes, moved from
	baseVersion string
	count       int // of edits

	find       func(text string, options match.Options) ([]edits.Edit, []match.Outcome, error)
	content    *string // the whole text, in place of find
	creates    bool    // the file must not exist
	mayCreate  bool    // or need not
	deletes    bool
	executable *bool
	revert     func(*file) error // in place of all the above, for undo
}

// A stepError is a failure of one step.
type stepError struct {
	error
	index int
	path  string
}

func (e stepError) Unwrap() error { return e.error }

// Parse checks the arguments of a command. It does not keep the bytes.
func Parse(name string, data []byte) (*Request, error) {
	return parse(name, func(arguments any, options json.Options) error {
		if len(data) == 0 {
			return nil
		}
		return json.Unmarshal(data, arguments, options)
	})
}

// ParseNext is Parse for the next value of a decoder, which saves a pass over a large text.
func ParseNext(name string, decoder *jsontext.Decoder) (*Request, error) {
	return parse(name, func(arguments any, options json.Options) error {
		return json.UnmarshalDecode(decoder, arguments, options)
	})
}

func parse(name string, decode func(arguments any, options json.Options) error) (*Request, error) {
	index := slices.IndexFunc(Table, func(command Command) bool { return command.Name == name })
	if index < 0 {
		var names []string
		for _, command := range Table {
			names = append(names, command.Name)
		}
		return nil, invalid("there is no command %.80q; the commands are %s", name, strings.Join(names, ", "))
	}
	request := &Request{command: &Table[index]}
	arguments := request.command.arguments()
	// Matching names without regard to case also ignores "_", and so accepts camelCase.
	if err := decode(arguments, json.JoinOptions(json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))); err != nil {
		return nil, explain(err, request.command)
	}
	if err := arguments.fill(request); err != nil {
		return nil, err
	}
	if request.BaseVersion != "" && name != "undo" {
		if len(request.steps) != 1 {
			return nil, invalid("base_version is the version of one file, but the call has %d", len(request.steps)).
				Hint("Give each entry of multi_edit_files its own base_version.")
		}
		request.steps[0].baseVersion = request.BaseVersion
	}
	return request, nil
}

// A list is a slice that refuses to grow past mostListItems as it is decoded.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*[]T)(l))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		if len(*l) == mostListItems {
			return edits.Fail(edits.LimitExceeded, "a list has more than %d items, far past the limit on edits and files in a call", mostListItems)
		}
		*l = append(*l, *new(T))
		if err := json.UnmarshalDecode(decoder, &(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// Paths returns the files that the request names, as the caller spelled them.
func (r *Request) Paths() []string {
	var paths []string
	for _, s := range r.steps {
		paths = append(paths, s.path)
		if s.source != "" {
			paths = append(paths, s.source)
		}
	}
	return paths
}

// explain turns a decoding error into a refusal that names the argument and never echoes a value.
func explain(err error, command *Command) error {
	if failure, ok := errors.AsType[*edits.Failure](err); ok {
		return failure
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return invalid("%s: bad JSON at byte %d: %.200s", argumentName(syntax.JSONPointer), syntax.ByteOffset, syntax.Err.Error())
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return invalid("the arguments are not valid JSON: %.200s", err.Error())
	}
	name := argumentName(semantic.JSONPointer)
	if errors.Is(semantic.Err, json.ErrUnknownName) {
		known := schemaOf(semantic.GoType).PropertyOrder
		return invalid("%s has no argument %s", command.Name, name).Hint("Known here: " + strings.Join(known, ", ") + ".")
	}
	wanted := map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Slice: "an array", reflect.Struct: "an object",
	}[semantic.GoType.Kind()]
	given := map[jsontext.Kind]string{'"': "a string", '0': "this number", 't': "true", 'f': "false", '[': "an array", '{': "an object"}[semantic.JSONKind]
	return invalid("%s must be %s, not %s", name, wanted, given)
}

// argumentName spells /edits/0/old_string as edits[0].old_string.
func argumentName(pointer jsontext.Pointer) string {
	name := ""
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			name += "[" + token + "]"
		} else {
			name += "." + token
		}
	}
	if name == "" {
		return "the arguments"
	}
	return fmt.Sprintf("%.120s", strings.TrimPrefix(name, "."))
}
