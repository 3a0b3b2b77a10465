package match

// This file judges whether the differences between two aligned passages are only layout. Throughout, "theirs" is the
// agent's text and "ours" the file's. An obstacle is a reason why they are not, worded for a refusal.

import (
	"strings"

	"emend/edits/lex"
)

const spaceInString = "the white space inside a string differs"

// compare returns what must be forgiven for theirs to mean what ours does, or the obstacle to that. The gaps at their
// ends are not judged.
func (l *language) compare(theirs, ours passage) (forgiven layout, obstacle string) {
	last := len(ours.tokens) - 1
	curlyQuotes := false // which the lexer does not take for the ends of a string
	for i := range last {
		a, b := &theirs.tokens[i], &ours.tokens[i]
		curlyQuotes = curlyQuotes || a.text != b.text && a.key == b.key && isQuote(a.key)
		sameRole := a.kind == b.kind && a.delimiter == b.delimiter
		if !sameRole && (!curlyQuotes || a.kind.IsComment() || b.kind.IsComment()) {
			return 0, "a string or a comment ends at another place"
		}
		if a.key != b.key && !l.quoteIsStyle(a, b) {
			return 0, "its quotes differ"
		}
		if i > 0 {
			if obstacle := l.gapObstacle(&theirs.tokens[i-1], a, b); obstacle != "" {
				return 0, obstacle
			}
		}
		forgiven |= spellingDifference(a, b) | gapDifferences(a, b)
	}
	return forgiven | gapDifferences(theirs.last(), ours.last()), l.nestingObstacle(theirs, ours)
}

func (l *language) quoteIsStyle(a, b *token) bool {
	delimits := a.delimiter && b.delimiter && !a.escaped && !b.escaped
	return l.sameQuotes != quotesDiffer && (delimits || b.kind.IsComment())
}

func spellingDifference(a, b *token) layout {
	switch {
	case a.text == b.text:
		return 0
	case a.key != b.key || a.key == jsxSpace:
		return quotes
	case a.marker:
		return markers
	case isWord(a.text):
		return normalForm
	}
	return typography
}

// absorbedAs names what is forgiven when only one side has an optional sign. The others come with wrapping.
var absorbedAs = []struct {
	signs string
	layout
}{{",", trailingComma}, {";", semicolons}, {"()", parentheses}, {"-", markers}, {"0", leadingZero}}

