package pipeline_test

import (
	"testing"

	"emend/edits"
	"emend/lsp/command"
)

func (w *world) read(name string, offset, limit int) reply {
	return w.call("read_file", args{"file_path": name, "offset": offset, "limit": limit}).ok()
}

func TestContentIsMergedOverWhatWasNotSeen(t *testing.T) {
	w := newWorld(t, "f", "a b c d e f")
	w.read("f", 1, 3)
	w.read("f", 4, 0)
	w.write("f", "a USER b c d e f")
	w.contains(w.rewrite("f", "a b c d e F").ok().KeptChanges, "+USER")
	w.rewrite("f", "a b c D e F").ok()
	w.wantDisk("f", "a USER b c D e F")
	w.rewrite("f", "a SEEN b c D e F").ok() // it builds on what the result showed
	w.wantDisk("f", "a SEEN b c D e F")
}

func TestAPageShowsOnlyItsOwnLines(t *testing.T) {
	w := newWorld(t, "f", "a b c d e f")
	w.read("f", 0, 0)
	w.write("f", "a ONE c d TWO f")
	w.read("f", 1, 3)
	w.rewrite("f", "a new c d e f").ok()
	w.wantDisk("f", "a new c d TWO f")
}

func TestContentThatRemovesUnreadLinesIsReviewed(t *testing.T) {
	w := newWorld(t, "f", "a b c d")
	version := w.read("f", 1, 2).Version
	w.call("replace_file_contents", with(content("f", "A b"), "base_version", version)).refused(edits.ReviewUnavailable)
	w.edit("f", "a", "x\ny").ok()
	w.rewrite("f", "x y b").refused(edits.ReviewUnavailable, "lines that it has not seen")
	w.rewrite("f", "z c d").ok()
}

func TestContentThatOnlyTakesOthersChangesBackLandsTheSecondTime(t *testing.T) {
	w := newWorld(t, "f", "a b")
	for _, arguments := range []args{
		content("f", "a FIX"), with(content("f", "a FIX"), "base_version", w.rewrite("f", "a FIX").ok().Version),
	} {
		w.write("f", "a b")
		w.contains(w.call("replace_file_contents", arguments).refused(edits.Conflict).KeptChanges, "-FIX\n+b")
		w.call("replace_file_contents", arguments).ok()
		w.wantDisk("f", "a FIX")
	}
}

func TestTheVersionOfAnEditIsABase(t *testing.T) {
	w := newWorld(t, "f", "a b c d")
	version := w.edit("f", "a", "A").ok().Version
	w.write("f", "A b c USER")
	w.call("replace_file_contents", with(content("f", "A B c d"), "base_version", version)).ok()
	w.wantDisk("f", "A B c USER")
	w.call("replace_file_contents", with(content("f", "x"), "base_version", "0123")).
		refused(edits.Conflict, "no longer has")
}

func TestWhatWasSeenFollowsAnothersMove(t *testing.T) {
	w := newWorld(t, "f", "a b c")
	w.read("f", 0, 0)
	reader := w.agent
	w.agent.ID = "another"
	w.move("f", "g", "-a", "+A").ok()
	w.callAs(reader, "replace_file_contents", content("g", "a b C")).ok()
	w.wantDisk("g", "A b C")
}

func TestOneScriptsReadExcusesNoOther(t *testing.T) {
	w := newWorld(t, "f", "a b")
	w.typeIn("f", "a typed")
	w.agent.Shared = true
	w.read("f", 0, 0)
	w.rewrite("f", "A b").refused(edits.ReviewUnavailable, "unsaved changes")

	w.agent = command.Caller{ID: "one", Roots: w.agent.Roots}
	w.read("f", 0, 0)
	w.rewrite("f", "A b").ok()
}

func TestAnEditBesideAnothersChangeDoesNotShowIt(t *testing.T) {
	w := newWorld(t, "f", "a b c d")
	w.call("read_file", args{"file_path": "f"}).ok()
	w.write("f", "a mine c d")
	w.edit("f", "a", "A").ok()
	w.contains(w.rewrite("f", "A b c D").ok().KeptChanges, "+mine")
	w.wantDisk("f", "A mine c D")
}
