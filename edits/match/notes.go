package match

// This file words what an agent should know about an edit that succeeded.

import (
	"fmt"
	"slices"
	"strings"

	"emend/edits"
)

// longerNames collects the identifiers that replace_all changed in part.
type longerNames struct {
	count    int
	examples []string
}

func (n *longerNames) add(m *matcher, s span) {
	const examples, placesTried, nameSize = 2, 50, 40
	if n.count++; len(n.examples) == examples || n.count > placesTried {
		return
	}
	text, base := m.slice(s.widen(nameSize))
	whole := m.language.wordsAround(text, span{s.start - base, s.end - base})
	if name := excerpt(text[whole.start:whole.end]); !slices.Contains(n.examples, name) {
		n.examples = append(n.examples, name)
	}
}

func (n *longerNames) note() string {
	if n.count == 0 {
		return ""
	}
	const note = "%d of the replacements changed part of a longer name, such as %s; whole_word:true leaves those."
	return fmt.Sprintf(note, n.count, strings.Join(n.examples, " and "))
}

const alreadyInserted = "The new lines are already there, so they were not inserted again. " +
	"To repeat them, include them in old_string."

// blockEnds are words that often stand on two lines in a row.
const blockEnds = "end fi done esac endif"

// repeatsInsertion reports whether a change only adds lines around its match, and the text has just those lines
// there. That is what a retried call looks like.
func (m *matcher) repeatsInsertion(change edits.Edit) bool {
	if change.Growth() <= 0 {
		return false
	}
	matched, _ := m.slice(span{change.Start, change.End})
	above, below, ok := strings.Cut(change.New, matched)
	added := above + below
	if !ok || !strings.Contains(added, "\n") {
		return false
	}
	whole := span{change.Start - len(above), change.End + len(below)}
	if present, _ := m.slice(whole); present != change.New {
		return false
	}
	after, _ := m.slice(span{whole.end, whole.end + 1})
	startsLine := m.lineBefore(whole.start) == m.lineBefore(change.Start) || strings.IndexAny(above, "\r\n") == 0
	endsLine := below == "" || after == "" || oneOf(after, "\r\n") || strings.HasSuffix(below, "\n")
	distinctive := slices.ContainsFunc(wordsOf(added).texts, func(word string) bool {
		return isWord(word) && !among(word, blockEnds)
	})
	return startsLine && endsLine && distinctive && unclosedBrackets(added) == 0 && !isOnlyTags(added)
}

const mayRepeat = "the file already has the repeated lines that the edit adds, so the call may be a retry"

// doublesOwnLines reports whether all that an insertion adds is another copy of lines in its match. The agent then
// wants repeated lines, and may want one more than the file has.
func (m *matcher) doublesOwnLines(change edits.Edit) bool {
	matched, _ := m.slice(span{change.Start, change.End})
	own := map[string]struct{}{}
	for line := range strings.Lines(matched) {
		own[strings.TrimSpace(line)] = struct{}{}
	}
	for line := range strings.Lines(change.New) {
		line = strings.TrimSpace(line)
		if _, ok := own[line]; !ok && line != "" {
			return false
		}
	}
	return true
}

// isOnlyTags reports whether each line of a text is a bare tag, such as </div>, which nests as a bracket does.
func isOnlyTags(text string) bool {
	return !slices.ContainsFunc(strings.Fields(text), func(field string) bool {
		return !strings.HasPrefix(field, "<") || !strings.HasSuffix(field, ">") || strings.Count(field, "<") > 1
	})
}

func unclosedBrackets(text string) (count int) {
	for _, c := range []byte(text) {
		switch c {
		case '(', '[', '{':
			count++
		case ')', ']', '}':
			count--
		}
	}
	return count
}
