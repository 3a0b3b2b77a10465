package match

// This file makes the agent's change to text that matched by tokens. It is a three-way merge: the old text is the
// base, the new text has the change, and the file has the layout.

import (
	"cmp"
	"slices"
	"strings"

	"emend/edits"
	"emend/edits/lex"
)

// A strategy says how much of the file's layout a rewrite tries to keep.
type strategy int

const (
	keepWithinLines strategy = iota // changed lines too keep what they share with the file
	keepWholeLines                  // changed lines are written as the agent has them
	keepIndentation                 // and all lines are wrapped as the agent has them
)

const (
	unsafeChange = "its layout differs so much that the change cannot be carried over safely"
	unknownDepth = "its layout differs, and that leaves open how deep the new lines go"
)

// rewrite returns the matched text with only the agent's own change made to it, or the obstacle to that.
//
// A result must pass, in its place in the file, as a match of the agent's new text. So whatever a strategy gets wrong,
// no comment swallows code, and no quote, parenthesis or level of nesting ends up meaning something else.
func (m *tokenMatch) rewrite(ending string) (text, obstacle string) {
	wanted := m.theirs(m.newText, m.file.first(), m.old.first().gap.indent)
	if lostOneSpace(m.stepsOf(m.old, m.file, inCode)) {
		for i := range wanted.tokens {
			if indent := &wanted.tokens[i].gap.indent; len(*indent)%2 == 0 && inCode(&wanted.tokens[i]) {
				*indent = strings.TrimPrefix(*indent, " ")
			}
		}
	}
	for _, how := range []strategy{keepWithinLines, keepWholeLines, keepIndentation} {
		w := newWriter(m, wanted, how, ending)
		if !w.keepsLooseEnds() {
			return "", "it starts or ends within a line of the file, where the change would not stand alone"
		}
		if text = w.write(); w.depthUnknown {
			obstacle = unknownDepth
		} else if m.verify(wanted, m.ours(text)) {
			return text, ""
		}
	}
	return "", cmp.Or(obstacle, unsafeChange)
}

// verify reports whether a result means what the agent's new text does, and leaves the text around it as it was.
func (m *tokenMatch) verify(wanted, result passage) bool {
	onlyWanted, onlyResult, ok := align(wanted, result)
	if !ok || result.unclosed()-wanted.unclosed() != m.extraBrackets {
		return false
	}
	wanted, _ = wanted.absorb(onlyWanted)
	result, _ = result.absorb(onlyResult)
	if _, obstacle := m.compare(wanted, result); obstacle != "" {
		return false
	}
	next, was := result.last(), m.file.last()
	if next.kind != was.kind || next.kind != lex.Code && next.region.end-next.offset != was.region.end-was.offset {
		return false
	}
	// Without a semicolon above, a line that starts with a bracket would become a call or an index.
	if m.file.first().mayEnd && !result.first().mayEnd && oneOf(result.first().text, "([`") && !result.first().gap.holds(";") {
		return false
	}
	for i, t := range wanted.tokens {
		if got := result.tokens[i]; t.mayEnd && got.bracket == "(" && t.bracket != "(" && !got.gap.holds(")") {
			return false // a new statement has landed inside parentheses that only the file has
		}
	}
	if m.Name == "yaml" && !m.valuesStayInside(wanted, result) {
		return false
	}
	endsAgree := sameEnd(m.old.first(), wanted.first(), m.file.first(), result.first()) &&
		sameEnd(m.old.last(), wanted.last(), was, next)
	return (endsAgree || len(wanted.tokens) == 1) && emphasisPairsUp(wanted.tokens, result.tokens)
}

// sameEnd judges a gap at one end of a match: a statement ends there as in the file, unless the agent changed that.
func sameEnd(old, wanted, file, result *token) bool {
	ends := func(t *token) bool { return t.ends || t.mayEnd || t.gap.holds(";") || t.isCode("}") }
	if ends(old) == ends(wanted) {
		return ends(result) == ends(file)
	}
	return ends(result) == ends(wanted)
}

