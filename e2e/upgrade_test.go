package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"emend/buffers/history/upgrade/upgradetest"
	. "emend/e2e/harness"
)

// vanishedBuffer is what the release listed of an edit that was only ever in a buffer. No file has it.
var vanishedBuffer = regexp.MustCompile(`(?m)^# open:.*\n([^#].*\n)+`)

func TestTheChangesAndTurnsOfFormat2OutliveTheUpgrade(t *testing.T) {
	t.Parallel()
	f := New(t)
	shell(t, f, "git init -q")
	upgradetest.Load(t, 2, f.Home, f.Root)
	checkout, err := Checkout()
	Must(t, err)
	released := f.Read(filepath.Join(checkout, "buffers/history/upgrade/upgradetest/testdata/format2/changes.txt"))
	want := vanishedBuffer.ReplaceAllString(released, "")
	// The release did not say who had moved a file.
	const move = "diff --git a/former"
	want = strings.Replace(want, move, "# last  Claude Code: moved from former\n"+move, 1)
	Equal(t, "the changes", f.Prints("changes"), want)

	written := map[string][]string{}
	for _, turn := range f.Turns() {
		if turn.Agent == "Claude Code" {
			written[turn.Prompt] = turn.Names()
		}
	}
	Equal(t, "the turns", written, map[string][]string{
		"Use capitals": {"kept", "late", "layered", "partial", "restored", "reverted"},
		"Tidy up":      {"binary", "created", "doomed", "gone", "last", "layered", "partial", "resettled"},
	})

	f.Prints("revert", "--all")
	Must(t, os.RemoveAll(f.Path(".git")))
	Equal(t, "the files", f.Tree(), map[string]string{
		"kept": "ONE\n", "partial": "a\nB\nc\nd\ne\nf\ng\nh\n", "resettled": "that\nmove\nis\nkept\n",
		"reverted": "one\n", "restored": "one\n", "late": "one\n", "undone": "one\n", "unfolded": "one\n",
		"open": "one\n", "layered": "a\nb\nc\n", "binary": "\x00one", "former": "this\nfile\nis\nmoved\n",
		"doomed": "doomed\n", "first": "old\n", "second": "old\n",
	})
	Equal(t, "the changes that are left", len(f.Changes()), 0)
}
