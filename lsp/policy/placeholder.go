package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"emend/edits"
)

const (
	// A line that is longer than these is prose, not a note.
	maxPlaceholderBytes = 160
	maxPlaceholderWords = 14
	// minElidedLines is how many lines must vanish before a bare "..." is taken to stand for them.
	minElidedLines = 3
)

// findPlaceholder returns a new line such as "// ... rest of the code unchanged" that stands
// where the hunks remove lines. The same words beside no removal are an ordinary comment.
func findPlaceholder(text string, hunks []edits.Edit) (line string, found bool) {
	for len(hunks) > 0 {
		// A diff keeps stray blank lines and braces, which may part a note from what it replaced.
		count := 1
		for count < len(hunks) && !strings.ContainsFunc(text[hunks[count-1].End:hunks[count].Start], isWordPart) {
			count++
		}
		if line, found := placeholderIn(text, hunks[:count]); found {
			return line, true
		}
		hunks = hunks[count:]
	}
	return "", false
}

// placeholderIn looks at neighbouring hunks as one.
func placeholderIn(text string, hunks []edits.Edit) (line string, found bool) {
	if len(hunks) == 1 && hunks[0].Start == hunks[0].End {
		return "", false
	}
	var before map[string]bool
	var lost int
	for _, hunk := range hunks {
		for line := range strings.Lines(hunk.New) {
			line = strings.TrimSpace(line)
			least := linesClaimed(line)
			if least == 0 || rewordsComment(text[hunk.Start:hunk.End], hunk.New) {
				continue
			}
			if before == nil {
				before, lost = replacedLines(text, hunks)
			}
			if lost >= least && !before[line] {
				return line, true
			}
		}
	}
	return "", false
}

// rewordsComment reports whether a few lines are replaced one for one, and each line that now
// reads as a placeholder was a comment before.
func rewordsComment(old, replacement string) bool {
	const maxBytes = 16 * maxPlaceholderBytes
	if max(len(old), len(replacement)) > maxBytes || edits.CountLines(old) != edits.CountLines(replacement) {
		return false
	}
	was := strings.Split(old, "\n")
	for i, line := range strings.Split(strings.TrimSuffix(replacement, "\n"), "\n") {
		_, wasComment := noteOf(strings.TrimSpace(was[i]))
		if !wasComment && linesClaimed(strings.TrimSpace(line)) > 0 {
			return false
		}
	}
	return true
}

