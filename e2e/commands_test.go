package e2e_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	. "emend/e2e/harness"
	"emend/edits"
)

func TestEditsApplyInOrderAndAreReported(t *testing.T) {
	each(t, routes, func(t *testing.T, route func(*Fixture) Caller) {
		f := New(t, "a.txt", "red\ngreen\nred\nblue\n")
		caller := route(f)
		result := caller.Call("multi_edit", Args{"filePath": "a.txt", "includeContent": true, "edits": []Args{
			{"oldString": "red", "newString": "pink", "replaceAll": true},
			{"old_string": "pink\nblue\n", "new_string": "pink\nblue\nblack\n"},
		}}).OK(t)
		f.Want("a.txt", "pink\ngreen\npink\nblue\nblack\n")
		Equal(t, "final_content", result.FinalContent, f.Read("a.txt"))
		Equal(t, "edits", result.Edits, []EditOutcome{
			{Matched: true, OccurrencesReplaced: 2, Line: 1, MatchedBy: "exact"}, {Matched: true,
				OccurrencesReplaced: 1, Line: 3, MatchedBy: "exact"},
		})
		Equal(t, "summary", result.ChangesSummary, ChangesSummary{LinesAdded: 1, LinesModified: 2})
		Equal(t, "where", []any{result.AppliedTo, result.Saved, result.EditsApplied}, []any{"disk", true, 2})

		read := caller.Call("read_file", Args{"file_path": f.URI("a.txt"), "offset": 2, "limit": 2}).OK(t)
		Equal(t, "the read", []any{read.Content, read.TotalLines, read.Version, read.Source},
			[]any{"green\npink\n", 5, result.Version, "disk"})
		Equal(t, "the id of no change", caller.Call("multi_edit", Batch("a.txt", "blue", "blue")).OK(t).TransactionID,
			"")
	})
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	each(t, routes, func(t *testing.T, route func(*Fixture) Caller) {
		f := New(t, "a.txt", "one\n")
		caller, good := route(f), Batch("a.txt", "one", "two")
		for phrase, arguments := range map[string]Args{
			"file_path is missing":                  {"edits": good["edits"]},
			"edits is missing":                      {"file_path": "a.txt"},
			"edits must be an array, not a string":  With(good, "edits", "one"),
			"dry_run must be true or false":         With(good, "dry_run", "yes"),
			"no argument dry_rn":                    With(good, "dry_rn", true),
			"match must be":                         With(good, "match", "fuzzy"),
			"edits[0].old_string is missing":        Batch("a.txt", "", "x"),
			"edits[0].new_string is missing":        With(good, "edits", []Args{{"old_string": "one"}}),
			"edits[0].old_string must be a string,": With(good, "edits", []Args{{"old_string": 1, "new_string": ""}}),
		} {
			caller.Call("multi_edit", arguments).Refused(t, "VALIDATION_FAILED", phrase)
		}
		caller.Call("replace_file_contents", Args{"file_path": "a.txt"}).Refused(t, "VALIDATION_FAILED", "new_content")
		caller.Call("multi_edit", Batch("b.txt", "one", "two")).Refused(t, "FILE_NOT_FOUND", "b.txt")
		Equal(t, "the files", f.Tree(), map[string]string{"a.txt": "one\n"})
	})
}

func TestAFailureInTheThirdFileChangesNothing(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		f := New(t, "open", "a\n", "closed", "b\n", "third", "c\n")
		editor := f.Editor(options)
		buffer, before := editor.Open("open"), f.Tree()
		batch := func(third string) Args {
			return files(Batch("open", "a", "A"), Batch("closed", "b", "B"), Batch("third", "c", "C", third, "D"))
		}
		result := editor.Call("multi_edit_files", batch("x")).Refused(t, "MATCH_NOT_FOUND")
		Equal(t, "the place", []any{*result.FailedFileIndex, *result.EditIndex, result.FilePath},
			[]any{2, 1, f.Path("third")})
		Equal(t, "the disk", f.Tree(), before)
		Equal(t, "the buffer", buffer.Text(), "a\n")

		result = editor.Call("multi_edit_files", batch("C")).OK(t)
		Equal(t, "the totals", []any{result.FilesEdited, result.Summary.TotalEdits, result.UnsavedFiles},
			[]any{3, 4, []string{f.Path("open")}})
		Equal(t, "the disk", f.Tree(), map[string]string{"open": "a\n", "closed": "B\n", "third": "D\n"})
		Equal(t, "the buffer", buffer.Text(), "A\n")
	})
}

func TestTwoSpellingsAreOneFile(t *testing.T) {
	t.Parallel()
	f := New(t, "dir/a b.txt", "1\n")
	Must(t, os.Symlink("dir/a b.txt", f.Path("link")))
	editor := f.Editor(EditorOptions{})
	buffer := editor.Open("link")
	escaped := strings.Replace(f.URI("dir/a b.txt"), "txt", "%74xt", 1)
	result := editor.Call("multi_edit_files",
		files(Batch("dir/../dir/a b.txt", "1", "2"), Batch("link", "2", "3"), Batch(escaped, "3", "4"))).OK(t)
	Equal(t, "the outcome", []any{buffer.Text(), result.FilesEdited, f.Read("link")}, []any{"4\n", 1, "1\n"})
}

