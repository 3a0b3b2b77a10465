package match_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
	"emend/edits/match"
)

// A dialect writes made-up programs. Each # in a pattern becomes a word that is used only once.
type dialect struct {
	path, unit  string
	open, close string
	statements  []string
}

var dialects = []dialect{
	{"a.rs", "    ", "if #.is_some() {", "}", []string{
		"let # = #(#, &#);", `println!("# {}", #);`, "// # #", "#.push('x');",
	}},
	{"a.c", "\t", "while (# != 0) {", "}", []string{"int # = #(#, 2);", `puts("# #");`, "/* # */", "#->#++;"}},
	{"a.yaml", "  ", "#:", "", []string{"#: #", `#: "# #"`, "#: [#, #]"}},
	{"a.sh", "  ", `if [ -n "$#" ]; then`, "fi", []string{`cp # "# #"`, "#=#", "# --# | #"}},
	{"a.md", "  ", "- # #", "", []string{"- # and #", "- see `#`, #"}},
	{"a.py", "    ", "for # in #:", "", []string{"# = #(#, [1])", `print("# #")`, "#.#()"}},
}

type line struct {
	depth int
	text  string
}

type writer struct {
	dialect
	*rand.Rand
	words int
}

func (w *writer) fill(pattern string) string {
	for strings.Contains(pattern, "#") {
		w.words++
		pattern = strings.Replace(pattern, "#", "name"+strconv.Itoa(w.words)+"x", 1)
	}
	return pattern
}

func (w *writer) statement(depth int) line {
	return line{depth, w.fill(w.statements[w.IntN(len(w.statements))])}
}

func (w *writer) nest(depth int, body ...line) []line {
	lines := append([]line{{depth, w.fill(w.open)}}, body...)
	if w.close != "" {
		lines = append(lines, line{depth, w.close})
	}
	return lines
}

func (w *writer) block(depth int) (lines []line) {
	for i := range 2 + w.IntN(3) {
		switch roll := w.IntN(8); {
		case roll < 3 && depth < 4:
			lines = append(lines, w.nest(depth, w.block(depth+1)...)...)
		case roll == 3 && i > 0:
			lines = append(lines, line{}, w.statement(depth))
		default:
			lines = append(lines, w.statement(depth))
		}
	}
	return lines
}

func render(lines []line, unit string, shift int) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		if l.text != "" {
			texts[i] = strings.Repeat(unit, l.depth+shift) + l.text
		}
	}
	return texts
}

var word = regexp.MustCompile(`name\d+x`)

// A trial is one change to a file, and the same change as an agent that copies badly writes it.
type trial struct {
	path, before, after string
	spec                match.Spec
	block               string // the file's own text of spec.Old
}

