package match

// This file deals with an exact match of an indented line, where the agent has written both texts at the margin.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// atFileDepth returns the place to write at for the sole match of a query. If the new text cannot stand there as it
// is, that is the match by tokens of the same line, which derives the depth.
func (m *matcher) atFileDepth(q query, p place) (place, *miss) {
	if m.Exact || p.tokens != nil || !m.lacksIndentation(q, p.span) {
		return p, nil
	}
	for byTokens := range m.byTokens(q, p.span) {
		if first := byTokens.tokens.file.first(); q.new != "" && (first.within != lex.Code || first.bracket != "") {
			return p, nil // indentation is not syntax there
		}
		if text, _ := byTokens.tokens.rewrite("\n"); m.language.Name == "yaml" && strings.HasSuffix(text, q.new) {
			break // still the nesting that cannot stand
		}
		byTokens.forgiven |= q.forgiven
		return byTokens, nil
	}
	return p, &miss{obstacle: cmp.Or(m.obstacle, obstacle{unknownDepth, p.span})}
}

// lacksIndentation reports whether the old text is one indented line without its indentation, and the new text cannot
// stand there as it is.
func (m *matcher) lacksIndentation(q query, s span) bool {
	oneLine := !strings.Contains(trimEnding(q.old), "\n") && spaceAt(q.old) == 0
	deletesLine := q.new == "" && strings.HasSuffix(q.old, "\n")
	first, others, _ := strings.Cut(strings.TrimSpace(q.new), "\n")
	addsLines := others != "" && m.language.isOneOf("python yaml")
	if !oneLine || !deletesLine && !addsLines {
		return false
	}
	indent := m.lineBefore(s.start)
	if indent == "" || strings.Trim(indent, " \t") != "" && (deletesLine || strings.TrimSpace(indent) != "-") {
		return false
	}
	if deletesLine {
		return true
	}
	below, _ := m.slice(span{s.end, s.end + nearLine})
	if !strings.HasSuffix(q.old, "\n") && strings.TrimSpace(below[:edits.LineEnd(below, 0)]) != "" {
		return false
	}
	opens := func(line string) bool {
		code, _, _ := strings.Cut(line, "#")
		code = strings.TrimSpace(code)
		return code == "" || oneOf(code[len(code)-1:], `:([{,|>-\`)
	}
	indentOf := func(text string) int { return width(newGap("\n" + text[:skipSpace(text, 0)]).indent) }
	startsBlock := strings.HasSuffix(strings.TrimSpace(first), ":") && !strings.Contains(first, "#")
	if m.language.Name == "python" && startsBlock && indentOf(others) <= width(indent) {
		return true // it would have no body
	}
	lines := strings.Split(others, "\n")
	outer := slices.IndexFunc(lines, startsAtMargin)
	if m.language.Name == "yaml" && outer >= 0 && strings.HasPrefix(lines[outer], "- ") {
		return !m.inOutermostList(s.start)
	}
	last := others[edits.LineStart(others, len(others)):]
	goesOn := strings.TrimSpace(below) != "" && !oneOf(strings.TrimSpace(below)[:1], "#)]}")
	if !goesOn || opens(last) {
		return false
	}
	if m.language.Name == "yaml" && isUnderScalar(last, below) {
		return true
	}
	if indentOf(others) > 0 || m.language.Name == "yaml" && !strings.Contains(last, ": ") {
		return false
	}
	// Lines at the margin would leave the rest of the block without a parent, or take it over.
	word, _, _ := strings.Cut(others, " ")
	splitsOnPurpose := spaceAt(others) > 0 || among(word, "def class async") || others[0] == '@'
	return indentOf(below) > indentOf(last) || indentOf(below) > 0 && !splitsOnPurpose
}

// isUnderScalar reports whether the first line of below is a key that is indented under a line of YAML whose own key
// already has a value.
func isUnderScalar(line, below string) bool {
	start := skipSpace(below, 0)
	next := lineBefore(below, start) + below[start:edits.LineEnd(below, start)]
	column := len(line) - len(strings.TrimLeft(line, " -"))
	hasValue := strings.Contains(line, ": ") && !strings.ContainsAny(line, "&!|>\"'")
	return hasValue && strings.Contains(next, ": ") && depth(next) > column
}

// inOutermostList reports whether an offset in YAML may lie in an item whose dash is at the margin.
func (m *matcher) inOutermostList(offset int) bool {
	above, _ := m.slice(span{offset - reach, offset})
	for _, line := range slices.Backward(strings.Split(above, "\n")) {
		if startsAtMargin(line) {
			return line[0] == '-'
		}
	}
	return true
}

func startsAtMargin(line string) bool { return line != "" && !oneOf(line[:1], " \t\r#") }
