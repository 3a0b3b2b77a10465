package patch_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"emend/edits"
	"emend/edits/match"
	"emend/edits/patch"
)

var limits = patch.Limits{Files: 100, Edits: 100}

// TestCases runs testdata/*.txtar. A "file NAME" section sets a file for the cases that follow.
// Each "patch" is followed by "want", with the files that change, or by "refused", with a phrase.
// ␍ stands for CR, ␣ for a space, ␀ for a byte order mark, and ∎ removes the newline after it.
func TestCases(t *testing.T) {
	for _, c := range cases(t) {
		t.Run(c.name, func(t *testing.T) {
			got, err := apply(c.files, c.patch)
			if err != nil {
				failure := edits.AsFailure(err, "")
				got = fmt.Sprintf("%s %s\n", failure.Code, failure.Message)
				if c.refused && containsAll(got, strings.Split(c.want, "\n")) {
					return
				}
			}
			if difference := cmp.Diff(c.want, got); difference != "" {
				t.Errorf("%s(-want +got):\n%s", c.patch, difference)
			}
		})
	}
}

func containsAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

type testCase struct {
	name, patch, want string
	files             map[string]string
	refused           bool
}

func cases(t testing.TB) (all []testCase) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for i, section := range txtar.Parse(data).Files {
			body := strings.NewReplacer("␍", "\r", "␣", " ", "␀", "\ufeff", "∎\n", "").Replace(string(section.Data))
			switch kind, name, _ := strings.Cut(section.Name, " "); kind {
			case "file":
				files[name] = body
			case "patch":
				name = fmt.Sprint(filepath.Base(path), "/", i, " ", name)
				all = append(all, testCase{name: name, patch: body, files: maps.Clone(files)})
			default:
				all[len(all)-1].want, all[len(all)-1].refused = body, kind == "refused"
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no cases")
	}
	return all
}

// apply spells what a patch does to each of its files.
func apply(files map[string]string, text string) (string, error) {
	parsed, err := patch.Parse(text, limits)
	var report strings.Builder
	for _, file := range parsed {
		before := files[file.Path] + files[file.CopyFrom]
		changes, _, err := file.Edits(before, match.Options{Path: file.Path})
		if err != nil {
			return "", err
		}
		kind := []string{"update", "add", "delete"}[file.Kind]
		fmt.Fprintf(&report, "= %s %s", kind, strings.TrimSpace(file.Path+" "+file.MoveTo+file.CopyFrom))
		if file.Executable != nil {
			fmt.Fprint(&report, " executable:", *file.Executable)
		}
		if report.WriteString("\n"); file.Kind != patch.Delete {
			report.WriteString(file.Content + edits.Apply(before, changes))
		}
	}
	return report.String(), err
}

func FuzzParse(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(c.patch, c.files[slices.Min(slices.Collect(maps.Keys(c.files)))])
	}
	f.Fuzz(func(t *testing.T, text, before string) {
		files, err := patch.Parse(text, limits)
		if err == nil && len(files) == 0 {
			t.Fatal("neither files nor an error")
		}
		for _, file := range files {
			if changes, _, err := file.Edits(before, match.Options{Path: file.Path}); err == nil {
				edits.Apply(before, changes) // panics on edits that overlap or are out of range
			}
		}
	})
}
