package command

// This file takes arguments as hosts and small models send them, wherever they have one meaning.

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"emend/edits"
)

// mostListItems bounds the memory that decoding takes, before the settings' limits are applied.
const mostListItems = 200_000

// Matching names without regard to case also ignores "_", and so accepts camelCase.
var decoding = json.JoinOptions(
	json.RejectUnknownMembers(true),
	json.MatchCaseInsensitiveNames(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unquoted[bool]),
		json.UnmarshalFromFunc(unquoted[*bool]),
		json.UnmarshalFromFunc(wholeNumber),
		json.UnmarshalFromFunc(unquoted[*moveTarget]),
	)),
)

// unquoted decodes a value that was sent as JSON inside a string, such as "true" or "4". An empty
// string leaves it unset. Any other kind of value is left to the usual decoding.
func unquoted[T any](decoder *jsontext.Decoder, value *T) error {
	if decoder.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	text := strings.TrimSpace(token.String())
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		text = strings.ToLower(text)
	}
	if text == "" {
		return nil
	}
	isValid := jsontext.Value(text).IsValid()
	if !isValid && (text[0] == '[' || text[0] == '{') {
		return invalid("%s is a string that holds bad JSON; send the value itself",
			argumentName(decoder.StackPointer()))
	}
	if text[0] == '"' || !isValid {
		return &json.SemanticError{JSONKind: '"', GoType: reflect.TypeFor[T](), JSONPointer: decoder.StackPointer()}
	}
	err = json.Unmarshal([]byte(text), value, decoder.Options())
	if inner, ok := errors.AsType[*json.SemanticError](err); ok {
		inner.JSONPointer = decoder.StackPointer() + inner.JSONPointer
	}
	return err
}

// wholeNumber also takes 4.0, from hosts whose only numbers are floats.
func wholeNumber(decoder *jsontext.Decoder, value *int) error {
	if decoder.PeekKind() != '0' {
		return unquoted(decoder, value)
	}
	raw, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	whole, fraction, _ := strings.Cut(string(raw), ".")
	if *value, err = strconv.Atoi(whole); err != nil || strings.Trim(fraction, "0") != "" {
		return &json.SemanticError{JSONKind: '0', GoType: reflect.TypeFor[int](), JSONPointer: decoder.StackPointer()}
	}
	return nil
}

// decodeObject decodes an object that may have been sent inside a string.
func decodeObject[T any](decoder *jsontext.Decoder, value *T) error {
	if decoder.PeekKind() == '"' {
		return unquoted(decoder, value)
	}
	return json.UnmarshalDecode(decoder, value)
}

// A list is a slice of objects that refuses to grow past mostListItems as it is decoded.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case '"':
		return unquoted(decoder, l)
	case '{':
		*l = make(list[T], 1)
		return decodeObject(decoder, &(*l)[0])
	case '[':
	default:
		return json.UnmarshalDecode(decoder, (*[]T)(l))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		if len(*l) == mostListItems {
			return edits.Fail(edits.LimitExceeded,
				"a list has more than %d items, far past the limit on edits and files in a call", mostListItems)
		}
		*l = append(*l, *new(T))
		if err := decodeObject(decoder, &(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

var (
	wantedKinds = map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number",
		reflect.Slice: "an array", reflect.Struct: "an object",
	}
	givenKinds = map[jsontext.Kind]string{
		'"': "a string", '0': "this number", 't': "true", 'f': "false", '[': "an array", '{': "an object",
	}
)

// explain turns a decoding error into a refusal that names the argument and never echoes a value.
func explain(err error, command *Command) error {
	if failure, ok := errors.AsType[*edits.Failure](err); ok {
		return failure
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return invalid("%s: bad JSON at byte %d: %.200s",
			argumentName(syntax.JSONPointer), syntax.ByteOffset, syntax.Err.Error())
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return invalid("the arguments are not valid JSON: %.200s", err.Error())
	}
	name, wanted := argumentName(semantic.JSONPointer), semantic.GoType
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	if errors.Is(semantic.Err, json.ErrUnknownName) {
		known := strings.Join(schemaOf(wanted).PropertyOrder, ", ")
		return invalid("%s has no argument %s", command.Name, name).Hint("Known here: " + known + ".")
	}
	return invalid("%s must be %s, not %s", name, wantedKinds[wanted.Kind()], givenKinds[semantic.JSONKind])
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
