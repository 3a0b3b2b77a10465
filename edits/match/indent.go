package match

// This file turns the agent's indentation into the file's.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// An indenter gives each line of the new text its indentation, from the first line to the last.
type indenter struct {
	*tokenMatch
	known         []step // of the lines of code that the old text and the file both start; statements first
	open          []step // the lines written so far that later ones may lie inside
	lastStatement step   // of the old text

	theirUnit, ourUnit string // one level of each; "" where the agent's own will do
	unitShown          bool   // the agent's text shows its unit, which is otherwise a guess
}

// mostSteps bounds the different indentations that are searched for each line.
const mostSteps = 64

func newIndenter(m *tokenMatch) *indenter {
	in := &indenter{tokenMatch: m}
	steps := m.stepsOf(m.old, m.file, inCode)
	for _, statements := range []bool{true, false} {
		for _, s := range steps {
			if s.statement {
				in.lastStatement = s
			}
			if s.statement == statements && len(in.known) < mostSteps && !slices.Contains(in.known, s) {
				in.known = append(in.known, s)
			}
		}
	}
	if !m.file.first().gap.opensLine && !moved(steps) {
		// The match starts within a line, and nothing shows that the agent indents otherwise than the file.
		line := m.before[edits.LineStart(m.before, len(m.before)):]
		indent := line[:skipSpace(line, 0)]
		in.open = []step{{theirs: indent, ours: indent, statement: m.nested}}
		in.known = append(in.known, in.open[0])
	}
	in.findUnits(steps)
	return in
}

func (in *indenter) findUnits(steps []step) {
	// The lines after a block's opener come first, since a continued line is often indented twice.
	indented := slices.IndexFunc(steps, func(s step) bool { return s.ours != "" })
	if in.tabbed || indented >= 0 && steps[indented].ours[0] == '\t' {
		in.ourUnit = "\t"
	} else if in.ourUnit = unitOf(in.file.lines(), true); in.ourUnit == "" {
		nearby := in.before[max(0, len(in.before)-reach):] + in.matched + in.after
		in.ourUnit = cmp.Or(unitOf(nearby, true), unitOf(nearby, false))
	}
	in.theirUnit = cmp.Or(unitOf(in.old.lines(), true), unitOf(in.newText, true))
	in.unitShown = in.theirUnit != ""
	laterLines := in.newText[edits.LineEnd(in.newText, 0):]
	in.theirUnit = cmp.Or(in.theirUnit, scaled(in.ourUnit, steps), unitOf(laterLines, false))
	switch {
	case in.ourUnit == "\t" && in.theirUnit == "" && strings.Contains(in.newText, "\t"):
		in.theirUnit = "\t"
	case in.ourUnit == "\t" && in.theirUnit == "":
		in.theirUnit = "    "
	case in.ourUnit == "\t":
	case len(steps) == 0 || in.ourUnit == "" || in.theirUnit == "" || indented >= 0 && !moved(steps):
		in.theirUnit, in.ourUnit, in.unitShown = "", "", false
	}
}

// lostOneSpace reports whether the lines had their first space taken for a diff's mark or for the end of a line
// number. New lines may not have.
func lostOneSpace(steps []step) bool {
	keptIt := func(s step) bool { return " "+s.theirs != s.ours || len(s.ours)%2 == 1 }
	return len(steps) > 0 && !slices.ContainsFunc(steps, keptIt)
}

// scaled returns the agent's unit as two of the levels imply it, given the file's.
func scaled(unit string, steps []step) string {
	for _, s := range steps {
		theirs, ours := width(s.theirs)-width(steps[0].theirs), width(s.ours)-width(steps[0].ours)
		if ours != 0 && theirs*width(unit)%ours == 0 && theirs*ours > 0 {
			return strings.Repeat(" ", theirs*width(unit)/ours)
		}
	}
	return ""
}

