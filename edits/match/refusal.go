package match

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"emend/edits"
)

// The parts of a refusal, in bytes of JSON, which keep the whole under 4 kB.
const (
	snippetRoom   = 2400
	locationsRoom = 2600
	locationSize  = 14
	placeRoom     = 120
)

// A report words a miss. The text is what the earlier edits of the call have made of the original.
type report struct {
	*matcher
	text    string
	earlier []edits.Edit
}

// line returns the line of the file as it stands, since a refused call changes nothing.
func (r report) line(offset int) int {
	for _, change := range r.earlier {
		if offset < change.Start+len(change.New) {
			offset = min(offset, change.Start) // it lies before that edit, or in what it wrote
			break
		}
		offset -= change.Growth()
	}
	return edits.LineAt(r.original, offset)
}

// explain words a miss so that the next call can succeed without reading the file.
func (m *matcher) explain(q query, missed *miss) *edits.Failure {
	text, _ := m.slice(everywhere)
	r := report{m, text, m.changes()}
	switch {
	case q.old == "":
		return edits.Fail(edits.ValidationFailed, "%s is empty", q.noun)
	case m.breaksCR(q):
		return edits.Fail(edits.InvalidEncoding, "the file's lines end in CR alone, and those of the edit in LF").
			Hint(`Write each line break as \r, or ask the user to convert the file.`)
	case missed.tooLarge > 0:
		return edits.Fail(edits.LimitExceeded, "the file would grow past the limit of %d bytes", missed.tooLarge)
	case missed.count > 1:
		return r.ambiguous(q, missed)
	}
	return r.notFound(q, missed.obstacle)
}

const avoidInvalidBytes = "The file is not UTF-8, and the characters shown as \uFFFD cannot be quoted. " +
	"Make each edit of text that lies between them, or ask the user to convert the file."

func (r report) notFound(sent query, met obstacle) *edits.Failure {
	q, text := sent, r.text
	for reading := range r.readings(sent) {
		if reading.forgiven != escapes || !strings.Contains(sent.old, "\n") && strings.Contains(reading.old, "\n") {
			q = reading
		}
	}
	if met.reason == mayRepeat {
		return edits.Fail(edits.AmbiguousMatch, "at line %d, %s", r.line(met.at.start), mayRepeat).
			Hint("If the file is as you want it, leave this edit out. To add another copy, quote all the copies.")
	}
	failure := edits.Fail(edits.MatchNotFound, "%s was not found", q.noun)
	block, found := linesAround(text, met.at), true
	if met.at == (span{}) {
		block, found = nearest(text, q.old)
	}
	if applied, ok := r.alreadyApplied(q, block, found); ok {
		failure.Message += fmt.Sprintf(", but the new text is already there, at line %d", r.line(applied.start))
		failure.Context = r.snippet(applied, applied.start, q)
		failure.Context.AlreadyApplied = true
		return failure.Hint("If that is the change you meant, it is done: leave this edit out and resend any others.")
	}
	quotesInvalid := strings.ContainsRune(q.old, utf8.RuneError) && !utf8.ValidString(text)
	if !found && !quotesInvalid {
		failure.Message += ", and nothing in the file is like it"
		return failure.Hint("Check that this is the right file, read it, and copy the text from it.")
	}
	at, difference := r.firstDifference(block, q)
	if quotesInvalid || met.reason == "" && !utf8.ValidString(text[at:at+tokenSize(text[at:])]) {
		return edits.Fail(edits.InvalidEncoding, "%s covers bytes of the file that are not UTF-8", q.noun).
			Hint(avoidInvalidBytes)
	}
	switch {
	case met.reason != "":
		at, difference = met.at.clip(block).start, met.reason
	case difference != "":
	case q.wholeWord:
		difference = "it is part of a longer name there, which whole_word does not match"
	case r.Exact:
		difference = `it differs in white space or typography, which match:"exact" does not forgive`
	case q.all:
		difference = "it differs in white space or typography, which replace_all does not forgive"
	default:
		difference = "it starts or ends at another place"
	}
	failure.Context = r.snippet(block, at, q)
	failure.Message += fmt.Sprintf("; the nearest block starts at line %d: %s", r.line(block.start), difference)
	hints := []string{"The snippet is the file's own text. If it is the block you meant, copy " + q.noun + " from it."}
	if !utf8.ValidString(failure.Context.Snippet) {
		hints = append(hints, avoidInvalidBytes)
	}
	if _, numbered := gutterOf(q.old); numbered {
		hints = append(hints, "Leave the line numbers out of both the old and the new text.")
	} else if bare := unescape(q.old, allEscapes); bare != q.old && strings.Contains(text, bare) {
		hints = append(hints, "The text is escaped once too often. Send both texts as the file is to have them.")
	}
	return failure.Hint(hints...)
}

// linesAround returns the lines of a span, less the blank ones at its ends.
func linesAround(text string, s span) span {
	start := min(skipSpace(text, s.start), s.end)
	end := max(start, len(strings.TrimRightFunc(text[:s.end], isSpace)))
	return span{edits.LineStart(text, start), edits.LineEnd(text, end)}
}

func blame(index int) string {
	return fmt.Sprintf("The edit at index %d is the cause: each edit sees the result of those before it.", index)
}