func newTrial(seed uint64) (trial, bool) {
	w := &writer{dialect: dialects[seed%uint64(len(dialects))], Rand: rand.New(rand.NewPCG(seed, 1))}
	lines := slices.Concat(w.nest(0, w.block(1)...), w.block(0), w.block(0))
	start := w.IntN(len(lines) - 5)
	old := lines[start : start+3+w.IntN(3)]
	at := 1 + w.IntN(len(old)-2)
	target, last := old[at], old[len(old)-1]
	bordersBlank := slices.Contains([]string{old[0].text, last.text, old[at-1].text, old[at+1].text}, "")
	if bordersBlank || !word.MatchString(target.text) {
		return trial{}, false
	}
	wordEnd := word.FindStringIndex(target.text)[1]
	changed := [][]line{
		{{target.depth, target.text[:wordEnd] + "New" + target.text[wordEnd:]}},
		{w.statement(target.depth), target},
		append(w.nest(target.depth, w.statement(target.depth+1)), target),
		{},
	}[w.IntN(4)]
	replacement := slices.Concat(old[:at], changed, old[at+1:])

	unit, shift := w.unit, 0
	if w.IntN(2) == 0 {
		unit = []string{"\t", "  ", "    "}[w.IntN(3)]
	}
	if w.IntN(2) == 0 {
		shift = []int{1, -slices.MinFunc(old, func(a, b line) int { return a.depth - b.depth }).depth}[w.IntN(2)]
	}
	// Where the lines still match byte for byte, nothing shows the drift, and new text is taken as it is.
	if unit != w.unit && slices.Equal(render(old[1:], unit, shift), render(old[1:], w.unit, 0)) {
		return trial{}, false
	}
	dropBlank, numbered := w.IntN(2) == 0, w.IntN(5) == 0
	copied := func(lines []line) string {
		dropped := func(text string) bool { return text == "" && dropBlank }
		texts := slices.DeleteFunc(render(lines, unit, shift), dropped)
		for i := range texts {
			if numbered {
				texts[i] = fmt.Sprintf("%6d\t%s", start+i+1, texts[i])
			}
		}
		return strings.Join(texts, "\n")
	}
	ending, trailing := []string{"\n", "\r\n"}[w.IntN(2)], []string{"", " "}[w.IntN(2)]
	written := func(block []line) string {
		texts := render(block, w.unit, 0)
		texts[0] += trailing
		return strings.Join(texts, ending)
	}
	file := func(block []line) string {
		above, below := render(lines[:start], w.unit, 0), render(lines[start+len(old):], w.unit, 0)
		return strings.Join(slices.Concat(above, []string{written(block)}, below), ending) + ending
	}
	spec := match.Spec{Old: copied(old), New: copied(replacement)}
	return trial{w.path, file(old), file(replacement), spec, written(old)}, true
}

func TestCombinedDriftsGiveTheRightTextOrARefusal(t *testing.T) {
	total, refused, wrong := 0, 0, 0
	for seed := range uint64(4000) {
		trial, ok := newTrial(seed)
		if !ok {
			continue
		}
		total++
		changes, _, err := match.Batch(trial.before, []match.Spec{trial.spec}, match.Options{Path: trial.path})
		if err != nil {
			refused++
			continue
		}
		if difference := cmp.Diff(trial.after, edits.Apply(trial.before, changes)); difference != "" {
			t.Errorf("seed %d, %s:\n%s\n--\n%s\n(-want +got):\n%s",
				seed, trial.path, trial.spec.Old, trial.spec.New, difference)
			if wrong++; wrong == 5 {
				t.FailNow()
			}
		}
	}
	if t.Logf("%d of %d refused", refused, total); refused*100 > total*5 {
		t.Error("that is more than 5%")
	}
}

func TestAStaleWordIsRefusedWithASnippetThatCanBeResent(t *testing.T) {
	total, held := 0, 0
	for seed := range uint64(2000) {
		trial, ok := newTrial(seed)
		if !ok {
			continue
		}
		words := word.FindAllStringIndex(trial.spec.Old, -1)
		stale := words[int(seed)%len(words)]
		trial.spec.Old = trial.spec.Old[:stale[0]] + "stale" + trial.spec.Old[stale[1]:]
		options := match.Options{Path: trial.path}
		_, _, err := match.Batch(trial.before, []match.Spec{trial.spec}, options)
		if err == nil {
			t.Fatalf("seed %d: applied to another word", seed)
		}
		total++
		context := edits.AsFailure(err, "").Context
		if context == nil || !strings.Contains(context.Snippet, trial.block) {
			continue
		}
		held++
		_, outcomes, err := match.Batch(trial.before, []match.Spec{{Old: context.Snippet, New: "x"}}, options)
		if err != nil || outcomes[0].Line != context.Line || context.AlreadyApplied {
			t.Fatalf("seed %d: %+v gives %v, %v", seed, context, outcomes, err)
		}
	}
	if t.Logf("%d of %d snippets hold the block", held, total); held*100 < total*97 {
		t.Error("that is under 97%")
	}
}