// indent returns the file's indentation for a line of code. kept holds the step of the same line in the old text, if
// it was there, and nearby that of the old line in whose place it starts. It reports false if the depth of a statement
// cannot be derived.
func (in *indenter) indent(line step, kept, nearby []step) (ours string, ok bool) {
	in.open = slices.DeleteFunc(in.open, func(s step) bool {
		deeper := rank(s.theirs, s.item) > rank(line.theirs, line.item)
		return line.statement && !s.statement || deeper && (line.statement || !s.statement)
	})
	// The indentation of a continued line is free, so how the file changed it says nothing about a statement's.
	differs := func(s step) bool {
		return s.theirs != line.theirs || s.item != line.item || !s.statement && !s.aligned && s.theirs != s.ours
	}
	if line.statement {
		alike := slices.DeleteFunc(slices.Concat(kept, nearby, in.known), differs)
		line.ours, ok = in.statement(line, alike, len(kept) > 0 && !differs(kept[0]))
	} else {
		steps := slices.Concat(kept, nearby, in.open, in.known)
		line.ours, ok = in.relativeTo(closest(steps, line.theirs), line.theirs), true
	}
	in.enter(line)
	return line.ours, ok
}

func (in *indenter) enter(line step) {
	in.open = slices.DeleteFunc(in.open, func(s step) bool {
		s.ours = line.ours
		return s == line // a line takes the place of the one before it at its level
	})
	if len(in.open) < mostSteps {
		in.open = append(in.open, line)
	}
}

// statement indents a line whose depth is syntax. alike are the steps of old lines that the agent indented the same.
func (in *indenter) statement(line step, alike []step, isKept bool) (ours string, ok bool) {
	if len(in.open) == 0 {
		if len(alike) > 0 {
			return alike[0].ours, true
		}
		return in.outermost(line)
	}
	parent := in.open[len(in.open)-1]
	isSibling := rank(parent.theirs, parent.item) == rank(line.theirs, line.item)
	switch {
	case isKept && (in.Name == "markdown" || isSibling && width(alike[0].ours) == width(parent.ours)):
		return alike[0].ours, true
	case isSibling:
		return parent.ours, true
	}
	if following, ok := in.followingChild(parent); ok && following.item == line.item {
		alike = append(alike, following)
	}
	for _, s := range alike {
		deeper := rank(s.ours, s.item) - rank(parent.ours, parent.item)
		if deeper > 0 && (in.Name != "markdown" || width(s.ours) < width(parent.ours)+4) {
			return s.ours, true
		}
	}
	if in.Name == "markdown" {
		return parent.ours, true // which is the column of an item's text; four spaces more would make it code
	}
	return in.relativeTo(parent, line.theirs), true
}

// followingChild returns the step of the line after the match, if that is the first one inside parent.
func (in *indenter) followingChild(parent step) (_ step, ok bool) {
	if in.lastStatement != parent || !in.file.last().statement {
		return step{}, false
	}
	whole := in.matched + in.after
	next := in.file.last().offset - len(in.before)
	child := step{ours: whole[edits.LineStart(whole, next):next], item: in.Name == "yaml" && in.isItem(in.file.last())}
	return child, true
}

// outermost indents a statement that lies inside no other line of the new text, at a level that no old line has. It
// must continue one of the blocks that are open in the file, and every way to read the agent's indentation that leads
// to one of them must lead to the same.
func (in *indenter) outermost(line step) (ours string, ok bool) {
	// Other lines may be indented anyhow, and show only whether the agent indents as the file does.
	known := slices.DeleteFunc(slices.Clone(in.known), func(s step) bool { return !s.statement && moved(in.known) })
	base := closest(known, line.theirs)
	switch {
	case len(known) == 0:
		return "", len(in.known) == 0 && line.theirs == "" && in.Name == "markdown"
	case in.Name == "markdown" && base.ours == "" && width(line.theirs) < width(base.theirs)+2:
		return "", true
	}
	distance := width(line.theirs) - width(base.theirs)
	var columns []int
	switch shifted := width(base.ours) + distance; {
	case in.unitShown && in.Name == "python" && distance%width(in.theirUnit) == 0:
		columns = []int{width(base.ours) + distance/width(in.theirUnit)*width(in.ourUnit)}
	case base.theirs == "":
		columns = []int{shifted, width(base.ours) + width(cmp.Or(in.ourUnit, line.theirs))}
	case proportional(known) && width(line.theirs)*width(base.ours)%width(base.theirs) == 0:
		columns = []int{width(line.theirs) * width(base.ours) / width(base.theirs)}
		// Less indentation than the file's may also come from moving the text to the left.
		if width(base.theirs) < width(base.ours) && !strings.Contains(base.theirs+base.ours, "\t") {
			columns = append(columns, shifted)
		}
	default:
		columns = []int{shifted}
	}
	if line.theirs == "" {
		columns = append(columns, 0) // the margin may be meant as it is
	}
	blocks := slices.DeleteFunc(in.openBlocks(), func(s step) bool {
		return s.item != line.item || !slices.Contains(columns, width(s.ours))
	})
	if len(blocks) != 1 {
		return "", false
	}
	return blocks[0].ours, true
}

