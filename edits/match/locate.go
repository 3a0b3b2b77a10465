package match

import "emend/edits"

// Locate returns the bytes [start, end) of the one place where spec.Old matches. A refusal calls
// that text by the given noun.
func Locate(text string, spec Spec, noun string, options Options) (start, end int, _ Outcome, _ error) {
	spec.New = ""
	q := spec.query()
	q.noun = noun
	m := newMatcher(text, []query{q}, options)
	_, found, missed := m.find(q)
	if missed != nil {
		return 0, 0, Outcome{}, m.explain(q, missed)
	}
	outcome := Outcome{Occurrences: 1, Line: edits.LineAt(text, found.start), MatchedBy: found.forgiven.String()}
	return found.start, found.end, outcome, nil
}

// SectionEnd returns the end of the section that the line at offset heads, if it heads one.
func SectionEnd(path, text string, offset int) (end int, ok bool) {
	style := headingStyleOf(path)
	level := style.level(text[offset:])
	if level == 0 {
		return 0, false
	}
	return style.sectionEnd(text, edits.LineEnd(text, offset), level), true
}