// A writer puts a result together, token by token.
type writer struct {
	*indenter
	strategy
	ending   string
	new      []token
	descends []bool // for each new token, whether its line is a version of one old line
	partners []int  // for each new token, the index of the old one that it keeps or replaces, or -1

	afterComma map[string]int    // for each kind of bracket, a gap after a comma that the file wraps differently
	bullets    map[string]string // from the agent's sign to the file's
	lineStarts []int             // for each old gap, the last line before it that the agent and the file both start, or -1
	used       int               // the last of the file's gaps that was written

	line         step    // of the line that is being written
	lastIndent   *string // the indentation of the last line that the agent started, if there was one
	literal      []step
	conditional  bool // the last line at the margin was a conditional of make
	depthUnknown bool
}

func newWriter(m *tokenMatch, wanted passage, how strategy, ending string) *writer {
	w := &writer{
		indenter: newIndenter(m), strategy: how, ending: ending,
		afterComma: map[string]int{}, bullets: map[string]string{}, used: -1,
	}
	partners := pair(m.written.tokens, wanted.tokens, how == keepWithinLines)
	absorbed, indexes := wanted.absorb(w.droppedByFile(wanted, partners))
	w.new, w.partners = absorbed.tokens, make([]int, len(absorbed.tokens))
	for j, index := range indexes {
		if index >= 0 {
			if w.partners[index] = -1; partners[j] >= 0 {
				w.partners[index] = m.indexes[partners[j]]
			}
		}
	}
	w.markDescendants()
	start := -1
	for i, t := range m.old.tokens {
		if w.lineStarts = append(w.lineStarts, start); t.gap.opensLine && m.file.tokens[i].gap.opensLine {
			start = i
		}
		if i == len(m.old.tokens)-1 {
			break
		}
		if i > 0 && m.old.tokens[i-1].isCode(",") && w.rewrapped(i) && !m.file.tokens[i].gap.holds("()") {
			w.afterComma[t.bracket] = i
		}
		if _, seen := w.bullets[t.text]; t.key == bullet && !seen {
			w.bullets[t.text] = m.file.tokens[i].text
		}
	}
	return w
}

// droppedByFile chooses the optional tokens of the new text that stand where the old text has one and the file none.
func (w *writer) droppedByFile(wanted passage, partners []int) []bool {
	chosen := make([]bool, len(wanted.tokens))
	var open []int
	for j, t := range wanted.tokens[:len(wanted.tokens)-1] {
		onlyOld := func(i int) bool { return i >= 0 && w.indexes[i] < 0 && w.written.tokens[i].key == t.key }
		switch {
		case !t.isCode("()"):
			afterKept := j == 0 && onlyOld(0) || j > 0 && partners[j-1] >= 0 && onlyOld(partners[j-1]+1)
			chosen[j] = t.optional && (onlyOld(partners[j]) || afterKept || onlyOld(partners[j+1]-1))
		case t.text == "(":
			chosen[j], open = t.optional && onlyOld(partners[j]) && w.strategy != keepIndentation, append(open, j)
		case len(open) == 0:
			chosen[j] = t.optional && (onlyOld(partners[j]) || onlyOld(partners[j+1]-1))
		default:
			opener := open[len(open)-1]
			chosen[j], open = chosen[opener], open[:len(open)-1]
		}
	}
	return chosen
}

// keepsLooseEnds reports whether the new text leaves alone those of the old text's outer lines that are only part of
// a statement in the file.
func (w *writer) keepsLooseEnds() bool {
	oldLines, newLines := strings.Split(strings.TrimSpace(w.oldText), "\n"), strings.Split(strings.TrimSpace(w.newText), "\n")
	return (!w.looseStart || oldLines[0] == newLines[0]) &&
		(!w.looseEnd || oldLines[len(oldLines)-1] == newLines[len(newLines)-1])
}

func (w *writer) write() string {
	var text strings.Builder
	for j := range w.new {
		g := w.gapBefore(j)
		text.WriteString(g.String())
		if j == len(w.new)-1 {
			break
		}
		text.WriteString(w.spelling(j))
		if w.new[j].gap.opensLine && g.opensLine && w.isItem(&w.new[j]) {
			w.enterItem(j)
		}
	}
	return text.String()
}

func (w *writer) spelling(j int) string {
	t := &w.new[j]
	if i := w.partners[j]; i >= 0 && w.old.tokens[i].text == t.text {
		return w.file.tokens[i].text
	}
	if t.key == bullet {
		return cmp.Or(w.bullets[t.text], t.text) // another sign would start another list
	}
	return t.text
}

