package match

import (
	"fmt"
	"slices"
	"strings"

	"emend/edits"
)

// The parts of a refusal, in bytes of JSON, which keep the whole under 4 kB.
const (
	snippetRoom   = 2400
	locationsRoom = 2600
	locationSize  = 14
	placeRoom     = 120
)

// explain words a miss so that the next call can succeed without reading the file.
func (m *matcher) explain(q query, fault *miss) *edits.Failure {
	text, _ := m.slice(everywhere)
	switch {
	case q.old == "":
		return edits.Fail(edits.ValidationFailed, "%s is empty", q.noun)
	case m.breaksCR(q):
		return edits.Fail(edits.InvalidEncoding, "the file's lines end in CR alone, and those of the edit in LF").
			Hint(`Write each line break as \r, or ask the user to convert the file.`)
	case fault.tooLarge > 0:
		return edits.Fail(edits.LimitExceeded, "the file would grow past the limit of %d bytes", fault.tooLarge)
	case fault.count > 1:
		return ambiguous(text, q, fault)
	}
	failure := edits.Fail(edits.MatchNotFound, "%s was not found", q.noun)
	for reading := range m.readings(q) {
		if reading.forgiven != escapes || !strings.Contains(q.old, "\n") && strings.Contains(reading.old, "\n") {
			q = reading
		}
	}
	block, found := nearest(text, q.old)
	if applied, ok := m.alreadyApplied(text, q, block, found); ok {
		failure.Message += fmt.Sprintf(", but the new text is already there, at line %d", edits.LineAt(text, applied.start))
		failure.Context = snippetOf(text, applied, applied.start, q)
		failure.Context.AlreadyApplied = true
		return failure.Hint("If that is the change you meant, it is done: leave this edit out and resend any others.")
	}
	if !found {
		failure.Message += ", and nothing in the file is like it"
		return failure.Hint("Check that this is the right file, read it, and copy the text from it.")
	}
	at, difference := firstDifference(text, block, q)
	switch {
	case fault.obstacle != "":
		difference = fault.obstacle
	case difference != "":
	case m.Exact:
		difference = `it differs in white space or typography, which match:"exact" does not forgive`
	case q.all:
		difference = "it differs in white space or typography, which replace_all does not forgive"
	default:
		difference = "it starts or ends at another place"
	}
	failure.Context = snippetOf(text, block, at, q)
	failure.Message += fmt.Sprintf("; the nearest block starts at line %d: %s", edits.LineAt(text, block.start), difference)
	return failure.Hint("The snippet is the file's own text. If it is the block you meant, copy " + q.noun + " from it.")
}

func blame(index int) string {
	return fmt.Sprintf("The edit at index %d is the cause: each edit sees the result of those before it.", index)
}

func ambiguous(text string, q query, fault *miss) *edits.Failure {
	failure := edits.Fail(edits.AmbiguousMatch, "%s matches %d places", q.noun, fault.count)
	if fault.count > mostPlaces && fault.places[0].fit != nil {
		failure.Message = fmt.Sprintf("%s matches more than %d places", q.noun, mostPlaces) // counting stopped there
	}
	if fault.places[0].forgiven != 0 {
		failure.Message += " once its layout is forgiven"
	}
	if fault.count > len(fault.places) {
		failure.Message += fmt.Sprintf("; the first %d are listed", len(fault.places))
	}
	failure.Context = new(edits.Context)
	room, line, done := locationsRoom-len(fault.places)*locationSize, 1, 0
	for _, p := range fault.places {
		line, done = line+strings.Count(text[done:p.start], "\n"), p.start
		// The line before is mostly what tells one place from another.
		near := span{characterStart(text, max(0, p.start-placeRoom/2)), characterStart(text, min(len(text), p.start+placeRoom/2))}
		part, offset := text[near.start:near.end], p.start-near.start
		snippet := strings.Trim(part[edits.LineStart(part, max(0, edits.LineStart(part, offset)-1)):edits.LineEnd(part, offset)], "\r\n")
		if room -= jsonSize(snippet) + locationSize; room < 0 {
			snippet = ""
		}
		failure.Context.MatchLocations = append(failure.Context.MatchLocations, edits.Location{Line: line, Snippet: snippet})
	}
	if q.lines {
		return failure.Hint("Add unchanged lines from around the place that you mean.")
	}
	return failure.Hint("Add lines from around the place that you mean to old_string and new_string, or set replace_all to change them all.")
}

var stockWords = strings.Fields("pass break continue return true false True False None null")

