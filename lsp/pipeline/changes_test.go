package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"emend/buffers/disk"
	"emend/edits"
	"emend/lsp/changes/authors"
	"emend/lsp/command"
)

// wantChanges spells each hunk as "file:line old>new".
func (w *world) wantChanges(want ...string) {
	w.Helper()
	var got []string
	for _, file := range w.callAs(w.user, "changes", nil).ok().Changes.Files {
		if file.MovedFrom != "" {
			got = append(got, filepath.Base(file.MovedFrom)+" to "+filepath.Base(file.FilePath))
		}
		for _, h := range file.Hunks {
			got = append(got,
				fmt.Sprintf("%s:%d %s>%s", filepath.Base(file.FilePath), h.Line, words(h.Old), words(h.New)))
		}
	}
	w.equal("the changes", got, want)
}

func TestOneHunkIsRevertedAndTheRestStay(t *testing.T) {
	w := newWorld(t, "f", "a b c d")
	w.typeIn("f", "typed a b c d")
	for _, word := range []string{"b", "c"} {
		w.call("multi_edit", with(batch("f", word, strings.ToUpper(word)), "explanation", "shout "+word)).ok()
	}
	w.wantChanges("f:3 b>B", "f:4 c>C")
	revert := w.callAs(w.user, "revert", args{"file_path": "f", "line": 3}).ok()
	w.wantBuffer("f", "typed a b C d")
	w.wantDisk("f", "a b C d")
	w.wantChanges("f:4 c>C")
	w.contains(w.call("status", nil).Message, "reverted changes of yours in f (shout b)")
	w.equal("a second notice", w.call("take_reverted", nil).Message, "")

	w.equal("what is undone", w.callAs(w.user, "undo", nil).ok().Undone, revert.TransactionID)
	w.wantChanges("f:3 b>B", "f:4 c>C")
	id := w.callAs(w.user, "changes", args{"file_path": "f"}).Changes.Files[0].Hunks[1].ID
	w.equal("hunks kept", w.callAs(w.user, "keep", args{"hunk_id": id}).ok().Hunks, 1)
	w.wantChanges("f:3 b>B")
	w.callAs(w.user, "keep", args{"hunk_id": id}).refused(edits.ValidationFailed, "no change")
}

func TestRevertingAllBringsTheFilesBack(t *testing.T) {
	const marked = "\ufeffx\r\n"
	w := newWorld(t, "moved", "a b c")
	w.writeBytes("old", marked)
	w.patch("*** Update File: moved", "*** Move to: renamed", "-c", "+C", "*** Delete File: old", "*** Add File: new",
		"+n").ok()
	w.write("renamed", "mine a b C")
	w.wantChanges("new:1 >n", "old:1 x>", "moved to renamed", "renamed:4 c>C")
	w.callAs(w.user, "revert", args{"all": true}).ok()
	w.equal("the files", []string{w.bytes("moved"), w.bytes("old"), w.bytes("renamed"), w.bytes("new")},
		[]string{lines("mine a b c"), marked, missing, missing})
	w.wantChanges()
}

func TestRevertAsksBeforeItDropsTyping(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.edit("f", "b", "B").ok()
	w.typeIn("f", "a B+typed")
	w.callAs(w.user, "revert", args{"all": true}).refused(edits.ReviewUnavailable, "takes your edits too")
	w.callAs(w.user, "revert", args{"all": true, "require_confirmation": false}).ok()
	w.wantBuffer("f", "a b")
}

func TestRevertingATurnLeavesTheEarlierOnes(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.agent.Turn = "first"
	w.rewrite("new", "1 2 3").ok()
	w.edit("f", "a", "A").ok()
	w.agent.Turn = "second"
	w.edit("new", "2", "two").ok()
	w.edit("f", "b", "B").ok()
	w.call("end_turn", nil).ok()
	w.contains(w.told[0], "Agent changed 2 files", ":Look")

	w.equal("the turn", w.callAs(w.user, "revert", args{"turn": "last"}).ok().Turn, "second")
	w.wantChanges("f:1 a>A", "new:1 >1 2 3")
	w.callAs(w.user, "revert", args{"turn": "last"}).ok()
	w.wantDisk("new", missing)
	w.wantDisk("f", "a b")
}

func TestAnAgentsOwnWritesBecomeItsChanges(t *testing.T) {
	w := newWorld(t, "f", "a b c", "from", "m", "same", "s", ".env", "e")
	recorder := authors.NewRecorder(disk.Open(w.rules.Home), w.rules)
	_, err := recorder.BeginCommand(t.Context(), authors.Tool{Roots: []string{w.root}})
	w.must(err)
	w.typeIn("f", "typed a b c")
	w.typeIn("from", "m typed")
	w.write("f", "a b C")
	w.write("new", "n")
	w.write(".env", "secret")
	w.must(os.Rename(w.path("from"), w.path("to")))

	_, err = recorder.End(t.Context(), authors.Ending{})
	w.must(err)
	w.call("follow_writes", args{"files": []args{{"file_path": "f"}, {"file_path": "to", "moved_from": "from"}}}).ok()
	w.wantBuffer("f", "typed a b C")
	w.wantBuffer("to", "m typed")
	w.wantChanges("f:4 c>C", "new:1 >n", "from to to")
	w.callAs(w.user, "revert", args{"files": []args{{"file_path": "f"}, {"file_path": "new"}}}).ok()
	w.wantBuffer("f", "typed a b c")
	w.wantDisk("f", "a b c")

	w.call("save_all", nil).ok()
	w.wantDisk("f", "typed a b c")
}

func TestACallIsRoutedByTheFilesThatItWouldTouch(t *testing.T) {
	w := newWorld(t, "f", "a")
	stamp, _ := w.engine.ChangesStamp(t.Context(), w.user)
	w.edit("f", "a", "b").ok()
	for _, name := range []string{command.Undo, command.Changes, command.History} {
		request, err := command.Parse(name, nil, w.rules.Limits)
		w.must(err)
		w.equal(name, w.engine.Paths(t.Context(), w.user, request), []string{w.path("f")})
	}
	later, _ := w.engine.ChangesStamp(t.Context(), w.user)
	w.equal("the stamp differs", later != stamp, true)
}

func TestAFolderStandsForTheChangesInIt(t *testing.T) {
	w := newWorld(t, "f", "a", "dirty", "a")
	w.edit("f", "a", "b").ok()
	w.rewrite("dir/one", "1").ok()
	w.rewrite("dir/deep/two", "2").ok()
	w.edit("dirty", "a", "b").ok()
	w.callAs(w.user, "revert", args{"file_path": "dir"}).ok()
	w.wantChanges("dirty:1 a>b", "f:1 a>b")
	_, err := os.Stat(w.path("dir"))
	w.equal("the new folders are gone", os.IsNotExist(err), true)
	w.equal("hunks kept", w.callAs(w.user, "keep", args{"file_path": "."}).ok().Hunks, 2)
}
