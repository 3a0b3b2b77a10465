package block_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"emend/edits"
	"emend/edits/block"
	"emend/edits/match"
)

// sections calls visit for each section of an archive, with the latest section "file NAME".
func sections(t *testing.T, archive string, visit func(path, text, name, body string)) {
	t.Helper()
	parsed, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil || len(parsed.Files) == 0 {
		t.Fatal(archive, err)
	}
	var path, text string
	for _, section := range parsed.Files {
		if name, ok := strings.CutPrefix(section.Name, "file "); ok {
			path, text = name, string(section.Data)
		} else {
			visit(path, text, section.Name, string(section.Data))
		}
	}
}

func apply(path, text string, ops ...block.Op) string {
	result, err := block.Apply(text, ops, block.Clip{}, match.Options{Path: path})
	if err != nil {
		return fmt.Sprintln("refused:", err)
	}
	return edits.Apply(text, result.Edits)
}

func op(action block.Action, old, replacement string) block.Op {
	return block.Op{Action: action, Spec: match.Spec{Old: old, New: replacement}}
}

// Each row of extents.txtar is "OLD => FIRST-LAST", the lines that a deletion takes apart from the
// blank one, or "OLD => a phrase of the refusal".
func TestExtents(t *testing.T) {
	sections(t, "extents.txtar", func(path, text, _, rows string) {
		lines := strings.SplitAfter(text, "\n")
		for row := range strings.Lines(rows) {
			old, want, _ := strings.Cut(strings.TrimSpace(row), " => ")
			got := apply(path, text, op(block.Replace, old, ""))
			var first, last int
			if _, err := fmt.Sscanf(want, "%d-%d", &first, &last); err != nil {
				if !strings.HasPrefix(got, "refused") || !strings.Contains(got, want) {
					t.Errorf("%s, %s: got\n%s", path, row, got)
				}
				continue
			}
			rest := strings.Join(lines[:first-1], "") + strings.Join(lines[last:], "")
			if !slices.Equal(strings.Fields(rest), strings.Fields(got)) {
				t.Errorf("%s, %s: got\n%s", path, row, got)
			}
		}
	})
}

// A section of edits.txtar is named "ACTION | OLD | AFTER". It holds the new text, if the action takes
// one, and a line "=>"; then the result. Each case also runs with CRLF, and without a final newline.
func TestEdits(t *testing.T) {
	actions := map[string]block.Action{"replace": block.Replace, "move": block.Cut, "move text": block.CutText}
	sections(t, "edits.txtar", func(path, text, name, body string) {
		fields := append(strings.Split(name, " | "), "")
		replacement, want, _ := strings.Cut(body, "=>\n")
		ops := []block.Op{op(actions[fields[0]], fields[1], strings.TrimSuffix(replacement, "\n"))}
		if fields[0] != "replace" {
			ops = append(ops, op(block.Paste, fields[2], ""))
		}
		for _, spell := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return edits.WithLineEnding(text, "\r\n") },
			func(text string) string { return strings.TrimSuffix(text, "\n") },
		} {
			got := apply(path, spell(text), ops...)
			if strings.HasPrefix(want, "refused") && strings.HasPrefix(got, strings.TrimSpace(want)) {
				continue
			}
			if difference := cmp.Diff(spell(want), got); difference != "" {
				t.Errorf("%s, %s (-want +got):\n%s", path, name, difference)
			}
		}
	})
}

func TestInsertions(t *testing.T) {
	for _, c := range []struct{ text, lines, atStart, atEnd string }{
		{"a\n", "b", "b\na\n", "a\nb\n"},
		{"a", "b\n", "b\na", "a\nb\n"},
		{"a", "b", "b\na", "a\nb"},
		{"", "b", "b\n", "b\n"},
		{"a\r\n", "b\nc", "b\r\nc\r\na\r\n", "a\r\nb\r\nc\r\n"},
	} {
		atStart := apply("a", c.text, op(block.Prepend, "", c.lines))
		atEnd := apply("a", c.text, op(block.Append, "", c.lines))
		if atStart != c.atStart || atEnd != c.atEnd {
			t.Errorf("%q into %q gives %q and %q", c.lines, c.text, atStart, atEnd)
		}
	}
}