func (r report) ambiguous(q query, missed *miss) *edits.Failure {
	text := r.text
	failure := edits.Fail(edits.AmbiguousMatch, "%s matches %d places", q.noun, missed.count)
	if missed.count > mostPlaces && missed.places[0].tokens != nil {
		failure.Message = fmt.Sprintf("%s matches more than %d places", q.noun, mostPlaces) // counting stopped there
	}
	if missed.places[0].forgiven != 0 {
		failure.Message += " once its layout is forgiven"
	}
	if missed.count > len(missed.places) {
		failure.Message += fmt.Sprintf("; the first %d are listed", len(missed.places))
	}
	failure.Context = new(edits.Context)
	room := locationsRoom - len(missed.places)*locationSize
	for _, p := range missed.places {
		// The line before is mostly what tells one place from another.
		near := span{p.start, p.start}.widen(placeRoom / 2).clip(span{0, len(text)})
		near = span{characterStart(text, near.start), characterStart(text, near.end)}
		part, offset := text[near.start:near.end], p.start-near.start
		above := edits.LineStart(part, max(0, edits.LineStart(part, offset)-1))
		snippet := strings.Trim(part[above:edits.LineEnd(part, offset)], "\r\n")
		if room -= jsonSize(snippet) + locationSize; room < 0 {
			snippet = ""
		}
		location := edits.Location{Line: r.line(p.start), Snippet: snippet}
		failure.Context.MatchLocations = append(failure.Context.MatchLocations, location)
	}
	if q.lines {
		return failure.Hint("Add unchanged lines from around the place that you mean.")
	}
	return failure.Hint("Add lines from around the place that you mean to old_string and new_string, " +
		"or set replace_all to change them all.")
}

const stockWords = "pass break continue return true false True False None null"

// alreadyApplied looks for the new text. A short one counts only where the old text would be, and
// one that merely shortens the old text only if the file has lost the rest.
func (r report) alreadyApplied(q query, block span, found bool) (span, bool) {
	text, replacement := r.text, wordsOf(clipped(q.new, mostCompared)).texts
	// With nothing like the old text to go by, a stock phrase such as "return nil" proves nothing.
	isStockWord := len(q.new) < 4 || among(strings.TrimSpace(q.new), stockWords)
	stock := len(replacement) < 4 && (len(replacement) > 1 || isStockWord)
	if len(replacement) == 0 || !found && !q.all && stock {
		return span{}, false
	}
	sought := query{old: q.new, new: q.new, within: everywhere, preferred: -1}
	if found {
		has, old := wordsOf(text[block.start:block.end]).texts, wordsOf(clipped(q.old, mostCompared)).texts
		if len(replacement) < len(old) && ratio(has, old) > ratio(has, replacement) {
			return span{}, false
		}
		sought.within = block.widen(2 * len(q.new))
	}
	_, p, missed := newMatcher(text, nil, r.Options).find(sought)
	if missed != nil && missed.count > 1 && q.all {
		p, missed = missed.places[0], nil
	}
	overlaps := !found || p.start < block.end && block.start < p.end
	goesOn := p.end+1 < len(text) && text[p.end] == '.' && isAlphanumeric(text[p.end+1])
	standsAlone := strings.HasSuffix(q.new, "\n") || !goesOn && onBoundary(text, p.end)
	return p.span, missed == nil && overlaps && standsAlone && onBoundary(text, p.start)
}

// firstDifference returns where a block's words first differ from old's, and how.
func (r report) firstDifference(block span, q query) (at int, difference string) {
	text, old := r.text, q.old
	end := min(len(text), max(block.end, block.start+2*len(old)))
	has, wanted := wordsOf(text[block.start:end]), wordsOf(clipped(old, mostTolerant))
	i, j := 0, 0
	// The old text may start in the middle of a line, or of a word.
	heads := matching(wanted.texts[:min(40, len(wanted.texts))], has.texts[:min(80, len(has.texts))])
	if first := heads.GetMatchingBlocks()[0]; first.Size > 0 && first.B > first.A {
		if skipped := text[block.start : block.start+has.starts[first.B-first.A]]; !strings.Contains(skipped, "\n") {
			j = first.B - first.A
		}
	}
	for ; i < len(wanted.texts) && j < len(has.texts); i, j = i+1, j+1 {
		if wanted.texts[i] != has.texts[j] {
			at = block.start + has.starts[j]
			return at, fmt.Sprintf("line %d has %s where %s has %s",
				r.line(at), excerpt(text[at:]), q.noun, excerpt(old[wanted.starts[i]:]))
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

// snippet returns a block as it can be sent back: with the lines that make it unique or, if it
// is too long, the part around an offset.
func (r report) snippet(block span, around int, q query) *edits.Context {
	text := r.text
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
		tooLong := wider.end-wider.start > snippetRoom || jsonSize(quoted(wider)) > snippetRoom
		if quoted(block) == "" || q.all || tooLong {
			break
		}
		if _, unique := firstOccurrences(text, quoted(block), 1); unique {
			break
		}
		block = wider
	}
	return &edits.Context{Line: r.line(block.start), Snippet: quoted(block)}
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
