package lex

import (
	"path/filepath"
	"strings"
)

// A Language says how comments and literals are written.
type Language struct {
	// Name stands for a family with one syntax, such as "javascript" for TypeScript too. It is "" if unknown.
	Name string
	// LineComments are the marks of comments that end with their line.
	LineComments []string

	suffixes       string
	blockComment   [2]string
	nestedComments bool
	quotes         []quote // the first that fits is taken
	midWordIsText  bool    // a quote or a comment's mark means nothing in the middle of a word
	// special reads what the fields above cannot describe. It is tried first, at each of the bytes in specialAt,
	// and returns where to go on, or i if there is nothing special at i.
	special   func(s *scanner, i int) int
	specialAt string
	stops     [256]bool // the bytes at which anything can start
}

// A quote is one way to write a string.
type quote struct {
	open, close string
	kind        Kind   // String if zero
	multiline   bool   // it may hold line breaks
	raw         bool   // a backslash escapes nothing
	embed       string // opens code inside the string, and ends in that code's opening bracket
	split       bool   // formatters lay out that code, so it is left out of the string's regions
}

var (
	slashes, hash = []string{"//"}, []string{"#"}
	stars         = [2]string{"/*", "*/"}

	double, single = quote{open: `"`, close: `"`}, quote{open: "'", close: "'"}
	longDouble     = quote{open: `"`, close: `"`, multiline: true}
	longSingle     = quote{open: "'", close: "'", multiline: true}
	tripleDouble   = quote{open: `"""`, close: `"""`, multiline: true}
	tripleSingle   = quote{open: "'''", close: "'''", multiline: true}
	textBlock      = quote{open: `"""`, close: `"""`, multiline: true, kind: Indented}
	template       = quote{open: "`", close: "`", multiline: true, embed: "${", split: true}
	eitherQuote    = []quote{double, single}
)

func (q quote) embedding(opener string) quote {
	q.embed = opener
	return q
}

func (q quote) unescaped() quote {
	q.raw = true
	return q
}

