package match

// This file judges indentation where it carries meaning: between statements, and inside literals.

import (
	"slices"
	"strings"

	"emend/edits/lex"
)

// A step is the indentation of one line, as the agent wrote it and as the file has it.
type step struct {
	theirs, ours string
	item         bool // the line starts an item of a YAML list, which is inside its key even at the same column
	statement    bool // the indentation is syntax
	aligned      bool // it is not, but the line is a comment or a closing bracket, which stands where a statement would
}

const tabWidth = 8

func width(indent string) int {
	return len([]rune(indent)) + (tabWidth-1)*strings.Count(indent, "\t")
}

// rank orders lines by how deeply they are nested.
func rank(indent string, item bool) int {
	if item {
		return 2*width(indent) + 1
	}
	return 2 * width(indent)
}

// stepAt returns the step of the line that the token at i starts in two aligned passages.
func (l *language) stepAt(theirs, ours passage, i int) (_ step, ok bool) {
	a, b := &theirs.tokens[i], &ours.tokens[i]
	s := step{
		theirs: a.gap.indent, ours: b.gap.indent, item: l.Name == "yaml" && l.isItem(b),
		statement: a.statement && b.statement, aligned: b.kind == lex.LineComment || b.isCode(")]}") && !b.statement,
	}
	return s, a.gap.opensLine && b.gap.opensLine && i < len(ours.tokens)-1
}

// stepsOf returns the steps of the chosen lines among those that both passages start.
func (l *language) stepsOf(theirs, ours passage, chosen func(*token) bool) (steps []step) {
	for i := range ours.tokens {
		if s, ok := l.stepAt(theirs, ours, i); ok && chosen(&ours.tokens[i]) {
			steps = append(steps, s)
		}
	}
	return steps
}

// stepsByRegion is stepsOf for each of the regions of ours.
func (l *language) stepsByRegion(theirs, ours passage, chosen func(*token) bool) map[span][]step {
	steps := map[span][]step{}
	for i := range ours.tokens {
		if s, ok := l.stepAt(theirs, ours, i); ok && chosen(&ours.tokens[i]) {
			steps[ours.tokens[i].region] = append(steps[ours.tokens[i].region], s)
		}
	}
	return steps
}

func inCode(t *token) bool { return t.within == lex.Code || t.within == lex.JSXText }

func moved(steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.theirs != s.ours })
}

// textColumn returns the white space that reaches the text of the list item which starts at tokens[i], given the
// indentation of that item.
func textColumn(tokens []token, i int, indent string) string {
	size := len(tokens[i].text)
	for i++; i < len(tokens)-1 && tokens[i].gap.isEmpty(); i++ { // the dot after a number
		size += len(tokens[i].text)
	}
	switch next := tokens[i].gap; {
	case !next.opensLine:
		size += len(next.trailing)
	case len(next.indent) > len(indent):
		return next.indent
	default:
		size++
	}
	return indent + strings.Repeat(" ", size)
}

// An outline is the ranks of the blocks that are open at a line.
type outline []int

// A position is where a line stands in an outline.
type position struct {
	depth   int
	sibling bool // a line at this level came before
	outward bool // it is outside all the lines before
}

func (o *outline) enter(rank int) position {
	started := len(*o) > 0
	for len(*o) > 0 && (*o)[len(*o)-1] > rank {
		*o = (*o)[:len(*o)-1]
	}
	p := position{sibling: len(*o) > 0 && (*o)[len(*o)-1] == rank, outward: started && len(*o) == 0}
	if !p.sibling {
		*o = append(*o, rank)
	}
	p.depth = len(*o)
	return p
}

// positions returns where each chosen line of a passage stands.
func (l *language) positions(tokens []token, lines []int) (found []position) {
	var open outline
	for _, i := range lines {
		t := &tokens[i]
		indent := t.gap.indent
		if l.Name == "markdown" {
			// Only items hold other lines, and those may be indented further than they need be.
			open = slices.DeleteFunc(open, func(column int) bool { return column > width(indent) })
			first := &tokens[lines[0]]
			outward := len(open) == 0 && l.isItem(first) && width(indent)+1 < width(first.gap.indent)
			if found = append(found, position{depth: len(open), outward: outward}); l.isItem(t) {
				open = append(open, width(textColumn(tokens, i, indent)))
			}
			continue
		}
		item := l.Name == "yaml" && l.isItem(t)
		if found = append(found, open.enter(rank(indent, item))); item {
			open.enter(rank(textColumn(tokens, i, indent), false))
		}
	}
	return found
}

