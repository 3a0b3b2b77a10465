package match

import (
	"slices"
	"strings"

	"emend/edits"
)

// Replacements within closeBy of each other become one edit, of up to mostWritten bytes, so that memory does not go by
// their number.
const closeBy, mostWritten = 48, 32 << 10

func (m *matcher) replaceAll(q query) (changes []edits.Edit, outcome Outcome, missed *miss) {
	by := (*matcher).byBytes
	if !m.Exact && strings.Contains(q.old, "\n") {
		by = (*matcher).byAnyLines
	}
	var written strings.Builder // one allocation holds the new text of many edits
	var forgiven layout
	var longer longerNames
	size, done, from := m.size, 0, 0
	for p := range m.places(q, by) {
		if p.start < done {
			continue
		}
		if outcome.Occurrences++; outcome.Occurrences == 1 {
			outcome.Line = m.lineAt(p.start)
		}
		if p.cutsWord {
			longer.add(m, p.span)
		}
		if len(changes) > 0 && p.start-done <= closeBy && written.Len() < mostWritten {
			between, _ := m.slice(span{done, p.start})
			written.WriteString(between)
		} else {
			if written.Len() >= mostWritten {
				written.Reset()
				written.Grow(mostWritten + mostWritten/8)
			}
			if len(changes) == cap(changes) {
				changes = slices.Grow(changes, len(changes)+1) // append grows a long list by only a quarter
			}
			changes, from = append(changes, edits.Edit{Start: p.start}), written.Len()
		}
		text := m.withEndings(q, p)
		if size += len(text) - (p.end - p.start); m.MaxSize > 0 && size-(m.size-p.end) > m.MaxSize {
			break
		}
		written.WriteString(text)
		last := &changes[len(changes)-1]
		last.End, last.New, done, forgiven = p.end, written.String()[from:], p.end, forgiven|p.forgiven
	}
	switch {
	case outcome.Occurrences == 0:
		return nil, outcome, new(miss)
	case m.MaxSize > 0 && size > m.MaxSize:
		return nil, outcome, &miss{tooLarge: m.MaxSize}
	}
	outcome.MatchedBy, outcome.Note = forgiven.String(), longer.note()
	return changes, outcome, nil
}
