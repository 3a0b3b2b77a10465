package match

// This file chooses, for each gap of the result, between the agent's layout and the file's.

import (
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// sources are the old gaps that a new one may stand for: the one after the token before it, and the one before its own
// token. They are the same where nothing was inserted or removed, and -1 where that token is new.
type sources struct{ left, right int }

func (w *writer) sources(j int) sources {
	from := sources{0, w.partners[j]}
	if j > 0 {
		if from.left = w.partners[j-1] + 1; from.left == 0 {
			from.left = -1
		}
	}
	return from
}

// gapBefore returns the gap before a new token: the file's, for as much as the agent left as it was.
func (w *writer) gapBefore(j int) gap {
	from := w.sources(j)
	if i, ok := w.rewrappedFor(j, from); ok {
		w.used = max(w.used, i)
		return w.shifted(i, w.reused(i, j).gap)
	}
	if w.new[j].gap.opensLine {
		return w.lineBreak(j, from)
	}
	g := w.inlineGap(j, from)
	if g != w.new[j].gap {
		w.used = max(from.left, w.used)
	}
	return g
}

func (w *writer) inlineGap(j int, from sources) gap {
	wanted := w.new[j].gap
	for _, i := range []int{from.left, from.right} {
		if w.mayReuse(i, j) && i > w.used && !w.rewrapped(i) && w.old.tokens[i].gap == wanted && w.suits(i, j) {
			return w.shifted(i, w.file.tokens[i].gap)
		}
	}
	return wanted
}

func (w *writer) rewrapped(i int) bool {
	return w.old.tokens[i].gap.opensLine != w.file.tokens[i].gap.opensLine
}

// rewrappedFor returns a gap that the file wraps otherwise than the agent, if one should stand before a new token.
func (w *writer) rewrappedFor(j int, from sources) (_ int, ok bool) {
	t, last := &w.new[j], len(w.old.tokens)-1
	if len(w.new) == 1 && w.rewrapped(last) {
		return 0, true // the text was deleted, and the rest of its last line takes its place
	}
	atEnd := j == 0 || j == len(w.new)-1
	if w.strategy == keepIndentation && !atEnd || j > 0 && w.new[j-1].isCode("([{") && t.isCode(")]}") {
		return 0, false
	}
	for _, i := range []int{from.right, from.left} {
		if w.mayReuse(i, j) && (atEnd || w.isAnchored(i, j, from)) && w.mayRewrap(i, j, from) {
			return i, true
		}
	}
	// A new element of a list is wrapped as the others are.
	i, known := w.afterComma[t.bracket]
	isNewElement := j > 0 && w.new[j-1].isCode(",") && (from.left != from.right || from.left < 0)
	return i, known && w.strategy == keepWithinLines && isNewElement && w.mayReuse(i, j) && w.mayRewrap(i, j, from)
}

// isAnchored reports whether the token that a line break belongs to is still beside it.
func (w *writer) isAnchored(i, j int, from sources) bool {
	sameLeft := i == from.left && w.new[j-1].text == w.old.tokens[i-1].text
	sameRight := i == from.right && w.new[j].text == w.old.tokens[i].text
	if w.belongsToNext(i) {
		return sameRight
	}
	return sameLeft || from.left == from.right && isWord(w.new[j-1].key) && isWord(w.old.tokens[i-1].key)
}

// mayRewrap reports whether the file's gap at i may stand before the new token at j, though only one has a line break.
func (w *writer) mayRewrap(i, j int, from sources) bool {
	t, old, atEnd := &w.new[j], &w.old.tokens[i], j == 0 || j == len(w.new)-1
	if !w.rewrapped(i) || !sameGap(old.gap, t.gap) || !w.suits(i, j) {
		return false
	}
	if !t.gap.opensLine {
		return atEnd || w.descends[j]
	}
	mayJoinStatements := t.mayEnd && !t.isCode("}") && !w.file.tokens[i].gap.holds(";")
	return !mayJoinStatements || old.mayEnd && (atEnd || from.left == from.right)
}

// markDescendants notes the new lines that are a version of one old line. The others merely share some tokens with the
// old text, and the file's line breaks would fall at odd places in them.
func (w *writer) markDescendants() {
	w.descends = make([]bool, len(w.new))
	oldLines := make([]int, len(w.old.tokens))
	for i := 1; i < len(oldLines); i++ {
		oldLines[i] = oldLines[i-1] + w.old.tokens[i].gap.lines()
	}
	for start, end := 0, 0; start < len(w.new)-1; start = end {
		var lines []int
		kept := 0
		for end = start; end < len(w.new)-1 && (end == start || !w.new[end].gap.opensLine); end++ {
			if i := w.partners[end]; i >= 0 {
				lines, kept = slices.Compact(append(lines, oldLines[i])), kept+1
			}
		}
		for j := start; j < end; j++ {
			w.descends[j] = len(lines) == 1 && 3*kept >= end-start || w.breaks == breakEndsBlock
		}
	}
}

// mayReuse reports whether an old gap may stand for a new one: the ends only for the ends, and none for one in another
// kind of text.
func (w *writer) mayReuse(i, j int) bool {
	if i < 0 || (i == 0) != (j == 0) || (i == len(w.old.tokens)-1) != (j == len(w.new)-1) {
		return false
	}
	return w.old.tokens[i].within == w.new[j].within && (j == 0 || w.keepsParentheses(i, j))
}

// keepsParentheses reports whether any that only the file has in its gap at i may stand before the new token at j.
// Those that wrap lines may take in new text. Others were put there for what stood beside them.
func (w *writer) keepsParentheses(i, j int) bool {
	file, from := w.file.tokens[i].gap, w.sources(j)
	if !file.holds("()") {
		return true
	}
	wraps := strings.Contains(file.before, "\n") || file.opensLine && (file.holds("(") || file.after != "")
	return w.strategy != keepIndentation && (wraps || from.left == from.right)
}

// reused returns the file's token at i, without a trailing comma that the new list before j could not have.
func (w *writer) reused(i, j int) *token {
	t := w.file.tokens[i]
	if t.gap.before == "," && t.gap.opensLine && w.rewrapped(i) && w.new[j].list != t.list && j < len(w.new)-1 {
		t.gap.before = ""
	}
	return &t
}

// suits reports whether the file's gap at i would mean the same as the agent's before the new token at j.
func (w *writer) suits(i, j int) bool {
	t, old, file := &w.new[j], &w.old.tokens[i], &w.file.tokens[i]
	switch {
	case j == 0:
		return t.ends == old.ends || !w.rewrapped(0)
	case j < len(w.new)-1:
		return w.gapObstacle(&w.new[j-1], t, w.reused(i, j)) == "" && !w.dropsNeededSemicolon(i, j)
	case w.rewrapped(i) && !file.gap.holds(",;"):
		previous := w.new[j-1].kind
		sameKind := previous == w.old.tokens[i-1].kind || !previous.IsComment() && file.kind == lex.Code
		return sameKind && t.ends == old.ends
	}
	return file.gap.before+file.gap.after+t.gap.before == "" || w.punctuationSuits(i, j)
}

func (w *writer) punctuationSuits(i, j int) bool {
	if w.new[j].within != lex.Code {
		return true
	}
	return w.statementObstacle(&w.new[j-1], &w.new[j], &w.file.tokens[i]) == "" && !w.dropsNeededSemicolon(i, j)
}

// dropsNeededSemicolon reports whether the new token at j would go on from the line above, given the file's gap at i.
func (w *writer) dropsNeededSemicolon(i, j int) bool {
	t := &w.new[j]
	return t.gap.holds(";") && !w.file.tokens[i].gap.holds(";") && !t.mayEnd && oneOf(t.text, "([`+-*/<")
}

// belongsToNext reports whether a line break belongs to the token after it, as before ")" or ".".
func (w *writer) belongsToNext(i int) bool {
	old, file := &w.old.tokens[i], w.file.tokens[i].gap
	switch {
	case i == len(w.old.tokens)-1 || file.holds(")") || old.gap.holds(")"):
		return true
	case i == 0 || file.holds("(") || old.gap.holds("("):
		return false
	}
	return !w.old.tokens[i-1].isCode("([{,") && !isWord(old.key)
}

// shifted returns the file's gap at i, moved as far as the line that it continues was.
func (w *writer) shifted(i int, g gap) gap {
	start := w.lineStarts[i]
	if start < 0 || w.lastIndent == nil {
		return g
	}
	was, now := w.file.tokens[start].gap.indent, *w.lastIndent
	if rest, ok := strings.CutPrefix(g.indent, was); ok && g.opensLine {
		g.indent = now + rest
	}
	g.before = strings.ReplaceAll(g.before, "\n"+was, "\n"+now)
	return g
}

// lineBreak puts together a gap that opens a line. Each of its parts is the file's if the agent left that part alone.
func (w *writer) lineBreak(j int, from sources) gap {
	g := w.new[j].gap
	g.before, g.trailing, g.breaks = w.lineEnd(j, from), w.trailingSpace(j, from), w.blankLines(j, from)
	if i := from.right; w.bothBreak(i) && w.mayReuse(i, j) && w.old.tokens[i].gap.after == g.after {
		g.after = w.file.tokens[i].gap.after
	}
	g.indent = w.indentOf(j, from)
	w.lastIndent = &g.indent
	return g
}

func (w *writer) bothBreak(i int) bool {
	return i >= 0 && w.old.tokens[i].gap.opensLine && w.file.tokens[i].gap.opensLine
}

// lineEnd returns the optional tokens before a line break. A semicolon or a comma of the file's also serves the lines
// that are inserted beside it, and a parenthesis is written once.
func (w *writer) lineEnd(j int, from sources) string {
	wanted := w.new[j].gap.before
	for _, i := range []int{from.left, from.right} {
		if j == 0 || !w.bothBreak(i) || w.old.tokens[i].gap.before != wanted {
			continue
		}
		file := w.file.tokens[i].gap
		repeats := file.holds("()") && (i <= w.closed || !w.keepsParentheses(i, j))
		if file.before != wanted && !repeats && w.punctuationSuits(i, j) {
			w.closed = i
			return w.shifted(i, file).before
		}
	}
	return edits.WithLineEnding(wanted, w.ending)
}

// trailingSpace goes with the line before. A hard break in Markdown also stays when that line grows.
func (w *writer) trailingSpace(j int, from sources) string {
	t := &w.new[j]
	unchanged := func(i int) bool {
		return w.old.tokens[i].gap.trailing == t.gap.trailing && w.old.tokens[i].within == t.within
	}
	endsMatch := from.left == len(w.old.tokens)-1 && !w.rewrapped(from.left)
	switch {
	case (w.bothBreak(from.left) || endsMatch) && unchanged(from.left):
		return w.file.tokens[from.left].gap.trailing
	case w.Name == "markdown" && w.bothBreak(from.right) && from.right > w.used && unchanged(from.right):
		return w.file.tokens[from.right].gap.trailing
	}
	return t.gap.trailing
}

func (w *writer) blankLines(j int, from sources) string {
	t := &w.new[j]
	for _, i := range []int{from.left, from.right} {
		if !w.bothBreak(i) || !w.mayReuse(i, j) || i <= w.used || !sameBreaks(w.old.tokens[i].gap, t.gap) {
			continue
		}
		file := w.file.tokens[i].gap
		staysBelow := i != from.right && t.isCode(")]}") // blank lines stay below a new closing bracket
		mayJoinBlocks := from.left != from.right && file.lines() < t.gap.lines() || t.ends != w.old.tokens[i].ends
		if !staysBelow && (w.breaks != breakEndsBlock || !mayJoinBlocks) {
			w.used = i
			return file.breaks
		}
	}
	return edits.WithLineEnding(t.gap.breaks, w.ending)
}