// enterItem notes the column of the text of the item that starts at j, where the lines inside that item go.
func (w *writer) enterItem(j int) {
	const markerTokens = 3
	written := slices.Clone(w.new[j:min(len(w.new), j+markerTokens)])
	for k := 1; k < len(written); k++ {
		written[k].gap = w.inlineGap(j+k, w.lenders(j+k))
	}
	w.enter(step{textColumn(w.new, j, w.line.theirs), textColumn(written, 0, w.line.ours), false, true})
}

// lenders are the old gaps that a new one may stand for: the one after the token before it, and the one before its own
// token. They are the same where nothing was inserted or removed, and -1 where that token is new.
type lenders struct{ left, right int }

func (w *writer) lenders(j int) lenders {
	from := lenders{0, w.partners[j]}
	if j > 0 {
		if from.left = w.partners[j-1] + 1; from.left == 0 {
			from.left = -1
		}
	}
	return from
}

// gapBefore returns the gap before a new token: the file's, for as much as the agent left as it was.
func (w *writer) gapBefore(j int) gap {
	from := w.lenders(j)
	if i, ok := w.rewrappedFor(j, from); ok {
		w.used = max(w.used, i)
		return w.shifted(i, w.lent(i, j).gap)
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

func (w *writer) inlineGap(j int, from lenders) gap {
	wanted := w.new[j].gap
	for _, i := range []int{from.left, from.right} {
		if w.lends(i, j) && i > w.used && !w.rewrapped(i) && w.old.tokens[i].gap == wanted && w.suits(i, j) {
			return w.shifted(i, w.file.tokens[i].gap)
		}
	}
	return wanted
}

func (w *writer) rewrapped(i int) bool {
	return w.old.tokens[i].gap.opensLine != w.file.tokens[i].gap.opensLine
}

// rewrappedFor returns a gap that the file wraps otherwise than the agent, if one should stand before a new token.
func (w *writer) rewrappedFor(j int, from lenders) (_ int, ok bool) {
	t, last := &w.new[j], len(w.old.tokens)-1
	if len(w.new) == 1 && w.rewrapped(last) {
		return 0, true // the text was deleted, and the rest of its last line takes its place
	}
	atEnd := j == 0 || j == len(w.new)-1
	if w.strategy == keepIndentation && !atEnd || j > 0 && w.new[j-1].isCode("([{") && t.isCode(")]}") {
		return 0, false
	}
	for _, i := range []int{from.right, from.left} {
		if w.lends(i, j) && (atEnd || w.isAnchored(i, j, from)) && w.mayRewrap(i, j, from) {
			return i, true
		}
	}
	// A new element of a list is wrapped as the others are.
	i, known := w.afterComma[t.bracket]
	isNewElement := j > 0 && w.new[j-1].isCode(",") && (from.left != from.right || from.left < 0)
	return i, known && w.strategy == keepWithinLines && isNewElement && w.lends(i, j) && w.mayRewrap(i, j, from)
}

// isAnchored reports whether the token that a line break belongs to is still beside it.
func (w *writer) isAnchored(i, j int, from lenders) bool {
	sameLeft := i == from.left && w.new[j-1].text == w.old.tokens[i-1].text
	sameRight := i == from.right && w.new[j].text == w.old.tokens[i].text
	if w.leansRight(i) {
		return sameRight
	}
	return sameLeft || from.left == from.right && isWord(w.new[j-1].key) && isWord(w.old.tokens[i-1].key)
}

// mayRewrap reports whether the file's gap at i may stand before the new token at j, though only one has a line break.
func (w *writer) mayRewrap(i, j int, from lenders) bool {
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
		var sources []int
		kept := 0
		for end = start; end < len(w.new)-1 && (end == start || !w.new[end].gap.opensLine); end++ {
			if i := w.partners[end]; i >= 0 {
				sources, kept = slices.Compact(append(sources, oldLines[i])), kept+1
			}
		}
		for j := start; j < end; j++ {
			w.descends[j] = len(sources) == 1 && 3*kept >= end-start || w.breaks == breakEndsBlock
		}
	}
}

// lends reports whether an old gap may stand for a new one: the ends only for the ends, and none for one in another
// kind of text.
func (w *writer) lends(i, j int) bool {
	if i < 0 || (i == 0) != (j == 0) || (i == len(w.old.tokens)-1) != (j == len(w.new)-1) {
		return false
	}
	old, t := &w.old.tokens[i], &w.new[j]
	if file := w.file.tokens[i].gap; file.holds("()") && j > 0 {
		// Parentheses that wrap lines may take in new text. Others were put there for what stood beside them.
		from := w.lenders(j)
		wraps := strings.Contains(file.String(), "\n")
		if w.strategy == keepIndentation || !wraps && from.left != from.right {
			return false
		}
	}
	return old.within == t.within
}

// lent returns the file's token at i, without a trailing comma that the new list before j could not have.
func (w *writer) lent(i, j int) *token {
	t := w.file.tokens[i]
	if t.gap.before == "," && t.gap.opensLine && w.rewrapped(i) && w.new[j].list != t.list && j < len(w.new)-1 {
		t.gap.before = ""
	}
	return &t
}

// suits reports whether the file's gap at i would mean the same as the agent's before the new token at j.
func (w *writer) suits(i, j int) bool {
	if j == 0 {
		return w.new[0].ends == w.old.first().ends || !w.rewrapped(0)
	}
	if j == len(w.new)-1 && w.rewrapped(i) && !w.file.last().gap.holds(",;") {
		sameKind := w.new[j-1].kind == w.old.tokens[i-1].kind || !w.new[j-1].kind.IsComment() && w.file.last().kind == lex.Code
		return sameKind && w.new[j].ends == w.old.last().ends
	}
	if j == len(w.new)-1 {
		return w.file.last().gap.before+w.file.last().gap.after+w.new[j].gap.before == "" ||
			w.punctuationSuits(i, j)
	}
	return w.gapObstacle(&w.new[j-1], &w.new[j], w.lent(i, j)) == ""
}

func (w *writer) punctuationSuits(i, j int) bool {
	return w.new[j].within != lex.Code || w.statementObstacle(&w.new[j-1], &w.new[j], &w.file.tokens[i]) == ""
}

// leansRight reports whether a line break belongs to the token after it, as before ")" or ".".
func (w *writer) leansRight(i int) bool {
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
func (w *writer) lineBreak(j int, from lenders) gap {
	t := &w.new[j]
	g := t.gap
	g.before, g.breaks = edits.WithLineEnding(g.before, w.ending), edits.WithLineEnding(g.breaks, w.ending)
	old := func(i int) gap { return w.old.tokens[i].gap }
	file := func(i int) gap { return w.file.tokens[i].gap }
	breaks := func(i int) bool { return i >= 0 && old(i).opensLine && file(i).opensLine }

	for _, i := range []int{from.left, from.right} {
		onceOnly := i > 0 && file(i).holds("()")
		if breaks(i) && j > 0 && old(i).before == t.gap.before && file(i).before != t.gap.before &&
			(!onceOnly || i > w.used && w.lends(i, j)) && w.punctuationSuits(i, j) {
			g.before = w.shifted(i, file(i)).before
			break
		}
	}
	// Trailing space goes with the line before. A hard break in Markdown also stays when that line grows.
	if i := from.left; (breaks(i) || i == len(w.old.tokens)-1) && old(i).trailing == g.trailing && t.within == w.old.tokens[i].within {
		g.trailing = file(i).trailing
	} else if i := from.right; w.Name == "markdown" && breaks(i) && i > w.used && old(i).trailing == g.trailing {
		g.trailing = file(i).trailing
	}
	if i := from.right; breaks(i) && w.lends(i, j) && old(i).after == g.after {
		g.after = file(i).after
	}
	for _, i := range []int{from.left, from.right} {
		closesAbove := i != from.right && t.isCode(")]}") // blank lines stay below a new closing bracket
		partsBlocks := w.breaks == breakEndsBlock && i >= 0 && file(i).lines() < t.gap.lines() && from.left != from.right
		if breaks(i) && !closesAbove && !partsBlocks && w.lends(i, j) && i > w.used && sameBreaks(old(i), t.gap) &&
			(w.breaks != breakEndsBlock || t.ends == w.old.tokens[i].ends) {
			g.breaks, w.used = file(i).breaks, i
			break
		}
	}
	g.indent = w.indentOf(j, from)
	w.lastIndent = &g.indent
	return g
}

func (w *writer) indentOf(j int, from lenders) string {
	t := &w.new[j]
	stepOf := func(i int) []step {
		if i < 0 || w.old.tokens[i].within != t.within {
			return nil
		}
		if s, ok := w.stepAt(w.old, w.file, i); ok && (i == from.right || s.statement == t.statement) {
			return []step{s}
		}
		return nil
	}
	switch {
	case j == len(w.new)-1:
		return w.finalIndent()
	case t.within == lex.String:
		return t.gap.indent
	case !inCode(t) && t.within != lex.LineComment:
		return w.indentInLiteral(j, slices.Concat(stepOf(from.right), stepOf(from.left)))
	}
	line := step{theirs: t.gap.indent, item: w.Name == "yaml" && w.isItem(t), statement: t.statement}
	kept := slices.DeleteFunc(stepOf(from.right), func(s step) bool { return s.theirs != line.theirs })
	ours, ok := w.indent(line, kept, stepOf(from.left))
	if w.tabbed && len(kept) == 0 {
		ours, ok = w.recipeIndent(t, ours, ok)
	}
	line.ours, w.depthUnknown = ours, w.depthUnknown || !ok
	w.line, w.literal = line, nil
	return ours
}

// recipeIndent corrects the indentation of a new line in a Makefile, where only a tab starts a recipe.
func (w *writer) recipeIndent(t *token, ours string, ok bool) (string, bool) {
	switch {
	case t.gap.indent == "":
		w.conditional = among(t.text, "ifeq ifneq ifdef ifndef else define")
	case t.gap.indent[0] == '\t':
		return t.gap.indent, true
	case w.conditional && strings.HasPrefix(ours, "\t"):
		return "", false // under a conditional, spaces may be meant as spaces
	}
	return ours, ok
}

// finalIndent returns the white space that ends the new text, and indents the line after it.
func (w *writer) finalIndent() string {
	wanted, old, file := w.new[len(w.new)-1].gap, w.old.last().gap, w.file.last().gap
	switch {
	case old.opensLine && file.opensLine && old.indent == wanted.indent:
		return file.indent
	case old.opensLine && !file.opensLine && w.file.last().text != "":
		return w.line.ours // the rest of a line has become a line of its own
	case wanted.indent == "":
		return ""
	}
	return w.relativeTo(closest(slices.Concat(w.open, w.known), wanted.indent), wanted.indent)
}

// indentInLiteral indents a line of a comment, a docstring or a block of text. These move as a whole, so the line
// keeps its distance from the others, whose steps in the old text are given if it is next to them.
func (w *writer) indentInLiteral(j int, nearby []step) string {
	t := &w.new[j]
	if j > 0 && w.new[j-1].region != t.region {
		w.literal = nil
	}
	if w.literal == nil {
		w.literal = w.stepsOfLiteral(j)
	}
	if t.within == lex.TabIndented && !slices.ContainsFunc(nearby, func(s step) bool { return s.theirs == t.gap.indent }) {
		return t.gap.indent
	}
	return shift(closest(slices.Concat(nearby, w.literal), t.gap.indent), t.gap.indent)
}

// stepsOfLiteral returns the steps that the literal around the new token at j is to follow.
func (w *writer) stepsOfLiteral(j int) []step {
	t := &w.new[j]
	for k := j; k < len(w.new) && (k == j || w.new[k-1].region == t.region); k++ {
		from := w.lenders(k)
		for _, i := range []int{from.left, from.right} {
			if i < 0 || w.old.tokens[i].within != t.within || w.new[k].within != t.within && i == from.right {
				continue
			}
			region := w.file.tokens[i].region
			steps := w.stepsOf(w.old, w.file, func(t *token) bool { return t.region == region && !inCode(t) })
			if len(steps) > 0 {
				return steps[:min(len(steps), mostSteps)]
			}
		}
	}
	base := closest(slices.Concat([]step{w.line}, w.open), t.gap.indent)
	if w.Name == "yaml" { // a scalar's first line is a level of its own
		return []step{{theirs: t.gap.indent, ours: w.relativeTo(base, t.gap.indent)}}
	}
	return []step{base}
}
