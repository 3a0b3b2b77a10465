package block

import "strings"

// A grammar says how a language's statements go on past their first line.
type grammar struct {
	name       string
	known      bool
	brackets   bool     // they are balanced in code
	braces     bool     // a closing brace ends a statement, and lines up with its start
	terminated bool     // a statement goes on until a semicolon or a closing brace
	clauses    []string // words that carry on the statement above, at its depth
	openers    []string // words that start a statement which needs one of closers
	closers    []string
	pairs      []string // words that always take one of closers, so that the two can be counted
	decorator  string   // what starts one
}

func grammarOf(name string) grammar {
	g := grammar{name: name, known: true, brackets: true}
	switch name {
	case "go", "hcl", "json", "zig":
		g.braces = true
	case "javascript", "kotlin", "swift", "groovy":
		g.braces, g.clauses, g.decorator = true, strings.Fields("else catch finally"), "@"
	case "c", "css", "csharp", "dart", "java", "php", "rust":
		g.braces, g.terminated, g.clauses = true, true, strings.Fields("else catch finally elseif")
		g.decorator = map[string]string{
			"c": "template", "csharp": "[", "dart": "@", "java": "@", "php": "#[", "rust": "#[",
		}[name]
	case "sql":
		g.terminated = true
	case "python":
		g.clauses, g.decorator = strings.Fields("elif else except finally"), "@"
	case "ruby":
		g.clauses, g.closers = strings.Fields("else elsif when in rescue ensure"), []string{"end"}
		g.openers = strings.Fields("def class module if unless while until for case begin")
	case "elixir":
		g.clauses, g.closers, g.decorator = strings.Fields("else rescue catch after"), []string{"end"}, "@"
	case "lua":
		g.clauses, g.closers = strings.Fields("then else elseif"), strings.Fields("end until")
		g.openers = strings.Fields("function if for while do repeat")
		g.pairs = strings.Fields("function if do repeat")
	case "shell":
		g.clauses, g.closers = strings.Fields("then do else elif"), strings.Fields("fi done esac")
		g.openers = strings.Fields("if for while until case select")
		g.pairs = strings.Fields("if case do")
	case "commands":
		g.brackets, g.clauses, g.closers = false, []string{"else"}, []string{"end"}
		g.openers = strings.Fields("function if for while switch begin")
	case "toml":
	case "html", "ini", "make", "markdown", "yaml":
		g.brackets = false
	default:
		g.known = false
	}
	return g
}
