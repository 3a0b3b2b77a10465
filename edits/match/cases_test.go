package match_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"emend/edits"
	"emend/edits/match"
)

// TestCases runs testdata/*.txtar. An archive is a series of sections:
//
//	file NAME                the text for the cases that follow
//	old [all] [exact] [word] one edit; old and new lose their last newline
//	new
//	want MATCHED_BY          the result of the edits since the last verdict, and then any note; or
//	refused CODE             lines that the refusal, as summary spells it, must hold
//
// ␍ stands for CR, · for a space, ¤ for the é of Latin-1, and ∎ removes the newline after it.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var text string
		var options match.Options
		var specs []match.Spec
		for i, section := range archive.Files {
			kind, detail, _ := strings.Cut(section.Name, " ")
			body := strings.NewReplacer("␍", "\r", "·", " ", "¤", "\xe9", "∎\n", "").Replace(string(section.Data))
			switch kind {
			case "file":
				text, options.Path = body, detail
			case "old":
				options.Exact = strings.Contains(detail, "exact")
				specs = append(specs, match.Spec{
					Old: trim(body), All: strings.Contains(detail, "all"), WholeWord: strings.Contains(detail, "word"),
				})
			case "new":
				specs[len(specs)-1].New = strings.TrimSuffix(body, "\n")
			default:
				t.Run(fmt.Sprintf("%s/%s/%d", filepath.Base(path), options.Path, i), func(t *testing.T) {
					checkCase(t, text, specs, options, section.Name, body)
				})
				specs = nil
			}
		}
	}
}

func checkCase(t *testing.T, text string, specs []match.Spec, options match.Options, verdict, body string) {
	changes, outcomes, err := match.Batch(text, specs, options)
	if err != nil {
		got := summary(edits.AsFailure(err, ""))
		for line := range strings.Lines(verdict + "\n" + body) {
			if !strings.Contains(got, trim(line)) {
				t.Errorf("for %q, the refusal lacks %q:\n%s", specs[0].Old, trim(line), got)
			}
		}
		return
	}
	last := outcomes[len(outcomes)-1]
	got := "want " + last.MatchedBy + "\n" + edits.Apply(text, changes)
	if last.Note != "" {
		got += "note: " + last.Note + "\n"
	}
	if difference := cmp.Diff(verdict+"\n"+body, got); difference != "" {
		t.Errorf("for %q (-want +got):\n%s", specs[0].Old, difference)
	}
}

func trim(line string) string { return strings.TrimSuffix(line, "\n") }

func summary(failure *edits.Failure) string {
	return fmt.Sprintf("refused %s edit %d: %s %s\n%+v",
		failure.Code, *failure.EditIndex, failure.Message, failure.Hints, failure.Context)
}
