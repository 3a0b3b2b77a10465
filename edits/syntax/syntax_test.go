package syntax_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/syntax"
)

// check takes after as one edit of the whole text.
func check(path, before, after string) *syntax.Error {
	return syntax.CheckEdits(path, before, []edits.Edit{{End: len(before), New: after}})
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		name, path, before, after string
		line                      int // of the error, or 0
	}{
		{"valid JSON", "a.json", `{"a": 1}`, `{"a": 2, "a": 3}`, 0},
		{"lost comma", "a.json", "{\n\"a\": 1,\n\"b\": 2\n}\n", "{\n\"a\": 1\n\"b\": 2\n}\n", 3},
		{"CRLF", "A.JSON", "{\r\n\"a\": 1\r\n}", "{\r\n\"a\": é\r\n}", 2},
		{"trailing comma", "package.json", "[1]", "[1,]", 1},
		{"second value", "a.json", "{}\n", "{}\n\n}\n", 3},
		{"emptied", "a.json", "{}\n", "", 1},
		{"broken before", "a.json", "{\n", "{{\n", 0},
		{"new file", "a.yaml", "", "a: [\n", 0},
		{"first comment", "tsconfig.base.json", "{}", "{} // why", 0},
		{"editor's settings", "p/.vscode/settings.json", "[1]", "[1,]", 0},
		{"commented and valid", "a.json", "// c\n[1]", "// c\n[1,2,]", 0},
		{"commented and broken", "a.json", "// c\n[1,\n2]", "// c\n[1\n2]", 3},
		{"notebook", "n.ipynb", "{\"s\":\n\"a\"}", "{\"s\":\n\"a\nb\"}", 2},
		{"YAML tags and aliases", "a.yml", "a: 1\n", "a: &x !Ref b\nc: *x\n", 0},
		{"second document", "a.yaml", "a: 1\n---\nb: 1\nc: 2\n", "a: 1\n---\nb: 1\n  c: 2\n", 4},
		{"template", "a.yaml", "{{- if x }}\na: 1\n", "{{- if x }}\na: [\n", 0},
		{"TOML", "a.toml", "a = 1\nb = 2\n", "a = 1\nb = two\n", 2},
		{"TOML key twice", "a.toml", "a = 1\nb = 2\n", "a = 1\na = 2\n", 2},
		{"Go", "a.go", "package a\n\nfunc f() {}\n", "package a\n//line x:90\nfunc f() { ) }\n", 3},
		{"unknown format", "a.py", "x = 1\n", "x = (\n", 0},
		{"deep TOML", "a.toml", "a = 1\n", "a = " + strings.Repeat("[", 100_000), 1},
		{"deep YAML", "a.yaml", "a: 1\n", strings.Repeat("[", 100_000), 1},
		{"deep JSON", "a.jsonc", "[]", strings.Repeat("[", 250_000), 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := check(c.path, c.before, c.after)
			if (err == nil) != (c.line == 0) || err != nil && (err.Line != c.line || err.Message == "") {
				t.Errorf("got %+v, want an error on line %d", err, c.line)
			}
		})
	}
}

func TestChangedFunctionsAgreeWithTheWholeFile(t *testing.T) {
	const text = "package a\n\nimport \"b\"\n\nfunc one() {\n\tb.F(1)\n}\n\nvar s = `\nfunc no() {\n\tx()\n}\n" +
		"func nor() {\n`\n\nfunc two() {\n\tif x {\n\t}\n}\n/*\nfunc old() {\n*/\nfunc three() {}\n"
	rapid.Check(t, func(t *rapid.T) {
		var changes []edits.Edit
		for start := 0; start < len(text) && len(changes) < 3; {
			start = edits.LineEnd(text, rapid.IntRange(start, len(text)-1).Draw(t, "start"))
			end := rapid.SampledFrom([]int{start, edits.LineEnd(text, start)}).Draw(t, "end")
			lines := []string{"", "x()\n", "}\n", "{\n", "x := `a`\n", "*/\n", "func g() {}\n", "var v int\n"}
			changes = append(changes, edits.Edit{Start: start, End: end, New: rapid.SampledFrom(lines).Draw(t, "new")})
			start = end
		}
		after := edits.Apply(text, changes)
		got, want := syntax.CheckEdits("a.go", text, changes), check("a.go", text, after)
		if (got == nil) != (want == nil) {
			t.Fatalf("got %v, want %v for\n%s", got, want, after)
		}
	})
}

func TestARenameBreaksGoOnlyWhereTheParserSaysSo(t *testing.T) {
	const head = "package p\n\nfunc f() {\n"
	for _, c := range []struct {
		old, replacement string
		breaks           bool
	}{
		{"\terr := g(err)\n", "\tfailure := g(failure)\n", false},
		{"\terr := g()\n", "\tfunc := g()\n", true},
		{"\tif x {\n\t}\n", "\tiff x {\n\t}\n", true},
		{"\tg(\"\\n\")\n", "\tg(\"\\q\")\n", true},
		{"\tg('a')\n", "\tg('ab')\n", true},
		{"\tg(1.e5)\n", "\tg(1.x5)\n", true},
		{"\tg(a)\n", "\tg(1a)\n", true},
	} {
		change := edits.Edit{Start: len(head), End: len(head + c.old), New: c.replacement}
		if broken := syntax.CheckEdits("a.go", head+c.old+"}\n", []edits.Edit{change}); (broken != nil) != c.breaks {
			t.Errorf("%q: %v", c.replacement, broken)
		}
	}
}