// replacedLines returns the trimmed lines that the hunks replace, and how many of them are lost:
// not blank, not written again with other indentation, and not placeholders themselves.
func replacedLines(text string, hunks []edits.Edit) (before map[string]bool, lost int) {
	before, after := map[string]bool{}, map[string]bool{"": true}
	for _, hunk := range hunks {
		for line := range strings.Lines(hunk.New) {
			after[strings.TrimSpace(line)] = true
		}
	}
	for _, hunk := range hunks {
		for line := range strings.Lines(text[hunk.Start:hunk.End]) {
			line = strings.TrimSpace(line)
			before[line] = true
			if lost < minElidedLines && !after[line] && linesClaimed(line) == 0 {
				lost++
			}
		}
	}
	return before, lost
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// linesClaimed returns how many removed lines make line a placeholder, or 0 if it reads as none.
func linesClaimed(line string) int {
	// Most lines are plain code, and the benchmark's replace_all row has thousands of them.
	startsWithWord := line != "" && line[0] < utf8.RuneSelf && isWordPart(rune(line[0]))
	hasComment := strings.Contains(line, "/") || strings.Contains(line, "#") || strings.Contains(line, "--")
	if startsWithWord && !hasComment && !strings.Contains(line, "{ .") {
		return 0
	}
	if comment, ok := trailingNote(line); ok && linesClaimed(comment) == 1 {
		return minElidedLines
	}
	note, ok := noteOf(line)
	if !ok {
		return 0
	}
	words := strings.FieldsFunc(strings.ToLower(note), func(r rune) bool { return !isWordPart(r) })
	elides := startsWithEllipsis(note)
	switch {
	case elides && len(words) == 0:
		return minElidedLines
	case len(words) > maxPlaceholderWords:
		return 0
	case elides && slices.ContainsFunc(words, speaksOfElision):
		return 1
	case slices.ContainsFunc(words, mayTellOfOmission) && omissionNote().MatchString(strings.Join(words, " ")):
		return 1
	}
	return 0
}

// trailingNote returns a comment that follows code, if it starts with an ellipsis or the code is a stub.
func trailingNote(line string) (comment string, ok bool) {
	if len(line) > maxPlaceholderBytes {
		return "", false
	}
	for _, marker := range []string{" # ", " // ", " -- "} {
		if code, note, found := strings.Cut(line, marker); found && !strings.ContainsAny(note, "\"`") {
			isStub := slices.Contains([]string{"pass", "...", "return", "return;", "todo!()"}, strings.TrimSpace(code))
			return marker[1:] + note, isStub || startsWithEllipsis(note)
		}
	}
	return "", false
}

// speaksOfElision holds for the words that make a note after an ellipsis a placeholder.
func speaksOfElision(word string) bool {
	switch word {
	case "existing", "rest", "unchanged", "untouched", "omitted", "truncated", "same", "previous", "original",
		"other", "more", "keep", "etc", "so", "code":
		return true
	}
	return strings.HasPrefix(word, "remain") || strings.HasPrefix(word, "snip")
}

// mayTellOfOmission holds for some word of each note that omissionNote matches, and so spares most
// comments that slow pattern.
func mayTellOfOmission(word string) bool {
	return speaksOfElision(word) ||
		slices.Contains([]string{"everything", "unmodified", "elided", "as", "changes", "brevity"}, word)
}

func startsWithEllipsis(note string) bool {
	return strings.HasPrefix(note, "...") || strings.HasPrefix(note, "…")
}

// noteOf returns the words of a line that is a comment or an aside, or whose block holds only one.
func noteOf(line string) (note string, ok bool) {
	if len(line) > maxPlaceholderBytes {
		return "", false
	}
	for _, opener := range []string{"{ /*", "{ //", "{ ...", "[ /*", ": #"} {
		if i := strings.Index(line, opener); i > 0 && !strings.ContainsAny(line[:i], "\"`/#") {
			line = line[i+2:]
			break
		}
	}
	note = strings.TrimLeft(line, "/*#-;%<!{([\"' \t")
	if rest := strings.TrimLeft(note, ".…"); note == line && rest != line {
		// "...rest" is a spread in JavaScript, and an ellipsis before indented code continues a doctest.
		isDoctest := strings.HasPrefix(rest, "  ") || strings.ContainsAny(rest, `="'`)
		return note, !isDoctest && (rest == "" || rest[0] == ' ' || strings.HasSuffix(rest, "..."))
	}
	marker := strings.TrimSpace(line[:len(line)-len(note)])
	isString := (marker == `"` || marker == `'`) && strings.ContainsAny(note, marker)
	isBracketedWord := strings.Trim(marker, "{([") == "" && !strings.Contains(strings.TrimSpace(note), " ")
	return note, marker != "" && !isString && !isBracketedWord
}

// omissionNote matches a whole note that says nothing but that text was left out. It is compiled
// on first use, because every start of the program would pay for it.
var omissionNote = sync.OnceValue(func() *regexp.Regexp {
	const (
		lead  = `(?:(?:keep|leave|insert|the|all|your|and) )*`
		which = `(?:(?:rest|remainder) of|remaining|existing|other|previous|original|unchanged|everything)`
		what  = `(?:code|file|contents?|implementations?|logic|functions?|methods?|class(?:es)?|imports|` +
			`body|lines|tests|cases|fields|components?|module|script|config\w*|styles|routes|handlers|` +
			`sections?|document)`
		verb  = `(?:(?:is|are|remains?|stays?|continues?|kept|left) )*(?:exactly )?`
		state = `(?:unchanged|unmodified|untouched|omitted|elided|(?:the )?same(?: as (?:before|above))?|` +
			`as (?:is|before|it was))`
		where = `(?: (?:here|above|below|for brevity))?`
	)
	return regexp.MustCompile(`^` + lead + `(?:` +
		which + ` (?:\w+ ){0,5}` + verb + `(?:` + state + `|(?:go|goes|remains?|continues?) here)|` +
		`(?:(?:rest|remainder) of (?:\w+ ){0,3}|(?:remaining|existing|previous|original|unchanged) (?:\w+ )?)` +
		what + `(?: follows| continues)?|` +
		`(?:\w+ ){0,2}(?:rest|` + what + `) ` + verb + state + `|` +
		`unchanged|same as before|no changes(?: (?:needed|made))?|(?:\w+ ){1,6}for brevity` +
		`)` + where + `$`)
})
