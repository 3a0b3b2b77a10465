package match

import (
	"cmp"
	"slices"
	"strings"
)

// A writer puts a result together, token by token.
type writer struct {
	*indenter
	strategy
	ending   string
	new      []token
	partners []int  // for each new token, the index of the old one that it keeps or replaces, or -1
	descends []bool // for each new token, whether its line is a version of one old line

	// What the old text and the file show of the file's layout:
	afterComma map[string]int    // for each kind of bracket, a gap after a comma that the file wraps differently
	bullets    map[string]string // from the agent's sign to the file's
	lineStarts []int             // for each old gap, the last line above that both texts start, or -1
	literals   map[span][]step   // of the lines inside each literal and comment

	// How far the writing has come:
	used         int     // the last of the file's gaps whose white space was written
	closed       int     // the last whose punctuation was
	line         step    // of the last line of code
	lastIndent   *string // of the last line that the agent started, if there was one
	literal      []step  // that the lines of the present literal follow
	conditional  bool    // the last line at the margin was a conditional of make
	depthUnknown bool    // a statement's depth could not be derived
}

func newWriter(m *tokenMatch, wanted passage, how strategy, ending string) *writer {
	w := &writer{
		indenter: newIndenter(m), strategy: how, ending: ending,
		afterComma: map[string]int{}, bullets: map[string]string{}, used: -1,
		literals: m.stepsByRegion(m.old, m.file, func(t *token) bool { return !inCode(t) }),
	}
	partners := pair(m.written.tokens, wanted.tokens, how == keepWithinLines)
	absorbed, indexes := wanted.absorb(w.droppedByFile(wanted, partners))
	w.new, w.partners = absorbed.tokens, make([]int, len(absorbed.tokens))
	for j, index := range indexes {
		if index >= 0 {
			if w.partners[index] = -1; partners[j] >= 0 {
				w.partners[index] = m.indexes[partners[j]]
			}
		}
	}
	w.markDescendants()
	start := -1
	for i, t := range m.old.tokens {
		if w.lineStarts = append(w.lineStarts, start); t.gap.opensLine && m.file.tokens[i].gap.opensLine {
			start = i
		}
		if i == len(m.old.tokens)-1 {
			break
		}
		if i > 0 && m.old.tokens[i-1].isCode(",") && w.rewrapped(i) && !m.file.tokens[i].gap.holds("()") {
			w.afterComma[t.bracket] = i
		}
		if _, seen := w.bullets[t.text]; t.key == bullet && !seen {
			w.bullets[t.text] = m.file.tokens[i].text
		}
	}
	return w
}

// droppedByFile chooses the optional tokens of the new text that stand where the old text has one and the file none.
func (w *writer) droppedByFile(wanted passage, partners []int) []bool {
	chosen := make([]bool, len(wanted.tokens))
	var open []int
	for j, t := range wanted.tokens[:len(wanted.tokens)-1] {
		onlyOld := func(i int) bool { return i >= 0 && w.indexes[i] < 0 && w.written.tokens[i].key == t.key }
		switch {
		case !t.isCode("()"):
			afterKept := j == 0 && onlyOld(0) || j > 0 && partners[j-1] >= 0 && onlyOld(partners[j-1]+1)
			chosen[j] = t.optional && (onlyOld(partners[j]) || afterKept || onlyOld(partners[j+1]-1))
		case t.text == "(":
			chosen[j], open = t.optional && onlyOld(partners[j]) && w.strategy != keepIndentation, append(open, j)
		case len(open) == 0:
			chosen[j] = t.optional && (onlyOld(partners[j]) || onlyOld(partners[j+1]-1))
		default:
			opener := open[len(open)-1]
			chosen[j], open = chosen[opener], open[:len(open)-1]
		}
	}
	return chosen
}

func (w *writer) write() string {
	var text strings.Builder
	result := slices.Clone(w.new)
	item, itemLine := -1, step{} // a list item whose text has not been reached
	for j := range w.new {
		g := w.gapBefore(j)
		if result[j].gap = g; item >= 0 && !g.isEmpty() && j < len(w.new)-1 {
			// The lines inside an item go to the column of its text.
			theirs, ours := textColumn(w.new, item, itemLine.theirs), textColumn(result, item, itemLine.ours)
			w.enter(step{theirs: theirs, ours: ours, statement: true})
			item = -1
		}
		if w.new[j].gap.opensLine && g.opensLine && w.isItem(&w.new[j]) {
			item, itemLine = j, w.line
		}
		if text.WriteString(g.String()); j < len(w.new)-1 {
			text.WriteString(w.spelling(j))
		}
	}
	return text.String()
}

func (w *writer) spelling(j int) string {
	t := &w.new[j]
	if i := w.partners[j]; i >= 0 && w.old.tokens[i].text == t.text {
		return w.file.tokens[i].text
	}
	if t.key == bullet {
		return cmp.Or(w.bullets[t.text], t.text) // another sign would start another list
	}
	return t.text
}
