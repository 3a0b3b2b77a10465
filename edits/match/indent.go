package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An indenter turns the agent's indentation into the file's.
type indenter struct {
	known        map[string]string // from the nearest line that both have
	theirs, ours string            // one level of each
}

func newIndenter(f *fit, replacement string, steps []step) *indenter {
	in := &indenter{known: map[string]string{}}
	for _, s := range slices.Backward(steps) {
		in.known[s.theirs] = s.ours
	}
	if len(steps) == 0 {
		in.known[""] = "" // nothing shows a drift
	}
	in.theirs = cmp.Or(unitOf(spell(f.old)), unitOf(replacement))
	in.ours = cmp.Or(unitOf(spell(f.file)), unitOf(f.around), in.theirs)
	indented := slices.IndexFunc(steps, func(s step) bool { return s.ours != "" })
	switch {
	case f.lexer.tabbed:
		in.ours = "\t"
	case indented >= 0 && steps[indented].ours[0] == '\t':
		in.ours = "\t"
	case indented >= 0 && !moved(steps):
		in.theirs, in.ours = " ", " " // the agent indents as the file does
	}
	if in.theirs == "" && indented >= 0 && proportional(steps) && in.ours != "" {
		s := steps[indented]
		in.theirs = strings.Repeat(" ", width(in.ours)*width(s.theirs)/width(s.ours))
	}
	if in.theirs == "" && in.ours == "\t" {
		in.theirs = "    "
		if strings.Contains(replacement, "\t") {
			in.theirs = "\t"
		}
	}
	if in.theirs == "" || in.ours == "" {
		in.theirs, in.ours = " ", " "
	}
	return in
}

// convert indents a line whose predecessor, if it starts a list's item, has its text at hanging.
func (in *indenter) convert(indent string, hanging int) string {
	if ours, ok := in.known[indent]; ok {
		return ours
	}
	// Go by the closest level that is no deeper or, if there is none, by the shallowest.
	wanted := width(indent)
	from := slices.MinFunc(slices.Sorted(maps.Keys(in.known)), func(a, b string) int {
		if width(a) <= wanted && width(b) <= wanted {
			return width(b) - width(a)
		}
		return width(a) - width(b)
	})
	base, distance := in.known[from], wanted-width(from)
	levels, spaces := distance/width(in.theirs), distance%width(in.theirs)
	if wanted == hanging {
		levels, spaces = 0, distance
	}
	ours := base + strings.Repeat(in.ours, max(0, levels)) + strings.Repeat(" ", max(0, spaces))
	for target := width(base) + levels*width(in.ours) + spaces; ours != "" && width(ours) > target; {
		ours = ours[:len(ours)-1]
	}
	if len(in.known) < mostLevels {
		in.known[indent] = ours
	}
	return ours
}

// mostLevels bounds the search for the closest level.
const mostLevels = 64

func opensBlock(last string) bool { return oneOf(last, ":{([") }

// unitOf returns what is most often added to the indentation after a line that opens a block.
func unitOf(text string) (unit string) {
	counts := map[string]int{}
	outer, opened := "", false
	for line := range strings.Lines(text) {
		body := strings.TrimSpace(line)
		if body == "" {
			continue
		}
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if added, deeper := strings.CutPrefix(indent, outer); opened && deeper && added != "" && width(added) <= tabWidth {
			if counts[added]++; counts[added] > counts[unit] || counts[added] == counts[unit] && len(added) < len(unit) {
				unit = added
			}
		}
		outer, opened = indent, opensBlock(body[len(body)-1:]) && !strings.HasPrefix(body, "- ")
	}
	return unit
}

// spell returns a passage's text, less a first line whose indentation it does not hold.
func spell(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.gap.opensLine || text.Len() > 0 {
			text.WriteString(t.gap.String())
			text.WriteString(t.text)
		}
	}
	return text.String()
}