// openBlocks returns the levels at which a line could go on from the text before the match.
func (in *indenter) openBlocks() (open []step) {
	enter := func(s step) {
		closed := func(block step) bool { return rank(block.ours, block.item) >= rank(s.ours, s.item) }
		open = append(slices.DeleteFunc(open, closed), s)
	}
	enter(step{})
	for line := range strings.Lines(in.masked) {
		body := strings.TrimLeft(line, " \t")
		if strings.TrimSpace(body) == "" || body[0] == '"' && !strings.Contains(body, ":") {
			continue
		}
		indent, marker := line[:len(line)-len(body)], lex.ListMarker(body)
		if marker == "" || !in.isOneOf("yaml markdown") {
			enter(step{ours: indent})
			continue
		}
		enter(step{ours: indent, item: in.Name == "yaml"})
		enter(step{ours: indent + strings.Repeat(" ", skipSpace(body, len(marker)))})
	}
	return open
}

// closest returns the first of the deepest steps that are no deeper than indent or, failing that, the shallowest.
func closest(steps []step, indent string) step {
	if len(steps) == 0 {
		return step{}
	}
	wanted := width(indent)
	return slices.MinFunc(steps, func(a, b step) int {
		if width(a.theirs) <= wanted && width(b.theirs) <= wanted {
			return width(b.theirs) - width(a.theirs)
		}
		return width(a.theirs) - width(b.theirs)
	})
}

// relativeTo indents a line by as many levels more or less than base as the agent did.
func (in *indenter) relativeTo(base step, indent string) string {
	if in.theirUnit == "" {
		return shift(base, indent)
	}
	distance := width(indent) - width(base.theirs)
	levels, spaces := distance/width(in.theirUnit), distance%width(in.theirUnit)
	ours := base.ours + strings.Repeat(in.ourUnit, max(0, levels)) + strings.Repeat(" ", max(0, spaces))
	return narrowed(ours, width(base.ours)+levels*width(in.ourUnit)+spaces)
}

// shift moves a line as far as base was moved, and keeps the rest of its indentation as it is.
func shift(base step, indent string) string {
	if rest, ok := strings.CutPrefix(indent, base.theirs); ok {
		return base.ours + rest
	}
	target := width(base.ours) + width(indent) - width(base.theirs)
	return narrowed(base.ours+strings.Repeat(" ", max(0, target-width(base.ours))), target)
}

func narrowed(indent string, target int) string {
	for indent != "" && width(indent) > target {
		indent = indent[:len(indent)-1]
	}
	return indent
}

// unitOf returns what is most often added to the indentation from one line to the next.
func unitOf(text string, afterOpener bool) (unit string) {
	counts := map[string]int{}
	outer, opened := "", false
	for line := range strings.Lines(text) {
		body := strings.TrimSpace(line)
		if body == "" {
			continue
		}
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		added, deeper := strings.CutPrefix(indent, outer)
		if opened && deeper && added != "" && width(added) <= tabWidth {
			if counts[added]++; cmp.Or(counts[added]-counts[unit], len(unit)-len(added)) > 0 {
				unit = added
			}
		}
		outer, opened = indent, !afterOpener || oneOf(body[len(body)-1:], ":{") && !strings.HasPrefix(body, "- ")
	}
	return unit
}

// lines returns a passage's text, less a first line whose indentation it does not hold.
func (p passage) lines() string {
	var text strings.Builder
	for _, t := range p.tokens[:len(p.tokens)-1] {
		if t.gap.opensLine || text.Len() > 0 {
			text.WriteString(t.gap.String())
			text.WriteString(t.text)
		}
	}
	return text.String()
}
