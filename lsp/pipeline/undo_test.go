package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"emend/edits"
	"emend/lsp/command"
)

func (w *world) states() (states []string) {
	for _, row := range w.callAs(w.user, "history", nil).ok().History.Transactions {
		states = append(states, row.State)
	}
	return states
}

func TestUndoWaitsForTheEditThatWasSentWithIt(t *testing.T) {
	w := newWorld(t, "f", "a", "g", "a")
	w.edit("g", "a", "earlier").ok()
	w.open("f")
	undone, queued := make(chan reply), make(chan struct{})
	w.beforeApply = func() {
		caller := w.agent
		caller.Queued = func() { close(queued) }
		go func() { undone <- w.callAs(caller, "undo", nil) }()
		<-queued
	}
	id := w.edit("f", "a", "b").ok().TransactionID
	w.equal("what was undone", (<-undone).ok().Undone, id)
	w.wantDisk("g", "earlier")
}

func TestUndoPassesOverWhatIsGone(t *testing.T) {
	w := newWorld(t, "f", "a b c", "g", "a")
	first := w.edit("g", "a", "b").ok().TransactionID
	second, third := w.edit("f", "b", "1").ok().TransactionID, w.edit("f", "1", "2").ok().TransactionID
	w.write("f", "typed a b c")
	w.equal("the history", w.states(), []string{command.Gone, command.Gone, ""})
	w.call("undo", args{"transaction_id": third}).refused(edits.ValidationFailed, "is gone")
	result := w.call("undo", nil).ok()
	w.equal("the undo", []any{result.Undone, result.PassedOver}, []any{first, []string{third, second}})
	w.call("undo", nil).refused(edits.ValidationFailed, "nothing to undo", third)
	w.wantDisk("f", "typed a b c")
}

func TestAConflictNamesTheWayPastIt(t *testing.T) {
	w := newWorld(t, "f", "a", "g", "a")
	earlier := w.edit("g", "a", "b").ok().TransactionID
	w.edit("f", "a", "b").ok()
	w.write("f", "mine")
	w.call("undo", nil).refused(edits.Conflict, earlier)
	w.call("undo", args{"transaction_id": earlier}).ok()
	w.call("undo", args{"transaction_id": "none"}).refused(edits.ValidationFailed, "no transaction")
}

func TestUndoDoesNotSkipATransactionThatReachesOutside(t *testing.T) {
	w := newWorld(t, "in/f", "a", "out", "a")
	w.edit("in/f", "a", "b").ok()
	w.call("multi_edit_files", args{"files": []args{batch("in/f", "b", "c"), batch("out", "a", "b")}}).ok()
	w.user.Roots = []string{w.path("in")}
	w.callAs(w.user, "undo", nil).refused(edits.OutsideWorkspace)
	w.wantDisk("in/f", "c")
}

func TestUndoDoesNotTakeAnEditInAnotherWindowForGone(t *testing.T) {
	w := newWorld(t, "f", "a")
	w.open("f")
	w.call("multi_edit", with(batch("f", "a", "b"), "save", "never")).ok()
	clear(w.buffers)
	w.elsewhere = []string{w.path("f")}
	w.callAs(w.user, "undo", nil).refused(edits.Conflict, "another editor")
	w.equal("the history", w.states(), []string{""})
}

func TestUndoFollowsAMoveButNotAName(t *testing.T) {
	w := newWorld(t, "f", "one two three")
	id := w.edit("f", "one", "ONE").ok().TransactionID
	moved := w.move("f", "g").ok().TransactionID
	w.call("undo", args{"transaction_id": id}).ok()
	w.wantDisk("g", "one two three")

	w.write("g", "something unrelated")
	w.call("undo", args{"transaction_id": moved}).refused(edits.Conflict, "changed since")
}

func TestUndoTakesBackAFormatterThatRanLaterButNoTyping(t *testing.T) {
	w := newWorld(t, "f.js", "a old c")
	w.edit("f.js", "old", "f('x',y)").ok()
	w.typeIn("f.js", "a f('x',y); c")
	w.call("undo", nil).refused(edits.Conflict)
	clear(w.buffers)
	w.writeBytes("f.js", "a\nf(\n  \"x\",\n  y,\n);\nc\n")
	w.call("undo", nil).ok()
	w.wantDisk("f.js", "a old c")
}

