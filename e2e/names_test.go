package e2e_test

import (
	"os"
	"testing"

	. "emend/e2e/harness"
)

func ignoresCase(f *Fixture) bool {
	_, err := os.Lstat(f.Root + "/../PROJECT")
	return err == nil
}

func TestASlipInANameCreatesNoTwin(t *testing.T) {
	t.Parallel()
	files := map[string]string{"it’s.md": "a\n", "src/Main.go": "a\n"}
	f := New(t, "it’s.md", "a\n", "src/Main.go", "a\n")
	slips := map[string]string{"it's.md": "it’s.md"}
	slips[" src/Main.go"] = "src/Main.go"
	if !ignoresCase(f) {
		slips["src/main.go"], slips[`src\Main.go`], slips["src/Main.go\n"] = "src/Main.go", "src/Main.go", "src/Main.go"
	}
	for slip, meant := range slips {
		f.Call("replace_file_contents", rewrite(slip, "b\n")).Refused(t, "VALIDATION_FAILED", `there is "`+meant)
		f.Call("multi_edit", Batch(slip, "a", "b")).Refused(t, "FILE_NOT_FOUND", `there is "`+meant)
		f.Call("read_file", Args{"file_path": slip}).Refused(t, "FILE_NOT_FOUND", `there is "`+meant)
	}
	f.Call("replace_file_contents", rewrite("new.md\n", "b\n")).Refused(t, "VALIDATION_FAILED")
	Equal(t, "the files", f.Tree(), files)
}

func TestARenameMayChangeOnlyTheCase(t *testing.T) {
	const move = "*** Update File: doc/readme\n*** Move to: doc/README"
	each(t, map[string][]string{
		"a move":               {move, "-old", "+new"},
		"a move, then an edit": {move, "*** Update File: doc/README", "-old", "+new"},
		"delete, then add":     {"*** Delete File: doc/readme", "*** Add File: doc/README", "+new", "+kept as it is"},
	}, func(t *testing.T, patch []string) {
		before := map[string]string{"doc/readme": "old\nkept as it is\n"}
		after := map[string]string{"doc/README": "new\nkept as it is\n"}
		f := New(t, "doc/readme", before["doc/readme"])
		f.Call("apply_patch", envelope(patch...)).OK(t)
		Equal(t, "the files", f.Tree(), after)
		undo := f.Call("undo", Args{}).OK(t)
		Equal(t, "the files after the undo", f.Tree(), before)
		f.Call("undo", Args{"transaction_id": undo.TransactionID}).OK(t)
		Equal(t, "the files after the undo of the undo", f.Tree(), after)
	})
}

func TestAnAgentsChangeOfCaseIsReverted(t *testing.T) {
	t.Parallel()
	f := New(t, "readme", "text\n")
	f.Agent(AgentOptions{}).Call("apply_patch", envelope("*** Update File: readme", "*** Move to: README")).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"README": "text\n"})
	f.Call("revert", Args{"all": true}).OK(t)
	Equal(t, "the files", f.Tree(), map[string]string{"readme": "text\n"})
}

func TestAChangeOfAFoldersCaseIsMadeOrRefused(t *testing.T) {
	t.Parallel()
	f := New(t, "doc/a", "text\n")
	result := f.Call("apply_patch", envelope("*** Update File: doc/a", "*** Move to: Doc/a"))
	if ignoresCase(f) {
		result.Refused(t, "VALIDATION_FAILED", "renames no folders")
		Equal(t, "the files", f.Tree(), map[string]string{"doc/a": "text\n"})
	} else {
		Equal(t, "the files", f.Tree(), map[string]string{"Doc/a": "text\n"})
	}
}