func TestARepeatedInsertionSaysSo(t *testing.T) {
	for _, c := range []struct {
		action block.Action
		lines  string
		want   bool
	}{
		{block.Append, "cd\n", true}, {block.Append, "d\n", false},
		{block.Prepend, "ab", true}, {block.Prepend, "a", false},
	} {
		result, err := block.Apply("ab\ncd\n", []block.Op{op(c.action, "", c.lines)}, block.Clip{}, match.Options{})
		if err != nil || (result.Outcomes[0].Note != "") != c.want {
			t.Errorf("%q: %+v, %v", c.lines, result.Outcomes, err)
		}
	}
}

func TestAReplacementSaysWhenItsCommentJoinsTheOld(t *testing.T) {
	for replacement, want := range map[string]bool{"// New.\nf(2)": true, "// Old.\nf(2)": false, "f(2)": false} {
		ops := []block.Op{op(block.Replace, "f(", replacement)}
		result, err := block.Apply("// Old.\nf(1)\n", ops, block.Clip{}, match.Options{Path: "a.js"})
		if err != nil || (result.Outcomes[0].Note != "") != want {
			t.Errorf("%q: %+v, %v", replacement, result.Outcomes, err)
		}
	}
}

func TestLinesThatEndInCRAloneAreNoBlock(t *testing.T) {
	got := apply("a.py", "x = 1\rdef f():\r  pass\ry = 2\r", op(block.Replace, "def f(", ""))
	if !strings.Contains(got, "refused: the file's lines end in CR alone") {
		t.Errorf("got %q", got)
	}
}

func TestAClipTakesTheOtherFilesIndentation(t *testing.T) {
	ops := []block.Op{{Action: block.Cut, Spec: match.Spec{Old: "def f"}, Exported: true}}
	cut, err := block.Apply("class A:\n\tdef f():\n\t\tx()\n", ops, block.Clip{}, match.Options{Path: "a.py"})
	if err != nil {
		t.Fatal(err)
	}
	const target = "z = (\r\n    1)\r\nclass B:\r\n  y = 1\r\n"
	ops = []block.Op{op(block.Paste, "y = 1", "")}
	pasted, err := block.Apply(target, ops, cut.Exported[0], match.Options{Path: "b.py"})
	if got := edits.Apply(target, pasted.Edits); err != nil || got != target+"\r\n  def f():\r\n    x()\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMixedOpsReportInTermsOfWhatWasSent(t *testing.T) {
	const text = "var a = 1\n\nfunc f() {\n\tone()\n}\n\nvar b = 2\n"
	ops := []block.Op{
		op(block.Match, "a = 1", "a = 1\nvar c = 3"), op(block.Match, "one", "longer"),
		op(block.Replace, "func f", ""), op(block.Replace, "var b = 2", ""),
	}
	result, err := block.Apply(text, ops, block.Clip{}, match.Options{Path: "a.go"})
	if err != nil || len(result.Outcomes) != 4 || len(result.Unquoted) != 1 {
		t.Fatal(result, err)
	}
	if span := result.Unquoted[0]; text[span.Start:span.End] != "func f() {\n\tone()\n}\n" {
		t.Errorf("unquoted: %q", text[span.Start:span.End])
	}
	ops[1].Old, ops[1].Index = "missing", 7
	_, err = block.Apply(text, ops, block.Clip{}, match.Options{Path: "a.go"})
	if index := edits.AsFailure(err, "").EditIndex; *index != 7 {
		t.Errorf("index %d", *index)
	}
}

func TestAMoveOfAnyTextLosesNoWord(t *testing.T) {
	fragments := strings.Split("f( ) { } [ ] \n \n \n\t \n\n \r\n : ; , \" ` ' /* */ # // @d "+
		"if else end do < > </ - \\ x", " ")
	kinds := strings.Fields("go py tsx c rb lua sh md yaml toml html css sql")
	rapid.Check(t, func(t *rapid.T) {
		part := func(label string) string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12).Draw(t, label), " ")
		}
		text := part("before") + "ONE" + part("between") + "THERE" + part("after")
		path := "a." + rapid.SampledFrom(kinds).Draw(t, "kind")
		action := rapid.SampledFrom([]block.Action{block.Cut, block.CutText}).Draw(t, "action")
		after := rapid.SampledFrom([]string{"", "THERE"}).Draw(t, "after")
		got := apply(path, text, op(action, "ONE", ""), op(block.Paste, after, ""))
		size := func(text string) int { return len(strings.Join(strings.Fields(text), "")) }
		if !strings.HasPrefix(got, "refused") && size(got) != size(text) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
