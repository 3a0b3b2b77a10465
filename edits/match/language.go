package match

import (
	"strings"

	"emend/edits/lex"
)

// A language says which differences of layout leave the meaning alone. The zero value of each rule is the strictest,
// so what is not known about a language is taken to carry meaning.
type language struct {
	*lex.Language

	breaks     breakRule
	spaces     spaceRule
	looseAfter string // spaces are free after these signs, whatever the rule
	looseNext  string // and before these
	sameQuotes quoteRule
	semicolons semicolonRule
	grammar    *grammar // tells which parentheses are redundant; nil if none is taken to be

	nested        bool // indentation is syntax
	tabbed        bool // and a tab differs from spaces
	commas        bool // a list may end in a comma
	tuples        bool // but (a,) differs from (a)
	continuations bool // a backslash joins a line to the next
	directives    bool // a line that starts with # is for a preprocessor
	hyphenated    bool // a hyphen between two words makes them one name
	dollars       bool // $ is a letter

	otherSigns string     // for layoutSigns, beyond those that the rules above imply
	layoutOnly *signTable // of layoutSigns
}

// A breakRule says which line breaks end a statement. The others are as good as a space.
type breakRule int

const (
	everyBreakEnds breakRule = iota
	noBreakEnds
	breakEndsAfterKeyword // after return and its like
	breakEndsAfterValue
	breakEndsOutsideBrackets
	breakEndsCommand
	breakEndsBlock // of Markdown
)

// A spaceRule says what may differ between two tokens on a line.
type spaceRule int

const (
	spacesFixed spaceRule = iota
	spacesCount           // how many there are, but not whether there are any
	spacesFree
)

// A quoteRule says when ' and " make the same string.
type quoteRule int

const (
	quotesDiffer quoteRule = iota
	quotesAgree
	quotesAgreeUnescaped
)

// A semicolonRule says which semicolons may be left out.
type semicolonRule int

const (
	semicolonsNeeded   semicolonRule = iota
	semicolonsAtBreaks               // where a line or a block ends, and the next line cannot go on from it
	semicolonsAnywhere               // between any two statements
	semicolonsLast                   // before a closing brace
)

var (
	cLike    = language{breaks: noBreakEnds, spaces: spacesFree, commas: true}
	goLike   = language{breaks: breakEndsAfterValue, spaces: spacesFree, commas: true}
	cMacros  = language{breaks: noBreakEnds, spaces: spacesFree, commas: true, directives: true, continuations: true}
	rubyLike = language{
		breaks: breakEndsOutsideBrackets, spaces: spacesCount, looseAfter: "([{,=", looseNext: ")]},=", commas: true,
	}
	plainText = language{spaces: spacesCount, nested: true}
)

// rules are keyed by the name of a lex.Language.
var rules = func() map[string]language {
	table := map[string]language{
		"": plainText, "tex": plainText, "go": goLike, "kotlin": goLike, "swift": goLike, "groovy": goLike,
		"hcl": goLike, "c": cMacros, "csharp": cMacros, "java": cLike, "zig": cLike, "json": cLike, "php": cLike,
		"ruby": rubyLike, "elixir": rubyLike,
		"javascript": {
			breaks: breakEndsAfterKeyword, spaces: spacesFree, sameQuotes: quotesAgree, semicolons: semicolonsAtBreaks,
			grammar: javascriptGrammar, commas: true, dollars: true, otherSigns: `|{}\`,
		},
		"python": {
			breaks: breakEndsOutsideBrackets, spaces: spacesFree, sameQuotes: quotesAgree, grammar: pythonGrammar,
			nested: true, commas: true, tuples: true, continuations: true,
		},
		"lua": {
			breaks: noBreakEnds, spaces: spacesFree, sameQuotes: quotesAgree, semicolons: semicolonsAnywhere,
			grammar: luaGrammar, commas: true, otherSigns: `-\`,
		},
		"sql":  {breaks: noBreakEnds, spaces: spacesFree, commas: true, otherSigns: "-"},
		"rust": {breaks: noBreakEnds, spaces: spacesFree, commas: true, tuples: true, otherSigns: "!"},
		"dart": {breaks: noBreakEnds, spaces: spacesFree, sameQuotes: quotesAgree, commas: true, tuples: true},
		"css": {
			breaks: noBreakEnds, spaces: spacesCount, looseAfter: "{};,:>(", looseNext: "{};,>)", commas: true,
			sameQuotes: quotesAgree, semicolons: semicolonsLast, hyphenated: true, otherSigns: "0",
		},
		"html": {
			breaks: noBreakEnds, spaces: spacesCount, looseAfter: ">({[,=", looseNext: "<>/)}],=", commas: true,
			sameQuotes: quotesAgree, hyphenated: true,
		},
		"toml": {
			breaks: breakEndsOutsideBrackets, spaces: spacesFree, sameQuotes: quotesAgreeUnescaped, commas: true,
			hyphenated: true,
		},
		"yaml": {
			breaks: breakEndsOutsideBrackets, looseAfter: "[{,", looseNext: "]},", sameQuotes: quotesAgreeUnescaped,
			nested: true, commas: true, hyphenated: true,
		},
		"ini":      {spaces: spacesCount, looseAfter: "=", looseNext: "=", nested: true},
		"markdown": {breaks: breakEndsBlock, spaces: spacesCount, nested: true, otherSigns: "-+_>"},
		"prose":    {breaks: breakEndsBlock, spaces: spacesCount, nested: true},
		"table":    {nested: true, tabbed: true},
		"shell": {
			breaks: breakEndsCommand, spaces: spacesCount, looseAfter: ";|&<>(", looseNext: ";|&)",
			semicolons: semicolonsAtBreaks, continuations: true,
		},
		"commands": {spaces: spacesCount, continuations: true},
		"make":     {spaces: spacesCount, nested: true, tabbed: true},
	}
	for name, l := range table {
		l.layoutOnly = newSignTable(l.layoutSigns())
		table[name] = l
	}
	return table
}()

// layoutSigns returns the signs that may be optional, or spelled otherwise, somewhere in a text.
func (l *language) layoutSigns() string {
	signs := `,'"/*#` + l.otherSigns // with the marks that continue a comment
	if l.semicolons != semicolonsNeeded {
		signs += ";"
	}
	if l.grammar != nil {
		signs += "()"
	}
	if l.continuations {
		signs += `\`
	}
	return signs
}

func languageOf(path string) *language {
	lexical := lex.ForPath(path)
	l := rules[lexical.Name]
	l.Language = lexical
	return &l
}

// isOneOf reports whether l has one of the names, which are separated by spaces.
func (l *language) isOneOf(names string) bool { return among(l.Name, names) }

// among reports whether word is one of the words, which are separated by spaces.
func among(word, words string) bool {
	for rest := words; rest != "" && word != ""; {
		var first string
		if first, rest, _ = strings.Cut(rest, " "); first == word {
			return true
		}
	}
	return false
}
