package pipeline_test

import (
	"runtime"
	"testing"

	"emend/edits"
)

func TestSpacesAfterANameInAPatch(t *testing.T) {
	const refusal = `may mean "n " or "n"`
	w := newWorld(t, "n", "1")
	patches := []string{
		"*** Begin Patch\n*** Update File: n \n-1\n+2\n*** End Patch\n",
		"--- a/n \n+++ b/n \n@@ -1 +1 @@\n-1\n+2\n",
		"n \n<<<<<<< SEARCH\n1\n=======\n2\n>>>>>>> REPLACE\n",
	}
	for _, patch := range patches {
		w.call("apply_patch", args{"patch": patch}).ok()
		w.wantDisk("n", "2")
		w.writeBytes("n", "1\n")
	}
	if runtime.GOOS == "windows" {
		return // it has no such names
	}
	w.writeBytes("n ", "1\n")
	for _, patch := range patches {
		w.call("apply_patch", args{"patch": patch}).refused(edits.ValidationFailed, refusal)
	}
	w.call("apply_patch", args{"patch": "*** Update File: \"n \"\n-1\n+2\n*** End Patch\n"}).ok()
	w.wantDisk("n", "1")
	w.wantDisk("n ", "2")
}

func TestAPatchMayPutANameInBackticks(t *testing.T) {
	w := newWorld(t)
	w.call("apply_patch", args{"patch": "*** Add File: `n.txt`\n\nunmarked\n*** End Patch\n"}).ok()
	w.equal("the file", w.bytes("n.txt"), "\nunmarked\n")
}

func TestOnlyAFoldersNameMayEndInASlash(t *testing.T) {
	w := newWorld(t, "a.txt", "x y")
	w.call("replace_file_contents", args{"file_path": "d/b.txt", "new_content": "z"}).ok()
	for _, name := range []string{"d", "d/", "d/.", "./d//"} {
		w.equal(name, *w.call("read_file", args{"file_path": name}).ok().Read.Content, "b.txt\n")
	}
	w.call("read_file", args{"file_path": "a.txt/"}).refused(edits.ValidationFailed)
	w.call("read_file", args{"file_path": "a.txt", "column": 2}).refused(edits.ValidationFailed, "past the end")
}
