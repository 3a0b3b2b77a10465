// Package syntax tells whether a change breaks a JSON, YAML, TOML or Go file that parsed before.
package syntax

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"emend/edits"
)

// maxTreeBytes bounds the texts given to parsers that build a tree, which takes many times the
// text's memory. Strict JSON is read as a stream, and has no bound.
const maxTreeBytes = 2 << 20

// An Error is the first fault that a parser finds.
type Error struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func newError(line int, message string) *Error {
	return &Error{Line: max(1, line), Message: fmt.Sprintf("%.200s", message)}
}

// A parseFunc returns nil for a text that is valid.
type parseFunc func(text string) *Error

// CheckEdits returns the first error in the text that the changes make of before, if the file's
// format is known and before had none. An empty before, as of a new file, shows nothing about the
// format: it may be a template. In a Go file, only the functions that are touched are parsed.
func CheckEdits(path, before string, changes []edits.Edit) *Error {
	if before == "" || len(changes) == 0 {
		return nil
	}
	var parse parseFunc
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json", ".jsonc", ".ipynb":
		return checkJSON(path, before, edits.Apply(before, changes))
	case ".yaml", ".yml":
		parse = parseYAML
	case ".toml":
		parse = parseTOML
	case ".go":
		if breaksNoFunction(before, changes) {
			return nil
		}
		parse = parseGo
	default:
		return nil
	}
	if max(len(before), edits.Size(len(before), changes)) > maxTreeBytes {
		return nil
	}
	return broken(parse, before, edits.Apply(before, changes))
}

// broken parses after first, so that a change that breaks nothing costs one parse.
func broken(parse parseFunc, before, after string) *Error {
	err := parse(after)
	if err == nil || parse(before) != nil {
		return nil
	}
	err.Line = min(err.Line, max(1, edits.CountLines(after)))
	return err
}

// parseYAML reads every document as nodes, which takes any tag and expands no alias.
func parseYAML(text string) *Error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if located, ok := errors.AsType[*yaml.LoadError](err); ok {
			return newError(located.Mark.Line, located.Message)
		}
		if err != nil {
			return newError(1, err.Error())
		}
	}
}

func parseTOML(text string) *Error {
	err := toml.Unmarshal([]byte(text), new(map[string]any))
	if err == nil {
		return nil
	}
	line := 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	return newError(line, strings.TrimPrefix(err.Error(), "toml: "))
}
