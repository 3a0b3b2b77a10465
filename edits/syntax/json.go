package syntax

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"emend/edits"
)

// maxCommentedBytes is small because the parser of commented JSON recurses without a bound.
const maxCommentedBytes = 256 << 10

// checkJSON holds a file to strict JSON, unless its name or its text shows that it may have
// comments and trailing commas.
func checkJSON(path, before, after string) *Error {
	if parseJSON(after) == nil {
		return nil
	}
	if err := broken(parseJSON, before, after); err != nil && !allowsComments(path) {
		return err
	}
	if max(len(before), len(after)) > maxCommentedBytes {
		return nil
	}
	return broken(parseCommentedJSON, before, after)
}

func allowsComments(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	tool, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	tools := []string{"tsconfig", "jsconfig", "devcontainer", "eslintrc", "babelrc", "deno", "keybindings", "turbo"}
	folders := []string{".vscode", ".zed", "zed", "User"}
	return strings.HasSuffix(name, ".jsonc") ||
		slices.Contains(tools, tool) ||
		slices.Contains(folders, filepath.Base(filepath.Dir(path)))
}

func parseJSON(text string) *Error {
	decoder := jsontext.NewDecoder(strings.NewReader(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := decoder.SkipValue()
	if located, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return newError(edits.LineAt(text, min(len(text), int(located.ByteOffset))), located.Err.Error())
	}
	if err != nil {
		return newError(1, io.ErrUnexpectedEOF.Error())
	}
	if rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n"); rest != "" {
		return newError(edits.LineAt(text, len(text)-len(rest)), "text after the top-level value")
	}
	return nil
}

func parseCommentedJSON(text string) *Error {
	// The newline ends a comment on the last line.
	_, err := hujson.Parse([]byte(text + "\n"))
	if err == nil {
		return nil
	}
	// The library gives the position only as text.
	var line int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line)
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return newError(line, err.Error())
}
