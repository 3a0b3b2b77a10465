package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/command"
	"emend/lsp/plan"
	"emend/lsp/policy"
)

var limits = policy.Limits{FileBytes: 1 << 20, Files: 10, Edits: 10}

func closed(name, text string) *plan.File {
	return &plan.File{
		Place:  policy.Place{Path: "/" + name, Spelled: name, Relative: name},
		Disk:   &disk.File{Path: "/" + name, Exists: true, Text: text},
		Exists: true, Text: text,
	}
}

func absent(name string) *plan.File {
	file := closed(name, "")
	file.Exists, file.Disk.Exists = false, false
	return file
}

// planOf plans a command whose parts all name one file.
func planOf(t *testing.T, name, arguments string, file *plan.File, known plan.Knowledge) (plan.Plan, error) {
	t.Helper()
	request, err := command.Parse(name, []byte(arguments), limits)
	must(t, err)
	return plan.Parts(request, make([]plan.Target, len(request.Parts)), []*plan.File{file}, known, limits)
}

func hasSeen(file *plan.File, text string) plan.Knowledge {
	return plan.Knowledge{Views: map[*plan.File]plan.View{file: {Text: text}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, p plan.Plan, want string) {
	t.Helper()
	if got := p[0].Text(); got != want {
		t.Errorf("the proposed text is %q, want %q", got, want)
	}
}

func TestAFailureNamesItsPartAndItsEdit(t *testing.T) {
	_, err := planOf(t, "multi_edit_files", `{"files": [
		{"file_path": "f", "edits": [{"old_string": "a", "new_string": "A"}]},
		{"file_path": "f", "edits": [{"old_string": "b", "new_string": "B"}, {"old_string": "z", "new_string": "Z"}]}
	]}`, closed("f", "a\nb\n"), plan.Knowledge{})
	refusal := command.Refusal(err)
	if refusal.ErrorCode != edits.MatchNotFound || *refusal.FailedFileIndex != 1 || *refusal.EditIndex != 1 {
		t.Errorf("the refusal is %s", refusal.JSON())
	}
}

func TestContentIsMergedOverWhatTheCallerHasNotSeen(t *testing.T) {
	file := closed("f", "a\nb\nc\ntyped\n")
	known := hasSeen(file, "a\nb\nc\n")
	p, err := planOf(t, "replace_file_contents", `{"file_path": "f", "new_content": "A\nb\nc\n"}`, file, known)
	must(t, err)
	wantText(t, p, "A\nb\nc\ntyped\n")

	_, err = planOf(t, "replace_file_contents", `{"file_path": "f", "new_content": "a\nb\nc\n"}`, file, known)
	if _, ok := errors.AsType[plan.OverwriteError](err); !ok {
		t.Errorf("content that only takes the typing back gave %v", err)
	}
}

func TestABlockMustHaveBeenSeenAsItIs(t *testing.T) {
	const deletion = `{"file_path": "f.js", "edits": [{"old_string": "f(", "block": true, "new_string": ""}]}`
	file := closed("f.js", "f({\n  typed\n})\ng()\n")
	_, err := planOf(t, "multi_edit", deletion, file, hasSeen(file, "f({\n})\ng()\n"))
	if _, ok := errors.AsType[plan.UnseenError](err); !ok {
		t.Errorf("a block with unseen typing gave %v", err)
	}
	p, err := planOf(t, "multi_edit", deletion, file, hasSeen(file, file.Text))
	must(t, err)
	wantText(t, p, "g()\n")
}

func TestRebaseKeepsLaterChangesOrRefuses(t *testing.T) {
	p := plan.Unchanged([]*plan.File{closed("f", "a\nb\nc\n")})
	p[0].Count = 1
	p[0].Propose("A\nb\nc\n")

	rebased, err := p.Rebase([]*plan.File{closed("f", "a\nb\nC\n")})
	must(t, err)
	wantText(t, rebased, "A\nb\nC\n")
	wantText(t, p, "A\nb\nc\n")

	if _, err := p.Rebase([]*plan.File{closed("f", "x\nb\nc\n")}); !errors.Is(err, plan.ErrOverlap) {
		t.Errorf("a change of the same line gave %v", err)
	}
	if _, err := p.Rebase([]*plan.File{absent("f")}); err == nil {
		t.Error("the plan was moved over a deletion")
	}
}

func TestAMoveIsShownAndDroppedAsOneFile(t *testing.T) {
	p := plan.Unchanged([]*plan.File{closed("old", "a\n"), absent("new")})
	p[1].Count = 1
	p[1].MoveFrom(p[0])
	shown := p.ShownChanges()
	if len(shown) != 1 || !strings.Contains(plan.Unified(shown), "rename from old\nrename to new\n") {
		t.Fatalf("the diff is %q", plan.Unified(shown))
	}
	p.Drop(shown[0])
	if p[0].Changes() || p[1].Changes() {
		t.Error("half of the move is left")
	}
}

func TestAViewIsStoredWithoutItsText(t *testing.T) {
	stored, err := json.Marshal(plan.View{Text: "text", Version: "v"})
	must(t, err)
	if string(stored) != `{"Version":"v"}` {
		t.Errorf("the view is stored as %s", stored)
	}
}
