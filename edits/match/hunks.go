package match

import (
	"strings"

	"emend/edits"
)

// A Hunk is one change of a patch. Old and New are whole lines, each with its "\n", except a
// last line that the patch marks as having none.
type Hunk struct {
	Old, New string
	Anchors  []string // lines that are found in turn; the hunk lies after them
	Line     int      // where Old starts by the patch's own count, from 1, or 0; with no Old, the line that New goes before
	AtEnd    bool     // Old ends the file
	Literal  bool     // the patch states line endings itself: where Old matches byte for byte, New is taken as it is
}

// Hunks finds each hunk in text, below the one before, and returns their edits.
func Hunks(text string, hunks []Hunk, options Options) ([]edits.Edit, []Outcome, error) {
	var changes []edits.Edit
	outcomes := make([]Outcome, len(hunks))
	from := 0
	for i, hunk := range hunks {
		for _, anchor := range hunk.Anchors {
			skip := strings.Index(text[from:], strings.TrimSpace(anchor))
			if skip < 0 {
				return nil, nil, at(i, edits.Fail(edits.MatchNotFound, "the anchor %q was not found", anchor))
			}
			from = edits.LineEnd(text, from+skip)
		}
		var places []int
		for start := from; ; start = edits.LineEnd(text, start) {
			if strings.HasPrefix(text[start:], hunk.Old) && (!hunk.AtEnd || start+len(hunk.Old) == len(text)) {
				if hunk.Line > 0 && hunk.Line == edits.CountLines(text[:start])+1 {
					places = []int{start}
					break
				}
				places = append(places, start)
			}
			if start == len(text) {
				break
			}
		}
		switch {
		case len(places) == 0:
			return nil, nil, at(i, edits.Fail(edits.MatchNotFound, "the hunk was not found"))
		case len(places) > 1:
			return nil, nil, at(i, edits.Fail(edits.AmbiguousMatch, "the hunk matches %d places", len(places)))
		}
		from = places[0] + len(hunk.Old)
		changes = append(changes, edits.Edit{Start: places[0], End: from, New: hunk.New})
		outcomes[i] = Outcome{1, edits.LineAt(text, places[0]), "exact"}
		if options.MaxSize > 0 && edits.Size(len(text), changes) > options.MaxSize {
			return nil, nil, at(i, edits.Fail(edits.LimitExceeded, "the file would grow past %d bytes", options.MaxSize))
		}
	}
	return changes, outcomes, nil
}
