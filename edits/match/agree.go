package match

// This file judges whether the differences between two passages with the same tokens are layout.

import (
	"slices"
	"strings"
)

func isQuote(token string) bool { return oneOf(token, `"'`) }

func sameTokens(a, b []token) bool {
	return slices.EqualFunc(a, b, func(a, b token) bool { return a.plain == b.plain || isQuote(a.plain) && isQuote(b.plain) })
}

// agree returns what must be forgiven for the agent's passage to mean what the file's does, or
// the obstacle to that. The white space at their ends is not judged.
func (l *language) agree(theirs, ours []token) (forgiven layout, obstacle string) {
	for i := range ours {
		a, b := theirs[i], ours[i]
		if a.plain != b.plain && !l.quoteIsStyle(a, b, ours) {
			return 0, "its quotes differ"
		}
		forgiven |= when(a.plain != b.plain, quotes) | differences(a.gap, b.gap)
		if a.text != b.text && a.plain == b.plain {
			forgiven |= when(isWord(a.text), normalForm) | when(!isWord(a.text), typography)
		}
		if i > 0 && i < len(ours)-1 {
			if obstacle := l.gapObstacle(ours[i-1], a, b); obstacle != "" {
				return 0, obstacle
			}
		}
		if a.within != b.within && i < len(ours)-1 {
			return 0, "a string or a comment ends at another place"
		}
	}
	return forgiven, l.nestingObstacle(theirs, ours)
}

func (l *language) quoteIsStyle(a, b token, ours []token) bool {
	if l.sameQuotes == quotesAgreeUnescaped && slices.ContainsFunc(ours, func(t token) bool { return t.text == `\` }) {
		return false
	}
	inComment := b.within == inLineComment && !b.gap.opensLine || b.within == inBlockComment
	return l.sameQuotes != quotesDiffer && (a.delimiter && b.delimiter || inComment)
}

func differences(a, b gap) layout {
	if a == b {
		return 0
	}
	found := when(a.comma != b.comma, trailingComma)
	switch {
	case a.opensLine != b.opensLine:
		return found | wrapping
	case !a.opensLine && a.head != b.head:
		return found | when(plain(a.head) == plain(b.head), typography) | when(plain(a.head) != plain(b.head), spacing)
	}
	crlf := strings.HasSuffix(a.breaks, "\r\n") != strings.HasSuffix(b.breaks, "\r\n")
	return found | when(a.head != b.head, trailingSpace) | when(a.indent != b.indent, indentation) |
		when(crlf && a.breaks != "" && b.breaks != "", lineEndings) | when(!sameBreaks(a, b), blankLines)
}

func sameBreaks(a, b gap) bool {
	return a.breaks == b.breaks || strings.ReplaceAll(a.breaks, "\r", "") == strings.ReplaceAll(b.breaks, "\r", "")
}

// gapObstacle judges the gap between previous and the next token, which is a in the agent's
// passage and b in the file's.
func (l *language) gapObstacle(previous, a, b token) string {
	theirs, ours := a.gap, b.gap
	rewrapped := theirs.opensLine != ours.opensLine
	switch {
	case theirs == ours:
	case theirs.comma != ours.comma && (b.tuple || oneOf(previous.text, "([{,") || l.wraps == wrapNowhere || l.wraps == wrapInProse):
		return "it differs by a comma that carries meaning"
	case theirs.comma != ours.comma && !theirs.opensLine && !ours.opensLine:
		return "it differs by a comma"
	case b.within == inString && (theirs.lines() != ours.lines() || !ours.opensLine && plain(theirs.head) != plain(ours.head)):
		return "the white space inside a string differs"
	case previous.text == `\` && b.within != inLineComment && (theirs.lines() != ours.lines() || theirs.head != ours.head):
		return "the white space after a backslash differs"
	case rewrapped && (b.within == inLineComment || b.within == inDirective):
		return "a comment or a directive ends at another place"
	case b.within == inLineComment || b.within == inBlockComment || theirs.opensLine && ours.opensLine:
	case rewrapped && !l.mayWrap(previous.plain, b):
		return "a line ends at another place, where that carries meaning"
	case !l.maySpace(previous.plain, theirs, b):
		return "the spaces differ, where they carry meaning"
	}
	return ""
}

var restricted = strings.Fields("return break continue throw yield async")

func (l *language) mayWrap(previous string, next token) bool {
	switch l.wraps {
	case wrapAnywhere:
		return !l.directives || next.plain != "#"
	case wrapUnlessRestricted:
		return !slices.Contains(restricted, previous) || isCloser(next.plain)
	case wrapInExpressions:
		return !isWord(previous) && !oneOf(previous, ")]}\"'`") || oneOf(next.plain, ")]}.")
	case wrapInBrackets:
		return next.depth > 0 && (l.spaces == spacesFree || oneOf(previous, "([{,") || isCloser(next.plain))
	case wrapInProse:
		// Any sign or number at the start of a line may make it a list, a heading or a table.
		return (isWord(next.plain) && next.plain[0] > '9' || oneOf(next.plain, "([`\"'")) && next.gap.lines() < 2
	case wrapNowhere:
	}
	return false
}

func (l *language) maySpace(previous string, theirs gap, next token) bool {
	ours := next.gap
	switch onlyCount := theirs.blank() == ours.blank(); {
	case !onlyCount && fuses(previous, next.plain):
		return false
	case next.within == inDirective:
		return onlyCount
	case l.spaces == spacesFree || oneOf(previous, l.looseAfter) || oneOf(next.plain, l.looseNext):
		return true
	case l.spaces == spacesFixed:
		aligning := !l.tabbed && (previous == ":" || next.plain == "#")
		return plain(theirs.head) == plain(ours.head) && onlyCount || onlyCount && aligning
	default:
		return onlyCount && theirs.lines() < 2
	}
}