var languages = []*Language{
	{
		Name: "go", suffixes: "go", LineComments: slashes, blockComment: stars,
		quotes: []quote{double, single, {open: "`", close: "`", multiline: true, raw: true}},
	},
	{
		Name: "javascript", suffixes: "js jsx mjs cjs tsx", LineComments: slashes, blockComment: stars,
		quotes: []quote{double, single, template}, special: (*scanner).regexpOrJSX, specialAt: "/<",
	},
	{
		Name: "javascript", suffixes: "ts mts cts", LineComments: slashes, blockComment: stars,
		quotes: []quote{double, single, template}, special: (*scanner).regexp, specialAt: "/",
	},
	{
		Name: "python", suffixes: "py pyi pyw bzl star", LineComments: hash,
		special: (*scanner).pythonString, specialAt: `"'`,
	},
	{
		Name: "rust", suffixes: "rs", LineComments: slashes, blockComment: stars, nestedComments: true,
		quotes: []quote{longDouble, single}, special: (*scanner).rustLiteral, specialAt: `"'`,
	},
	{
		Name: "c", suffixes: "c h cc cpp cxx hh hpp hxx m mm proto glsl sol", LineComments: slashes,
		blockComment: stars, quotes: eitherQuote, special: (*scanner).cLiteral, specialAt: `"'`,
	},
	{
		Name: "csharp", suffixes: "cs", LineComments: slashes, blockComment: stars,
		quotes: []quote{textBlock.unescaped(), double, single}, special: (*scanner).csharpString, specialAt: `"`,
	},
	{
		Name: "java", suffixes: "java", LineComments: slashes, blockComment: stars,
		quotes: []quote{textBlock, double, single},
	},
	{Name: "zig", suffixes: "zig", LineComments: slashes, quotes: []quote{double, single, {open: `\\`, raw: true}}},
	{Name: "json", suffixes: "json jsonc json5 ipynb", LineComments: slashes, blockComment: stars, quotes: eitherQuote},
	{
		Name: "php", suffixes: "php", LineComments: []string{"//", "#"}, blockComment: stars,
		quotes: []quote{longDouble, longSingle}, special: (*scanner).phpSpecial, specialAt: "<#?",
	},
	{
		Name: "dart", suffixes: "dart", LineComments: slashes, blockComment: stars, nestedComments: true,
		quotes: []quote{tripleDouble, tripleSingle, double.embedding("${"), single.embedding("${")},
	},
	{
		Name: "kotlin", suffixes: "kt kts", LineComments: slashes, blockComment: stars, nestedComments: true,
		quotes: []quote{tripleDouble.unescaped(), double.embedding("${"), single},
	},
	{
		Name: "groovy", suffixes: "groovy gradle", LineComments: slashes, blockComment: stars,
		quotes: []quote{tripleDouble, tripleSingle, double.embedding("${"), single},
	},
	{
		Name: "swift", suffixes: "swift", LineComments: slashes, blockComment: stars, nestedComments: true,
		quotes: []quote{{open: `#"""`, close: `"""#`, multiline: true, raw: true}, {open: `#"`, close: `"#`, raw: true},
			textBlock, double.embedding(`\(`)},
	},
	{
		Name: "hcl", suffixes: "tf hcl", LineComments: []string{"//", "#"}, blockComment: stars,
		quotes: []quote{double.embedding("${")}, special: (*scanner).hereDocument, specialAt: "<",
	},
	{
		Name: "ruby", suffixes: "rb rake gemspec", LineComments: hash,
		quotes: []quote{longDouble.embedding("#{"), longSingle}, special: (*scanner).rubyLiteral, specialAt: `/<%?"'`,
	},
	{
		Name: "elixir", suffixes: "ex exs", LineComments: hash,
		quotes: []quote{textBlock, longDouble.embedding("#{"), single, {open: "~r/", close: "/"}},
	},
	{
		Name: "lua", suffixes: "lua", LineComments: []string{"--"}, quotes: eitherQuote,
		special: (*scanner).luaLongBracket, specialAt: "-[",
	},
	{
		Name: "sql", suffixes: "sql", LineComments: []string{"--"}, blockComment: stars,
		quotes: []quote{double, longSingle.unescaped(), {open: "$$", close: "$$", multiline: true, raw: true}},
	},
	{Name: "css", suffixes: "css", blockComment: stars, quotes: eitherQuote, special: (*scanner).url, specialAt: "("},
	{
		Name: "css", suffixes: "scss less", LineComments: slashes, blockComment: stars, quotes: eitherQuote,
		special: (*scanner).url, specialAt: "(",
	},
	{
		Name: "html", suffixes: "html htm xml svg vue svelte", LineComments: slashes, midWordIsText: true,
		blockComment: [2]string{"<!--", "-->"}, quotes: []quote{
			double, single, template,
			{open: "<pre>", close: "</pre>", multiline: true, raw: true},
			{open: "<pre ", close: "</pre>", multiline: true, raw: true},
			{open: "<textarea", close: "</textarea>", multiline: true, raw: true},
			{open: "<![CDATA[", close: "]]>", multiline: true, raw: true},
		},
	},
	{
		Name: "toml", suffixes: "toml", LineComments: hash,
		quotes: []quote{tripleDouble, tripleSingle.unescaped(), double, single.unescaped()},
	},
	{Name: "yaml", suffixes: "yaml yml", LineComments: hash},
	{Name: "ini", suffixes: "ini cfg properties", quotes: eitherQuote, midWordIsText: true},
	{Name: "markdown", suffixes: "md markdown mdx"},
	{Name: "prose", suffixes: "rst adoc", quotes: []quote{{open: "`", close: "`", raw: true}}},
	{Name: "tex", suffixes: "tex sty cls bib"},
	{Name: "table", suffixes: "csv tsv diff patch"},
	{
		Name: "shell", suffixes: "sh bash zsh ksh bats", LineComments: hash,
		special: (*scanner).shellSpecial, specialAt: `"'\#<`,
	},
	{
		Name: "commands", suffixes: "fish dockerfile", LineComments: hash, quotes: []quote{double, single.unescaped()},
		midWordIsText: true, special: (*scanner).hereDocument, specialAt: "<",
	},
	{
		Name: "make", suffixes: "mk mak makefile gnumakefile", LineComments: hash, quotes: eitherQuote,
		midWordIsText: true,
	},
}

var (
	unknown  = (&Language{quotes: eitherQuote, midWordIsText: true}).withStops()
	bySuffix = func() map[string]*Language {
		table := map[string]*Language{}
		for _, language := range languages {
			language.withStops()
			for suffix := range strings.FieldsSeq(language.suffixes) {
				table[suffix] = language
			}
		}
		return table
	}()
)

func (l *Language) withStops() *Language {
	openers := append([]string{l.blockComment[0]}, l.LineComments...)
	for _, q := range l.quotes {
		openers = append(openers, q.open)
	}
	stops := "\n()[]{}" + l.specialAt
	for _, opener := range openers {
		stops += opener[:min(1, len(opener))]
	}
	for _, c := range []byte(stops) {
		l.stops[c] = true
	}
	return l
}

// ForPath returns the language that a file's name implies. It is never nil.
func ForPath(path string) *Language {
	name := strings.ToLower(filepath.Base(path))
	if language, ok := bySuffix[name[strings.LastIndexByte(name, '.')+1:]]; ok {
		return language
	}
	if stem, _, _ := strings.Cut(name, "."); stem == "makefile" || stem == "dockerfile" {
		return bySuffix[stem]
	}
	return unknown
}
