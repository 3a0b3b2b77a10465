package lex_test

import (
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"emend/edits/lex"
)

var unmarked = strings.NewReplacer("«", "", "»", "")

func samples(t *testing.T) []txtar.File {
	archive, err := txtar.ParseFile("testdata/regions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func marked(path, text string) string {
	var result strings.Builder
	done := 0
	for _, region := range lex.ForPath(path).Regions(text) {
		result.WriteString(text[done:region.Start] + "«" + text[region.Start:region.End] + "»")
		done = region.End
	}
	return result.String() + text[done:]
}

func TestRegions(t *testing.T) {
	for _, file := range samples(t) {
		want := string(file.Data)
		if difference := cmp.Diff(want, marked(file.Name, unmarked.Replace(want))); difference != "" {
			t.Errorf("%s (-want +got):\n%s", file.Name, difference)
		}
		withCRLF := marked(file.Name, strings.ReplaceAll(unmarked.Replace(want), "\n", "\r\n"))
		if difference := cmp.Diff(want, strings.ReplaceAll(withCRLF, "\r", "")); difference != "" {
			t.Errorf("%s with CRLF (-want +got):\n%s", file.Name, difference)
		}
	}
}

func TestMaskKeepsOnlyCode(t *testing.T) {
	got := lex.ForPath("a.js").Mask("f(`{\n${x}`) // }\n")
	if want := "f(\"\"\n\"\"x\"\")     \n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRestartIsOutsideEverything(t *testing.T) {
	const head = "let a = 1\n"
	if got := lex.ForPath("a.js").Restart(head + "let b = f(\nc, `\nd${\ne"); got != len(head) {
		t.Errorf("got %d, want %d", got, len(head))
	}
}

func TestRegionsAreOrderedInAnyText(t *testing.T) {
	files := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range files {
			source, text := unmarked.Replace(string(file.Data)), ""
			for range 4 {
				start := rapid.IntRange(0, len(source)).Draw(t, "start")
				text += source[start:rapid.IntRange(start, len(source)).Draw(t, "end")]
			}
			done := 0
			for _, region := range lex.ForPath(file.Name).Regions(text) {
				if region.Start < done || region.End < region.Start || region.End > len(text) {
					t.Fatalf("%s: %+v in %q", file.Name, region, text)
				}
				done = region.End
			}
		}
	})
}

func TestGoAgreesWithItsOwnScanner(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	if len(paths) == 0 {
		t.Fatal("no sources")
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var reference scanner.Scanner
		var want, got []string
		reference.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, scanner.ScanComments)
		for _, kind, text := reference.Scan(); kind != token.EOF; _, kind, text = reference.Scan() {
			if kind == token.STRING || kind == token.CHAR || kind == token.COMMENT {
				want = append(want, text)
			}
		}
		for _, region := range lex.ForPath(path).Regions(string(source)) {
			got = append(got, string(source[region.Start:region.End]))
		}
		if difference := cmp.Diff(want, got); difference != "" {
			t.Errorf("%s (-want +got):\n%s", path, difference)
		}
	}
}