func gapDifferences(theirs, ours *token) (found layout) {
	a, b := theirs.gap, ours.gap
	if a == b {
		return 0
	}
	if ours.within == lex.Code {
		for _, optional := range absorbedAs {
			found |= when(a.holds(optional.signs) != b.holds(optional.signs), optional.layout)
		}
	}
	found |= when(ours.within == lex.String && a.holds(`\`) != b.holds(`\`), quotes)
	switch {
	case a.opensLine != b.opensLine:
		return found | wrapping
	case !a.opensLine && a.trailing != b.trailing && found == 0:
		typographic := plain(a.trailing) == plain(b.trailing)
		return when(typographic, typography) | when(!typographic, spacing)
	case !a.opensLine:
		return found
	}
	crlf := strings.HasSuffix(a.breaks, "\r\n") != strings.HasSuffix(b.breaks, "\r\n")
	return found | when(a.trailing != b.trailing, trailingSpace) | when(a.indent != b.indent, indentation) |
		when(crlf && a.breaks != "" && b.breaks != "", lineEndings) | when(!sameBreaks(a, b), blankLines)
}

// gapObstacle judges the gap between previous and the next token, which is theirs on one side and ours on the other.
func (l *language) gapObstacle(previous, theirs, ours *token) string {
	switch ours.within {
	case lex.LineComment, lex.BlockComment:
		return ""
	case lex.Code:
		if obstacle := l.statementObstacle(previous, theirs, ours); obstacle != "" {
			return obstacle
		}
		a, b := theirs.gap, ours.gap
		if a.holds(",") != b.holds(",") && !strings.Contains(a.String()+b.String(), "\n") && !ours.kind.IsComment() {
			return "it differs by a comma"
		}
		if !l.spacesAgree(previous, theirs, ours) {
			return "the spaces differ, where they carry meaning"
		}
	case lex.JSXText:
		if showsSpace(previous, theirs, theirs.gap) != showsSpace(previous, theirs, ours.gap) {
			return "the spaces differ in the text of an element"
		}
	default:
		endsDocstring := ours.within == lex.Docstring && (previous.delimiter || theirs.delimiter)
		namesLanguage := ours.within == lex.Indented && previous.delimiter && previous.text == "`" &&
			!theirs.gap.opensLine && !ours.gap.opensLine
		if !sameContent(ours.within, theirs.gap, ours.gap) && !endsDocstring && !namesLanguage {
			return spaceInString
		}
	}
	return ""
}

// sameContent compares two gaps inside a literal. Where its lines may move together, nestingObstacle sees to that.
func sameContent(kind lex.Kind, a, b gap) bool {
	switch {
	case kind == lex.Folded && a.lines()+b.lines() == 1:
		return a.opensLine && b.trailing == " " || b.opensLine && a.trailing == " "
	case a.lines() != b.lines():
		return false
	case !a.opensLine:
		return plain(strings.TrimSuffix(a.String(), `\`)) == plain(strings.TrimSuffix(b.String(), `\`))
	case kind == lex.String:
		return a.trailing == b.trailing && sameBreaks(a, b) && a.indent == b.indent
	case kind == lex.TabIndented:
		return a.trailing == b.trailing && strings.TrimLeft(a.indent, "\t") == strings.TrimLeft(b.indent, "\t")
	}
	return true
}

// showsSpace reports whether a gap between two tokens in JSX is shown as a space. A line break is only between words.
func showsSpace(previous, next *token, g gap) bool {
	isText := func(t *token) bool { return t.kind == lex.JSXText && t.key != jsxSpace }
	if g.holds("{") {
		return true
	}
	return !g.isEmpty() && (!g.opensLine || isText(previous) && isText(next))
}

// statementObstacle judges the line breaks, semicolons and commas in a gap in code.
func (l *language) statementObstacle(previous, theirs, ours *token) string {
	a, b := theirs.gap, ours.gap
	if b.holds(",") && !a.holds(",") && !b.holds(")") && (theirs.list != ours.list || previous.isCode("([{,")) {
		return "it differs by a comma that carries meaning"
	}
	movesHardBreak := l.Name == "markdown" && a.opensLine != b.opensLine && (a.isHardBreak() || b.isHardBreak())
	switch {
	case a.holds(";") && b.holds(";"):
	case a.holds(";") && !ours.ends && !ours.mayEnd, b.holds(";") && !theirs.ends && !theirs.mayEnd:
		return "it differs by a semicolon that carries meaning"
	case a.holds(";") || b.holds(";"):
	case theirs.ends != ours.ends || movesHardBreak:
		return "a line ends at another place, where that carries meaning"
	case previous.text == `\` && (a.lines() != b.lines() || a.trailing != b.trailing):
		return "the white space after a backslash differs"
	}
	return ""
}

// shellOperators lists the pairs of signs that mean something else to a shell with a space between them.
const shellOperators = ";; ;& || |& && &> >& <& >| >> << <> <( >( (( )) <= >="

// spacesAgree judges a gap in code where no statement ends, so that a line break is as good as a space.
func (l *language) spacesAgree(previous, theirs, ours *token) bool {
	a, b := theirs.gap, ours.gap
	if a == b || a.opensLine && b.opensLine || a.holds(",;()0|") || b.holds(",;()0|") {
		return true
	}
	bothOrNeither := a.isEmpty() == b.isEmpty()
	closesTypes := l.spaces == spacesFree && previous.key == ">" && theirs.key == ">" // as in A<B<C> >
	shellOperator := l.Name == "shell" && among(previous.key+theirs.key, shellOperators)
	switch {
	case !bothOrNeither && (fuses(previous.key, theirs.key) && !closesTypes || shellOperator):
		return false
	case previous.defined && theirs.key == "(":
		return bothOrNeither // a space there gives a macro no parameters
	case l.spaces == spacesFree || previous.isCode(l.looseAfter) || theirs.isCode(l.looseNext):
		return true
	case ours.line == quotedLine && previous.text == ">" && previous.block:
		return true
	case l.Name == "css" && ours.bracket == "(" && (previous.isCode("*/") || theirs.isCode("*/")):
		return true
	case ours.line == fixedLine || ours.line == ruleLine:
		return bothOrNeither || previous.key == "|" || theirs.key == "|"
	case l.Name == "shell":
		return bothOrNeither || spaceIsFreeInShell(previous, theirs)
	case l.Name == "yaml" && theirs.isCode(":") && theirs.bracket == "" && !a.opensLine && !b.opensLine:
		return true // before the colon of a key
	case l.spaces == spacesFixed:
		aligns := l.Name == "yaml" && (previous.isCode(":-") || theirs.kind.IsComment() || theirs.bracket != "")
		return bothOrNeither && (aligns || plain(a.trailing) == plain(b.trailing))
	}
	return bothOrNeither
}

// spaceIsFreeInShell reports whether a shell reads two tokens the same with and without a space between them.
func spaceIsFreeInShell(previous, next *token) bool {
	redirects := next.isCode("<>") && !isDigit(previous.key[0]) && !previous.isCode("}=")
	substitutes := previous.text == "(" || next.text == ")" // which may be part of a string's "$( )"
	computes := next.arithmetic && !oneOf(previous.text, "$#") && !oneOf(next.text, "#[")
	headsFunction := isWord(previous.key) && next.isCode("(")
	return redirects || substitutes || computes || headsFunction
}
