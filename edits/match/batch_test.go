package match_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"emend/edits"
	"emend/edits/match"
)

// TestABatchEqualsThePlainLoop uses texts and batches large enough to be indexed. Its edits fall
// on each other's results, span chunks, drift, and sometimes fail.
func TestABatchEqualsThePlainLoop(t *testing.T) {
	for seed := range uint64(6) {
		w := &writer{dialect: dialects[seed%uint64(len(dialects))], Rand: rand.New(rand.NewPCG(seed, 2))}
		var lines []line
		for len(lines) < 900 {
			lines = append(lines, w.block(0)...)
		}
		ending, options := []string{"\n", "\n", "\r\n"}[seed%3], match.Options{Path: w.path}
		original := strings.Join(render(lines, w.unit, 0), ending)
		text, at := original, 0
		var specs []match.Spec
		var want []match.Outcome
		for len(specs) < 40 {
			if w.IntN(3) > 0 {
				at = w.IntN(len(text))
			}
			spec := w.specAt(text, min(at, len(text)))
			changes, outcomes, err := match.Batch(text, []match.Spec{spec}, options)
			if err == nil {
				text, specs, want = edits.Apply(text, changes), append(specs, spec), append(want, outcomes...)
				continue
			}
			if len(specs) > 30 {
				_, _, inBatch := match.Batch(original, append(specs, spec), options)
				got := edits.AsFailure(inBatch, "")
				if got.Code != edits.AsFailure(err, "").Code || *got.EditIndex != len(specs) {
					t.Fatalf("seed %d: the batch gives %v, the loop %v", seed, inBatch, err)
				}
			}
		}
		changes, got, err := match.Batch(original, specs, options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if difference := cmp.Diff(want, got) + cmp.Diff(text, edits.Apply(original, changes)); difference != "" {
			t.Fatalf("seed %d (-loop +batch):\n%s", seed, difference)
		}
	}
}

func (w *writer) specAt(text string, at int) match.Spec {
	old := text[at:min(len(text), at+[]int{3, 12, 40, 100, 1500}[w.IntN(5)])]
	switch w.IntN(5) {
	case 0:
		return match.Spec{Old: old[:min(len(old), 7)], New: w.fill("#"), All: true}
	case 1:
		old = strings.ReplaceAll(text[edits.LineStart(text, at):edits.LineEnd(text, at+len(old))], "\n", " \n")
		return match.Spec{Old: old, New: strings.Replace(old, "name", w.fill("#"), 1)}
	}
	cut := w.IntN(len(old) + 1)
	return match.Spec{Old: old, New: []string{"", old[:cut] + w.fill("#\n#") + old[cut:], old[cut:]}[w.IntN(3)]}
}

func TestAnEditThatChangesNothingSucceeds(t *testing.T) {
	specs := []match.Spec{{Old: "a", New: "a"}, {Old: "absent", New: "absent"}}
	changes, outcomes, err := match.Batch("a b\n", specs, match.Options{})
	if err != nil || len(changes) > 0 || outcomes[0].Occurrences != 1 || outcomes[1].Occurrences != 0 {
		t.Fatal(changes, outcomes, err)
	}
}

func TestGrowthPastTheLimitIsRefused(t *testing.T) {
	text := strings.Repeat("a", 100_000)
	for _, spec := range []match.Spec{{Old: "a", New: text, All: true}, {Old: text, New: text + text + "b"}} {
		_, _, err := match.Batch(text, []match.Spec{spec}, match.Options{MaxSize: 200_000})
		if edits.AsFailure(err, "").Code != edits.LimitExceeded {
			t.Errorf("got %v", err)
		}
	}
}

// shapes are texts of about a size, each with an edit that a careless matcher takes long over.
var shapes = map[string]func(size int) (string, match.Spec){
	"identical lines": func(size int) (string, match.Spec) {
		return strings.Repeat("\tcount(1)\n", size/10), match.Spec{Old: strings.Repeat("\tcount(1)\n", 20), New: "x"}
	},
	"identical lines, drifted": func(size int) (string, match.Spec) {
		return strings.Repeat("\tcount(1)\n", size/10), match.Spec{Old: strings.Repeat("count( 1 )\n", 20), New: "x"}
	},
	"a near miss everywhere": func(size int) (string, match.Spec) {
		old := strings.Repeat("\tcount(1)\n", 200) + "\tcount(2)\n"
		return strings.Repeat("\tcount(1)\n", size/10), match.Spec{Old: old, New: "x"}
	},
	"one huge line": func(size int) (string, match.Spec) {
		return strings.Repeat(`f("\t"),`, size/8) + "g(last,1)", match.Spec{Old: `f("\t"),g(last,2)`, New: "x"}
	},
	"one huge word": func(size int) (string, match.Spec) {
		return strings.Repeat("a", size), match.Spec{Old: strings.Repeat("a", size/10) + "b", New: "x"}
	},
}

func TestRefusalsStaySmall(t *testing.T) {
	for name, shape := range shapes {
		text, spec := shape(200_000)
		_, _, err := match.Batch(text, []match.Spec{spec}, match.Options{Path: "a.go"})
		if size := len(fmt.Sprintf("%q", summary(edits.AsFailure(err, "")))); size > 4096 {
			t.Errorf("%s: %d bytes", name, size)
		}
	}
}

func BenchmarkShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{1e6, 1e7} {
			text, spec := shape(size)
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					_, _, _ = match.Batch(text, []match.Spec{spec}, match.Options{Path: "a.go"})
				}
			})
		}
	}
}

func FuzzBatch(f *testing.F) {
	for seed := range uint64(40) {
		if trial, ok := newTrial(seed); ok {
			f.Add(trial.block, trial.spec.Old, trial.spec.New, uint8(seed))
		}
	}
	f.Add("x = (<p a='1'>b{' '}\n</p>);\n", `x = <p a="1">b </p>`, "x = <p>c</p>", uint8(1))
	f.Add("a:\n  - b: |\n      c\n    d: [e]\n", "- b: |\n   c\n  d: [ e ]", "- b: |\n   f\n  d: g", uint8(5))
	f.Add("> a\n> _b_\n\n1. c\n", "> a *b*\n1. c", "> a\n1. d\n   * e", uint8(6))
	f.Add("say(“é”,\r\n)", `say(\"e\u0301\")`, "say('x')", uint8(1))
	paths := strings.Fields("a.go a.js a.py a.rs a.c a.yaml a.md a.sh Makefile a.html a.csv a.lua a.css a")
	f.Fuzz(func(t *testing.T, text, old, replacement string, mode uint8) {
		if !utf8.ValidString(old + " " + replacement) {
			return
		}
		spec := match.Spec{Old: old, New: replacement, All: mode&128 != 0, Lines: mode&192 == 64}
		changes, _, err := match.Batch(text, []match.Spec{spec}, match.Options{Path: paths[int(mode)%len(paths)]})
		if err != nil {
			context := edits.AsFailure(err, "").Context
			if context != nil && !strings.Contains(text+"\n", strings.TrimSuffix(context.Snippet, "\r\n")) {
				t.Fatalf("the snippet %q is not in the text", context.Snippet)
			}
			return
		}
		if result := edits.Apply(text, changes); utf8.ValidString(text) && !utf8.ValidString(result) {
			t.Fatalf("a character was split: %q", result)
		}
	})
}