func TestADryRunReturnsAnEditThatTheCallerCanApply(t *testing.T) {
	t.Parallel()
	f := New(t, "a.txt", "one two\n")
	editor := f.Editor(EditorOptions{})
	buffer := editor.Open("a.txt")
	result := editor.Call("edit_file", With(single("a.txt", "one two", "one 2"), "dry_run", true)).OK(t)
	Equal(t, "what happened", []any{buffer.Text(), len(editor.Reviews()), result.DryRun}, []any{"one two\n", 0, true})
	change := result.WorkspaceEdit.DocumentChanges[0]
	Equal(t, "the edit", []any{*change.TextDocument.Version, change.Edits[0].NewText}, []any{1, "2"})
	Equal(t, "applied", editor.Apply(*result.WorkspaceEdit).Applied, true)
	Equal(t, "the buffer", buffer.Text(), "one 2\n")
}

func randomText(random *rand.Rand, ending string) string {
	fragments := []string{"a", "word", " ", "é", "😀", "😁", "-- x", "}", ending, ending, ending + ending}
	var text strings.Builder
	for range random.IntN(50) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

// mutated replaces a few characters' worth of text at random places.
func mutated(random *rand.Rand, text, ending string) string {
	for range 1 + random.IntN(3) {
		lines := strings.SplitAfter(text, "\n")
		at := random.IntN(len(lines))
		lines[at] = []string{"", randomText(random, ending), "x" + lines[at],
			strings.Replace(lines[at], "😀", "😁", 1)}[random.IntN(4)]
		text = strings.Join(lines, "")
	}
	return text
}

func TestTheMirrorAndTheEditsAgreeWithTheEditor(t *testing.T) {
	each(t, map[string]Encoding{"8": UTF8, "16": UTF16, "32": UTF32}, func(t *testing.T, encoding Encoding) {
		editor, random := New(t).Editor(EditorOptions{Encoding: encoding}), rand.New(rand.NewPCG(1, 1))
		for round := range 200 {
			ending := []string{"\n", "\r\n"}[round%2]
			buffer := editor.OpenText("a.txt", ending+randomText(random, ending))
			for range 5 {
				buffer.Edit(func(text string) edits.Edit {
					cuts := []int{len(text)}
					for at, c := range text[len(ending):] {
						if c != '\n' || ending == "\n" {
							cuts = append(cuts, len(ending)+at)
						}
					}
					a, b := cuts[random.IntN(len(cuts))], cuts[random.IntN(len(cuts))]
					return edits.Edit{Start: min(a, b), End: max(a, b), New: randomText(random, ending)}
				})
			}
			typed := buffer.Text()
			Equal(t, "the mirror", editor.Call("read_file", Args{"file_path": "a.txt"}).OK(t).Content, typed)
			want := mutated(random, typed, ending)
			editor.Call("replace_file_contents", rewrite("a.txt", want)).OK(t)
			Equal(t, "the buffer", buffer.Text(), want)
			if want != typed && (!buffer.Undo() || buffer.Text() != typed) {
				t.Fatalf("round %d: one undo does not restore the text", round)
			}
			buffer.Close()
		}
	})
}

func TestGitAppliesEveryPreview(t *testing.T) {
	t.Parallel()
	f, random := New(t), rand.New(rand.NewPCG(2, 2))
	editor := f.Editor(EditorOptions{})
	for round := range 150 {
		ending, mark := []string{"\n", "\r\n"}[round%2], []string{"", "", "\ufeff"}[round%3]
		name := []string{"a.txt", "dir/with space.txt", "é\"q.txt"}[round%5%3]
		before := randomText(random, ending) + ending + randomText(random, ending)
		after := mutated(random, before, ending)
		if f.Write(name, mark+before); round%10 == 9 {
			Must(t, os.Remove(f.Path(name)))
			mark = ""
		}
		editor.Call("read_file", Args{"file_path": name})
		preview := editor.Call("replace_file_contents", With(rewrite(name, after), "dry_run", true)).OK(t).DiffPreview
		if out := Run(f.Program("git", "apply", "--allow-empty", "--whitespace=nowarn"), preview); out.Code != 0 {
			t.Fatalf("round %d: %s\n%q", round, out, preview)
		}
		f.Want(name, mark+after)
	}
}

func TestStatusListsTheOpenBuffers(t *testing.T) {
	each(t, editorKinds, func(t *testing.T, options EditorOptions) {
		f := New(t, "a", "1\n", "../outside", "2\n", ".env", "3\n")
		editor := f.Editor(options)
		editor.Open("a").Append("typed")
		editor.Open("../outside")
		editor.Open(".env")
		result := editor.Call("status", Args{}).OK(t)
		Equal(t, "buffers", result.Field("buffers"), any([]any{Args{"file_path": f.Path("a"), "dirty": true}}))
		Equal(t, "roots", result.Field("roots"), any([]any{f.Root}))
	})
}
