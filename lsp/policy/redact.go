package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const redacted = "[secret]"

// labelled finds a value after a word that announces a secret, and a password in a URL.
var labelled = sync.OnceValue(func() *regexp.Regexp {
	const label = `(?:key|token|secret|passw(?:or)?d|pwd|credentials?|authorization)\w*`
	const value = `(?:"[^"]*"|'[^']*'|[^\s"']+)`
	return regexp.MustCompile(`(?i)(` + label + `["']?\s*[=:]\s*(?:bearer\s+|basic\s+)?|--[\w-]*` + label +
		`\s+|bearer\s+|password is\s+|(?:-u|--user)\s+\w+:)` + value + `|(://[^\s/:@]+:)[^\s@]+`)
})

// labelStarts spare most texts the pattern, whose compiling every hook would feel.
var labelStarts = strings.Fields("key token secret passw pwd credential authorization bearer -u ://")

// Redact replaces what looks like a key or a password in a prompt or a command, which is about to be stored.
func Redact(text string) string {
	lower := strings.ToLower(text)
	for _, start := range labelStarts {
		if strings.Contains(lower, start) {
			text = labelled().ReplaceAllString(text, "${1}${2}"+redacted)
			break
		}
	}
	isBreak := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+", r)
	}
	for word := range strings.FieldsFuncSeq(text, isBreak) {
		if looksRandom(word) {
			text = strings.ReplaceAll(text, word, redacted)
		}
	}
	return text
}

// looksRandom reports whether a word is long, and has digits scattered among its letters as no name does.
func looksRandom(word string) bool {
	const leastLength, leastSwitches = 20, 3
	if len(word) < leastLength {
		return false
	}
	switches := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsDigit(rune(word[i-1])) && unicode.IsLetter(rune(word[i])) {
			switches++
		}
	}
	starts := func(start string) bool { return strings.HasPrefix(word, start) }
	return switches >= leastSwitches || slices.ContainsFunc(keyStarts, starts)
}

// keyStarts are how the keys of well-known services begin.
var keyStarts = strings.Fields("sk- sk_ rk_ ghp_ gho_ ghs_ github_pat_ glpat- xox AKIA AIza eyJ")