func TestUndoOfAMoveOfManyFiles(t *testing.T) {
	w := newWorld(t)
	w.rules.Limits.Files = 5
	var patch []string
	for i := range w.rules.Limits.Files {
		w.write(fmt.Sprint("a/", i), fmt.Sprint(i))
		patch = append(patch, fmt.Sprintf("*** Update File: a/%d\n*** Move to: b/%d", i, i))
	}
	w.patch(patch...).ok()
	w.call("undo", nil).ok()
	w.wantDisk("a/4", "4")
}

func TestUndoLeavesALaterModeAlone(t *testing.T) {
	w := newWorld(t, "f", "a")
	patch := "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
	w.call("apply_patch", args{"patch": patch}).ok()
	w.must(os.Chmod(w.path("f"), 0o700))
	w.call("undo", nil).ok()
	w.equal("the file", []any{w.bytes("f"), w.mode("f")}, []any{"a\n", os.FileMode(0o700)})
}

func TestUndoRestoresEachFilesOwnEncoding(t *testing.T) {
	const wide = "\xff\xfew\x00\n\x00"
	w := newWorld(t, "plain", "p")
	w.writeBytes("wide", wide)
	w.patch("*** Delete File: plain", "*** Update File: wide", "*** Move to: plain").ok()
	w.call("undo", nil).ok()
	w.equal("the bytes", []string{w.bytes("plain"), w.bytes("wide")}, []string{"p\n", wide})
}

func TestUndoNeverGoesPastADamagedEntry(t *testing.T) {
	w := newWorld(t, "f", "a", "g", "a")
	earlier, id := w.edit("f", "a", "b").ok().TransactionID, w.edit("g", "a", "b").ok().TransactionID
	w.must(filepath.WalkDir(w.rules.Home, func(path string, _ os.DirEntry, err error) error {
		if strings.Contains(path, "entries") && strings.Contains(path, id) {
			return os.Truncate(path, 0)
		}
		return err
	}))
	w.call("undo", nil).refused(edits.Conflict, "damaged", earlier)
	w.equal("the history", w.states(), []string{command.Damaged, ""})
	w.wantDisk("f", "b")
}

func TestShowGivesATransactionsDiff(t *testing.T) {
	w := newWorld(t, "f", "a b c d", "old", "x")
	id := w.patch("*** Update File: f", "*** Move to: g", "-a", "+A", "*** Delete File: old", "*** Add File: new",
		"+y").ok().TransactionID
	shown := w.callAs(w.user, "show", args{"transaction_id": id}).ok()
	w.contains(shown.DiffPreview, "rename from f\nrename to g", "-a\n+A\n", "-x\n", "+y\n")
	w.equal("the files", shown.History.Transactions[0].Files, []command.TransactionFile{
		{FilePath: w.path("g"), Kind: command.Move, MovedFrom: w.path("f"), LinesAdded: 1, LinesRemoved: 1},
		{FilePath: w.path("old"), Kind: command.Delete, LinesRemoved: 1},
		{FilePath: w.path("new"), Kind: command.Create, LinesAdded: 1},
	})
}

func TestAnEditOfTypingIsGoneOnceTheTypingIsDropped(t *testing.T) {
	w := newWorld(t, "f", "a b c", "g", "a")
	earlier := w.edit("g", "a", "b").ok().TransactionID
	w.typeIn("f", "a typed c")
	w.edit("f", "typed", "fixed").ok()
	w.typeIn("f", "a retyped c")
	w.call("undo", nil).refused(edits.Conflict)
	w.open("f")
	w.equal("what is undone", w.call("undo", nil).ok().Undone, earlier)
}

func TestAMoveIsGoneOnceTheFileIsBack(t *testing.T) {
	w := newWorld(t, "f", "one two three four")
	w.edit("f", "one", "1").ok()
	w.move("f", "g").ok()
	w.callAs(w.user, "revert", args{"all": true}).ok()
	w.equal("the history", w.states(), []string{"", command.Gone, command.Gone})
}