// alreadyApplied looks for the new text. A short one counts only where the old text would be, and
// one that merely shortens the old text only if the file has lost the rest.
func (m *matcher) alreadyApplied(text string, q query, block span, found bool) (span, bool) {
	replacement := wordsOf(clipped(q.new, mostCompared)).texts
	// With nothing like the old text to go by, a stock phrase such as "return nil" proves nothing.
	stock := len(replacement) < 4 && (len(replacement) > 1 || len(q.new) < 4 || slices.Contains(stockWords, strings.TrimSpace(q.new)))
	if len(replacement) == 0 || !found && !q.all && stock {
		return span{}, false
	}
	sought := query{old: q.new, within: everywhere, preferred: -1}
	if found {
		has, old := wordsOf(text[block.start:block.end]).texts, wordsOf(clipped(q.old, mostCompared)).texts
		if len(replacement) < len(old) && ratio(has, old) > ratio(has, replacement) {
			return span{}, false
		}
		sought.within = block.widen(2 * len(q.new))
	}
	_, p, fault := newMatcher(text, nil, m.Options).find(sought)
	if fault != nil && fault.count > 1 && q.all {
		p, fault = fault.places[0], nil
	}
	overlaps := !found || p.start < block.end && block.start < p.end
	goesOn := p.end+1 < len(text) && text[p.end] == '.' && isLetter[text[p.end+1]] == 1 && !strings.HasSuffix(q.new, "\n")
	return p.span, fault == nil && overlaps && !goesOn && onBoundary(text, p.start) && onBoundary(text, p.end)
}

// firstDifference returns where a block's words first differ from old's, and how.
func firstDifference(text string, block span, q query) (at int, difference string) {
	old := q.old
	has, wanted := wordsOf(text[block.start:min(len(text), max(block.end, block.start+len(old)*2))]), wordsOf(clipped(old, mostTolerant))
	i, j := 0, 0
	if runs := matching(wanted.texts[:min(40, len(wanted.texts))], has.texts[:min(80, len(has.texts))]).GetMatchingBlocks(); runs[0].Size > 0 {
		// old may start in the middle of a line, or of a word.
		if first := runs[0]; first.B > first.A && !strings.Contains(text[block.start:block.start+has.starts[first.B-first.A]], "\n") {
			j = first.B - first.A
		}
	}
	for ; i < len(wanted.texts) && j < len(has.texts); i, j = i+1, j+1 {
		if wanted.texts[i] != has.texts[j] {
			at = block.start + has.starts[j]
			return at, fmt.Sprintf("line %d has %s where %s has %s", edits.LineAt(text, at), excerpt(text[at:]), q.noun, excerpt(old[wanted.starts[i]:]))
		}
	}
	if i < len(wanted.texts) {
		return block.end, fmt.Sprintf("the file lacks %s", excerpt(old[wanted.starts[i]:]))
	}
	return block.start, ""
}

func excerpt(text string) string {
	text = clipped(text, 40)
	return "`" + strings.TrimSpace(text[:edits.LineEnd(text, 0)]) + "`"
}

// snippetOf returns a block as it can be sent back: with the lines that make it unique or, if it
// is too long, the part around an offset.
func snippetOf(text string, block span, around int, q query) *edits.Context {
	for jsonSize(text[block.start:block.end]) > snippetRoom {
		if cut := (block.end - block.start) / 16; around-block.start > block.end-around {
			block.start = lineNear(text, block.start+cut, span{block.start + 1, around})
		} else {
			block.end = lineNear(text, block.end-cut, span{around, block.end - 1})
		}
	}
	quoted := func(s span) string {
		if strings.HasSuffix(q.old, "\n") {
			return text[s.start:s.end]
		}
		return trimEnding(text[s.start:s.end])
	}
	for range 8 {
		wider := span{edits.LineStart(text, max(0, block.start-1)), edits.LineEnd(text, block.end)}
		if quoted(block) == "" || q.all || wider.end-wider.start > snippetRoom || jsonSize(quoted(wider)) > snippetRoom {
			break
		}
		if _, unique := firstOccurrences(text, quoted(block), 1); unique {
			break
		}
		block = wider
	}
	return &edits.Context{Line: edits.LineAt(text, block.start), Snippet: quoted(block)}
}

// lineNear returns the start of the line at an offset if that lies within bounds, and else the offset.
func lineNear(text string, offset int, bounds span) int {
	for _, start := range []int{edits.LineStart(text, offset), edits.LineEnd(text, offset)} {
		if bounds.start <= start && start <= bounds.end {
			return start
		}
	}
	return characterStart(text, offset)
}

func jsonSize(text string) int {
	size := 0
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || r == '\r' || r == '"' || r == '\\':
			size += 2
		case r < ' ':
			size += len(`\u0000`)
		default:
			size += len(string(r))
		}
	}
	return size
}
