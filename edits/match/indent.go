package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"emend/edits"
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
	if len(steps) == 0 || lostOneSpace(steps) {
		in.known[""] = ""
	}
	// The lines after a block's opener come first, since a continued line is often indented twice.
	in.ours = cmp.Or(unitOf(spell(f.file), true), unitOf(f.around, true), unitOf(f.around, false))
	indented := slices.IndexFunc(steps, func(s step) bool { return s.ours != "" })
	if f.lexer.tabbed || indented >= 0 && steps[indented].ours[0] == '\t' {
		in.ours = "\t"
	}
	in.theirs = cmp.Or(unitOf(spell(f.old), true), unitOf(replacement, true), scaled(in.ours, steps), unitOf(replacement[edits.LineEnd(replacement, 0):], false))
	switch {
	case in.ours == "\t" && in.theirs == "":
		in.theirs = map[bool]string{true: "\t", false: "    "}[strings.Contains(replacement, "\t")]
	case in.ours == "\t":
	case len(steps) == 0 || in.ours == "" || in.theirs == "" || indented >= 0 && !moved(steps):
		in.theirs, in.ours = "", "" // the agent's own will do
	}
	return in
}

// lostOneSpace reports whether the lines had their first space taken for a diff's mark or for the
// end of a line number. New lines may not have.
func lostOneSpace(steps []step) bool {
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(s step) bool { return " "+s.theirs != s.ours || len(s.ours)%2 == 1 })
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
	if added, deeper := strings.CutPrefix(indent, from); deeper && in.theirs == "" {
		return base + added
	}
	levels, spaces := 0, distance
	if wanted != hanging && in.theirs != "" {
		levels, spaces = distance/width(in.theirs), distance%width(in.theirs)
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
		if added, deeper := strings.CutPrefix(indent, outer); opened && deeper && added != "" && width(added) <= tabWidth {
			if counts[added]++; counts[added] > counts[unit] || counts[added] == counts[unit] && len(added) < len(unit) {
				unit = added
			}
		}
		outer, opened = indent, !afterOpener || oneOf(body[len(body)-1:], ":{") && !strings.HasPrefix(body, "- ")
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
