package syntax

import (
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"emend/edits"
)

const functionStart = "\nfunc "

func parseGo(text string) *Error {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// The position's own line would follow //line directives.
		return newError(edits.LineAt(text, min(len(text), list[0].Pos.Offset)), list[0].Msg)
	}
	return nil
}

// breaksNoFunction reports whether the changed functions alone show that the changes break
// nothing; false means that the whole file must be parsed. That takes longer than all the rest of
// an edit, in every row of the benchmark that edits Go.
func breaksNoFunction(text string, changes []edits.Edit) bool {
	changes = slices.DeleteFunc(slices.Clone(changes), func(change edits.Edit) bool {
		return onlyRenames(text[change.Start:change.End], change.New) && edits.StartsLine(text, change.Start)
	})
	for len(changes) > 0 {
		start, end := strings.LastIndex(text[:changes[0].Start], functionStart)+1, 0
		var inside []edits.Edit
		for len(changes) > 0 && (inside == nil || changes[0].Start < end+len(functionStart)) {
			change := changes[0]
			if hasMultilineDelimiter(change.New) || hasMultilineDelimiter(text[change.Start:change.End]) {
				return false
			}
			if change.End >= end {
				end = nextFunction(text, change.End)
			}
			inside = append(inside, edits.Edit{Start: change.Start - start, End: change.End - start, New: change.New})
			changes = changes[1:]
		}
		before, clause := text[start:end], ""
		if start > 0 {
			clause = "package p\n"
		}
		if edits.Size(len(before), inside) > maxTreeBytes {
			return false
		}
		if parseGo(clause+edits.Apply(before, inside)) != nil {
			wasBroken := !hasMultilineDelimiter(before) && parseGo(clause+before) != nil
			return wasBroken
		}
	}
	return true
}

// onlyRenames reports whether two runs of whole lines differ only in ASCII names, which leaves the
// grammar as it is. A rename across a file then needs no parser.
func onlyRenames(old, replacement string) bool {
	if !strings.HasSuffix(old, "\n") {
		return false
	}
	previous, wasNumber := byte(' '), false
	for old != "" && replacement != "" {
		was, is := leadingWord(old), leadingWord(replacement)
		isInEscapeOrNumber := previous == '\\' || previous == '\'' || previous == '.' && wasNumber
		if was != is && (isInEscapeOrNumber || !token.IsIdentifier(was) || !token.IsIdentifier(is)) {
			return false
		}
		if was != "." {
			wasNumber = '0' <= was[0] && was[0] <= '9' // 1.e5 is one token
		}
		previous, old, replacement = was[len(was)-1], old[len(was):], replacement[len(is):]
	}
	return old == replacement
}

// leadingWord returns the ASCII letters, digits and underscores that start text, or else its first byte.
func leadingWord(text string) string {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:max(1, end)]
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_'
}

func nextFunction(text string, offset int) int {
	if i := strings.Index(text[offset:], functionStart); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// hasMultilineDelimiter reports whether text may open or close a raw string or a block comment,
// in which "func" starts no function.
func hasMultilineDelimiter(text string) bool {
	return strings.Contains(text, "`") || strings.Contains(text, "/*") || strings.Contains(text, "*/")
}
