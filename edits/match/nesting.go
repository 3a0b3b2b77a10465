package match

import (
	"cmp"
	"slices"
	"strings"
)

// A step is the indentation of one line, as the agent wrote it and as the file has it.
type step struct{ theirs, ours string }

const tabWidth = 8

func width(indent string) int {
	return len([]rune(indent)) + (tabWidth-1)*strings.Count(indent, "\t")
}

// stepsOf returns the steps of the chosen lines among those that both passages start.
func stepsOf(theirs, ours []token, chosen func(token) bool) (steps []step) {
	for i, t := range ours[:len(ours)-1] {
		if t.gap.opensLine && theirs[i].gap.opensLine && chosen(t) {
			steps = append(steps, step{theirs[i].gap.indent, t.gap.indent})
		}
	}
	return steps
}

func (l *language) nestingObstacle(theirs, ours []token) string {
	statements := stepsOf(theirs, ours, l.startsStatement)
	for i, t := range ours[:len(ours)-1] {
		if l.items && t.text == "-" && t.gap.opensLine && theirs[i].gap.opensLine && ours[i+1].gap.head != "" {
			statements = append(statements, step{theirs[i].gap.indent + " " + theirs[i+1].gap.head, t.gap.indent + " " + ours[i+1].gap.head})
		}
	}
	if l.nested && !nestAlike(statements) {
		return "its lines are nested differently"
	}
	if l.tabbed && slices.ContainsFunc(statements, func(s step) bool {
		return strings.HasPrefix(s.theirs, "\t") && strings.HasPrefix(s.ours, " ")
	}) {
		return "it has a tab where the file has spaces"
	}
	// The lines of a string may have moved with the code around them, but not by themselves.
	quoted := stepsOf(theirs, ours, func(t token) bool { return t.within == inString })
	if moved(quoted) && (len(statements) > 0 && !moved(statements) || !nestAlike(append(statements, quoted...))) {
		return "the white space inside a string differs"
	}
	return ""
}

// startsStatement leaves out the lines whose indentation is free even where that of others is not.
func (l *language) startsStatement(t token) bool {
	comment := slices.Contains(l.comments, t.text)
	return t.within != inString && t.within != inBlockComment && !comment && (t.depth == 0 || l.wraps != wrapInBrackets || l.spaces != spacesFree)
}

func moved(steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.theirs != s.ours })
}

// nestAlike reports whether the lines form the same blocks on both sides. A level deeper than the
// first line's is known by its order. One further out could be any of the blocks around, so it must
// be as far out, in the ratio that the other lines show or that holds from the margin.
func nestAlike(steps []step) bool {
	if len(steps) == 0 {
		return true
	}
	type widths struct{ theirs, ours int }
	levels := make([]widths, len(steps))
	for i, s := range steps {
		levels[i] = widths{width(s.theirs), width(s.ours)}
	}
	first, ratio := levels[0], widths{1, 1}
	if strings.HasPrefix(steps[0].theirs, "\t") != strings.HasPrefix(steps[0].ours, "\t") {
		ratio = widths{0, 1} // nothing says how many spaces a tab stands for
	}
	for i := len(levels) - 1; i > 0; i-- {
		if levels[i].theirs > levels[i-1].theirs {
			ratio = widths{levels[i].theirs - levels[i-1].theirs, levels[i].ours - levels[i-1].ours}
		}
	}
	fromMargin := proportional(steps)
	for _, level := range levels {
		if level.theirs < first.theirs && !fromMargin && (first.theirs-level.theirs)*ratio.ours != (first.ours-level.ours)*ratio.theirs {
			return false
		}
	}
	slices.SortFunc(levels, func(a, b widths) int { return a.theirs - b.theirs })
	for i := 1; i < len(levels); i++ {
		if cmp.Compare(levels[i-1].theirs, levels[i].theirs) != cmp.Compare(levels[i-1].ours, levels[i].ours) {
			return false
		}
	}
	return true
}

// proportional reports whether the two sides differ only in the size of their unit.
func proportional(steps []step) bool {
	deepest := slices.MaxFunc(steps, func(a, b step) int { return width(a.ours) - width(b.ours) })
	return (deepest.theirs == "") == (deepest.ours == "") && !slices.ContainsFunc(steps, func(s step) bool {
		return width(s.theirs)*width(deepest.ours) != width(s.ours)*width(deepest.theirs) || (s.theirs == "") != (s.ours == "")
	})
}