func (l *language) nestingObstacle(theirs, ours passage) string {
	var lines []int
	var steps []step
	for i := range ours.tokens {
		if s, ok := l.stepAt(theirs, ours, i); ok && s.statement {
			lines, steps = append(lines, i), append(steps, s)
		}
	}
	// How far out a line goes tells little among lists, which may or may not be indented under their keys.
	hasLists := l.Name == "markdown" || slices.ContainsFunc(steps, func(s step) bool { return s.item })
	alike := slices.Equal(l.positions(theirs.tokens, lines), l.positions(ours.tokens, lines))
	if !alike || !hasLists && !equallyFarOut(steps) {
		return "its lines are nested differently"
	}
	tabForSpaces := func(s step) bool { return strings.HasPrefix(s.theirs, "\t") && strings.HasPrefix(s.ours, " ") }
	if l.tabbed && slices.ContainsFunc(steps, tabForSpaces) {
		return "it has a tab where the file has spaces"
	}
	if !l.literalsMovedWhole(theirs, ours) {
		return spaceInString
	}
	return ""
}

// literalsMovedWhole reports whether the lines of each block scalar or fenced block differ only by their margin.
func (l *language) literalsMovedWhole(theirs, ours passage) bool {
	for _, steps := range l.stepsByRegion(theirs, ours, func(t *token) bool { return t.kind == lex.Indented }) {
		margin := slices.MinFunc(steps, func(a, b step) int { return len(a.ours) - len(b.ours) })
		for _, s := range steps {
			rest, ok := strings.CutPrefix(s.theirs, margin.theirs)
			if !ok || rest != strings.TrimPrefix(s.ours, margin.ours) {
				return false
			}
		}
	}
	return true
}

// equallyFarOut judges the lines that lie outside the first. Such a line could belong to any of the blocks around, so
// it must be as far out on both sides: in the ratio that the other lines show, or in one that holds from the margin.
func equallyFarOut(steps []step) bool {
	if len(steps) == 0 || proportional(steps) {
		return true
	}
	first, theirUnit, ourUnit := steps[0], 1, 1
	if strings.HasPrefix(first.theirs, "\t") != strings.HasPrefix(first.ours, "\t") {
		theirUnit = 0 // nothing says how many spaces a tab stands for
	}
	for i := len(steps) - 1; i > 0; i-- {
		if deeper := width(steps[i].theirs) - width(steps[i-1].theirs); deeper > 0 {
			theirUnit, ourUnit = deeper, width(steps[i].ours)-width(steps[i-1].ours)
		}
	}
	return !slices.ContainsFunc(steps, func(s step) bool {
		out := width(first.theirs) - width(s.theirs)
		inPlace := first.theirs == first.ours && s.theirs == s.ours
		return out > 0 && !inPlace && out*ourUnit != (width(first.ours)-width(s.ours))*theirUnit
	})
}

// proportional reports whether the two sides differ only in the size of their unit.
func proportional(steps []step) bool {
	deepest := slices.MaxFunc(steps, func(a, b step) int { return width(a.ours) - width(b.ours) })
	return !slices.ContainsFunc(steps, func(s step) bool {
		inRatio := width(s.theirs)*width(deepest.ours) == width(s.ours)*width(deepest.theirs)
		return !inRatio || (s.theirs == "") != (s.ours == "")
	})
}

// valuesStayInside reports whether each line that only the result starts is deeper than the YAML key it belongs to.
func (l *language) valuesStayInside(wanted, result passage) bool {
	line, key := -1, -1 // the token that starts the last statement, and the column that its value must pass
	for i, t := range result.tokens[:len(result.tokens)-1] {
		switch {
		case t.statement:
			line, key = i, width(t.gap.indent)
		case t.isCode(":") && t.bracket == "" && line >= 0 && l.isItem(&result.tokens[line]):
			key = width(textColumn(result.tokens, line, result.tokens[line].gap.indent))
		case t.gap.opensLine && !wanted.tokens[i].gap.opensLine && width(t.gap.indent) <= key:
			return false
		}
	}
	return true
}
