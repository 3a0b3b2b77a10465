package match

import (
	"path/filepath"
	"slices"
	"strings"
)

// A language says where white space and quotes carry meaning. What is not known about one is
// taken to carry meaning.
type language struct {
	comments      []string  // that run to the end of the line
	block         [2]string // the ends of another kind of comment
	quotes        []string  // of strings that end with their line
	longQuotes    []string  // of strings that do not
	rawQuote      string    // of strings in which a backslash escapes nothing
	wordsProtect  bool      // a quote or a comment's mark is plain text in the middle of a word
	patterns      bool      // has /regular expressions/
	lifetimes     bool      // ' need not be closed
	hereDocuments bool
	directives    bool // a line that starts with # is a heading, or for a preprocessor

	hyphenated bool // a hyphen between two words makes them one name
	dollars    bool // $ is a letter
	wraps      wrapRule
	spaces     spaceRule
	looseAfter string // where spaces are free whatever the rule: after one of these,
	looseNext  string // and before one of these
	sameQuotes quoteRule
	nested     bool // indentation is syntax
	tabbed     bool // and a tab differs from spaces
	items      bool // and the text after "- " is a level of its own
	tuples     bool // (a,) differs from (a)
}

// A wrapRule says where a line break may stand in place of a space.
type wrapRule int

const (
	wrapNowhere wrapRule = iota
	wrapAnywhere
	wrapUnlessRestricted // not after return and its like
	wrapInExpressions    // not where it would end a statement
	wrapInBrackets
	wrapInProse
)

// A spaceRule says what may differ between two tokens on a line.
type spaceRule int

const (
	spacesCount spaceRule = iota // how many, but not whether there are any
	spacesFree
	spacesFixed
)

// A quoteRule says when ' and " make the same string.
type quoteRule int

const (
	quotesDiffer quoteRule = iota
	quotesAgree
	quotesAgreeUnescaped
)

var (
	slashes, hash = []string{"//"}, []string{"#"}
	stars         = [2]string{"/*", "*/"}
	eitherQuote   = []string{`"`, "'"}
	tripleQuotes  = []string{`"""`, "'''"}

	unknown  = &language{quotes: eitherQuote, wordsProtect: true, nested: true}
	makefile = &language{comments: hash, quotes: eitherQuote, wordsProtect: true, nested: true, tabbed: true}
	shell    = &language{comments: hash, quotes: eitherQuote, rawQuote: "'", hereDocuments: true, wordsProtect: true}
)

var languages = []struct {
	suffixes string
	*language
}{
	{"go", &language{
		comments: slashes, block: stars, quotes: eitherQuote, longQuotes: []string{"`"}, rawQuote: "`", wraps: wrapInExpressions, spaces: spacesFree,
	}},
	{"js jsx mjs cjs ts tsx mts cts", &language{
		comments: slashes, block: stars, quotes: eitherQuote, longQuotes: []string{"`"}, patterns: true, dollars: true,
		wraps: wrapUnlessRestricted, spaces: spacesFree, sameQuotes: quotesAgree,
	}},
	{"py pyi pyw bzl star", &language{
		comments: hash, quotes: eitherQuote, longQuotes: tripleQuotes, wraps: wrapInBrackets, spaces: spacesFree,
		sameQuotes: quotesAgree, nested: true, tuples: true,
	}},
	{"rs", &language{
		comments: slashes, block: stars, quotes: []string{"'"}, longQuotes: []string{`"`}, lifetimes: true,
		wraps: wrapAnywhere, spaces: spacesFree, tuples: true,
	}},
	{"c h cc cpp cxx hh hpp hxx m mm cs java proto glsl zig sol json jsonc json5", &language{
		comments: slashes, block: stars, quotes: eitherQuote, longQuotes: []string{`"""`}, directives: true, wraps: wrapAnywhere, spaces: spacesFree,
	}},
	{"php", &language{comments: []string{"//", "#"}, block: stars, quotes: eitherQuote, wraps: wrapAnywhere, spaces: spacesFree}},
	{"dart", &language{
		comments: slashes, block: stars, quotes: eitherQuote, longQuotes: tripleQuotes, wraps: wrapAnywhere, spaces: spacesFree,
		sameQuotes: quotesAgree, tuples: true,
	}},
	{"kt kts swift groovy gradle tf hcl", &language{
		comments: []string{"//", "#"}, block: stars, quotes: eitherQuote, longQuotes: tripleQuotes, wraps: wrapInExpressions, spaces: spacesFree,
	}},
	{"rb ex exs", &language{
		comments: hash, quotes: eitherQuote, longQuotes: []string{`"""`}, patterns: true, wraps: wrapInBrackets,
		looseAfter: "([{,=", looseNext: ")]},=",
	}},
	{"lua", &language{comments: []string{"--"}, quotes: eitherQuote, wraps: wrapAnywhere, spaces: spacesFree, sameQuotes: quotesAgree}},
	{"sql", &language{comments: []string{"--"}, block: stars, quotes: eitherQuote, wraps: wrapAnywhere, spaces: spacesFree}},
	{"css", &language{block: stars, quotes: eitherQuote, wraps: wrapAnywhere, hyphenated: true, looseAfter: "{};,:>(", looseNext: "{};,>)", sameQuotes: quotesAgree}},
	{"scss less", &language{
		block: stars, comments: slashes, quotes: eitherQuote, wraps: wrapAnywhere, hyphenated: true, looseAfter: "{};,:>(", looseNext: "{};,>)", sameQuotes: quotesAgree,
	}},
	{"html htm xml svg vue svelte", &language{
		comments: slashes, block: [2]string{"<!--", "-->"}, quotes: eitherQuote, wordsProtect: true, wraps: wrapAnywhere,
		looseAfter: ">({[,=", looseNext: "<>/)}],=", sameQuotes: quotesAgree,
	}},
	{"toml", &language{
		comments: hash, quotes: eitherQuote, longQuotes: tripleQuotes, wraps: wrapInBrackets, spaces: spacesFree, sameQuotes: quotesAgreeUnescaped,
	}},
	{"yaml yml", &language{
		comments: hash, quotes: eitherQuote, wordsProtect: true, wraps: wrapInBrackets, spaces: spacesFixed,
		looseAfter: "[{,", looseNext: "]},", sameQuotes: quotesAgreeUnescaped, nested: true, items: true, hyphenated: true,
	}},
	{"ini cfg properties", &language{quotes: eitherQuote, wordsProtect: true, looseAfter: "=", looseNext: "=", nested: true}},
	{"md markdown mdx rst adoc", &language{
		quotes: []string{"`"}, longQuotes: []string{"```", "~~~"}, rawQuote: "`", directives: true, wraps: wrapInProse, nested: true,
	}},
	{"csv tsv diff patch", &language{spaces: spacesFixed, nested: true, tabbed: true}},
	{"sh bash zsh ksh fish dockerfile", shell},
	{"mk mak makefile gnumakefile", makefile},
}

func languageOf(path string) *language {
	name := strings.ToLower(filepath.Base(path))
	stem, _, _ := strings.Cut(name, ".")
	for _, part := range []string{name[strings.LastIndexByte(name, '.')+1:], stem} {
		for _, known := range languages {
			if strings.Contains(known.suffixes, part) && slices.Contains(strings.Fields(known.suffixes), part) {
				return known.language
			}
		}
		if stem != "makefile" && stem != "dockerfile" {
			break
		}
	}
	return unknown
}
