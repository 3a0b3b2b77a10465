package match

// This file makes the agent's change to text that matched by tokens. It is a three-way merge: the old text is the
// base, the new text has the change, and the file has the layout.

import (
	"cmp"
	"strings"

	"emend/edits/lex"
)

// A strategy says how much of the file's layout a rewrite tries to keep.
type strategy int

const (
	keepWithinLines strategy = iota // changed lines too keep what they share with the file
	keepWholeLines                  // changed lines are written as the agent has them
	keepIndentation                 // and all lines are wrapped as the agent has them
)

const (
	unsafeChange = "its layout differs so much that the change cannot be carried over safely"
	unknownDepth = "its layout differs, and that leaves open how deep the new lines go"
)

// rewrite returns the matched text with only the agent's own change made to it, or the obstacle to that.
//
// A result must pass, in its place in the file, as a match of the agent's new text. So whatever a strategy gets wrong,
// no comment swallows code, and no quote, parenthesis or level of nesting ends up meaning something else.
func (m *tokenMatch) rewrite(ending string) (text, obstacle string) {
	if !m.keepsLooseEnds() {
		return "", "it starts or ends within a line of the file, where the change would not stand alone"
	}
	wanted := m.theirs(m.newText, m.file.first(), m.old.first().gap.indent)
	if lostOneSpace(m.stepsOf(m.old, m.file, inCode)) {
		for i := range wanted.tokens {
			if indent := &wanted.tokens[i].gap.indent; len(*indent)%2 == 0 && inCode(&wanted.tokens[i]) {
				*indent = strings.TrimPrefix(*indent, " ")
			}
		}
	}
	for _, how := range []strategy{keepWithinLines, keepWholeLines, keepIndentation} {
		w := newWriter(m, wanted, how, ending)
		if text = w.write(); w.depthUnknown {
			obstacle = unknownDepth
		} else if m.verify(wanted, m.ours(text)) {
			return text, ""
		}
	}
	return "", cmp.Or(obstacle, unsafeChange)
}

// verify reports whether a result means what the agent's new text does, and leaves the text around it as it was.
func (m *tokenMatch) verify(wanted, result passage) bool {
	onlyWanted, onlyResult, ok := align(wanted, result)
	if !ok || result.unclosed()-wanted.unclosed() != m.extraBrackets {
		return false
	}
	wanted, _ = wanted.absorb(onlyWanted)
	result, _ = result.absorb(onlyResult)
	if _, obstacle := m.compare(wanted, result); obstacle != "" {
		return false
	}
	next, was := result.last(), m.file.last()
	if next.kind != was.kind || next.kind != lex.Code && next.region.end-next.offset != was.region.end-was.offset {
		return false
	}
	// Without a semicolon above, a line that starts with a bracket would become a call or an index.
	first := result.first()
	if m.file.first().mayEnd && oneOf(first.text, "([`") && !first.mayEnd && !first.gap.holds(";") {
		return false
	}
	for i, t := range wanted.tokens {
		if got := result.tokens[i]; t.mayEnd && got.bracket == "(" && t.bracket != "(" && !got.gap.holds(")") {
			return false // a new statement has landed inside parentheses that only the file has
		}
	}
	if m.Name == "yaml" && !m.valuesStayInside(wanted, result) {
		return false
	}
	endsAgree := sameEnd(m.old.first(), wanted.first(), m.file.first(), result.first()) &&
		sameEnd(m.old.last(), wanted.last(), was, next)
	return (endsAgree || len(wanted.tokens) == 1) && emphasisPairsUp(wanted.tokens, result.tokens)
}

// sameEnd judges a gap at one end of a match: a statement ends there as in the file, unless the agent changed that.
func sameEnd(old, wanted, file, result *token) bool {
	ends := func(t *token) bool { return t.ends || t.mayEnd || t.gap.holds(";") || t.isCode("}") }
	if ends(old) == ends(wanted) {
		return ends(result) == ends(file)
	}
	return ends(result) == ends(wanted)
}

// keepsLooseEnds reports whether the new text leaves alone those of the old text's outer lines that are only part of
// a statement in the file.
func (m *tokenMatch) keepsLooseEnds() bool {
	oldLines := strings.Split(strings.TrimSpace(m.oldText), "\n")
	newLines := strings.Split(strings.TrimSpace(m.newText), "\n")
	return (!m.looseStart || oldLines[0] == newLines[0]) &&
		(!m.looseEnd || oldLines[len(oldLines)-1] == newLines[len(newLines)-1])
}
